"""The text after each stage, with what that stage restored marked."""

from collections.abc import Sequence

from slt.review.inspection import Stage
from slt_gui.inspector.entries import Entry


def stage_entries(stages: Sequence[Stage]) -> list[Entry]:
    return list(map(_entry, stages))


def _entry(stage: Stage) -> Entry:
    marked, start = [], 0
    for token in stage.tokens:
        end = start + len(token.text)
        if token.recased:
            marked.append((start, end))
        if token.mark:
            marked.append((end, end + len(token.mark)))
        start = end + len(token.mark) + 1
    hint = "Restored marks and case are underlined." if marked else ""
    return Entry(stage.text, marked, stage.name.capitalize(), hint=hint)
