"""Changes the second pass of a model folder."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from slt.core.errors import SltError, excerpt
from slt.core.files import FilePath
from slt.core.progress import log
from slt.model.model import TRANSLATION, Model, changing_entry, save_model
from slt.model.translation import RESCORING, TranslationModel
from slt.phrases.rules.grammar import gap_word
from slt.rescoring.engine import Rescoring
from slt.rescoring.ngrams import KenlmScorer, NgramScorer, read_scorer

USER_MODEL = "user_lm"

_NAME = re.compile(r"[A-Za-z]\w*")
_SAMPLED_WORDS = 20_000
_LEAST_COVERAGE = 0.7


def save_rescoring(model: Model, rescoring: Rescoring, tuning: Mapping[str, Any]) -> None:
    """`save_weights` for the second pass."""
    with changing_entry(model, TRANSLATION) as entry:
        entry["parts"][RESCORING]["settings"] |= rescoring.settings
        entry["origin"] = {**(entry.get("origin") or {}), "rescoring_tuning": dict(tuning)}


def add_language_model(
    path: FilePath, file: FilePath, name: str = USER_MODEL, weight: float = 0.0
) -> None:
    """Copy an ARPA or binary KenLM file into a model's second pass, in place of its namesake."""
    if not _NAME.fullmatch(name):
        raise SltError(f"expected a name of letters, digits and _, found {excerpt(name)}")
    model = Model(path)
    translation = model.translation
    second = translation.rescoring or Rescoring.build([])
    second = second.with_scorers([one for one in second.scorers if list(one.names) != [name]])
    if name in {**translation.system.weights, **second.weights}:
        raise SltError(f"{path} already has a feature named {name!r}; choose another --name")
    scorer = read_scorer(name, Path(file))
    if (coverage := _coverage(scorer, translation)) < _LEAST_COVERAGE:
        case = "cased" if translation.target.cased else "lower-case"
        log.warning(
            f"{file} knows only {coverage:.0%} of the words that the model writes. "
            f"It should be a model of {case} tokens in {translation.target.language}."
        )
    second = second.with_scorers([*second.scorers, scorer]).with_weights({name: weight})
    origin = model.components[TRANSLATION].get("origin") or {}
    save_model(path, origin, replace(translation, rescoring=second))


def _coverage(scorer: NgramScorer | KenlmScorer, model: TranslationModel) -> float:
    table = model.system.table
    tokens = table.rows.targets.values
    sample = tokens[:: len(tokens) // _SAMPLED_WORDS + 1]
    gaps = set(map(gap_word, getattr(model.system, "labels", ())))
    words = [one for one in table.target_vocabulary.decode(sample[sample >= 0]) if one not in gaps]
    return float(np.mean(scorer.knows(words))) if words else 1.0
