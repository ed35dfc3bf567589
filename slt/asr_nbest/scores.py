"""Scores that come as probabilities or as natural logs, with nothing to mark the difference."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from math import exp, inf, isfinite, isnan, log

from slt.asr_nbest.source import Source
from slt.core.errors import excerpt

FLOOR = -100.0
"""The log of a probability of zero, as in Moses."""

_SMALLEST = exp(FLOOR)
_NOISE = 1e-4  # Rounding can leave a score this far on the wrong side of zero.
_LARGEST_PROBABILITY = 1.01


def tell_scale(source: Source, scores_in: Callable[[str], Iterable[str]]) -> "Scale":
    """The scale that the user named, or else that of all the `scores_in` the blocks of a file."""
    if source.options.scores:
        source.note(f"Scores were read as {source.options.scores}, as asked.")
        return Scale(source, logs=source.options.scores == "logs")
    positive = False
    for block in source.preview():
        for score in map(number_or_nan, set(scores_in(block))):
            if score < -_NOISE:
                source.note("Scores were read as natural logs, since some are negative.")
                return Scale(source, logs=True)
            positive |= score > _NOISE
    if positive:
        source.note("Scores were read as probabilities, since none is negative.")
    else:
        source.note("Scores were read as natural logs, since all are zero.")
    return Scale(source, logs=not positive)


def number_or_nan(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return float("nan")


class Scale:
    """Turns the scores of a file into finite natural logs."""

    def __init__(self, source: Source, logs: bool, counts: bool = False) -> None:
        """With `counts`, probabilities may be above one."""
        self._source, self._logs = source, logs
        self._largest = inf if counts or source.options.scores else _LARGEST_PROBABILITY

    def convert(self, texts: Sequence[str], line_of: Callable[[int], int]) -> list[float]:
        """`line_of(i)` is the line on which `texts[i]` stands, should it be at fault."""
        with suppress(ValueError):
            scores = list(map(float, texts))
            if isfinite(sum(scores)):
                if self._logs:
                    return scores
                if min(scores) > _SMALLEST and max(scores) <= self._largest:
                    return list(map(log, scores))
        return [self._convert_one(text, line_of, index) for index, text in enumerate(texts)]

    def _convert_one(self, text: str, line_of: Callable[[int], int], index: int) -> float:
        score = number_or_nan(text)
        if isnan(score) or score == inf:
            cause = "is not a number such as 0.25 or -1.5"
        elif self._logs:
            return FLOOR if score == -inf else score
        elif score < -_NOISE:
            cause = "is negative, so it is no probability; for logs, pass --scores logs"
        elif score > self._largest:
            cause = "is above 1, yet no score is negative; pass --scores probabilities or logs"
        else:
            return log(score) if score > _SMALLEST else FLOOR
        raise self._source.error(f"the score {excerpt(text.strip())} {cause}", line_of(index))
