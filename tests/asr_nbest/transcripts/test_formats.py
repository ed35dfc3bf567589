import copy
import json
import random
from contextlib import suppress
from math import isfinite

import pytest

from slt.asr_nbest.registry import ReadOptions, read
from slt.asr_nbest.transcripts.formats import READERS
from slt.core.errors import InputError
from tests.asr_nbest.transcripts.fixtures import FIXTURES
from tests.asr_nbest.transcripts.reading import load, texts

JSON_FORMATS = [name for name in READERS if not isinstance(FIXTURES[name][0], str)]
WRONG = [None, "", "x y", "nan", -1, 1e308, 10**400, True, [], {}, [[]], [{}], {"a": 1}, "\ud800"]


def as_text(content):
    return content if isinstance(content, str) else json.dumps(content, indent=1)


def read_or_refuse(path, text, format):
    path.write_text(text, "utf-8")
    with suppress(InputError):
        for segment in read(path, ReadOptions(format)):
            assert all(word == "".join(word.split()) for word in segment.words)
            times = [segment.start, segment.end, *(segment.starts or ()), *(segment.ends or ())]
            assert all(time is None or isfinite(time) for time in times)


@pytest.mark.parametrize("format", READERS)
def test_a_file_is_told_and_read_however_it_was_saved(tmp_path, format):
    content, expected = FIXTURES[format]
    assert texts(load(tmp_path, content, format)) == expected
    saved = "\ufeff\n" + as_text(content).replace("\n", "\r\n") + "\r\n\r\n"
    assert load(tmp_path, saved, format) == load(tmp_path, content, format)
    assert texts(load(tmp_path, f"```text\n{as_text(content)}\n```\n", format)) == expected


@pytest.mark.parametrize("format", READERS)
def test_a_cut_or_shuffled_file_is_read_or_refused(tmp_path, format):
    text, rng = as_text(FIXTURES[format][0]), random.Random(0)
    lines = text.split("\n")
    for _ in range(25):
        read_or_refuse(tmp_path / "cut", text[: rng.randrange(len(text))], format)
        read_or_refuse(tmp_path / "shuffled", "\n".join(rng.sample(lines, len(lines))), format)


def places(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@pytest.mark.parametrize("format", JSON_FORMATS)
def test_a_wrong_or_missing_value_is_read_or_refused(tmp_path, format):
    rng = random.Random(0)
    for _ in range(150):
        content = copy.deepcopy(FIXTURES[format][0])
        parent, key = rng.choice(list(places(content)))
        parent[key] = rng.choice(WRONG)
        if rng.random() < 0.2:
            del parent[key]
        read_or_refuse(tmp_path / "input", json.dumps(content), format)


@pytest.mark.parametrize("format", JSON_FORMATS)
def test_other_json_is_refused(tmp_path, format):
    with pytest.raises(InputError):
        load(tmp_path, {"colour": "red"}, format, format=format)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"segments": [{"text": "a", "end": "x"}]}', r"got str at \$.segments\[0\].end"),
        ('{"text": "a"}\n{"text": "b', "line 2: the JSON is damaged or cut short"),
        ('{"text": "a", "segments": ' + "[" * 101, "limit of 100"),
        ('{"text": "a\\u0000"}', "not a character"),
        ("1\n00:00:01,000 --> 00:00:02,000\na\n\n2\n00:00:0x,000 --> 00:00:04,000\nb", "line 6"),
        ("1\n00:00:03,000 --> 00:00:02,000\na", "line 2: this cue ends before"),
        ("[00:01.000 --> 00:02.000] a\n[00:02.000 --> 00:0", "line 2: expected times"),
        ("a 1 x 0.5 2.0 yes\na 1 x 3.0 2.5 no", "line 2: this segment ends before"),
        ("a 1 x 0.5 2.0 { yes / no", "line 1: a choice .* is never closed"),
        ("[Script Info]\n[Events]\nFormat: Layer, Start, End, Text\n", "ASS .* ffmpeg"),
        ("0:00:01.000,0:00:03.000\nHello.\n", "SBV .* ffmpeg"),
        ("[by:whisper.cpp]\n[00:00.00] Hello.\n", "LRC .* ffmpeg"),
        ("{25}{75}Hello.\n", "MicroDVD .* ffmpeg"),
        ("start\tend\ttext\n0.5\t2\ta", "line 2: .* milliseconds"),
        ('<srcset><doc docid="a">\n<seg id="1">a', "line 2: this <seg> is never closed"),
        ('<refset><seg id="1">a</seg><seg id="1">b</seg></refset>', "comes twice"),
        ("- {duration: 2,5, offset: 1, wav: a.wav}", "decimal comma"),
        ("- {duration: 2, wav: a.wav}", "line 1: this segment has no offset"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, content, None)
