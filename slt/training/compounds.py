"""Splits a source text's compounds by the frequency of their parts (Koehn and Knight, 2003)."""

from collections.abc import Container
from statistics import geometric_mean

import numpy as np

from slt.core.arrays import Ragged
from slt.core.vocabulary import Vocabulary
from slt.model.compounds import FUNCTION_WORDS, Compounds, Parts, Splitter
from slt.training.encoding import Side

_LEAST_PART_COUNT = 5
_LEAST_FUNCTION_COUNT = 100  # so that a small text keeps its commonest nouns as parts
_MOST_COUNT = 10  # A commoner word has good translations of its own.


def learn_compounds(
    side: Side, language: str, names: Container[str] = (), most_count: int = _MOST_COUNT
) -> Compounds:
    """A word is split if the geometric mean of its parts' counts is above its own count.

    `names` stay whole. The target's vocabulary will do: what both languages have is a name or loan.
    """
    seen = side.word_counts()
    counts = dict(zip(side.vocabulary.words, seen.tolist(), strict=True))
    most = max(np.sort(seen)[::-1][FUNCTION_WORDS:].max(initial=0), _LEAST_FUNCTION_COUNT)
    usable = {word: word for word, count in counts.items() if _LEAST_PART_COUNT <= count <= most}
    splitter = Splitter(language, usable.get, counts.__getitem__)

    def commonness(parts: Parts) -> float:
        return round(geometric_mean(map(counts.__getitem__, parts)), 6)

    found: dict[str, Parts] = {}
    for word in sorted(counts, key=len) if splitter.links else ():  # Parts come before wholes.
        if 0 < counts[word] <= most_count and word not in names and (ways := splitter.splits(word)):
            best = max([(word,), *ways], key=commonness)
            if len(best) > 1:
                found[word] = tuple(piece for part in best for piece in found.get(part, (part,)))
    return Compounds(found)


def split_compounds(side: Side, compounds: Compounds) -> Side:
    """The text with parts for compounds, in the same vocabulary. A mark follows the last part."""
    vocabulary = Vocabulary(side.vocabulary.words)
    by_word = [compounds.parts.get(word, (word,)) for word in vocabulary.words]
    tokens = vocabulary.add_sentences(by_word).take(side.sentences.values)
    marks = np.zeros(len(tokens.values), side.marks.dtype)
    marks[tokens.offsets[1:] - 1] = side.marks
    return Side(vocabulary, Ragged(tokens.offsets[side.sentences.offsets], tokens.values), marks)
