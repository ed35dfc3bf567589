"""Checks a model's files before a kernel reads them, but only when they are new or have changed."""

import hashlib
import os
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from slt.core.errors import ModelError
from slt.core.files import cache_folder

_KEPT_SECONDS = 30 * 24 * 3600


def describe(file: Path) -> dict[str, Any]:
    """The manifest's entry for a file that was just written."""
    digest = _sha256(file)
    _remember(_receipt(file.stat(), digest))
    return {"bytes": file.stat().st_size, "sha256": digest}


def verify(file: Path, entry: dict[str, Any]) -> None:
    remedy = "the model is damaged; copy or build it again"
    try:
        status = file.stat()
    except (FileNotFoundError, NotADirectoryError):
        raise ModelError(f"{file} is missing: {remedy}") from None
    if status.st_size != entry["bytes"]:
        raise ModelError(f"{file} has {status.st_size:,} bytes, not {entry['bytes']:,}: {remedy}")
    receipt = _receipt(status, entry["sha256"])
    if not os.path.exists(receipt):  # noqa: PTH110 (it never raises)
        if _sha256(file) != entry["sha256"]:
            raise ModelError(f"{file} does not match its checksum: {remedy}")
        _remember(receipt)


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _receipt(status: os.stat_result, digest: str) -> Path:
    """An empty file whose name says that this state of a file had this digest."""
    state = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return cache_folder() / "verified" / hashlib.sha256(repr((state, digest)).encode()).hexdigest()


def _remember(receipt: Path) -> None:
    with suppress(OSError):  # Without a cache, the file is checked each time.
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.touch()
        _forget_old(receipt.parent)


@cache
def _forget_old(receipts: Path) -> None:
    """Most are of files that are long gone. One that is still in use is checked once more."""
    with os.scandir(receipts) as entries:
        for entry in entries:
            if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                Path(entry).unlink()
