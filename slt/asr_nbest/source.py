"""What a reader is given: a file's text, a sample of it, and the user's options."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Literal

from slt.core.errors import InputError
from slt.core.files import FilePath, read_blocks

_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 2000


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


class Source(ExitStack):
    """An open input, which may be a pipe. `lines` or `blocks` reads it, once."""

    def __init__(self, path: FilePath, options: ReadOptions) -> None:
        super().__init__()
        self.path, self.options = path, options
        self.notes: list[str] = []
        self._unread = read_blocks(path, options.encoding)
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

    def preview(self) -> Iterator[str]:
        """Look through `blocks` before reading them. What a pipe gives meanwhile waits on disk."""
        yield from self._blocks_seen()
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

    def _is_device_name(self) -> bool:
        # On some systems, /dev/stdin opened twice shares one position in a redirected file.
        return str(self.path).startswith(("/dev/stdin", "/dev/fd/"))

    def _blocks_seen(self) -> Iterator[str]:
        yield self.head
        if self._spool is not None:
            self._spool.seek(0)
            yield from map(self._spool.read, self._spooled)
