"""Scores of a system's output, each with a signature that says how it was taken."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version

from slt.core import text
from slt.core.document import Document
from slt.core.errors import SltError
from slt.core.files import FilePath
from slt.core.lattice import Recording
from slt.evaluation import standard, subtitling, words
from slt.evaluation.pairing import Paired, pair
from slt.evaluation.reading import read_texts, texts_of_lattices
from slt.evaluation.result import Score
from slt.evaluation.texts import Texts
from slt.subtitles.limits import Limits

Scorable = FilePath | Sequence[str] | Mapping[str, str] | Texts | Document | Recording
"""A file, the lines themselves, the whole text of each talk by its id, or one of our records."""

DEFAULT_METRICS = ("bleu", "chrf")
ALL_METRICS = (
    *("bleu", "chrf", "ter", "nist", "meteor"),
    *("wer", "oracle", "punctuation", "case"),
    *("compliance", "suber"),
)
OF_SUBTITLES = ("compliance", "suber")
"""These read the cues as they are, whatever their segments."""


def score(
    hypotheses: Scorable,
    references: Sequence[Scorable] | FilePath = (),
    *,
    metrics: Sequence[str] = DEFAULT_METRICS,
    bare: bool = False,
    resegment: bool = False,
    language: str = "",
    one_talk: bool = False,
    remove_brackets: bool = False,
    tokeniser: str | None = None,
    limits: Limits | None = None,
) -> list[Score]:
    """A score for each of `metrics`, in their order. `references` has an entry for each translator.

    `bare` takes case and punctuation from both sides, and `remove_brackets` the likes of
    "(Applause)". `resegment` first cuts the hypotheses to the first reference, talk by talk.
    """
    if isinstance(references, str | os.PathLike | Texts):
        references = [references]
    found = as_texts(hypotheses, "the translation")
    wanted = [as_texts(one, f"reference {n}") for n, one in enumerate(references, 1)]
    language = language or getattr(hypotheses, "target_language", "")
    if not needs_segments(metrics):
        paired = Paired(found, wanted, language)
    else:
        paired = pair(
            found,
            wanted,
            resegment=resegment,
            one_talk=one_talk,
            language=language,
            remove_brackets=remove_brackets,
        )
    return score_paired(paired, metrics, bare=bare, tokeniser=tokeniser, limits=limits)


def as_texts(given: Scorable, name: str) -> Texts:
    """`name` is for messages, where what is given has none."""
    if isinstance(given, Texts):
        return replace(given, name=given.name or name)
    if isinstance(given, str | os.PathLike):
        return read_texts(given)
    if isinstance(given, Recording):
        return texts_of_lattices(given.segments, given.name or name)
    if isinstance(given, Document):
        sources = texts_of_lattices([segment.source for segment in given], name)
        return replace(sources, lines=[segment.translation for segment in given], lattices=None)
    if isinstance(given, Mapping):
        return Texts(list(given.values()), name, list(given))
    return Texts(list(given), name)


def metric_names(metrics: Sequence[str]) -> list[str]:
    """Checked, and each once. They may have capitals, and commas between them."""
    joined = metrics if isinstance(metrics, str) else " ".join(metrics)
    names = list(dict.fromkeys(joined.lower().replace(",", " ").split()))
    for name in names or [""]:
        if name not in ALL_METRICS:
            raise SltError(f"there is no metric {name!r}; choose from {', '.join(ALL_METRICS)}")
    return names


def needs_segments(metrics: Sequence[str]) -> bool:
    return not set(metric_names(metrics)) <= set(OF_SUBTITLES)


def score_paired(
    paired: Paired,
    metrics: Sequence[str] = DEFAULT_METRICS,
    *,
    bare: bool = False,
    tokeniser: str | None = None,
    limits: Limits | None = None,
) -> list[Score]:
    """`score`, for texts that `pair` has matched."""
    names = metric_names(metrics)
    if not paired.references and names != ["compliance"]:
        raise SltError("give at least one reference, with --ref; only compliance needs none")
    compared = stripped(paired) if bare else paired
    limits = limits or Limits.for_language(paired.language)
    scorers: dict[str, tuple[Callable[[], Score], bool | None]] = {  # and whether it sees bare text
        "bleu": (lambda: standard.bleu(compared, tokeniser), bare),
        "chrf": (lambda: standard.chrf(compared), bare),
        "ter": (lambda: standard.ter(compared), bare),
        "nist": (lambda: standard.nist(compared, tokeniser), bare),
        "meteor": (lambda: standard.meteor(compared, tokeniser), bare),
        "wer": (lambda: words.wer(paired), True),
        "oracle": (lambda: words.oracle_wer(paired), True),
        "punctuation": (lambda: words.punctuation(paired), False),
        "case": (lambda: words.case_errors(paired), False),
        "compliance": (lambda: subtitling.compliance(paired.hypotheses, limits), None),
        "suber": (lambda: subtitling.suber(paired), None),
    }
    return [_signed(scorers[name][0](), paired, scorers[name][1]) for name in names]


def stripped(paired: Paired) -> Paired:
    """Without case or punctuation."""
    hypotheses, *references = (
        replace(texts, lines=[" ".join(text.bare(line)) for line in texts.lines])
        for texts in (paired.hypotheses, *paired.references)
    )
    return replace(paired, hypotheses=hypotheses, references=references)


def _signed(result: Score, paired: Paired, bare: bool | None) -> Score:
    """Add to a metric's own signature what was done to the text before it."""
    fields = [result.signature]
    if bare is not None:
        fields += [
            f"text:{'bare' if bare else 'nfc'}",
            f"brackets:{'removed' if paired.removed_brackets else 'kept'}",
            f"reseg:{paired.resegmented}",
        ]
    return replace(result, signature="|".join([*fields, f"slt:{version('slt')}"]))
