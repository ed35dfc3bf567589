"""Reading users' text files, and writing files so that a failure leaves the old ones whole."""

import codecs
import errno
import os
import re
import shutil
import sys
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import TextIOWrapper
from pathlib import Path, PurePath
from typing import IO, Any

import platformdirs
from xopen import xopen

from slt.core.drafts import draft_beside
from slt.core.errors import InputError

FilePath = str | os.PathLike[str]

COMMON_ENCODINGS = (
    *("utf-8", "utf-16-le", "utf-16-be", "latin-1", "cp1250", "cp1251", "cp1252", "cp1256"),
    *("mac-roman", "gb18030", "big5", "shift-jis", "euc-jp", "euc-kr"),
)
"""To suggest. Any that Python knows can be read."""

LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")
"""What a file manager leaves in a folder that it has shown."""

MAX_LINE_CHARACTERS = 64_000_000
_BLOCK_CHARACTERS = 1 << 20
_STANDARD_DESCRIPTORS = {"/dev/stdout": 1, "/dev/stderr": 2}
_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_WINDOWS_IN_USE = (5, 32, 33)  # access denied, a sharing violation, a lock violation
_PAUSES_SECONDS = (0.01, 0.03, 0.1, 0.3, 0.5, 1.0)
# Not `mimetypes`, whose answers depend on the system and on the programs installed there.
_AUDIO = (
    ".aac .aif .aiff .amr .au .caf .flac .m4a .m4b .mka .mp2 .mp3 .oga .ogg .opus .sph .wav .wma"
)
_VIDEO = ".3gp .avi .flv .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .webm .wmv"


def cache_folder() -> Path:
    """Where compiled kernels and other things that can be made again are kept."""
    return Path(os.environ.get("SLT_CACHE") or platformdirs.user_cache_dir("slt"))


def is_audio_or_video(path: FilePath) -> bool:
    """By its name alone."""
    return PurePath(path).suffix.lower() in f"{_AUDIO} {_VIDEO}".split()


def holds_files(folder: Path) -> bool:
    """Whether a folder has anything in it but `LITTER`."""
    return any(path.name not in LITTER for path in folder.iterdir())


def stem_of(path: FilePath) -> str:
    """A file's name without its ending, and with accents composed as in its text.

    macOS may store them apart, and an id taken from the name must equal one that was read.
    """
    name = PurePath(path).name.removesuffix(".gz")
    return unicodedata.normalize("NFC", PurePath(name).stem)


def read_blocks(path: FilePath, encoding: str = "utf-8") -> Iterator[str]:
    """The text of a file, which may be compressed, or of standard input (`-`), in whole lines.

    The text has composed accents, no byte-order mark and no carriage return before a line feed.
    UTF-16 with a byte-order mark, as Excel and PowerShell write it, needs no `encoding`.
    """
    lines_read = 0
    try:
        with _open_text(path, encoding) as file:
            while block := file.read(_BLOCK_CHARACTERS):
                rest = file.readline(MAX_LINE_CHARACTERS)
                if len(rest) == MAX_LINE_CHARACTERS:
                    cause = f"a line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
                    raise InputError(path, cause, lines_read + block.count("\n") + 1)
                block += rest
                if "\0" in block:
                    cause = "this is binary data or UTF-16, not plain text; for UTF-16, "
                    raise InputError(path, cause + "pass --encoding utf-16")
                lines_read += block.count("\n")
                # Joined files carry a byte-order mark at each seam, not just at the start.
                block = block.replace("\ufeff", "").replace("\r\n", "\n")
                yield unicodedata.normalize("NFC", block)
    except InputError:
        raise
    except UnicodeDecodeError as error:
        tried = "utf-16" if error.encoding.startswith("utf-16") else encoding
        cause = f"this is not {tried} text (byte 0x{error.object[error.start]:02x}); "
        raise InputError(path, cause + "save it as UTF-8, or name its --encoding") from None
    except LookupError:
        raise InputError(path, f"there is no text encoding named {encoding!r}") from None
    except OSError as error:
        raise InputError(path, error.strerror or f"it cannot be read: {error}") from None
    except Exception as error:  # Each decompressor has an error class of its own.
        raise InputError(path, f"it is damaged or cut short: {error}") from None


def read_lines(path: FilePath, encoding: str = "utf-8") -> Iterator[str]:
    """The lines of `read_blocks`, without their endings. Only a line feed ends a line."""
    for block in read_blocks(path, encoding):
        if block:
            yield from block.removesuffix("\n").split("\n")


def _open_text(path: FilePath, encoding: str) -> IO[str]:
    source = sys.stdin.buffer if path == "-" else path
    stream: Any = xopen(source, "rb", threads=0)
    if encoding == "utf-8" and hasattr(stream, "peek") and stream.peek(2)[:2] in _UTF_16_MARKS:
        encoding = "utf-16"
    return TextIOWrapper(stream, encoding=encoding, newline="\n")


def move_into_place(draft: Path, path: Path) -> None:
    """Rename a file or folder, replacing any file at `path`.

    Windows refuses while another program has either open, as virus scanners and sync clients
    briefly do with all that is new. So it is tried for two seconds.
    """
    for pause in (*_PAUSES_SECONDS, None):
        try:
            draft.replace(path)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _WINDOWS_IN_USE:
                raise
            if pause is None:
                cause = "it is protected, or open in another program; close it there"
                raise PermissionError(errno.EACCES, cause, str(path)) from error
            time.sleep(pause)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the block succeeds.

    A file that is replaced passes on its permissions, so what was private stays private.
    """
    draft = draft_beside(path)
    try:
        draft.touch(0o600 if path.exists() else 0o666)
        yield draft
        _copy_access(path, draft)
        move_into_place(draft, path)
    except OSError as error:
        if str(error.filename) == str(draft):
            error.filename = str(path)  # The user has never heard of the draft.
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def _copy_access(old: Path, new: Path) -> None:
    with suppress(OSError):  # There may be no old file, or a file system without permissions.
        status = old.stat()
        shutil.copymode(old, new)
        if hasattr(os, "chown"):
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)


def _descriptor_named(path: FilePath) -> int | None:
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/([0-9]{1,9})", os.fspath(path))
    return int(numbered[1]) if numbered else _STANDARD_DESCRIPTORS.get(os.fspath(path))


@contextmanager
def writing_text(path: FilePath) -> Iterator[IO[str]]:
    """Write UTF-8 to standard output (`-`), or to a file, compressed if its name says so."""
    if path == "-":
        yield sys.stdout
    elif (descriptor := _descriptor_named(path)) is not None:  # It may be partway through a file.
        with open(descriptor, "w", encoding="utf-8", newline="\n", closefd=False) as file:
            yield file
    elif Path(path).exists() and not Path(path).is_file():  # a pipe or device cannot be replaced
        with Path(path).open("w", encoding="utf-8", newline="\n") as file:
            yield file
    else:
        target = Path(path).resolve()
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))
        if not target.parent.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
        with (
            replacing(target) as draft,
            xopen(draft, "wt", threads=0, encoding="utf-8", newline="\n") as file,
        ):
            yield file
