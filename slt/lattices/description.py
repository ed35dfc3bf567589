"""The facts about a recording that a user would ask for."""

from typing import Any

from slt.core.lattice import ARC_DETAILS, Lattice, Recording, Seconds
from slt.lattices.paths import best_path


def describe_recording(recording: Recording) -> dict[str, Any]:
    """JSON values. Density is the words on all arcs for each word of the best path."""
    words = sum(bool(one.words[arc]) for one in recording for arc in best_path(one))
    arcs = sum(sum(map(bool, one.words)) for one in recording)
    given = {
        name: any(value is not None for one in recording for value in getattr(one, name) or ())
        for name in ARC_DETAILS
    }
    return {
        "format": recording.format,
        "segments": len(recording),
        "empty_segments": sum(not any(one.words) for one in recording),
        "segments_with_alternatives": sum(not one.is_linear for one in recording),
        "talks": len({one.talk for one in recording}),
        "duration_seconds": _duration(recording),
        "words": words,
        "density": round(arcs / words, 2) if words else None,
        "word_times": given["starts"],
        "confidences": given["confidences"],
        "speakers": len({name for one in recording for name in one.speakers or ()} - {None}),
        "notes": list(recording.notes),
    }


def _duration(recording: Recording) -> Seconds | None:
    """From first to last time. Where a talk or the clock starts anew, the stretches add up."""
    stretches: list[list[Seconds]] = []  # first and last time
    talk = None
    for lattice in recording:
        if times := _times(lattice):
            start, end = min(times), max(times)
            if not stretches or lattice.talk != talk or _restarts(stretches[-1], start, lattice):
                stretches.append([start, end])
            stretches[-1] = [min(stretches[-1][0], start), max(stretches[-1][1], end)]
            talk = lattice.talk
    return round(sum(end - start for start, end in stretches), 2) if stretches else None


def _restarts(stretch: list[Seconds], start: Seconds, lattice: Lattice) -> bool:
    """Utterances that are timed each by itself all begin within the first second."""
    return lattice.talk is None and start < 1.0 and start < stretch[1] - 0.5


def _times(lattice: Lattice) -> list[Seconds]:
    times = [lattice.start, lattice.end, *(lattice.starts or ()), *(lattice.ends or ())]
    return [time for time in times if time is not None]
