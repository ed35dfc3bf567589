"""K-best lists as sparse learning reads them: what each candidate uses that the best does not.

Candidates use rules, and rules have features. Both levels are kept, since a list has few rules.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.engine import Engine
from slt.core.executor import Executor
from slt.core.jit import inline, kernel, subroutine
from slt.core.progress import task
from slt.evaluation.formulas import Formula
from slt.phrases.table import PhraseTable
from slt.rescoring.sparse.uses import NO_SLOT, USE, uses_of
from slt.tuning.decoding import Segments
from slt.tuning.expectation import Lists, slopes_of
from slt.tuning.pool import model_scores

_PLAIN = NO_SLOT + 1


class Decoded(NamedTuple):
    """Lists, before the features of their rules are known."""

    lists: Array  # int64 [lists + 1], offsets into the candidates
    scores: Array  # float64 [candidates], of the dense features, sharpened
    rewards: Array  # float64 [candidates], the effect on the corpus's score, in its usual spreads
    uses: Ragged  # USE [candidates], with a count of -1 for what only the list's best has
    rules: Ragged  # int32 [lists], the distinct rules of each list's `uses`
    rows: Array  # [rules], the table's row of each
    sharpness: float


class Shard(NamedTuple):
    decoded: Decoded
    plain: Ragged  # int32 [rules], where the weight of each plain feature is
    oriented: Ragged  # int32 [rules], where the weights of each oriented one begin
    n_slots: int

    def scratch(self) -> "Scratch":
        longest = np.diff(self.decoded.lists).max()
        return Scratch(
            np.zeros((self.plain.n_rows, _PLAIN + 1), np.float32), *np.zeros((2, longest))
        )


class Scratch(NamedTuple):
    rules: Array  # float32 [rules, slots], their scores or their gradients
    scores: Array  # float64 [the longest list]
    pulls: Array  # float64 [the longest list], the gradient of each score


def decode_shard(
    engine: Engine,
    table: PhraseTable,
    segments: Segments,
    formula: Formula,
    k: int,
    executor: Executor,
) -> Decoded:
    decode, batches = partial(_decode_batch, engine, table, segments, k), []
    with task("Translating to learn from", len(segments.pieces)) as advance:
        for batch in executor.spread(decode, segments.batch_starts):
            batches.append(batch)
            advance(len(batch[0]))
    sizes, scores, statistics, lengths, uses = (
        np.concatenate(column, dtype=column[0].dtype) for column in zip(*batches, strict=True)
    )
    lists = Lists(offsets_of(sizes))
    sharpness = lists.sharpness(scores)
    totals = statistics[lists.offsets[:-1]].sum(axis=0, dtype=np.float64)
    rewards = np.einsum("rs,s->r", statistics, slopes_of(formula, totals))
    shares = lists.softmax(sharpness * scores)
    rewards = lists.centred(rewards, shares) / lists.spread(rewards, shares)

    offsets = offsets_of(lengths)
    is_used = np.bincount(uses["rule"], minlength=len(table)) > 0
    uses["rule"] = (is_used.cumsum() - 1)[uses["rule"]]
    rows = is_used.nonzero()[0]
    rules = Ragged(np.zeros_like(lists.offsets), np.empty(len(uses), np.int32))
    _list_rules(Ragged(offsets[lists.offsets], uses), np.full(len(rows), -1), rules)
    rules = rules._replace(values=rules.values[: rules.offsets[-1]].copy())
    changes = Ragged(offsets, uses)
    return Decoded(lists.offsets, sharpness * scores, rewards, changes, rules, rows, sharpness)


def _decode_batch(
    engine: Engine, table: PhraseTable, segments: Segments, k: int, first: int
) -> tuple[Array, ...]:
    batch = segments.decode_batch(engine, k, first)
    pool, uses = batch.pool, batch.joined(uses_of(batch.lists, table))
    sizes, lengths = np.diff(pool.offsets), uses.lengths
    room = len(uses.values) + sizes @ lengths[pool.offsets[:-1]]
    changes = Ragged(np.zeros_like(uses.offsets), np.zeros(room, USE))
    _differences(pool.offsets, uses, np.empty(lengths.max(), bool), changes)
    scores = model_scores(pool, np.array(list(engine.weights.values())))
    used = changes.values[: changes.offsets[-1]].copy()
    return sizes, scores, pool.statistics, changes.lengths, used


@kernel
def _differences(lists: Array, uses: Ragged, matched: Array, changes: Ragged) -> None:
    count = 0
    for number in range(len(lists) - 1):
        best = uses.values[uses.offsets[lists[number]] : uses.offsets[lists[number] + 1]]
        for candidate in range(lists[number], lists[number + 1]):
            matched[: len(best)] = False
            for use in uses.values[uses.offsets[candidate] : uses.offsets[candidate + 1]]:
                if not _match(use, best, matched):
                    changes.values[count] = use
                    count += 1
            for place in range(len(best)):
                if not matched[place]:
                    changes.values[count] = best[place]
                    changes.values[count]["count"] = -1
                    count += 1
            changes.offsets[candidate + 1] = count


@inline
def _match(use: Array, best: Array, matched: Array) -> bool:
    for place in range(len(best)):
        other = best[place]
        if other["rule"] == use["rule"] and not matched[place]:
            matched[place] = (other["backward"], other["forward"]) == (
                use["backward"],
                use["forward"],
            )
            if matched[place]:
                return True
    return False


@kernel
def _list_rules(uses: Ragged, last_list: Array, rules: Ragged) -> None:
    count = 0
    for number in range(len(uses.offsets) - 1):
        for use in uses.values[uses.offsets[number] : uses.offsets[number + 1]]:
            if last_list[use["rule"]] != number:
                last_list[use["rule"]], rules.values[count] = number, use["rule"]
                count += 1
        rules.offsets[number + 1] = count


@inline
def weigh_rule(shard: Shard, rule: int, weights: Array, slots: Array) -> None:
    slots[:] = 0.0
    for at in shard.plain.values[shard.plain.offsets[rule] : shard.plain.offsets[rule + 1]]:
        slots[_PLAIN] += weights[at]
    oriented = shard.oriented
    for at in oriented.values[oriented.offsets[rule] : oriented.offsets[rule + 1]]:
        for slot in range(shard.n_slots):
            slots[slot] += weights[at + slot]


@inline
def push_rule(shard: Shard, rule: int, slots: Array, weights: Array) -> None:
    """Add the gradient of a rule's slots to the weights of its features."""
    for at in shard.plain.values[shard.plain.offsets[rule] : shard.plain.offsets[rule + 1]]:
        weights[at] += slots[_PLAIN]
    oriented = shard.oriented
    for at in oriented.values[oriented.offsets[rule] : oriented.offsets[rule + 1]]:
        for slot in range(shard.n_slots):
            weights[at + slot] += slots[slot]


@subroutine
def score_list(decoded: Decoded, number: int, rules: Array, scores: Array) -> None:
    """The scores of a list's candidates, given those of its rules."""
    first, uses = decoded.lists[number], decoded.uses
    for candidate in range(first, decoded.lists[number + 1]):
        total = decoded.scores[candidate]
        for use in uses.values[uses.offsets[candidate] : uses.offsets[candidate + 1]]:
            slots = rules[use["rule"]]
            total += use["count"] * (slots[_PLAIN] + slots[use["backward"]] + slots[use["forward"]])
        scores[candidate - first] = total


@subroutine
def pull_list(decoded: Decoded, number: int, pulls: Array, rules: Array) -> None:
    """Add the gradient of a list's scores, whose sum is 0, to the slots of its rules."""
    first, uses = decoded.lists[number], decoded.uses
    for candidate in range(first, decoded.lists[number + 1]):
        for use in uses.values[uses.offsets[candidate] : uses.offsets[candidate + 1]]:
            slots, pull = rules[use["rule"]], use["count"] * pulls[candidate - first]
            slots[_PLAIN] += pull
            slots[use["backward"]] += pull
            slots[use["forward"]] += pull
