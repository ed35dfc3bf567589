"""Plain text: a line for each segment, empty ones too."""

from collections.abc import Iterable
from typing import IO

from slt.core.document import Segment


def write(segments: Iterable[Segment], file: IO[str]) -> None:
    file.writelines(f"{segment.translation}\n" for segment in segments)
