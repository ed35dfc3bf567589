"""Measure subtitles of real talks, and the time from a 90-minute lecture's file to its SRT.

    python benchmarks/subtitles.py DATA --model MODEL [--shorten X] [--runs N]

DATA holds `talks/` and `formats/`. MODEL translates English. Every figure is taken from the SRT as
pysubs2 reads it, and ffmpeg must find as many cues. `start` is the largest distance of a sentence's
first cue from its first word. `sync` is the share of aligned target words whose cue is on screen
within 1.5 s of one of their source words, and `all` within 1.5 s of every one.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import pysubs2

import slt
from slt.subtitles.pieces import divide
from slt.subtitles.shortening import subtitle
from slt.subtitles.speech import speech_of
from slt.subtitles.timing import engine_words

WHISPER = "talks/acl6060/first-talk.whisper.json"
SAMPLES = ["formats/srt/whisper.jfk.srt", "formats/webvtt/whisper.jfk.vtt"]
LECTURE_WORDS = 14_000


def cues_by_ffmpeg(path):
    command = ["ffmpeg", "-v", "error", "-i", path, "-f", "ass", "-"]
    return subprocess.check_output(command, text=True).count("\nDialogue:")


def distances(document, events):
    """Of each sentence's first cue from its speech, and of each word's cue from its sources."""
    showing = iter([event for event in events for _ in event.plaintext.split()])
    openings, words = [], []
    for segment, speech in zip(document, speech_of([s.source for s in document]), strict=True):
        pieces = divide(segment.translation, document.target_language, sys.maxsize)
        for place, own in enumerate(engine_words(segment, pieces)):
            event = next(showing)
            start, end = event.start / 1000, event.end / 1000
            if not place:
                openings.append(abs(start - speech.starts[0]))
            if sources := [i for i, j in segment.alignment if j in own]:
                words.append([max(speech.starts[i] - end, start - speech.ends[i]) for i in sources])
    return openings, words


def figures(translator, path, limits, folder):
    document = translator.translate(slt.read(path))
    document, cues, shortened = subtitle(document, limits, shorter=translator.shorter)
    srt, vtt = folder / "talk.srt", folder / "talk.vtt"
    for output in (srt, vtt):
        slt.write(document, output, cues=cues)
    events = pysubs2.load(srt).events
    counts = {len(cues), len(events), len(pysubs2.load(vtt)), *map(cues_by_ffmpeg, (srt, vtt))}
    lines = [event.plaintext.split("\n") for event in events]
    openings, words = distances(document, events)

    def share(flags):
        return f"{sum(flags) / len(flags):.1%}"

    return {
        "cues": len(events),
        "read": len(counts) == 1,
        "lines": share([len(own) <= 2 and max(map(len, own)) <= 42 for own in lines]),
        "overlaps": sum(a.end > b.start for a, b in pairwise(events)),
        "speed": share([1000 * len(e.plaintext) <= 21 * e.duration for e in events]),
        "1-7 s": share([1000 <= event.duration <= 7000 for event in events]),
        "words": [w for e in events for w in e.plaintext.split()] == document.text.split(),
        "start": f"{max(openings):.2f} s",
        "sync": share([min(own) <= 1.5 for own in words]),
        "all": share([max(own) <= 1.5 for own in words]),
        "shorter": f"{shortened}/{len(document)}",
    }


def write_lecture(talk, path):
    """Copies of a Whisper file, end to end."""
    segments, joined, words, shift = json.loads(talk.read_bytes())["segments"], [], 0, 0.0

    def later(entry):
        return entry | {"start": entry["start"] + shift, "end": entry["end"] + shift}

    while words < LECTURE_WORDS:
        for segment in segments:
            if words < LECTURE_WORDS:
                joined.append(later(segment) | {"words": list(map(later, segment["words"]))})
                words += len(segment["words"])
        shift = joined[-1]["end"] + 1
    path.write_text(json.dumps({"text": "".join(s["text"] for s in joined), "segments": joined}))
    return words, shift / 60


def timed(command):
    def processor():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    wall, used = time.perf_counter(), processor()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - wall, processor() - used


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--shorten", type=float, default=slt.Limits.shorten)
    parser.add_argument("--runs", type=int, default=3)
    given = parser.parse_args()
    translator, limits = slt.Translator(given.model), slt.Limits(shorten=given.shorten)
    paths = sorted(given.data.glob("talks/ted-timed/*.json"))
    paths += [given.data / name for name in (WHISPER, *SAMPLES)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path in paths:
            row = figures(translator, path, limits, folder)
            if path == paths[0]:
                print(" " * 24, *(f"{heading:>8}" for heading in row))
            print(f"{path.name:24}", *(f"{value!s:>8}" for value in row.values()))
        if given.runs:
            words, minutes = write_lecture(given.data / WHISPER, folder / "lecture.json")
            command = [sys.executable, "-m", "slt", "translate", folder / "lecture.json"]
            command += ["-m", given.model, "-o", folder / "out.srt", f"--shorten={given.shorten}"]
            wall, used = min(timed(command) for _ in range(given.runs))
            print(f"{words:,} words, {minutes:.0f} minutes: {wall:.2f} s, {used:.2f} CPU seconds")


if __name__ == "__main__":
    main()
