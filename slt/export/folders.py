"""The lectures in a folder, and where the output of each goes."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from slt.asr_nbest.folders import files_in, natural_order
from slt.asr_nbest.registry import ReadOptions, read_segments
from slt.core.errors import InputError, SltError
from slt.core.files import FilePath, is_audio_or_video
from slt.export.destinations import check_distinct, check_no_input_among, destinations
from slt.export.registry import ENDINGS, Writer, endings_of

_ESPNET_PART = re.compile(r"\d+best_recog|output\.\d+|logdir")
_NO_TRANSCRIPTS = {".jpg", ".jpeg", ".png", ".gif", ".bmp", ".tif", ".tiff", ".svg", ".webp"}
_NO_TRANSCRIPTS |= {".heic", ".avif", ".ico", ".ttf", ".otf", ".woff", ".woff2", ".lnk", ".url"}
_NO_TRANSCRIPTS |= {".pdf", ".ppt", ".pptx", ".key", ".odp", ".doc", ".sltreview"}
_NO_TRANSCRIPTS |= {".docx", ".xlsx", ".zip", ".md", ".html", ".tmx", ".xlf"}


def plan(
    inputs: Sequence[str],
    output: str,
    language: str,
    writer: Writer,
    reading: ReadOptions,
    others: Sequence[FilePath] = (),
) -> list[tuple[str, str]]:
    """Each input, with a folder's lectures in its place, and the file that it is written to.

    Outputs are named `NAME.LANGUAGE.ENDING`. `others` are further files that the command uses:
    they are neither taken for lectures nor overwritten.
    """
    others = [*others, *filter(None, (reading.words, reading.times, reading.transcript))]
    folders = [path for path in inputs if _holds_lectures(path, reading, _names_a_file(output))]
    check_not_one_file(output, bool(folders or inputs[1:]))

    named = [path for path in inputs if path not in folders]
    groups = [(named, _inside(output, "") if folders else output)] if named else []
    skipped = {Path(path).resolve() for path in (*others, output)}
    for folder in map(Path, folders):
        found = list(_lectures(folder, language, reading, skipped))
        if not found:
            raise InputError(folder, "this folder holds no recogniser output to translate")
        root = Path(folder.resolve().name) if folders[1:] else Path()
        groups += [(paths, _inside(output, root / at.relative_to(folder))) for at, paths in found]

    ending = f".{language}{writer.ending}"
    jobs = [
        job
        for paths, to in groups
        for job in zip(paths, destinations(paths, to, ending), strict=True)
    ]
    check_no_input_among([path for _, path in jobs], [*(path for path, _ in jobs), *others])
    check_distinct(jobs)
    if output == "-" and jobs[1:] and not writer.joins:
        raise SltError("in this format each input needs a file of its own; give -o a folder")
    return jobs


def check_not_one_file(output: str, several: bool) -> None:
    """Several outputs need a folder, and nobody means `all.srt` as the name of one."""
    if several and _names_a_file(output):
        remedy = "give -o a folder, and name the format with --output-format"
        raise SltError(f"{output} is one file, but each input gets its own; {remedy}")


def _names_a_file(output: str) -> bool:
    has_ending = "".join(endings_of(output)).endswith((*ENDINGS.values(), ".cn", ".plf"))
    return has_ending and not Path(output).is_dir() and not output.endswith(("/", "\\"))


def _inside(output: str, relative: FilePath) -> str:
    return output if output in ("-", "") else f"{Path(output, relative)}/"


def _holds_lectures(path: FilePath, reading: ReadOptions, to_file: bool = False) -> bool:
    """Not so a folder that is one input, such as ESPnet's.

    Several CTM files, or several of ESPnet's folders, are one input only if the output is one file.
    """
    if path == "-" or not os.path.isdir(path):  # noqa: PTH112 (it never raises)
        return False
    segments = read_segments(path, reading)
    with suppress(SltError, OSError):  # A fault is reported when the file's turn comes.
        next(segments, None)
    if segments.format == "espnet" and not to_file:
        names = [Path(path).name, *(entry.name for entry in Path(path).iterdir())]
        return not any(map(_ESPNET_PART.fullmatch, names))
    return not segments.format or (segments.format == "ctm" and not to_file)


def _lectures(
    folder: Path, language: str, reading: ReadOptions, skipped: set[Path]
) -> Iterator[tuple[Path, list[str]]]:
    """Each folder that has inputs, and those. Links to folders are not followed."""
    try:
        files, entries = files_in(folder), sorted(folder.iterdir(), key=natural_order)
    except (InputError, OSError):
        yield folder.parent, [str(folder)]  # to be reported as a bad input
        return
    files = [
        path for path in files if _is_lecture(path, language) and path.resolve() not in skipped
    ]
    inner = [path for path in entries if path.is_dir() and not path.is_symlink()]
    inner = [path for path in inner if path.name[0] != "." and path.resolve() not in skipped]
    inner = [path for path in inner if path.name != "__MACOSX"]
    whole = [path for path in inner if not _holds_lectures(path, reading)]
    if files or whole:
        yield folder, [str(path) for path in files + whole]
    for path in inner:
        if path not in whole:
            yield from _lectures(path, language, reading, skipped)


def _is_lecture(path: Path, language: str) -> bool:
    endings = "".join(endings_of(path))
    ours = tuple(f".{language.lower()}{ending}" for ending in ENDINGS.values())
    if endings.endswith((*ours, *_NO_TRANSCRIPTS, ".enriched.txt", ".enriched.jsonl")):
        return False
    return not is_audio_or_video(path)
