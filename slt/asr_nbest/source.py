"""What a reader is given: a file's text, a sample of it, and the user's options."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from os.path import isdir
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, Literal

from xopen import xopen

from slt.asr_nbest.limits import MAX_ARCS, MAX_CHARACTERS
from slt.core.errors import InputError, SltError
from slt.core.files import FilePath, read_blocks

_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 2000
_CHARACTER_LIMIT = f"{MAX_CHARACTERS:,} characters"


@dataclass(frozen=True)
class ReadOptions:
    """What a user may say of a file. Whatever is None is told from the content."""

    format: str | None = None
    encoding: str = "utf-8"
    scores: Literal["probabilities", "logs"] | None = None
    words: FilePath | None = None
    """Kaldi's symbol table. By default, the `words.txt` beside the input."""
    times: FilePath | None = None
    """The times of a Kaldi sausage's bins."""
    transcript: FilePath | None = None
    """The text of a YAML segment list, a line for each segment."""
    acoustic_scale: float | None = None
    """The weight of acoustic scores, where the language model's weigh 1."""
    frame_shift: float | None = None
    """The seconds in one of Kaldi's frames."""
    beam_size: int | None = None
    """The lines that each utterance has in NeMo's table of beams."""
    remove_fillers: bool = False
    language: str | None = None
    """The language spoken, which tells fillers from words: "um" is a word in German."""
    prune: bool = True
    """Whether dense lattices are thinned to their likeliest arcs."""

    def check(self) -> None:
        if self.scores not in (None, "probabilities", "logs"):
            raise SltError(f"scores are 'probabilities' or 'logs', not {self.scores!r}")
        for name in ("acoustic_scale", "frame_shift", "beam_size"):
            value = getattr(self, name)
            if value is not None and not 0 < value <= MAX_ARCS:
                words = name.replace("_", " ")
                raise SltError(f"the {words} must be above 0 and at most {MAX_ARCS:,}, not {value}")


def first_bytes(path: FilePath, count: int) -> bytes:
    """None of a pipe, nor of a file that cannot be read: `Source` says what is wrong with that."""
    with suppress(Exception):
        if path != "-" and Path(path).is_file():
            with xopen(path, "rb", threads=0) as file:
                return bytes(file.read(count))
    return b""


class Source(ExitStack):
    """An open input, which may be a pipe or a folder. `lines` or `blocks` reads it, once."""

    def __init__(self, path: FilePath, options: ReadOptions, text: str | None = None) -> None:
        """`text` stands in for the content of the file."""
        super().__init__()
        self.path, self.options = path, options
        self.notes: list[str] = []
        self.companions: dict[str, Any] = {}
        """What has been loaded from other files, which those of one folder share."""
        self.is_folder = path != "-" and isdir(path)  # noqa: PTH112 (it never raises)
        self.folder = Path(path) if self.is_folder else Path(path).parent
        self._is_given = self.is_folder or text is not None
        self._unread = iter([text or ""]) if self._is_given else read_blocks(path, options.encoding)
        self._spool: IO[str] | None = None
        self._spooled: list[int] = []  # the length of each block in the spool
        self.head = next(self._unread, "")
        """The first million characters or so, in whole lines."""
        if "\n" not in self.head and "\r" in self.head.rstrip():
            raise self.error("its lines end in carriage returns alone; save it with line feeds")

    @cached_property
    def sample(self) -> list[str]:
        """The first lines that are not blank, stripped and cut short, to tell the format from."""
        lines = filter(None, map(str.strip, self.head.split("\n")))
        return [line[:_SAMPLE_CHARACTERS] for line in islice(lines, _SAMPLE_LINES)]

    def blocks(self) -> Iterator[str]:
        """The text, in runs of whole lines."""
        yield from self._blocks_seen()
        yield from self._unread

    def lines(self) -> Iterator[str]:
        for block in filter(None, self.blocks()):
            yield from block.removesuffix("\n").split("\n")

    def rows(
        self, held: bool = False, fields: int | None = None
    ) -> Iterator[tuple[int, list[str]]]:
        """The number and the fields of each line that is not blank.

        A reader that keeps them all says `held`. The last of `fields` is the rest of the line.
        """
        number = 0
        splits = -1 if fields is None else fields - 1
        for block in self._held_blocks() if held else filter(None, self.blocks()):
            for line in block.removesuffix("\n").split("\n"):
                number += 1
                if len(line) > MAX_ARCS:
                    self.check_size(len(line.split(None, MAX_ARCS)), number)
                if row := line.split(None, splits):
                    yield number, row

    def whole(self) -> str:
        """All the text, for a format that cannot be read in parts."""
        return "".join(self._held_blocks())

    def companion(self, path: FilePath) -> "Source":
        """Another file of the same input."""
        other = Source(path, self.options)
        other.notes, other.companions = self.notes, self.companions
        if other.is_folder:
            raise other.error("expected a file but found a folder")
        return other

    def check_size(self, arcs: int, line: int | None = None, characters: int = 0) -> None:
        """Refuse a segment that has grown past the limits."""
        if arcs > MAX_ARCS or characters > MAX_CHARACTERS:
            limit = f"{MAX_ARCS:,} words or arcs" if arcs > MAX_ARCS else _CHARACTER_LIMIT
            raise self.error(f"a segment is larger than the limit of {limit}; split it", line)

    def preview(self) -> Iterator[str]:
        """Look through `blocks` before reading them. What a pipe gives meanwhile waits on disk."""
        yield from self._blocks_seen()
        if self._is_given:
            return
        if self.path != "-" and Path(self.path).is_file() and not self._is_device_name():
            yield from islice(read_blocks(self.path, self.options.encoding), 1, None)
            return
        for block in self._unread:
            if self._spool is None:
                spool = TemporaryFile("w+", encoding="utf-8", newline="\n")  # noqa: SIM115
                self._spool = self.enter_context(spool)
            self._spool.write(block)
            self._spooled.append(len(block))
            yield block

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(self.path, cause, line)

    def note(self, text: str) -> None:
        """Record how a doubtful point was read."""
        if text not in self.notes:
            self.notes.append(text)

    def _held_blocks(self) -> list[str]:
        blocks, size = [], 0
        for block in filter(None, self.blocks()):
            size += len(block)
            if size > MAX_CHARACTERS:
                raise self.error(f"it is larger than the limit of {_CHARACTER_LIMIT}; split it")
            blocks.append(block)
        return blocks

    def _is_device_name(self) -> bool:
        # On some systems, /dev/stdin opened twice shares one position in a redirected file.
        return str(self.path).startswith(("/dev/stdin", "/dev/fd/"))

    def _blocks_seen(self) -> Iterator[str]:
        yield self.head
        if self._spool is not None:
            self._spool.seek(0)
            yield from map(self._spool.read, self._spooled)
