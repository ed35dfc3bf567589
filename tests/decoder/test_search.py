import random
from dataclasses import replace

import numpy as np
import pytest

from slt.core.engine import Constraints
from slt.core.lattice import ASR, EMPTY, Lattice
from slt.decoder import engine, workspace
from slt.decoder.engine import PhraseDecoder
from slt.decoder.system import PhraseSystem
from tests.decoder.operations_oracle import operations
from tests.decoder.oracle import (
    SOURCE,
    UNPRUNED,
    best_by_translation,
    orientations,
    paths,
    random_lattice,
    random_system,
    sequence_score,
)


def decode_one(system, lattice, beam=UNPRUNED, k=1, constraints=None):
    (candidates,) = PhraseDecoder(system, beam).decode([lattice], k, constraints and [constraints])
    return candidates


def assert_equals_oracle(system, pairs, lattice, constraints=None):
    expected = best_by_translation(system, pairs, lattice, constraints)
    found = decode_one(system, lattice, k=25, constraints=constraints)
    ranked = sorted((score for score, _ in expected.values()), reverse=True)
    assert [candidate.score for candidate in found] == pytest.approx(ranked[:25], abs=1e-3)
    assert len({tuple(candidate.words) for candidate in found}) == len(found)
    for candidate in found:
        score, values = expected[tuple(candidate.words)]
        assert candidate.score == pytest.approx(score, abs=1e-3)
    _, values = expected[tuple(found[0].words)]
    assert found[0].features == pytest.approx({n: values[n] for n in system.weights}, abs=1e-3)


@pytest.mark.parametrize("seed", range(120))
def test_k_best_lists_equal_exhaustive_decoding(seed):
    rng = random.Random(seed)
    system, pairs = random_system(rng, n_models=1 + (seed % 4 == 0))
    assert_equals_oracle(system, pairs, random_lattice(rng, rng.randint(1, 4)))


@pytest.mark.parametrize("seed", range(60))
def test_hierarchical_reordering_and_sequence_models_equal_exhaustive_decoding(seed):
    rng = random.Random(seed)
    system, pairs = random_system(rng, rng.randint(1, 3), seed % 3 > 0, seed % 4)
    assert_equals_oracle(system, pairs, random_lattice(rng, rng.randint(2, 4)))


@pytest.mark.parametrize("seed", range(4))
def test_every_order_of_five_words_has_the_oracle_s_features(seed):
    rng = random.Random(seed)
    system, pairs = random_system(rng, 1, True, 2)
    system, lattice = replace(system, distortion_limit=None), Lattice.from_words("aqbrs")
    expected = best_by_translation(system, pairs, lattice)
    found = decode_one(system, lattice, k=len(expected))
    assert len(found) == len(expected) >= 6
    for candidate in found:
        _, values = expected[tuple(candidate.words)]
        assert candidate.features == pytest.approx({n: values[n] for n in system.weights}, abs=1e-3)


@pytest.mark.parametrize("seed", range(20))
def test_phrases_of_one_word_have_the_operations_of_the_whole_sentence(seed):
    rng = random.Random(seed)
    system, _ = random_system(rng, n_sequence_models=2)
    source = rng.choices("dklq", k=9)
    fixed = Constraints({at: rng.choice([[word], ["x", "y"]]) for at, word in enumerate(source)})
    system = replace(system, distortion_limit=None).with_weights({"distortion": -1})
    for found in decode_one(system, Lattice.from_words(source), 5, 5, fixed):
        made, counts, _ = operations(source, found.words, found.alignment)
        expected = {m.name: sequence_score(m, tuple(made)) for m in system.sequence_models}
        expected |= {f"sequence_{name}": -count for name, count in counts.items()}
        assert {name: found.features[name] for name in expected} == pytest.approx(expected)


