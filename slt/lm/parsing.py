"""Kernels that parse UTF-8 text. A word becomes a 64-bit digest, which is never 0."""

from typing import Any, NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.core.intrinsics import mix
from slt.core.jit import inline, kernel

_TAB, _LINE_FEED, _RETURN, _SPACE, _PLUS, _MINUS, _POINT, _ZERO = b"\t\n\r +-.0"
_E, _I, _N, _F = b"einf"
_LOWER_CASE = 0x20
_MAX_BACKOFF = 1e30  # Scores are kept in single precision.
_POWERS_OF_TEN = 10.0 ** np.arange(64)


class Entries(NamedTuple):
    """Parsed lines of an ARPA file. Scores are logs to base 10."""

    digests: Array  # uint64 [lines, order]
    log_probs: Array  # float64 [lines]
    backoffs: Array  # float64 [lines]
    spans: Array  # int64 [lines, 2]: where each line's last word starts and stops

    @classmethod
    def empty(cls, lines: int, order: int) -> "Entries":
        digests, spans = np.empty((lines, order), np.uint64), np.empty((lines, 2), np.int64)
        return cls(digests, np.empty(lines), np.empty(lines), spans)


@kernel
def parse_entries(text: Array, position: int, entries: Entries) -> tuple[int, int]:
    """Fill `entries` from `text`, which ends in a line feed, up to a line that is no n-gram.

    Blank lines are skipped. Returns the number of entries, and where the first unread line starts.
    """
    row = 0
    while position < len(text) and row < len(entries.digests):
        at = _skip_blanks(text, position)
        if text[at] != _LINE_FEED:
            entries.log_probs[row], at = _number(text, at)
            for column in range(entries.digests.shape[1]):
                start = _skip_blanks(text, at)
                entries.digests[row, column], at = _word(text, start)
                if at == start:
                    return row, position
                entries.spans[row, 0], entries.spans[row, 1] = start, at
            at = _skip_blanks(text, at)
            entries.backoffs[row] = 0
            if text[at] != _LINE_FEED:
                entries.backoffs[row], at = _number(text, at)
                at = _skip_blanks(text, at)
            valid = entries.log_probs[row] <= 0 and entries.backoffs[row] < _MAX_BACKOFF
            if not valid or text[at] != _LINE_FEED:
                return row, position
            row += 1
        position = at + 1
    return row, position


@kernel
def parse_words(text: Array, digests: Array, spans: Array, lengths: Array) -> int:
    """Find the words of `text`, which ends in a line feed. Returns their number."""
    at = line = n_words = 0
    while at < len(text):
        start = _skip_blanks(text, at)
        if text[start] == _LINE_FEED:
            at, line = start + 1, line + 1
        else:
            digests[n_words], at = _word(text, start)
            spans[n_words, 0], spans[n_words, 1] = start, at
            lengths[line] += 1
            n_words += 1
    return n_words


@inline
def _is_blank(byte: int) -> bool:
    return (byte == _SPACE) | (byte == _TAB) | (byte == _RETURN)


@inline
def _ends_field(byte: int) -> bool:
    return byte <= _SPACE and (byte == _LINE_FEED or _is_blank(byte))


@inline
def _skip_blanks(text: Array, at: int) -> int:
    while _is_blank(text[at]):
        at += 1
    return at


@inline
def _word(text: Array, at: int) -> tuple[Any, int]:
    """The digest of the field at `at`, and its end."""
    digest = np.uint64(0)
    while not _ends_field(text[at]):
        digest = mix(digest, text[at])
        at += 1
    return digest | np.uint64(1), at


@inline
def _number(text: Array, at: int) -> tuple[float, int]:
    """The value of the field at `at`, or NaN if it is no number, and where reading stopped."""
    sign, start = _sign(text, at)
    if (
        text[start] | _LOWER_CASE == _I
        and text[start + 1] | _LOWER_CASE == _N
        and text[start + 2] | _LOWER_CASE == _F
    ):
        return sign * np.inf, _word(text, start)[1]
    value, at = _digits(text, start, 0.0)
    n_digits, decimals = at - start, 0
    if text[at] == _POINT:
        value, stop = _digits(text, at + 1, value)
        decimals, at = stop - at - 1, stop
    value /= _POWERS_OF_TEN[decimals] if decimals < len(_POWERS_OF_TEN) else 10.0**decimals
    if text[at] | _LOWER_CASE == _E:
        exponent_sign, at = _sign(text, at + 1)
        exponent, at = _digits(text, at, 0.0)
        value *= 10.0 ** (exponent_sign * exponent)
    return sign * value if n_digits + decimals and _ends_field(text[at]) else np.nan, at


@inline
def _sign(text: Array, at: int) -> tuple[float, int]:
    if text[at] == _MINUS:
        return -1.0, at + 1
    return 1.0, at + (text[at] == _PLUS)


@inline
def _digits(text: Array, at: int, value: float) -> tuple[float, int]:
    """`value` with the digits at `at` appended, and their end."""
    while _ZERO <= text[at] <= _ZERO + 9:
        value = 10 * value + (text[at] - _ZERO)
        at += 1
    return value, at
