"""Reads Moses's phrase and reordering tables."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.errors import InputError, excerpt
from slt.core.executor import batched
from slt.core.files import FilePath, read_lines
from slt.core.progress import task
from slt.core.vocabulary import Vocabulary
from slt.phrases.table import LOWEST_SCORE, MAX_PHRASE_WORDS, MSD, MSLR, PhraseTable, Rows

_LINES_AT_ONCE = 20_000
_BLANKS = re.compile("[ \t]+")


def read_phrase_table(
    path: FilePath,
    score_names: Sequence[str],
    reordering_path: FilePath | None = None,
    hierarchical: bool = False,
) -> PhraseTable:
    """Words are kept as the table has them, so with Moses's escapes if it has any."""
    sources, targets = _Phrases(), _Phrases()
    scores, alignment_of, pairs = [], array("i"), array("q")
    alignments = _Alignments()
    for numbers, lines in _read_fields(path, "Reading the phrase table"):
        source_lengths = sources.add([fields[0] for fields in lines])
        target_lengths = targets.add([fields[1] for fields in lines])
        bad = (source_lengths == 0) | (
            np.maximum(source_lengths, target_lengths) > MAX_PHRASE_WORDS
        )
        _refuse(path, numbers, bad, f"a phrase must have from 1 to {MAX_PHRASE_WORDS} words")
        scores.append(_log_scores(path, numbers, [f[2] for f in lines], len(score_names)))
        patterns = alignments.add(path, numbers, [f[3] if len(f) > 3 else "" for f in lines])
        needed = np.array(alignments.extents)[patterns]
        bad = (needed[:, 0] > source_lengths) | (needed[:, 1] > target_lengths)
        _refuse(path, numbers, bad, "the word alignment points outside the phrase")
        alignment_of.extend(patterns)
        pairs.extend(map(_pair_key, lines))
    if not scores:
        raise InputError(path, "the phrase table is empty")

    width = 2 * len(MSLR if hierarchical else MSD)
    reordering_of, reorderings = np.zeros(0, np.int32), np.zeros((0, width), np.float32)
    if reordering_path is not None:
        reordering_of, reorderings = _read_reordering(reordering_path, np.array(pairs), width)
    rows = Rows(
        targets.ragged(),
        np.concatenate(scores),
        np.array(alignment_of, np.int32),
        Ragged.from_rows(alignments.links, np.uint16),
        reordering_of,
        reorderings,
    )
    return PhraseTable.build(
        sources.vocabulary, targets.vocabulary, score_names, sources.ragged(), rows, hierarchical
    )


def _read_reordering(path: FilePath, pairs: Array, width: int) -> tuple[Array, Array]:
    """`Rows.reordering_of` and `Rows.reorderings`. As in Moses, a pair that is missing scores 0."""
    numbers: defaultdict[str, int] = defaultdict(count(1).__next__)
    first_lines: dict[str, int] = {}
    keys, patterns = array("q"), array("i")
    for line_numbers, lines in _read_fields(path, "Reading the reordering table"):
        for line, fields in zip(line_numbers, lines, strict=True):
            first_lines.setdefault(fields[2], line)
        keys.extend(map(_pair_key, lines))
        patterns.extend(numbers[fields[2]] for fields in lines)
    if not keys:
        raise InputError(path, "the reordering table is empty")
    scores = _log_scores(path, list(first_lines.values()), list(first_lines), width)
    order = np.argsort(keys)
    found = order[np.searchsorted(keys, pairs, sorter=order).clip(max=len(keys) - 1)]
    pattern_of = np.where(np.array(keys)[found] == pairs, np.array(patterns)[found], 0)
    return pattern_of.astype(np.int32), np.vstack([np.zeros_like(scores[:1]), scores])


def _read_fields(path: FilePath, title: str) -> Iterator[tuple[list[int], list[list[str]]]]:
    """Batches of lines that are not blank, split into fields, after their numbers."""
    first = 1
    with task(title) as advance:
        for lines in batched(read_lines(path), _LINES_AT_ONCE):
            numbers = [number for number, line in enumerate(lines, first) if line.strip()]
            fields = [_single_spaced(lines[number - first]).split("|||", 4) for number in numbers]
            bad = np.fromiter(map(len, fields), np.int64) < 3
            _refuse(path, numbers, bad, "expected 'source ||| target ||| scores'")
            if fields:
                yield numbers, fields
            first += _LINES_AT_ONCE
            advance(len(lines))


def _single_spaced(line: str) -> str:
    return _BLANKS.sub(" ", line) if "\t" in line or "  " in line else line


def _pair_key(fields: Sequence[str]) -> int:
    return hash((fields[0].strip(" "), fields[1].strip(" ")))


def _refuse(path: FilePath, lines: Sequence[int], bad: Array, cause: str) -> None:
    if bad.any():
        raise InputError(path, cause, lines[int(bad.argmax())])


def _log_scores(path: FilePath, lines: Sequence[int], texts: Sequence[str], width: int) -> Array:
    """The logs of `width` probabilities in each text."""
    scores = _probabilities(texts, width)
    if scores is None:
        bad = next(i for i, text in enumerate(texts) if _probabilities([text], width) is None)
        cause = f"expected {width} probabilities, found {excerpt(texts[bad].strip())}"
        raise InputError(path, cause, lines[bad])
    with np.errstate(divide="ignore"):
        return np.maximum(np.log(scores), LOWEST_SCORE).astype(np.float32)


def _probabilities(texts: Sequence[str], width: int) -> Array | None:
    if not all(map(str.strip, texts)):
        return None
    try:
        scores = np.loadtxt(texts, ndmin=2, comments=None)
    except ValueError:
        return None
    valid = scores.shape == (len(texts), width) and (np.isfinite(scores) & (scores >= 0)).all()
    return scores if valid else None


class _Phrases:
    def __init__(self) -> None:
        self.vocabulary = Vocabulary()
        self._parts: list[Ragged] = []

    def add(self, texts: Sequence[str]) -> Array:
        """Add a phrase for each text, and return their lengths."""
        # Only ASCII spaces part words: Moses keeps a no-break space inside one.
        phrases = [[word for word in text.split(" ") if word] for text in texts]
        self._parts.append(self.vocabulary.add_sentences(phrases))
        return self._parts[-1].lengths

    def ragged(self) -> Ragged:
        lengths = np.concatenate([part.lengths for part in self._parts])
        return Ragged(offsets_of(lengths), np.concatenate([part.values for part in self._parts]))


class _Alignments:
    """The distinct word alignments."""

    def __init__(self) -> None:
        self.links: list[list[int]] = []
        self.extents: list[tuple[int, int]] = []  # the source and target words that each needs
        self._numbers: dict[str, int] = {}

    def add(self, path: FilePath, lines: Sequence[int], texts: list[str]) -> list[int]:
        for text in dict.fromkeys(texts):
            if text in self._numbers:
                continue
            points = [point.partition("-") for point in text.split()]
            if not all(s.isdecimal() and t.isdecimal() and len(s + t) < 9 for s, _, t in points):
                cause = f"expected an alignment such as '0-0 1-2', found {excerpt(text.strip())}"
                raise InputError(path, cause, lines[texts.index(text)])
            pairs = sorted({(int(source), int(target)) for source, _, target in points})
            self._numbers[text] = len(self.links)
            self.links.append([source << 8 | target for source, target in pairs])
            self.extents.append(
                (
                    max((s + 1 for s, _ in pairs), default=0),
                    max((t + 1 for _, t in pairs), default=0),
                )
            )
        return list(map(self._numbers.__getitem__, texts))
