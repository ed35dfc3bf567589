import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from slt.core.engine import Constraints
from slt.core.errors import SltError
from slt.core.lattice import ASR, EMPTY, Lattice
from slt.decoder.chart import workspace
from slt.decoder.chart.engine import ChartDecoder
from slt.decoder.chart.system import GLUE, ChartSystem
from tests.decoder.chart.oracle import UNPRUNED, best_by_translation, random_model, random_system
from tests.decoder.oracle import SOURCE, paths, random_lattice
from tests.phrases.rules.written import written_grammar


def decode_one(system, lattice, beam=UNPRUNED, k=1, constraints=None):
    (candidates,) = ChartDecoder(system, beam).decode([lattice], k, constraints and [constraints])
    return candidates


def text(words):
    return Lattice.from_words(words.split())


def written_system(*rules, **settings):
    """Only the first score of a rule and the glue count. Rules are preferred to glue."""
    models = {"lm": random_model(random.Random(0), 2)}
    system = ChartSystem.build(written_grammar(rules), models, **settings)
    chosen = {"phrase_inverse": 1, GLUE: -1, "unknown_words": 1}
    return system.with_weights(dict.fromkeys(system.weights, 0) | chosen)


def assert_well_formed(candidate, lattice):
    assert list(candidate.path) in (
        [a for a in path if lattice.words[a]] for path in paths(lattice)
    )
    covered = [j for _, _, start, end in candidate.phrases for j in range(start, end)]
    assert covered == list(range(len(candidate.words)))
    assert all(0 <= a <= b <= len(candidate.path) for a, b, _, _ in candidate.phrases)
    assert all(i < len(candidate.path) and j < len(covered) for i, j in candidate.alignment)


def assert_equals_oracle(system, rules, lattice, constraints=None):
    expected = best_by_translation(system, rules, lattice, constraints)
    found = decode_one(system, lattice, k=25, constraints=constraints)
    ranked = sorted((score for score, _ in expected.values()), reverse=True)
    assert [candidate.score for candidate in found] == pytest.approx(ranked[:25], abs=1e-3)
    assert len({tuple(candidate.words) for candidate in found}) == len(found)
    for candidate in found:
        assert candidate.score == pytest.approx(expected[tuple(candidate.words)][0], abs=1e-3)
        assert_well_formed(candidate, lattice)
    _, values = expected[tuple(found[0].words)]
    assert found[0].features == pytest.approx({n: values[n] for n in system.weights}, abs=1e-3)
    (best,) = decode_one(system, lattice, constraints=constraints)
    assert best.score == pytest.approx(ranked[0], abs=1e-3)


@pytest.mark.parametrize("labels", ["X", "ABC"])
@pytest.mark.parametrize("seed", range(40))
def test_lattices_equal_exhaustive_parsing(seed, labels):
    rng = random.Random(seed)
    system, rules = random_system(rng, labels, n_models=1 + (seed % 4 == 0))
    assert_equals_oracle(system, rules, random_lattice(rng, rng.randint(1, 4)))


@pytest.mark.parametrize("labels", ["X", "AB"])
@pytest.mark.parametrize("seed", range(20))
def test_span_limits_and_constraints_equal_exhaustive_parsing(seed, labels):
    rng = random.Random(seed)
    system, rules = random_system(rng, labels, span_limit=rng.randint(1, 4))
    fixed = {rng.randrange(5): rng.choice([(), ("x",), ("Kern", "y")])}
    constraints = Constraints(fixed, rng.sample(range(1, 5), rng.randint(0, 1)))
    assert_equals_oracle(system, rules, Lattice.from_words(rng.choices(SOURCE, k=5)), constraints)


@pytest.mark.parametrize("seed", range(10))
def test_a_lattice_with_one_path_equals_its_text(seed):
    rng = random.Random(seed)
    system, _ = random_system(rng, span_limit=4)
    words = rng.choices([*SOURCE, EMPTY], k=9)
    one, other = (
        [(c.words, c.alignment, c.phrases) for c in decode_one(system, Lattice.from_words(w), k=3)]
        for w in (words, list(filter(None, words)))
    )
    assert one == other


def test_gaps_are_reordered_and_aligned():
    system = written_system(
        "X ||| [X,1] of the [X,2] ||| [X,2] s [X,1] ja ||| 0 0 0 0 ||| 1-1",
        "X ||| end ||| ende ||| 0 0 0 0 ||| 0-0",
    )
    lists = system.engine().decode([text("end of the Nile")])
    ((best,),) = lists
    assert best.words == ["Nile", "s", "ende", "ja"]
    assert sorted(best.alignment) == [[0, 2], [1, 1], [3, 0]]
    assert best.phrases == [[3, 4, 0, 1], [1, 3, 1, 2], [0, 1, 2, 3], [1, 3, 3, 4]]
    assert (best.features[GLUE], best.features["phrase_penalty"]) == (1, 3)
    rows = lists.rules.row(0)
    sources = system.table.sources(rows[rows >= 0]).lengths
    assert (sorted(sources), list(rows).count(-1)) == ([1, 4], 1)


def test_source_words_without_a_translation_are_a_phrase():
    system = written_system(
        "X ||| ne [X,1] pas ||| [X,1] not ||| 0 0 0 0 ||| 2-1",
        *(f"X ||| {word} ||| {word.upper()} ||| 0 0 0 0 ||| 0-0" for word in ("ne", "va", "pas")),
    )
    (best,) = decode_one(system, text("ne va pas"))
    assert best.phrases == [[0, 1, 0, 0], [1, 2, 0, 1], [2, 3, 1, 2]]


