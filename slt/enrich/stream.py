"""Written words as the arrays that the models read, alike for training and for enriching."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.text import cased_tokens, lower, primary_language, split_marks
from slt.core.vocabulary import Vocabulary
from slt.enrich.marks import COMMA, FULL_STOP, NONE, QUOTES, is_ordinal, mark_class
from slt.enrich.spelling import lead_in_of
from slt.lm.classes import WordClasses

_CLITIC = re.compile(r"(?i)n['’]t|['’](?:s|t|d|m|re|ve|ll)")
_INITIALS = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]")
_WORD_ENDINGS = frozenset(")]}”’»%‰°€$£）」』")


@dataclass(frozen=True)
class Stream:
    """Segments of bare words. A written word holds none of them (`--`), one, or more (`X-ray`)."""

    offsets: Array  # int64 [segments + 1]; a segment may be empty
    vocabulary: Vocabulary  # the bare words of this stream alone
    words: Array  # int32 [words], in `vocabulary`
    classes: Array  # int32 [vocabulary], each bare word's class; 0 for rare and unknown words
    spellings: Vocabulary  # the same words with their case
    spelled: Array  # int32 [words], in `spellings`
    marks: Array  # int8 [words], the mark that is written after each word
    sources: Array  # int64 [words], the written word that holds each, counted over all segments
    hosts: Array  # int64 [words], the written word after which a new mark would go, or -1
    abbreviated: Array  # bool [words], where a full stop would not be read as a sentence's end
    lead_ins: Array  # int8 [words], not 0 after marks that a sentence may follow, such as a colon

    @property
    def firsts(self) -> Array:
        """The first word of each segment that has one."""
        return self.offsets[:-1][np.diff(self.offsets) > 0]

    @property
    def lasts(self) -> Array:
        """The last word of each segment that has one."""
        return self.offsets[1:][np.diff(self.offsets) > 0] - 1

    def sentence_starts(self, marks: Array) -> Array:
        """bool [words], given the mark after each word."""
        starts = np.roll(marks >= FULL_STOP, 1)
        starts[self.firsts] = True
        return starts

    def in_segment_with(self, flags: Array) -> Array:
        """bool [words]: whether any word of the same segment is flagged."""
        before = offsets_of(flags)[self.offsets]
        return np.repeat(np.diff(before) > 0, np.diff(self.offsets))


class _Traits(NamedTuple):
    """What a written word says about its surroundings."""

    mark: int  # inside a segment
    final_mark: int  # at a segment's end
    hosts: bool  # a new mark may follow it
    abbreviated: bool
    opening: int  # 1 after a quotation mark, 2 after another mark
    lead_in: int  # what its marks mean for the next word's case


class StreamReader:
    """Reads one language's written words. `abbreviations` are lower-cased, without their stop."""

    def __init__(
        self, language: str, abbreviations: Sequence[str] = (), classes: WordClasses | None = None
    ) -> None:
        self.language = language
        self.classes = classes or WordClasses(Vocabulary(), np.zeros(1, np.int32))
        self.abbreviations = frozenset(abbreviations)
        self._has_clitics = primary_language(language) == "en"
        self._analysis = lru_cache(maxsize=1 << 16)(self._analyse)

    def read(self, written: Vocabulary, segments: Ragged) -> Stream:
        """The stream of segments whose words are numbered in `written`."""
        analyses = list(map(self._analysis, written.words))
        spellings, vocabulary = Vocabulary(), Vocabulary()
        pieces = spellings.add_sentences([pieces for pieces, _ in analyses]).take(segments.values)
        bare_ids = vocabulary.add(list(map(lower, spellings.words)))
        table = np.frombuffer(b"".join([traits for _, traits in analyses]), np.int8)
        columns = table.reshape(-1, len(_Traits._fields))[segments.values].T  # [trait, written]
        mark, final_mark, can_host, abbreviated, opening, lead_in = columns
        offsets, n_words = pieces.offsets[segments.offsets], len(pieces.values)

        # A written word's marks follow its own last bare word, or the one before if it has none.
        owners = pieces.offsets[1:] - 1  # [written]
        owned = np.flatnonzero(owners >= np.repeat(offsets[:-1], segments.lengths))
        final = (owners + 1 == np.repeat(offsets[1:], segments.lengths))[owned]
        owners = owners[owned]
        marks = np.zeros(n_words, np.int8)
        np.maximum.at(marks, owners, np.where(final, final_mark[owned], mark[owned]))
        hosts = np.full(n_words, -1)
        np.maximum.at(hosts, owners, owned)
        hosts[owners[~final & (can_host[owned] == 0)]] = -1

        sources = pieces.row_numbers()
        lead_ins = (opening + 3 * np.roll(lead_in, 1))[sources] * (np.diff(sources, prepend=-1) > 0)
        return Stream(
            offsets=offsets,
            vocabulary=vocabulary,
            words=bare_ids[pieces.values],
            classes=self.classes.of(vocabulary.words),
            spellings=spellings,
            spelled=pieces.values,
            marks=marks,
            sources=sources,
            hosts=hosts,
            abbreviated=abbreviated[sources] > 0,
            lead_ins=lead_ins,
        )

    def _analyse(self, word: str) -> tuple[tuple[str, ...], bytes]:
        """A written word's bare words, with their case, and its `_Traits`."""
        if self._has_clitics and _CLITIC.fullmatch(word):
            return (), bytes(_Traits(NONE, NONE, True, False, False, False))
        before, core, after = split_marks(word)
        abbreviated = self._is_abbreviation(core)
        mark = final_mark = mark_class("—" if word == "-" else after, self.language)
        if abbreviated and after.startswith(".") and not after.startswith(".."):
            mark = mark_class(after[1:], self.language)
        elif core and after[-1:] in QUOTES and after[-2:-1] in ("?", "!"):  # "Why?" he asked.
            mark = COMMA
        traits = _Traits(
            mark,
            final_mark,
            hosts=not after.endswith(("-", ".")) if core else word in _WORD_ENDINGS,
            abbreviated=abbreviated,
            opening=1 + QUOTES.isdisjoint(before) if before else 0,
            lead_in=lead_in_of(after, bool(core)),
        )
        return cased_tokens(word), bytes(traits)

    def _is_abbreviation(self, word: str) -> bool:
        if word.isdigit():
            return is_ordinal(word, self.language)
        return lower(word) in self.abbreviations or bool(_INITIALS.fullmatch(word))


def find_abbreviations(written: Vocabulary, segments: Ragged) -> list[str]:
    """The short words that mostly have a full stop after them in the middle of a segment."""
    cores = Vocabulary()
    parts = [split_marks(word) for word in written.words]
    words = cores.add([lower(core) for _, core, _ in parts])[segments.values]
    stopped = np.array([after in (".", ".,") for _, _, after in parts], bool)[segments.values]
    stopped[segments.offsets[1:][segments.lengths > 0] - 1] = False
    counts = np.bincount(words[stopped], minlength=len(cores))
    # A line that is merely repeated is no evidence, so the words after the stop must differ.
    pairs = np.unique(np.stack([words[stopped], np.roll(words, -1)[stopped]]), axis=1)
    found = np.bincount(pairs[0], minlength=len(cores)) >= 3
    found &= counts >= 0.6 * np.bincount(words, minlength=len(cores))
    return sorted(w for w in cores.decode(np.flatnonzero(found)) if w.isalpha() and len(w) <= 5)
