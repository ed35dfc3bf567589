"""The metrics of translation that libraries define: sacrebleu's three, and NLTK's two."""

from collections.abc import Callable, Sequence
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np

from slt.core.arrays import Array
from slt.core.errors import SltError
from slt.core.executor import batched
from slt.core.extras import import_extra
from slt.core.progress import task
from slt.core.text import primary_language
from slt.evaluation.pairing import Paired
from slt.evaluation.result import Score, percent

TOKENISERS = ("13a", "intl", "char", "zh", "ja-mecab", "ko-mecab", "none")
"""Those of sacrebleu's that download nothing."""

_BY_LANGUAGE = {"zh": "zh", "yue": "zh", "ja": "ja-mecab", "ko": "ko-mecab"}
_NIST_ORDER = 5
_MOST_TER_WORDS = 1000
_BATCH = 200  # segments whose n-grams are held at once
_STEMMERS = {
    "ar": "arabic",
    "da": "danish",
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nb": "norwegian",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
}


def bleu(paired: Paired, tokeniser: str | None) -> Score:
    return _through_sacrebleu("BLEU", _new_bleu(paired.language, tokeniser), paired, _bleu_details)


def chrf(paired: Paired) -> Score:
    from sacrebleu.metrics import CHRF

    return _through_sacrebleu("chrF", CHRF(), paired)


def ter(paired: Paired) -> Score:
    from sacrebleu.metrics import TER

    for texts in (paired.hypotheses, *paired.references):
        if (most := max(len(line.split()) for line in texts.lines)) > _MOST_TER_WORDS:
            raise SltError(
                f"{texts.name} has a segment of {most:,} words, and TER takes at most "
                f"{_MOST_TER_WORDS:,}; score against references cut into sentences"
            )
    unspaced = primary_language(paired.language) in ("zh", "yue", "ja")
    return _through_sacrebleu("TER", TER(normalized=unspaced, asian_support=unspaced), paired)


def _new_bleu(language: str, tokeniser: str | None) -> Any:
    from sacrebleu.metrics import BLEU

    name = tokeniser or _BY_LANGUAGE.get(primary_language(language), "13a")
    if name not in TOKENISERS:
        raise SltError(f"there is no tokeniser {name!r}; choose from {', '.join(TOKENISERS)}")
    try:
        return BLEU(tokenize=name, force=True)
    except RuntimeError:
        raise SltError(
            f'the {name} tokeniser needs MeCab: run pip install "sacrebleu[{name[:2]}]", '
            "or pass --tokeniser char"
        ) from None


def _bleu_details(result: Any) -> dict[str, float]:
    precisions = {f"{n}-grams": value for n, value in enumerate(result.precisions, 1)}
    return precisions | {"brevity penalty": result.bp, "length ratio": result.ratio}


def _through_sacrebleu(
    name: str, metric: Any, paired: Paired, details: Callable[[Any], dict[str, float]] | None = None
) -> Score:
    """Statistics are taken as sacrebleu's own significance tests take them."""
    rows = []
    with task(name, len(paired)) as advance:
        for batch in batched(_segments(paired), _BATCH):
            hypotheses, *references = zip(*batch, strict=True)
            rows += metric._extract_corpus_statistics(hypotheses, references)
            advance(len(batch))

    def formula(totals: Array) -> float:
        return float(metric._compute_score_from_stats(totals.tolist()).score)

    result = metric._aggregate_and_compute(rows)
    facts = details(result) if details else {}
    signature, statistics = str(metric.get_signature()), np.array(rows, np.float64)
    return Score(name, result.score, signature, facts, name == "TER", statistics, formula)


def _segments(paired: Paired) -> list[tuple[str, ...]]:
    """Each segment's hypothesis, then its references."""
    return list(zip(*(t.lines for t in (paired.hypotheses, *paired.references)), strict=True))


def _tokenised(paired: Paired, tokeniser: str | None) -> tuple[list[list[list[str]]], str]:
    split = _new_bleu(paired.language, tokeniser).tokenizer
    segments = [[split(text.rstrip()).split() for text in texts] for texts in _segments(paired)]
    return segments, f"nrefs:{len(paired.references)}|tok:{split.signature()}"


def nist(paired: Paired, tokeniser: str | None) -> Score:
    """Its n-gram weights come from the whole set, and NLTK gives no statistics by segment."""
    nltk = import_extra("nltk", "metrics", "NIST")
    segments, signature = _tokenised(paired, tokeniser)
    hypotheses, references = [s[0] for s in segments], [s[1:] for s in segments]
    # NLTK divides by the number of n-grams of each order; an order without any adds nothing.
    order = min(_NIST_ORDER, max(map(len, hypotheses)))
    try:
        value = nltk.translate.nist_score.corpus_nist(references, hypotheses, order) if order else 0
    except ZeroDivisionError:  # The references have no words.
        value = 0
    signature += f"|case:mixed|n:{_NIST_ORDER}|refs:best|nltk:{nltk.__version__}"
    return Score("NIST", float(value), signature)


def meteor(paired: Paired, tokeniser: str | None) -> Score:
    """The mean over segments. Synonyms are not matched, as WordNet would have to be downloaded."""
    nltk = import_extra("nltk", "metrics", "METEOR")
    segments, signature = _tokenised(paired, tokeniser)
    language = _STEMMERS.get(primary_language(paired.language))
    stem = cache(nltk.stem.SnowballStemmer(language).stem) if language else str
    matching = {
        "stemmer": SimpleNamespace(stem=stem),
        "wordnet": SimpleNamespace(synsets=_no_synonyms),
    }
    values = [nltk.translate.meteor(texts[1:], texts[0], **matching) for texts in segments]
    statistics = np.column_stack([values, np.ones(len(values))])
    matched = f"exact+stem-{language}" if language else "exact"
    signature += f"|case:lc|match:{matched}|synonyms:no|nltk:{nltk.__version__}"
    return Score("METEOR", _mean(statistics.sum(0)), signature, {}, False, statistics, _mean)


def _no_synonyms(word: str) -> Sequence[Any]:
    return ()


def _mean(totals: Array) -> float:
    return percent(totals[0], totals[1])
