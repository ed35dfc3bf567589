"""From a basis to an untuned system: its table or grammar, and its n-gram models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import call
from pathlib import Path
from tempfile import mkdtemp

import numpy as np

from slt.core.engine import Weights
from slt.core.executor import Executor
from slt.core.stored import Stored
from slt.decoder.base import System
from slt.decoder.chart.system import ChartSystem
from slt.decoder.order.engine import STARTING_WEIGHTS as PREORDERING_WEIGHTS
from slt.decoder.sequence_model import SequenceModel
from slt.decoder.system import PhraseSystem
from slt.decoder.target_model import TargetModel
from slt.model.mark_tokens import MARK_TOKENS
from slt.phrases.rules.ghkm import extract_ghkm
from slt.phrases.rules.grammar import Grammar
from slt.phrases.rules.hierarchical import extract_hierarchical
from slt.phrases.rules.settings import HierarchicalSettings, SyntaxSettings
from slt.phrases.table import PhraseTable
from slt.training.basis import CLUSTERS, TARGET, Basis
from slt.training.job import Job
from slt.training.language_models import train_language_models
from slt.training.placement import with_inserted_marks
from slt.training.recipe import Recipe
from slt.training.settings import grammar_settings, language_model_settings, table_settings
from slt.training.sources import digests
from slt.training.tables import build_table, starting_weights

Stage = Callable[[str, object, Callable[[], Stored]], Stored]
"""As `Workspace.stage`."""

_CHART_SCALE = 0.5  # of a chart system's starting weights, against a phrase system's
_OF_STAND_IN = ("punctuation", "grammar", "phrase_length", "reordering", "hierarchical_reordering")


@dataclass(frozen=True)
class SystemMaker:
    job: Job
    stage: Stage
    executor: Executor
    scratch: Path
    memory_mb: int

    def make(self, basis: Basis) -> System:
        recipe, selected = self.job.recipe, basis.take(np.flatnonzero(basis.selected))
        selection = recipe.select, recipe.select_share, recipe.in_domain
        selected = replace(selected, key=(basis.key, selection))
        moves = PREORDERING_WEIGHTS if basis.order and basis.order.rules else {}
        # The language model already charges for a copied word. More would ban it from any lattice.
        weights = {"unknown_words": 0.0, **moves}
        if recipe.grammar != "phrases":
            grammar, key = self._grammar(selected)
            models, more = self._language_models(basis, grammar.table, key)
            more = {name: _CHART_SCALE * weight for name, weight in more.items()}
            limits = recipe.span_limit, recipe.table_limit
            return ChartSystem.build(
                grammar, models, {**weights, **more}, *limits, arc_scores=list(moves)
            )
        table, key = self._table(selected)
        models, more = self._language_models(basis, table, key)
        return PhraseSystem.build(
            table,
            models,
            {**starting_weights(table), **weights, **more},
            recipe.distortion_limit,
            recipe.table_limit,
            arc_scores=list(moves),
            walls_at_marks=MARK_TOKENS[1:] if recipe.walls_at_marks else (),
            sequence_models=self._sequence_models(selected),
        )

    def stand_in(self, basis: Basis, scratch: Path) -> System:
        """A plain system of the same kind, which is quick to make. No stage of it is kept."""
        own = self.job.recipe
        plain = Recipe(
            **{name: getattr(own, name) for name in _OF_STAND_IN}, lm_order=4, lm_prune=()
        )
        job = replace(self.job, recipe=plain, source_trees=(), source_factors=(), target_factors=())
        maker = replace(self, job=job, stage=lambda title, key, make: make(), scratch=scratch)
        return maker.make(replace(basis, text=replace(basis.text, mono=(), development=None)))

    def _table(self, basis: Basis) -> tuple[PhraseTable, object]:
        settings = table_settings(self.job.recipe)
        classes = basis.both_classes() if settings.needs_classes else None

        def make() -> Stored:
            bounded, scratch = replace(settings, memory_mb=self.memory_mb), self._new_scratch()
            table = build_table(basis.material, bounded, classes, self.executor, scratch)
            return self._finished(table).store()

        key = basis.key, settings, self.job.recipe.classes
        return PhraseTable.restore(self.stage("Extracting phrases", key, make)), key

    def _grammar(self, basis: Basis) -> tuple[Grammar, object]:
        settings, material = grammar_settings(self.job.recipe), basis.material
        corpus = material.source, material.target, material.links
        words = material.source_vocabulary, material.target_vocabulary

        def make() -> Stored:
            bounded = replace(settings, memory_mb=self.memory_mb)
            place = self.executor, self._new_scratch()
            if isinstance(bounded, SyntaxSettings):
                grammar = extract_ghkm(*corpus, *words, basis.trees, bounded, *place)
            else:
                assert isinstance(bounded, HierarchicalSettings)
                grammar = extract_hierarchical(*corpus, *words, bounded, *place)
            return replace(grammar, table=self._finished(grammar.table)).store()

        key = basis.key, settings, digests(self.job.target_trees)
        return Grammar.restore(self.stage("Extracting rules", key, make)), key

    def _finished(self, table: PhraseTable) -> PhraseTable:
        return with_inserted_marks(table) if self.job.marks_target else table

    def _new_scratch(self) -> Path:
        return Path(mkdtemp(dir=self.scratch))

    def _language_models(
        self, basis: Basis, table: PhraseTable, table_key: object
    ) -> tuple[list[TargetModel], Weights]:
        job, text = self.job, basis.text
        settings = language_model_settings(job)
        is_known = job.recipe.classes in settings.classes and not text.mono
        known = {job.recipe.classes: basis.classes(TARGET, CLUSTERS)} if is_known else None

        def make() -> Stored:
            further = text.mono, text.development, text.vocabulary
            models, weights = train_language_models(
                basis.material, table, job.target, settings, self.executor, *further, known
            )
            return Stored({"weights": weights}, parts={one.name: one.store() for one in models})

        key = table_key, settings, text.key, digests(job.target_factors)
        stored = self.stage("Estimating language models", key, make)
        models = [TargetModel.restore(*item) for item in stored.parts.items()]
        return models, stored.settings["weights"]

    def _sequence_models(self, basis: Basis) -> Sequence[SequenceModel]:
        job, recipe = self.job, self.job.recipe
        jobs = []
        for kind in recipe.sequence_models:
            over = kind.removeprefix("in-domain").lstrip("-") or "words"
            material, prune = basis.material, recipe.lm_prune
            if kind.startswith("in-domain"):
                own = np.flatnonzero(material.corpus_of < recipe.in_domain)
                material, prune = material.take(own), ()
            name = "sequence" if kind == "words" else f"sequence_{kind.replace('-', '_')}"
            corpus = material.source, material.target, material.links
            words = material.source_vocabulary, material.target_vocabulary
            classes = None if over == "words" else basis.both_classes(over)
            learn = partial(SequenceModel.learn, name, *corpus, *words)
            jobs.append(partial(learn, recipe.sequence_order, classes, prune))
        if not jobs:
            return []

        def make() -> Stored:
            return Stored(parts={one.name: one.store() for one in self.executor.map(call, jobs)})

        files = digests([*job.source_factors, *job.target_factors])
        shape = recipe.sequence_order, recipe.lm_prune, recipe.classes
        key = basis.key, recipe.sequence_models, shape, files
        stored = self.stage("Estimating sequence models", key, make)
        return [SequenceModel.restore(*item) for item in stored.parts.items()]
