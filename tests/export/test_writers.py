import html
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pysubs2
import pytest

import slt
from slt.core.document import Flag
from slt.subtitles.cue import Cue
from tests.subtitles.documents import document, spoken, translated

AWKWARD = [
    "<i>a</i> & <script>b</script> &amp;",
    "00:00:01,000 --> 00:00:02,000",
    r"{\an8}oben C:\new {x}",
    "eins\n\n\nzwei\x00\x1b drei\u2028]]>",
]
CLEAN = [*AWKWARD[:3], "eins zwei drei ]]>"]


@pytest.fixture
def awkward():
    paths = (spoken(text, 10 * n, 1, id=f'"{n}<') for n, text in enumerate(CLEAN))
    return document(*map(translated, paths, AWKWARD))


def seen(text):
    return text.translate({0x2060: None, ord("｛"): "{", ord("｝"): "}"})


def test_text_stays_text_in_subrip(awkward, tmp_path):
    slt.write(awkward, tmp_path / "a.srt")
    assert [seen(event.plaintext) for event in pysubs2.load(tmp_path / "a.srt")] == CLEAN


def test_text_stays_text_in_webvtt(awkward, tmp_path):
    slt.write(awkward, tmp_path / "a.vtt")
    _, *blocks = (tmp_path / "a.vtt").read_text().strip().split("\n\n")
    bodies = [block.partition("\n")[2] for block in blocks]
    assert [seen(html.unescape(body)) for body in bodies] == CLEAN
    assert not re.search("[<>]", "".join(bodies))


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
@pytest.mark.parametrize("name", ["a.srt", "a.vtt"])
def test_ffmpeg_finds_every_cue_and_no_style(awkward, tmp_path, name):
    slt.write(awkward, tmp_path / name)
    command = ["ffmpeg", "-v", "error", "-i", tmp_path / name, "-f", "ass", "-"]
    cues = re.findall(r"Dialogue:.*,,(.*)", subprocess.check_output(command, text=True))
    assert [seen(cue) for cue in cues[:2]] == CLEAN[:2]
    assert len(cues) == 4
    assert not re.search(r"(?<!\\)\{", cues[2])


@pytest.mark.parametrize(
    ("name", "path"), [("a.tmx", "tuv[2]/seg"), ("a.XLIFF", "{*}target"), ("a.xml", "seg")]
)
def test_text_stays_text_in_xml(awkward, tmp_path, name, path):
    slt.write(awkward, tmp_path / name)
    assert [one.text for one in ElementTree.parse(tmp_path / name).findall(f".//{path}")] == CLEAN


def test_the_page_shows_text_and_loads_nothing(awkward, tmp_path):
    slt.write(awkward, tmp_path / "<b>.html")
    page = (tmp_path / "<b>.html").read_text()
    assert list(map(html.unescape, re.findall('lang="de" dir="auto">([^<]*)</td>', page))) == CLEAN
    assert not re.search("<script|<b>|href|src=|url", page)


def test_bilingual_cues_have_the_source_below(tmp_path):
    slt.write(
        document(translated(spoken("good day all"), "Guten Tag.")), tmp_path / "a.bilingual.srt"
    )
    assert [e.plaintext for e in pysubs2.load(tmp_path / "a.bilingual.srt")] == [
        "Guten Tag.\ngood day all"
    ]


def test_given_cues_are_written_as_they_are(awkward, tmp_path):
    cues = [Cue(0, 0.5, ["im Jahr", "", "1905"]), Cue(4, 5, [" "])]
    report = slt.write(awkward, tmp_path / "a.srt", cues=cues)
    assert [seen(e.plaintext) for e in pysubs2.load(tmp_path / "a.srt")] == ["im Jahr\n1905"]
    assert "too brief (0.5 s)" in report.problems[0].faults


def test_paragraphs_end_at_a_pause_or_a_new_speaker(tmp_path):
    turns = [(0, "A"), (1, "A"), (9, "A"), (10, "B")]
    talk = document(*(translated(spoken("a", time, speakers=[who]), "Ja.") for time, who in turns))
    slt.write(talk, tmp_path / "a.paragraphs.txt")
    assert (tmp_path / "a.paragraphs.txt").read_text() == "Ja. Ja.\n\nJa.\n\nJa.\n"


def test_json_lines_have_confidence_and_flags(tmp_path):
    doubts = {"confidence": 0.25, "flags": frozenset([Flag.UNKNOWN_WORD])}
    slt.write(document(translated(spoken("a"), "viel " * 15, **doubts)), tmp_path / "a.jsonl")
    record = json.loads((tmp_path / "a.jsonl").read_text())
    assert (record["confidence"], record["flags"]) == (0.25, ["too_fast", "unknown_word"])
