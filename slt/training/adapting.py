"""Adds a reviewer's corrections to a model, as `slt adapt` does."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isfinite
from pathlib import Path

from slt.core.errors import ModelError, SltError, excerpt
from slt.core.files import FilePath
from slt.core.progress import log, task
from slt.decoder.system import PhraseSystem
from slt.model import folder
from slt.model.model import TRANSLATION, Model
from slt.model.number_check import lost_numbers
from slt.model.translation import TranslationModel
from slt.phrases.editing import Pair
from slt.training.corrections import WrittenPair, tokenise
from slt.training.lesson import Lesson
from slt.training.teaching import teach

WEIGHT = 30.0
"""A correction counts as so many occurrences of its phrases in training."""

MAX_CORRECTIONS = 20_000


@dataclass(frozen=True)
class Adapted:
    """Counts of sentences, and the terms that are now translated otherwise."""

    learnt: int = 0
    known: int = 0
    failed: int = 0
    terms: Sequence[WrittenPair] = ()


def adapt(
    model: FilePath,
    corrections: Iterable[WrittenPair],
    *,
    output: FilePath | None = None,
    weight: float = WEIGHT,
) -> Adapted:
    """Teach the model in a folder pairs of a sentence and its translation.

    The folder changes whole or not at all. With `output` it stays, and that gets an adapted copy.
    """
    opened = Model(model)
    in_place = output is None or Path(output).resolve() == opened.path.resolve()
    destination = opened.path if output is None else Path(output)
    folder.check_destination(destination)
    translation, outcome = adapt_translation(opened.translation, list(corrections), weight)
    if in_place and translation is opened.translation:
        return outcome
    if Model(model).components.get(TRANSLATION) != opened.components[TRANSLATION]:
        raise ModelError(f"{model} was changed meanwhile; run the same command again")
    entries = {TRANSLATION: opened.components[TRANSLATION]} if in_place else opened.components
    origin = dict(opened.components[TRANSLATION].get("origin") or {})
    origin["corrections"] = origin.get("corrections", 0) + outcome.learnt
    with task("Saving the model"):
        changed = {TRANSLATION: (translation.store(), origin)}
        folder.write_copy(destination, opened.path, entries, changed)
    return outcome


def adapt_translation(
    model: TranslationModel, corrections: Sequence[WrittenPair], weight: float = WEIGHT
) -> tuple[TranslationModel, Adapted]:
    """The model itself is returned if it has nothing to learn."""
    _check(model, corrections, weight)
    if not (tokenised := tokenise(model, corrections)):
        raise SltError("the corrections have no sentence with words on both sides")
    with task("Learning the corrections"):
        lesson = Lesson(model, tokenised, weight)
        lost = [pair[:2] for pair in lesson.pairs if lesson.given[pair[0]] != pair[1]]
        failed, terms = lost, list[Pair]()
        if wrong := [pair for pair in lost if not lesson.before.is_hopeless(pair)]:
            model, terms, failed = teach(model, lesson, wrong)
    for source, _ in map(lesson.written, failed):
        log.warning(f"The model could not learn the translation of {excerpt(source)}.")
    for source, target in map(lesson.written, wrong):
        if lost_numbers(source.split(), target.split(), model.target.language):
            log.warning(f"Translations keep their numbers, so {excerpt(target)} will not be given.")
    learnt = len(set(lost) - set(failed))
    known = len(lesson.pairs) - learnt - len(failed)
    return model, Adapted(learnt, known, len(failed), list(map(lesson.written, terms)))


def _check(model: TranslationModel, corrections: Sequence[WrittenPair], weight: float) -> None:
    if not isinstance(model.system, PhraseSystem):
        raise SltError(
            "only a phrase-based model can be adapted, and this has a chart system; "
            "train it again with the corrections as the first corpus"
        )
    if not (isfinite(weight) and weight > 0):
        raise SltError(f"the weight of a correction must be above 0, not {weight}")
    if len(corrections) > MAX_CORRECTIONS:
        raise SltError(
            f"{len(corrections):,} corrections are over the limit of {MAX_CORRECTIONS:,}; "
            "give them to slt train as the first corpus"
        )
