"""What a subtitle must keep to."""

from dataclasses import dataclass
from typing import Any

from slt.core.errors import SltError
from slt.core.text import primary_language

_BY_LANGUAGE: dict[str, dict[str, Any]] = {
    "zh": {"line_length": 16, "reading_speed": 9.0},
    "yue": {"line_length": 16, "reading_speed": 9.0},
    "ja": {"line_length": 13, "reading_speed": 4.0},
}
_RANGES = {
    "lines": (1, 10),
    "line_length": (4, 500),
    "reading_speed": (1, 1000),
    "min_duration": (0, 60),
    "max_duration": (0.1, 3600),
    "gap": (0, 1),
    "long_pause": (0.1, 3600),
    "shorten": (0, 100),
}


@dataclass(frozen=True)
class Limits:
    """Times are in seconds. Spaces and marks count as characters."""

    lines: int = 2
    line_length: int = 42
    reading_speed: float = 21.0
    """Characters a second."""
    min_duration: float = 1.0
    max_duration: float = 7.0
    gap: float = 0.0
    """Left between two cues."""
    long_pause: float = 2.0
    """No cue spans a silence of this length."""
    shorten: float = 0.5
    """The score that may be given up for a translation that can be read in time. 0 keeps all."""

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            value, words = getattr(self, name), name.replace("_", " ")
            if not least <= value <= most:
                raise SltError(f"subtitles: {words} must be from {least} to {most}, not {value:g}")
            if name in ("lines", "line_length") and not isinstance(value, int):
                raise SltError(f"subtitles: {words} must be a whole number, not {value}")
        if self.min_duration > self.max_duration:
            raise SltError(
                f"subtitles: the min duration ({self.min_duration:g} s) is above "
                f"the max duration ({self.max_duration:g} s); change one of them"
            )

    @classmethod
    def for_language(cls, language: str, **changes: Any) -> "Limits":
        """The usual limits of a language. A change that is None is left out."""
        given = {name: value for name, value in changes.items() if value is not None}
        return cls(**(_BY_LANGUAGE.get(primary_language(language), {}) | given))
