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
from tests.decoder.operations_oracle import Cursor, operations, random_links, random_models

SOURCE, TARGET = "abcd", "wxyz"
UNPRUNED = Beam(100_000, math.inf, math.inf, math.inf)
_SPELT = {}  # for each sequence model, its oracle


@dataclass(frozen=True)
class Pair:
    source: tuple
    target: tuple
    links: tuple
    scores: tuple = (0, 0, 0, 0)
    reordering: tuple = (0,) * 16
    unknown: bool = False


def random_system(rng, n_models=1, hierarchical=False, n_sequence_models=0):
    """A system, and its table as a dictionary. The word `d` has no translation on its own."""
    pairs = {}
    for length in (1, 2, 3):
        for source in product(SOURCE, repeat=length):
            if source != ("d",) and (length == 1 or rng.random() < 0.8 / length):
                targets = {
                    tuple(rng.choices(TARGET, k=rng.choice([0, 1, 1, 1, 2, 3]))) for _ in range(2)
                }
                pairs[source] = [
                    Pair(source, target, random_links(rng, length, len(target)), *_logs(rng))
                    for target in sorted(targets)
                ]
    models = {}
    for number in range(n_models):
        words = Vocabulary()
        text = [rng.choices(TARGET + "d", k=rng.randint(1, 6)) for _ in range(20)]
        order = rng.randint(1, 4)
        models[f"lm{number}"] = estimate(words.add_sentences(text), words, order, quiet=True)
    table = _table(pairs, ("", "class_")[: rng.choice([0, 1, 1, 2, 2])], hierarchical)
    sequence_models = dict(
        random_models(rng, f"sequence{number}", SOURCE, TARGET, over_classes=number == 1)
        for number in range(n_sequence_models)
    )
    _SPELT.update(sequence_models)
    system = PhraseSystem.build(
        table,
        models,
        distortion_limit=rng.choice([None, 0, 1, 2, 3]),
        arc_scores=["order"],
        sequence_models=list(sequence_models),
    )
    return system.with_weights({name: rng.uniform(-0.3, 1) for name in system.weights}), pairs


def _logs(rng):
    """A pair's scores, and its reordering scores."""
    logs = tuple(np.float32(-rng.uniform(0, 3)).item() for _ in range(20))
    return logs[:4], logs[4:]


def _own_pair(source, target, unknown=False):
    return Pair(source, target, tuple((0, j) for j in range(len(target))), unknown=unknown)


