import json
import random
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slt.asr_nbest import jsonl
from slt.asr_nbest.registry import ReadOptions, read
from slt.core.errors import InputError
from slt.core.files import writing_text
from slt.core.lattice import Lattice
from tests.lattices.oracle import check_valid, random_lattices

GOOD = {"words": ["a", "b"], "tails": [0, 1], "heads": [1, 2]}
TEXTS = st.text('aßü中😀 \t\r\u2028"\\|<>{}', max_size=5) | st.just("<unk>")
NUMBERS = st.floats(-1e30, 1e30)


def saved(lattices, path):
    with writing_text(path) as file:
        jsonl.write(lattices, file)
    return path


def as_lists(lattice):
    return asdict(replace(lattice, tails=list(lattice.tails), heads=list(lattice.heads)))


@st.composite
def lattices(draw):
    graph = draw(st.sampled_from(list(random_lattices(20))))

    def column(values):
        return st.lists(values, min_size=len(graph.words), max_size=len(graph.words))

    def maybe(values):
        return draw(st.none() | values)

    early, late = st.floats(0, 10), st.floats(10, 1e6)
    return replace(
        graph,
        words=draw(column(TEXTS)),
        scores=draw(st.dictionaries(TEXTS, column(NUMBERS), max_size=2)),
        written=maybe(column(TEXTS)),
        starts=maybe(column(st.none() | early)),
        ends=maybe(column(st.none() | late)),
        confidences=maybe(column(st.none() | st.floats(0, 1))),
        speakers=maybe(column(st.none() | TEXTS)),
        id=draw(TEXTS),
        talk=maybe(TEXTS),
        start=maybe(early),
        end=maybe(late),
    )


@given(st.lists(lattices(), min_size=1, max_size=2))
def test_a_round_trip_loses_nothing(tmp_path_factory, given_lattices):
    recording = read(saved(given_lattices, tmp_path_factory.getbasetemp() / "lattices"))
    assert recording.format == "jsonl"
    assert list(map(as_lists, recording)) == list(map(as_lists, given_lattices))


def test_ranges_and_arrays_are_written_as_lists(tmp_path):
    lattice = Lattice.from_words(("a", "b"), scores={"asr": np.float32([-0.5, -2])})
    (back,) = read(saved([lattice], tmp_path / "a.jsonl.gz"))
    assert (back.heads, back.scores) == ([1, 2], {"asr": [-0.5, -2.0]})


def test_a_file_from_another_program(tmp_path):
    line = json.dumps(GOOD | {"words": ["u\u0308", "b"], "tails": [0.0, 1.0], "talk": None})
    (tmp_path / "a").write_bytes(f"\ufeff{line}\r\n\r\n {line}".encode())
    found = [(one.id, one.words) for one in read(tmp_path / "a")]
    assert found == [("0", ["ü", "b"]), ("1", ["ü", "b"])]


@pytest.mark.parametrize(
    "text", [f"// exported\n{json.dumps(GOOD)}", json.dumps([GOOD]), json.dumps(GOOD, indent=1)]
)
def test_lattices_in_another_layout_are_not_taken_for_text(tmp_path, text):
    (tmp_path / "a").write_text(text)
    with pytest.raises(InputError, match=r"line 1: .*each line"):
        read(tmp_path / "a")


def test_just_the_valid_graphs_are_accepted(tmp_path):
    rng, accepted = random.Random(0), 0
    for lattice in random_lattices(400):
        if not lattice.words:
            continue
        nodes = {"tails": list(lattice.tails), "heads": list(lattice.heads)}
        rng.choice(list(nodes.values()))[rng.randrange(len(lattice.words))] += rng.randint(-2, 2)
        changed = replace(lattice, starts=None, **nodes)
        path = saved([changed], tmp_path / "a")
        try:
            check_valid(changed)
        except AssertionError:
            with pytest.raises(InputError):
                read(path)
        else:
            accepted += len(read(path))
    assert 50 < accepted < 300


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"heads": [1]}, "2 words but 1 entries in heads"),
        ({"heads": [1, 10**18]}, "no arc leaves node 2"),
        ({"heads": [1, 1]}, "not to a higher node"),
        ({"heads": [2, 2]}, "no arc leads to node 1"),
        ({"heads": [True, 2]}, "a node number"),
        ({"tails": [0, 0.5]}, "a node number"),
        ({"tails": [0, float("inf")]}, "a node number"),
        ({"tails": None}, "lacks its list of tails"),
        ({"words": "ab"}, "expected a list in words"),
        ({"words": ["a", None]}, "a line of text"),
        ({"words": ["a", "\ud800"]}, "a line of text"),
        ({"words": ["a", "b\nc"]}, "a line of text"),
        ({"scores": [0, 0]}, "lists by name"),
        ({"scores": {"asr": [0]}}, "1 entries in the score 'asr'"),
        ({"scores": {"asr": [0, float("nan")]}}, "NaN"),
        ({"scores": {"asr": [0, 10**400]}}, "a number within"),
        ({"starts": [0, 2], "ends": [1, 1]}, "arc 1 ends at 1.0 s"),
        ({"start": 2, "end": 1}, "the segment ends"),
        ({"speaker": "A"}, "has no 'speaker'"),
        ({"translation": "x"}, "a translation, not recogniser output"),
        ('{"words": ["a"', "not JSON at column"),
        ('{"id": "a", "id": "b"}', "given twice"),
        ("[1]", "expected a JSON object"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, fault, cause):
    line = fault if isinstance(fault, str) else json.dumps(GOOD | fault)
    (tmp_path / "a").write_text(f"{json.dumps(GOOD)}\n{line}\n")
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        read(tmp_path / "a", ReadOptions(format="jsonl"))
