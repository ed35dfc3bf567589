"""Operation sequence models: n-gram models of how a source and its translation are generated."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from slt.core.arrays import Array, Ragged, frozen, offsets_of
from slt.core.jit import kernel
from slt.core.stored import Stored
from slt.core.vocabulary import Vocabulary
from slt.decoder.features.language_model import score_phrases
from slt.decoder.operations import GENERATE_IDENTICAL, SHAPE, WORDLESS, Operations, convert
from slt.decoder.records import FIXED, FROM_TABLE
from slt.lm.classes import WordClasses
from slt.lm.estimate import estimate
from slt.lm.model import SPECIAL_WORDS
from slt.lm.table import UNKNOWN, NgramTable, find_slot
from slt.phrases.table import PhraseTable

_ENTRY = np.dtype([("key", np.uint64), ("id", np.int32)], align=True)
_PAIRS_AT_ONCE = 1 << 16
_SIDES = ("source_classes", "target_classes")

Classes = tuple[WordClasses, WordClasses]


@dataclass(frozen=True, eq=False)
class SequenceModel:
    name: str
    ngrams: NgramTable
    index: Array  # _ENTRY: the id in `ngrams` of each operation's key, by linear probing
    classes: Classes | None
    """Of the source and the target, in a model over classes."""

    @classmethod
    def learn(
        cls,
        name: str,
        source: Ragged,
        target: Ragged,
        links: Ragged,
        source_vocabulary: Vocabulary,
        target_vocabulary: Vocabulary,
        order: int = 5,
        classes: Classes | None = None,
        prune: Sequence[int] = (),
    ) -> "SequenceModel":
        """A model of an aligned corpus. A link is `source position << 16 | target position`."""
        symbols = _symbols(source_vocabulary.words, target_vocabulary.words, classes)
        parts = [
            _convert(symbols, source.take(pairs), target.take(pairs), links.take(pairs))
            for pairs in _chunks(source.n_rows)
        ]
        offsets = offsets_of(np.concatenate([np.diff(part.offsets) for part in parts]))
        keys, ids, counts = np.unique(
            np.concatenate([part.keys for part in parts]), return_inverse=True, return_counts=True
        )
        # Words that were copied once show how unknown words behave.
        once = np.concatenate([part.is_copy for part in parts]) & (counts == 1)[ids]
        keys[ids[once]] = GENERATE_IDENTICAL
        keys, merged = np.unique(keys, return_inverse=True)
        text = Ragged(offsets, merged.astype(np.int32)[ids])
        del parts, ids
        model = estimate(text, Vocabulary(map(str, keys.tolist())), order, prune, quiet=True)
        kept = np.array(list(map(int, model.vocabulary.words[len(SPECIAL_WORDS) :])), np.uint64)
        index = np.zeros(2 * len(kept) + 1, _ENTRY)
        _fill_index(index, kept, len(SPECIAL_WORDS))
        return cls(name, model.table, frozen(index), classes)

    def encode(self, keys: Array, is_copy: Array) -> Array:
        """The ids of operations. An unknown one that copies a word is `GENERATE_IDENTICAL`."""
        ids = np.empty(len(keys), np.int32)
        _look_up(self.index, keys, is_copy, ids)
        return ids

    def wordless_ids(self) -> Array:
        """The ids of the operations without words, by key."""
        return self.encode(np.arange(WORDLESS, dtype=np.uint64), np.zeros(WORDLESS, np.bool_))

    def steps(self, operations: Operations) -> Array:
        ids = self.encode(operations.keys, operations.is_copy)
        return score_phrases(self.ngrams, Ragged(operations.offsets, ids))

    def store(self) -> Stored:
        parts = {side: own.store() for side, own in zip(_SIDES, self.classes or (), strict=False)}
        return Stored(arrays={"index": self.index, **self.ngrams._asdict()}, parts=parts)

    @classmethod
    def restore(cls, name: str, stored: Stored) -> "SequenceModel":
        ngrams = NgramTable(*(frozen(stored.arrays[array]) for array in NgramTable._fields))
        sides = [WordClasses.restore(stored.parts[side]) for side in _SIDES if stored.parts]
        classes = (sides[0], sides[1]) if sides else None
        return cls(name, ngrams, frozen(stored.arrays["index"]), classes)


@dataclass(frozen=True, eq=False)
class Sequences:
    """Sequence models, with their scores for the operations of some phrase pairs."""

    models: Sequence[SequenceModel]
    steps: Sequence[Array]  # for each model, STEP [operations]
    shapes: Array  # SHAPE [pairs]

    @classmethod
    def of_table(cls, models: Sequence[SequenceModel], table: PhraseTable) -> "Sequences":
        if not models:
            return NO_SEQUENCES
        words = table.source_vocabulary.words, table.target_vocabulary.words
        symbols = [_symbols(*words, model.classes) for model in models]
        chunks = []
        for rows in _chunks(len(table)):
            links = table.rows.alignments.take(table.rows.alignment_of[rows])
            packed = links.values.astype(np.uint32)
            links = links._replace(values=packed >> 8 << 16 | packed & 255)
            pairs = table.sources(rows), table.rows.targets.take(rows), links
            chunks.append(_scored(models, [_convert(own, *pairs) for own in symbols], FROM_TABLE))
        return cls._joined(models, chunks)

    def of_own(self, sources: Sequence[str], targets: Sequence[Sequence[str]]) -> "Sequences":
        """The models for a batch's own translations: silence, and then those of single words."""
        if not self.models:
            return self
        known = Vocabulary(), Vocabulary()
        pairs = (
            known[0].add_sentences([[], *([word] for word in sources[1:])]),
            known[1].add_sentences(targets),
            Ragged.from_rows([range(len(words)) for words in targets]),
        )
        symbols = (_symbols(known[0].words, known[1].words, own.classes) for own in self.models)
        converted = [_convert(own, *pairs) for own in symbols]
        return self._joined(self.models, [_scored(self.models, converted, FIXED)])

    @classmethod
    def _joined(cls, models: Sequence[SequenceModel], chunks: list[list[Array]]) -> "Sequences":
        shapes, *steps = map(np.concatenate, zip(*chunks, strict=True))
        shapes["first_word"] = offsets_of(shapes["length"])[:-1]
        return cls(tuple(models), tuple(map(frozen, steps)), frozen(shapes))

    def store(self) -> Stored:
        return Stored(
            {"models": [model.name for model in self.models]},
            {"shapes": self.shapes} | {f"steps{n}": own for n, own in enumerate(self.steps)},
            {model.name: model.store() for model in self.models},
        )

    @classmethod
    def restore(cls, stored: Stored) -> "Sequences":
        names, arrays = stored.settings["models"], stored.arrays
        return cls(
            tuple(SequenceModel.restore(name, stored.parts[name]) for name in names),
            tuple(frozen(arrays[f"steps{n}"]) for n in range(len(names))),
            frozen(arrays["shapes"]),
        )


