"""Measure what each line of a recipe adds to `fast`: bare BLEU, and time in the search.

    python benchmarks/methods.py DATA -o FOLDER [--tasks ...] [--only ROW...] [--enrichers MODEL]

DATA holds `lectures-en-de`, `calls-es-en` and `punctuation-en`. Each row is trained once and tuned
with three seeds. FOLDER keeps the results, so a run can be stopped, or shared out by task. The
table of all that are there is printed at the end. Rows with marks need MODEL's English enricher.
"""

import argparse
import json
import shutil
import time
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from statistics import mean
from threading import Event

from sacrebleu import BLEU

from slt.core.errors import SltError
from slt.core.executor import Executor, batched
from slt.core.text import bare
from slt.model.fitting import Fitter
from slt.model.model import Model
from slt.training.building import assemble
from slt.training.development import read_development
from slt.training.job import Job
from slt.training.recipes import RECIPES
from slt.training.sources import Text, find_corpus
from slt.training.workspace import Workspace

SEEDS = 1, 2, 3
MONO = "--mono"
PHRASE_FEATURES = "length", "unlinked", "pairs"
ORIENTATIONS = "word_orientation", "class_orientation"

ROWS = {
    "fast": {},
    "lm_interpolate": {"lm_interpolate": True},
    "lm_interpolate, --mono": {"lm_interpolate": True, MONO: True},
    "lm_in_domain": {"lm_in_domain": True},
    "lm_classes 200": {"lm_classes": (200,)},
    "lm_digits": {"lm_digits": True},
    "lm_factors, all three": {"lm_factors": ("pos", "morph", "lemma")},
    "hierarchical_reordering": {"hierarchical_reordering": True},
    "sequence_models words": {"sequence_models": ("words",)},
    "sequence_models classes": {"sequence_models": ("classes",)},
    "sequence_models in-domain, both": {"sequence_models": ("in-domain", "in-domain-classes")},
    "sequence_models pos": {"sequence_models": ("pos",)},
    "class_scores": {"class_scores": True},
    "class_reordering": {"class_reordering": True},
    "count_classes": {"count_classes": True},
    "corpus_indicators": {"corpus_indicators": True},
    "singletons false": {"singletons": False},
    "adaptation interpolate": {"adaptation": "interpolate"},
    "adaptation fill-up": {"adaptation": "fill-up"},
    "separate_tables 1": {"separate_tables": 1},
    **{f"select {how}": {"select": how} for how in ("perplexity", "source", "bilingual", "ibm1")},
    "split_compounds": {"split_compounds": True},
    "preordering classes": {"preordering": "classes"},
    "sparse ranking, phrase features": {"sparse": "ranking", "sparse_features": PHRASE_FEATURES},
    "sparse ranking, orientations": {"sparse": "ranking", "sparse_features": ORIENTATIONS},
    "sparse expected-bleu": {"sparse": "expected-bleu"},
    "word_lexicon": {"word_lexicon": True},
    "skip_ngrams": {"skip_ngrams": True},
    "backward_lm": {"backward_lm": True},
    "mbr": {"mbr": True},
    "punctuation before": {"punctuation": "before"},
    "punctuation before, walls_at_marks": {"punctuation": "before", "walls_at_marks": True},
    "default": vars(RECIPES["default"]),
    "default, --mono": vars(RECIPES["default"]) | {MONO: True},
    "best": vars(RECIPES["best"]),
    "best, --mono": vars(RECIPES["best"]) | {MONO: True},
}


@dataclass(frozen=True)
class Task:
    folder: str
    source: str
    target: str
    corpora: list[str]
    mono: str
    tuning: str
    step: int
    """Every so many lines of the tuning set are used."""
    columns: dict[str, list[str]]
    """The sets of each column. The first column is for choosing, and the others are tests."""


TASKS = {
    "lectures": Task(
        *("lectures-en-de", "en", "de", ["ted", "ted-lowercased", "europarl", "tatoeba", "chat"]),
        *("lectures-en-de/captions.de.gz", "dev2010", 1),
        {"tst2010–11": ["tst2010", "tst2011"], "tst2013": ["tst2013"], "tst2015": ["tst2015"]},
    ),
    "calls": Task(
        *("calls-es-en", "es", "en", ["callhome", "tatoeba", "ted-lowercased", "ted"]),
        *("punctuation-en/ted.en.gz", "dev.plf", 3),
        {"rest of dev": ["dev.plf"], "dev2": ["dev2.plf"]},
    ),
}


def lines_of(data, wanted):
    def picked(items):
        return [item for number, item in enumerate(items) if wanted(number)]

    return replace(data, lattices=picked(data.lattices), references=[*map(picked, data.references)])


