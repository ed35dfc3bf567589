"""Tunes a translation model's weights on development sets."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from slt.asr_nbest.registry import ReadOptions, read_segments
from slt.core.arrays import offsets_of
from slt.core.engine import Weights
from slt.core.errors import SltError
from slt.core.executor import Executor
from slt.core.files import FilePath, read_lines
from slt.core.lattice import Lattice
from slt.core.progress import log, task
from slt.core.text import bare
from slt.core.tokens import mend_words
from slt.core.word_splitting import split_words
from slt.decoder.base import System
from slt.decoder.features.phrase import UNKNOWN_WORD_SCORE
from slt.evaluation.metrics import METRICS, Metric, References, check_counts, length_ratio
from slt.evaluation.texts import Texts, blank_ending
from slt.model.fitting import Fitter
from slt.model.mark_tokens import marked_tokens
from slt.model.translation import TranslationModel
from slt.tuning.decoding import Segments
from slt.tuning.loop import Loop, Trial
from slt.tuning.settings import TuningSettings

__all__ = ["DevSet", "Outcome", "Tuned", "TuningSettings", "tune"]

HASTY_BEAM = 20
"""Lists from this beam teach as much as those from the default one."""

_UNKNOWN_WORDS = "unknown_words"
_UNKNOWN_WORD_COST = 1.0
"""The most that an unknown word costs in the first round, in units of `weight_scale`."""


@dataclass(frozen=True)
class DevSet:
    name: str
    lattices: Sequence[Lattice]
    """As they were read."""
    references: Sequence[Sequence[str]]
    """For each reference, its raw text for each lattice."""

    def __post_init__(self) -> None:
        if not self.references:
            raise SltError(f"{self.name} has no reference translation")
        for number, lines in enumerate(self.references, 1):
            check_counts(self.name, len(self.lattices), f"reference {number}", len(lines))
        if not any(lattice.words for lattice in self.lattices):
            raise SltError(f"{self.name} has no words to tune on")
        if not any(map(bare, chain.from_iterable(self.references))):
            raise SltError(f"the references of {self.name} have no words")

    @classmethod
    def read(cls, path: FilePath, references: Sequence[FilePath], options: ReadOptions) -> "DevSet":
        """The set in a file of any input format, and its references' files."""
        lattices = list(read_segments(path, options))
        texts = [list(read_lines(file, options.encoding)) for file in references]
        heard = Texts([" ".join(one.words) for one in lattices], str(path))
        for file, lines in zip(references, texts, strict=True):
            hint = blank_ending(Texts(lines, str(file)), heard)
            check_counts(str(path), len(lattices), str(file), len(lines), hint)
        return cls(str(path), lattices, texts)


@dataclass(frozen=True)
class Outcome:
    """The metric with the starting and the tuned weights, and the latter's length ratio."""

    name: str
    before: float
    after: float
    length_ratio: float


@dataclass(frozen=True)
class Tuned:
    """The scores are of all sets together, as decoded with the default beam."""

    weights: Weights
    before: float
    after: float
    length_ratio: float
    sets: Sequence[Outcome]
    settings: TuningSettings

    def record(self) -> Mapping[str, Any]:
        """How the weights were found, as JSON values for a model's manifest."""
        scores = _rounded(Outcome("", self.before, self.after, self.length_ratio))
        sets = [{"name": Path(one.name).name, **_rounded(one)} for one in self.sets]
        return asdict(self.settings) | {"only": list(self.settings.only), **scores, "sets": sets}


def _rounded(outcome: Outcome) -> dict[str, float]:
    return {key: round(value, 3) for key, value in asdict(outcome).items() if key != "name"}


