"""From what a recogniser heard to a readable translation."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import replace
from functools import partial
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
from slt.model.confidence import with_loops_flagged
from slt.model.coverage import Coverage
from slt.model.delivery import delivered
from slt.model.fitting import Choice, Fitter, join_pieces
from slt.model.glossary import Glossary, GlossaryLike, as_glossary
from slt.model.guidance import Guide
from slt.model.model import Model
from slt.model.terminology import Terminology
from slt.subtitles.shortening import ever_shorter

_BATCH_SEGMENTS = 128
_SHORTER_K = 40


class Translator:
    """Translates with one model folder. The result does not depend on `threads`.

    `raw` leaves out punctuation, case and detokenising. `k_best` is how many translations each
    segment gets, and `asr_nbest` how many of the recogniser's paths are considered (default: all).
    `weights` overrides some of the model's own. `glossary` is a file or a mapping of terms.
    Words without a translation are copied, unless `drop_unknown`, and counted in `unknown_words`.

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
        glossary: GlossaryLike = None,
        drop_unknown: bool = False,
        threads: int | None = None,
    ) -> None:
        _check_counts(beam=beam, k_best=k_best, asr_nbest=asr_nbest)
        _check_counts(threads=threads, max_words=max_words)
        folder = Model(model)
        self.source, self.target = folder.translation.source, folder.translation.target
        self.fitter = Fitter(folder.translation, asr_nbest, max_words)
        self._sentences, self._drop_unknown = sentences, drop_unknown
        self._model, self._warned = folder.translation, False
        self.glossary = glossary
        self.engine: Engine = PhraseDecoder(folder.translation.system, beam)
        self.engine = self.engine.with_weights(weights or {})
        self.enricher = None if raw else folder.enricher(self.target.language)
        self._raw, self._k, self._executor = raw, k_best, Executor(threads)
        if not (raw or self.enricher or (self.target.punctuated and self.target.cased)):
            remedy = f"slt train-enricher -l {self.target.language} --text FILE -o {model}"
            log.warning(f"The model cannot restore punctuation or case. To add that: {remedy}")

    @property
    def glossary(self) -> Glossary:
        """Setting it is cheap, holds for translations begun later, and empties `unknown_words`."""
        return self._guide.terms.glossary

    @glossary.setter
    def glossary(self, glossary: GlossaryLike) -> None:
        glossary = as_glossary(glossary, (self.source.language, self.target.language))
        terms = Terminology(glossary, self._model, self.fitter)
        self._guide = Guide(self._model, self.fitter.lexicon, terms, self._drop_unknown)
        self.unknown_words: Counter[str] = Counter()

    def translate(self, speech: Iterable[Lattice | str] | str) -> Document:
        """Translate a recording, some lattices or sentences, or the lines of a text."""
        languages = self.source.language, self.target.language
        return Document(list(self.stream(speech)), *languages, getattr(speech, "inputs", ()))

    def apart(self, lattices: Sequence[Lattice], k: int = 1) -> list[Segment]:
        """A segment for each lattice, with `k` translations. Nothing is cut anew or reported."""
        return self._translate(self._guide, lattices, k) if lattices else []

    def shorter(self, segments: Sequence[Segment], margin: float) -> list[Sequence[Segment]]:
        """For subtitles: shorter translations of each one's path, within `margin` of its best."""
        keep = partial(ever_shorter, margin=margin)
        job = partial(self._translate, self._guide, k=_SHORTER_K, keep=keep)
        batches = batched((segment.source for segment in segments), _BATCH_SEGMENTS // 4)
        found = chain.from_iterable(self._executor.map(job, batches))
        return [
            [replace(one, score=one.score - new.score + old.score) for one in new.alternatives]
            for old, new in zip(segments, found, strict=True)
        ]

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
        coverage, batches = Coverage(self._model), batched(lattices, _BATCH_SEGMENTS)
        done = self._executor.map(partial(self._translate, self._guide), batches)
        with task("Translating", total) as advance:
            for segment in with_loops_flagged(chain.from_iterable(done)):
                advance(1)
                coverage.add_segment(segment)
                self.unknown_words.update(segment.unknown_words)
                yield segment
        if not self._warned and (warning := coverage.warning()):
            log.warning(warning)
            self._warned = True

    def _translate(
        self,
        guide: Guide,
        lattices: Sequence[Lattice],
        k: int | None = None,
        keep: Callable[[list[Choice]], list[Choice]] = list,
    ) -> list[Segment]:
        k = k or self._k
        fitted = self.fitter.fit_all(lattices, guide.terms.merge)
        lists = iter(guide.decode(self.engine, list(chain.from_iterable(fitted)), k))
        ranked = [
            keep(join_pieces(pieces, list(islice(lists, len(pieces))), k, self.target.marked))
            for pieces in fitted
        ]
        return delivered(fitted, ranked, guide, self._model, self.enricher, self._raw)


def _check_counts(**counts: int | None) -> None:
    for name, count in counts.items():
        most = {"beam": MAX_SIZE, "k_best": MAX_K}.get(name)
        if count is not None and count < 1:
            raise SltError(f"{name} must be 1 or more, not {count}")
        if count and most and count > most:
            raise SltError(f"{name} must be at most {most:,}, not {count:,}")
