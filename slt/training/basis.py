"""All that a system is learnt from, in the order in which it will read and write."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.errors import SltError
from slt.core.executor import Executor
from slt.core.files import read_lines
from slt.core.stored import Stored
from slt.core.trees import Tree
from slt.core.vocabulary import Vocabulary
from slt.decoder.order.moves import Rules
from slt.decoder.order.word_order import WordOrder
from slt.decoder.order.written_rules import WrittenRules, built_in
from slt.lm.classes import WordClasses
from slt.lm.keys import row_keys
from slt.training import ordering
from slt.training.annotations import FACTORS
from slt.training.encoding import encode_side
from slt.training.factors import factor_streams
from slt.training.job import Job
from slt.training.language_models import learn_classes
from slt.training.material import Material
from slt.training.placement import closed_marks, with_marks
from slt.training.preparation import Prepared, restore_rows, store_rows
from slt.training.selection import select_pairs
from slt.training.sources import Text, digests
from slt.training.trees import trees_of_files
from slt.training.workspace import Workspace

SOURCE, TARGET = range(2)
CLUSTERS = "classes"
_ROWS = ("source", "target", "links")


@dataclass(frozen=True)
class FurtherText:
    """Target text beyond the corpus, in a vocabulary that extends the corpus's."""

    mono: Sequence[Ragged]
    development: Ragged | None
    vocabulary: Vocabulary
    key: object


@dataclass(frozen=True)
class Basis:
    material: Material
    selected: Array  # bool [pairs]: those that the translation model learns from
    text: FurtherText
    trees: Sequence[Tree | None]
    """Of the target, one for each pair; or none at all."""
    classes: Callable[[int, str], WordClasses]
    """Those of a side, by `CLUSTERS` or the name of a factor."""
    order: WordOrder | None
    key: object
    """Equal for an equal `material`."""

    def both_classes(self, kind: str = CLUSTERS) -> tuple[WordClasses, WordClasses]:
        return self.classes(SOURCE, kind), self.classes(TARGET, kind)

    def take(self, pairs: Array) -> "Basis":
        if len(pairs) == len(self.selected):
            return self
        trees = [self.trees[pair] for pair in pairs.tolist()] if self.trees else ()
        material, selected = self.material.take(pairs), self.selected[pairs]
        return replace(self, material=material, selected=selected, trees=trees)


def make_basis(
    job: Job,
    corpus: Prepared,
    material: Material,
    key: object,
    references: Sequence[Text],
    work: Workspace,
    executor: Executor,
) -> Basis:
    """`material` is in spoken order, and `references` are those of the development sets."""
    recipe = job.recipe
    classes = cache(partial(_classes, job, material, key, work))
    selected = _selected(job, material, key, work)
    text = further_text(job, corpus, material, references if recipe.fits_to_references else ())
    order = None
    if recipe.preordering != "none" or recipe.reverse:
        key = key, _order_key(job)
        make = partial(_reordered, job, material, classes, executor)
        stored = work.stage("Changing the word order", key, make)
        order = WordOrder.restore(stored.parts["order"])
        source, target, links = (restore_rows(stored.parts[name]) for name in _ROWS)
        material = replace(material, source=source, target=target, links=links)
    if recipe.reverse:
        development = text.development and text.development.reversed()
        text = replace(text, mono=[one.reversed() for one in text.mono], development=development)
    trees = _trees(job, material, TARGET) if recipe.grammar == "string-to-tree" else []
    return Basis(material, selected, text, trees, classes, order, key)


def _side(job: Job, material: Material, side: int) -> tuple[Ragged, Vocabulary, str]:
    if side == SOURCE:
        return material.source, material.source_vocabulary, job.source
    return material.target, material.target_vocabulary, job.target


def _classes(
    job: Job, material: Material, key: object, work: Workspace, side: int, kind: str
) -> WordClasses:
    rows, vocabulary, language = _side(job, material, side)
    files = (job.source_factors, job.target_factors)[side]

    def make() -> Stored:
        if kind not in FACTORS:
            return learn_classes(rows, vocabulary, job.recipe.classes).store()
        paths = [text.path for text in files]
        streams = factor_streams(rows, vocabulary, language, [kind], paths, job.encoding)
        return streams[kind].classes.store()

    title = f"Finding word {'classes' if kind == CLUSTERS else 'factors'} ({language})"
    inputs = key, kind, job.recipe.classes, digests(files)
    return WordClasses.restore(work.stage(title, inputs, make))


