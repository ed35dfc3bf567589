"""The memory of one search thread. Kernels cannot allocate: they ask for a larger arena instead."""

from typing import Any, NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.core.intrinsics import choose, home_slot
from slt.core.jit import inline
from slt.decoder import records

EXPANSIONS_AT_ONCE = 32
"""Expansions wait in a buffer, so that their language model entries load side by side."""


class ArenaFull(Exception):
    """Raised by a kernel with the name of a `Workspace` field. Grow that and call again."""


class Workspace(NamedTuple):
    state: Array  # STATE [1]

    # Kept from one lattice to the next:
    options_of: Array  # int32 [trie nodes], 1 + the first option, or 0 before first use
    options: Array  # the table's; at its end are those of the lattice in hand alone

    nodes: Array
    between: Array  # BETWEEN [nodes, nodes]
    stacks: Array  # STACK [nodes]
    prefixes: Array
    spans: Array
    gaps: Array
    groups: Array
    edges: Array
    hypotheses: Array
    lm_states: Array  # int32 [hypotheses * n-gram models]
    transitions: Array
    expansions: Array
    queries: Array  # QUERY [n-gram models, expansions]
    pending: Array
    slots: Array  # SLOT, for recombination
    leaders: Array  # the best priorities in the stack being filled, ascending
    keys: Array  # for sorting
    items: Array
    derivations: Array
    seen: Array  # SLOT, for distinct derivations
    trail: Array  # int32 [3, nodes]

    # The output of a batch:
    list_ends: Array  # int64 [lattices + 1]
    candidates: Array  # CANDIDATE [candidates + 1]
    features: Array  # float64 [candidates, features]
    words: Array
    path: Array
    links: Array  # int32 [links, 2]
    phrases: Array  # int32 [phrases, 5]: the bounds, and the row of the table


# Arenas that are indexed alike, or bounded by the first of them, grow together.
_COMPANIONS = {
    "hypotheses": ("lm_states",),
    "keys": ("items",),
    "derivations": ("seen",),
    "candidates": ("features",),
}


def new_workspace(n_phrases: int, n_features: int, n_models: int, is_plain: bool) -> Workspace:
    """Untouched pages cost no memory, so the arenas start large enough for most jobs."""
    small, medium, large = 1 << 10, 1 << 14, 1 << 17
    oriented = np.dtype if is_plain else records.widened
    return Workspace(
        state=np.zeros(1, records.STATE),
        options_of=np.zeros(n_phrases, np.int32),
        options=np.zeros(1 << 20, oriented(records.OPTION)),
        **_node_arenas(128, oriented(records.NODE)),
        prefixes=np.zeros(medium, records.PREFIX),
        spans=np.zeros(medium, oriented(records.SPAN)),
        gaps=np.zeros(medium, records.GAP),
        groups=np.zeros(medium, oriented(records.GROUP)),
        edges=np.zeros(2 * medium, records.EDGE),
        hypotheses=np.zeros(medium, oriented(records.HYPOTHESIS)),
        lm_states=np.zeros(medium * n_models, np.int32),
        transitions=np.zeros(2 * medium, records.TRANSITION),
        expansions=np.zeros(EXPANSIONS_AT_ONCE, records.EXPANSION),
        queries=np.zeros((n_models, EXPANSIONS_AT_ONCE), records.QUERY),
        pending=np.zeros(EXPANSIONS_AT_ONCE, np.uint32),
        slots=np.zeros(small // 2, records.SLOT),
        leaders=np.zeros(small),
        keys=np.zeros(small),
        items=np.zeros(small, np.int32),
        derivations=np.zeros(small, records.DERIVATION),
        seen=np.zeros(2 * small, records.SLOT),
        list_ends=np.zeros(small, np.int64),
        candidates=np.zeros(medium, records.CANDIDATE),
        features=np.zeros((medium, n_features)),
        words=np.zeros(large, np.int32),
        path=np.zeros(large, np.int32),
        links=np.zeros((large, 2), np.int32),
        phrases=np.zeros((large, 5), np.int32),
    )


def _node_arenas(size: int, node: np.dtype) -> dict[str, Array]:
    return {
        "nodes": np.zeros(size, node),
        "between": np.zeros((size, size), records.BETWEEN),
        "stacks": np.zeros(size, records.STACK),
        "trail": np.zeros((3, size), np.int32),
    }


def grown(space: Workspace, name: str) -> Workspace:
    """The workspace with more room in one arena. Output and options that it holds are kept."""
    if name == "nodes":
        return space._replace(**_node_arenas(len(space.nodes) * 3 // 2, space.nodes.dtype))
    arenas = {field: getattr(space, field) for field in (name, *_COMPANIONS.get(name, ()))}
    return space._replace(
        **{field: np.concatenate([old, np.zeros_like(old)]) for field, old in arenas.items()}
    )


def forget_options(space: Workspace) -> None:
    space.options_of[:] = 0
    space.state["options"] = 0


@inline
def claim_slot(slots: Array, key: Any, stamp: int, value: int) -> int:
    """The value stored under `key`, which becomes `value` if there was none with this stamp."""
    position = home_slot(key, len(slots))
    while choose(slots[position]["stamp"] == stamp, slots[position]["key"], key) != key:
        position = position + 1 if position + 1 < len(slots) else 0
    slot = slots[position]
    slot["value"] = choose(slot["stamp"] == stamp, slot["value"], value)
    slot["key"], slot["stamp"] = key, stamp
    return slot["value"]
