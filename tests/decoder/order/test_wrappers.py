"""The wrappers against exhaustive search of each order that they should offer."""

import random
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np
import pytest

from slt.core.engine import Constraints
from slt.core.lattice import Lattice
from slt.decoder.engine import PhraseDecoder
from slt.decoder.order.moves import Moves
from slt.decoder.order.paths import MOVES, ORDER, with_moves
from slt.decoder.order.word_order import WordOrder
from slt.decoder.system import PhraseSystem
from slt.lattices.paths import best_path
from tests.decoder.oracle import UNPRUNED, best_by_translation, paths, random_lattice, random_system
from tests.lattices.oracle import check_valid


@dataclass
class Rotations:
    """Offers to put the first word of a sentence after any other."""

    needs_trees = False

    def moves(self, sentences):
        bounds = pairwise(sentences.words.offsets.tolist())
        swaps = [(a, a + 1, end) for a, b in bounds for end in range(a + 2, b + 1)]
        return Moves.of_swaps(*np.array(swaps, np.int64).reshape(-1, 3).T, -np.ones(len(swaps)))


def monotone_system(rng):
    system, pairs = random_system(rng)
    weights = {name: x for name, x in system.weights.items() if name != "order"}
    weights |= {ORDER: 0.3, MOVES: 0.6}
    models = system.language_models
    return PhraseSystem.build(system.table, models, weights, 0, arc_scores=[ORDER, MOVES]), pairs


def random_constraints(rng, lattice):
    spoken = [arc for arc, word in enumerate(lattice.words) if word]
    arcs = list(zip(lattice.tails, lattice.heads, strict=True))
    shared = [n for n in range(1, lattice.final) if not any(t < n < h for t, h in arcs)]
    fixed = {arc: ["x", "y"] for arc in spoken if rng.random() < 0.15}
    return Constraints(fixed, [node for node in shared if rng.random() < 0.15])


def check_spoken_order(lattice, given, candidate):
    assert candidate.path in [[a for a in path if lattice.words[a]] for path in paths(lattice)]
    sources = [at for a, b, _, _ in candidate.phrases for at in range(a, b)]
    assert sorted(sources) == list(range(len(candidate.path)))
    targets = [at for _, _, c, d in candidate.phrases for at in range(c, d)]
    assert targets == list(range(len(candidate.words)))
    for at, arc in enumerate(candidate.path):
        if expected := given.translations.get(arc) or ["q"] * (lattice.words[arc] == "q"):
            assert [
                candidate.words[j] for i, j in sorted(candidate.alignment) if i == at
            ] == expected
            assert [candidate.words[c:d] for a, _, c, d in candidate.phrases if a == at] == [
                expected
            ]


def test_a_reverse_system_finds_what_a_search_from_the_right_does():
    rng = random.Random(0)
    for _ in range(25):
        system, pairs = random_system(rng)
        lattices = [random_lattice(rng, 3, empty_arcs=False), Lattice.from_words([])]
        required = [random_constraints(rng, lattices[0]), Constraints()]
        engine = WordOrder(reverse=True).around(PhraseDecoder(system, UNPRUNED))
        lists = engine.decode(lattices, 5, required)
        (found, (silence,)), lattice, last = lists, lattices[0], lattices[0].final
        ends = sorted((last - h, last - lattice.tails[a], a) for a, h in enumerate(lattice.heads))
        tails, heads, arcs = zip(*ends, strict=True)
        mirrored = Constraints(
            {arcs.index(arc): ["y", "x"] for arc in required[0].translations},
            [last - wall for wall in required[0].walls],
        )
        best = best_by_translation(system, pairs, lattice.select(arcs, tails, heads), mirrored)
        assert found[0].score == pytest.approx(max(one[0] for one in best.values()), abs=1e-3)
        assert not silence.words
        for row, one in enumerate(found):
            assert one.score == pytest.approx(best[tuple(one.words[::-1])][0], abs=1e-3)
            check_spoken_order(lattice, required[0], one)
            check_rules(system, lists.rules.row(row), one, -1)


def check_rules(system, rules, candidate, step):
    table = system.table
    for rule, (_, _, c, d) in zip(rules, candidate.phrases, strict=True):
        if rule >= 0:
            words = table.target_vocabulary.decode(table.rows.targets.row(rule))
            assert words[::step] == candidate.words[c:d]


