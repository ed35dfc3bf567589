"""The model folder: a JSON manifest, and a subfolder of arrays or other files for each component.

A new model is written beside its destination and renamed into place. A change to an existing one
adds subfolders under new names and then replaces the manifest: it happens whole or not at all.
"""

import json
import os
import re
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from slt.core.drafts import drafting_folder
from slt.core.errors import ModelError
from slt.core.files import FilePath, move_into_place, replacing
from slt.core.stored import Stored, WithFiles
from slt.model import checksums, sealing

FORMAT_VERSION = 1
MANIFEST = "manifest.json"

Manifest = dict[str, Any]
Origin = Mapping[str, Any]
Made = tuple[Stored, Origin]

_FORMAT, _LOCK, _LOOSE = "slt-model", ".lock", ".loose"
_SAFE_NAME = re.compile(r"\w[\w.-]*")


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        raise ModelError(f"expected a model folder, but {folder} {_what_it_is(folder)}")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (ValueError, RecursionError) as error:
        raise ModelError(f"{folder / MANIFEST} is damaged: {error}") from None
    if not isinstance(manifest, dict) or manifest.get("format") != _FORMAT:
        raise ModelError(f"expected a model folder, but {folder / MANIFEST} is another program's")
    version, components = manifest.get("format_version"), manifest.get("components")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ModelError(
            f"{folder} has model format {version}, and this slt reads up to {FORMAT_VERSION}: "
            "upgrade slt"
        )
    if version != FORMAT_VERSION or not isinstance(components, dict):
        raise ModelError(f"{folder / MANIFEST} is damaged: it lacks its version or components")
    for name, component in components.items():
        # A replaced component's subfolder is deleted, so its name must not lead elsewhere.
        subfolder = component.get("folder") if isinstance(component, dict) else None
        if not (isinstance(subfolder, str) and _SAFE_NAME.fullmatch(subfolder)):
            raise ModelError(f"{folder / MANIFEST} is damaged: {name!r} names no subfolder")
        if not isinstance(component.get("origin", {}), dict):
            raise ModelError(f"{folder / MANIFEST} is damaged: the origin of {name!r} is no record")
    return manifest


def _what_it_is(path: Path) -> str:
    if path.is_dir():
        return f"has no {MANIFEST}"
    if path.suffix == ".ini":
        return "is a Moses configuration; make a model of it with `slt import-moses`"
    if path.exists():
        return "is a file"
    return "does not exist; make one with slt train or slt add-neural"


def read_component(folder: Path, entry: Mapping[str, Any]) -> Stored:
    """Verify and map the arrays of one of a manifest's components."""
    if fault := sealing.fault_in(entry):
        raise ModelError(
            f"{folder / MANIFEST} is damaged in its entry for {entry['folder']}: {fault}"
        )
    try:
        return _read_part(folder / entry["folder"], entry)
    except (ModelError, FileNotFoundError):
        if entry["folder"] in _subfolders(read_manifest(folder)):
            raise
        raise ModelError(f"{folder} was replaced while it was in use; start again") from None


def _subfolders(manifest: Manifest) -> set[str]:
    return {entry["folder"] for entry in manifest["components"].values()}


def _read_part(folder: Path, entry: Mapping[str, Any]) -> Stored:
    arrays, files = {}, {}
    for name, file_entry in entry["files"].items():
        checksums.verify(folder / name, file_entry)
        if name.endswith(".npy"):
            arrays[name.removesuffix(".npy")] = np.load(folder / name, "r", allow_pickle=False)
        else:
            files[name] = folder / name
    parts = {name: _read_part(folder / name, part) for name, part in entry["parts"].items()}
    return WithFiles(entry["settings"], arrays, parts, files)


def check_destination(path: FilePath) -> None:
    """Refuse a place that holds something other than a model that we can extend."""
    folder = Path(path)
    if (folder / MANIFEST).is_file():
        read_manifest(folder)
    elif folder.exists() and not (
        folder.is_dir() and all(_loose_mark(one).exists() for one in folder.glob("[!.]*"))
    ):
        raise ModelError(f"{folder} exists and is not a model; name a new or empty folder")


def _new_manifest() -> Manifest:
    return {"format": _FORMAT, "format_version": FORMAT_VERSION, "components": {}}


