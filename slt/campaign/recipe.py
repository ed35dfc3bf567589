"""What a campaign's recipe says. docs/evaluation.md explains each setting."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, field

from slt.asr_nbest.source import ReadOptions
from slt.campaign.entries import (
    arguments,
    at,
    check_known,
    check_names,
    converted,
    found,
    keyed,
    located,
)
from slt.core.errors import InputError, SltError
from slt.core.files import FilePath, read_blocks
from slt.evaluation.scoring import ALL_METRICS, DEFAULT_METRICS, OF_SUBTITLES
from slt.pipeline import Translator

BARE = "bare-"
"""Before a metric's name: take it without case or punctuation."""

_METRICS = [name for name in ALL_METRICS if name not in (*OF_SUBTITLES, "oracle")]
_OF_THE_RUN = ("threads", "scheduler")  # They change no result, and are given to the command.
_Weight = Annotated[float, Meta(ge=-1e6, le=1e6)]


@dataclass(frozen=True)
class Given:
    """An input that is read: one file, or a file for each talk."""

    files: Sequence[Path]
    talks: Path | None
    reading: Mapping[str, Any]
    named_by_file: bool


@dataclass(frozen=True)
class Derived:
    """An input that is made from others: they are combined, then changed in the fields' order."""

    parents: Sequence[str]
    nbest: int | None
    network: bool
    oracle: Path | None


@dataclass(frozen=True)
class EvaluationSet:
    inputs: Mapping[str, Given | Derived]
    references: Sequence[Path]
    talks: Path | None
    resegment: bool
    systems: Sequence[str]
    baseline: tuple[str, str]
    """A system and an input."""


class Plot(Struct):
    asr_weights: list[_Weight] = []
    systems: list[str] = []
    inputs: list[str] = []


class Run(Struct):
    system: str
    input: str


class Submission(Struct):
    participant: str
    primary: Run
    contrastive: list[Run] = []
    task: str = "OfflineTask"
    sets: list[str] = []


@dataclass(frozen=True)
class Recipe:
    path: Path
    written: Mapping[str, Any]
    output: Path
    metrics: Sequence[str]
    remove_brackets: bool
    systems: Mapping[str, Mapping[str, Any]]
    """The arguments of each one's `Translator`."""
    sets: Mapping[str, EvaluationSet]
    plot: Plot | None
    submission: Submission | None


class _Top(Struct):
    systems: Annotated[dict[str, Any], Meta(min_length=1)]
    sets: Annotated[dict[str, Any], Meta(min_length=1)]
    output: str | None = None
    metrics: Annotated[Sequence[str], Meta(min_length=1)] = DEFAULT_METRICS
    remove_brackets: bool = False
    baseline: str | None = None
    plot: Any = None
    submission: Any = None


class _Set(Struct):
    inputs: Annotated[dict[str, Any], Meta(min_length=1)]
    references: str | list[str] = []
    talks: str | None = None
    resegment: bool = False
    systems: list[str] = []
    baseline: str | None = None


class _Given(Struct):
    file: str | Annotated[list[str], Meta(min_length=1)]
    talks: str | None = None


class _Derived(Struct):
    parents: str | Annotated[list[str], Meta(min_length=1)] = field(name="from")
    nbest: Annotated[int, Meta(ge=1, le=10_000)] | None = None
    network: bool = False
    oracle: str | None = None


def load_recipe(path: FilePath) -> Recipe:
    """Every name in it is known, and every file exists."""
    text = "".join(read_blocks(path))
    try:
        return _recipe(tomllib.loads(text), Path(path))
    except (ValueError, RecursionError) as error:  # Not all of tomllib's errors are its own.
        raise InputError(path, f"this is not valid TOML: {error}") from None
    except SltError as error:
        raise InputError(path, str(error)) from None


