"""The results, as Markdown (which also suits a terminal) and as CSV."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

from slt.evaluation.bootstrap import LEVEL, SAMPLES, Comparison
from slt.model.glossary import as_cell

_MARKUP = re.compile(r"[\\`*_\[\]<>&~$|!]")
_CSV_HEAD = "set system input metric score low high difference p failed signature"


@dataclass(frozen=True)
class Result:
    """One system on one input of one set, under one metric."""

    set: str
    system: str
    input: str
    metric: str
    value: float
    signature: str
    is_baseline: bool
    comparison: Comparison | None
    """None for a metric that cannot be resampled."""
    failed: int
    """How many segments were scored as empty, because they could not be translated."""


def as_table(results: Sequence[Result], markdown: bool = False) -> str:
    """A row for each set, system and metric, and a column for each input."""
    if not results:
        return "No set has references, so nothing was scored.\n"
    inputs = list(dict.fromkeys(result.input for result in results))
    cells: dict[tuple[str, ...], dict[str, str]] = {}
    for one in results:
        cells.setdefault((one.set, one.system, one.metric), {})[one.input] = _cell(one)
    rows = [["Set", "System", "Metric", *inputs]]
    rows += [[*names, *(own.get(name, "") for name in inputs)] for names, own in cells.items()]
    if markdown:
        rows = [[_MARKUP.sub(r"\\\g<0>", cell) for cell in row] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    padded = (map(str.ljust, row, widths) for row in rows)
    lines = [f"| {' | '.join(row)} |" if markdown else "  ".join(row).rstrip() for row in padded]
    legend = (
        f"† differs from the set's baseline (paired bootstrap, {SAMPLES:,} samples, p < {LEVEL})."
    )
    signatures = dict.fromkeys(f"{one.metric}: `{one.signature}`" for one in results)
    return "\n".join([*lines, "", legend, "", *(f"- {line}" for line in signatures), ""])


def _cell(result: Result) -> str:
    notes = ["baseline"] * result.is_baseline + [f"{result.failed} failed"] * bool(result.failed)
    mark = "†" if result.comparison and result.comparison.significant else ""
    return f"{result.value:.2f}{mark}" + f" ({', '.join(notes)})" * bool(notes)


def as_csv(results: Sequence[Result]) -> str:
    """A row for each result. No name becomes a spreadsheet's formula."""
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_CSV_HEAD.split())
    for one in results:
        figures: list[float | None] = [one.value, None, None, None, None]
        if test := one.comparison:
            difference = test.difference.value if test.difference else None
            figures[1:] = test.score.low, test.score.high, difference, test.p_value
        names = map(as_cell, (one.set, one.system, one.input, one.metric))
        rounded = (None if figure is None else round(figure, 4) for figure in figures)
        writer.writerow([*names, *rounded, one.failed, one.signature])
    return "\ufeff" + file.getvalue()  # Excel needs the mark to see UTF-8.
