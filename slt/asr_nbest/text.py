"""Plain text: a segment on each line."""

from collections.abc import Iterator

from slt.asr_nbest.limits import MAX_ARCS
from slt.asr_nbest.source import Source
from slt.asr_nbest.words import is_plain, word_of
from slt.core.lattice import Lattice


def matches(source: Source) -> bool:
    return True


def read(source: Source) -> Iterator[Lattice]:
    for number, line in enumerate(source.lines()):
        words = line.split(None, MAX_ARCS)
        source.check_size(len(words), number + 1)
        if not is_plain(line):
            words = list(map(word_of, words))
        yield Lattice.from_words(words if any(words) else (), id=str(number))
