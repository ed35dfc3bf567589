import pysubs2
import pytest

from slt import SltError, Translator, read, write

CUES = (
    "1\n00:00:01,000 --> 00:00:02,000\nLa casa\n\n2\n00:00:02,000 --> 00:00:03,000\nroja es\n\n"
    "3\n00:00:03,000 --> 00:00:04,000\ngrande.\n\n"
    "4\n00:00:14,000 --> 00:00:16,000\n¿Dónde está Madrid?\n"
)


@pytest.fixture
def talk(tmp_path):
    (tmp_path / "course").mkdir()
    (tmp_path / "course/talk.srt").write_text(CUES, encoding="utf-8")
    return tmp_path / "course/talk.srt"


def events(text):
    return [(e.start, e.end, e.plaintext) for e in pysubs2.SSAFile.from_string(text)]


def test_a_sentence_is_translated_whole_and_nothing_crosses_a_pause(slt, tiny_model, talk):
    _, out, notes = slt("translate", talk, "-m", tiny_model, "--output-format", "srt")
    assert events(out) == [
        (1000, 4400, "The red house is big."),
        (14000, 16400, "Where is Madrid?"),
    ]
    assert "2 cues, all comply" in notes


def test_the_input_s_cues_can_be_kept(slt, tiny_model, talk):
    _, out, _ = slt("translate", talk, "-m", tiny_model, "--output-format", "vtt", "--keep-cues")
    assert [cue[:2] for cue in events(out)] == [cue[:2] for cue in events(CUES)]
    assert " ".join(cue[2] for cue in events(out)) == "The red house is big. Where is Madrid?"


def test_limits_are_adjustable_and_what_misses_them_is_listed(slt, tiny_model, talk):
    limits = ["--line-length", 12, "--lines", 1, "--reading-speed", 2]
    _, out, notes = slt("translate", talk, "-m", tiny_model, "--output-format", "srt", *limits)
    assert max(len(cue[2]) for cue in events(out)) <= 12
    assert "cue 1 at 00:00:0" in notes


def test_input_without_times_writes_nothing(slt, tiny_model, tmp_path):
    (tmp_path / "a.txt").write_text("la casa\n")
    status, _, message = slt(
        "translate", tmp_path / "a.txt", "-m", tiny_model, "-o", tmp_path / "new/a.srt"
    )
    assert (status, (tmp_path / "new").exists()) == (1, False)
    assert "a.txt: subtitles need times" in message


def test_a_recording_is_sent_to_a_recogniser(slt, tiny_model, tmp_path):
    (tmp_path / "a.mp4").write_bytes(b"\0\0\0 ftypisom\xc3")
    status, _, message = slt("translate", tmp_path / "a.mp4", "-m", tiny_model)
    assert (status, "run a recogniser" in message) == (1, True)


def test_python_never_writes_over_the_input(tiny_model, talk):
    with pytest.raises(SltError, match="overwrite an input"):
        write(Translator(tiny_model).translate(read(talk)), talk)
    assert talk.read_text(encoding="utf-8") == CUES


def test_the_translator_finds_shorter_candidates(tiny_model):
    translator = Translator(tiny_model)
    segments = translator.translate("la casa es grande").segments
    assert [one.translation for one in translator.shorter(segments, 99)[0]] == ["The home is big."]
    assert translator.shorter(segments, 0) == [[]]


def test_a_folder_is_mirrored_and_a_bad_file_stops_nothing(slt, tiny_model, talk):
    course = talk.parent
    for name in ("week 2/talk.srt", ".git/a.srt", ".hidden.srt", "talk.mp4", "slides.PDF"):
        (course / name).parent.mkdir(exist_ok=True)
        (course / name).write_text(CUES, encoding="utf-8")
    (course / "bad.json").write_text('{"segments": [')
    before = set(course.rglob("*"))
    for _ in range(2):  # The second run finds the outputs of the first.
        status, _, message = slt(
            "translate", course, "-m", tiny_model, "-o", course, "--output-format", "srt"
        )
        assert set(course.rglob("*")) - before == {
            course / "talk.en.srt",
            course / "week 2/talk.en.srt",
        }
        assert (status, "bad.json" in message, "1 of 3 inputs failed" in message) == (1, True, True)


def test_a_folder_needs_a_folder_to_write_to(slt, tiny_model, talk, tmp_path):
    status, _, message = slt("translate", talk.parent, "-m", tiny_model, "-o", tmp_path / "a.srt")
    assert (status, "give -o a folder" in message) == (1, True)


def test_a_folder_that_is_one_input_stays_one(slt, tiny_model, tmp_path):
    ranks = tmp_path / "decoded/1best_recog"
    ranks.mkdir(parents=True)
    (ranks / "text").write_text("u1 la casa es grande\n")
    (ranks / "score").write_text("u1 -1.0\n")
    assert slt("translate", ranks.parent, "-m", tiny_model)[:2] == (0, "The house is big.\n")
    (tmp_path / "beside.txt").write_text("la casa\n")
    slt("translate", tmp_path, "-m", tiny_model, "-o", tmp_path / "out")
    assert sorted(p.name for p in (tmp_path / "out").iterdir()) == [
        "beside.en.txt",
        "decoded.en.txt",
    ]


def test_a_recogniser_s_loop_is_pointed_out(slt, tiny_model, talk):
    cues = (f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\nLa casa es grande.\n\n" for n in range(1, 9))
    talk.write_text("".join(cues), encoding="utf-8")
    notes = slt("translate", talk, "-m", tiny_model, "--output-format", "srt")[2]
    assert notes.count("repeats itself") == notes.count("repeats itself from 00:00:01.000") == 1


def test_an_empty_input_is_pointed_out(slt, tiny_model, talk):
    talk.write_bytes(b"")
    assert "talk.srt is empty" in slt("translate", talk, "-m", tiny_model)[2]


@pytest.mark.parametrize("name", ["out.stl", "out.xlsx", "out.csv"])
def test_plain_text_is_not_passed_off_as_another_format(tiny_model, talk, name):
    with pytest.raises(SltError, match="does not write"):
        write(Translator(tiny_model).translate(read(talk)), talk.with_name(name))
    assert not talk.with_name(name).exists()
