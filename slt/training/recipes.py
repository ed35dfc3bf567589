"""The built-in recipes, and users' files of changes to them."""

import tomllib
from dataclasses import fields, replace
from difflib import get_close_matches
from pathlib import Path

from slt.core.errors import InputError, SltError
from slt.core.files import FilePath, read_blocks
from slt.decoder.order.written_rules import built_in
from slt.training.recipe import Recipe

_MODELLED = Recipe(punctuation="before", lm_interpolate=True, lm_classes=(200,))
_DEFAULT = replace(
    _MODELLED,
    adaptation="interpolate",
    sequence_models=("words", "classes"),
    preordering="classes",
    sparse="expected-bleu",
)
_BEST = replace(_DEFAULT, word_lexicon=True, mbr=True, rescoring_depth=50)
_HIERARCHICAL = replace(
    _MODELLED,
    grammar="hierarchical",
    preordering="classes",
    sparse="expected-bleu",
    sparse_pairs=15_000,
    sparse_folds=1,  # Each costs the extraction of a whole grammar.
)

RECIPES = {
    "fast": Recipe(),
    "default": _DEFAULT,
    "best": _BEST,
    "reverse": replace(_DEFAULT, reverse=True),
    "hierarchical": _HIERARCHICAL,
    "string-to-tree": replace(_MODELLED, grammar="string-to-tree"),
}


def load_recipe(name_or_file: FilePath) -> Recipe:
    """A built-in recipe, or a TOML file of changes to the one that it names as `base`."""
    if name_or_file in RECIPES:
        return RECIPES[str(name_or_file)]
    names = ", ".join(RECIPES)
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
            nearest = ", ".join(get_close_matches(unknown[0], known, cutoff=0))
            raise SltError(f"there is no setting {unknown[0]!r}; the nearest are {nearest}")
        settings |= {key: tuple(value) for key, value in settings.items() if type(value) is list}
        recipe = replace(RECIPES[base], **settings)
    except (ValueError, RecursionError) as error:  # Not all of tomllib's errors are its own.
        raise InputError(name_or_file, f"expected TOML, such as lm_order = 4: {error}") from None
    except SltError as error:
        raise InputError(name_or_file, str(error)) from None
    if recipe.preordering_rules in built_in():
        return recipe
    rules = Path(name_or_file).parent / recipe.preordering_rules
    return replace(recipe, preordering_rules=str(rules))
