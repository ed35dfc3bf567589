"""JSON Lines: an object for each segment."""

import json
from typing import IO, Any

from slt.core.document import Segment
from slt.export.content import Content, flags_of


def write(content: Content, file: IO[str]) -> None:
    for segment in content.segments:
        fields = {
            "id": segment.id,
            "talk": segment.source.talk,
            "start": segment.start,
            "end": segment.end,
        }
        confidence = None if segment.confidence is None else round(segment.confidence, 4)
        doubts = {"confidence": confidence, "flags": flags_of(segment)}
        alternatives = {"alternatives": list(map(_translation, segment.alternatives))}
        print(
            json.dumps(fields | _translation(segment) | doubts | alternatives, ensure_ascii=False),
            file=file,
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
