"""Moses's n-best lists: `number ||| translation ||| features ||| score`."""

from typing import IO

from slt.export.content import Content


def write(content: Content, file: IO[str]) -> None:
    for number, segment in enumerate(content.segments):
        for entry in (segment, *segment.alternatives):
            text = entry.translation.replace("|", "&#124;")  # Moses's escape for its separator
            features = " ".join(f"{name}= {value:g}" for name, value in entry.features.items())
            file.write(f"{number} ||| {text} ||| {features} ||| {entry.score:.6f}\n")
