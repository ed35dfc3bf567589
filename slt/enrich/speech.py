"""Punctuation, case and sentences for a recogniser's output, without translating it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

from slt.core.executor import batched
from slt.core.lattice import Lattice
from slt.core.text import bare
from slt.core.word_splitting import needs_splitting, regroup_words
from slt.enrich.enricher import Enriched, Enricher
from slt.enrich.heard import Heard
from slt.enrich.marks import FULL_STOP
from slt.enrich.sentences import MAX_WORDS, SentenceCutter
from slt.lattices.joining import concatenate
from slt.lattices.paths import best_path
from slt.lattices.rewrite import rewrite

_BATCH_SEGMENTS = 256
_CONTEXT = 12  # words after a cut that are read to say how sure it is


@dataclass(frozen=True)
class EnrichedSegment:
    """`enriched` has a word for each arc of `source`, the recogniser's best path."""

    source: Lattice
    enriched: Enriched

    def record(self) -> dict[str, Any]:
        """JSON values."""
        source, enriched, unknown = self.source, self.enriched, [None] * len(self.source.words)
        columns: dict[str, Sequence[Any]] = {
            "word": enriched.words,
            "mark": enriched.marks,
            "start": source.starts or unknown,
            "end": source.ends or unknown,
            "speaker": source.speakers or unknown,
            "mark_confidence": [round(p, 4) for p in enriched.mark_confidences],
            "case_confidence": [round(p, 4) for p in enriched.case_confidences],
        }
        words = [
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        ]
        times = {"id": source.id, "talk": source.talk, "start": source.start, "end": source.end}
        return times | {"text": enriched.text, "words": words}


def enrich_speech(
    speech: Iterable[Lattice],
    enricher: Enricher,
    *,
    punctuation: bool = True,
    case: bool = True,
    sentences: bool = False,
    max_words: int = MAX_WORDS,
) -> Iterator[EnrichedSegment]:
    """Each segment, or with `sentences` each sentence, as it is finished."""
    language = enricher.language
    paths: Iterable[Lattice] = (_written_path(lattice, language) for lattice in speech)
    if sentences:
        punctuator = enricher if enricher.punctuation else None
        paths = SentenceCutter(language, punctuator, max_words).recut(paths)
    for pairs in batched(pairwise(chain(paths, [Lattice.from_words(())])), _BATCH_SEGMENTS):
        batch = [path for path, _ in pairs]
        cues = [Heard.of(path, language).cues for path in batch]
        enriched = enricher.enrich_words([path.words for path in batch], punctuation, case, cues)
        if sentences and punctuation:
            _doubt_ends(pairs, enriched, enricher)
        yield from map(EnrichedSegment, batch, enriched)


def _written_path(lattice: Lattice, language: str) -> Lattice:
    """The best path, with a written word on each arc."""
    path = lattice if lattice.is_linear else lattice.along(best_path(lattice))
    words = path.written or path.words
    if needs_splitting(language):
        words = regroup_words(words, language)
    return replace(rewrite(replace(path, words=words, written=None), str.split), written=None)


def _doubt_ends(
    pairs: Sequence[tuple[Lattice, Lattice]], enriched: list[Enriched], enricher: Enricher
) -> None:
    """A final mark is only as sure as the cut, which a sentence read alone takes for granted."""
    doubtful = [
        number
        for number, (path, following) in enumerate(pairs)
        if enriched[number].marks[-1] and following.words and following.talk == path.talk
    ]
    heard = [
        Heard.of(concatenate(pairs[n]), enricher.language).part(
            0, len(pairs[n][0].words) + _CONTEXT
        )
        for n in doubtful
    ]
    words = [[*one.words[:-1], "".join(bare(one.words[-1]))] for one in heard]
    found = enricher.mark_probabilities(words, [one.cues for one in heard]) if heard else []
    for number, probabilities in zip(doubtful, found, strict=True):
        *others, last = enriched[number].mark_confidences
        last *= float(probabilities[len(others), FULL_STOP:].sum())
        enriched[number] = replace(enriched[number], mark_confidences=(*others, last))
