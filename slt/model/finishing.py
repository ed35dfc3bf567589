"""Makes an engine's words readable, by restoring what its model does not produce."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from slt.core.document import Segment
from slt.core.tokens import detokenise, untokenise
from slt.model.fitting import Choice
from slt.model.text_form import TextForm

if TYPE_CHECKING:
    from slt.enrich.enricher import Enricher


def as_decoded(choices: Sequence[Choice]) -> list[Segment]:
    """Segments whose translations are the engine's tokens, parted by spaces."""
    return [_segment(choice, " ".join(choice[1].words)) for choice in choices]


def finished(
    choices: Sequence[Choice], form: TextForm, enricher: "Enricher | None"
) -> list[Segment]:
    sentences = [candidate.words for _, candidate in choices]
    if form.punctuated or enricher is None:
        texts = [
            untokenise(" ".join(words), form.language)
            if form.punctuated
            else detokenise(words, form.language)
            for words in sentences
        ]
        if enricher and texts:
            texts = enricher.enrich("\n".join(texts), punctuation=False).split("\n")
        return list(map(_segment, choices, texts))
    return [
        _segment(choice, enriched.text, enriched.words, enriched.marks)
        for choice, enriched in zip(choices, enricher.enrich_words(sentences), strict=True)
    ]


def _segment(
    choice: Choice, text: str, cased: Sequence[str] = (), marks: Sequence[str] = ()
) -> Segment:
    path, candidate = choice
    return Segment(
        path,
        candidate.words,
        cased or candidate.words,
        marks or ("",) * len(candidate.words),
        text,
        candidate.score,
        candidate.features,
        candidate.alignment,
        candidate.phrases,
    )
