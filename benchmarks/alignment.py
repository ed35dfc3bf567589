"""Time word alignment in both directions, beside fast_align and eflomal where they are given.

    python benchmarks/alignment.py -s en -t de --fast-align BUILD/fast_align PREFIX...

Without hand-made links there is no error rate. The table shows how far each aligner's result, after
grow-diag-final-and, agrees with each other's (F1). slt's time leaves out reading the text.
"""

import argparse
import os
import resource
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from slt.alignment.aligner import align
from slt.alignment.classes import alignment_classes
from slt.alignment.symmetrise import symmetrise
from slt.alignment.text import read_alignment
from slt.core.arrays import Ragged, offsets_of
from slt.core.executor import Executor
from slt.core.files import read_lines
from slt.core.text import bare
from slt.core.tokens import mend_words
from slt.lm.corpus import encode_text


def read_side(prefixes, language):
    paths = [min(prefix.parent.glob(f"{prefix.name}.{language}*")) for prefix in prefixes]
    lines = (line for path in paths for line in read_lines(path))
    return encode_text(["".join(" ".join(bare(mend_words(x, language))) + "\n" for x in lines)])


def copied(side, copies):
    """Each copy has new ids for a third of the words."""
    size, renamed = int(side.values.max()) + 1, side.values % 3 == 0
    values = [np.where(renamed, side.values + size * copy, side.values) for copy in range(copies)]
    return Ragged(offsets_of(np.tile(side.lengths, copies)), np.concatenate(values))


def run_fast_align(program, corpus, forward, reverse):
    for path, flags in (forward, []), (reverse, ["-r"]):
        with path.open("w") as file:
            command = [program, "-i", corpus, "-d", "-o", "-v", *flags]
            subprocess.run(command, stdout=file, stderr=subprocess.DEVNULL, check=True)


def run_eflomal(program, corpus, forward, reverse):
    subprocess.run([program, "-i", corpus, "-f", forward, "-r", reverse], check=True)


@contextmanager
def timing(times, name):
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    yield
    times[name] = time.perf_counter() - wall, sum(os.times()[:4]) - cpu


def agreement(first, second):
    keys = [links.row_numbers() << 32 | links.values for links in (first, second)]
    return 2 * len(np.intersect1d(*keys, assume_unique=True)) / sum(map(len, keys))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("prefixes", nargs="+", type=Path, help="of files PREFIX.LANGUAGE[.gz]")
    parser.add_argument("-s", "--source", required=True)
    parser.add_argument("-t", "--target", required=True)
    parser.add_argument("--fast-align", type=Path)
    parser.add_argument("--eflomal", type=Path, help="the eflomal-align program")
    parser.add_argument("--unit", default="stems", help="what slt aligns on; peers get words")
    parser.add_argument("--copies", type=int, default=1, help="enlarge the corpus")
    options = parser.parse_args()
    languages = options.source, options.target
    texts = [read_side(options.prefixes, language) for language in languages]
    both = np.flatnonzero(texts[0][0].lengths * texts[1][0].lengths)  # fast_align needs both sides
    words, classes = [], []
    for (side, vocabulary), language in zip(texts, languages, strict=True):
        words.append(side := side.take(both))
        mapped = alignment_classes(vocabulary, language, options.unit)[side.values]
        classes.append(copied(side._replace(values=mapped), options.copies))

    align(*[Ragged.from_rows([[0]])] * 2, Executor(1))  # Load the kernels.
    times, results = {}, {}
    with timing(times, "slt"):
        results["slt"] = align(*classes, Executor())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{classes[0].n_rows:,} pairs; slt's peak memory, with the text: {peak:,.0f} MB")

    for name, run in ("fast_align", run_fast_align), ("eflomal", run_eflomal):
        if program := getattr(options, name):
            with tempfile.TemporaryDirectory() as folder:
                corpus, *directions = (Path(folder) / x for x in ("corpus", "forward", "reverse"))
                pairs = zip(*(copied(x, options.copies).to_lists() for x in words), strict=True)
                with corpus.open("w") as file:
                    for source, target in pairs:
                        print(*source, "|||", *target, file=file)
                with timing(times, name):
                    run(program, corpus, *directions)
                results[name] = symmetrise(*map(read_alignment, directions))

    print(*(f"{title:>11}" for title in ("", "wall s", "CPU s", "wall/slt's", *results)))
    for name, (wall, cpu) in times.items():
        scores = [100 * agreement(results[name], other) for other in results.values()]
        print(f"{name:11}", *(f"{x:11.1f}" for x in (wall, cpu, wall / times["slt"][0], *scores)))


if __name__ == "__main__":
    main()
