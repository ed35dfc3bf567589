"""Times the phrase search and `slt translate` beside Moses2, on the reference lecture model.

python benchmarks/search.py MOSES_BIN [--only text held-out k-best threads commands]
python benchmarks/search.py MOSES_BIN --only --trained MODEL...
"""

import argparse
import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import chain
from pathlib import Path

import numpy as np

from slt.core.executor import Executor, batched
from slt.core.files import read_lines
from slt.core.lattice import Lattice
from slt.core.text import bare
from slt.decoder.beam import DEFAULT_SIZE
from slt.decoder.engine import PhraseDecoder
from slt.model.fitting import Fitter
from slt.model.model import Model, save_model
from slt.model.moses_import import import_moses

SHARED = Path(os.environ.get("SLT_SHARED") or Path(__file__).parents[2] / "shared")
INPUT = SHARED / "moses/lectures/input.en"
TOLERANCE = 0.001
REPEATS = 3

# Run by a small process of its own, since a child's peak memory starts at that of its parent.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


def run(command, stdin=os.devnull):
    """A command's wall seconds, CPU seconds and peak megabytes."""
    with Path(stdin).open("rb") as source:
        launcher = [sys.executable, "-S", "-c", MEASURE, *command]
        return tuple(map(float, subprocess.check_output(launcher, stdin=source).split()))


class Bench:
    def __init__(self, programs, scratch):
        self.programs, self.scratch = programs, scratch
        self.tool = runpy.run_path(str(SHARED / "tools/time-moses2"))
        self.config = self.tool["binarise"](programs, scratch)
        self.start_up = min(self.moses([], 1)[0] for _ in range(REPEATS))
        for name, languages in (("lectures", ("en", "de")), ("calls", ("es", "en"))):
            save_model(
                scratch / name, {}, import_moses(SHARED / f"moses/{name}/moses.ini", *languages)
            )
        self.system = Model(scratch / "lectures").translation.system
        self.lines = list(read_lines(INPUT))
        self.ours(self.lines[:1], 1)  # loads the kernels

    def moses(self, lines, pop):
        text = "".join(f"{line}\n" for line in lines).encode()
        return self.tool["decode"](self.programs, self.config, text, pop)

    def ours(self, lines, beam, k=1, threads=1, repeats=1):
        """The best time, and the lists. Each run has a new decoder, with no options cached."""
        clock, times = time.process_time if threads == 1 else time.perf_counter, []
        for _ in range(repeats):
            start, decoder = clock(), PhraseDecoder(self.system, beam)
            batches = batched((Lattice.from_words(line.split()) for line in lines), 128)
            lists = list(Executor(threads).map(lambda b, d=decoder: d.decode(b, k), batches))
            times.append(clock() - start)
        return min(times), lists

    def mean(self, lines, beam):
        return np.concatenate([lists.scores for lists in self.ours(lines, beam)[1]]).mean()

    def text(self, lines=None):
        lines = lines or self.lines
        for pop in (100, 400):
            seconds, scores = min(self.moses(lines, pop) for _ in range(REPEATS - 1))
            seconds -= self.start_up
            beam = next(
                b for b in range(8, 200) if self.mean(lines, b) >= np.mean(scores) - TOLERANCE
            )
            print(f"Moses2, pop limit {pop}: {np.mean(scores):.4f} in {seconds:.2f} s")
            for size in [beam, DEFAULT_SIZE][: 1 + (pop == 400)]:
                ours = self.ours(lines, size, repeats=REPEATS)[0]
                mean = self.mean(lines, size)
                print(f"  slt, beam {size}: {mean:.4f} in {ours:.3f} s, {seconds / ours:.1f} times")

    def trained(self, folders):
        """Models of other recipes, with all their features and passes, at the default beam."""
        theirs = min(self.moses(self.lines, 400)[0] for _ in range(REPEATS - 1)) - self.start_up
        print(f"Moses2, plain model, pop limit 400: {theirs:.2f} s")
        for folder in folders:
            model, times = Model(folder).translation, []
            fitted = Fitter(model).fit_all([Lattice.from_words(x.split()) for x in self.lines])
            for _ in range(REPEATS):
                start, engine = time.process_time(), model.whole_engine()
                for batch in batched(chain.from_iterable(fitted), 128):
                    engine.decode(batch)
                times.append(time.process_time() - start)
            print(f"  {folder.name}: {min(times):.2f} s, {theirs / min(times):.1f} times")

    def held_out(self):
        files = [SHARED / f"data/lectures-en-de/tst{year}.en" for year in (2010, 2011, 2012)]
        self.text(
            [text for file in files for line in read_lines(file) if (text := " ".join(bare(line)))]
        )

    def k_best(self):
        references = [line.split() for line in read_lines(INPUT.with_name("reference.de"))]
        options = "-search-algorithm 1 -threads 1 -cube-pruning-pop-limit 400 -s 400 -n-best-list"
        command = [self.programs / "moses2", "-f", self.config, *options.split()]
        seconds = (
            run([*command, self.scratch / "nbest", "100", "distinct"], INPUT)[1] - self.start_up
        )
        theirs = [[] for _ in self.lines]
        for line in read_lines(self.scratch / "nbest"):
            number, words, _ = line.split("|||", 2)
            theirs[int(number)].append(words.split())
        ours, batches = self.ours(self.lines, DEFAULT_SIZE, k=100, repeats=REPEATS)
        lists = [[entry.words for entry in entries] for batch in batches for entries in batch]
        for name, time_taken, found in (("Moses2", seconds, theirs), ("slt", ours, lists)):
            found = [set(map(tuple, entries[:100])) for entries in found]  # Moses2 can give 101
            print(
                f"{name}, 100 distinct: {time_taken:.2f} s, {sum(map(len, found)):,} entries, "
                f"oracle BLEU {oracle_bleu(found, references):.2f}"
            )
        print(f"  {seconds / ours:.1f} times")

    def threads(self):
        one, two = (self.ours(self.lines * 5, DEFAULT_SIZE, 1, n, REPEATS)[0] for n in (1, 2))
        print(f"One thread {one:.2f} s, two {two:.2f} s: {one / two:.2f} times")

    def commands(self):
        def translate(title, path, model, *options):
            command = [sys.executable, "-m", "slt", "translate", path, "-m", self.scratch / model]
            wall, cpu, memory = min(run([*command, *options]) for _ in range(REPEATS))
            print(f"{title}: {wall:.2f} s ({cpu:.2f} s CPU), {memory:.0f} MB")
            return wall

        def saved(text):
            (self.scratch / "input").write_text(text, encoding="utf-8")
            return self.scratch / "input"

        corpora = sorted((SHARED / "data/calls-es-en/train").glob("*.en.gz"))
        train = [sys.executable, "-m", "slt", "train-enricher", "-l", "en", "--text", *corpora]
        run([*train, "-o", self.scratch / "calls"])
        translate("One line", saved("hola buenas noches"), "calls")
        for threads in ("1", "2"):
            lattices = SHARED / "data/calls-es-en/dev2.plf"
            translate(f"dev2.plf, threads {threads}", lattices, "calls", "--threads", threads)
        words = " ".join(self.lines * 5).split()
        for count in (15_000, 150_000):
            translate(
                f"A line of {count:,} words", saved(" ".join(words[:count])), "lectures", "--raw"
            )
        tenfold = saved("\n".join(self.lines * 10))
        ours = translate("The input ten times", tenfold, "lectures", "--raw", "--threads", "1")
        theirs = self.moses(self.lines * 10, 400)[0]
        print(f"  Moses2, pop limit 400: {theirs:.1f} s, {theirs / ours:.1f} times")


