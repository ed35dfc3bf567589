"""The development sets on which weights are tuned."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

from slt.asr_nbest.registry import ReadOptions, read
from slt.asr_nbest.words import words_in
from slt.core.errors import SltError
from slt.core.files import FilePath
from slt.core.lattice import Lattice
from slt.core.numbers import HAS_SYMBOL
from slt.core.text import bare_tokens
from slt.core.tokens import mend_words
from slt.core.word_splitting import split_words
from slt.enrich.marks import QUOTES
from slt.model.mark_tokens import MARK_TOKENS
from slt.training.preparation import Prepared
from slt.training.sources import Text, check_parallel, find_file, find_table, uncompressed_name
from slt.tuning.tuner import DevSet

_RECOGNISER_ENDINGS = ("plf", "nbest", "cn")
_MARKS = ".,;:!?…¿¡()[]，。、？！" + "".join(QUOTES)


@dataclass(frozen=True)
class Development:
    data: DevSet
    speech: Text
    references: Sequence[Text]


def read_development(name: FilePath, source: str, target: str, encoding: str) -> Development:
    """`name` is a prefix, a TSV or TMX file, or the input itself, in any recogniser's format."""
    if table := find_table(name, source, target, encoding):
        speech, references = table.source, [table.target]
    else:
        path = _find_input(name, source)
        speech = Text.of_file(path, encoding)
        references = [Text.of_file(file, encoding) for file in _find_references(path, target)]
    if table or uncompressed_name(speech.path).endswith(f".{source}"):
        lattices = [
            Lattice.from_words(_bare(line, source).split(), id=str(number))
            for number, line in enumerate(speech.lines())
        ]
    else:
        lattices = list(read(speech.path, ReadOptions(encoding=encoding)).segments)
    translations = [[_spoken(line, target) for line in text.lines()] for text in references]
    for text, lines in zip(references, translations, strict=True):
        check_parallel(speech.path, len(lattices), text.path, len(lines))
    return Development(DevSet(speech.path.name, lattices, translations), speech, references)


def held_out_set(prepared: Prepared) -> DevSet:
    source, target = prepared.source.vocabulary.words, prepared.target.vocabulary.words
    lattices = [
        Lattice.from_words([source[word] for word in row], id=str(number))
        for number, row in enumerate(prepared.held_source.to_lists())
    ]
    references = [
        " ".join(
            f"{target[word]} {MARK_TOKENS[mark]}".rstrip() for word, mark in zip(*row, strict=True)
        )
        for row in zip(prepared.held_target.to_lists(), prepared.held_marks.to_lists(), strict=True)
    ]
    return DevSet("held-out", lattices, [references])


def _spoken(line: str, language: str) -> str:
    """A reference with its marks, but without notes such as `[applause]`."""
    return " ".join(words_in(mend_words(line, language)))


def _bare(line: str, language: str) -> str:
    """A source without marks or case. Symbols stay, as a recogniser would write or say them."""
    written = words_in(split_words(mend_words(line, language), language))
    return " ".join(
        word.strip(_MARKS) if HAS_SYMBOL.search(word) else " ".join(bare_tokens(word))
        for word in written
    )


def _find_input(name: FilePath, source: str) -> Path:
    if Path(name).is_file():
        return Path(name)
    for ending in (source, *_RECOGNISER_ENDINGS):
        if path := find_file(f"{name}.{ending}"):
            return path
    raise SltError(
        f"found no development set {name}: expected {name}.{source}, "
        f"or a recogniser's output such as {name}.plf"
    )


def _find_references(speech: Path, target: str) -> list[Path]:
    """For `dev.1best.es`: `dev.1best.en` or else `dev.en`, alone or numbered from 0 or 1."""
    prefix = Path(uncompressed_name(speech))
    while prefix.suffix:
        prefix = prefix.with_suffix("")
        stem = f"{prefix}.{target}"
        numbered = takewhile(bool, (find_file(f"{stem}.{number}") for number in count(1)))
        found = [path for path in (find_file(stem), find_file(f"{stem}.0"), *numbered) if path]
        if speech in found:
            raise SltError(f"{speech} is the reference; name the input, or the prefix {prefix}")
        if found:
            return found
    raise SltError(
        f"found no reference for {speech}: expected {prefix}.{target}, "
        f"or {prefix}.{target}.0, {prefix}.{target}.1 and so on"
    )
