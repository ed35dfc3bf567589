"""The work that needs the model. It changes nothing, so a worker thread can do it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from msgspec import structs

from slt.core.document import Flag, Segment
from slt.core.errors import ModelError
from slt.core.lattice import ASR, Lattice
from slt.core.text import bare, lower, primary_language, split_marks
from slt.model.glossary import Glossary
from slt.review.content import Content, with_segment
from slt.review.inspection import N_BEST, Alternative, phrases_of
from slt.review.rows import Row
from slt.review.settings import Settings
from slt.review.slots import Correction
from slt.review.store import NewParts, encode

if TYPE_CHECKING:
    from slt.pipeline import Translator


class Result(NamedTuple):
    """What a job found. Only `Project.apply` need look inside."""

    label: str
    settings: Settings
    rows: Sequence[tuple[Row, Row]]
    """Each as it was, and as it should be."""
    parts: NewParts
    group: object = None


@dataclass(frozen=True)
class Job:
    """Call `run()` on any thread, and give its result to `Project.apply` on the window's."""

    run: Callable[[], Result]
    keys: Sequence[int]
    """The rows that it translates."""


def model_problem(model: str) -> str | None:
    if Path(model).is_dir():
        return None
    return (
        f"the model is no longer at {model}. You can still edit and export; "
        "to translate again, choose the model's folder in the settings"
    )


def check_model(model: str, wanted: Sequence[str]) -> None:
    """That it translates between these languages. Only its manifest is read."""
    from slt.model.model import Model

    if not (found := Model(model).languages):
        raise ModelError(f"{model} has no translation model; choose another model")
    if list(map(primary_language, found)) != list(map(primary_language, wanted)):
        raise ModelError(
            f"{model} translates {found[0]} into {found[1]}, and this project "
            f"{wanted[0]} into {wanted[1]}; choose another model"
        )


class Workbench:
    """Keeps the model open, and suits it to each job's settings. Threads take turns."""

    def __init__(self, languages: tuple[str, str]) -> None:
        self._languages, self._lock = languages, Lock()
        self._model: str | None = None

    @contextmanager
    def _ready(self, settings: Settings) -> Iterator["Translator"]:
        with self._lock:
            if self._model != settings.model:
                self._open(settings.model)
            translator = self._translator
            if tuple(translator.glossary.terms) != settings.glossary:
                translator.glossary = Glossary(settings.glossary)
            weight = self._own_weight if settings.asr_weight is None else settings.asr_weight
            if translator.engine.weights[ASR] != weight:
                translator.engine = translator.engine.with_weights({ASR: weight})
            yield translator

    def _open(self, model: str) -> None:
        from slt.pipeline import Translator

        if problem := model_problem(model):
            raise ModelError(problem)
        check_model(model, self._languages)
        translator = Translator(model, threads=1)
        self._translator, self._model = translator, model
        self._own_weight = translator.engine.weights[ASR]

    def translate(
        self, settings: Settings, lattices: Sequence[Lattice], k: int = 1
    ) -> tuple[list[Segment], dict[str, float]]:
        """Each lattice by itself, and the weights that were used."""
        with self._ready(settings) as translator:
            return translator.apart(lattices, k), dict(translator.engine.weights)

    def again(
        self, label: str, settings: Settings, contents: Sequence[Content], group: object = None
    ) -> Result:
        """Rows whose translations come out as before are left out."""
        lattices = [content.to_translate(content.correction) for content in contents]
        segments, weights = self.translate(settings, lattices)
        rows, parts = [], NewParts()
        for content, segment in zip(contents, segments, strict=True):
            old = content.segment
            if Flag.RECOGNISER_LOOP in old.flags and not content.row.corrected:
                # Only its neighbours may have shown the loop.
                flags = segment.flags | {Flag.RECOGNISER_LOOP}
                segment = replace(segment, flags=flags, confidence=old.confidence)
            if msgspec.json.decode(encode(segment), type=Segment) != old:
                row = with_segment(content.row, segment, weights, parts)
                if segment.translation == old.translation:  # That is no news to offer.
                    row = structs.replace(row, offer=content.row.offer)
                rows.append((content.row, row))
        return Result(label, settings, rows, parts, group)

    def corrected(
        self, label: str, settings: Settings, content: Content, correction: Correction | None
    ) -> Result:
        (segment,), weights = self.translate(settings, [content.to_translate(correction)])
        parts = NewParts()
        row = with_segment(content.row, segment, weights, parts)
        names = structs.replace(row.parts, correction=parts.add(correction) if correction else None)
        return Result(label, settings, [(content.row, structs.replace(row, parts=names))], parts)

    def alternatives(self, settings: Settings, content: Content) -> list[Alternative]:
        lattice = content.to_translate(content.correction)
        (best,), weights = self.translate(settings, [lattice], N_BEST)
        ranked = [replace(best, alternatives=()), *best.alternatives]
        return [
            Alternative(s.translation, s.source_text, s.score, s, weights, content.row.parts)
            for s in ranked
        ]

    def phrase_options(self, settings: Settings, content: Content, number: int) -> list[str]:
        from slt.core.tokens import detokenise

        segment, text = content.segment, content.row.text
        first, end = segment.phrases[number][:2]
        phrase = phrases_of(segment, text)[number]
        if first == end or phrase.target_span is None:
            return []
        before, after = text[: phrase.target_span[0]], text[phrase.target_span[1] :]
        with self._ready(settings) as translator:
            source = Lattice.from_words(segment.source.words[first:end])
            (candidates,) = translator.engine.decode([source], 3 * N_BEST)
            worded = ([w for w in one.words if any(map(str.isalnum, w))] for one in candidates)
            found = (detokenise(words, self._languages[1]) for words in worded if words)
            others = [one for one in dict.fromkeys(found) if bare(one) != bare(phrase.target)]
            options = [_marked_like(phrase.target, one) for one in others[:N_BEST]]
            if not (options and translator.enricher and translator.enricher.case):
                return options
            lines = [before + option + after for option in options]
            cased = translator.enricher.enrich("\n".join(lines), punctuation=False).split("\n")
        return [
            new[len(before) : len(new) - len(after)] if len(new) == len(line) else option
            for option, line, new in zip(options, lines, cased, strict=True)
        ]


def _marked_like(old: str, new: str) -> str:
    """A word inside a phrase keeps the mark that followed it."""
    marks = {lower(core): after for _, core, after in map(split_marks, old.split()[:-1])}
    *inner, last = new.split()
    return " ".join([*(word + marks.get(lower(word), "") for word in inner), last])
