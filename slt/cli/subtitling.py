"""The options of subtitles, and what is said about the result."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from slt.core.progress import log

if TYPE_CHECKING:
    from slt.export.registry import Report


def _limit(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=f"Subtitles: {help}")


Lines = Annotated[int | None, _limit("N", "the most lines in a cue; by default 2.")]
LineLength = Annotated[int | None, _limit("N", "characters a line; 42, Chinese 16, Japanese 13.")]
ReadingSpeed = Annotated[
    float | None, _limit("X", "characters a second; 21, Chinese 9, Japanese 4.")
]
MinDuration = Annotated[float | None, _limit("SECONDS", "the shortest cue; by default 1.")]
MaxDuration = Annotated[float | None, _limit("SECONDS", "the longest cue; by default 7.")]
Gap = Annotated[float | None, _limit("SECONDS", "left between cues; by default 0.")]
LongPause = Annotated[float | None, _limit("SECONDS", "a silence that no cue spans; by default 2.")]
Shorten = Annotated[
    float | None,
    _limit("X", "the score to give up for a shorter translation; by default 0.5."),
]
KeepCues = Annotated[
    bool, Option("--keep-cues", help="Subtitles: keep the input's own cues and times.")
]


def tell(report: "Report", path: str) -> None:
    if not report.cues:
        return
    facts = [f"{len(report.cues):,} cue{'s' * (len(report.cues) > 1)}"]
    if report.shortened:
        facts.append(f"a shorter translation for {report.shortened:,} of the sentences")
    facts.append(
        f"{len(report.problems):,} beyond the limits:" if report.problems else "all comply"
    )
    heading = f"{'Subtitles' if path == '-' else path}: {', '.join(facts)}"
    log.info("\n  ".join([heading, *map(str, report.problems)]))
