"""The case model. Counts settle most words; a CRF tags the runs of words that are in doubt."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from slt.core.arrays import Array
from slt.core.stored import Stored
from slt.core.text import lower
from slt.core.vocabulary import Vocabulary
from slt.enrich.case_features import case_attributes, case_profiles, compound_heads
from slt.enrich.crf import Crf
from slt.enrich.spelling import INITIAL, LOWER, with_tag
from slt.enrich.stream import Stream

_SETTLED_SHARE = 0.98


@dataclass(frozen=True)
class CaseModel:
    lexicon: Vocabulary
    counts: Array  # int32 [lexicon + 1, N_TAGS]; the last row, for unknown words, is zero
    mixed_forms: Vocabulary  # such as iPhone
    settling_count: int  # a word seen less often is in doubt, however it was written
    crf: Crf

    def predict(self, stream: Stream, marks: Array) -> Array:
        """int8 [words], the tag of each word, given the mark after each."""
        counts = self.counts[self.lexicon.encode(stream.vocabulary.words)]
        tags = counts.argmax(axis=1).astype(np.int8)[stream.words]
        starts = stream.sentence_starts(marks)
        doubtful = in_doubt(stream.vocabulary, counts, self.settling_count)[stream.words]
        positions = np.flatnonzero(doubtful & ~starts)
        if len(positions):
            words, numbers = np.unique(stream.words[positions], return_inverse=True)
            heads = compound_heads(stream.vocabulary.decode(words), self.lexicon)
            profiles = case_profiles(counts)[stream.words]
            head_profiles = case_profiles(self.counts[heads])[numbers]
            attributes = case_attributes(stream, marks, positions, profiles, head_profiles)
            tags[positions] = self.crf.tag(run_offsets(positions), attributes)
        tags[starts & (tags == LOWER)] = INITIAL
        return tags

    def spell(self, word: str, tag: int, language: str) -> str:
        """The written form of a bare word that has this tag."""
        return word if tag == LOWER else self._mixed.get(word) or with_tag(word, tag, language)

    @cached_property
    def _mixed(self) -> dict[str, str]:
        return {lower(form): form for form in self.mixed_forms.words}

    def store(self) -> Stored:
        words = {"lexicon": self.lexicon.to_array(), "mixed_forms": self.mixed_forms.to_array()}
        return Stored(
            {"settling_count": self.settling_count},
            {**words, "counts": self.counts},
            {"crf": Stored(arrays=self.crf._asdict())},
        )

    @classmethod
    def restore(cls, stored: Stored) -> "CaseModel":
        return cls(
            Vocabulary.from_array(stored.arrays["lexicon"]),
            stored.arrays["counts"],
            Vocabulary.from_array(stored.arrays["mixed_forms"]),
            stored.settings["settling_count"],
            Crf(**stored.parts["crf"].arrays),
        )


def in_doubt(vocabulary: Vocabulary, counts: Array, settling_count: int) -> Array:
    """bool [..., vocabulary], from tag counts [..., vocabulary, N_TAGS]."""
    total = counts.sum(axis=-1)
    has_case = np.array([word != word.upper() for word in vocabulary.words], bool)
    return has_case & ((total < settling_count) | (counts.max(axis=-1) < _SETTLED_SHARE * total))


def run_offsets(positions: Array) -> Array:
    """The offsets that cut rising positions into runs of neighbours."""
    return np.append(np.flatnonzero(np.diff(positions, prepend=-2) > 1), len(positions))
