import json
import random
from itertools import pairwise, product

import pytest
from rapidfuzz.distance import Levenshtein

from slt.core.lattice import Lattice
from slt.lattices.shifts import shifted
from slt.lm.arpa import write_arpa
from slt.model.combining import full_model_of
from slt.model.model import Model
from slt.rescoring.combiner import Combiner
from slt.rescoring.outputs import Outputs
from slt.tuning.combination import combine_translations


def combined(*lines, **options):
    return combine_translations([[line] for line in lines], **options).lines[0]


def test_a_block_is_shifted_as_one():
    assert shifted(list("deabc"), list("abcde")) == ([2, 3, 4, 0, 1], 1)
    assert shifted(list("axc"), list("abc")) == ([0, 1, 2], 0)


@pytest.mark.parametrize("length", [0, 8, 400])
def test_each_shift_saves_an_edit(length):
    rng = random.Random(length)
    for _ in range(20):
        skeleton = rng.choices("abcdefghijkl", k=length)
        words = skeleton.copy()
        for _ in range(length // 8):
            at = rng.randrange(length)
            words.insert(max(0, at + rng.randrange(-6, 6)), words.pop(at))
        order, count = shifted(words, skeleton)
        assert sorted(order) == list(range(length))
        before, after = (
            Levenshtein.distance(x, skeleton) for x in (words, [words[n] for n in order])
        )
        assert after + count <= before
        assert length < 100 or after <= before / 2


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["x b c d e", "a b y d e", "a b c d z"], "a b c d e"),
        (["gone a b c x e f", "a b y d e f gone", "a z c d e f gone"], "a b c d e f gone"),
        (
            ['Well, he said: "No, Bob."', 'He says: "No, bob."', 'He said "no, Bob."'],
            'He said: "No, Bob."',
        ),
        (
            ["The cat sat, I know.", "So the cat sat, I see.", "So the dog sat, I know."],
            "So the cat sat, I know.",
        ),
        (
            ["So, we go by bus.", "Well, we go by car.", "we go by car", "we go by car"],
            "We go by car.",
        ),
        (["Il va là, non ?", "Elle va ici, non ?", "Il va ici, oui ?"], "Il va ici, non ?"),
        (["x b , c d .", "a b , y d .", "a b , c z ."], "a b , c d ."),
        (["他今天去学校。", "我明天去学校。", "我今天去学院。"], "我今天去学校。"),
        (["Dr. No (z.B. «a»)…  5%"] * 2, "Dr. No (z.B. «a»)… 5%"),
        (["one way", "other way"], "one way"),
        (["", "Yes.", ""], "Yes."),
        (["", ""], ""),
        (["...", "?", "?"], "?"),
    ],
)
def test_worked_examples(lines, expected):
    assert combined(*lines) == expected


def test_a_language_model_settles_a_tie(tiny_model, tmp_path):
    lines = "The hunt is red.", "The house is red."
    write_arpa(Model(tiny_model).translation.system.language_models[0].ngrams, tmp_path / "lm")
    assert combined(*lines) == lines[0]
    assert combined(*lines, model=tiny_model) == combined(*lines, lm=tmp_path / "lm") == lines[1]


def agreement(words, hypotheses):
    def ngrams(row, n):
        row = ["<s>"] * 3 + [*row, "</s>"]
        return [tuple(row[end - n : end]) for end in range(4, len(row) + 1)]

    missed = sum(
        g not in ngrams(h, n) for n in (2, 3, 4) for g in ngrams(words, n) for h in hypotheses
    )
    return -missed / 3 / len(hypotheses)


@pytest.mark.parametrize("k", [1, 200])
def test_the_search_equals_trying_every_path(tiny_model, k):
    rng, full = random.Random(k), full_model_of(Model(tiny_model).translation)
    words = ["the", "house", "is", "red", "where"]
    systems = [
        [" ".join(rng.choices(words, k=rng.randint(1, 4))) for _ in range(25)] for _ in "abc"
    ]
    combiner = Combiner.build(Outputs(systems), full)
    combiner = combiner.with_weights({name: rng.uniform(-0.3, 1) for name in combiner.weights})
    lists = combiner.decode([Lattice.from_words([], id=str(n)) for n in range(25)], k)
    (networks,), weights = combiner.remembered.values(), list(combiner.weights.values())
    assert lists.features @ weights == pytest.approx(lists.scores)
    for segment, candidates in enumerate(lists):
        hypotheses, scores = [lines[segment].split() for lines in systems], {}
        for network in range(*networks.first_networks[segment : segment + 2]):
            first, end = networks.first_slots[network : network + 2]
            for arcs in product(
                *(range(*x) for x in pairwise(networks.first_arcs[first : end + 1]))
            ):
                path = tuple(networks.tokens[arc].key for arc in arcs if networks.tokens[arc])
                models = agreement(path, hypotheses), full.ngrams.score(path)
                values = [*networks.values[list(arcs)].sum(axis=0), *models]
                score = sum(x * weight for x, weight in zip(values, weights, strict=True))
                scores[path] = max(score, scores.get(path, score))
        expected = sorted(scores.values(), reverse=True)[:k]
        assert [one.score for one in candidates] == pytest.approx(expected, abs=1e-4)
        assert [scores[tuple(one.words)] for one in candidates] == pytest.approx(expected, abs=1e-4)


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Two systems share their mistakes, and the third makes none."""
    rng = random.Random(0)
    rows = [[f"w{n}" for n in rng.sample(range(50), 8)] for _ in range(60)]
    right = [" ".join(row).capitalize() + "." for row in rows]
    wrong = [line.replace(f" {row[4]} ", " oops ") for line, row in zip(right, rows, strict=True)]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").write_text("\n".join(wrong) + "\n")
    (tmp_path / "b").write_bytes(("\ufeff" + "\r\n".join(wrong)).encode())
    (tmp_path / "c").write_text("".join(json.dumps({"translation": x}) + "\n" for x in right))
    (tmp_path / "ref").write_text("\n".join(right) + "\n")
    return tmp_path


def test_weights_are_tuned_saved_and_loaded(slt, files):
    right, tuning = (
        (files / "ref").read_text(),
        ["--dev", "a", "b", "c", "--ref", "ref", "--save-weights", "w"],
    )
    assert slt("combine", *"abc")[:2] == (0, (files / "a").read_text())
    assert slt("combine", *"abc", *tuning)[:2] == (0, right)
    assert slt("combine", *"abc", "--weights", "w", "-o", "out")[:2] == (0, "")
    assert (files / "out").read_text() == right
    assert "that it was tuned with" in slt("combine", *"ab", "--weights", "w")[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a", "two or more"),
        ("a short", "a has 60 segments, but short has 1"),
        ("a b --dev a b", "--ref"),
        ("a b --dev a --ref ref", "one of each system"),
        ("a b --dev a b --ref short", "short has 1 lines"),
        ("a b --weights ref", "JSON object"),
        ("a b -m x --lm y", "not both"),
    ],
)
def test_mistakes(slt, files, arguments, message):
    (files / "short").write_text("one line\n")
    code, out, err = slt("combine", *arguments.split())
    assert (code, out) == (1, "") and message in err


@pytest.mark.parametrize("arguments", ["a b", "b a", "a a --dev a a --ref b"])
def test_blank_lines_at_the_end_are_pointed_out(slt, arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").write_text("one\ntwo\n")
    (tmp_path / "b").write_text("one\ntwo\n\n")
    status, _, message = slt("combine", *arguments.split())
    assert (status, "b ends in blank lines" in message) == (1, True)