NO_SEQUENCES = Sequences((), (), frozen(np.zeros(0, SHAPE)))


def _scored(models: Sequence[SequenceModel], converted: list[Operations], kind: int) -> list[Array]:
    """The pairs' shapes, which are the same in every model, and then each model's steps."""
    shapes = converted[0].shapes
    shapes["length"], shapes["kind"] = np.diff(converted[0].offsets), kind
    return [shapes, *(model.steps(own) for model, own in zip(models, converted, strict=True))]


def _chunks(count: int) -> Iterator[Array]:
    for first in range(0, max(count, 1), _PAIRS_AT_ONCE):
        yield np.arange(first, min(first + _PAIRS_AT_ONCE, count))


def _symbols(sources: list[str], targets: list[str], classes: Classes | None) -> list[Array]:
    """A uint64 for each word of each side. The sides share one only where they spell alike."""
    if classes:
        sides = 2 * classes[0].of(sources), 2 * classes[1].of(targets) + 1
        return [side.astype(np.uint64) for side in sides]
    return [
        np.frombuffer(b"".join(blake2b(w.encode(), digest_size=8).digest() for w in words), "<u8")
        for words in (sources, targets)
    ]


def _convert(symbols: list[Array], source: Ragged, target: Ragged, links: Ragged) -> Operations:
    return convert(
        source._replace(values=symbols[0][source.values]),
        target._replace(values=symbols[1][target.values]),
        links,
    )


@kernel
def _fill_index(index: Array, keys: Array, first_id: int) -> None:
    for number in range(len(keys)):
        entry = index[find_slot(index, keys[number])]
        entry["key"], entry["id"] = keys[number], first_id + number


@kernel
def _look_up(index: Array, keys: Array, is_copy: Array, ids: Array) -> None:
    identical = index[find_slot(index, np.uint64(GENERATE_IDENTICAL))]["id"]
    for number in range(len(keys)):
        found = index[find_slot(index, keys[number])]["id"]  # A free slot has the id UNKNOWN.
        ids[number] = identical if found == UNKNOWN and is_copy[number] else found
