"""Compare the places where punctuation can enter, by cased BLEU on lectures from a bare source.

    python benchmarks/placement.py DATA -o FOLDER
    python benchmarks/placement.py DATA --test MODEL

DATA holds `lectures-en-de` and `punctuation-en`. Each system is tuned on dev2010 and scored on
tst2010 to tst2012. They share one word alignment and one pair of enrichers, which FOLDER keeps.
`--test` scores a finished model on tst2015 instead: line by line, and with each talk as one stream.
"""

import argparse
import logging
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from threading import Event
from typing import get_args

from sacrebleu import BLEU

import slt
from slt.core.executor import Executor
from slt.core.files import read_lines
from slt.core.text import bare
from slt.model.model import save_model
from slt.training.building import build
from slt.training.development import read_development
from slt.training.job import Job
from slt.training.recipe import Placement
from slt.training.recipes import load_recipe
from slt.training.sources import Text, find_corpus
from slt.training.workspace import Workspace

CORPORA = ["ted", "ted-lowercased", "europarl", "tatoeba", "chat"]
DEVELOPMENT = ["tst2010", "tst2011", "tst2012"]


def bare_lines(lines):
    return [" ".join(bare(line)) for line in lines]


def train(placement, options):
    lectures = options.data / "lectures-en-de"
    job = Job(
        "en",
        "de",
        [find_corpus(lectures / "train" / name, "en", "de", "utf-8") for name in CORPORA],
        replace(load_recipe(options.recipe), punctuation=placement),
        source_mono=[Text.of_file(next(options.data.glob("punctuation-en/ted.en*")), "utf-8")],
    )
    dev = [read_development(lectures / "dev2010", "en", "de", "utf-8")]
    work = Workspace(options.output / "work", Event())
    work.scratch.mkdir(parents=True, exist_ok=True)
    model, origin, enrichers = build(job, dev, True, work, Executor(options.threads), 2000)
    save_model(options.output / placement, origin, model, enrichers)
    return options.output / placement


def compare(options):
    lectures = options.data / "lectures-en-de"
    source, reference = (
        [line for name in DEVELOPMENT for line in read_lines(lectures / f"{name}.{language}")]
        for language in ("en", "de")
    )
    print(f"{'':12}{'cased':>7}{'length':>8}{'bare':>7}{'cased, from a written source':>30}")
    for placement in options.placements:
        translator = slt.Translator(train(placement, options), threads=options.threads)
        output = translator.translate(bare_lines(source)).text.split("\n")
        cased = BLEU().corpus_score(output, [reference])
        plain = BLEU().corpus_score(bare_lines(output), [bare_lines(reference)])
        written = BLEU().corpus_score(translator.translate(source).text.split("\n"), [reference])
        row = f"{cased.score:7.2f}{cased.ratio:8.3f}{plain.score:7.2f}{written.score:30.2f}"
        print(f"{placement:12}{row}", flush=True)


def score_talks(model, data, name="tst2015"):
    """Cased BLEU with the given lines, and with each talk as one stream."""
    from slt.evaluation.resegment import resegment

    lectures = data / "lectures-en-de"
    source, reference = (list(read_lines(lectures / f"{name}.{end}")) for end in ("en", "de"))
    talks = [segment.talk for segment in slt.read(next(lectures.glob(f"xml/*{name}*.en.xml")))]
    by_line = slt.Translator(model).translate(bare_lines(source)).text.split("\n")
    translator, streamed = slt.Translator(model, sentences=True), []
    for _, rows in groupby(zip(talks, source, reference, strict=True), lambda row: row[0]):
        _, lines, references = zip(*rows, strict=True)
        translation = translator.translate(" ".join(bare(" ".join(lines)))).text
        streamed += resegment(translation, references, "de")
    return [BLEU().corpus_score(output, [reference]) for output in (by_line, streamed)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("-o", "--output", type=Path)
    task.add_argument("--test", type=Path, metavar="MODEL")
    placements = get_args(Placement)
    parser.add_argument("--placements", nargs="+", choices=placements, default=placements)
    parser.add_argument("--recipe", default="default")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    if options.test:
        by_line, streamed = score_talks(options.test, options.data)
        print(f"by line     {by_line}\nas streams  {streamed}")
    else:
        compare(options)


if __name__ == "__main__":
    main()
