"""The n-best lists. In each entry, the words that differ from the text in use are marked."""

from collections.abc import Sequence

from slt.review.inspection import Alternative, Inspection, differences
from slt_gui.inspector.drawn import percent
from slt_gui.inspector.entries import Entry


def heard_entries(inspection: Inspection) -> list[Entry]:
    return [
        Entry(
            one.text,
            differences(one.text, inspection.row.source).text,
            figure=percent(one.posterior),
            in_use=one.chosen,
        )
        for one in inspection.heard
    ]


def translation_entries(alternatives: Sequence[Alternative], text: str) -> list[Entry]:
    """Scores are given as the distance from the best, since alone they mean nothing."""
    return [
        Entry(
            one.text,
            differences(one.text, text).text,
            figure=f"−{alternatives[0].score - one.score:.2f}" if rank else "best",
            in_use=one.text == text,
            hint=f"From: {one.source}",
        )
        for rank, one in enumerate(alternatives)
    ]
