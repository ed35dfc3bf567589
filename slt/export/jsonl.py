"""JSON Lines: an object for each segment."""

import json
from collections.abc import Iterable
from typing import IO, Any

from slt.core.document import Segment


def write(segments: Iterable[Segment], file: IO[str]) -> None:
    for segment in segments:
        fields = {"id": segment.id, "start": segment.start, "end": segment.end}
        alternatives = {"alternatives": list(map(_translation, segment.alternatives))}
        print(
            json.dumps(fields | _translation(segment) | alternatives, ensure_ascii=False), file=file
        )


def _translation(segment: Segment) -> dict[str, Any]:
    return {
        "source": segment.source_text,
        "translation": segment.translation,
        "score": round(segment.score, 6),
        "features": {name: round(value, 6) for name, value in segment.features.items()},
        "source_words": list(segment.source.words),
        "words": segment.words,
        "alignment": segment.alignment,
    }
