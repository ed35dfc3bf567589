import json
from math import exp

import pytest
from pytest import approx

from slt.asr_nbest.transcripts.cutting import MAX_WORDS
from slt.lattices.paths import posteriors
from tests.asr_nbest.transcripts.fixtures import FIXTURES, aws_items, google_words, timed, watson
from tests.asr_nbest.transcripts.reading import best, hypotheses, load, texts


@pytest.fixture
def first(tmp_path):
    return lambda format: load(tmp_path, FIXTURES[format][0], format)[0]


def test_a_word_without_times_is_interpolated(first):
    segment = first("whisper")
    assert (segment.id, segment.start, segment.end) == ("7", 0, 5)
    assert (segment.starts, segment.ends) == ([0, 1, 2, 3, 4], [1, 2, 3, 4, 5])
    assert segment.confidences[:3] == [0.5, 0.5, None]


def test_subword_tokens_make_words(first):
    segment = first("whisper-cpp")
    assert (segment.starts, segment.confidences) == ([0, 1], [0.9, 0.4])


def test_chinese_pieces_are_joined_into_clauses(tmp_path):
    segment = {
        "start": 0,
        "end": 6,
        "text": "你好，世界很大。",
        "words": timed("你 好， 世 界 很 大。"),
    }
    (read,) = load(tmp_path, [segment], "whisper")
    assert (read.words, read.starts, read.ends) == (["你好，", "世界很大。"], [0, 2], [2, 6])


def test_the_api_s_words_get_the_marks_of_their_segments(tmp_path):
    segments = [
        {"start": 0, "end": 2, "text": " Well, go."},
        {"start": 2, "end": 3, "text": " Now!"},
    ]
    whole = {"language": "english", "text": "Well, go. Now!", "words": timed("Well go Now")}
    for content in whole, whole | {"segments": segments}:
        read = load(tmp_path, content, "whisper")
        assert texts(read) == ["Well, go.", "Now!"]
        assert [segment.starts for segment in read] == [[0, 1], [2]]


def test_whisper_timestamped_and_whisperx(tmp_path):
    words = timed("e\u0301 [*] b", "text", confidence=0.25, speaker="S0")
    segment = {"text": "e\u0301 b [BLANK_AUDIO]", "avg_logprob": float("nan"), "words": words}
    (read,) = load(tmp_path, {"segments": [segment]}, "whisper")
    assert (read.words, read.starts) == (["é", "b"], [0, 2])
    assert (read.confidences, read.speakers) == ([0.25] * 2, ["S0"] * 2)


def test_vosk_scores_are_posteriors_that_give_confidences(first):
    segment, share = first("vosk"), 1 / (1 + exp(-2.3))
    assert hypotheses(segment) == ["a cat", "a cap"]
    assert exp(sum(best(segment).scores["asr"])) == approx(share, abs=1e-5)
    assert best(segment).confidences == approx([1, share], abs=1e-5)
    assert segment.starts[segment.words.index("cap")] == 2


@pytest.mark.parametrize("between", ["", "\n", ",\n"])
def test_objects_may_follow_one_another(tmp_path, between):
    results = [{"result": timed(text, conf=1), "text": text} for text in ("a b", "c")]
    content = between.join(json.dumps(result, indent=1) for result in results)
    assert texts(load(tmp_path, content, "vosk")) == ["a b", "c"]


def test_aws_alternatives_keep_their_order_marks_and_speakers(tmp_path):
    listed = [{"items": aws_items(text, False)} for text in ("Well , go", "Well go .", "We go")]
    turn = {"items": [{"start_time": "0.0", "speaker_label": "spk_0"}]}
    results = {"segments": [{"alternatives": listed}], "speaker_labels": {"segments": [turn]}}
    (read,) = load(tmp_path, {"jobName": "j", "results": results}, "aws")
    assert hypotheses(read) == ["Well, go", "We go"]
    assert posteriors(read)[read.words.index("We")] == approx(1 / (1 + exp(2)), abs=1e-5)
    assert (best(read).confidences, best(read).speakers[0]) == ([0.9, 0.9], "spk_0")


def test_azure_s_display_form_takes_the_times_of_the_spoken_words(first):
    segment = first("azure")
    assert hypotheses(segment) == ["Take 21.", "take plenty"]
    assert (best(segment).starts, best(segment).ends) == ([1, 2], [2, 4])
    assert (segment.start, segment.end, set(segment.speakers)) == (1, 4, {"A"})


def test_google_s_diarization_gives_speakers_and_no_words(tmp_path):
    hello, bye = load(tmp_path, FIXTURES["google"][0], "google")
    assert hypotheses(hello) == ["hi there", "high there"]
    assert (set(hello.speakers), bye.speakers) == ({"1"}, ["2"])
    assert hello.ends[hello.words.index("high")] == 1


def test_google_s_second_version_in_a_batch(tmp_path):
    words = [{"word": "a", "end_offset": "0.5s"}, {"word": "b", "start_offset": "1s"}]
    inner = {"results": [{"alternatives": [{"transcript": "a b", "words": words}]}]}
    content = {"results": {"gs://b/a.wav": {"inline_result": {"transcript": inner}}}}
    assert load(tmp_path, content, "google")[0].starts == [0, 1]


def test_one_long_result_is_cut_at_pauses_and_by_length(tmp_path):
    words = google_words("a b") + google_words("c " * 150, at=3)
    stated = {"transcript": " ".join(word["word"] for word in words), "words": words}
    read = load(tmp_path, {"results": [{"alternatives": [stated]}]}, "google")
    assert [len(segment.words) for segment in read] == [2, MAX_WORDS, MAX_WORDS, 30]
    assert [(segment.start, segment.end) for segment in read[:2]] == [(0, 2), (3, 63)]


def test_watson_s_network_has_the_transcript_as_its_best_path(first):
    segment = first("ibm")
    assert {"big hell now", "big hail now oh", "big now"} < set(hypotheses(segment))
    assert best(segment).confidences[1] == 0.3


def test_a_watson_stream_keeps_final_results_and_late_speakers(tmp_path):
    messages = [
        {"result_index": 0, "results": [watson("hell", final=False)]},
        {"result_index": 0, "results": [watson("hello %HESITATION")]},
        {"speaker_labels": [{"from": 0, "to": 1, "speaker": 0}]},
        {"result_index": 1, "results": [watson("bye", 3)]},
    ]
    read = load(tmp_path, "\n".join(map(json.dumps, messages)), "ibm")
    assert (texts(read), read[0].speakers) == (["hello", "bye"], ["0"])
