"""Kaldi's confusion networks: `key [ id posterior id posterior ] [ ... ]` on each line."""

import re
from collections.abc import Iterator
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from slt.asr_nbest.folders import file_named
from slt.asr_nbest.graphs import network
from slt.asr_nbest.scores import Scale
from slt.asr_nbest.source import Source
from slt.asr_nbest.toolkits.fields import NUMBER, mostly, numbers
from slt.asr_nbest.toolkits.kaldi_costs import frame_shift
from slt.asr_nbest.toolkits.symbols import Symbols
from slt.core.errors import excerpt
from slt.core.lattice import Lattice
from slt.lattices.build import LatticeError

_LIKE_SAUSAGE = re.compile(rf"\S++\s++\[\s++\S++\s++{NUMBER}\s++(?:\]|\S++\s++{NUMBER})")


def matches(source: Source) -> bool:
    lines = [line for line in source.sample if len(line.split(None, 1)) > 1]
    return mostly(_LIKE_SAUSAGE.match, lines) or any(map(_LIKE_SAUSAGE.match, lines[:1]))


def read(source: Source) -> Iterator[Lattice]:
    source.note("Scores are the posteriors in each bin.")
    symbols, scale, times = Symbols(source), Scale(source, logs=False), _times(source)
    for line, (key, *tokens) in source.rows():
        try:
            sizes, pairs = _bins(tokens)
            words = symbols.words(pairs[::2])
            logs = scale.convert(pairs[1::2], lambda _: line)  # noqa: B023
            fields = _timing(source, times.get(key), sizes, words) if times and sizes else {}
            yield network(source, words, sizes, logs, id=key, **fields)
        except LatticeError as error:
            raise source.error(f"in {excerpt(key)}, {error}", line) from None


def _bins(tokens: list[str]) -> tuple[list[int], list[str]]:
    """The size of each bin, and the words and posteriors of all in turn."""
    sizes, pairs, start = [], [], 0
    while start < len(tokens):
        try:
            end = tokens.index("]", start)
        except ValueError:
            raise LatticeError("a bin has no closing bracket; the line may be cut short") from None
        if tokens[start] != "[" or (end - start) % 2 == 0 or end == start + 1:
            found = excerpt(" ".join(tokens[start : end + 1]))
            raise LatticeError(f"expected a bin such as [ 12 0.9 0 0.1 ] but found {found}")
        sizes.append((end - start) // 2)
        pairs += tokens[start + 1 : end]
        start = end + 1
    return sizes, pairs


def _times(source: Source) -> dict[str, str]:
    path = source.options.times
    if path is None and source.path != "-":
        stem = Path(Path(source.path).name.removesuffix(".gz")).stem
        path = file_named(source.folder, f"{stem}.times")
    if path is None:
        return {}
    source.note(f"Times were read from {Path(path).name}.")
    with source.companion(path) as file:
        return {key: " ".join(rest) for _, (key, *rest) in file.rows(held=True)}


def _timing(source: Source, text: str | None, sizes: list[int], words: list[str]) -> dict[str, Any]:
    if text is None:
        raise LatticeError("the file of times has no line for this key; name the right --times")
    shift = frame_shift(source)
    times = [round(shift * frame, 4) for frame in numbers(text.replace(";", " ").split(), "time")]
    spans: list[Any] = list(zip(times[::2], times[1::2], strict=False))
    if len(spans) != len(sizes):  # With --one-best-times, only bins led by a word have one.
        first, spoken = 0, []
        for size in sizes:
            spoken.append(bool(words[first]))
            first += size
        if sum(spoken) != len(spans):
            raise LatticeError(f"there are {len(sizes)} bins but {len(spans)} times; see --times")
        given = iter(spans)
        spans = [next(given) if is_word else (None, None) for is_word in spoken]
    starts, ends = zip(*chain.from_iterable(map(repeat, spans, sizes)), strict=True)
    start, end = min(times, default=None), max(times, default=None)
    return {"starts": list(starts), "ends": list(ends), "start": start, "end": end}
