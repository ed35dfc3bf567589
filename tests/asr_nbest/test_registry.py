import gzip
import io
import random
import sys
from contextlib import suppress
from math import exp, log

import pytest

from slt.asr_nbest.registry import ReadOptions, read, read_segments
from slt.core import files
from slt.core.errors import InputError, SltError
from slt.core.lattice import ASR
from slt.lattices.paths import best_path
from tests.lattices.oracle import check_valid, random_lattices, sentences, words_of

SAMPLES = {
    "text": "qué tal\n\nbien <unk>\n",
    "nbest": "0 ||| qué tal ||| -1\n0 ||| que tal ||| -2\n2 ||| bien ||| 0\n",
    "cn": "qué 0.6 que 0.4\ntal 1\n\n\nbien 0.9 *EPS* 0.1\n\n",
    "plf": "((('qué', -0.5, 1),('que', -1, 1),),(('tal', 0, 1),),)\n()\n((('bien', 0, 1),),)\n",
}


@pytest.fixture
def parse(tmp_path):
    def parse(content, **options):
        path = tmp_path / "input"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(path, ReadOptions(**options))

    return parse


def best_texts(segments):
    return [" ".join(words_of(segment, best_path(segment))) for segment in segments]


@pytest.mark.parametrize("format", SAMPLES)
def test_files_as_people_save_them(parse, format):
    text = SAMPLES[format]
    clean = parse(text)
    assert clean.format == format
    assert best_texts(clean) == ["qué tal", "", "bien"]
    assert [segment.id for segment in clean] == ["0", "1", "2"]
    assert parse("\ufeff" + text.replace("\n", " \r\n").replace("é", "e\u0301")) == clean
    assert parse(text.replace(" ", "\t").rstrip("\n")) == clean
    assert parse(gzip.compress(text.encode())) == clean
    assert parse(text.encode("utf-16"), encoding="utf-16") == clean


@pytest.mark.parametrize(
    "text",
    [
        "",
        "chapter 1\n",
        "chapter 1\n\nchapter 2\n\nchapter 3\n",
        "chapter 1\npage 1\n",
        "version 1.0\n",
        "minus -5\nminus -7\nminus -2\n",
        "from 0.5 to 0.7\nthat is the range\n",
        "chapter 1\nit was a dark night\n",
        "1 1\n0 1\n1 0\n",
        "((unintelligible)) yes\n(('cause)) no\n",
        "hello\n()\n",
        "[noise] hello\n[1] is a note\n",
        "<s> hello </s>\n",
        "<unk> yes\n<i>no</i>\n",
        "{laughs} yes\n",
        "COVID-19 is here\n1990s were then\nB2 is a vitamin\n",
        "2024-01-01 we met\n2024-01-02 we left\n2024-01-03 we wrote\n",
        "1 200,000\n2 300,000\n",
        "x=1 is the root\n",
        "name it\ntime flies\nalign them\n",
        "10 0 5 was the score\n",
        "one\ntwo\nuse a ||| b\n",
    ],
)
def test_text_is_not_taken_for_more(parse, text):
    assert parse(text).format == "text"


