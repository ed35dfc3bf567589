"""From what a recogniser heard to a readable translation."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import replace
from itertools import chain, islice
from os import PathLike

from slt.asr_nbest.chunks import in_chunks
from slt.core.document import Document, Segment
from slt.core.engine import Engine, Weights
from slt.core.errors import SltError
from slt.core.executor import Executor, batched
from slt.core.files import FilePath
from slt.core.lattice import Lattice
from slt.core.progress import log, task
from slt.decoder.beam import DEFAULT_SIZE, MAX_K, MAX_SIZE
from slt.decoder.engine import PhraseDecoder
from slt.enrich.sentences import MAX_WORDS
from slt.model.coverage import Coverage
from slt.model.finishing import as_decoded, finished
from slt.model.fitting import Fitter, join_pieces
from slt.model.model import Model

_BATCH_SEGMENTS = 128


class Translator:
    """Translates with one model folder. The result does not depend on `threads`.

    `raw` leaves out punctuation, case and detokenising. `k_best` is how many translations each
    segment gets, and `asr_nbest` how many of the recogniser's paths are considered (default: all).
    `weights` overrides some of the model's own.

    With `sentences`, speech is cut anew into sentences of at most `max_words`; without, each
    segment that comes in gives one. By default only timed transcripts are cut anew.
    """

    def __init__(
        self,
        model: FilePath,
        *,
        raw: bool = False,
        beam: int = DEFAULT_SIZE,
        k_best: int = 1,
        asr_nbest: int | None = None,
        weights: Weights | None = None,
        sentences: bool | None = None,
        max_words: int = MAX_WORDS,
        threads: int | None = None,
    ) -> None:
        counts = {"beam": beam, "k_best": k_best, "asr_nbest": asr_nbest, "threads": threads}
        for name, count in (counts | {"max_words": max_words}).items():
            if count is not None and count < 1:
                raise SltError(f"{name} must be 1 or more, not {count}")
        for name, count, most in (("beam", beam, MAX_SIZE), ("k_best", k_best, MAX_K)):
            if count > most:
                raise SltError(f"{name} must be at most {most:,}, not {count:,}")
        folder = Model(model)
        self.source, self.target = folder.translation.source, folder.translation.target
        self.fitter = Fitter(folder.translation, asr_nbest, max_words)
        self._sentences = sentences
        self._model, self._warned = folder.translation, False
        self.engine: Engine = PhraseDecoder(folder.translation.system, beam)
        self.engine = self.engine.with_weights(weights or {})
        self.enricher = None if raw else folder.enricher(self.target.language)
        self._raw, self._k, self._executor = raw, k_best, Executor(threads)
        if not (raw or self.enricher or (self.target.punctuated and self.target.cased)):
            remedy = f"slt train-enricher -l {self.target.language} --text FILE -o {model}"
            log.warning(f"The model cannot restore punctuation or case. To add that: {remedy}")

    def translate(self, speech: Iterable[Lattice | str] | str) -> Document:
        """Translate a recording, some lattices or sentences, or the lines of a text."""
        return Document(list(self.stream(speech)), self.source.language, self.target.language)

    def stream(self, speech: Iterable[Lattice | str] | str) -> Iterator[Segment]:
        """The segments of `translate` as they are finished, in constant memory."""
        if isinstance(speech, PathLike):
            raise SltError(f"expected speech or text, found a path; pass slt.read({str(speech)!r})")
        if isinstance(speech, str):
            speech = speech.removesuffix("\n").split("\n")
        total = len(speech) if isinstance(speech, Sized) else None
        chunked, lattices = in_chunks(speech)
        if chunked if self._sentences is None else self._sentences:
            lattices, total = self.fitter.sentences(lattices), None
        coverage = Coverage(self._model)
        with task("Translating", total) as advance:
            for segments in self._executor.map(self._translate, batched(lattices, _BATCH_SEGMENTS)):
                advance(len(segments))
                coverage.add_tokens(chain.from_iterable(one.source.words for one in segments))
                yield from segments
        if not self._warned and (warning := coverage.warning()):
            log.warning(warning)
            self._warned = True

    def _translate(self, lattices: Sequence[Lattice]) -> list[Segment]:
        fitted = self.fitter.fit_all(lattices)
        lists = iter(self.engine.decode(list(chain.from_iterable(fitted)), self._k))
        ranked = [
            join_pieces(pieces, list(islice(lists, len(pieces))), self._k, self.target.marked)
            for pieces in fitted
        ]

        choices = list(chain.from_iterable(ranked))
        done = iter(
            as_decoded(choices) if self._raw else finished(choices, self._model, self.enricher)
        )
        groups = (list(islice(done, len(alternatives))) for alternatives in ranked)
        return [replace(best, alternatives=rest) if rest else best for best, *rest in groups]
