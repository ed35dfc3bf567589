"""The work folder, which keeps each stage's result until the model is saved."""

import hashlib
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from threading import Event

from filelock import FileLock, Timeout

from slt.core.errors import ModelError, SltError
from slt.core.progress import log
from slt.core.stored import Stored
from slt.model.folder import read_component, read_manifest, write_components

_RESULT = "result"


@dataclass(frozen=True)
class Workspace:
    folder: Path
    closed: Event
    """Set when the run is over, after which a stage in another thread must write nothing."""

    @property
    def scratch(self) -> Path:
        """For files that no later run needs."""
        return self.folder / "scratch"

    def stage(self, title: str, inputs: object, make: Callable[[], Stored]) -> Stored:
        """What `make` gives, or gave in an earlier run whose `inputs` had the same `repr`."""
        key = hashlib.sha256(repr((version("slt"), title, inputs)).encode()).hexdigest()
        place = self.folder / key[:24]
        with suppress(ModelError):  # It is absent or damaged.
            result = _read(place)
            log.info(f"{title}: kept from an earlier run.")
            return result
        with timed(title):
            self._check_open()
            result = make()
            self._check_open()
            shutil.rmtree(place, ignore_errors=True)
            write_components(place, {_RESULT: result}, {"stage": title})
        return _read(place)  # Mapped from disk, it no longer takes up memory.

    def _check_open(self) -> None:
        if self.closed.is_set():
            raise SltError("training has stopped")


def _read(place: Path) -> Stored:
    return read_component(place, read_manifest(place)["components"][_RESULT])


@contextmanager
def timed(title: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    log.info(f"{title}: {time.perf_counter() - start:.1f} s.")


@contextmanager
def working_beside(model: Path) -> Iterator[Workspace]:
    """The model's work folder, for this run alone. It is removed if the block succeeds."""
    folder = model.resolve().with_name(f".{model.resolve().name}.training")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        raise SltError(f"another run is training {model}; wait, or name another output") from None
    work, resumable = Workspace(folder, Event()), False
    try:
        with lock:
            try:
                for leftover in (work.scratch, *folder.glob(".*")):  # of a run that was killed
                    shutil.rmtree(leftover, ignore_errors=True)
                work.scratch.mkdir(exist_ok=True)
                yield work
            except BaseException:
                shutil.rmtree(work.scratch, ignore_errors=True)
                resumable = any(folder.glob("[!.]*/manifest.json"))
                raise
            finally:
                work.closed.set()
                if not resumable:
                    shutil.rmtree(folder, ignore_errors=True)
    finally:
        if resumable:
            log.info(f"Training stopped. The same command resumes it, from {folder}.")
