"""Kaldi's `text`, which other toolkits write too: an utterance's id, then its words."""

import re
from collections.abc import Iterator
from pathlib import Path

from slt.asr_nbest.source import Source
from slt.asr_nbest.toolkits.symbols import Symbols, are_ids, table_path
from slt.core.lattice import Lattice
from slt.lattices.build import LatticeError

_ID = re.compile(r"(?=\D*+\d)[^\W_][\w.-]*+(?<![.-])")
_NUMBER_OR_DATE = re.compile(r"[\d.]+|\d{1,4}-\d{1,4}|\d{1,4}-\d\d?-\d{1,4}|\d+-?[^\W\d_][^\d_]*")
_SURE_ID = re.compile(r"_|\d{3}-\d+-\d|[^\W\d]0\d\d|^utt")
_DIGITS = re.compile(r"\d+")


def matches(source: Source) -> bool:
    """Every line must start with an id of its own, such as no sentence would."""
    rows = [line.split(None, 1) for line in source.sample]
    ids = [row[0] for row in rows]
    if not any(len(row) > 1 for row in rows) or len(set(ids)) < len(ids):
        return False
    if not all(_ID.fullmatch(id) and not _NUMBER_OR_DATE.fullmatch(id) for id in ids):
        return False
    alike = len(ids) >= 3 and len({_DIGITS.sub("0", id) for id in ids}) == 1
    return alike or len(ids) >= 10 or all(map(_SURE_ID.search, ids))


def read(source: Source) -> Iterator[Lattice]:
    source.note("The first word of each line was read as its id.")
    symbols = symbols_for(source)
    for line, (id, *tokens) in source.rows():
        try:
            yield Lattice.from_words(list(filter(None, symbols.words(tokens))), id=id)
        except LatticeError as error:
            raise source.error(str(error), line) from None


def symbols_for(source: Source) -> Symbols:
    """Words are ids only if all are numbers. Dictated digits are words, unless there is a table."""
    tokens = [token for line in source.sample for token in line.split()[1:]]
    mapped = Path(source.path).suffix in (".int", ".tra") or any(len(one) > 2 for one in tokens)
    return Symbols(source, ids=are_ids(tokens) and (mapped or table_path(source) is not None))
