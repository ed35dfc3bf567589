"""Scores the outputs of one test set, and tests each against the set's baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from slt.campaign.recipe import BARE
from slt.campaign.store import Line, Store
from slt.campaign.table import Result
from slt.core.progress import task
from slt.evaluation.bootstrap import paired_bootstrap
from slt.evaluation.pairing import Paired, pair
from slt.evaluation.result import Score
from slt.evaluation.scoring import score_paired
from slt.evaluation.texts import Texts

Cell = tuple[str, str]
"""A system and an input."""


@dataclass(frozen=True)
class Judge:
    name: str
    references: Sequence[Texts]
    language: str
    resegment: bool
    remove_brackets: bool
    store: Store

    def paired(self, lines: Sequence[Line]) -> Paired:
        talks, ids = [line.talk or "" for line in lines], [line.id for line in lines]
        return pair(
            Texts([line.text for line in lines], "the output", talks if any(talks) else None, ids),
            self.references,
            resegment=self.resegment,
            language=self.language,
            remove_brackets=self.remove_brackets,
        )

    def value(self, lines: Sequence[Line], metric: str) -> float:
        key = self._key(metric, lines)
        return self.store.remembered(key, float, lambda: float(self._score(lines, metric).value))

    def results(
        self, outputs: Mapping[Cell, Sequence[Line]], baseline: Cell, metric: str
    ) -> list[Result]:
        key = self._key(self.name, metric, baseline, list(outputs.items()))
        compare = partial(self._compare, outputs, baseline, metric)
        return self.store.remembered(key, list[Result], compare)

    def _key(self, *parts: object) -> list[object]:
        references = [(one.lines, one.talks, one.ids) for one in self.references]
        return [references, self.language, self.resegment, self.remove_brackets, *parts]

    def _score(self, lines: Sequence[Line], metric: str) -> Score:
        name = metric.removeprefix(BARE)
        return score_paired(self.paired(lines), [name], bare=name != metric)[0]

    def _compare(
        self, outputs: Mapping[Cell, Sequence[Line]], baseline: Cell, metric: str
    ) -> list[Result]:
        scores = {}
        with task(f"Scoring {self.name}: {metric}", len(outputs)) as advance:
            for cell in dict.fromkeys([baseline, *outputs]):
                scores[cell] = self._score(outputs[cell], metric)
                advance(1)
        tests = {}
        if scores[baseline].statistics is not None:
            tests = dict(zip(scores, paired_bootstrap(list(scores.values())), strict=True))
        return [
            Result(
                self.name,
                *cell,
                "bare " * metric.startswith(BARE) + scores[cell].name,
                float(scores[cell].value),
                scores[cell].signature,
                cell == baseline,
                tests.get(cell),
                sum(line.failed for line in lines),
            )
            for cell, lines in outputs.items()
        ]
