"""NeMo's table of beams: `text<TAB>score`, with equally many lines for each utterance."""

import re
from collections.abc import Iterator

from slt.asr_nbest.source import Source
from slt.asr_nbest.toolkits.fields import NUMBER, number
from slt.asr_nbest.words import words_in
from slt.core.errors import excerpt
from slt.core.lattice import Lattice
from slt.lattices.build import LatticeError, from_paths

_ENTRY = re.compile(rf"(?:[^\t]*+\t)?(?=[-+]?\d*+[.,]){NUMBER}")
_SENTENCE = re.compile(r"[^\t ]++ [^\t]*+\t")


def matches(source: Source) -> bool:
    lines = source.sample
    alike = sum(map(bool, map(_ENTRY.fullmatch, lines)))
    if source.options.beam_size is not None:
        return alike > 0 and "\t" in source.head
    return any(map(_SENTENCE.match, lines)) and 2 * alike > len(lines)


def read(source: Source) -> Iterator[Lattice]:
    size = source.options.beam_size
    if size is None:
        cause = "NeMo's table of beams does not say where an utterance ends; pass --asr-beam-size"
        raise source.error(cause)
    source.note("Scores were read as natural logs, and normalised within each list.")
    paths, count, words = [], 0, 0
    for line, entry in enumerate(source.lines(), 1):
        text, tab, score = entry.rstrip().rpartition("\t")
        if not entry.strip():
            continue
        try:
            if not tab:
                raise LatticeError(f"expected a text, a tab and a score but found {excerpt(entry)}")
            words += text.count(" ") + 1
            source.check_size(words, line)
            paths.append((words_in(text), number(score, "score")))
        except LatticeError as error:
            raise source.error(str(error), line) from None
        if len(paths) == size:
            yield from_paths(paths, id=str(count))
            paths, count, words = [], count + 1, 0
    if paths:
        raise source.error(f"its last list has {len(paths)} lines, not {size}; see --asr-beam-size")
