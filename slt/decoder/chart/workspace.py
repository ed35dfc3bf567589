"""The memory of one chart search. Kernels cannot allocate: they ask for a larger arena instead."""

from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.core.jit import inline
from slt.decoder.chart import records
from slt.decoder.chart.records import BEGIN_RULE, END_RULE, JOIN_RULE, SKIP_RULE
from slt.decoder.records import NONE, SILENCE, SLOT
from slt.decoder.workspace import ArenaFull
from slt.phrases.table import MAX_PHRASE_WORDS


class Workspace(NamedTuple):
    """The fields up to `state` are arenas, which grow. They are numbered below."""

    # Kept from one lattice to the next:
    rules: Array
    layouts: Array  # int32, for each target symbol its gap in source order, or NONE for a word

    # The parse of the lattice in hand:
    dotted: Array
    links: Array
    completions: Array
    constituents: Array

    # Its search:
    parts: Array
    trails: Array
    edges: Array
    ways: Array
    tails: Array  # int32
    hypotheses: Array
    ranked: Array  # int32, each constituent's hypotheses, best first, and then NONE
    derivations: Array

    # The output of a batch:
    words: Array
    path: Array
    alignment: Array  # int32 [links, 2]
    phrases: Array  # int32 [phrases, 4]
    rows: Array
    candidates: Array  # CANDIDATE [candidates + 1]
    list_ends: Array  # int64 [lattices + 1]

    nodes: Array
    slots: Array  # SLOT, for packing and recombination
    keys: Array  # for sorting

    state: Array  # STATE [1]
    used: Array  # int64 [arenas]
    sizes: Array  # int64 [arenas]
    rules_of: Array  # int32 [trie nodes], the best rule, or 0 before first use
    labels: Array  # LABEL [labels + 1]; the last is that of the glue rules
    places: Array
    boundaries: Array  # BOUNDARY [hypotheses, language models]
    seen: Array  # SLOT [2 * derivations], for distinct ones
    features: Array  # float64 [candidates, features]
    visits: Array  # VISIT [2 * nodes], a stack
    items: Array  # int32 [keys]


RULES, LAYOUTS, DOTTED, LINKS, COMPLETIONS, CONSTITUENTS = range(6)
PARTS, TRAILS, EDGES, WAYS, TAILS, HYPOTHESES, RANKED, DERIVATIONS = range(6, 14)
WORDS, PATH, ALIGNMENT, PHRASES, ROWS, CANDIDATES, LIST_ENDS = range(14, 21)
NODES, SLOTS, KEYS, _N_ARENAS = range(21, 25)

_COMPANIONS = {
    HYPOTHESES: "boundaries",
    DERIVATIONS: "seen",
    CANDIDATES: "features",
    NODES: "visits",
    KEYS: "items",
}
_SMALL, _MEDIUM, _LARGE, _RULE_CACHE = 1 << 12, 1 << 14, 1 << 18, 1 << 21
_GROWTH = 4


def new_workspace(
    n_sides: int, n_labels: int, n_features: int, n_language_models: int, glue_weight: float
) -> Workspace:
    """Untouched pages cost no memory, so the arenas start large enough for most jobs."""
    kinds = {
        "dotted": records.DOTTED,
        "links": records.LINK,
        "completions": records.COMPLETION,
        "constituents": records.CONSTITUENT,
        "parts": records.PART,
        "trails": records.TRAIL,
        "edges": records.EDGE,
        "ways": records.WAY,
        "hypotheses": records.HYPOTHESIS,
        "derivations": records.DERIVATION,
        **dict.fromkeys(("layouts", "tails", "ranked", "words", "path", "rows"), np.dtype("i4")),
    }
    space = Workspace(
        **{name: np.zeros(_LARGE, kind) for name, kind in kinds.items()},
        rules=np.zeros(_RULE_CACHE, records.RULE),
        alignment=np.zeros((_LARGE, 2), np.int32),
        phrases=np.zeros((_LARGE, 4), np.int32),
        candidates=np.zeros(_MEDIUM, records.CANDIDATE),
        list_ends=np.zeros(_SMALL, np.int64),
        nodes=np.zeros(_SMALL, records.NODE),
        slots=np.zeros(_SMALL, SLOT),
        keys=np.zeros(_SMALL),
        state=np.zeros(1, records.STATE),
        used=np.zeros(_N_ARENAS, np.int64),
        sizes=np.zeros(_N_ARENAS, np.int64),
        rules_of=np.zeros(n_sides, np.int32),
        labels=np.zeros(n_labels + 1, records.LABEL),
        places=np.zeros(MAX_PHRASE_WORDS + 1, records.PLACE),
        boundaries=np.zeros((_LARGE, n_language_models), records.BOUNDARY),
        seen=np.zeros(2 * _LARGE, SLOT),
        features=np.zeros((_MEDIUM, n_features)),
        visits=np.zeros(2 * _SMALL, records.VISIT),
        items=np.zeros(_SMALL, np.int32),
    )
    space.sizes[:] = [len(arena) for arena in space[:_N_ARENAS]]
    _add_glue_rules(space, n_labels, glue_weight)
    return space


def _add_glue_rules(space: Workspace, label: int, weight: float) -> None:
    glue = space.rules[: END_RULE + 1]
    glue["kind"], glue["head"], glue["next"], glue["next_head"] = SILENCE, label, NONE, NONE
    glue["size"][[BEGIN_RULE, JOIN_RULE, SKIP_RULE, END_RULE]] = 0, 2, 1, 1
    glue["score"][JOIN_RULE] = glue["estimate"][JOIN_RULE] = weight
    space.layouts[:2] = 0, 1
    space.used[[RULES, LAYOUTS]] = len(glue), 2


def forget_rules(space: Workspace) -> None:
    space.rules_of[:] = 0
    space.used[[RULES, LAYOUTS]] = END_RULE + 1, 2


def grown(space: Workspace, arena: int) -> Workspace:
    """The workspace with more room in an arena. Rules and output are kept.

    The lattice in hand must be begun again, so those that would fill up next grow as well.
    """
    crowded = [n for n in range(DOTTED, WORDS) if _GROWTH * space.used[n] > space.sizes[n]]
    larger = {}
    for number in {arena, *crowded}:
        space.sizes[number] *= _GROWTH
        for name in filter(None, (Workspace._fields[number], _COMPANIONS.get(number))):
            old = getattr(space, name)
            larger[name] = np.zeros((_GROWTH * len(old), *old.shape[1:]), old.dtype)
            if not DOTTED <= number < WORDS:
                larger[name][: len(old)] = old
    return space._replace(**larger)


@inline
def require(space: Workspace, arena: int, size: int) -> None:
    if size > space.sizes[arena]:
        space.state[0]["full"] = arena
        raise ArenaFull


@inline
def allocate(space: Workspace, arena: int, count: int) -> int:
    """The first of `count` new entries, which hold anything."""
    first: int = space.used[arena]
    require(space, arena, first + count)
    space.used[arena] = first + count
    return first