def _recipe(written: dict[str, Any], path: Path) -> Recipe:
    folder, systems, sets = path.parent, {}, {}
    with at("at the top"):
        top = converted(written, _Top)
        check_names(top.systems)
        check_names(top.sets)
        metrics = list(dict.fromkeys(name.lower() for name in top.metrics))
        for metric in metrics:
            check_known(metric.removeprefix(BARE), _METRICS, "metric")
        if top.baseline is not None:
            check_known(top.baseline, top.systems, "system")
        output = located(top.output, folder) if top.output else folder / f"{path.stem}.results"
    for name, table in top.systems.items():
        with at(f"[systems.{name}]"):
            systems[name] = _system(keyed(table), folder)
    for name, table in top.sets.items():
        with at(f"[sets.{name}]"):
            sets[name] = _set(converted(table, _Set), systems, top.baseline, folder)
    with at("[plot]"):
        plot = None if top.plot is None else _plot(top.plot, systems, sets)
    with at("[submission]"):
        submission = None if top.submission is None else _submission(top.submission, sets)
    return Recipe(
        path, written, output, metrics, top.remove_brackets, systems, sets, plot, submission
    )


def _system(settings: dict[str, Any], folder: Path) -> dict[str, Any]:
    if "model" not in settings:
        raise SltError('name its model folder, as in model = "en-de"')
    for name in _OF_THE_RUN:
        if name in settings:
            raise SltError(f"{name} is no part of a system; pass --{name} to `slt run`")
    return arguments(settings, signature(Translator).parameters, folder)


def _set(
    entry: _Set, systems: Mapping[str, Mapping[str, Any]], baseline: str | None, folder: Path
) -> EvaluationSet:
    check_names(entry.inputs)
    inputs, own = {}, list(dict.fromkeys(entry.systems or systems))
    for name in own:
        check_known(name, systems, "system")
        if systems[name].get("sentences") and not entry.resegment:
            raise SltError(f"the system {name} cuts sentences anew, so set resegment = true")
    for name, table in entry.inputs.items():
        with at(f"input {name}"):
            inputs[name] = _input(table, entry.inputs, folder)
    for name in inputs:
        _check_no_circle(inputs, [name])
    if entry.baseline is not None:
        check_known(entry.baseline, inputs, "input")
    return EvaluationSet(
        inputs,
        [found(name, folder) for name in _listed(entry.references)],
        found(entry.talks, folder) if entry.talks else None,
        entry.resegment,
        own,
        (
            baseline if baseline and baseline in own else own[0],
            entry.baseline or next(iter(inputs)),
        ),
    )


def _input(table: Any, others: Mapping[str, Any], folder: Path) -> Given | Derived:
    settings = {"file": table} if isinstance(table, str | list) else keyed(table)
    if ("file" in settings) == ("from" in settings):
        raise SltError("give either a `file`, or the input that it is made `from`")
    if "from" in settings:
        made = converted(settings, _Derived)
        for parent in (parents := _listed(made.parents)):
            check_known(parent, others, "input")
        oracle = found(made.oracle, folder) if made.oracle else None
        return Derived(parents, made.nbest, made.network, oracle)
    own = {key: settings.pop(key) for key in _Given.__struct_fields__ if key in settings}
    given, reading = converted(own, _Given), signature(ReadOptions).parameters
    return Given(
        [found(name, folder) for name in _listed(given.file)],
        found(given.talks, folder) if given.talks else None,
        arguments(settings, reading, folder),
        isinstance(given.file, list),
    )


def _check_no_circle(inputs: Mapping[str, Given | Derived], trail: list[str]) -> None:
    for parent in getattr(inputs[trail[-1]], "parents", ()):
        if parent in trail:
            raise SltError(f"the input {parent} is made from itself")
        _check_no_circle(inputs, [*trail, parent])


def _plot(table: Any, systems: Mapping[str, Any], sets: Mapping[str, EvaluationSet]) -> Plot:
    plot = converted(table, Plot)
    inputs = dict.fromkeys(name for one in sets.values() for name in one.inputs)
    for name in plot.systems:
        check_known(name, systems, "system")
    for name in plot.inputs:
        check_known(name, inputs, "input")
    return plot


def _submission(table: Any, sets: Mapping[str, EvaluationSet]) -> Submission:
    submission = converted(table, Submission)
    check_names([submission.participant])
    check_names([submission.task])
    submission.sets = submission.sets or list(sets)
    for name in submission.sets:
        check_known(name, sets, "set")
        for run in (submission.primary, *submission.contrastive):
            with at(f"in the set {name}"):
                check_known(run.system, sets[name].systems, "system")
                check_known(run.input, sets[name].inputs, "input")
    return submission


def _listed(names: str | list[str]) -> list[str]:
    return [names] if isinstance(names, str) else names
