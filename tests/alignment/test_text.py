import numpy as np
import pytest

from slt.alignment import text
from slt.alignment.text import read_alignment
from slt.core.errors import InputError
from slt.core.files import writing_text
from tests.alignment.oracles import to_alignment, to_sets

LENGTHS = np.array([2, 1, 3]), np.array([3, 1, 1])
ROWS = [{(0, 0), (1, 2)}, set(), {(2, 0)}]


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(text, "_BATCH_LINES", 2)


@pytest.mark.parametrize("rows", [[], [set()], [*ROWS, {(65535, 65535)}, set()]])
@pytest.mark.parametrize("name", ["links", "links.gz"])
def test_every_link_is_read(tmp_path, name, rows):
    with writing_text(tmp_path / name) as file:
        file.writelines(" ".join(f"{s}-{t}" for s, t in row) + "\n" for row in rows)
    assert to_sets(read_alignment(tmp_path / name)) == rows


@pytest.mark.parametrize(
    "content",
    [
        "0-0 1-2\n\n2-0",
        "\ufeff0-0 1-2\r\n\r\n2-0\r\n",
        " 1-2\t0-0\u00a0 1-2 \n \n02-0\n",
        "0-0 1-2\n\n2-0\n\n\n",
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    (tmp_path / "links").write_bytes(content.encode())
    assert read_alignment(tmp_path / "links", LENGTHS).to_lists() == to_alignment(ROWS).to_lists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0-0\n\n0-0 the\n", "links, line 3: expected links .* 'the'"),
        ("0-0 1-2-1\n\n\n", "line 1: .* '1-2-1'"),
        ("0-0\n0-\n\n", "line 2: .* '0-'"),
        ("\n\n0-65536\n", "line 3: position 65,536"),
        ("0-0\n1-1\n0-0\n", "line 2: the link 1-1 is outside .* count from 0"),
        ("0-0\n0-0\n0-2\n", "line 3: the link 0-2 is outside"),
        ("0-0\n0-0\n", "2 lines, but the corpus has 3"),
        ("0-0\n0-0\n0-0\n0-0\n", "4 lines, but the corpus has 3"),
    ],
)
def test_mistakes_are_named(tmp_path, content, message):
    (tmp_path / "links").write_text(content)
    with pytest.raises(InputError, match=message):
        read_alignment(tmp_path / "links", LENGTHS)
