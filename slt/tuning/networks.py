"""Tunes the weights with which an engine that uses a network chooses among its candidates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count

from slt.core.engine import Candidate, Constraints, KBestLists, Weights, changed_weights
from slt.core.executor import Executor, batched
from slt.core.lattice import Lattice
from slt.core.progress import task
from slt.evaluation.metrics import METRICS, References
from slt.model.neural_routes import NeuralRoute, TwoPassRoute
from slt.neural.engine import BANS
from slt.neural.ranking import as_columns, ranked
from slt.neural.sentences import target_tokens
from slt.tuning.decoding import Segments
from slt.tuning.loop import Loop
from slt.tuning.settings import TuningSettings
from slt.tuning.tuner import DevSet, Tuned, reported

_BATCH_PIECES = 128


@dataclass(frozen=True)
class Reranker:
    """An `Engine` over candidates that were found beforehand, by the ids of their lattices."""

    lists: Mapping[str, Sequence[Candidate]]
    weights: Weights

    def with_weights(self, weights: Weights) -> "Reranker":
        return replace(self, weights=changed_weights(self.weights, weights))

    def decode(
        self,
        lattices: Sequence[Lattice],
        k: int = 1,
        constraints: Sequence[Constraints] | None = None,
    ) -> KBestLists:
        lists = [ranked(self.lists[lattice.id], self.weights)[:k] for lattice in lattices]
        return as_columns(lists, list(self.weights))


def tune_route(
    route: NeuralRoute | TwoPassRoute,
    dev_sets: Sequence[DevSet],
    settings: TuningSettings,
    executor: Executor,
) -> Tuned:
    """The candidates do not depend on these weights, so the network reads each set only once.

    The metric is of cased and punctuated text. The first weight is held, as the unit of the others.
    """
    changed_weights(route.weights, dict.fromkeys(settings.only, 0.0))  # Refuses an unknown name.
    numbers = map(str, count())
    fitted = [
        [replace(piece, id=next(numbers)) for piece in pieces]
        for dev in dev_sets
        for pieces in route.fitter.fit_all(dev.lattices)
    ]
    pieces, lists = list(chain.from_iterable(fitted)), []
    with task("Translating", len(pieces)) as advance:
        for found in executor.map(route.candidates, batched(pieces, _BATCH_PIECES)):
            lists += found
            advance(len(found))
    references = [
        [" ".join(target_tokens(line, route.target.language)) for line in lines]
        for dev in dev_sets
        for lines in zip(*dev.references, strict=True)
    ]
    segments = Segments(fitted, References(METRICS[settings.metric], references))
    engine = Reranker({str(n): own for n, own in enumerate(lists)}, route.weights)
    free = set(settings.only or list(route.weights)[1:]) - BANS.keys()
    start, end = Loop(engine, segments, settings, executor, free, lambda weights: 1.0).run()
    return reported(dev_sets, start, end, settings)
