"""Real files give the best transcript that they state themselves."""

import json
import re

import pytest

from slt.asr_nbest.registry import ReadOptions, read
from tests.asr_nbest.transcripts.reading import texts


def tops(results):
    return [result["alternatives"][0]["transcript"] for result in results]


def aws(data):
    return [data["results"]["transcripts"][0]["transcript"]]


def ibm(data):
    results = tops(data["results"][0].get("results", data["results"]))
    return [text.replace("%HESITATION", "") for text in results]


def whisper(data):
    return [segment["text"] for segment in data["segments"]]


def speechmatics(data):
    return [" ".join(word["name"] for word in data["words"]).replace(" .", ".")]


JSON_SAMPLES = [
    ("formats/aws-transcribe/*", "aws", aws),
    ("talks/ted-timed/aws.json", "aws", aws),
    ("formats/azure/batch*", "azure", lambda d: [d["combinedRecognizedPhrases"][0]["display"]]),
    ("formats/azure/real*", "azure", lambda d: [r["NBest"][0]["Display"] for r in d]),
    ("formats/deepgram/*", "deepgram", lambda d: tops(d["results"]["channels"])),
    ("formats/google-stt/*", "google", lambda d: tops(d["results"])),
    ("talks/ted-timed/google*", "google", lambda d: tops(d["results"])),
    ("formats/ibm-watson/*", "ibm", ibm),
    ("talks/ted-timed/ibm.json", "ibm", ibm),
    ("talks/ted-timed/speechmatics.json", "speechmatics", speechmatics),
    ("formats/vosk/alt*", "vosk", lambda d: [d["alternatives"][0]["text"]]),
    ("formats/vosk/words*", "vosk", lambda d: [r["content"] for r in d]),
    ("formats/whisper-cpp/*", "whisper-cpp", lambda d: [s["text"] for s in d["transcription"]]),
    ("formats/*whisper/*.json", "whisper", whisper),
    ("formats/whisperx/*", "whisper", whisper),
    ("talks/acl6060/*.json", "whisper", whisper),
]
TEXT_SAMPLES = [
    ("formats/srt/*", "srt", r"(?s)-->[^\n]*\n(.*?)(?:\n\n|\Z)"),
    ("formats/webvtt/*", "vtt", r"-->.*\n(.*)"),
    ("formats/whisper/*.tsv", "whisper-tsv", r"\d\t\d+\t(.*)"),
    ("formats/mteval-xml/*", "xml", r"<seg[^>]*>(.*)</seg>"),
    ("talks/acl6060/*.xml", "xml", r"<seg[^>]*>(.*)</seg>"),
]


def samples(shared, pattern, format):
    paths = sorted((shared / "data").glob(pattern))
    assert paths
    for path in paths:
        recording = read(path)
        assert recording.format == format
        yield path.read_text("utf-8-sig"), recording


@pytest.mark.parametrize(("pattern", "format", "stated"), JSON_SAMPLES)
def test_json(shared, pattern, format, stated):
    for content, recording in samples(shared, pattern, format):
        assert " ".join(texts(recording)).split() == " ".join(stated(json.loads(content))).split()
        assert all(s.start <= s.end for s in recording if s.words)


@pytest.mark.parametrize(("pattern", "format", "segment"), TEXT_SAMPLES)
def test_text(shared, pattern, format, segment):
    for content, recording in samples(shared, pattern, format):
        assert texts(recording) == [" ".join(s.split()) for s in re.findall(segment, content)]


def test_segment_lists(shared):
    for content, recording in samples(shared, "formats/mustc-yaml/*.yaml", "yaml"):
        assert len(recording) == content.count("offset")
    words = shared / "data/formats/mustc-yaml/acl6060.dev.de"
    recording = read(words.with_suffix(".yaml"), ReadOptions(transcript=words))
    assert " ".join(texts(recording)).split() == words.read_text("utf-8").split()
    assert len({segment.talk for segment in recording}) == 5
