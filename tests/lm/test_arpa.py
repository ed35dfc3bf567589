import gzip

import kenlm
import numpy as np
import pytest

from slt.core.arrays import Ragged
from slt.core.errors import InputError, SltError
from slt.core.files import read_lines
from slt.core.vocabulary import Vocabulary
from slt.lm.arpa import read_arpa, write_arpa
from slt.lm.estimate import estimate
from tests.lm.oracles import LN_10, entries_of

ARPA = """\\data\\
ngram 1=5
ngram 2=3
ngram 3=2

\\1-grams:
-2\t<unk>
-99\t<s>\t-0.5
-1\t</s>
-0.75\ta\t-0.25
-1.5\té\t0.125

\\2-grams:
-0.5\t<s> a\t-0.1
-0.6\ta é\t-0.2
-0.7\té </s>

\\3-grams:
-0.3\t<s> a é
-0.4\ta é a

\\end\\
"""


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "lm").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_arpa(tmp_path / "lm")

    return read


def assert_scores_equal_kenlm(model, path, lines):
    peer = kenlm.Model(str(path))
    expected = [LN_10 * score for line in lines for score, _, _ in peer.full_scores(line)]
    ids = Ragged.from_rows([model.encode(line.split()) for line in lines])
    np.testing.assert_allclose(model.score_tokens(ids).values, expected, rtol=0, atol=5e-5)


@pytest.mark.parametrize(
    "text",
    [
        ARPA,
        ARPA.replace("1=5", "1=4").replace("-2\t<unk>\n", ""),
        ARPA.replace("<unk>", "<UNK>"),
        ARPA.replace("-1\t</s>", "-1\t</s>\t-0.3"),
        ARPA.replace("-99", "-inf"),
    ],
    ids=["missing suffix", "no unk", "capital unk", "back-off on the end", "infinity"],
)
def test_scores_equal_kenlm(read, tmp_path, text):
    # With one more bigram, KenLM's table has room for the missing suffix.
    text = text.replace("2=3", "2=4").replace("-0.7\t", "-0.9\ta a\n-0.7\t")
    assert_scores_equal_kenlm(read(text), tmp_path / "lm", ["", "a é a a", "é x a é", "a </s> é"])


VARIANTS = {
    "spaces": ARPA.replace("\t", "  ").replace("\n", " \n "),
    "CRLF": ARPA.replace("\n", "\r\n"),
    "byte-order mark": "\ufeff" + ARPA,
    "preamble": "Made by hand\n\nngram 1=7\n" + ARPA,
    "padded counts": ARPA.replace("ngram 1=", "ngram  1=     "),
    "no blank lines": ARPA.replace("\n\n", "\n").rstrip(),
    "many blank lines": ARPA.replace("\n", "\n\n"),
    "other numbers": ARPA.replace("-0.75", "-7.5E-01").replace("0.125", "+.125"),
    "infinity": ARPA.replace("-99", "-Infinity"),
    "decomposed accents": ARPA.replace("é", "e\u0301"),
    "repeated n-gram": ARPA.replace("3=2", "3=3").replace("a é a\n", "a é a\n-1\ta é a\n"),
    "gzip under a plain name": gzip.compress(ARPA.encode()),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_other_ways_to_write_a_model(read, name):
    assert entries_of(read(VARIANTS[name])) == entries_of(read(ARPA))


@pytest.mark.parametrize("word", ["\ufeff", "\u00a0", "\u2028", "\x0c", "\\end\\", "-1", "%s"])
def test_odd_words_stay_words(read, tmp_path, word):
    write_arpa(read(ARPA.replace("é", word)), tmp_path / "out")
    assert read_arpa(tmp_path / "out").score(["a", word]) == pytest.approx(-1.7 * LN_10)


def test_words_that_differ_only_in_composition_stay_apart(read):
    model = read(ARPA.replace("1=5", "1=6").replace("-2\t", "-3\te\u0301\n-2\t"))
    scores = [model.score([word], False, False) / LN_10 for word in ("é", "e\u0301")]
    assert scores == pytest.approx([-1.5, -3])


MISTAKES = [
    (b"mmap lm http://kheafield.com/code format version 5\n\0", "binary KenLM", None),
    (ARPA.encode("utf-16"), "UTF-16", None),
    (ARPA.encode("latin-1"), "not UTF-8", 11),
    (gzip.compress(ARPA.encode())[:-30], "cut short", None),
    ("iARPA\n" + ARPA, "IRSTLM", None),
    ("", "not an ARPA model", None),
    ("some text\n", "not an ARPA model", None),
    ("\\data\\\n" + "".join(f"ngram {n}=1\n" for n in range(1, 11)), "limit of 9", 11),
    (ARPA.replace("ngram 2=3\n", ""), "expected ngram 2=", 3),
    (ARPA.replace("2=3", "2=4"), "promises 4 2-grams, but there are 3", 18),
    (ARPA.replace("2=3", "2=2"), "promises 2 2-grams, but there are 3", 18),
    (ARPA.replace("1=5", "1=5000000000000"), "but there are 5", 13),
    (ARPA.replace("ngram 3=2\n", ""), "expected .end", 17),
    (ARPA.replace("-0.6", "-0,6"), "expected a log probability", 15),
    (ARPA.replace("-0.6", "0.6"), "0 or less", 15),
    (ARPA.replace("-0.6", "nan"), "expected a log probability", 15),
    (ARPA.replace("a é a", "a é"), "a 3-gram", 20),
    (ARPA.replace("a é a", "a b a"), "'b' is not among the 1-grams", 20),
    (ARPA.replace("</s>", "end"), "lack </s>", None),
]


@pytest.mark.parametrize(("content", "cause", "line"), MISTAKES, ids=[m[1] for m in MISTAKES])
def test_mistakes_are_named(read, content, cause, line):
    with pytest.raises(InputError) as caught:
        read(content)
    assert caught.match(cause)
    assert caught.value.line == line


def test_a_file_cut_anywhere_is_refused(read):
    for size in range(len(ARPA.encode()) - 1):
        with pytest.raises(InputError):
            read(ARPA.encode()[:size])
    for stop in ("\\end", " a\n\n\\end", "\\2-grams"):
        with pytest.raises(InputError, match="cut short"):
            read(ARPA[: ARPA.index(stop)])


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match="absent: No such file"):
        read_arpa(tmp_path / "absent")


def test_a_word_with_a_space_is_not_written(tmp_path):
    model = estimate(Ragged.from_rows([[0]]), Vocabulary(["New York"]), 2)
    with pytest.raises(SltError, match="New York"):
        write_arpa(model, tmp_path / "lm")


def test_real_scores_equal_kenlm(shared, tmp_path):
    packed = shared / "moses/lectures/lm.arpa.gz"
    (tmp_path / "lm").write_bytes(gzip.decompress(packed.read_bytes()))
    lines = [" ".join(line.split()) for line in read_lines(shared / "moses/lectures/reference.de")]
    assert_scores_equal_kenlm(read_arpa(packed), tmp_path / "lm", lines)


def test_kenlm_reads_what_we_write(shared, tmp_path):
    model = read_arpa(shared / "moses/training/lm4.arpa.gz")
    write_arpa(model, tmp_path / "lm")
    lines = [" ".join(line.split()) for line in read_lines(shared / "moses/training/corpus.de")]
    assert_scores_equal_kenlm(model, tmp_path / "lm", lines)