@pytest.mark.parametrize(
    "text", ["a 1\nb 1\nc 1\n\n", "a 0.6 b 0.4", "a 1.0\n\n", "*EPS* 1\n", "a -0.2\nb -1.5\n"]
)
def test_small_networks(parse, text):
    assert parse(text).format == "cn"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("((('a', 0, 1),),(('b', 0", 1, "expected a PLF arc"),
        ("((('a', 0, 1),),\n", 1, "cut short"),
        ("()\n((('a', 0, 2),),)\n", 2, "past the end"),
        ("((('a', 0, 0),),)\n", 1, "cyclic"),
        ("((('a', 0, -1),),)\n", 1, "expected a PLF arc"),
        ("((('a', 0, 1),),(),(('b', 0, 1),),)\n", 1, "disconnected"),
        ("((('a', nan, 1),),)\n", 1, "not a number"),
        ("((('a', 312.4, 1),),)\n", 1, "above 1"),
        ("((('a', len('b'), 1),),)\n", 1, "expected a PLF arc"),
        ("(((a, 0.5, 1),),)\n", 1, "expected a PLF arc"),
        ("oops\n((('a', 0, 1),),)\n", 1, "'oops'"),
        ("0 ||| a\n", 1, "expected `id"),
        ("0 ||| a ||| -1\n0 ||| b ||| -1,5\n", 2, "not a number"),
        ("0 a -1\n0 ||| b ||| -2\n", 1, "expected `id"),
        ("0 ||| a ||| 0\n1 ||| b ||| 0\n0 ||| c ||| 0\n", 3, "out of order"),
        ("x ||| a ||| 0\ny ||| b ||| 0\nx ||| c ||| 0\n", 3, "out of order"),
        ("a 0.6 b 0.4\nc\n", 2, "needs a score"),
        ("a 0.6 b\nc 1\n\n", 1, "needs a score"),
        ("a 0.6 b 0.4\n\nc 1\nd x\n", 4, "not a number"),
        ("one\rtwo\r", None, "carriage returns"),
        ("a 0,6 b 0,4\n", 1, "not a number"),
    ],
)
def test_faults_are_named(parse, text, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        parse(text)
    assert caught.value.line == line


@pytest.mark.parametrize("format", ["nbest", "cn", "plf"])
def test_damage_gives_valid_lattices_or_a_message(parse, format):
    rng = random.Random(0)
    for _ in range(300):
        text = list(SAMPLES[format])
        for _ in range(rng.randint(1, 3)):
            text[rng.randrange(len(text))] = rng.choice([*"(),'|\n 023-", ""])
        with suppress(InputError):
            for segment in parse("".join(text), format=format):
                check_valid(segment)


@pytest.mark.parametrize("scale", [float, exp])
def test_plf_round_trip(parse, scale):
    lattices = list(random_lattices(100, ("a", "it's", "(", '"', "\\", "1,", "")))
    lines = []
    for lattice in lattices:
        nodes = [[] for _ in range(lattice.final)]
        for arc, (tail, head) in enumerate(zip(lattice.tails, lattice.heads, strict=True)):
            lattice.scores[ASR][arc] -= 1
            score = scale(lattice.scores[ASR][arc])
            nodes[tail].append((lattice.words[arc] or "*EPS*", score, head - tail))
        lines.append(repr(tuple(map(tuple, nodes))))
    for lattice, segment in zip(lattices, parse("\n".join(lines)), strict=True):
        check_valid(segment)
        if any(lattice.words):
            assert sentences(segment) == pytest.approx(sentences(lattice))
        else:
            assert not segment.words


def test_plf_dead_ends_further_scores_and_a_final_node(parse):
    text = "((('a', -1, -9, 2),('x', 0, 0, 1)),(),(('b', -2, -9, 1)),())"
    assert sentences(parse(text).segments[0]) == {("a", "b"): -3}


def test_n_best_scores_are_posteriors(parse):
    (high,) = parse("u1 ||| a b ||| 312.4\nu1 ||| a c ||| 310.1\nu1 ||| a <unk> b ||| 300\n")
    (low,) = parse("0||| a|X |0-0| b ||| lm: -4 2 ||| -1.0 ||| 0-0\n0||| a c ||| lm: 1 1 ||| -3.3")
    assert high.id == "u1"
    assert sentences(high) == pytest.approx(sentences(low))
    assert sentences(low)["a", "b"] == pytest.approx(-log(1 + exp(-2.3)))


def test_numbers_far_apart_are_labels(parse):
    assert len(parse("20240101 ||| a ||| 0\n20240105 ||| b ||| 0\n")) == 2


def test_network_scores_factors_and_numbers(parse):
    (segment,) = parse("ist|V 0.5 0.1 2 0.5 0.2\n1 1 0.3 <unk> 0 0.3\n\n")
    assert segment.words == ["ist", "2", "1", ""]
    assert segment.scores[ASR] == pytest.approx([log(0.5), log(0.5), 0, -100])


def test_overrides(parse):
    first, second = parse("a 0.6 b 0.4\n", scores="logs").segments[0].scores[ASR]
    assert (first - second, exp(first) + exp(second)) == pytest.approx((0.2, 1))
    assert best_texts(parse("a 0.6 b 0.4\n", format="text")) == ["a 0.6 b 0.4"]
    with pytest.raises(InputError, match="negative"):
        parse(SAMPLES["plf"], scores="probabilities")
    with pytest.raises(SltError, match="choose from"):
        parse("", format="pdf")


@pytest.mark.parametrize(("last", "expected"), [("-1", 0.0), ("0.5", -100.0)])
def test_the_last_line_decides_the_scale_of_a_file_or_pipe(parse, monkeypatch, last, expected):
    monkeypatch.setattr(files, "_BLOCK_CHARACTERS", 100)
    text = "((('ñ', 0, 1),),)\n" * 50 + f"((('b', {last}, 1),),)\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    piped = list(read_segments("-"))
    assert piped == parse(text).segments
    assert len(piped) == 51
    assert piped[0].scores[ASR] == [expected]


def test_the_calls(shared):
    folder = shared / "data/calls-es-en"
    recordings = [read(folder / f"dev2.{end}") for end in ("plf", "nbest", "cn", "1best.es")]
    assert [(r.format, len(r)) for r in recordings] == [
        (format, 3961) for format in ("plf", "nbest", "cn", "text")
    ]
    pairs = zip(best_texts(recordings[0]), best_texts(recordings[1]), strict=True)
    assert sum(a == b for a, b in pairs) > 3950  # The lists were drawn from the lattices.


def test_the_moses_samples(shared):
    paths = list((shared / "data/formats").glob("moses-*/*"))
    assert paths
    for path in paths:
        recording = read(path)
        assert f"moses-{recording.format}" == path.parent.name
        for segment in recording:
            check_valid(segment)
            assert not any("|" in word for word in segment.words)


def test_an_id_from_a_files_name_has_composed_accents(tmp_path):
    path = tmp_path / "cafe\u0301.slf"
    path.write_text("VERSION=1.0\nN=2 L=1\nI=0\nI=1\nJ=0 S=0 E=1 W=hola a=-1\n")
    assert [segment.id for segment in read_segments(path)] == ["caf\u00e9"]
