"""Valid lattices from loose arcs, from the slots of a confusion network, and from n-best paths."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from math import exp, log
from typing import Any, NamedTuple

from slt.core.errors import SltError
from slt.core.lattice import ARC_DETAILS, ASR, EMPTY, Lattice

Node = Hashable

_ROUNDER = 2.0**20
"""Adding and taking this away rounds to 2e-10, so that weights equal but for noise compare so."""


class LatticeError(SltError):
    """Arcs that make no lattice. A reader adds the file and the line."""


def from_arcs(
    words: Sequence[str],
    tails: Sequence[Node],
    heads: Sequence[Node],
    start: Node,
    finals: Iterable[Node] | Mapping[Node, Mapping[str, float]],
    /,
    **fields: Any,
) -> Lattice:
    """The lattice of all paths from `start` to a final node. Arcs may come in any order.

    `finals` may map each node to the named scores of ending there. `fields` are those of `Lattice`.
    """
    endings = dict(finals) if isinstance(finals, Mapping) else {node: {} for node in finals}
    order = _topological_order(tails, heads, start)
    rank = {node: number for number, node in enumerate(order)}
    arcs = sorted(range(len(words)), key=lambda arc: rank[tails[arc]])
    arcs = connecting(arcs, tails, heads, start, endings)
    live = {start, *(heads[arc] for arc in arcs)}
    endings = {node: scores for node, scores in endings.items() if node in live}
    if not endings:
        raise LatticeError("the lattice is disconnected: no path leads from its start to its end")

    nodes = [node for node in order if node in live]
    if len(endings) > 1 or any(any(scores.values()) for scores in endings.values()):
        nodes.append(end := object())
        arcs += range(len(words), len(words) + len(endings))
        arcs_fields = _with_ending_arcs(fields, len(words), list(endings.values()))
        words, fields = [*words, *[EMPTY] * len(endings)], arcs_fields
        tails, heads = [*tails, *endings], [*heads, *[end] * len(endings)]
        arcs.sort(key=lambda arc: rank[tails[arc]])
    numbers = {node: number for number, node in enumerate(nodes)}
    return Lattice(words, (), (), **fields).select(
        arcs, [numbers[tails[arc]] for arc in arcs], [numbers[heads[arc]] for arc in arcs]
    )


def connecting(
    arcs: Iterable[int],
    tails: Sequence[Node],
    heads: Sequence[Node],
    start: Node,
    finals: Iterable[Node],
) -> list[int]:
    """Those of `arcs`, given in topological order, that lie on a path from start to a final."""
    reached, reachable = {start}, []
    for arc in arcs:
        if tails[arc] in reached:
            reached.add(heads[arc])
            reachable.append(arc)
    ending, kept = set(finals), []
    for arc in reversed(reachable):
        if heads[arc] in ending:
            ending.add(tails[arc])
            kept.append(arc)
    return kept[::-1]


def subgraph(lattice: Lattice, arcs: Sequence[int]) -> Lattice:
    """The lattice of some arcs, in rising order, that connect one node to another."""
    tails, heads = [lattice.tails[arc] for arc in arcs], [lattice.heads[arc] for arc in arcs]
    numbers = {node: number for number, node in enumerate(dict.fromkeys(tails + heads[-1:]))}
    return lattice.select(arcs, [numbers[n] for n in tails], [numbers[n] for n in heads])


def _topological_order(tails: Sequence[Node], heads: Sequence[Node], start: Node) -> list[Node]:
    successors = defaultdict(list)
    waiting = dict.fromkeys([start, *tails, *heads], 0)
    for tail, head in zip(tails, heads, strict=True):
        successors[tail].append(head)
        waiting[head] += 1
    order = [node for node, count in waiting.items() if not count]
    for node in order:  # It grows as nodes become free.
        for head in successors[node]:
            waiting[head] -= 1
            if not waiting[head]:
                order.append(head)
    if len(order) < len(waiting):
        stuck = {head: tail for tail, head in zip(tails, heads, strict=True) if waiting[tail]}
        node = next(iter(stuck))
        for _ in stuck:  # Walking back this far must end on the cycle itself.
            node = stuck[node]
        raise LatticeError(f"the lattice is cyclic: a path returns to node {node}")
    return order


def _with_ending_arcs(
    fields: dict[str, Any], n_arcs: int, endings: Sequence[Mapping[str, float]]
) -> dict[str, Any]:
    """The columns of `fields`, each longer by an empty arc for each ending."""
    longer, scores = dict(fields), fields.get("scores", {})
    for name in ARC_DETAILS:
        if fields.get(name) is not None:
            longer[name] = [*fields[name], *["" if name == "written" else None] * len(endings)]
    longer["scores"] = {
        name: [*scores.get(name, [0.0] * n_arcs), *(ending.get(name, 0.0) for ending in endings)]
        for name in dict.fromkeys([*scores, *(name for ending in endings for name in ending)])
    }
    return longer


def from_slots(words: Sequence[str], sizes: Iterable[int], **fields: Any) -> Lattice:
    """A confusion network. `words` lists slot after slot, and `sizes` says how many each has."""
    tails: list[int] = []
    for slot, size in enumerate(filter(None, sizes)):
        tails += [slot] * size
    return Lattice(words, tails, [tail + 1 for tail in tails], **fields)


def from_paths(hypotheses: Iterable[tuple[Sequence[str], float]], **fields: Any) -> Lattice:
    """The lattice of just these word sequences, each scoring its log posterior in the list.

    Scores are natural logs, with any offset. A sequence that comes twice keeps its best score.
    """
    best: dict[tuple[str, ...], float] = {}
    for words, score in hypotheses:
        path = tuple(words) if all(words) else tuple(filter(None, words))
        if path not in best or score > best[path]:
            best[path] = score
    words, tails, heads, weights = merge_paths(best)
    return Lattice(words, tails, heads, {ASR: weights}, **fields)


class Merged(NamedTuple):
    labels: list[Any]
    tails: list[int]
    heads: list[int]
    weights: list[float]


def merge_paths(scores: Mapping[tuple[Any, ...], float]) -> Merged:
    """The minimal deterministic automaton of these paths, with weights pushed towards its start.

    The weights that leave a node are log probabilities. Where a path may either end or go on, an
    EMPTY arc ends it.
    """
    # Sorted paths walk a prefix tree depth first. A subtree that is finished becomes a state, the
    # same one for equal subtrees. State 0 is the end, and a state leads only to lower ones.
    states: dict[tuple[Any, ...], int] = {}  # (label, state), or a fork's (label, state, weight)s
    state_of = states.setdefault
    forks: list[tuple[int, list[tuple[Any, int, float]]]] = [(-1, [])]  # unfinished, by depth
    paths = sorted(scores)
    for path, shared in zip(paths, [*map(_shared_length, paths, paths[1:]), -1], strict=False):
        state, depth, mass = 0, len(path), scores[path]
        while True:
            fork_depth, branches = forks[-1]
            if fork_depth < shared:
                fork_depth, branches = shared, []
                forks.append((fork_depth, branches))
            for label in path[fork_depth + 1 : depth][::-1]:
                state = state_of((label, state), len(states) + 1)
            branches.append((path[fork_depth] if 0 <= fork_depth < depth else EMPTY, state, mass))
            if fork_depth == shared:
                break
            forks.pop()
            mass = branches[0][2]
            for branch in branches[1:]:
                mass = log_add(mass, branch[2])
            fork = [(label, to, m - mass + _ROUNDER - _ROUNDER) for label, to, m in branches]
            state, depth = state_of(tuple(fork), len(states) + 1), fork_depth
    return _arcs_of(states)


def _arcs_of(states: dict[tuple[Any, ...], int]) -> Merged:
    labels, tails, heads, weights = merged = Merged([], [], [], [])
    final = len(states)
    for node, arcs in enumerate(reversed(states)):
        if type(arcs[0]) is tuple:
            for label, state, weight in arcs:
                labels.append(label)
                tails.append(node)
                heads.append(final - state)
                weights.append(weight)
        else:
            labels.append(arcs[0])
            tails.append(node)
            heads.append(final - arcs[1])
            weights.append(0.0)
    return merged


def _shared_length(first: Sequence[Any], second: Sequence[Any]) -> int:
    """The length of the common prefix of two sequences, of which `first` sorts lower."""
    length = 0
    for label in first:
        if label != second[length]:
            break
        length += 1
    return length


def log_add(a: float, b: float) -> float:
    """`log(exp(a) + exp(b))`, where at least one of the two is finite."""
    return a + log(1.0 + exp(b - a)) if a > b else b + log(1.0 + exp(a - b))
