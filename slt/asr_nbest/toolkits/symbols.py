"""Kaldi's symbol table, which gives the word for each id."""

from collections.abc import Sequence
from pathlib import Path

from slt.asr_nbest.folders import file_named
from slt.asr_nbest.source import Source
from slt.asr_nbest.words import clean_token
from slt.core.errors import excerpt
from slt.core.files import FilePath
from slt.core.lattice import EMPTY
from slt.lattices.build import LatticeError


def are_ids(tokens: Sequence[str]) -> bool:
    return "".join(tokens).isdigit()


def table_path(source: Source) -> FilePath | None:
    """The table that was named, or the one beside the input or in the graph folder above it."""
    if source.options.words is not None or source.path == "-":
        return source.options.words
    folder = source.folder
    places = (folder, folder / "graph", folder.absolute().parent / "graph")
    return next(filter(None, (file_named(place, "words.txt") for place in places)), None)


class Symbols:
    """Turns a file's tokens into words. Its first token but 0 tells whether they are ids."""

    def __init__(self, source: Source, ids: bool | None = None) -> None:
        self._source, self._ids = source, ids
        self._known = {"0": EMPTY} if ids is not False else {}

    def words(self, tokens: Sequence[str]) -> list[str]:
        try:
            return list(map(self._known.__getitem__, tokens))
        except KeyError:
            if self._ids is None:
                self._ids = are_ids(tokens)
            for token in tokens:
                if token not in self._known:
                    self._known[token] = clean_token(self._spelling(token) if self._ids else token)
            return self.words(tokens)

    def _spelling(self, id: str) -> str:
        if "words" not in self._source.companions:
            self._source.companions["words"] = self._load()
        path, table = self._source.companions["words"]
        if id not in table:
            raise LatticeError(
                f"the word id {excerpt(id)} is not in {path}; name the right --words"
            )
        return str(table[id])

    def _load(self) -> tuple[FilePath, dict[str, str]]:
        path = table_path(self._source)
        if path is None:
            raise LatticeError("its words are ids; put words.txt beside it, or name it as --words")
        table: dict[str, str] = {}
        with self._source.companion(path) as file:
            for line, row in file.rows(held=True):
                if len(row) != 2 or not row[1].isdigit():
                    raise file.error(f"expected `word id` but found {excerpt(' '.join(row))}", line)
                if table.setdefault(row[1], row[0]) != row[0]:
                    raise file.error(f"the id {excerpt(row[1])} has two words", line)
        self._source.note(f"Word ids were looked up in {Path(path).name}.")
        return path, table