def oracle_bleu(lists, references):
    """Corpus BLEU of each list's best entry by add-one sentence BLEU."""

    def ngrams(words):
        return [Counter(zip(*(words[i:] for i in range(n)), strict=False)) for n in (1, 2, 3, 4)]

    def log_bleu(rows, smoothing):  # columns: lengths, four matches, four totals
        precision = np.log((rows[:, 2:6] + smoothing) / (rows[:, 6:] + smoothing)).mean(1)
        return precision + np.minimum(0, 1 - rows[:, 1] / np.maximum(1, rows[:, 0]))

    chosen = []
    for entries, reference in zip(lists, references, strict=True):
        wanted, rows = ngrams(reference), []
        for words in sorted(entries):
            found = ngrams(words)
            matches = [(one & other).total() for one, other in zip(found, wanted, strict=True)]
            rows.append([len(words), len(reference), *matches, *(c.total() for c in found)])
        chosen.append(rows[log_bleu(np.array(rows), 1).argmax()])
    return 100 * np.exp(log_bleu(np.sum(chosen, 0, keepdims=True), 0)[0])


def main():
    parts = ["text", "held-out", "k-best", "threads", "commands"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder that holds moses2 and its tools")
    parser.add_argument("--only", nargs="*", choices=parts, default=parts)
    parser.add_argument("--trained", nargs="+", type=Path, metavar="MODEL", help="on the lectures")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.programs, Path(scratch))
        for part in arguments.only:
            print(f"== {part}", flush=True)
            getattr(bench, part.replace("-", "_"))()
        if arguments.trained:
            bench.trained(arguments.trained)


if __name__ == "__main__":
    main()
