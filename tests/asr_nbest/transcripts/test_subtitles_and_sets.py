import pytest

from slt.core.errors import InputError
from tests.asr_nbest.transcripts.fixtures import FIXTURES, ROLLING
from tests.asr_nbest.transcripts.reading import load, texts


def test_srt_without_blank_lines_or_numbers(tmp_path):
    content, expected = FIXTURES["srt"]
    read = load(tmp_path, content.replace("\n\n", "\n"), "srt")
    assert texts(read) == expected
    assert [(s.id, s.start, s.end) for s in read[::2]] == [("1", 1, 2.5), ("3", 3604, 3605)]
    bare = "0:00:01.5 --> 0:00:02\n42\n\n0:00:02 --> 0:00:03\nNo.\n"
    assert texts(load(tmp_path, bare, "srt")) == ["42", "No."]


def test_rolling_captions_have_word_times(tmp_path):
    first = load(tmp_path, ROLLING, "vtt")[0]
    assert (first.starts, first.ends) == ([1, 2], [2, 3])


def test_voices_entities_ids_and_notes(tmp_path):
    content = (
        "WEBVTT\n\nNOTE no\n\nintro\n00:01.000 --> 00:02.000\n<v.loud Ann Lee>R&amp;D &lt;i&gt;\n\n"
        "NOTE\nnor this\n\n00:02.000 --> 00:03.000\n<v A>No.</v>\n<v B>[Music] No.</v>\n"
    )
    first, second = load(tmp_path, content, "vtt")
    assert (first.id, first.words, first.speakers) == ("intro", ["R&D", "<i>"], ["Ann Lee"] * 2)
    assert (second.words, second.speakers) == (["No.", "No."], ["A", "B"])


def test_highlighted_words_are_read_once(tmp_path):
    content = "WEBVTT\n\n00:01.000 --> 00:02.000\n<u>a</u> b\n\n00:02.000 --> 00:03.000\na <u>b</u>"
    assert [(s.words, s.start, s.end) for s in load(tmp_path, content, "vtt")] == [
        (["a", "b"], 1, 3)
    ]


def test_documents_are_talks(tmp_path):
    read = load(tmp_path, FIXTURES["xml"][0], "xml")
    assert [(s.talk, s.id) for s in read] == [("a", "1"), ("b", "1"), ("b", "2")]


def test_a_segment_list_takes_its_words_from_a_transcript(tmp_path):
    block = (
        "# a list\n- wav: a.1.wav\n  offset: 1\n  duration: 2.5\n  speaker_id: 07\n  more: [1]\n"
        '- {"wav": "b.wav", offset: 0.5, duration: 1, speaker_id: spk.2}\n'
    )
    (words := tmp_path / "words").write_text("Hello there.\n\n")
    for content in FIXTURES["yaml"][0], block:
        read = load(tmp_path, content, "yaml", transcript=words)
        assert (texts(read), read[0].speakers) == (["Hello there.", ""], ["07", "07"])
        assert [(s.talk, s.start, s.end) for s in read] == [("a.1", 1, 3.5), ("b", 0.5, 1.5)]
    words.write_text("a\nb\nc\n")
    with pytest.raises(InputError, match=r"2 segments, but .*words has 3 lines"):
        load(tmp_path, block, "yaml", transcript=words)


@pytest.mark.parametrize(
    "content",
    [
        'start\tend\ttext\n0\t1500\t"Go," I said.\n',
        '"start"\t"end"\t"text"\n"0"\t"1500"\t"""Go,"" I said."\n',
        'start,end,speaker,text\n0,1500,1," ""Go,"" I said."\n',
        'Text;End;Start;Note\n"""Go,"" I said.";1500;0;fine\n',
    ],
)
def test_whisper_s_table_as_spreadsheets_save_it(tmp_path, content):
    (read,) = load(tmp_path, content, "whisper-tsv")
    assert (read.words, read.start, read.end) == (['"Go,"', "I", "said."], 0, 1.5)


def test_an_stm_line_is_a_segment(tmp_path):
    content = (
        ';; LABEL "o" "Overall" ""\n'
        "talk A anna 0.50 2.25 <o,f0,female> so { it { is / was } / it's / @ } (uh) and/or fine\n"
        "talk A gap 2.25 3.00 IGNORE_TIME_SEGMENT_IN_SCORING\ntalk B 7 3.00 4.00\n"
        "talk B 7 4.00 5.00 { @ / um } 1984\n"
    )
    segments = load(tmp_path, content, "stm")
    assert texts(segments) == ["so it is uh and/or fine", "", "", "1984"]
    first = segments[0]
    assert (first.talk, first.start, first.end, first.speakers[0]) == ("talk", 0.5, 2.25, "anna")


def test_what_whisper_prints_has_times_and_speakers(tmp_path):
    first, _, last = load(tmp_path, FIXTURES["whisper-console"][0], "whisper-console")
    assert (first.start, first.end, last.start, last.speakers) == (1, 3.5, 3605, ["1"])


def test_a_segment_list_without_its_words_warns(tmp_path, caplog):
    load(tmp_path, FIXTURES["yaml"][0], "yaml")
    assert "--transcript" in caplog.text
