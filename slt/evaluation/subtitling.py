"""Metrics of subtitles: how many cues keep to the limits, and SubER."""

import json
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from slt.core.errors import SltError, excerpt
from slt.core.text import primary_language
from slt.evaluation.pairing import Paired
from slt.evaluation.result import Score, percent
from slt.evaluation.texts import Texts
from slt.subtitles.cue import Cue, clock, problems
from slt.subtitles.limits import Limits


def compliance(texts: Texts, limits: Limits) -> Score:
    """The share of cues within all limits, and within each."""
    files = _cues_of(texts, "subtitle compliance").values()
    cues = list(chain.from_iterable(files))
    if not cues:
        raise SltError(f"{texts.name} has no cues to check")
    kept = {
        "reading speed": sum(not cue.too_fast(limits) for cue in cues),
        "line length": sum(
            max(map(len, cue.lines), default=0) <= limits.line_length for cue in cues
        ),
        "lines": sum(len(cue.lines) <= limits.lines for cue in cues),
        "duration": sum(limits.min_duration <= cue.duration <= limits.max_duration for cue in cues),
    }
    signature = (
        f"cps:{limits.reading_speed:g}|cpl:{limits.line_length}|lines:{limits.lines}"
        f"|seconds:{limits.min_duration:g}-{limits.max_duration:g}"
    )
    good = len(cues) - sum(len(problems(file, limits)) for file in files)
    details = {name: percent(count, len(cues)) for name, count in kept.items()}
    return Score("Compliance", percent(good, len(cues)), signature, details | {"cues": len(cues)})


def suber(paired: Paired) -> Score:
    """By the `suber` program. It pins an old sacrebleu, so it cannot share our environment."""
    if len(paired.references) > 1:
        raise SltError(f"SubER takes one reference, not {len(paired.references)}")
    found, wanted = (_cues_of(t, "SubER") for t in (paired.hypotheses, paired.references[0]))
    if max(len(found), len(wanted)) > 1 and (lone := found.keys() ^ wanted.keys()):
        raise SltError(f"SubER needs each talk on both sides, but one lacks {excerpt(max(lone))}")
    if (program := shutil.which("suber")) is None:
        raise SltError("SubER needs the `suber` program: run pipx install subtitle-edit-rate")
    language = primary_language(paired.language)
    options = ["--language", language] if language in ("zh", "ja", "ko") else []
    with TemporaryDirectory() as folder:
        command = [program, "--metrics", "SubER", *options]
        for flag, files in (("-H", found), ("-R", wanted)):
            paths = [Path(folder, f"{flag[1]}{number}.srt") for number in range(len(files))]
            for path, talk in zip(paths, sorted(files), strict=True):
                path.write_text(_srt(files[talk]), encoding="utf-8")
            command += [flag, *map(str, paths)]
        run = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    try:
        value = float(json.loads(run.stdout)["SubER"])
    except (ValueError, KeyError):
        cause = (run.stderr or run.stdout).strip().rpartition("\n")[2]
        raise SltError(f"{program} gave no score, but said {excerpt(cause, 200)}") from None
    signature = f"nrefs:1|program:suber|lang:{language if options else 'any'}"
    return Score("SubER", value, signature, lower_is_better=True)


def _cues_of(texts: Texts, purpose: str) -> Mapping[str, Sequence[Cue]]:
    if texts.cues is None:
        raise SltError(f"{purpose} needs subtitles, but {texts.name} is neither SRT nor WebVTT")
    return texts.cues


def _srt(cues: Sequence[Cue]) -> str:
    shown = sorted((cue for cue in cues if cue.lines), key=lambda cue: cue.start)
    return "".join(
        "\n".join([str(n), f"{clock(cue.start, ',')} --> {clock(cue.end, ',')}", *cue.lines, "\n"])
        for n, cue in enumerate(shown, 1)
    )
