import gzip
from math import log

import pytest

from slt.core.errors import InputError
from slt.phrases import moses_text, moses_writing
from slt.phrases.moses_text import read_phrase_table
from slt.phrases.moses_writing import write_phrase_table
from slt.phrases.table import LOWEST_SCORE, MOSES_SCORES
from tests.phrases.oracle import assert_same, entries, extract
from tests.phrases.test_extraction import random_corpus

TABLE = """\
the house ||| das haus ||| 0.5 1e-3 ||| 1-1 0-0 ||| 2 2 1 ||| |||
the ||| das ||| 1 0
10\u00a0000 ||| zehntausend ||| 0.25 0.25 ||| 0-0
"""
REORDERING = "the house ||| das haus ||| 0.5 0.25 0.25 1 1 1\nnot ||| there ||| 1 1 1 1 1 1\n"
EXPECTED = {
    ("the house", "das haus"): (
        [log(0.5), log(1e-3)],
        [(0, 0), (1, 1)],
        [log(0.5), log(0.25), log(0.25), 0, 0, 0],
    ),
    ("the", "das"): ([0, LOWEST_SCORE], [], [0] * 6),
    ("10\u00a0000", "zehntausend"): ([log(0.25)] * 2, [(0, 0)], [0] * 6),
}


def read(folder, table, reordering=REORDERING):
    (folder / "table").write_bytes(table.encode())
    (folder / "reordering.gz").write_bytes(gzip.compress(reordering.encode()))
    return read_phrase_table(folder / "table", ["a", "b"], folder / "reordering.gz")


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(moses_text, "_LINES_AT_ONCE", 2)
    monkeypatch.setattr(moses_writing, "ROWS_AT_ONCE", 7)


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.rstrip(),
        "\n" + TABLE.replace("\n", "\n \n\n"),
        TABLE.replace(" ", "  "),
        TABLE.replace(" ", "\t"),
    ],
)
def test_a_table_as_it_may_be_saved(text, tmp_path):
    assert_same(entries(read(tmp_path, text)), EXPECTED)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a ||| b", "expected 'source"),
        (" ||| b ||| 1 1", "from 1 to 255 words"),
        ("a " * 256 + "||| b ||| 1 1", "from 1 to 255 words"),
        ("a ||| b ||| 1", "expected 2 probabilities, found '1'"),
        ("a ||| b ||| ", "expected 2 probabilities"),
        ("a ||| b ||| 0,5 1", "found '0,5 1'"),
        ("a ||| b ||| -2.3 1", "expected 2 probabilities"),
        ("a ||| b ||| nan 1", "expected 2 probabilities"),
        ("a ||| b ||| 1 1 ||| (0) (1)", "expected an alignment"),
        ("a ||| b ||| 1 1 ||| 0-1", "outside the phrase"),
    ],
)
def test_a_malformed_line_is_named(line, cause, tmp_path):
    with pytest.raises(InputError, match=f"table, line 6: .*{cause}"):
        read(tmp_path, f"{TABLE}\n\n{line}\n")


def test_a_malformed_reordering_line_is_named(tmp_path):
    with pytest.raises(InputError, match=r"reordering\.gz, line 4: expected 6 probabilities"):
        read(tmp_path, TABLE, REORDERING + "\na ||| b ||| 1 1 1\n")


@pytest.mark.parametrize("texts", [("\n", REORDERING), (TABLE, "")])
def test_an_empty_table(texts, tmp_path):
    with pytest.raises(InputError, match="table is empty"):
        read(tmp_path, *texts)


def test_a_written_table_reads_back(tmp_path):
    table = extract(random_corpus(3), tmp_path)
    write_phrase_table(table, tmp_path / "table.gz", tmp_path / "reordering")
    back = read_phrase_table(tmp_path / "table.gz", MOSES_SCORES, tmp_path / "reordering")
    assert_same(entries(back), entries(table), tolerance=1e-6)
