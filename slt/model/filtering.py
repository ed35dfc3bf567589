"""Cuts a model down to what some inputs can reach. Their translations and scores stay the same."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from slt.asr_nbest.chunks import in_chunks
from slt.core.arrays import Array, offsets_of, row_numbers
from slt.core.errors import ModelError
from slt.core.executor import batched
from slt.core.files import FilePath
from slt.core.lattice import EMPTY, Lattice
from slt.decoder.system import PhraseSystem
from slt.decoder.target_model import TargetModel
from slt.model import folder
from slt.model.fitting import Fitter
from slt.model.mark_tokens import MARK_TOKENS
from slt.model.model import TRANSLATION, Model
from slt.model.translation import TranslationModel
from slt.phrases.table import PhraseTable
from slt.phrases.trie import ROOT, Trie

_ANYWHERE = {EMPTY, *MARK_TOKENS}
"""Where marks fall depends on how speech is cut, so they count as possible everywhere."""

_BATCH_SEGMENTS = 128
_COMMAND = "filter"


def filter_model(
    model: Model, recordings: Iterable[Iterable[Lattice]], output: FilePath
) -> TranslationModel:
    """Save a copy of a model folder that serves only these recordings."""
    _check_output(model, Path(output))
    smaller = filtered(model.translation, recordings)
    origin = {"command": _COMMAND, "whole": model.components[TRANSLATION].get("origin")}
    changed = {TRANSLATION: (smaller.store(), origin)}
    folder.write_copy(output, model.path, model.components, changed)
    return smaller


def _check_output(model: Model, output: Path) -> None:
    folder.check_destination(output)
    if (output / folder.MANIFEST).exists():
        origin = Model(output).components.get(TRANSLATION, {}).get("origin", {})
        if output.samefile(model.path) or origin.get("command") != _COMMAND:
            raise ModelError(f"{output} is a model that filtering would spoil; name a new folder")


def filtered(model: TranslationModel, recordings: Iterable[Iterable[Lattice]]) -> TranslationModel:
    if not isinstance(model.system, PhraseSystem):
        raise ModelError("only a phrase-based model can be filtered, and this one has a grammar")
    fitter = Fitter(model)
    pairs = {
        pair for speech in recordings for form in _forms(fitter, speech) for pair in _pairs(form)
    }
    words = sorted({word for _, word in pairs} | _ANYWHERE - {EMPTY})
    table = model.system.table
    if model.order and model.order.rules:  # Moves depend on the cuts, and may join any two words.
        reached = _reachable(table, words, None)
    else:
        reached = _reachable(table, words, {p[::-1] for p in pairs} if model.is_reversed else pairs)
    table = _with_nodes(table, reached)

    def restricted(held: TargetModel) -> TargetModel:
        needed = np.append(held.steps["word"], held.encode(words))  # Any word may be copied.
        return replace(held, ngrams=held.ngrams.restricted(needed)).for_table(table)

    system = model.system.with_rows(table)
    system = replace(system, language_models=list(map(restricted, system.language_models)))
    return replace(model, system=system)


def _forms(fitter: Fitter, speech: Iterable[Lattice]) -> Iterator[Iterable[Lattice]]:
    """The speech as tokens that may be cut anywhere, and as the search gets it."""
    chunked, lattices = in_chunks(speech)
    segments = list(lattices)
    yield map(fitter.tokens, segments)
    for batch in batched(fitter.sentences(segments) if chunked else segments, _BATCH_SEGMENTS):
        yield chain.from_iterable(fitter.fit_all(batch))


def _pairs(lattices: Iterable[Lattice]) -> Iterator[tuple[str, str]]:
    """Each word with those that can come before it, across segments too."""
    last = {EMPTY}
    for lattice in lattices:
        before = [last, *(set[str]() for _ in range(lattice.final))]
        for word, tail, head in zip(lattice.words, lattice.tails, lattice.heads, strict=True):
            if word in _ANYWHERE:
                before[head] |= before[tail]
            else:
                before[head].add(word)
                yield from ((other, word) for other in before[tail])
        last = before[-1]


def _reachable(table: PhraseTable, heard: list[str], pairs: set[tuple[str, str]] | None) -> Array:
    """bool [nodes]: the source phrases of `heard` words, whose neighbours are among any `pairs`."""
    trie, vocabulary = table.trie, table.source_vocabulary
    first, second = (vocabulary.encode(pair[side] for pair in pairs or ()) for side in (0, 1))
    keys = (first.astype(np.int64) << 32 | second)[second >= 0]
    is_heard = np.isin(trie.words, vocabulary.encode(heard))
    is_mark = np.isin(trie.words, vocabulary.encode(_ANYWHERE))
    parents = _parents(trie)
    reached, last = np.arange(len(trie.words)) == ROOT, np.full(len(trie.words), -1)
    start, stop = trie.children[ROOT], trie.children[ROOT + 1]
    while start < stop:  # A level at a time.
        nodes = start + np.flatnonzero(reached[parents[start:stop]])
        before, words = last[parents[nodes]], trie.words[nodes]
        follows = pairs is None or (before < 0) | np.isin(before << 32 | words, keys)
        reached[nodes] = is_mark[nodes] | (is_heard[nodes] & follows)
        last[nodes] = np.where(is_mark[nodes], before, words)
        start, stop = stop, trie.children[stop]
    return reached


def _parents(trie: Trie) -> Array:
    return np.append(ROOT, row_numbers(trie.children))


def _with_nodes(table: PhraseTable, reached: Array) -> PhraseTable:
    """The table with the rows of these nodes alone."""
    trie, rows = table.trie, table.rows
    # The first two levels stay, since they tell `Lexicon` how common a word is.
    nodes = reached | (_parents(trie) <= len(table.source_vocabulary))
    children = offsets_of(nodes)[trie.children[np.append(nodes, True)]].astype(np.int32)
    sizes = np.diff(trie.rows)
    trie = Trie(trie.words[nodes], children, offsets_of((sizes * reached)[nodes]))
    rows = rows.take(np.flatnonzero(np.repeat(reached, sizes)))
    return PhraseTable.restore(replace(table, trie=trie, rows=rows).store())  # This freezes it.
