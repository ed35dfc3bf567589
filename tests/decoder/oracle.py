"""Tiny random systems, and a decoder that tries every derivation of every path."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from slt.core.arrays import Ragged
from slt.core.engine import Constraints
from slt.core.lattice import ASR, EMPTY, Lattice
from slt.core.vocabulary import Vocabulary
from slt.decoder.beam import Beam
from slt.decoder.system import PhraseSystem
from slt.lm.estimate import estimate
from slt.phrases.table import MOSES_SCORES, PhraseTable, Rows

SOURCE, TARGET = "abcd", "wxyz"
UNPRUNED = Beam(100_000, math.inf, math.inf, math.inf)


@dataclass(frozen=True)
class Pair:
    target: tuple
    scores: tuple = (0, 0, 0, 0)
    reordering: tuple = (0,) * 16
    unknown: bool = False


def random_system(rng, n_models=1):
    """A system, and its table as a dictionary. The word `d` has no translation on its own."""
    pairs = {}
    for length in (1, 2, 3):
        for source in product(SOURCE, repeat=length):
            if source != ("d",) and (length == 1 or rng.random() < 0.8 / length):
                targets = {
                    tuple(rng.choices(TARGET, k=rng.choice([0, 1, 1, 1, 2, 3]))) for _ in range(2)
                }
                pairs[source] = [
                    Pair(target, _logs(rng, 4), _logs(rng, 16)) for target in sorted(targets)
                ]
    models = {}
    for number in range(n_models):
        words = Vocabulary()
        text = [rng.choices(TARGET + "d", k=rng.randint(1, 6)) for _ in range(20)]
        order = rng.randint(1, 4)
        models[f"lm{number}"] = estimate(words.add_sentences(text), words, order, quiet=True)
    table = _table(pairs, ("", "class_")[: rng.choice([0, 1, 1, 2, 2])])
    system = PhraseSystem.build(
        table, models, distortion_limit=rng.choice([None, 0, 1, 2, 3]), arc_scores=["order"]
    )
    return system.with_weights({name: rng.uniform(-0.3, 1) for name in system.weights}), pairs


def _logs(rng, count):
    return tuple(np.float32(-rng.uniform(0, 3)).item() for _ in range(count))


def _table(pairs, reordering_models):
    flat = [(source, pair) for source, options in pairs.items() for pair in options]
    sources, targets = Vocabulary(), Vocabulary()
    rows = Rows(
        targets.add_sentences([pair.target for _, pair in flat]),
        np.array([pair.scores for _, pair in flat], np.float32),
        np.array([bool(pair.target) for _, pair in flat], np.int32),
        Ragged.from_rows([[], [0]], np.uint16),
        np.arange(len(flat) * bool(reordering_models), dtype=np.int32),
        np.array([pair.reordering[: 6 * len(reordering_models)] for _, pair in flat], np.float32),
    )
    phrases = sources.add_sentences([source for source, _ in flat])
    return PhraseTable.build(
        sources, targets, MOSES_SCORES, phrases, rows, False, reordering_models
    )


def random_lattice(rng, nodes=4, empty_arcs=True):
    ends = [(node, node + 1) for node in range(nodes)]
    for _ in range(rng.randint(0, 3)):
        tail = rng.randrange(nodes)
        ends.append((tail, rng.randint(tail + 1, nodes)))
    ends.sort()
    words = rng.choices([*SOURCE, "q", *[EMPTY] * empty_arcs], k=len(ends))
    scores = {name: [-rng.uniform(0, 2) for _ in ends] for name in (ASR, "order")}
    return Lattice(words, [tail for tail, _ in ends], [head for _, head in ends], scores)


def paths(lattice, node=0):
    if node == lattice.final:
        yield []
    for arc, tail in enumerate(lattice.tails):
        if tail == node:
            yield from ([arc, *rest] for rest in paths(lattice, lattice.heads[arc]))


def best_by_translation(system, pairs, lattice, constraints=None):
    """For each possible translation, the score and features of its best derivation."""
    constraints = constraints or Constraints()
    best = {}
    for path in paths(lattice):
        for spans in _segmentations(lattice, path, pairs, constraints):
            for order in _orders(system, lattice, spans, constraints, []):
                for chosen in product(*(options for _, _, options in order)):
                    words = sum((pair.target for pair in chosen if pair), ())
                    values = _features(system, lattice, path, order, chosen, words)
                    score = sum(system.weights[name] * values[name] for name in system.weights)
                    if words not in best or score > best[words][0]:
                        best[words] = score, values
    return best


def _segmentations(lattice, path, pairs, constraints):
    """Lists of (start node, end node, options). Empty arcs go with the word after them."""
    spoken = [arc for arc in path if lattice.words[arc]]
    if not spoken:
        yield [(0, lattice.final, [None])]
        return
    bounds = [0, *(lattice.heads[arc] for arc in spoken[:-1]), lattice.final]

    def options(arcs):
        words = tuple(lattice.words[arc] for arc in arcs)
        if any(arc in constraints.translations for arc in arcs):
            return [Pair(tuple(constraints.translations[arcs[0]]))] if len(arcs) == 1 else []
        return pairs.get(words, [Pair(words, unknown=True)] if len(arcs) == 1 else [])

    def from_word(first):
        if first == len(spoken):
            yield []
        for end in range(first + 1, len(spoken) + 1):
            if found := options(spoken[first:end]):
                yield from ([(bounds[first], bounds[end], found), *rest] for rest in from_word(end))

    yield from from_word(0)


def _orders(system, lattice, left, constraints, done):
    if not left:
        yield done
    limit = math.inf if system.distortion_limit is None else system.distortion_limit
    for span in left:
        (start, end, _), first_gap = span, left[0][0]
        if _distance(lattice, done[-1][1] if done else 0, start) > limit:
            continue
        walled = any(first_gap < wall < end for wall in constraints.walls)
        if start != first_gap and (walled or _distance(lattice, first_gap, end) > limit):
            continue
        rest = [other for other in left if other is not span]
        yield from _orders(system, lattice, rest, constraints, [*done, span])


def _distance(lattice, one, other):
    low, high = sorted((one, other))
    if low == high:
        return 0
    leaving = [arc for arc, tail in enumerate(lattice.tails) if tail == low]
    scores = lattice.scores.get(ASR) or [0] * len(lattice.words)
    best = max(scores[arc] for arc in leaving)
    return min(
        (
            (lattice.words[arc] != EMPTY or scores[arc] < best)
            + _distance(lattice, lattice.heads[arc], high)
            for arc in leaving
            if lattice.heads[arc] <= high
        ),
        default=math.inf,
    )


def _features(system, lattice, path, order, chosen, words):
    values = Counter(word_penalty=-len(words))
    values.update({name: sum(own[arc] for arc in path) for name, own in lattice.scores.items()})
    values["source_words"] = sum(lattice.words[arc] != EMPTY for arc in path)
    for model in system.language_models:
        values[model.name] = _sentence_score(model.ngrams, words)
    last_start, last_end, previous = None, 0, None
    for (start, end, _), pair in zip(order, chosen, strict=True):
        if pair is None:
            break
        values["phrase_penalty"] += 1
        values["unknown_words"] -= 100 * pair.unknown
        values.update(dict(zip(MOSES_SCORES, pair.scores, strict=True)))
        values["distortion"] -= _distance(lattice, last_end, start)
        lies = 0 if start == last_end else 1 if end == last_start else 2
        for column, name in enumerate(system.table.reordering_names):
            scored = pair if "backward" in name else previous
            if scored and name.endswith(system.table.orientations[lies]):
                values[name] += scored.reordering[column]
        last_start, last_end, previous = start, end, pair
    return values


@cache
def _sentence_score(ngrams, words):
    return ngrams.score(words)
