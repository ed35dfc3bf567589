import random
from itertools import pairwise, permutations
from math import log

import pytest

from slt.asr_nbest.registry import read
from slt.core.errors import SltError
from slt.core.lattice import Lattice
from slt.core.text import bare
from slt.lattices.build import from_paths
from slt.lattices.combination import combine
from slt.lattices.matching import distance
from slt.lattices.oracle import oracle_path
from slt.lattices.paths import best_path
from tests.lattices.oracle import all_paths, check_valid, random_lattices, words_of


def lines(text):
    return [Lattice.from_words(line.split(), id=str(n)) for n, line in enumerate(text.split("|"))]


def best(recording):
    return "|".join(
        " ".join(filter(None, ((one.written or one.words)[arc] for arc in best_path(one))))
        for one in recording
    )


def talk(seed, length):
    rng = random.Random(seed)
    return [f"w{int(rng.paretovariate(0.3)) % 5000}x" for _ in range(length)]


LONG = "so we went down to the river and sat there until dark"


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["a cat sat", "the hat sat", "the cat sad"], "the cat sat"),
        (["Hello, Paris.", "hello paris", "hello paris"], "Hello, Paris."),
        (["So I left. Yes.", "so I left yes", "so I left yes"], "So I left. Yes."),
        (["So I laughed. Yes.", "so I left yes", "so I left yes"], "So I left. Yes."),
        (["A well-known fact.", "A well-known fact.", "a well known fat"], "A well-known fact."),
        (["It's 25 now.", "it's twenty five now", "it's twenty nine now"], "It's 25 now."),
        (["in 1905 he", "in nineteen oh five he", "in nine he"], "in 1905 he"),
        (["in 2006", "in two thousand and six", "in 2016"], "in 2006"),
        (["all 3.5 m", "all three point five m", "all 35 m"], "all 3.5 m"),
        (["the two of us", "the 2 of us", "the two of us", "the too of us"], "the two of us"),
        (["Oui , bien « sûr »", "Oui , bien « sûr »"], "Oui , bien « sûr »"),
        (["我们是学生。", "我们 是 学生", "我们是学生。"], "我们是学生。"),
        ([LONG, "so we dark"], LONG),
        ([LONG, LONG, "so we dark", "so we dark"], LONG),
        ([LONG, "so we dark", "so we dark"], "so we dark"),
        ([LONG, LONG + 8 * " until dark"], LONG),
        (["no " * 9 + "way"] * 2, "no " * 9 + "way"),
        (["a b||c", "a b|Thank you.|c", "a b||c"], "a b||c"),
        (["a b|c d|e", "a b c d e", "a b c|x e"], "a b|c d|e"),
        (["Go on.|we stay|ok", "Go on. Now we stay ok", "Go on. Now we stay ok"],
         "Go on.|Now we stay|ok"),
        (["", ""], ""),
    ],
)  # fmt: skip
def test_the_vote_in_any_order(texts, expected):
    (result,) = {best(combine(list(map(lines, order)))) for order in permutations(texts)}
    assert result == expected


def test_two_readings_of_a_number_are_not_mixed():
    result = best(combine([lines("son 25 casas"), lines("son veinte y cinco casas")]))
    assert result in ("son 25 casas", "son veinte y cinco casas")


def test_every_path_of_every_input_is_in_the_network():
    lattices = [one for one in random_lattices(240, most_nodes=5) if all(one.words) and one.words]
    for inputs in zip(lattices, lattices[1:], lattices[2:], strict=False):
        (network,) = combine([[one] for one in inputs])
        check_valid(network)
        for one in inputs:
            for path in all_paths(one):
                assert oracle_path(network, " ".join(words_of(one, path))).edits == 0


def test_alternatives_and_confidences_count():
    unsure = [from_paths([(["a", "cat"], log(0.6)), (["a", "hat"], log(0.4))], id="0")]
    assert best(combine([unsure, lines("a hat")])) == "a hat"
    for confidences, expected in (([0.2, 0.9], "hat"), ([0.9, 0.2], "cat")):
        pairs = zip(["cat", "hat"], confidences, strict=True)
        assert (
            best(combine([[Lattice.from_words([w], confidences=[c])] for w, c in pairs]))
            == expected
        )


def test_times_reach_the_segments_of_an_untimed_input():
    timed = Lattice.from_words(list("abcd"), starts=[0, 1, 5, 6], ends=[1, 2, 6, 7])
    first, second = combine([[timed], lines("a b|c x")])
    assert (first.start, first.end, second.start, second.end) == (0, 2, 5, 7)
    assert second.starts == [5, 6, 6]


def test_segments_are_paired_by_id_and_may_be_missing():
    def named(**texts):
        return [Lattice.from_words(text.split(), id=id) for id, text in texts.items()]

    inputs = named(u="a b", v="c d", w="e f"), named(v="c d", u="a b"), named(u="a x", v="c d")
    assert {one.id: best([one]) for one in combine(inputs)} == {"u": "a b", "v": "c d", "w": "e f"}


def test_each_system_has_its_named_votes():
    (network,) = combine([lines("a b"), lines("a c"), lines("a c")], ["x", "y", "z"])
    assert network.words == ["a", "c", "b"]
    assert [network.scores[name] for name in "xyz"] == [[1, 0, 1], [1, 1, 0], [1, 1, 0]]


def test_a_long_talk_with_errors_a_drop_and_a_loop_is_recovered():
    truth, rng = talk(0, 4000), random.Random(1)
    heard = [[f"e{n}" if rng.random() < 0.05 else word for word in truth] for n in range(3)]
    del heard[0][1000:1400]
    heard[1][3000:3000] = 60 * ["thank", "you", "all"]
    cuts = [*range(0, len(heard[2]), 17), len(heard[2])]
    inputs = [[Lattice.from_words(words)] for words in heard[:2]]
    inputs.append([Lattice.from_words(heard[2][a:b]) for a, b in pairwise(cuts)])
    result = combine(inputs)
    assert len(result) == len(inputs[2])
    assert distance(bare(best(result).replace("|", " ")), truth) < 0.015 * len(truth)


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (talk(2, 1000), "not seem to be the same speech"),
        (talk(1, 1000)[:600] + talk(2, 400), "only in part"),
        ([], "input 2 has no words"),
    ],
)
def test_other_speech_is_refused(other, cause):
    with pytest.raises(SltError, match=cause):
        combine([[Lattice.from_words(talk(1, 1000))], [Lattice.from_words(other)]])


def test_four_recognisers_beat_the_best_of_them(shared):
    folder = shared / "data/talks/europarl-st"
    said = list(map(bare, (folder / "ref.en").read_text().splitlines()))
    inputs = list(map(read, sorted(folder.glob("asr.*"))))

    def errors(recording):
        return sum(distance(bare(best([a])), b) for a, b in zip(recording, said, strict=True))

    assert errors(combine(inputs)) < 0.95 * min(map(errors, inputs))
