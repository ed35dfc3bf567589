"""Time the training of the `fast` recipe's components, from raw files to a saved model.

    python benchmarks/training.py --fast-align FAST_ALIGN/build/fast_align -s en -t de PREFIX...

fast_align is timed in both directions on the same sentence pairs, already prepared. It is only one
of the steps that a Moses system needs. `--scale 10` also times ten copies of the corpus, each with
part of its vocabulary renamed, so that the tables grow as they would with new text.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
import zlib
from functools import cache
from itertools import islice
from pathlib import Path

from slt.training.job import Job
from slt.training.preparation import prepare
from slt.training.recipes import RECIPES
from slt.training.sources import find_corpus

WORD = re.compile(r"[^\W\d_]{4,}")
RENAMED_ONE_IN = 3


def run(command, **options):
    """Wall seconds, CPU seconds and peak megabytes."""
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), **options) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"this failed: {' '.join(process.args)}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def time_slt(options, prefixes, model, **streams):
    command = [sys.executable, "-m", "slt", "train", "-s", options.source, "-t", options.target]
    command += ["--recipe", "fast", "--no-tuning", "--no-enrichers", "--threads", options.threads]
    return run([*command, "--corpus", *prefixes, "-o", model], **streams)


def time_fast_align(options, corpora, folder):
    prepared = prepare(Job(options.source, options.target, corpora, RECIPES["fast"]))
    sides = [
        (
            " ".join(side.vocabulary.decode(side.sentences.row(n)))
            for n in range(side.sentences.n_rows)
        )
        for side in (prepared.source, prepared.target)
    ]
    with (folder / "bitext").open("w", encoding="utf-8") as file:
        file.writelines(f"{source} ||| {target}\n" for source, target in zip(*sides, strict=True))
    command = [options.fast_align, "-i", folder / "bitext", "-d", "-o", "-v"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    environment = os.environ | {"OMP_NUM_THREADS": str(options.threads)}
    walls, cpus, peaks = zip(
        *(run([*command, *way], env=environment, **quiet) for way in ([], ["-r"])), strict=True
    )
    return sum(walls), sum(cpus), max(peaks)


def renamer(copy):
    """Gives some words a prefix, which makes their stems new too. Copy 0 stays as it is."""
    prefix = "q" + "".join(chr(ord("a") + int(digit)) for digit in str(copy))

    @cache
    def renamed(word):
        chosen = zlib.crc32(f"{copy} {word.lower()}".encode()) % RENAMED_ONE_IN == 0
        return prefix + word if copy and chosen else word

    return lambda line: WORD.sub(lambda match: renamed(match[0]), line)


def write_copies(options, corpora, prefix, n_copies, n_lines=None):
    for side in ("source", "target"):
        with Path(f"{prefix}.{getattr(options, side)}").open("w", encoding="utf-8") as file:
            for rename in map(renamer, range(n_copies)):
                for corpus in corpora:
                    lines = islice(getattr(corpus, side).lines(), n_lines)
                    file.writelines(rename(line) + "\n" for line in lines)
    return prefix


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("prefixes", nargs="+", help="corpora, as for slt train")
    parser.add_argument("-s", "--source", required=True)
    parser.add_argument("-t", "--target", required=True)
    parser.add_argument("--fast-align", required=True, type=Path)
    parser.add_argument("--scale", type=int, default=1, help="copies in a second, larger run")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    corpora = [find_corpus(name, options.source, options.target) for name in options.prefixes]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sample = write_copies(options, corpora, folder / "sample", 1, 500)
        time_slt(options, [sample], folder / "warm", stderr=subprocess.DEVNULL)  # compiles kernels
        rows = {"slt": time_slt(options, options.prefixes, folder / "model")}
        if options.scale > 1:
            copies = write_copies(options, corpora, folder / "copies", options.scale)
            rows[f"slt, {options.scale} copies"] = time_slt(options, [copies], folder / "large")
        rows["fast_align alone"] = time_fast_align(options, list(dict.fromkeys(corpora)), folder)
    print(f"{'':20}{'wall s':>9}{'CPU s':>9}{'peak MB':>9}{'wall/slt':>10}")
    for title, (wall, cpu, peak) in rows.items():
        print(f"{title:20}{wall:9.1f}{cpu:9.1f}{peak:9.0f}{wall / rows['slt'][0]:10.2f}")


if __name__ == "__main__":
    main()