def test_only_a_copy_is_the_one_word_phrase_of_an_unknown_word():
    system = written_system("X ||| [X,1] ago ||| vor [X,1] ||| 0 0 0 0 ||| 1-0")
    (best,) = decode_one(system, text("Eons ago"))
    assert (best.words, best.phrases) == (["vor", "Eons"], [[1, 1, 0, 1], [0, 1, 1, 2]])


def test_labels_must_match_and_unknown_words_take_those_of_rare_words():
    system = written_system(
        "S ||| [N,1] [V,2] ||| [V,2] [N,1]",
        *("N ||| cats ||| Katzen", "N ||| dogs ||| Hunde", "V ||| run ||| rennen"),
        *("V ||| sleep ||| schlafen", "V ||| sleep ||| pennen ||| -1 0 0 0"),
        *("V ||| run ||| laufen ||| -1 0 0 0",),
    )
    inputs = "cats run", "run cats", "Yaks sleep", "cats Graze"
    found = [" ".join(decode_one(system, text(words))[0].words) for words in inputs]
    assert found == ["rennen Katzen", "rennen Katzen", "schlafen Yaks", "Katzen Graze"]


def test_a_rule_may_have_many_gaps():
    gaps = [f"[X,{n}]" for n in range(6)]
    system = written_system(f"X ||| {' and '.join(gaps)} ||| {' '.join(reversed(gaps))}")
    (best,) = decode_one(system, text(" and ".join("ABCDEF")))
    assert best.words == list("FEDCBA")


def test_only_the_best_rules_of_a_source_side_are_tried():
    rules = [f"X ||| a ||| w{n} ||| {-n} 0 0 0" for n in (3, 1, 0, 2)]
    found = decode_one(written_system(*rules, rule_limit=2), text("a"), k=9)
    assert [candidate.words for candidate in found] == [["w0"], ["w1"]]


def test_nothing_said_gives_one_empty_translation():
    system, _ = random_system(random.Random(0))
    silence = Lattice([EMPTY, EMPTY], [0, 0], [1, 1], {ASR: [-2.0, -1.0]})
    lists = system.with_weights({ASR: 1}).engine().decode([text(""), silence], 5)
    assert [[(c.words, c.features[ASR]) for c in one] for one in lists] == [[([], 0)], [([], -1)]]
    assert len(system.engine().decode([])) == 0


def test_further_arc_scores_are_features():
    system = written_system("X ||| a ||| x", "X ||| b ||| y", arc_scores=["order"])
    lattice = Lattice(["a", "b"], [0, 0], [1, 1], {"order": [-2.0, -1.0]})
    (best,) = decode_one(system.with_weights({"order": 1}), lattice)
    assert (best.words, best.features["order"]) == (["y"], -1)


def test_results_depend_on_no_batch_thread_or_arena(monkeypatch):
    rng = random.Random(1)
    system, _ = random_system(rng, "ABC", span_limit=6)
    lattices = [random_lattice(rng, rng.randint(1, 25)) for _ in range(30)]
    expected = list(system.engine(8).decode(lattices, 10))
    for name in ("_SMALL", "_MEDIUM", "_LARGE", "_RULE_CACHE"):
        monkeypatch.setattr(workspace, name, 4)
    engine = system.engine(8)
    with ThreadPoolExecutor(2) as threads:
        alone = list(threads.map(lambda one: next(iter(engine.decode([one], 10))), lattices))
    assert alone == expected == list(system.engine(8).decode(lattices, 10))


def test_work_is_linear_in_length():
    rng = random.Random(2)
    system, _ = random_system(rng, span_limit=5)
    words, used = rng.choices(SOURCE, k=300), []
    for repeats in (1, 10):
        engine = ChartDecoder(system, 8)
        ((best,),) = engine.decode([Lattice.from_words(words * repeats)])
        assert len(best.path) == 300 * repeats
        used.append(engine._idle.get().used[[workspace.LINKS, workspace.WAYS]])
    assert (used[1] < 11 * used[0]).all()


def test_overflowing_scores_are_refused():
    rng = random.Random(3)
    system, _ = random_system(rng, "AB")
    engine = system.with_weights({"lm0": 1e308, "word_penalty": -1e308}).engine()
    with pytest.raises(SltError, match="overflow"):
        engine.decode([random_lattice(rng, 8) for _ in range(10)], 5)


def test_a_system_is_stored_and_takes_further_scores():
    rng = random.Random(4)
    system, _ = random_system(rng, "AB", span_limit=3)
    restored, lattice = ChartSystem.restore(system.store()), random_lattice(rng, 8)
    assert decode_one(restored, lattice, k=5) == decode_one(system, lattice, k=5)
    wider = system.with_table(system.table.with_scores({"one": np.ones(len(system.table))}))
    lists = wider.engine().decode([lattice])
    assert next(iter(lists))[0].features["one"] == (lists.rules.row(0) >= 0).sum()
    assert wider.weights == {**system.weights, "one": 0}


@pytest.mark.parametrize("damage", [{"span_limit": 0}, {"unknown_labels": (7,)}])
def test_impossible_settings_are_refused(damage):
    with pytest.raises(ValueError, match=r"limit|labels"):
        replace(random_system(random.Random(5))[0], **damage)
