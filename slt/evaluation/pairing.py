"""Gives each segment of the references its line of a system's output."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

from slt.core.errors import SltError, excerpt
from slt.core.progress import log
from slt.evaluation.resegment import resegment, resegment_talks
from slt.evaluation.texts import Texts, blank_ending
from slt.subtitles.pieces import is_unspaced, join_texts

# Brackets that touch a word, as in `f(x)` and `Lehrer(innen)`, are part of it.
_BRACKETED = re.compile(
    r"(?<!\w)(?:\([^()]{1,60}\)|\[[^\[\]]{1,60}\])(?!\w)|（[^（）]{1,60}）|【[^【】]{1,60}】|[♩-♬]"
)
_KANA = re.compile("[ぁ-ヿ]")


@dataclass(frozen=True)
class Paired:
    """Texts of equal length, in the order of the first reference."""

    hypotheses: Texts
    references: Sequence[Texts]
    language: str = ""
    resegmented: str = "no"
    """`no`, `by-talk` or `whole`."""
    removed_brackets: bool = False

    def __len__(self) -> int:
        return len(self.hypotheses)

    @property
    def talks(self) -> Sequence[str] | None:
        return next((t.talks for t in (*self.references, self.hypotheses) if t.talks), None)


def pair(
    hypotheses: Texts,
    references: Sequence[Texts],
    *,
    resegment: bool = False,
    one_talk: bool = False,
    language: str = "",
    remove_brackets: bool = False,
) -> Paired:
    """With `resegment`, the output is cut to the first reference; `one_talk` then ignores ids."""
    hypotheses, *references = (
        _cleaned(texts, remove_brackets) for texts in (hypotheses, *references)
    )
    if not references:
        return Paired(hypotheses, [], language, "no", remove_brackets)
    first, how = references[0], "no"
    if not len(first):
        raise SltError(f"{first.name} is empty, so there is nothing to score against")
    language = language or _unspaced_language(first)
    references = [first, *(in_order_of(first, other) for other in references[1:])]
    if resegment:
        hypotheses, how = cut_to(first, hypotheses, language, one_talk)
    else:
        hypotheses = in_order_of(first, hypotheses, "; or cut the output to fit with --resegment")
    return Paired(hypotheses, references, language, how, remove_brackets)


def _unspaced_language(reference: Texts) -> str:
    """Chinese or Japanese, if that is what it mostly is: split at spaces, they score nonsense."""
    letters = "".join(filter(str.isalpha, "".join(reference.lines[:200])[:2000]))
    if 2 * sum(map(is_unspaced, letters)) <= len(letters):
        return ""
    language = "ja" if 10 * len(_KANA.findall(letters)) > len(letters) else "zh"
    log.info(f"From its script, {reference.name} is taken to be in the language {language}.")
    return language


def _cleaned(texts: Texts, remove_brackets: bool) -> Texts:
    lines = [unicodedata.normalize("NFC", line) for line in texts.lines]
    if remove_brackets:
        lines = [" ".join(_BRACKETED.sub("", line).split()) for line in lines]
    return replace(texts, lines=lines)


def in_order_of(reference: Texts, texts: Texts, advice: str = "") -> Texts:
    """Matched by talk and id where both sides have them, and otherwise line by line."""
    wanted, given = reference.rows_by_talk(), texts.rows_by_talk()
    if not wanted or not given or (len(given) == 1 and given.keys().isdisjoint(wanted)):
        wanted, given = {"": list(range(len(reference)))}, {"": list(range(len(texts)))}
    else:
        _check_talks(texts, reference)
    order = [0] * len(reference)
    for talk, rows in wanted.items():
        own, where = given[talk], f" in talk {excerpt(talk)}" if talk else ""
        _check_counts(texts, len(own), reference, len(rows), where, advice)
        if texts.ids and reference.ids:
            by_id, ids = {texts.ids[row]: row for row in own}, [reference.ids[row] for row in rows]
            if len(by_id) == len(own) and by_id.keys() == set(ids):
                own = [by_id[id] for id in ids]
        for row, place in zip(rows, own, strict=True):
            order[row] = place
    return texts.take(order)


def _check_counts(
    texts: Texts, found: int, reference: Texts, wanted: int, place: str, advice: str
) -> None:
    if found != wanted:
        advice = (not place and blank_ending(texts, reference)) or advice
        raise SltError(
            f"{texts.name} has {found:,} segment{'s' * (found != 1)}{place}, but {reference.name} "
            f"has {wanted:,}; they need the same segments in the same order{advice}"
        )


def _check_talks(texts: Texts, reference: Texts) -> None:
    for has, lacks in ((reference, texts), (texts, reference)):
        known = set(lacks.talks or ())
        if missing := [talk for talk in has.rows_by_talk() if talk not in known]:
            more = f" and {len(missing) - 1:,} more" * (len(missing) > 1)
            raise SltError(
                f"{has.name} has the talk {excerpt(missing[0])}{more}, but {lacks.name} does not; "
                f"its talks have ids such as {excerpt(min(known))}"
            )


def cut_to(reference: Texts, texts: Texts, language: str, one_talk: bool) -> tuple[Texts, str]:
    """The text in the reference's segments, and whether it was cut `by-talk` or `whole`."""
    wanted, given = reference.rows_by_talk(), texts.rows_by_talk()
    if one_talk or (len(wanted) <= 1 and len(given) <= 1):
        if not (one_talk or wanted or given) and len(texts) > 1 and not texts.cues:
            log.info(f"With no talk ids, {texts.name} is cut as one talk, in the order given.")
        lines, how = resegment(join_texts(texts.lines), reference.lines, language), "whole"
    elif reference.talks and given:
        _check_talks(texts, reference)
        talks = {talk: join_texts(texts.take(rows).lines) for talk, rows in given.items()}
        lines, how = resegment_talks(talks, reference.lines, reference.talks, language), "by-talk"
    else:
        has, lacks, option = (texts, reference, "--ref-talks")
        if wanted:
            has, lacks, option = (reference, texts, "--talks")
        raise SltError(
            f"{has.name} holds {len(wanted or given):,} talks, but {lacks.name} does not say which "
            f"talk each line is from; give a file of their ids with {option}, or pass --one-talk "
            "if both have the talks in the same order"
        )
    return Texts(lines, texts.name, reference.talks, reference.ids, cues=texts.cues), how