def tune(
    model: TranslationModel,
    dev_sets: Sequence[DevSet],
    settings: TuningSettings,
    executor: Executor,
) -> Tuned:
    """Weights that translate the sets, taken together, at least as well as the model's own."""
    if not dev_sets:
        raise SltError("tuning needs a development set")
    system = model.system
    system.with_weights(dict.fromkeys(settings.only, 0.0))  # Refuses a name that it lacks.
    segments = prepare(model, dev_sets, settings)
    free, first_guess = _freedom(system, segments, settings)
    loop = tuning_loop(system, segments, settings, executor, free)
    loop = replace(loop, engine=model.engine(), hasty=model.engine(HASTY_BEAM))
    return reported(dev_sets, *loop.run(first_guess), settings)


def tuning_loop(
    system: System,
    segments: Segments,
    settings: TuningSettings,
    executor: Executor,
    free: set[str],
) -> Loop:
    """One that searches hastily throughout."""

    def scale_of(weights: Weights) -> float:
        return system.with_weights(dict.fromkeys(system.weights, 0.0) | dict(weights)).weight_scale

    return Loop(system.engine(HASTY_BEAM), segments, settings, executor, free, scale_of)


def reported(
    dev_sets: Sequence[DevSet], start: Trial, end: Trial, settings: TuningSettings
) -> Tuned:
    """What a run achieved, which is also told to the user."""
    metric = METRICS[settings.metric]
    bounds = pairwise(offsets_of(len(dev.lattices) for dev in dev_sets))
    sets = [
        _outcome(dev.name, metric, start, end, slice(*span))
        for dev, span in zip(dev_sets, bounds, strict=True)
    ]
    whole = _outcome("All sets", metric, start, end, slice(None))
    for outcome in [*sets, whole] if len(sets) > 1 else sets:
        log.info(
            f"{outcome.name}: {metric.title} {outcome.before:.2f} before tuning, "
            f"{outcome.after:.2f} after, length ratio {outcome.length_ratio:.3f}"
        )
    return Tuned(end.weights, whole.before, whole.after, whole.length_ratio, sets, settings)


def prepare(
    model: TranslationModel, dev_sets: Sequence[DevSet], settings: TuningSettings
) -> Segments:
    fitter, pieces = Fitter(model, settings.asr_nbest), []
    with task("Preparing to tune", sum(len(dev.lattices) for dev in dev_sets)) as advance:
        for lattice in chain.from_iterable(dev.lattices for dev in dev_sets):
            pieces.append(fitter.fit(lattice))
            advance(1)
    tokens_of = model.target.tokeniser(model.system.table.target_vocabulary)

    def in_target_form(line: str) -> str:
        text = mend_words(" ".join(line.split()), model.target.language)
        words = split_words(text, model.target.language).split()
        if model.target.marked:
            return " ".join(marked_tokens(words, tokens_of, model.target.language))
        return " ".join(chain.from_iterable(map(tokens_of, words)))

    by_segment = chain.from_iterable(zip(*dev.references, strict=True) for dev in dev_sets)
    references = [list(map(in_target_form, lines)) for lines in by_segment]
    return Segments(pieces, References(METRICS[settings.metric], references))


def _freedom(
    system: System, segments: Segments, settings: TuningSettings
) -> tuple[set[str], Weights]:
    """The features to tune, and the weights that the first round should change.

    The usual cost of an unknown word is a ban. Text leaves no choice, so there it stays. On
    lattices no list would hold a path with such a word, so the first round lowers the cost.
    """
    free = set(settings.only or system.weights)
    if all(piece.is_linear for piece in chain.from_iterable(segments.pieces)):
        return free - {_UNKNOWN_WORDS}, {}
    if _UNKNOWN_WORDS not in free:
        return free, {}
    mild = _UNKNOWN_WORD_COST * system.weight_scale / -UNKNOWN_WORD_SCORE
    return free, {_UNKNOWN_WORDS: min(mild, system.weights[_UNKNOWN_WORDS])}


def _outcome(name: str, metric: Metric, start: Trial, end: Trial, rows: slice) -> Outcome:
    before, after = (trial.statistics[rows].sum(axis=0, dtype=np.float64) for trial in (start, end))
    return Outcome(name, metric.score(before), metric.score(after), length_ratio(after))
