"""Further n-gram models as scorers: our own form, which ARPA files are read into, and KenLM's."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from pathlib import Path

import numpy as np

from slt.core.arrays import Array
from slt.core.errors import InputError
from slt.core.extras import import_extra
from slt.core.stored import Stored, WithFiles
from slt.lm.model import NgramModel
from slt.lm.table import UNKNOWN
from slt.rescoring.scorers import Sentences, row_sums

LOWEST_UNKNOWN = -20.0
"""The least unigram log probability of `<unk>`. A model without one would ban unknown words."""

_KENLM_MAGIC = b"mmap lm "
_KENLM_FILE = "model.kenlm"


@dataclass(frozen=True)
class NgramScorer:
    name: str
    model: NgramModel
    backward: bool = False
    """Whether the model reads from right to left."""

    @property
    def names(self) -> Sequence[str]:
        return [self.name]

    def knows(self, words: Sequence[str]) -> Array:
        return self.model.encode(words) != UNKNOWN

    def score(self, sources: Sentences, targets: Sentences) -> Array:
        rows = targets.renumbered(self.model.encode(targets.words))
        scores = row_sums(self.model.score_tokens(rows.reversed() if self.backward else rows))
        unknown = float(self.model.table.unigrams["log_prob"][UNKNOWN])
        return (scores + _relief(self, targets, unknown))[:, None]

    def store(self) -> Stored:
        settings = {"name": self.name, "backward": self.backward}
        return Stored(settings, parts={"ngrams": self.model.store()})

    @classmethod
    def restore(cls, stored: Stored) -> "NgramScorer":
        model = NgramModel.restore(stored.parts["ngrams"])
        return cls(stored.settings["name"], model, stored.settings["backward"])


class KenlmScorer:
    """A binary model, which only KenLM itself can read, and only a sentence at a time."""

    def __init__(self, name: str, path: Path) -> None:
        self.names, self._path = [name], path
        kenlm = import_extra("kenlm", "kenlm", "A binary KenLM model")
        try:
            self._model = kenlm.Model(str(path))
        except (OSError, UnicodeDecodeError) as error:
            remedy = "give the ARPA file that it was built from"
            raise InputError(path, f"KenLM cannot read it; {remedy}. {error}") from None

    def knows(self, words: Sequence[str]) -> Array:
        return np.fromiter(map(self._model.__contains__, words), bool, len(words))

    def score(self, sources: Sentences, targets: Sentences) -> Array:
        # A term of the glossary may hold a space, at which KenLM would split it.
        known = np.where(self.knows(targets.words), np.array(targets.words, object), "<unk>")
        lines = map(" ".join, targets.rows._replace(values=known[targets.rows.values]).to_lists())
        scores = log(10) * np.fromiter(map(self._model.score, lines), float)
        unknown = log(10) * self._model.score("<unk>", bos=False, eos=False)
        return (scores + _relief(self, targets, unknown))[:, None]

    def store(self) -> Stored:
        return WithFiles({"name": self.names[0]}, files={_KENLM_FILE: self._path})

    @classmethod
    def restore(cls, stored: Stored) -> "KenlmScorer":
        return cls(stored.settings["name"], vars(stored)["files"][_KENLM_FILE])


def _relief(scorer: NgramScorer | KenlmScorer, targets: Sentences, unknown: float) -> Array | float:
    """What raises the score of `<unk>` from `unknown` to `LOWEST_UNKNOWN`."""
    if unknown >= LOWEST_UNKNOWN:
        return 0.0
    return (LOWEST_UNKNOWN - unknown) * row_sums(targets.renumbered(~scorer.knows(targets.words)))


def read_scorer(name: str, path: Path) -> NgramScorer | KenlmScorer:
    """An ARPA file, which may be compressed, or a binary KenLM file."""
    from slt.lm.arpa import read_arpa

    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(_KENLM_MAGIC)) == _KENLM_MAGIC:
                return KenlmScorer(name, path)
    return NgramScorer(name, read_arpa(path))