def _table(pairs, reordering_models, hierarchical):
    width = (8 if hierarchical else 6) * len(reordering_models)
    flat = [(source, pair) for source, options in pairs.items() for pair in options]
    sources, targets = Vocabulary(), Vocabulary()
    rows = Rows(
        targets.add_sentences([pair.target for _, pair in flat]),
        np.array([pair.scores for _, pair in flat], np.float32),
        np.arange(len(flat), dtype=np.int32),
        Ragged.from_rows([[i << 8 | j for i, j in pair.links] for _, pair in flat], np.uint16),
        np.arange(len(flat) * bool(reordering_models), dtype=np.int32),
        np.array([pair.reordering[:width] for _, pair in flat], np.float32),
    )
    phrases = sources.add_sentences([source for source, _ in flat])
    return PhraseTable.build(
        sources, targets, MOSES_SCORES, phrases, rows, hierarchical, reordering_models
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
            walls = [*constraints.walls, *_walls_at_marks(system, spans)]
            for order in _orders(system, lattice, spans, walls, []):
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
            return (
                [_own_pair(words, tuple(constraints.translations[arcs[0]]))]
                if len(arcs) == 1
                else []
            )
        return pairs.get(words, [_own_pair(words, words, unknown=True)] if len(arcs) == 1 else [])

    def from_word(first):
        if first == len(spoken):
            yield []
        for end in range(first + 1, len(spoken) + 1):
            if found := options(spoken[first:end]):
                yield from ([(bounds[first], bounds[end], found), *rest] for rest in from_word(end))

    yield from from_word(0)


def _walls_at_marks(system, spans):
    """One on each side of each mark. Within a span, any place between its ends will do."""
    for start, end, (pair, *_) in spans:
        source = pair.source if pair else ()
        for position, word in enumerate(source):
            if word in system.walls_at_marks:
                yield start if position == 0 else start + 0.5
                yield end if position == len(source) - 1 else start + 0.5


def _orders(system, lattice, left, walls, done):
    if not left:
        yield done
    limit = math.inf if system.distortion_limit is None else system.distortion_limit
    for span in left:
        (start, end, _), first_gap = span, left[0][0]
        if _distance(lattice, done[-1][1] if done else 0, start) > limit:
            continue
        walled = any(first_gap < wall < end for wall in walls)
        if start != first_gap and (walled or _distance(lattice, first_gap, end) > limit):
            continue
        rest = [other for other in left if other is not span]
        yield from _orders(system, lattice, rest, walls, [*done, span])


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
    if system.sequence_models:
        values.update(_sequence_features(system, lattice, order, chosen))
    done, previous = [], None
    for (start, end, _), pair in zip(order, chosen, strict=True):
        if pair is None:
            break
        values["phrase_penalty"] += 1
        values["unknown_words"] -= 100 * pair.unknown
        values.update(dict(zip(MOSES_SCORES, pair.scores, strict=True)))
        values["distortion"] -= _distance(lattice, done[-1][1] if done else 0, start)
        lies = orientations(done, start, end, system.table.hierarchical)
        for column, name in enumerate(system.table.reordering_names):
            scored, ending = (pair, lies[0]) if "backward" in name else (previous, lies[1])
            if scored and name.endswith(ending):
                values[name] += scored.reordering[column]
        done, previous = [*done, (start, end)], pair
    return values


def orientations(done, start, end, hierarchical):
    """A span's backward orientation, and the forward one of the last of the spans done."""
    last_start, last_end = low, high = done[-1] if done else (None, 0)
    if not hierarchical:
        lies = "monotone" if start == high else "swap" if end == low else "discontinuous"
        return lies, lies
    for one, other in done * len(done):
        low, high = one if other == low else low, other if one == high else high
    if start >= last_end:
        return tuple(
            "monotone" if is_so else "right" for is_so in (start == high, high == last_end)
        )
    return tuple("swap" if is_so else "left" for is_so in (end == low, low == last_start))


def _sequence_features(system, lattice, order, chosen):
    placed = [(start, pair) for (start, _, _), pair in zip(order, chosen, strict=True) if pair]
    cursor, made, counts = Cursor(), [], Counter()
    for number, (start, pair) in enumerate(placed):
        inner, inner_counts, ends_inside = _operations(pair.source, pair.target, pair.links)
        entry = cursor.move(sum(len(other.source) for node, other in placed if node < start))
        if entry[-1:] == inner[:1] == ["gap"]:
            entry.pop()
        made += entry + inner
        counts.update(inner_counts)
        counts["gaps"] += entry.count("gap")
        counts["open_gaps"] += len(pair.source) * len(cursor.gaps)
        if (first_open := min(node for node, _ in placed[number:])) < start:
            distance = _distance(lattice, first_open, start)
            counts["gap_width"] += sum(range(distance, distance + len(pair.source)))
        cursor.cover(len(pair.source))
        if ends_inside:
            if cursor.at < cursor.frontier and cursor.at not in cursor.done:
                cursor.insert_gap()
            cursor.at -= 1
    scores = {model.name: sequence_score(model, tuple(made)) for model in system.sequence_models}
    return scores | {f"sequence_{name}": -count for name, count in counts.items()}


_operations = cache(operations)


@cache
def sequence_score(model, made):
    return _SPELT[model].score(made)


@cache
def _sentence_score(ngrams, words):
    return ngrams.score(words)
