"""A model folder's networks: one that translates, and a causal language model."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from slt.core.engine import Weights
from slt.core.errors import ModelError
from slt.core.files import FilePath
from slt.core.stored import WithFiles
from slt.model import folder
from slt.model.model import CAUSAL_MODEL, NETWORK, Model, changing_entry
from slt.model.text_form import checked_language


def add_network(
    path: FilePath, name: str | None, source: str, target: str, prompt: str | None = None
) -> str:
    """Convert a Hugging Face model into a new or existing model folder. Gives its component."""
    from slt.neural.conversion import convert, default_network

    source, target = checked_language(source), checked_language(target)
    name = name or default_network(source, target)
    folder.check_destination(path)
    if (Path(path) / folder.MANIFEST).is_file():
        _check_languages(Model(path), source, target)
    with TemporaryDirectory() as scratch:
        converted = convert(name, source, target, Path(scratch), prompt)
        component = NETWORK if converted.translates else CAUSAL_MODEL
        files = {file.name: file for file in sorted(Path(scratch).iterdir())}
        shown = Path(name).resolve().name if Path(name).is_dir() else name
        folder.write_components(
            path,
            {component: WithFiles(converted.settings, files=files)},
            {"command": "add-neural", "network": shown},
        )
    return component


def _check_languages(model: Model, source: str, target: str) -> None:
    if (held := model.languages) and not model.has_languages(source, target):
        raise ModelError(
            f"{model.path} translates {' to '.join(held)}, not {source} to {target}; "
            "name another folder"
        )


def _keeper(model: Model) -> str:
    """Weights stay with the network that they were tuned for, and go when it is replaced."""
    return NETWORK if NETWORK in model.components else CAUSAL_MODEL


def tuned_weights(model: Model, engine: str) -> Weights:
    return model.components[_keeper(model)]["settings"].get("weights", {}).get(engine, {})


def save_tuned_weights(
    model: Model, engine: str, weights: Weights, tuning: Mapping[str, Any]
) -> None:
    """`save_weights` for an engine that uses a network."""
    with changing_entry(model, _keeper(model)) as entry:
        entry["settings"].setdefault("weights", {})[engine] = dict(weights)
        entry["origin"].setdefault("tuning", {})[engine] = dict(tuning)
