"""Errors that a user can mend. The command line shows them as one message, with no traceback."""

from os import PathLike


class SltError(Exception):
    """A mistake in what the user gave us. The message says what was found and what to do."""


class InputError(SltError):
    """A file that cannot be read as what it should be."""

    def __init__(self, path: str | PathLike[str], cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = str(path), cause, line

    def __str__(self) -> str:
        name = "standard input" if self.path == "-" else self.path
        place = name if self.line is None else f"{name}, line {self.line}"
        return f"{place}: {self.cause}"


class ModelError(SltError):
    """A model folder that is missing, damaged, too new or lacks what was asked of it."""


def check_range(name: str, value: float, least: float, most: float | None = None) -> None:
    """Refuse a setting that is outside its range, or not a number at all."""
    if not (least <= value and (most is None or value <= most)):
        allowed = f"{least} or more" if most is None else f"from {least} to {most}"
        raise SltError(f"{name} must be {allowed}, not {value}")


def excerpt(text: str, limit: int = 40) -> str:
    """Quote the start of a user's text for a message, with control characters escaped."""
    return repr(text if len(text) <= limit else text[:limit] + "…")
