"""Reads text that a user's own tagger has annotated."""

import re
from collections.abc import Iterator
from itertools import groupby, islice, zip_longest

from slt.core.errors import InputError, excerpt
from slt.core.files import FilePath, read_lines
from slt.training.sources import find_file, uncompressed_name

FACTORS = ("pos", "lemma", "morph")
"""In the order in which they follow a word in Moses's form."""

Annotated = list[tuple[str, dict[str, str]]]
"""A sentence: each written word with its factors."""

_CONLLU_COLUMNS = 10
_RANGE = re.compile(r"\d{1,9}-(\d{1,9})")
_NUMBER = re.compile(r"\d{1,9}")


def read_annotated(path: FilePath, encoding: str = "utf-8") -> Iterator[Annotated]:
    """CoNLL-U, Moses's `word|pos|lemma|morph`, or `TEXT.pos` with a tag for each word of `TEXT`."""
    text, _, ending = uncompressed_name(path).rpartition(".")
    if ending in FACTORS:
        return _parallel(path, text, ending, encoding)
    if "\r" in next(read_lines(path, encoding), "").strip():
        raise InputError(path, "its lines end in carriage returns alone; save it with line feeds")
    lines = (line for line in read_lines(path, encoding) if line.strip() and line[0] != "#")
    is_conllu = any(line.count("\t") == _CONLLU_COLUMNS - 1 for line in islice(lines, 1))
    return (_conllu if is_conllu or ending == "conllu" else _moses)(path, encoding)


def _parallel(path: FilePath, name: str, factor: str, encoding: str) -> Iterator[Annotated]:
    if (text := find_file(name)) is None:
        raise InputError(path, f"expected the words that it describes in {name}; there is none")
    lines = zip_longest(read_lines(text, encoding), read_lines(path, encoding), fillvalue="")
    for number, (line, tag_line) in enumerate(lines, 1):
        words, tags = line.split(), tag_line.split()
        if len(words) != len(tags):
            cause = f"found {len(tags)} tags for the {len(words)} words of this line of {text}"
            raise InputError(path, cause + "; give one for each, parted by spaces", number)
        yield [(word, {factor: tag}) for word, tag in zip(words, tags, strict=True)]


def _moses(path: FilePath, encoding: str) -> Iterator[Annotated]:
    n_fields = 0
    for number, line in enumerate(read_lines(path, encoding), 1):
        sentence = []
        for token in line.split():
            word, *values = fields = token.split("|")
            n_fields = n_fields or max(len(fields), 2)
            if len(fields) != n_fields:
                expected = "|".join(["word", *FACTORS][:n_fields])
                cause = f"expected {expected}, found {excerpt(token)}; write a bar as &#124;"
                raise InputError(path, cause, number)
            sentence.append((word, dict(zip(FACTORS, values, strict=False))))
        yield sentence


def _conllu(path: FilePath, encoding: str) -> Iterator[Annotated]:
    numbered = enumerate(read_lines(path, encoding), 1)
    for _, block in groupby(numbered, lambda entry: not entry[1].strip()):
        # A contraction such as `zum` comes before its parts, and takes the factors of them all.
        words: list[tuple[str, list[tuple[str, str, str]]]] = []
        last_part = -1  # Some tools count words from 0.
        for number, line in block:
            if not line.strip() or line[0] == "#":
                continue
            columns = line.split("\t")
            if len(columns) != _CONLLU_COLUMNS:
                cause = f"expected CoNLL-U's {_CONLLU_COLUMNS} columns, found {len(columns)}"
                raise InputError(path, cause + "; part them with tabs", number)
            place, word, lemma, universal, own, features = columns[:6]
            if span := _RANGE.fullmatch(place):
                words.append((word, []))
                last_part = int(span[1])
            elif _NUMBER.fullmatch(place):
                if int(place) > last_part or not words:
                    words.append((word, []))
                pos = universal if own == "_" else own
                words[-1][1].append((pos, lemma, pos if features == "_" else f"{pos}+{features}"))
        yield [
            (word, dict(zip(FACTORS, map("+".join, zip(*parts, strict=True)), strict=False)))
            for word, parts in words
        ]
