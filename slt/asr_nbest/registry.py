"""The formats that can be read, and the choice among them.

A format is a module with the two functions of `Reader`, and a line in `READERS`.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from slt.asr_nbest import cn, jsonl, nbest, plf, text
from slt.asr_nbest.fillers import without_fillers
from slt.asr_nbest.folders import files_in, utterance_of
from slt.asr_nbest.parses import conllu, penn
from slt.asr_nbest.refusals import refuse_kaldi_binary, refuse_structured
from slt.asr_nbest.source import ReadOptions, Source
from slt.asr_nbest.toolkits import (
    ctm,
    espnet,
    espnet_json,
    kaldi_lattice,
    kaldi_nbest,
    kaldi_sausage,
    kaldi_text,
    nemo,
    nemo_tsv,
    slf,
    srilm_mesh,
    srilm_nbest,
    stm,
)
from slt.asr_nbest.transcripts import whisper_cpp
from slt.asr_nbest.transcripts.formats import READERS as TRANSCRIPTS
from slt.asr_nbest.words import nothing_said
from slt.core.errors import InputError, SltError
from slt.core.files import FilePath
from slt.core.lattice import Lattice, Recording
from slt.core.progress import log
from slt.lattices.build import LatticeError

__all__ = ["READERS", "ReadOptions", "read", "read_segments"]


class Reader(Protocol):
    def matches(self, source: Source) -> bool:
        """Whether the file is meant to be in this format, even if it is malformed."""

    def read(self, source: Source) -> Iterator[Lattice]:
        """The segments, in order. A fault raises `source.error`."""


READERS: dict[str, Reader] = {
    "jsonl": jsonl,
    "nemo": nemo,
    "espnet-json": espnet_json,
    "penn": penn,
    "conllu": conllu,
    **TRANSCRIPTS,
    "espnet": espnet,
    "slf": slf,
    "srilm-mesh": srilm_mesh,
    "srilm-nbest": srilm_nbest,
    "kaldi-sausage": kaldi_sausage,
    "kaldi-lattice": kaldi_lattice,
    "ctm": ctm,
    "stm": stm,
    "plf": plf,
    "nbest": nbest,
    "kaldi-nbest": kaldi_nbest,
    "nemo-tsv": nemo_tsv,
    "cn": cn,
    "kaldi-text": kaldi_text,
    "text": text,
}
"""By name, in the order in which they are tried: the most distinctive first."""

_WHOLE_FOLDER = ("espnet", "kaldi-nbest")
_FILE_PER_UTTERANCE = ("slf", "srilm-mesh", "srilm-nbest")
_FILE_BY_FILE = (*_FILE_PER_UTTERANCE, "kaldi-lattice", "kaldi-sausage", "ctm")
_DEFAULTS = ReadOptions()


def read(path: FilePath, options: ReadOptions = _DEFAULTS) -> Recording:
    """All that a recogniser's file or folder holds. `-` is standard input."""
    with _open(path, options) as source:
        format = _format_of(source)
        segments = list(_segments(source, format))
        return Recording(segments, Path(path).name, format, tuple(source.notes), _inputs(path))


def read_segments(path: FilePath, options: ReadOptions = _DEFAULTS) -> "SegmentStream":
    """The segments of `read` one by one, as the format allows. A fault is raised when it is met."""
    return SegmentStream(path, options)


class SegmentStream(Iterator[Lattice]):
    """Its `format` is known once a segment has been asked for."""

    def __init__(self, path: FilePath, options: ReadOptions) -> None:
        self.format, self.inputs = "", _inputs(path)
        self._segments = self._read(path, options)

    def __next__(self) -> Lattice:
        return next(self._segments)

    def _read(self, path: FilePath, options: ReadOptions) -> Iterator[Lattice]:
        with _open(path, options) as source:
            self.format = _format_of(source)
            yield from _segments(source, self.format)


def _inputs(path: FilePath) -> tuple[str, ...]:
    return () if path == "-" else (str(Path(path).absolute()),)


def _open(path: FilePath, options: ReadOptions) -> Source:
    if options.format is not None and options.format not in READERS:
        names = ", ".join(sorted(READERS))
        raise SltError(f"there is no input format named {options.format!r}; choose from {names}")
    options.check()
    try:
        return Source(path, options, whisper_cpp.mended(path, options.encoding))
    except InputError:
        refuse_kaldi_binary(path)
        raise


def _format_of(source: Source) -> str:
    if source.is_folder:
        return _format_of_folder(source)
    if not source.head and source.path != "-":
        log.warning("%s is empty.", source.path)
    if source.options.format:
        return source.options.format
    format = next(name for name, reader in READERS.items() if reader.matches(source))
    if format in ("text", "kaldi-text", "whisper-tsv"):
        refuse_structured(source.path, source.head)
    return format


def _format_of_folder(source: Source) -> str:
    whole = (name for name in _WHOLE_FOLDER if READERS[name].matches(source))
    format = source.options.format or next(whole, None)
    for path in () if format else files_in(source.path):
        with _open(path, source.options) as first:
            if first.sample:
                format = _format_of(first)
                break
    if format is None or format not in _WHOLE_FOLDER + _FILE_BY_FILE:
        names = ", ".join(_WHOLE_FOLDER + _FILE_BY_FILE)
        raise source.error(f"a folder must hold one of {names}, and no more; name the files in it")
    return format


def _segments(source: Source, format: str) -> Iterator[Lattice]:
    if source.is_folder and format in _FILE_BY_FILE:
        segments = _file_by_file(source, format)
    else:
        segments = checked_segments(source, format)
    return without_fillers(source, segments) if source.options.remove_fillers else segments


def checked_segments(source: Source, format: str) -> Iterator[Lattice]:
    try:
        for segment in READERS[format].read(source):
            source.check_size(len(segment.words))
            yield segment
    except LatticeError as error:
        raise source.error(str(error)) from None


def _file_by_file(folder: Source, format: str) -> Iterator[Lattice]:
    for path in files_in(folder.path):
        with _open(path, folder.options) as source:
            source.notes, source.companions = folder.notes, folder.companions
            if not source.sample and format in _FILE_PER_UTTERANCE:
                yield nothing_said(id=utterance_of(path))
            elif folder.options.format or not source.sample or READERS[format].matches(source):
                yield from checked_segments(source, format)
            else:
                raise source.error(f"its folder holds {format} files, but this is none; move it")
