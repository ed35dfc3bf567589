"""The settings that decide what kind of system is trained."""

import tomllib
from dataclasses import Field, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal, get_args

from slt.alignment.classes import Unit
from slt.core.errors import InputError, SltError
from slt.core.files import FilePath, read_blocks
from slt.lm.model import MAX_ORDER

Placement = Literal["after", "before", "inside", "monolingual"]
"""Where marks enter. `monolingual` is `before`, with the marks put in by a translation system."""


def _number(default: Any, least: float, most: float) -> Any:
    return field(default=default, metadata={"range": (least, most)})


@dataclass(frozen=True)
class Recipe:
    """The defaults are the `fast` recipe. docs/training.md explains each setting."""

    max_words: int = _number(80, 10, 250)
    max_ratio: float = _number(4.0, 1, 1000)
    language_filter: bool = True
    held_out: int = _number(1000, 0, 100_000)
    align_on: Unit = field(default="stems", metadata={"choices": get_args(Unit)})
    phrase_length: int = _number(5, 1, 12)
    good_turing: bool = True
    lexical_prior: float = _number(5.0, 0, 1000)
    prune_phrases: bool = True
    reordering: bool = True
    lm_order: int = _number(5, 1, MAX_ORDER)
    lm_prune: tuple[int, ...] = (0, 0, 1)
    distortion_limit: int = _number(6, 0, 30)
    table_limit: int = _number(20, 1, 1000)
    punctuation: Placement = field(default="after", metadata={"choices": get_args(Placement)})

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            if expected := _expected(value, setting):
                raise SltError(f"{setting.name} must be {expected}, not {value!r}")


def _expected(value: Any, setting: Field[Any]) -> str | None:
    """What a setting should be, if it is not."""
    default = setting.default
    if choices := setting.metadata.get("choices"):
        return None if value in choices else f"one of {', '.join(choices)}"
    if limits := setting.metadata.get("range"):
        whole = isinstance(default, int)
        fits = (
            type(value) in ((int,) if whole else (int, float)) and limits[0] <= value <= limits[1]
        )
        return None if fits else f"a {'whole ' * whole}number from {limits[0]} to {limits[1]}"
    if isinstance(default, tuple):
        counts = isinstance(value, tuple) and all(type(n) is int and n >= 0 for n in value)
        fits = counts and sorted(value) == list(value)
        return None if fits else "a list of counts that do not decrease, such as [0, 0, 1]"
    return None if isinstance(value, bool) else "true or false"


RECIPES = {"fast": Recipe(), "default": Recipe(punctuation="before")}


def load_recipe(name_or_file: FilePath) -> Recipe:
    """A built-in recipe, or a TOML file of changes to the one that it names as `base`."""
    if name_or_file in RECIPES:
        return RECIPES[str(name_or_file)]
    names = ", ".join(sorted(RECIPES))
    if not Path(name_or_file).exists():
        raise SltError(f"the recipe {name_or_file} is neither a file nor one of {names}")
    text = "".join(read_blocks(name_or_file))
    try:
        settings = {key.replace("-", "_"): value for key, value in tomllib.loads(text).items()}
        base = str(settings.pop("base", "default"))
        if base not in RECIPES:
            raise SltError(f"base must be one of {names}, not {base!r}")
        known = [setting.name for setting in fields(Recipe)]
        if unknown := [key for key in settings if key not in known]:
            raise SltError(f"there is no setting {unknown[0]!r}; there are {', '.join(known)}")
        settings |= {key: tuple(value) for key, value in settings.items() if type(value) is list}
        return replace(RECIPES[base], **settings)
    except tomllib.TOMLDecodeError as error:
        raise InputError(name_or_file, f"expected TOML, such as lm_order = 4: {error}") from None
    except SltError as error:
        raise InputError(name_or_file, str(error)) from None