def _trees(job: Job, material: Material, side: int) -> list[Tree | None]:
    paths = [text.path for text in (job.source_trees, job.target_trees)[side]]
    return trees_of_files(paths, *_side(job, material, side), job.restating[side], job.encoding)


def _selected(job: Job, material: Material, key: object, work: Workspace) -> Array:
    recipe, n_pairs = job.recipe, material.source.n_rows
    if (method := recipe.select) == "none":
        return np.ones(n_pairs, bool)
    if material.n_corpora <= recipe.in_domain:
        raise SltError(
            "select keeps the in-domain corpus whole, and there is no other to select from; "
            "give the general corpora after it"
        )
    settings = recipe.select_share, method, range(recipe.in_domain), job.seed

    def make() -> Stored:
        return Stored(arrays={"pairs": select_pairs(material, *settings)})

    pairs = work.stage("Selecting pairs", (key, settings), make).arrays["pairs"]
    return np.isin(np.arange(n_pairs), pairs)


def further_text(
    job: Job, corpus: Prepared, material: Material, references: Sequence[Text]
) -> FurtherText:
    """No line of `mono` is a held-out sentence."""
    if not (texts := [*job.mono, *references]):
        return FurtherText((), None, material.target_vocabulary, None)
    side, sizes = encode_side(texts, job.target)
    vocabulary = Vocabulary(material.target_vocabulary.words)
    ids = vocabulary.add(side.vocabulary.words)
    lines = side.sentences._replace(values=ids[side.sentences.values])
    kept = ~np.isin(row_keys(lines), row_keys(corpus.held_target)) & (lines.lengths > 0)
    if job.marks_target:
        lines, vocabulary = with_marks(lines, closed_marks(side), vocabulary)
    *mono, development = (
        lines.take(start + np.flatnonzero(kept[start:end]))
        for start, end in pairwise([*offsets_of(sizes[: len(job.mono)]), len(kept)])
    )
    key = digests(job.mono), digests(references)
    return FurtherText(mono, development if development.n_rows else None, vocabulary, key)


def _order_key(job: Job) -> Mapping[str, object]:
    recipe = job.recipe
    written = recipe.preordering == "rules" and recipe.preordering_rules
    return {
        "settings": (recipe.preordering, recipe.reverse, recipe.classes),
        "rules": written and list(read_lines(built_in().get(written, written))),
        "files": digests([*job.source_trees, *job.source_factors]),
    }


def _reordered(
    job: Job, material: Material, classes: Callable[[int, str], WordClasses], executor: Executor
) -> Stored:
    recipe, rules = job.recipe, None
    if recipe.preordering != "none":
        trees = _trees(job, material, SOURCE) if recipe.needs_source_trees else []
        rules = _rules(job, material, trees, classes)
        material = ordering.preordered_material(material, rules, executor, trees)
    if recipe.reverse:
        material, languages = ordering.reversed_material(material), (job.source, job.target)
        if not job.alignments:
            seed = job.seed + 1
            material = ordering.realigned(material, languages, recipe.align_on, executor, seed)
    rows = {name: store_rows(getattr(material, name)) for name in _ROWS}
    return Stored(parts=rows | {"order": WordOrder(rules, recipe.reverse).store()})


def _rules(
    job: Job,
    material: Material,
    trees: Sequence[Tree | None],
    classes: Callable[[int, str], WordClasses],
) -> Rules:
    if job.recipe.preordering == "rules":
        return WrittenRules.read(job.recipe.preordering_rules)
    if job.recipe.preordering == "trees":
        return ordering.learn_tree_rules(material, trees, job.seed)
    kinds = [CLUSTERS, "pos"] if job.recipe.preordering == "tags" else [CLUSTERS]
    return ordering.learn_tag_rules(material, [classes(SOURCE, kind) for kind in kinds], job.seed)