class Bench:
    def __init__(self, name, options):
        self.name, self.task, self.options = name, TASKS[name], options
        task, self.work = self.task, Workspace(options.output / name, Event())
        whole = self.read(task.tuning)
        self.development = replace(whole, data=lines_of(whole.data, lambda n: n % task.step == 0))
        rest = lines_of(whole.data, lambda n: n % task.step) if task.step > 1 else None
        self.columns = {}
        for title, names in task.columns.items():
            sets = [rest if name == task.tuning else self.read(name).data for name in names]
            references = zip(*(one.references for one in sets), strict=True)
            texts = [[" ".join(bare(line)) for line in chain(*parts)] for parts in references]
            lattices = [lattice for one in sets for lattice in one.lattices]
            self.columns[title] = lattices, BLEU(references=texts)

    def read(self, name):
        task = self.task
        path = self.options.data / task.folder / name
        return read_development(path, task.source, task.target, "utf-8")

    def assemble(self, changes):
        task, data, changes = self.task, self.options.data, dict(changes)
        mono = [Text.of_file(data / task.mono)] * changes.pop(MONO, False)
        languages = task.source, task.target
        corpora = [find_corpus(data / task.folder / "train" / c, *languages) for c in task.corpora]
        job = Job(*languages, corpora, replace(RECIPES["fast"], **changes), mono)
        self.work.scratch.mkdir(parents=True, exist_ok=True)
        model, optimiser, _ = assemble(job, [self.development], False, self.work, Executor(1), 2000)
        if model.source.marked:
            if not self.options.enrichers:
                raise SltError("it needs --enrichers")
            enricher = Model(self.options.enrichers).enricher(task.source)
            model = replace(model, source_enricher=lambda: enricher)
        elif changes.keys() in ({"punctuation"}, {"punctuation", "walls_at_marks"}):
            raise SltError("the corpus has no marks")
        return model, optimiser

    def measure(self, changes):
        """For each seed: each column's BLEU, and the CPU seconds of the search for the last."""
        untuned, optimiser = self.assemble(changes)
        fitter = Fitter(untuned)
        fitted = {title: fitter.fit_all(speech) for title, (speech, _) in self.columns.items()}
        for seed in SEEDS:
            engine, scores = optimiser.optimised(untuned, seed)[0].whole_engine(), {}
            for title, segments in fitted.items():
                lines, seconds = translated(engine, segments)
                scores[title] = self.columns[title][1].corpus_score(lines, None).score
            yield scores | {"seconds": seconds}

    def run(self):
        for title in self.options.only:
            if title in results_of(self.options.output, self.name):
                continue
            before = set(self.work.folder.glob("*"))
            try:
                runs = list(self.measure(ROWS[title]))
            except SltError as error:
                print(f"{self.name}, {title}: left out, as {error}", flush=True)
                continue
            with (self.options.output / f"{self.name}.jsonl").open("a") as file:
                print(json.dumps([title, runs]), file=file)
            for stage in set(self.work.folder.glob("*")) - before if title != "fast" else ():
                if b"word classes" not in b"".join(map(Path.read_bytes, stage.glob("*.json"))):
                    shutil.rmtree(stage)
            shutil.rmtree(self.work.scratch, ignore_errors=True)


def translated(engine, segments):
    engine, words, seconds = engine.with_weights({}), [], 0.0  # It has no options cached.
    for batch in batched(chain.from_iterable(segments), 128):
        start = time.process_time()
        lists = engine.decode(batch)
        seconds += time.process_time() - start
        words += (" ".join(candidates[0].words) for candidates in lists)
    pieces = iter(words)
    return [" ".join(bare(" ".join(islice(pieces, len(own))))) for own in segments], seconds


def results_of(folder, task):
    file = folder / f"{task}.jsonl"
    return dict(map(json.loads, file.read_text().splitlines())) if file.exists() else {}


def print_table(folder):
    results = {name: results_of(folder, name) for name in TASKS}
    headings = ["Recipe", *(title for task in TASKS.values() for title in (*task.columns, "Time"))]
    rows = [headings, ["---"] * len(headings)]
    for title in ROWS:
        cells = [f"`{title}`"]
        for name, task in TASKS.items():
            if not (runs := results[name].get(title)):
                cells += [""] * (len(task.columns) + 1)
                continue
            cells += [f"{mean(run[column] for run in runs):.2f}" for column in task.columns]
            plain = results[name].get("fast", runs)
            seconds, unit = (min(run["seconds"] for run in own) for own in (runs, plain))
            cells.append(f"{seconds / unit:.1f}")
        rows += [cells] * any(cells[1:])
    print(*(f"| {' | '.join(cells)} |" for cells in rows), sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--output", required=True, type=Path)
    parser.add_argument("--tasks", nargs="*", choices=TASKS, default=list(TASKS))
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS), metavar="ROW")
    parser.add_argument("--enrichers", type=Path, metavar="MODEL")
    options = parser.parse_args()
    for name in options.tasks:
        Bench(name, options).run()
    print_table(options.output)


if __name__ == "__main__":
    main()