def test_hierarchical_orientations_are_judged_by_blocks():
    order = [(0, 1), (2, 3), (1, 2), (3, 4), (5, 6), (6, 7), (4, 5)]
    assert [orientations(order[:n], *span, True) for n, span in enumerate(order)] == [
        ("monotone", "monotone"),
        ("right", "monotone"),
        ("swap", "swap"),
        ("monotone", "right"),
        ("right", "monotone"),
        ("monotone", "monotone"),
        ("swap", "left"),
    ]


@pytest.mark.parametrize("seed", range(40))
def test_walls_at_marks_equal_exhaustive_decoding(seed):
    rng = random.Random(seed)
    system, pairs = random_system(rng, hierarchical=seed % 4 == 0)
    system = replace(
        system, walls_at_marks=rng.choice([["a"], ["b", "q"], ["d"]]), distortion_limit=None
    )
    assert_equals_oracle(system, pairs, random_lattice(rng))


def test_a_stored_system_and_one_with_other_rows_translate_alike():
    rng = random.Random(5)
    system, _ = random_system(rng, 2, True, 2)
    system = replace(system, walls_at_marks=("a",))
    lattices = [random_lattice(rng, nodes=8) for _ in range(10)]
    expected = list(system.engine().decode(lattices, k=5))
    other = system.with_rows(random_system(rng, hierarchical=True)[0].table)
    returned = other.with_rows(system.table).with_weights(system.weights)
    assert list(other.engine().decode(lattices, k=5)) != expected
    for same in (PhraseSystem.restore(system.store()), returned):
        assert list(same.engine().decode(lattices, k=5)) == expected


def test_copied_words_take_no_lasting_room():
    decoder = PhraseDecoder(random_system(random.Random(0))[0])
    decoder.decode([Lattice.from_words("qrs")] * 20)
    space = decoder._workspace()
    assert (space.state["options"], space.state["first_own"]) == (0, len(space.options) - 3)


@pytest.mark.parametrize("seed", range(30))
def test_constraints_equal_exhaustive_decoding(seed):
    rng = random.Random(seed)
    system, pairs = random_system(rng, n_sequence_models=2 * (seed % 2))
    lattice = Lattice.from_words(rng.choices(SOURCE, k=4))
    fixed = {rng.randrange(4): rng.choice([(), ("x",), ("Kern", "y")])}
    assert_equals_oracle(system, pairs, lattice, Constraints(fixed, [rng.randint(1, 3)]))


@pytest.mark.parametrize("seed", range(30))
def test_a_lattice_with_one_path_equals_its_text(seed):
    rng = random.Random(seed)
    system, _ = random_system(rng)
    words = [*rng.choices([*SOURCE, EMPTY], k=6), "a"]
    rng.shuffle(words)
    scores = [-rng.random() for _ in words]
    as_lattice = decode_one(system, Lattice.from_words(words, scores={ASR: scores}), k=5)
    as_text = decode_one(system, Lattice.from_words(list(filter(None, words))), k=5)
    shift = system.weights[ASR] * sum(scores)
    assert [c.score - shift for c in as_lattice] == pytest.approx([c.score for c in as_text])
    assert as_lattice[0].words == as_text[0].words


@pytest.mark.parametrize("seed", range(60))
def test_any_beam_translates_whole_real_paths(seed):
    rng = random.Random(seed)
    system, pairs = random_system(rng, 1, seed % 4 == 0, seed % 3 == 0)
    system = replace(system, walls_at_marks=["a"] * (seed % 2))
    lattice = random_lattice(rng, nodes=12)
    real = [[arc for arc in path if lattice.words[arc]] for path in paths(lattice)]
    candidates = decode_one(system, lattice, beam=rng.choice([1, 2, 32]), k=rng.choice([1, 10]))
    assert candidates
    for candidate in candidates:
        assert candidate.path in real
        source = [lattice.words[arc] for arc in candidate.path]
        covered = [at for start, end, _, _ in candidate.phrases for at in range(start, end)]
        assert sorted(covered) == list(range(len(source)))
        linked = []
        for start, end, first, last in candidate.phrases:
            phrase, target = tuple(source[start:end]), tuple(candidate.words[first:last])
            links = {pair.target: pair.links for pair in pairs.get(phrase, ())} or {
                phrase: [(0, 0)]
            }
            linked += [[start + i, first + j] for i, j in links[target]]
        assert candidate.alignment == linked


