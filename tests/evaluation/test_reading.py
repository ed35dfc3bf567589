import pytest

from slt.core.errors import InputError
from slt.evaluation.reading import read_talks, read_texts

LINES = ["(Applaus) [noise] a & b", "", "Grüße ♪"]
FILES = {
    "text": "\n".join(LINES),
    "xml": '<mteval><refset><doc docid="t"><title>x</title>\n<seg id="1"> (Applaus) [noise]\n'
    'a &amp; b </seg><seg id="2"/>\n<seg id="3">Grüße ♪</seg></doc></refset></mteval>\n',
    "jsonl": "".join(f'{{"id": {n}, "translation": "{line}"}}\n' for n, line in enumerate(LINES)),
    "records": "".join(f'{{"text": "{line}"}}\n\n' for line in LINES),
    "srt": "1\n00:00:01,000 --> 00:00:02,000\n(Applaus) [noise]\n<i>a & b</i>\n\n"
    "2\n00:00:02,000 --> 00:00:03,000\n\n3\n00:00:03,000 --> 00:00:04,000\nGrüße ♪\n",
    "vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ann>(Applaus) [noise]\na &amp; b\n\n"
    "00:02.000 --> 00:03.000\n\n00:03.000 --> 00:04.000\nGrüße ♪\n",
}


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("windows", [False, True])
def test_every_format_is_read_word_for_word(tmp_path, kind, windows):
    text = "\ufeff" + FILES[kind].replace("\n", "\r\n") if windows else FILES[kind]
    (tmp_path / "file").write_bytes(text.encode())
    assert read_texts(tmp_path / "file").lines == LINES


def test_a_folder_has_a_file_for_each_talk(tmp_path):
    (tmp_path / "2022.acl.1.srt").write_text(FILES["srt"], encoding="utf-8")
    (tmp_path / "silent.txt").write_text("")
    assert read_texts(tmp_path).talks == ["2022.acl.1"] * 3 + ["silent"]


@pytest.mark.parametrize("line", ['{"text": 3}', "[1]", '{"text": "a', '{"text": "\\ud800"}'])
def test_a_bad_record_is_named(tmp_path, line):
    (tmp_path / "a").write_text('{"text": "a"}\n' + line)
    with pytest.raises(InputError, match="line 2: expected a JSON object"):
        read_texts(tmp_path / "a")


def test_talk_ids_end_their_lines(tmp_path):
    (tmp_path / "ids").write_text("0\ttalk one\ntwo \t\n\n")
    assert read_talks(tmp_path / "ids") == ["talk one", "two"]


def test_a_talk_named_by_its_file_has_composed_accents(tmp_path):
    (tmp_path / "Mu\u0308ller.txt").write_text("hallo\n")
    assert read_texts(tmp_path).talks == ["M\u00fcller"]
