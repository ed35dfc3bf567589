"""Runs a recipe: checks all of it, translates, scores, and writes the files."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from slt.campaign import provenance
from slt.campaign.conditions import Material, read_material
from slt.campaign.entries import at
from slt.campaign.judging import Cell, Judge
from slt.campaign.recipe import BARE, Recipe, load_recipe
from slt.campaign.store import Line, Store, opened
from slt.campaign.systems import System
from slt.campaign.table import Result, as_csv, as_table
from slt.core.cluster import executor_for
from slt.core.errors import SltError
from slt.core.files import FilePath
from slt.evaluation.plots import line_chart
from slt.evaluation.scoring import score

_WEIGHT_FACTORS = (0.25, 0.5, 1.0, 2.0, 4.0)  # of a system's own, unless the recipe lists weights


@dataclass
class Outcome:
    folder: Path
    results: list[Result] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    """The text of each, by its name within `folder`."""
    failed: int = 0
    """How many segments could not be translated. The next run tries them again."""


def run(
    path: FilePath,
    output: FilePath | None = None,
    *,
    threads: int | None = None,
    scheduler: str | None = None,
) -> Outcome:
    """Do what the recipe at `path` asks and no earlier run into `output` has done."""
    recipe = load_recipe(path)
    executor_for(threads, scheduler)  # An absent scheduler is no fault of a system's entry.
    with at(str(path)):
        systems, materials = _prepare(recipe, {"threads": threads, "scheduler": scheduler})
    outcome, versions = Outcome(Path(output or recipe.output)), provenance.versions()
    _check_apart(recipe, outcome.folder)
    record = provenance.record(recipe, versions)
    with opened(outcome.folder, versions) as store:
        for name, material in materials.items():
            _SetRun(name, recipe, material, systems, store, outcome).run()
        outcome.files |= {
            "results.md": as_table(outcome.results, markdown=True),
            "results.csv": as_csv(outcome.results),
            "run.json": json.dumps(record, ensure_ascii=False, indent=1) + "\n",
        }
        store.publish(outcome.files)
    return outcome


def _prepare(
    recipe: Recipe, where: Mapping[str, object]
) -> tuple[dict[str, System], dict[str, Material]]:
    systems, materials = {}, {}
    for name, settings in recipe.systems.items():
        with at(f"[systems.{name}]"):
            systems[name] = System(settings, where)
    for name, entry in recipe.sets.items():
        with at(f"[sets.{name}]"):
            pairs = sorted({systems[system].languages for system in entry.systems})
            if len(pairs) > 1:
                directions = " and ".join(map("-".join, pairs))
                raise SltError(
                    f"its systems translate {directions}; list those of one as `systems`"
                )
            materials[name] = read_material(entry, pairs[0][0])
        with at("metrics"):  # One may need an extra.
            metrics = [metric.removeprefix(BARE) for metric in recipe.metrics]
            score(["a b c d e"], [["a b c d e"]], metrics=metrics, language=pairs[0][1])
    if recipe.plot and not any(_plotted(recipe, *item) for item in materials.items()):
        raise SltError("[plot]: none of its inputs has both alternatives and references")
    return systems, materials


def _check_apart(recipe: Recipe, folder: Path) -> None:
    for entry in recipe.sets.values():
        for role, path in provenance.files_of(entry):
            if path.resolve().is_relative_to(folder.resolve()):
                raise SltError(f"{path} ({role}) is inside {folder}; keep the results apart")


def _plotted(recipe: Recipe, name: str, material: Material) -> list[Cell]:
    if not (recipe.plot and material.references):
        return []
    systems, inputs = recipe.plot.systems, recipe.plot.inputs
    return [
        (system, input)
        for system, input in product(recipe.sets[name].systems, material.conditions)
        if system in (systems or [system])
        and (input in inputs if inputs else material.conditions[input].has_alternatives)
    ]


class _SetRun:
    """Adds one test set's results and files to an outcome."""

    def __init__(
        self,
        name: str,
        recipe: Recipe,
        material: Material,
        systems: Mapping[str, System],
        store: Store,
        outcome: Outcome,
    ) -> None:
        self._name, self._recipe, self._entry = name, recipe, recipe.sets[name]
        self._material, self._systems, self._store, self._outcome = (
            material,
            systems,
            store,
            outcome,
        )
        self._languages = systems[self._entry.systems[0]].languages
        how = self._languages[1], self._entry.resegment, recipe.remove_brackets
        self._judge = Judge(name, material.references, *how, store)

    def run(self) -> None:
        entry, files = self._entry, self._outcome.files
        outputs = {cell: self._translate(cell) for cell in product(entry.systems, entry.inputs)}
        for (system, input), lines in outputs.items():
            name = f"{self._name}/{system}/{input}"
            files[f"outputs/{name}.txt"] = _text(line.text for line in lines)
            if any(line.talk for line in lines):
                files[f"outputs/{name}.talks"] = _text(line.talk or "" for line in lines)
            if entry.resegment and entry.references:
                files[f"resegmented/{name}.txt"] = _text(self._judge.paired(lines).hypotheses.lines)
        for name, cell in self._submitted():
            files[name] = _text(line.text for line in outputs[cell])
        for metric in self._recipe.metrics if entry.references else ():
            self._outcome.results += self._judge.results(outputs, entry.baseline, metric)
        if cells := _plotted(self._recipe, self._name, self._material):
            files[f"plots/{self._name}.svg"] = self._plot(cells)

    def _translate(self, cell: Cell, asr: float | None = None) -> list[Line]:
        system, condition = self._systems[cell[0]], self._material.conditions[cell[1]]
        title = f"{self._name}, {cell[1]}, with {cell[0]}" + ("" if asr is None else f" at {asr:g}")
        lines = system.translate(condition, self._entry.resegment, self._store, title, asr)
        self._outcome.failed += sum(line.failed for line in lines)
        return lines

    def _submitted(self) -> Iterator[tuple[str, Cell]]:
        submission = self._recipe.submission
        if submission and self._name in submission.sets:
            who, direction = submission.participant, "-".join(self._languages)
            for rank, one in enumerate([submission.primary, *submission.contrastive]):
                kind = f"contrastive{rank}" if rank else "primary"
                name = ".".join([self._name, direction, submission.task, who, kind, "txt"])
                yield f"submission/{who}/{name}", (one.system, one.input)

    def _plot(self, cells: Sequence[Cell]) -> str:
        metric = next((name for name in self._recipe.metrics if name.endswith("bleu")), "bleu")
        listed, series = self._recipe.plot.asr_weights if self._recipe.plot else [], {}
        for cell in cells:
            own = self._systems[cell[0]].asr_weight or 1.0
            series[", ".join(cell)] = [
                (weight, self._judge.value(self._translate(cell, weight), metric))
                for weight in listed or [own * factor for factor in _WEIGHT_FACTORS]
            ]
        label = "bare " * metric.startswith(BARE) + "BLEU"
        return line_chart(series, title=self._name, x_label="recogniser's weight", y_label=label)


def _text(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
