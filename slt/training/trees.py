"""Finds the tree of each row of a corpus among the user's, and fits it to the row's tokens."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from pathlib import Path

from slt.asr_nbest.parses import conllu, penn
from slt.asr_nbest.parses.sentences import words_of
from slt.asr_nbest.source import ReadOptions, Source
from slt.core.arrays import Ragged
from slt.core.errors import SltError, excerpt
from slt.core.executor import batched
from slt.core.files import FilePath
from slt.core.progress import log
from slt.core.tree_fitting import fit_tree, spelling
from slt.core.trees import Tree
from slt.core.vocabulary import Vocabulary
from slt.training.encoding import Restating, encode_side
from slt.training.sources import Text

_BLOCK_TREES = 20_000
_OPENING = 24  # letters, by which a sentence is found that was split into several rows


def read_trees(path: FilePath, encoding: str = "utf-8") -> Iterator[Tree | None]:
    """The trees of a file in Penn brackets or CoNLL-U; None for a failed parse."""
    with Source(path, ReadOptions(encoding=encoding)) as source:
        first = next((line for line in source.sample if not line.startswith("#")), "")
        if penn.matches(source) or first.startswith("("):
            yield from penn.trees(source)
        elif "\t" in first:
            yield from conllu.trees(source)
        else:
            found = excerpt(first) if first else "nothing"
            raise source.error(f"expected trees in Penn brackets or CoNLL-U but found {found}")


def trees_of_files(
    paths: Sequence[FilePath],
    rows: Ragged,
    vocabulary: Vocabulary,
    language: str,
    restate: Restating = "symbols",
    encoding: str = "utf-8",
) -> list[Tree | None]:
    """`trees_of_rows` for the trees in these files, which must be of some of the rows."""
    trees = chain.from_iterable(read_trees(path, encoding) for path in paths)
    fitted = trees_of_rows(trees, rows, vocabulary, language, restate)
    names, found = ", ".join(map(str, paths)), len(fitted) - fitted.count(None)
    if not found:
        raise SltError(
            f"no tree in {names} has the words of a sentence of the corpus; "
            f"parse the corpus's own {language} side"
        )
    log.info(f"{names}: trees for {found:,} of {len(fitted):,} sentences.")
    return fitted


def trees_of_rows(
    trees: Iterable[Tree | None],
    rows: Ragged,
    vocabulary: Vocabulary,
    language: str,
    restate: Restating = "symbols",
) -> list[Tree | None]:
    """For each row, a tree whose leaves are exactly its tokens, or None.

    Trees are matched by their words, so they may come in any order, and be too few or too many.
    `restate` is what `encode_side` was given for the rows.
    """
    sentences = list(map(vocabulary.decode, map(rows.row, range(rows.n_rows))))
    index = _Index(list(map(spelling, sentences)))
    fitted: list[Tree | None] = [None] * rows.n_rows
    for block in batched(filter(None, trees), _BLOCK_TREES):
        lines = [" ".join(words_of(tree)) for tree in block]
        side, _ = encode_side([Text(Path(), lines.__iter__)], language, restate)
        for number, tree in enumerate(block):
            letters = spelling(side.vocabulary.decode(side.sentences.row(number)))
            for row in index.take(letters):
                fitted[row] = fitted[row] or fit_tree(tree, sentences[row])
    return fitted


class _Index:
    """Finds rows by their spelling."""

    def __init__(self, spellings: Sequence[str]) -> None:
        self._text = "".join(spellings)
        self._starts = list(accumulate(map(len, spellings), initial=0))
        self._row_at = {start: row for row, start in enumerate(self._starts)}
        self._whole: dict[str, list[int]] = {}
        self._opening: dict[str, list[int]] = {}
        for row, (letters, start) in enumerate(zip(spellings, self._starts, strict=False)):
            if letters:
                self._opening.setdefault(self._text[start : start + _OPENING], []).append(row)
                self._whole.setdefault(letters, []).append(row)

    def take(self, letters: str) -> list[int]:
        """The rows that spell this, or else the runs of rows that do. None when asked again."""
        rows, self._whole[letters] = self._whole.get(letters), []
        if rows is None:
            rows = []
            for row in self._opening.get(letters[:_OPENING], ()):
                start = self._starts[row]
                if self._text.startswith(letters, start):
                    rows += range(row, self._row_at.get(start + len(letters), row))
        return rows
