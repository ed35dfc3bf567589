"""Raises the scores of phrase pairs until the search prefers them.

A bonus goes into the table's usual scores, so a model gains no feature, and tuning keeps it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from operator import eq
from typing import TypeVar

import numpy as np

from slt.core.arrays import frozen
from slt.core.errors import SltError
from slt.core.executor import batched
from slt.core.lattice import Lattice
from slt.decoder.system import PhraseSystem
from slt.model.translation import TranslationModel
from slt.phrases.editing import Pair, Phrase, pairs_in_order, table_of
from slt.phrases.merging import Merger
from slt.phrases.table import PhraseTable
from slt.training.placement import INSERTED_MARKS, with_inserted_marks

Word = TypeVar("Word")
Test = Callable[[Phrase, Phrase], bool]

_STEPS = (0.5, 0.5, 1, 1, 2, 2, 4, 4, 8, 8, 16, 32, 128)
_HOPELESS = 120  # A score is this high only after the last step.
_BATCH = 128


def with_rows(model: TranslationModel, table: PhraseTable) -> TranslationModel:
    assert isinstance(model.system, PhraseSystem)
    table = with_inserted_marks(table) if INSERTED_MARKS in table.score_names else table
    return replace(model, system=model.system.with_rows(table))


def for_text(model: TranslationModel) -> TranslationModel:
    """The model without rules that need trees, which corrections do not have."""
    if model.order and model.order.rules and model.order.rules.needs_trees:
        return replace(model, order=replace(model.order, rules=None))
    return model


def turned(model: TranslationModel, words: Sequence[Word]) -> Sequence[Word]:
    """From the direction of the model's table to the spoken one, or back."""
    return words[::-1] if model.is_reversed else words


class Trials:
    """Translates with a table of just a merger's present rows, whose scores it changes too."""

    def __init__(self, model: TranslationModel, merger: Merger, like: PhraseTable) -> None:
        self._model, self._merger = (
            with_rows(for_text(model), table_of(merger.entries, like)),
            merger,
        )
        self._rows = {pair: row for row, pair in enumerate(pairs_in_order(merger.entries))}
        self._sources, self._targets = like.source_vocabulary, like.target_vocabulary
        weights = np.array([model.system.weights[name] for name in like.score_names])
        self._columns = (merger.kinds >= 0) & (weights > 0)
        if not self._columns.any():
            raise SltError("none of the model's translation scores has a positive weight; tune it")

    def translate(self, sources: Sequence[Phrase]) -> list[Phrase]:
        """What the model makes of each source. A copied word may have no id, and is then -1."""
        model, words = self._model, self._sources.words
        lattices = (Lattice.from_words([words[w] for w in turned(model, one)]) for one in sources)
        engine = model.whole_engine()
        return [
            tuple(self._targets.encode(turned(model, candidates[0].words)).tolist())
            for batch in batched(lattices, _BATCH)
            for candidates in engine.decode(batch)
        ]

    def lost(self, pairs: Sequence[Pair], fits: Test = eq) -> list[Pair]:
        """The pairs whose source gives what does not fit their target."""
        found = self.translate([source for source, _ in pairs])
        return [pair for pair, own in zip(pairs, found, strict=True) if not fits(own, pair[1])]

    def is_hopeless(self, pair: Pair) -> bool:
        """Whether `win` has failed on it, now or in an earlier run."""
        entry = self._merger.entries.get(pair[0], {}).get(pair[1])
        return entry is not None and bool(entry.scores[self._columns].max() > _HOPELESS)

    def win(self, pairs: Sequence[Pair], fits: Test = eq) -> dict[Pair, float]:
        """Raise each pair's row until its source, alone, gives its target. Returns by how much."""
        bonuses = dict.fromkeys(pairs, 0.0)
        for step in _STEPS:
            if not (pairs := self.lost(pairs, fits)):
                break
            self.add(dict.fromkeys(pairs, step))
            bonuses |= {pair: bonuses[pair] + step for pair in pairs}
        return bonuses

    def add(self, bonuses: Mapping[Pair, float]) -> None:
        system = self._model.system
        scores = system.table.rows.scores.copy()
        for (source, target), bonus in bonuses.items():
            scores[self._rows[source, target], self._columns] += bonus
            self._merger.entries[source][target].scores[self._columns] += bonus
            self._merger.changed.add(source)
        table = replace(system.table, rows=system.table.rows._replace(scores=frozen(scores)))
        self._model = replace(self._model, system=system.with_table(table))