def write_components(path: FilePath, components: Mapping[str, Stored], origin: Origin) -> None:
    """Make a model, or add to one, replacing components of the same names.

    `origin` says how they were made, for people to read.
    """
    write_made(path, {name: (stored, origin) for name, stored in components.items()})


def write_copy(
    path: FilePath, original: Path, entries: Mapping[str, Any], changed: Mapping[str, Made]
) -> None:
    """`write_components` for some of another model's `entries`, which keep their origins."""
    components = {
        name: changed.get(name) or (read_component(original, entry), entry.get("origin", {}))
        for name, entry in entries.items()
    }
    write_made(path, components)


def write_made(path: FilePath, components: Mapping[str, Made]) -> None:
    """`write_components`, with an origin for each."""
    folder = Path(path).resolve()
    check_destination(path)
    folder.parent.mkdir(parents=True, exist_ok=True)
    replaces_a_model = (folder / MANIFEST).exists()
    with drafting_folder(folder, inside=folder.exists()) as draft:
        entries = {}
        for name, (stored, origin) in components.items():
            subfolder = f"{name}.{uuid.uuid4().hex[:8]}"
            written = _write_part(draft / subfolder, stored, durable=replaces_a_model)
            about = {"folder": subfolder, "origin": dict(origin), "sha256": sealing.seal(written)}
            entries[name] = about | written
        if folder.exists():
            _swap_in(folder, draft, entries)
        else:
            _write_manifest(draft, _new_manifest() | {"components": entries})
            move_into_place(draft, folder)


def _swap_in(folder: Path, draft: Path, entries: Mapping[str, Any]) -> None:
    with changing_manifest(folder) as manifest:
        replaced = [entry for name, entry in manifest["components"].items() if name in entries]
        for entry in (*replaced, *entries.values()):
            _loose_mark(folder / entry["folder"]).touch()
        for entry in entries.values():
            move_into_place(draft / entry["folder"], folder / entry["folder"])
        manifest["components"] |= entries


def _loose_mark(subfolder: Path) -> Path:
    """An empty file that says that a subfolder is ours, and on its way in or out."""
    return subfolder.with_name(f".{subfolder.name}{_LOOSE}")


def _remove_loose(folder: Path) -> None:
    """Also those that a killed run has left, or that Windows kept while they were mapped."""
    kept = _subfolders(_current_manifest(folder))
    for mark in list(folder.glob(f".*{_LOOSE}")):
        name = mark.name[1:].removesuffix(_LOOSE)
        with suppress(OSError):
            if name not in kept and _SAFE_NAME.fullmatch(name) and (folder / name).exists():
                shutil.rmtree(folder / name)
            mark.unlink()
    for draft in folder.glob(f".{'?' * 12}.{MANIFEST}"):  # Only the lock's holder writes one.
        with suppress(OSError):
            draft.unlink()


def _current_manifest(folder: Path) -> Manifest:
    return read_manifest(folder) if (folder / MANIFEST).exists() else _new_manifest()


@contextmanager
def changing_manifest(folder: Path) -> Iterator[Manifest]:
    """The manifest as it is now, which is saved after the block. Other writers wait meanwhile."""
    from filelock import FileLock

    with FileLock(folder / _LOCK):
        manifest = _current_manifest(folder)
        try:
            yield manifest
            _write_manifest(folder, manifest)
        finally:
            _remove_loose(folder)


def _write_part(folder: Path, stored: Stored, durable: bool) -> dict[str, Any]:
    folder.mkdir(parents=True)
    files = {}
    arrays = {f"{name}.npy": array for name, array in stored.arrays.items()}
    for name, content in (arrays | getattr(stored, "files", {})).items():
        with (folder / name).open("wb") as file:
            if isinstance(content, Path):
                with content.open("rb") as original:
                    shutil.copyfileobj(original, file)
            else:
                # Given a real file, NumPy would not say why a write fails.
                np.save(SimpleNamespace(write=file.write), content, allow_pickle=False)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        files[name] = checksums.describe(folder / name)
    parts = {name: _write_part(folder / name, part, durable) for name, part in stored.parts.items()}
    outline = sealing.outline_of(stored.settings)
    return {"settings": stored.settings, **outline, "files": files, "parts": parts}


def _write_manifest(folder: Path, manifest: Manifest) -> None:
    with replacing(folder / MANIFEST) as draft, draft.open("w", encoding="utf-8") as file:
        json.dump(manifest, file, indent=1)
        file.flush()
        os.fsync(file.fileno())