@pytest.mark.parametrize("seed", range(10))
def test_rules_are_the_table_s_rows_of_the_phrases(seed):
    rng = random.Random(seed)
    system, pairs = random_system(rng)
    table, lattice = system.table, random_lattice(rng, nodes=8)
    lists = PhraseDecoder(system).decode([lattice], k=10)
    for candidate, rules in zip(*lists, lists.rules.to_lists(), strict=True):
        for (start, end, first, last), row in zip(candidate.phrases, rules, strict=True):
            source = [lattice.words[arc] for arc in candidate.path[start:end]]
            assert (row >= 0) == (tuple(source) in pairs)
            if row >= 0:
                assert table.source_vocabulary.decode(table.sources().row(row)) == source
                target = table.target_vocabulary.decode(table.rows.targets.row(row))
                assert target == candidate.words[first:last]


def test_a_segment_without_words_has_an_empty_translation():
    system, _ = random_system(random.Random(0))
    for words in ([], [EMPTY], [EMPTY, EMPTY]):
        (only,) = decode_one(system, Lattice.from_words(words), k=3)
        assert (only.words, only.path, only.phrases) == ([], [], [])


def test_the_beam_holds_whatever_the_scale_of_the_weights():
    rng = random.Random(1)
    system, _ = random_system(rng)
    lattices = [random_lattice(rng, nodes=15) for _ in range(50)]
    decoder = PhraseDecoder(system, beam=3)
    plain = decoder.decode(lattices)
    for scale in (2.0**-10, 2.0**10):
        scaled = decoder.with_weights({name: w * scale for name, w in system.weights.items()})
        assert scaled.decode(lattices).features.tolist() == plain.features.tolist()


def test_the_table_limit_keeps_the_best_options():
    system, pairs = random_system(random.Random(2))
    source = next(source for source, options in pairs.items() if len(source) + 1 == len(options))
    lattice = Lattice.from_words(source)
    assert len(decode_one(system, lattice, k=5)) == 2
    assert len(decode_one(replace(system, table_limit=1), lattice, k=5)) == 1


def test_results_depend_on_neither_the_batch_nor_the_size_of_the_arenas(monkeypatch):
    rng = random.Random(3)
    system, _ = random_system(rng)
    lattices = [random_lattice(rng, nodes=rng.randint(1, 20)) for _ in range(40)]
    together = list(PhraseDecoder(system).decode(lattices, k=20))

    def cramped(*sizes):
        space = workspace.new_workspace(*sizes)
        kept = ("state", "options_of", "expansions", "queries", "pending", "between", "trail")
        small = {name: a[:2].copy() for name, a in space._asdict().items() if name not in kept}
        return space._replace(**small | {"seen": np.zeros_like(space.seen[:4])})

    monkeypatch.setattr(engine, "new_workspace", cramped)
    decoder = PhraseDecoder(system)
    assert [next(iter(decoder.decode([lattice], k=20))) for lattice in lattices] == together
    assert list(PhraseDecoder(system).decode(lattices, k=20)) == together


def test_a_long_run_of_doubtful_slots_is_translated():
    system = replace(random_system(random.Random(4))[0], distortion_limit=3)
    slots = [(node, word) for node in range(150) for word in (EMPTY, *SOURCE)]
    tails = [node for node, _ in slots]
    lattice = Lattice([word for _, word in slots], tails, [tail + 1 for tail in tails])
    (best,) = decode_one(system.with_weights({"source_words": 50}), lattice, beam=2)
    assert len(best.path) == 150
