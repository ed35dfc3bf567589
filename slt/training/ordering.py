"""Changes the word order of a corpus, and learns the rules by which to change it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from slt.alignment.aligner import align
from slt.alignment.classes import Unit, alignment_classes
from slt.alignment.links import MAX_POSITION, SHIFT, collect_links
from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.executor import Executor
from slt.core.progress import task
from slt.core.trees import Tree
from slt.core.vocabulary import Vocabulary
from slt.decoder.order.moves import Rules, Sentences
from slt.decoder.order.patterns import Learner
from slt.decoder.order.tag_rules import (
    LANDING,
    LEAST_SCREENED,
    LEAVING,
    MAX_BLOCK,
    SCREENING,
    Reading,
    TagRules,
    directions,
    patterns_of,
    word_columns,
)
from slt.decoder.order.tree_rules import PATTERNS, Families, TreeRules
from slt.lm.classes import WordClasses
from slt.model.mark_tokens import MARK_TOKENS
from slt.training.crossings import best_moves, target_places, true_swaps
from slt.training.material import Material

_BLOCK_ROWS = 5_000
_MOST_WORDS = 10_000_000  # to learn from
_LEAST_WORDS = 1_000_000  # A smaller corpus is gone through several times.
_MOST_PASSES = 4
_MOST_WEIGHTS = 1 << 19
_LEAST_PROBABILITY = 0.02  # of a move that is made in training, where the alignment confirms it
_LEAST_COUNT = 20  # of a word that rules may name


def reversed_material(material: Material) -> Material:
    """Both sides from their last word to their first."""
    source, target, links = material.source, material.target, material.links
    rows = links.row_numbers()
    sources = source.lengths[rows] - 1 - (links.values >> SHIFT)
    targets = target.lengths[rows] - 1 - (links.values & MAX_POSITION)
    links = collect_links(rows, sources, targets, links.n_rows)
    return replace(material, source=source.reversed(), target=target.reversed(), links=links)


def realigned(
    material: Material, languages: Sequence[str], unit: Unit, executor: Executor, seed: int
) -> Material:
    """With links found anew, so that a second system makes other errors than the first.

    Marks keep the links that they have, since an aligner would tie them to words.
    """
    sides = material.source, material.target
    vocabularies = material.source_vocabulary, material.target_vocabulary
    bare, positions, marks = [], [], []
    for side, words, language in zip(sides, vocabularies, languages, strict=True):
        marks.append(np.isin(side.values, words.encode(MARK_TOKENS[1:])))
        kept = np.flatnonzero(~marks[-1])
        classes = alignment_classes(words, language, unit)[side.values[kept]]
        bare.append(Ragged(offsets_of(~marks[-1])[side.offsets], classes))
        positions.append(kept - side.offsets[side.row_numbers()[kept]])
    new, old = align(bare[0], bare[1], executor, seed), material.links
    rows, old_rows = new.row_numbers(), old.row_numbers()
    sources = positions[0][bare[0].offsets[rows] + (new.values >> SHIFT)]
    targets = positions[1][bare[1].offsets[rows] + (new.values & MAX_POSITION)]
    of_marks = marks[0][material.source.offsets[old_rows] + (old.values >> SHIFT)]
    links = collect_links(
        np.append(rows, old_rows[of_marks]),
        np.append(sources, old.values[of_marks] >> SHIFT),
        np.append(targets, old.values[of_marks] & MAX_POSITION),
        old.n_rows,
    )
    return replace(material, links=links)


def preordered_material(
    material: Material, rules: Rules, executor: Executor, trees: Sequence[Tree | None] = ()
) -> Material:
    """The source after those of the rules' moves that bring it nearest to the target's order.

    So the phrases suit the paths that the search will be offered. `trees` has one for each row.
    """
    source, links = material.source, material.links
    if isinstance(rules, TagRules):
        rules = replace(rules, least_probability=_LEAST_PROBABILITY)

    def order_of(first: int) -> Array:
        part = material.take(np.arange(first, min(first + _BLOCK_ROWS, source.n_rows)))
        used, ids = np.unique(part.source.values, return_inverse=True)
        words = part.source._replace(values=ids), material.source_vocabulary.decode(used)
        moves = rules.moves(Sentences(*words, trees[first : first + _BLOCK_ROWS]))
        moves = moves.take(best_moves(moves, target_places(part.source, part.links)))
        return moves.order(len(ids)) + source.offsets[first]

    with task("Reordering the source"):
        order = np.concatenate(list(executor.map(order_of, range(0, source.n_rows, _BLOCK_ROWS))))
    new_places, rows = np.empty_like(order), links.row_numbers()
    new_places[order] = np.arange(len(order))
    sources = new_places[source.offsets[rows] + (links.values >> SHIFT)] - source.offsets[rows]
    links = collect_links(rows, sources, links.values & MAX_POSITION, links.n_rows)
    return replace(material, source=source._replace(values=source.values[order]), links=links)


def _lessons(source: Ragged, rng: np.random.Generator) -> Iterator[Array]:
    """Blocks of rows to learn from, in random order."""
    n_passes = min(_MOST_PASSES, _LEAST_WORDS // max(len(source.values), 1) + 1)
    rows = np.concatenate([rng.permutation(source.n_rows) for _ in range(n_passes)])
    rows = rows[source.lengths[rows].cumsum() <= _MOST_WORDS]
    with task("Learning word order", len(rows)) as advance:
        for block in np.array_split(rows, len(rows) // _BLOCK_ROWS + 1):
            yield block
            advance(len(block))


def _n_weights(source: Ragged) -> int:
    return int(np.clip(4 * len(source.values), 1 << 10, _MOST_WEIGHTS))


def learn_tag_rules(material: Material, taggings: Sequence[WordClasses], seed: int = 0) -> TagRules:
    """Rules over the source's common words, and over its tags in each of the `taggings`."""
    rng, vocabulary = np.random.default_rng(seed), material.source_vocabulary
    common = np.flatnonzero(np.bincount(material.source.values) >= _LEAST_COUNT)
    known = Vocabulary(vocabulary.decode(common))
    columns = word_columns(vocabulary.words, known, taggings)
    size = _n_weights(material.source)
    learners = [[Learner(own, size) for own in patterns_of(len(taggings))] for _ in range(2)]
    leftwards = None
    for rows in _lessons(material.source, rng):
        part = material.take(rows)
        swaps = true_swaps(part.source, target_places(part.source, part.links))
        if leftwards is None:
            n_left, n_right = (np.diff(swaps, axis=0) > MAX_BLOCK).sum(axis=1)
            leftwards = bool(n_left > n_right)
        for own, (mirrored, least_gap) in zip(learners, directions(leftwards), strict=True):
            _learn_swaps(own, Reading(part.source, columns, mirrored), swaps, least_gap)
    weights = np.array([[learner.weights for learner in own] for own in learners])
    return TagRules(known, taggings, weights, bool(leftwards))


