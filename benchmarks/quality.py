"""Measure the bare BLEU of the `fast` recipe, tuned with several seeds, on lectures and calls.

    python benchmarks/quality.py DATA -o FOLDER

DATA holds `lectures-en-de` and `calls-es-en`. Each task is trained once, and every tuning starts
from the untuned weights. FOLDER gets the models `fast-en-de` and `fast-es-en`, with the weights of
the first seed for their task's first row. The test sets are only translated and scored.
"""

import argparse
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from sacrebleu import BLEU

import slt
from slt.asr_nbest.registry import ReadOptions
from slt.core.executor import Executor
from slt.core.text import bare
from slt.model.model import Model, save_weights
from slt.tuning.tuner import DevSet, TuningSettings, tune


@dataclass(frozen=True)
class Task:
    folder: str
    source: str
    target: str
    corpora: list[str]
    reference_suffixes: list[str]
    rows: dict[str, tuple[list[str], str]]
    """By title, the inputs to tune on and the input to test on."""

    def read(self, data, name):
        path = data / self.folder / name
        stem = name.partition(".")[0]
        references = [path.with_name(stem + suffix) for suffix in self.reference_suffixes]
        return DevSet.read(path, references, ReadOptions())


LECTURE_SETS = ["dev2010.en", "tst2010.en", "tst2011.en", "tst2012.en"]
CALL_INPUTS = {"lattice": "plf", "1-best": "1best.es", "n-best": "nbest", "network": "cn"}
TASKS = {
    "lectures": Task(
        "lectures-en-de",
        "en",
        "de",
        ["ted", "ted-lowercased", "europarl", "tatoeba", "chat"],
        [".de"],
        {"dev2010": (LECTURE_SETS[:1], "tst2015.en"), "four sets": (LECTURE_SETS, "tst2015.en")},
    ),
    "calls": Task(
        "calls-es-en",
        "es",
        "en",
        ["callhome", "tatoeba", "ted-lowercased", "ted"],
        [f".en.{number}" for number in range(4)],
        {title: ([f"dev.{kind}"], f"dev2.{kind}") for title, kind in CALL_INPUTS.items()},
    ),
}


def bare_lines(lines):
    return [" ".join(bare(line)) for line in lines]


def measure(model, dev_sets, test, seeds, threads):
    """For each seed, the tuning, its wall seconds, and the test set's BLEU."""
    bleu = BLEU(references=list(map(bare_lines, test.references)))
    for seed in seeds:
        start = time.perf_counter()
        tuned = tune(model.translation, dev_sets, TuningSettings(seed=seed), Executor(threads))
        seconds = time.perf_counter() - start
        translator = slt.Translator(model.path, raw=True, weights=tuned.weights, threads=threads)
        output = bare_lines(segment.translation for segment in translator.stream(test.lattices))
        yield tuned, seconds, bleu.corpus_score(output, None)


def run(name, task, options):
    model = slt.train(
        task.source,
        task.target,
        [options.data / task.folder / "train" / corpus for corpus in task.corpora],
        output=options.output / f"fast-{task.source}-{task.target}",
        recipe="fast",
        tune=False,
        enrichers=False,
        threads=options.threads,
    )
    for row, (title, (dev_names, test_name)) in enumerate(task.rows.items()):
        dev_sets = [task.read(options.data, dev_name) for dev_name in dev_names]
        test = task.read(options.data, test_name)
        runs = measure(model, dev_sets, test, options.seeds, options.threads)
        tunings, seconds, scores = zip(*runs, strict=True)
        print(
            f"{f'{name}, {title}':22}{mean(tuned.after for tuned in tunings):9.2f}"
            f"{mean(score.score for score in scores):10.2f}"
            f"{mean(score.ratio for score in scores):8.3f}{mean(seconds):10.1f}  ",
            *(f"{score.score:.2f}" for score in scores),
            flush=True,
        )
        if row == 0:  # `model` is already open, so it keeps the untuned weights.
            save_weights(Model(model.path), tunings[0].weights, tunings[0].record())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--output", required=True, type=Path)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    print(f"{'':22}{'dev BLEU':>9}{'test BLEU':>10}{'length':>8}{'tuning s':>10}   each seed")
    for name in options.tasks:
        run(name, TASKS[name], options)


if __name__ == "__main__":
    main()
