"""Checks the entries of a TOML file. Each complaint names the table and key that it is about."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from inspect import Parameter
from pathlib import Path
from string import Template
from typing import Any, TypeVar

import msgspec

from slt.core.errors import SltError, excerpt

Entry = TypeVar("Entry", bound=msgspec.Struct)

_NAME = re.compile(r'(?![. ])[^\x00-\x1f\x7f/\\:*?"<>|]{1,60}(?<![. ])')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|(?:com|lpt)[1-9¹²³]) *(?:\..*)?", re.IGNORECASE)


@contextmanager
def at(place: str) -> Iterator[None]:
    """Begin the message of any mistake inside the block with `place`."""
    try:
        yield
    except (SltError, msgspec.ValidationError) as error:
        raise SltError(f"{place}: {error}") from None


def check_known(name: str, known: Collection[str], kind: str) -> None:
    if name not in known:
        near = get_close_matches(name, known, 1)
        advice = f"did you mean {near[0]!r}?" if near else f"choose from {', '.join(known)}"
        raise SltError(f"there is no {kind} {excerpt(name)}; {advice}")


def check_names(names: Collection[str]) -> None:
    """Names become those of files, on any system."""
    for name in names:
        if not _NAME.fullmatch(name):
            raise SltError(
                f"{excerpt(name)} cannot name a file; use up to 60 characters, none of "
                '/ \\ : * ? " < > |, and no dot or space at either end'
            )
        if _DEVICE.fullmatch(name):
            raise SltError(f"{excerpt(name)} cannot name a file: on Windows it is a device")
    if len({name.casefold() for name in names}) < len(names):
        raise SltError("two names differ only in case; rename one")


def keyed(table: Any) -> dict[str, Any]:
    """A table's settings. Hyphens in keys count as underscores, as options are spelt both ways."""
    if not isinstance(table, dict):
        raise SltError(f"expected a table of settings, found {excerpt(str(table))}")
    return {key.replace("-", "_"): value for key, value in table.items()}


def converted(table: Any, kind: type[Entry]) -> Entry:
    settings = keyed(table)
    for key in settings:
        check_known(key, kind.__struct_encode_fields__, "setting")
    return msgspec.convert(settings, kind)


def arguments(
    settings: Mapping[str, Any], parameters: Mapping[str, Parameter], folder: Path
) -> dict[str, Any]:
    """Settings as keyword arguments: of the types that `parameters` declare, with files found."""
    given = {}
    for key, value in settings.items():
        check_known(key, parameters, "setting")
        declared = parameters[key].annotation
        with at(key):
            if re.search(r"\bPath(Like)?\b", str(declared)):
                if isinstance(value, str):
                    value = found(value, folder)
                elif isinstance(value, dict) and "Mapping" in str(declared):
                    value = msgspec.convert(value, dict[str, str])
                else:
                    raise SltError(f"expected a file's name in quotes, found {value!r}")
            else:
                with suppress(TypeError):  # TOML has nothing of this type; the callee will judge.
                    value = msgspec.convert(value, declared)
        given[key] = value
    return given


def located(name: str, folder: Path) -> Path:
    """A path that may begin with `~` or hold `$VARIABLES`, and otherwise starts at `folder`."""
    try:
        expanded = Template(name).substitute(os.environ)
    except KeyError as error:
        raise SltError(f"{name} needs the environment variable {error.args[0]}; set it") from None
    except ValueError:
        raise SltError(f"{name} has a $ that begins no variable; write it as $$") from None
    if not expanded or "\0" in expanded:
        raise SltError(f"expected a file's name, found {excerpt(expanded)}")
    return folder / os.path.expanduser(expanded)  # noqa: PTH111 - it leaves an unknown ~name alone


def found(name: str, folder: Path) -> Path:
    if not os.path.exists(path := located(name, folder)):  # noqa: PTH110 - it never raises
        raise SltError(f"{path} does not exist; paths start at the campaign file's folder")
    return path
