"""Plain text: a line for each segment, empty ones too."""

from typing import IO

from slt.export.content import Content


def write(content: Content, file: IO[str]) -> None:
    file.writelines(f"{segment.translation}\n" for segment in content.segments)
