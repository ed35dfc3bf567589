"""The case model. Counts settle most words; a CRF, or hidden n-grams alone, decide the rest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from slt.core.arrays import Array
from slt.core.stored import Stored
from slt.core.text import lower
from slt.core.vocabulary import Vocabulary
from slt.enrich.case_features import Evidence, case_attributes, case_profiles, relatives
from slt.enrich.case_ngram import CaseNgrams
from slt.enrich.crf import Crf
from slt.enrich.spelling import INITIAL, LOWER, N_TAGS, UPPER, with_tag
from slt.enrich.stream import Stream

_SETTLING_COUNT = 10  # a word seen less often is in doubt, however it was written
_SETTLED_SHARE = 0.99


@dataclass(frozen=True)
class CaseModel:
    """A small corpus gives no `ngrams`, and a tiny one no `crf`: a word gets its usual form."""

    lexicon: Vocabulary
    counts: Array  # int32 [lexicon + 1, N_TAGS]; the last row, for unknown words, is zero
    mixed_forms: Vocabulary  # such as iPhone
    ngrams: CaseNgrams | None
    crf: Crf | None

    def probabilities(self, stream: Stream, marks: Array) -> Array:
        """float64 [words, N_TAGS], given the mark after each word."""
        rows = self.lexicon.encode(stream.vocabulary.words)
        counts = self.counts[rows]  # [vocabulary, N_TAGS]
        starts = stream.sentence_starts(marks)
        smoothed = counts + np.eye(N_TAGS)[LOWER] * 0.1 + 0.01
        result = (smoothed / smoothed.sum(axis=1, keepdims=True))[stream.words]
        hidden = np.zeros(result.shape)
        if self.ngrams:
            hidden = self.ngrams.posteriors(stream.offsets, rows[stream.words], marks)
            result = result if self.crf else hidden
        if self.crf and (doubtful := in_doubt(stream, starts, counts, not self.ngrams)).any():
            positions = np.flatnonzero(doubtful)
            words, numbers = np.unique(stream.words[positions], return_inverse=True)
            kin, rests = relatives(stream.vocabulary.decode(words), self.lexicon)
            kin_profiles = case_profiles(self.counts[kin])[numbers]
            profiles = case_profiles(counts)[stream.words]
            evidence = Evidence(profiles, hidden, kin_profiles, rests[numbers], 0 * positions)
            attributes = case_attributes(stream, marks, positions, evidence)
            result[positions] = self.crf.marginals(run_offsets(positions, starts), attributes)
        result[starts, INITIAL] += result[starts, LOWER]
        result[starts, LOWER] = 0
        return result

    def share(self, word: str, tag: int) -> float:
        """How often a bare word had this tag, or more capitals; 1 if it was never seen."""
        counts = self.counts[self.lexicon.ids.get(word, -1)]
        return float(counts[tag:].sum() / counts.sum()) if counts.any() else 1.0

    def capitalised(self, word: str, tag: int, language: str) -> str:
        """A bare word with this tag, or with more capitals if it usually has them (`USA`)."""
        usual = int(self.counts[self.lexicon.ids.get(word, -1)].argmax())
        return self.spell(word, usual, language) if usual > tag else with_tag(word, tag, language)

    def spell(self, word: str, tag: int, language: str) -> str:
        """The written form of a bare word that has this tag."""
        return word if tag == LOWER else self._mixed.get(word) or with_tag(word, tag, language)

    @cached_property
    def _mixed(self) -> dict[str, str]:
        return {lower(form): form for form in self.mixed_forms.words}

    def store(self) -> Stored:
        words = {"lexicon": self.lexicon.to_array(), "mixed_forms": self.mixed_forms.to_array()}
        parts = {"ngrams": self.ngrams.store()} if self.ngrams else {}
        parts |= {"crf": Stored(arrays=self.crf._asdict())} if self.crf else {}
        return Stored({}, {**words, "counts": self.counts}, parts)

    @classmethod
    def restore(cls, stored: Stored) -> "CaseModel":
        ngrams, crf = stored.parts.get("ngrams"), stored.parts.get("crf")
        return cls(
            Vocabulary.from_array(stored.arrays["lexicon"]),
            stored.arrays["counts"],
            Vocabulary.from_array(stored.arrays["mixed_forms"]),
            CaseNgrams.restore(ngrams) if ngrams else None,
            Crf(crf.arrays["weights"], crf.arrays["transitions"]) if crf else None,
        )


def in_doubt(
    stream: Stream, starts: Array, counts: Array, small: bool, folds: Array | None = None
) -> Array:
    """bool [words], from tag counts [vocabulary, N_TAGS], or from those of each word's fold.

    In a `small` corpus, a single sighting is better evidence than the CRF.
    """
    total = counts.sum(axis=-1)
    rare = total < (1 if small else _SETTLING_COUNT)
    unsettled = rare | (counts.max(axis=-1) < _SETTLED_SHARE * total)
    has_case = np.array([word != word.upper() for word in stream.vocabulary.words], bool)
    acronym = (total == 0) | (counts[..., UPPER] > (1 - _SETTLED_SHARE) * total)
    cells = stream.words if folds is None else (folds, stream.words)
    compound = (stream.hosts < 0) | np.roll(stream.hosts < 0, 1)
    inside = unsettled[cells] | ((compound | (stream.lead_ins > 0)) & (not small))
    return has_case[stream.words] & np.where(starts, acronym[cells], inside)


def run_offsets(positions: Array, starts: Array) -> Array:
    """The offsets that cut rising positions into runs of neighbours in a sentence."""
    apart = (np.diff(positions, prepend=-2) > 1) | starts[positions]
    return np.append(np.flatnonzero(apart), len(positions))
