"""Makes an engine's words readable, by restoring what its model does not produce."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from slt.core.document import Segment
from slt.core.tokens import detokenise, mend_words, tokenise
from slt.core.typography import abbreviate, localise_marks
from slt.enrich.marks import typeset
from slt.model.carrying import carried_words
from slt.model.fitting import Choice
from slt.model.target_marks import target_marks, with_case
from slt.model.translation import TranslationModel

if TYPE_CHECKING:
    from slt.enrich.enricher import Enricher


def as_decoded(choices: Sequence[Choice]) -> list[Segment]:
    """Segments whose translations are the engine's tokens, parted by spaces."""
    return [_segment(choice, " ".join(choice[1].words)) for choice in choices]


def finished(
    choices: Sequence[Choice], model: TranslationModel, enricher: "Enricher | None"
) -> list[Segment]:
    language, case = model.target.language, enricher.case if enricher else None
    sentences = [carried_words(*choice, model, case) for choice in choices]
    if model.target.punctuated:
        texts = [_written(words, language) for words in sentences]
        if enricher and texts:
            texts = enricher.enrich("\n".join(texts), punctuation=False).split("\n")
        return list(map(_segment, choices, texts, sentences))
    settled = target_marks(choices, model.source.language, language, enricher)
    cased = with_case(sentences, settled, enricher) if enricher else sentences
    lines = [abbreviate(*line, language) for line in zip(cased, settled, strict=True)]
    return [
        _segment(choice, typeset(words, marks, language), words, marks)
        for choice, (words, marks) in zip(choices, lines, strict=True)
    ]


def _written(words: Sequence[str], language: str) -> str:
    """Ordinary text from the tokens of a model that produces marks."""
    tokens = tokenise(mend_words(" ".join(words), language), language)
    return detokenise(localise_marks(tokens, language), language)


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