def test_the_paths_are_just_those_of_whole_moves():
    rng = random.Random(1)
    for _ in range(100):
        lattice = random_lattice(rng, 6)
        given, path = random_constraints(rng, lattice), best_path(lattice)
        spoken = [arc for arc in path if lattice.words[arc]]
        moves = {}
        for start, end in combinations(range(len(spoken) + 1), 2):
            order = rng.sample(range(start, end), end - start)
            if order != sorted(order) and rng.random() < 0.5:
                moves[start, end] = start, order, rng.random()
        new, required, origins = with_moves(lattice, given, path, moves.values())
        check_valid(new)

        nodes, expected = [0, *(lattice.heads[arc] for arc in spoken)], []
        ways = [(0, (), 0.0, 0.0)]  # a node, and the arcs, log odds and ASR score that lead there
        while ways:
            node, arcs, odds, heard = ways.pop()
            if node == lattice.final:
                expected.append((arcs, round(odds, 6), round(heard, 6)))
            for arc in (arc for arc, tail in enumerate(lattice.tails) if tail == node):
                word, score = (arc,) * bool(lattice.words[arc]), lattice.scores["asr"][arc]
                ways.append((lattice.heads[arc], arcs + word, odds, heard + score))
            for (start, end), (_, order, own) in moves.items():
                if nodes[start] == node and not any(node < w < nodes[end] for w in given.walls):
                    passed = (arc for arc in path if node <= lattice.tails[arc] < nodes[end])
                    score = sum(lattice.scores["asr"][arc] for arc in passed)
                    moved = tuple(spoken[at] for at in order)
                    ways.append((nodes[end], arcs + moved, odds + own, heard + score))
        columns = new.scores.get(ORDER, [0] * len(new.words)), new.scores["asr"]
        found = [
            (
                tuple(origins[arc] for arc in own if new.words[arc]),
                *(round(sum(column[arc] for arc in own), 6) for column in columns),
            )
            for own in paths(new)
        ]
        assert sorted(found) == sorted(expected)
        assert all(wall in [new.heads[a] for a in p] for p in paths(new) for wall in required.walls)


def test_the_best_of_the_offered_orders_wins():
    rng = random.Random(2)
    for _ in range(25):
        system, pairs = monotone_system(rng)
        words = rng.choices("abcd", k=4)
        engine = WordOrder(Rotations()).around(PhraseDecoder(system, UNPRUNED))
        ((best,),) = engine.decode([Lattice.from_words(words)])
        scores = []
        for end in range(1, 5):
            order = Lattice.from_words([*words[1:end], words[0], *words[end:]])
            own = best_by_translation(system, pairs, order).values()
            scores.append(max(score for score, _ in own) + 0.3 * (end > 1))
        assert best.score == pytest.approx(max(scores), abs=1e-3)


@pytest.mark.parametrize("reverse", [False, True])
def test_preordered_candidates_are_in_spoken_order(reverse):
    rng, n_broken = random.Random(3), 0
    for _ in range(15):
        system, _ = monotone_system(rng)
        system = replace(system, distortion_limit=3)
        lattices = [random_lattice(rng, 5), Lattice.from_words([]), random_lattice(rng, 4)]
        required = [random_constraints(rng, lattice) for lattice in lattices]
        engine = WordOrder(Rotations(), reverse).around(system.engine()).with_weights({MOVES: 2})
        lists = engine.decode(lattices, 10, required)
        rules = iter(lists.rules.to_lists())
        for lattice, given, candidates in zip(lattices, required, lists, strict=True):
            for one in candidates:
                check_spoken_order(lattice, given, one)
                check_rules(system, next(rules), one, -1 if reverse else 1)
                n_broken += len(one.phrases) > one.features["phrase_penalty"]
    assert n_broken


def test_no_move_crosses_the_end_of_a_sentence():
    engine = WordOrder(Rotations()).around(monotone_system(random.Random(0))[0].engine())
    lattices = [Lattice.from_words(list(text)) for text in ("a", "ab.c?")]
    lattice = engine.branched(lattices)[1].lattice
    found = {"".join(lattice.words[arc] for arc in path) for path in paths(lattice)}
    assert found == {first + last for first in ("ab.", "ba.", "b.a") for last in ("c?", "?c")}


def test_a_permutation_is_cut_into_independent_moves():
    order = np.array([0, 2, 1, 3, 6, 4, 5])
    moves = Moves.of_order(order, np.ones(7))
    assert (moves.starts.tolist(), moves.log_odds.tolist()) == ([1, 4], [2, 3])
    assert moves.orders.to_lists() == [[2, 1], [6, 4, 5]]
    assert moves.order(7).tolist() == order.tolist()
    assert not len(Moves.of_order(order[:0], np.ones(0)).starts)
