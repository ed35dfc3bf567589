"""Corrections, aligned with the help of a model's table and cut as the search will meet them."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from slt.alignment.classes import STEM_LETTERS
from slt.alignment.guided import Clues, align_guided
from slt.alignment.links import SHIFT
from slt.core.arrays import Ragged
from slt.core.executor import Executor, batched
from slt.core.lattice import Lattice
from slt.core.vocabulary import Vocabulary
from slt.decoder.order.engine import PreorderingEngine
from slt.model.mark_tokens import MARK_TOKENS
from slt.model.translation import TranslationModel
from slt.model.unknown_words import Lexicon
from slt.phrases.editing import Entries, Pair, Phrase, nodes_in, read_entries, with_words
from slt.phrases.extraction import ExtractionSettings, extract_table
from slt.phrases.merging import Aligned, Merger
from slt.phrases.table import MAX_PHRASE_WORDS, PhraseTable
from slt.training.corrections import Correction, WrittenPair, cut_pair
from slt.training.guesses import credible
from slt.training.winning import Trials, for_text, turned

_LONGEST = ExtractionSettings.max_length
_FUNCTION_WORDS, _LEAST_EVIDENCE, _WORDS_PER_FUNCTION_WORD = 150, 100, 50
_OTHER_FORM = 0.3  # the share of a known translation's affinity
_SAME_STEM = 0.1  # an affinity
_BATCH = 128


class Lesson:
    """`table` is the model's, with the new words. `pairs` have its ids, and distinct sources.

    `given` has what the model makes of each of those, and `before` tries the model as it is.
    """

    def __init__(
        self, model: TranslationModel, corrections: Sequence[Correction], weight: float
    ) -> None:
        table = model.system.table
        source = Vocabulary(table.source_vocabulary.words)
        target = Vocabulary(table.target_vocabulary.words)
        pieces = [[tuple(source.add(own).tolist()) for own in one.pieces] for one in corrections]
        sources = [tuple(chain(*own)) for own in pieces]
        targets = [tuple(target.add(one.target).tolist()) for one in corrections]
        self.table = with_words(table, source, target)
        self._model, distinct = model, list(dict.fromkeys(chain(*pieces)))
        self.merger = Merger(self.table, [*sources, *self._moved_phrases(distinct)], weight)
        self.before = Trials(model, self.merger, self.table)
        self.given = dict(zip(distinct, self.before.translate(distinct), strict=True))

        self._find_function_words(model, set(chain(*sources)), set(chain(*targets)))
        clues = list(map(self._clues, sources, targets))
        links, latest = align_guided(clues).to_lists(), {}
        for number, one in enumerate(corrections):
            own = _between_equals(links[number], list(chain(*one.pieces)), one.target)
            given = [(piece, self.given[piece]) for piece in pieces[number]]
            before = {word for _, translation in given for word in translation}
            own = credible(own, clues[number], [word in before for word in targets[number]])
            for pair in cut_pair((sources[number], targets[number], own), given, one.breaks):
                latest[pair[0]] = pair
        self.pairs: list[Aligned] = [
            pair for pair in latest.values() if max(map(len, pair[:2])) <= MAX_PHRASE_WORDS
        ]

    def written(self, pair: Pair) -> WrittenPair:
        sides = zip((self.table.source_vocabulary, self.table.target_vocabulary), pair, strict=True)
        source, target = (
            " ".join(known.words[word] for word in turned(self._model, ids)) for known, ids in sides
        )
        return source, target

    def _moved_phrases(self, sources: Sequence[Phrase]) -> list[Phrase]:
        """The table's phrases on the paths that pre-ordering adds: a correction must beat them."""
        model, known = self._model, self.table.source_vocabulary
        if not isinstance(engine := for_text(model).engine(), PreorderingEngine):
            return []
        found: set[Phrase] = set()
        for batch in batched(sources, _BATCH):
            lattices = [
                Lattice.from_words([known.words[w] for w in turned(model, s)]) for s in batch
            ]
            for branched in engine.branched(lattices):
                if not branched.lattice.is_linear:
                    found |= _phrases_in(self.table, branched.lattice, model.is_reversed)
        return sorted(found)

    def extract(self, sources: Sequence[Phrase]) -> Entries:
        """What all the pairs say about the phrases of some, but for function words alone."""
        table = self.table
        settings = ExtractionSettings(
            good_turing=False, hierarchical=table.hierarchical, max_singleton_length=_LONGEST
        )
        rows = [Ragged.from_rows([pair[:2][side] for pair in self.pairs]) for side in (0, 1)]
        packed = [[s << SHIFT | t for s, t in links] for _, _, links in self.pairs]
        if not any(packed):
            return {}
        links = Ragged.from_rows(packed, np.uint32)
        words = table.source_vocabulary, table.target_vocabulary
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            learnt = extract_table(
                rows[0], rows[1], links, *words, settings, Executor(1), Path(scratch)
            )
            nodes = nodes_in(learnt.trie, sources).items()
            found = read_entries(learnt, {p: n for p, n in nodes if not self._common.issuperset(p)})
        whole = (
            (source, {t: one for t, one in own.items() if self._is_whole(source, t, one.links)})
            for source, own in found.items()
        )
        return {source: own for source, own in whole if own}

    def _is_whole(self, source: Phrase, target: Phrase, links: Sequence[int]) -> bool:
        """Whether all its content words are linked. One that was cut or added is so only there."""
        linked = [{divmod(link, 256)[side] for link in links} for side in (0, 1)]
        sides = zip((source, target), linked, (self._common, self.common_targets), strict=True)
        return all(
            place in places or word in common
            for words, places, common in sides
            for place, word in enumerate(words)
        )

    def _find_function_words(
        self, model: TranslationModel, sources: set[int], targets: set[int]
    ) -> None:
        lexicon, words = Lexicon(model), self.table.source_vocabulary.words
        self._common = {
            word
            for word in sources
            if self.merger.evidence((word,)) > _LEAST_EVIDENCE
            and lexicon.is_among_commonest(words[word], _FUNCTION_WORDS)
        }
        held, ids = model.system.language_models[0], np.array(sorted(targets), np.int64)
        unigrams = held.ngrams.table.unigrams["log_prob"]
        count = min(_FUNCTION_WORDS, len(unigrams) // _WORDS_PER_FUNCTION_WORD)
        own = unigrams[held.encode(self.table.target_vocabulary.decode(ids))]
        self.common_targets = set(ids[own > np.sort(unigrams)[-1 - count]].tolist())

    def _clues(self, source: Phrase, target: Phrase) -> Clues:
        source_words, target_words = (
            self.table.source_vocabulary.words,
            self.table.target_vocabulary.words,
        )
        stems = [target_words[word][:STEM_LETTERS] for word in target]
        affinities = []
        for word in source:
            known, by_stem = self.merger.translations(word), defaultdict[str, float](float)
            for other, affinity in known.items():
                by_stem[target_words[other][:STEM_LETTERS]] += _OTHER_FORM * affinity
            if word not in self._common:
                by_stem[source_words[word][:STEM_LETTERS]] += _SAME_STEM
            pairs = zip(target, stems, strict=True)
            affinities.append([max(known.get(other, 0), by_stem[stem]) for other, stem in pairs])
        return Clues(
            np.array(affinities),
            np.array([word in self._common for word in source]),
            np.array([word in self.common_targets for word in target]),
        )


def _phrases_in(table: PhraseTable, lattice: Lattice, backwards: bool) -> set[Phrase]:
    """Those along any path that have a node in the table."""
    words = table.source_vocabulary.encode(lattice.words).tolist()
    arcs = list(zip(words, lattice.tails, lattice.heads, strict=True))
    ending: dict[int, set[Phrase]] = defaultdict(set)
    for word, tail, head in [(w, h, t) for w, t, h in arcs[::-1]] if backwards else arcs:
        longer = {(*phrase, word) for phrase in ((), *ending[tail])}
        ending[head] |= longer & nodes_in(table.trie, longer).keys()
    return set(chain(*ending.values()))


def _between_equals(
    links: list[int], source: list[str], target: list[str]
) -> list[tuple[int, int]]:
    """As in training, a mark is linked only to a mark."""
    pairs = (divmod(link, 1 << SHIFT) for link in links)
    return [(s, t) for s, t in pairs if (source[s] in MARK_TOKENS) == (target[t] in MARK_TOKENS)]
