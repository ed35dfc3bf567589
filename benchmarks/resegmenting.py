"""Edits and speed of resegmenting whole talks, beside mweralign; then a three-hour talk.

    python benchmarks/resegmenting.py ../shared/data/talks/acl6060 --peer ENV/bin/python

The peer is a Python that has mweralign. Both sides get the same bare words. Times are CPU seconds,
the least of five runs: of the cutting alone, each in a fresh process, and of the whole command.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from slt.core.text import bare
from slt.evaluation.reading import read_texts

RUNS = 5
THREE_HOURS = 30_000  # words
TIMED = """
import json, sys, time
{setup}
talks = json.load(sys.stdin)
start = time.process_time()
lines = [line for text, references in talks for line in {call}]
json.dump([time.process_time() - start, lines], open(sys.argv[1], "w"))
"""
OURS = TIMED.format(
    setup="from slt.evaluation.resegment import resegment", call="resegment(text, references)"
)
THEIRS = TIMED.format(
    setup="from mweralign import align_texts",
    call="align_texts('\\n'.join(references), text).split('\\n')",
)


def read_bare(folder, name):
    texts = read_texts(folder / name, folder / "ids")
    return replace(texts, lines=[" ".join(bare(line)) for line in texts.lines])


def cutting(python, program, talks, scratch):
    """The edits of the cuts, and the time taken."""
    runs, result = [], scratch / "result.json"
    for _ in range(RUNS):
        given = json.dumps(talks).encode()
        subprocess.run(
            [python, "-c", program, result], input=given, capture_output=True, check=True
        )
        runs.append(json.loads(result.read_text()))
    seconds, lines = min(runs)
    pairs = zip(lines, (line for _, references in talks for line in references), strict=True)
    return sum(Levenshtein.distance(a.split(), b.split()) for a, b in pairs), seconds


def command(*arguments):
    """CPU seconds, wall seconds and peak megabytes."""
    runs = []
    for _ in range(RUNS):
        start = time.perf_counter()
        process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"failed: {arguments}")
        cpu = usage.ru_utime + usage.ru_stime
        runs.append((cpu, time.perf_counter() - start, usage.ru_maxrss / 1024))
    return min(runs)


def commands(talks, peer, scratch):
    files = {
        "hyp": [text for text, _ in talks],
        "ref": [line for _, lines in talks for line in lines],
        "hyp.ids": range(len(talks)),
        "ref.ids": [talk for talk, (_, lines) in enumerate(talks) for _ in lines],
    }
    for name, lines in files.items():
        (scratch / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    hyp, ref, hyp_ids, ref_ids = (scratch / name for name in files)
    ours = [sys.executable, "-m", "slt", "score", hyp, "--ref", ref, "--resegment"]
    theirs = [peer.with_name("mweralign"), "-t", hyp, "-r", ref, "-d", ref_ids, "-m", "none"]
    return {"slt score": [*ours, "--talks", hyp_ids, "--ref-talks", ref_ids], "mweralign": theirs}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", type=Path, required=True)
    options = parser.parse_args()
    references = read_bare(options.data / "segments", "ref.en")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for path in sorted((options.data / "talks").glob("asr.*")):
            heard = read_bare(path.parent, path.name)
            talks = [
                (heard.lines[heard.talks.index(talk)], references.take(rows).lines)
                for talk, rows in references.rows_by_talk().items()
            ]
            edits, seconds = cutting(sys.executable, OURS, talks, scratch)
            peer_edits, peer_seconds = cutting(options.peer, THEIRS, talks, scratch)
            print(
                f"{path.name}: {edits} edits in {seconds:.3f} s; mweralign {peer_edits} "
                f"in {peer_seconds:.3f} s; {peer_seconds / seconds:.1f} times as fast"
            )
        text = " ".join(text for text, _ in talks)
        times = -(-THREE_HOURS // len(text.split()))
        long_talk = [(" ".join([text] * times), references.lines * times)]
        for name, case in (("five talks", talks), (f"{times} times those as one", long_talk)):
            print(f"{name}, {sum(len(text.split()) for text, _ in case):,} words, whole commands:")
            for program, arguments in commands(case, options.peer, scratch).items():
                cpu, wall, memory = command(*arguments)
                print(f"  {program}: {cpu:.2f} CPU s, {wall:.2f} s, {memory:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
