"""From what a recogniser heard to a readable translation."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from copy import copy
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

from slt.asr_nbest.chunks import in_chunks
from slt.core.cluster import executor_for
from slt.core.document import Document, Flag, Segment
from slt.core.engine import Engine, Weights
from slt.core.errors import SltError
from slt.core.executor import batched
from slt.core.files import FilePath
from slt.core.lattice import Lattice
from slt.core.progress import log, task
from slt.decoder.beam import DEFAULT_SIZE, MAX_K, MAX_SIZE
from slt.enrich.sentences import MAX_WORDS
from slt.model.confidence import with_loops_flagged
from slt.model.coverage import Coverage, tally
from slt.model.failures import sparing_the_rest
from slt.model.glossary import Glossary, GlossaryLike, as_glossary
from slt.model.model import Model
from slt.model.passport import Passport, reopened
from slt.model.routes import Keep, Options, open_route
from slt.subtitles.shortening import ever_shorter

Speech = Iterable[Lattice | str] | str

_STAY_HERE = ("self", "model", "glossary", "threads", "scheduler")
"""Every other argument of `Translator` goes to the workers as it is."""

_BATCH_SEGMENTS = 128
_SHORTER_K = 40


class Translator:
    """Translates with one model folder. The result depends on neither `threads` nor `scheduler`.

    `engine` is phrase, neural, both or rescored; by default, the best that the model has. With the
    last two, only sentences whose confidence is under `threshold` go to the network.

    `raw` leaves out punctuation, case and detokenising. `k_best` is how many translations each
    segment gets, and `asr_nbest` how many of the recogniser's paths are considered (default: all).
    `weights` overrides some of the model's own. `glossary` is a file or a mapping of terms.
    Words without a translation are copied, unless `drop_unknown`, and counted in `unknown_words`.
    A segment that cannot be translated is left empty, flagged, and counted in `failed`.

    With `sentences`, speech is cut anew into sentences of at most `max_words`; without, each
    segment that comes in gives one. By default only timed transcripts are cut anew.
    """

    def __init__(
        self,
        model: FilePath,
        *,
        engine: str | None = None,
        threshold: float | None = None,
        raw: bool = False,
        beam: int = DEFAULT_SIZE,
        k_best: int = 1,
        asr_nbest: int | None = None,
        weights: Weights | None = None,
        sentences: bool | None = None,
        max_words: int = MAX_WORDS,
        glossary: GlossaryLike = None,
        drop_unknown: bool = False,
        threads: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        options = {name: value for name, value in locals().items() if name not in _STAY_HERE}
        _check_counts(options | {"threads": threads})
        folder = Model(model)
        self._passport = Passport.of(folder, options)
        self._executor = executor_for(threads, scheduler)
        chosen = Options(raw, beam, asr_nbest, weights, max_words, drop_unknown, threshold)
        self._route = route = open_route(
            folder, engine, chosen._replace(threads=self._executor.threads)
        )
        self.source, self.target = route.source, route.target
        self.fitter, self.enricher = route.fitter, route.enricher
        self.engine: Engine = route.engine
        self._k, self._sentences = k_best, sentences
        self.glossary, self.failed, self._warned = glossary, 0, False

    def translate(self, speech: Speech) -> Document:
        """Translate a recording, some lattices or sentences, or the lines of a text."""
        languages = self.source.language, self.target.language
        return Document(list(self.stream(speech)), *languages, getattr(speech, "inputs", ()))

    def stream(self, speech: Speech) -> Iterator[Segment]:
        """The segments of `translate` as they are finished, in constant memory."""
        speech = _as_segments(speech)
        total = len(speech) if isinstance(speech, Sized) else None
        chunked, lattices = in_chunks(speech)
        if chunked if self._sentences is None else self._sentences:
            lattices, total = self.fitter.sentences(lattices), None
        coverage = Coverage(self.source.language)
        with task("Translating", total) as advance:
            for segment in with_loops_flagged(self._in_batches(lattices, _BATCH_SEGMENTS, self._k)):
                advance(1)
                coverage.add_segment(segment)
                tally(self.unknown_words, segment.unknown_words)
                self.failed += Flag.FAILED in segment.flags
                yield segment
        if not self._warned and (warning := coverage.warning()):
            log.warning(warning)
            self._warned = True

    def _translate(self, lattices: Sequence[Lattice], k: int, keep: Keep) -> list[Segment]:
        return self._route.translate(self.engine, lattices, k, keep)

    def apart(self, lattices: Sequence[Lattice], k: int = 1) -> list[Segment]:
        """For review: a segment for each lattice, with `k` translations. Nothing is cut anew."""
        return list(self._in_batches(lattices, _BATCH_SEGMENTS, k))

    def shorter(self, segments: Sequence[Segment], margin: float) -> list[Sequence[Segment]]:
        """For subtitles: shorter translations of each one's path, within `margin` of its best."""
        paths, keep = (one.source for one in segments), partial(ever_shorter, margin=margin)
        found = self._in_batches(paths, _BATCH_SEGMENTS // 4, _SHORTER_K, keep)
        return [
            [replace(one, score=one.score - new.score + old.score) for one in new.alternatives]
            for old, new in zip(segments, found, strict=True)
        ]

    def _in_batches(
        self, lattices: Iterable[Lattice], size: int, k: int, keep: Keep = list
    ) -> Iterator[Segment]:
        # The copy keeps the glossary that is in force now.
        job = partial(sparing_the_rest, partial(copy(self)._translate, k=k, keep=keep))
        for segments, failures in self._executor.spread(job, batched(lattices, size)):
            for failure in failures:
                log.warning(failure)
            yield from segments

    @property
    def glossary(self) -> Glossary:
        """Setting it is cheap, holds for translations begun later, and empties `unknown_words`."""
        return self._route.terms.glossary

    @glossary.setter
    def glossary(self, glossary: GlossaryLike) -> None:
        glossary = as_glossary(glossary, (self.source.language, self.target.language))
        self._route = self._route.with_glossary(glossary)
        self.unknown_words: Counter[str] = Counter()

    def __copy__(self) -> "Translator":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels to a worker as its path, options and glossary."""
        return reopened, (type(self), self._passport, self.glossary)


def _as_segments(speech: Speech) -> Iterable[Lattice | str]:
    if isinstance(speech, PathLike):
        raise SltError(f"expected speech or text, found a path; pass slt.read({str(speech)!r})")
    return speech.removesuffix("\n").split("\n") if isinstance(speech, str) else speech


def _check_counts(options: Mapping[str, Any]) -> None:
    for name in ("beam", "k_best", "asr_nbest", "threads", "max_words"):
        count, most = options[name], {"beam": MAX_SIZE, "k_best": MAX_K}.get(name)
        if count is not None and count < 1:
            raise SltError(f"{name} must be 1 or more, not {count}")
        if count and most and count > most:
            raise SltError(f"{name} must be at most {most:,}, not {count:,}")
