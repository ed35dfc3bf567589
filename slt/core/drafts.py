"""Hidden drafts of files and folders. Those that a killed run leaves, a later run removes."""

import os
import re
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

_DRAFT = re.compile(r"\.[0-9a-f]{12}\.(.+)", re.DOTALL)
_IDLE_SECONDS = 24 * 3600
_LOCK, _CONTENT = "lock", "content"


def draft_beside(path: Path) -> Path:
    """An unused hidden name in the folder of `path`, with the same ending.

    Earlier drafts of the same file are removed, if nothing has written to them for a day.
    """
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}.{path.name[-100:]}")
    for old in _drafts_first_seen_in(path.parent).get(_name_in(draft), ()):
        with suppress(OSError):
            if old.is_file() and _is_idle(old):
                old.unlink()
    return draft


@contextmanager
def drafting_folder(path: Path, inside: bool = False) -> Iterator[Path]:
    """A new folder beside or inside `path`, for the block to fill and rename. The rest is removed.

    Its owner holds a lock, which ends with the process, so the next run can free the space at once.
    """
    from filelock import FileLock

    holder = draft_beside(path / "draft" if inside else path)
    for old in _drafts_in(holder.parent).get(_name_in(holder), ()):
        with suppress(OSError):  # A `Timeout` is one.
            if (old / _CONTENT).is_dir():  # It is made only once the lock is held.
                with FileLock(old / _LOCK, blocking=False):
                    shutil.rmtree(old / _CONTENT)
                shutil.rmtree(old)
            elif old.is_dir() and _is_idle(old):
                shutil.rmtree(old)
    try:
        holder.mkdir()
        with FileLock(holder / _LOCK):
            (holder / _CONTENT).mkdir()
            yield holder / _CONTENT
    except OSError as error:
        if error.filename is None or str(error.filename).startswith(str(holder)):
            error.filename = str(path)  # The user has never heard of the draft.
        raise
    finally:
        shutil.rmtree(holder, ignore_errors=True)


def _name_in(draft: Path) -> str:
    return draft.name.split(".", 2)[2]


def _is_idle(path: Path) -> bool:
    return path.stat().st_mtime < time.time() - _IDLE_SECONDS


def _drafts_in(folder: Path) -> dict[str, list[Path]]:
    """By the name of what each was to become."""
    drafts: dict[str, list[Path]] = {}
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if (found := _DRAFT.fullmatch(entry.name)) and not entry.is_symlink():
                drafts.setdefault(found[1], []).append(folder / entry.name)
    return drafts


_drafts_first_seen_in = lru_cache(maxsize=64)(_drafts_in)  # A run may write thousands of files.
