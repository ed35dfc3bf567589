"""Trains a system that translates bare text into the same text with marks."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from slt.alignment.links import collect_links
from slt.core.arrays import Ragged, offsets_of
from slt.core.executor import Executor
from slt.core.lattice import Lattice
from slt.decoder.base import System
from slt.decoder.chart.system import ChartSystem
from slt.decoder.system import PhraseSystem
from slt.enrich.marks import NONE
from slt.lm.estimate import estimate
from slt.model.text_form import TextForm
from slt.model.translation import TranslationModel
from slt.phrases.extraction import ExtractionSettings, extract_table
from slt.phrases.rules.hierarchical import extract_hierarchical
from slt.phrases.rules.settings import HierarchicalSettings
from slt.training.encoding import Side, row_sums
from slt.training.placement import INSERTED_MARKS, closed_marks, with_inserted_marks, with_marks
from slt.training.preparation import LEAST_HELD_OUT
from slt.tuning.tuner import DevSet, TuningSettings, tune

_ORDER, _PRUNING = 5, (0, 0, 1)
_SETTINGS = ExtractionSettings(max_length=4, reordering=False, max_singleton_length=1)
_RULE_SETTINGS = HierarchicalSettings(max_symbols=3, max_gaps=1, max_singleton_length=1)
"""Every stretch of a text is a phrase pair here, so wider limits give very many rules."""

_MAX_WORDS = 200  # in a line that is learnt from
_HELD_OUT = 1000  # lines, and at most a tenth of all


def train_punctuating_system(
    text: Side,
    language: str,
    executor: Executor,
    scratch: Path,
    seed: int = 0,
    hierarchical: bool = False,
) -> System:
    """It is tuned for word error rate on lines that are held out of `text`.

    A `hierarchical` rule can tie a mark to a distant word, as in `what X` to `what X ?`.
    """
    lengths = text.sentences.lengths
    usable = np.flatnonzero((row_sums(text.sentences, text.breaks) > 0) & (lengths <= _MAX_WORDS))
    usable = np.random.default_rng(seed).permutation(usable)
    n_held = min(_HELD_OUT, len(usable) // 10) * (len(usable) >= 10 * LEAST_HELD_OUT)
    held, text = text.take(usable[:n_held]), text.take(usable[n_held:])

    marks = closed_marks(text)
    marked, vocabulary = with_marks(text.sentences, marks, text.vocabulary)
    rows = text.sentences.row_numbers()
    sources = np.arange(len(rows)) - text.sentences.offsets[rows]
    targets = offsets_of(1 + (marks != NONE))[:-1] - marked.offsets[rows]
    links = collect_links(rows, sources, targets, marked.n_rows)
    corpus = text.sentences, marked, links, text.vocabulary, vocabulary
    models, weights = {"lm": estimate(marked, vocabulary, _ORDER, _PRUNING)}, {INSERTED_MARKS: 0.0}
    system: System
    if hierarchical:
        grammar = extract_hierarchical(*corpus, _RULE_SETTINGS, executor, scratch)
        grammar = replace(grammar, table=with_inserted_marks(grammar.table))
        system = ChartSystem.build(grammar, models, weights, _RULE_SETTINGS.max_span)
    else:
        table = with_inserted_marks(extract_table(*corpus, _SETTINGS, executor, scratch))
        system = PhraseSystem.build(table, models, weights, 0)
    if not n_held:
        return system

    def lines(rows: Ragged) -> list[list[str]]:
        return [[vocabulary.words[word] for word in row] for row in rows.to_lists()]

    references = lines(with_marks(held.sentences, closed_marks(held), held.vocabulary)[0])
    inputs = list(map(Lattice.from_words, lines(held.sentences)))
    dev = DevSet("held-out text", inputs, [list(map(" ".join, references))])
    model = TranslationModel(TextForm(language), TextForm(language, marked=True), system)
    settings = TuningSettings("mert", "wer", seed, k=100, iterations=4)
    return system.with_weights(tune(model, [dev], settings, executor).weights)
