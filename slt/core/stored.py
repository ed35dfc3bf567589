"""The form in which a model's components are saved. It holds data only, so loading runs no code."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from slt.core.arrays import Array


@dataclass(frozen=True)
class Stored:
    """What a component's `store()` gives, and its `restore()` takes.

    Settings are JSON values and go into the manifest. Each array becomes a file, which comes back
    mapped and read-only. The names of arrays and parts are fit for file names.
    """

    settings: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, Array] = field(default_factory=dict)
    parts: dict[str, "Stored"] = field(default_factory=dict)


@dataclass(frozen=True)
class WithFiles(Stored):
    """A component that also has files in another library's form, by name. None ends in `.npy`."""

    files: dict[str, Path] = field(default_factory=dict)