def _learn_swaps(learners: list[Learner], text: Reading, swaps: Array, least_gap: int) -> None:
    starts, middles, ends = text.turned(swaps)
    own = (middles - starts <= MAX_BLOCK) & (ends - middles >= least_gap)
    starts, sizes, n_steps = (x[own] for x in (starts, middles - starts, ends - middles))
    moving = np.zeros(text.n_words, np.int64)  # the size of the block that leaves each position
    moving[starts] = sizes
    firsts, block_sizes = text.blocks(least_gap)
    places, leaves = text.places(firsts, block_sizes), moving[firsts] == block_sizes
    likely = learners[SCREENING].learn(text.table, places, leaves) > LEAST_SCREENED
    learners[LEAVING].learn(text.table, places[likely], leaves[likely])

    counts = n_steps - least_gap + 1
    swap = np.repeat(np.arange(len(starts)), counts)
    gaps = least_gap + np.arange(len(swap)) - offsets_of(counts)[swap]
    places = text.places(starts[swap], sizes[swap], gaps)
    learners[LANDING].learn(text.table, places, gaps == n_steps[swap])


def learn_tree_rules(material: Material, trees: Sequence[Tree | None], seed: int = 0) -> TreeRules:
    """`trees` has one for each row of the source."""
    parsed = np.flatnonzero([tree is not None for tree in trees])
    source = material.source.take(parsed)
    learner = Learner(PATTERNS, _n_weights(source))
    for block in _lessons(source, np.random.default_rng(seed)):
        part, own = material.take(parsed[block]), [trees[row] for row in parsed[block]]
        families = Families(Sentences(part.source, material.source_vocabulary.words, own))
        places = target_places(part.source, part.links)
        sums, counts = (np.append(0, x.cumsum()) for x in (np.nan_to_num(places), places >= 0))
        starts, ends = families.starts, families.ends
        with np.errstate(invalid="ignore"):
            means = (sums[ends] - sums[starts]) / (counts[ends] - counts[starts])
        lead = means[families.places[:, 1]] - means[families.places[:, 2]]
        told = np.abs(lead) > 1e-3
        learner.learn(families.table, families.places[told], lead[told] > 0)
    return TreeRules(learner.weights)
