import json
from math import exp

import pytest
from pytest import approx

from slt.asr_nbest.registry import read
from slt.asr_nbest.transcripts.cutting import MAX_WORDS
from slt.core.errors import InputError
from slt.lattices.paths import posteriors
from tests.asr_nbest.transcripts.fixtures import (
    FIXTURES,
    aws_items,
    google_words,
    speechmatics,
    timed,
    watson,
)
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


def test_whisper_cpp_s_tokens_may_split_a_character(tmp_path):
    def part(text, start, end):
        return {"text": text.decode("latin-1"), "offsets": {"from": start, "to": end}}

    def save(*tokens):
        listed = [
            {"text": "", "timestamps": {}} | part(text, 1000 * n, 1000 * n + 1000)
            for n, text in enumerate(tokens)
        ]
        segment = part(b"".join(tokens), 0, 3000) | {"tokens": listed}
        content = json.dumps({"systeminfo": "", "transcription": [segment]}, ensure_ascii=False)
        (tmp_path / "talk.json").write_bytes(content.encode("latin-1"))
        return tmp_path / "talk.json"

    (segment,) = read(save(b" Dvo\xc5", b"\x99\xc3\xa1k", b' "x"'))
    assert (segment.words, segment.ends) == (["Dvořák", '"x"'], [2, 3])
    with pytest.raises(InputError, match="not utf-8"):
        read(save(b" caf\xe9", b" noir"))


def as_stream(*messages):
    return "\n".join(map(json.dumps, messages))


def test_a_deepgram_stream_keeps_its_final_results(tmp_path):
    def result(final, *said, at=0):
        listed = [{"transcript": text, "words": timed(text, at=at)} for text in said]
        return {"type": "Results", "is_final": final, "channel": {"alternatives": listed}}

    stream = as_stream(
        {"type": "SpeechStarted", "channel": [0, 1], "timestamp": 0},
        result(False, "we"),
        result(True, "we won", "we one"),
        result(True, ""),
        {"type": "UtteranceEnd", "channel": [0, 1], "last_word_end": 2},
        result(True, "yes", at=5),
        {"type": "Metadata", "transaction_key": "deprecated", "channels": 1},
    )
    first, second = load(tmp_path, stream, "deepgram")
    assert (hypotheses(first), texts([second]), second.start) == (["we won", "we one"], ["yes"], 5)


def test_sentences_run_on_across_the_messages_of_a_speechmatics_stream(tmp_path):
    stream = as_stream(
        {"message": "RecognitionStarted", "id": "a"},
        {"message": "AddPartialTranscript", "results": [speechmatics("Wee", 0)]},
        {"message": "AddTranscript", "results": [speechmatics("We", 0)]},
        {"message": "AddTranscript", "results": [speechmatics("won", 1)]},
        {"message": "AddTranscript", "results": [speechmatics(".", 2, "punctuation")]},
        {"message": "AddTranscript", "results": [speechmatics("Yes", 2)]},
        {"message": "EndOfTranscript"},
    )
    assert texts(load(tmp_path, stream, "speechmatics")) == ["We won.", "Yes"]


def test_azure_s_fast_transcription(tmp_path):
    def span(start, length):
        return {"offsetMilliseconds": start, "durationMilliseconds": length}

    words = [{"text": "Good", **span(500, 250)}, {"text": "day.", **span(750, 750)}]
    phrases = [
        {"channel": 1, "text": "Hi.", **span(2000, 500)},
        {"channel": 0, "text": "Good day.", "words": words, "confidence": 0.8, **span(500, 1000)},
    ]
    content = {"durationMilliseconds": 2500, "combinedPhrases": [{"text": ""}], "phrases": phrases}
    first, second = load(tmp_path, content, "azure")
    assert (first.words, first.starts, first.end) == (["Good", "day."], [0.5, 0.75], 1.5)
    assert (first.confidences, second.speakers) == ([0.8, 0.8], ["channel 1"])


def test_aws_audio_segments_name_their_items(tmp_path):
    items = [item | {"id": n} for n, item in enumerate(aws_items("We won . Yes"))]
    stretches = [
        {"id": 0, "transcript": "We won.", "start_time": "0", "end_time": "2", "items": [0, 1, 2]},
        {"id": 1, "start_time": "2", "end_time": "3", "items": [3], "speaker_label": "spk_1"},
    ]
    segments = load(tmp_path, {"results": {"items": items, "audio_segments": stretches}}, "aws")
    assert texts(segments) == ["We won.", "Yes"]
    assert (segments[0].starts, segments[1].speakers) == ([0, 1], ["spk_1"])


@pytest.mark.parametrize("form", ["listed", "labelled", "stretches"])
def test_aws_channels_make_a_conversation(tmp_path, form):
    items = aws_items("Hi . Yes ? Bye .")
    for n, item in enumerate(items):
        item |= {"id": n, "channel_label": f"ch_{n // 2 % 2}"}
    results = {"items": items}
    if form == "listed":
        own = {"ch_0": items[:2] + items[4:], "ch_1": items[2:4]}
        channels = [{"channel_label": name, "items": own[name]} for name in own]
        results["channel_labels"] = {"channels": channels}
    elif form == "stretches":
        results["audio_segments"] = [
            {"start_time": n, "end_time": n + 1, "items": [2 * n, 2 * n + 1]} for n in (0, 2, 1)
        ]
    segments = load(tmp_path, {"jobName": "a", "results": results}, "aws")
    assert texts(segments) == ["Hi.", "Yes?", "Bye."]
    assert [segment.speakers for segment in segments] == [["ch_0"], ["ch_1"], ["ch_0"]]


@pytest.mark.parametrize(
    ("chunks", "starts"),
    [
        ([(" We won.", 0, 2), (" Yes", 2, None)], None),
        ([(" We", 0, 1), (" won.", 1, 2), (" Yes", 2, None)], [0, 1]),
        ([("We", 0, 1), ("won.", 1, 2), ("Yes", 2, 3)], [0, 1]),  # as CTC models write them
    ],
)
def test_the_chunks_of_transformers_are_segments_or_words(tmp_path, chunks, starts):
    listed = [{"text": text, "timestamp": times} for text, *times in chunks]
    segments = load(tmp_path, {"text": " We won. Yes", "chunks": listed}, "whisper")
    assert texts(segments) == ["We won.", "Yes"]
    assert (segments[0].starts, segments[0].end, segments[1].start) == (starts, 2, 2)
