"""The full language model of a system combination, and the file of its weights."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache

from slt.core.arrays import Array
from slt.core.engine import Weights
from slt.core.errors import InputError, SltError
from slt.core.files import FilePath, read_blocks, writing_text
from slt.lm.arpa import read_arpa
from slt.lm.model import NgramModel
from slt.model.mark_tokens import MARK_TOKENS
from slt.model.text_form import TextForm
from slt.model.translation import TranslationModel
from slt.rescoring.confusion import FullModel


def full_model_of(model: TranslationModel) -> FullModel:
    if model.is_reversed:
        raise SltError(
            "a reverse system's language model reads from right to left; give another model"
        )
    words = model.system.language_models[0]
    return _reading(words.ngrams, model.target, words.encode)


def read_full_model(path: FilePath, language: str) -> FullModel:
    """An ARPA file. Its words tell whether it has case and marks."""
    ngrams = read_arpa(path)
    return _reading(ngrams, TextForm.of_vocabulary(language, ngrams.vocabulary), ngrams.encode)


def _reading(
    ngrams: NgramModel, form: TextForm, encode: Callable[[Sequence[str]], Array]
) -> FullModel:
    tokens_of = form.tokeniser(ngrams.vocabulary)

    @lru_cache(maxsize=1 << 17)
    def ids_of(token: str) -> list[int]:
        is_mark = form.marked and token in MARK_TOKENS
        return encode([token] if is_mark else tokens_of(token)).tolist()

    return FullModel(ngrams, ids_of)


def write_weights(weights: Weights, path: FilePath) -> None:
    with writing_text(path) as file:
        print(json.dumps(dict(weights), indent=1), file=file)


def read_weights(path: FilePath, names: Sequence[str]) -> Weights:
    """A JSON object with a number for each of `names`, and no other."""
    try:
        weights = json.loads("".join(read_blocks(path)), parse_int=float)
    except (ValueError, RecursionError):
        weights = None
    if not isinstance(weights, dict) or not all(isinstance(x, float) for x in weights.values()):
        raise InputError(path, "expected a JSON object of numbers, as --save-weights writes")
    if weights.keys() != set(names):
        raise InputError(
            path,
            f"it has weights for {', '.join(weights)}, but this combination has "
            f"{', '.join(names)}; give the systems and language model that it was tuned with",
        )
    return weights
