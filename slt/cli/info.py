"""`slt info`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from slt.asr_nbest.source import ReadOptions
from slt.cli import options
from slt.core.errors import SltError

_WORDS_SHOWN = 30


@options.with_reading
def info(
    path: Annotated[
        str, Argument(metavar="INPUT|MODEL", help="Recogniser output, or a model folder.")
    ],
    model: Annotated[
        Path | None, options.model_option("List the words that this model does not know.")
    ] = None,
    as_json: options.Json = False,
    *,
    reading: ReadOptions,
) -> None:
    """Describe recogniser output, or describe a model and check its files.

    Example: slt info calls.plf -m es-en
    """
    from slt.model.folder import MANIFEST

    if (Path(path) / MANIFEST).is_file():
        from slt.model.description import describe_model

        if model is not None:
            raise SltError(f"{path} is a model; give recogniser output, or leave out --model")
        facts = describe_model(path)
    else:
        facts = _describe_input(path, reading, model, None if as_json else _WORDS_SHOWN)
    if as_json:
        print(json.dumps(facts, indent=2, ensure_ascii=False))
    else:
        _show(facts)


def _describe_input(
    path: str, reading: ReadOptions, model: Path | None, most: int | None
) -> dict[str, Any]:
    from slt.asr_nbest.registry import read
    from slt.lattices.description import describe_recording

    if model is None:
        return describe_recording(read(path, reading))
    from slt.model.coverage import Coverage
    from slt.model.model import Model

    translation = Model(model).translation
    language = reading.language or translation.source.language
    recording = read(path, replace(reading, language=language))
    coverage = Coverage(translation.source.language)
    coverage.add_speech(recording, translation)
    return describe_recording(recording) | {"unknown_words": coverage.describe(most)}


def _show(facts: dict[str, Any], indent: str = "") -> None:
    for name, value in facts.items():
        if isinstance(value, dict):
            print(f"{indent}{name}:")
            _show(value, indent + "  ")
        elif isinstance(value, list) and value and (name == "notes" or _is_nested(value)):
            print(f"{indent}{name}:", *map(_spelt, value), sep=f"\n{indent}  ")
        else:
            print(f"{indent}{name}: {_spelt(value)}")


def _is_nested(values: list[Any]) -> bool:
    return isinstance(values[0], list | dict)


def _spelt(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name}: {_spelt(one)}" for name, one in value.items())
    if isinstance(value, list):
        return ", ".join(map(_spelt, value)) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:g}"
    return "none" if value is None else str(value)
