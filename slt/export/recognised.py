"""What a recogniser heard, in formats that other programs read."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import groupby
from math import exp
from typing import IO

from slt.asr_nbest.words import surface_of
from slt.core.errors import SltError, excerpt
from slt.core.lattice import Lattice
from slt.lattices.network import to_network
from slt.lattices.paths import arc_scores, best_path, n_best

DEFAULT_N_BEST = 100

_EPSILON = "*EPS*"
_SPACE = re.compile(r"\s")


def write_text(lattices: Iterable[Lattice], file: IO[str]) -> None:
    """The best path of each segment, as it was written, on a line."""
    for lattice in lattices:
        texts = lattice.written or lattice.words
        file.write(" ".join(" ".join(texts[arc] for arc in best_path(lattice)).split()) + "\n")


def write_nbest(lattices: Iterable[Lattice], file: IO[str], n: int = DEFAULT_N_BEST) -> None:
    """`number ||| words ||| score`, with segments numbered from 0."""
    for number, lattice in enumerate(lattices):
        words, scores = _spelt(lattice, "nbest", _token), arc_scores(lattice)
        for path in n_best(lattice, n):
            text = " ".join(filter(None, map(words.__getitem__, path)))
            file.write(f"{number} ||| {text} ||| {sum(scores[arc] for arc in path):.6f}\n")


def write_cn(lattices: Iterable[Lattice], file: IO[str]) -> None:
    """Moses's confusion networks, with posteriors as probabilities."""
    for network in map(to_network, lattices):
        words, scores = _spelt(network, "cn", _token), arc_scores(network)
        slots = [
            " ".join(f"{words[arc] or _EPSILON} {exp(scores[arc]):.6g}" for arc in arcs)
            for _, arcs in groupby(range(len(words)), network.tails.__getitem__)
        ]
        file.write("\n".join(slots or [f"{_EPSILON} 1"]) + "\n\n")


def write_plf(lattices: Iterable[Lattice], file: IO[str]) -> None:
    """Python Lattice Format, with natural logs."""
    for lattice in lattices:
        words, heads = _spelt(lattice, "plf", _quoted), lattice.heads
        scores = _never_positive(lattice)
        nodes = (
            "".join(
                f"('{words[arc] or _EPSILON}',{scores[arc]:.9g},{heads[arc] - tail}),"
                for arc in arcs
            )
            for tail, arcs in groupby(range(len(words)), lattice.tails.__getitem__)
        )
        file.write("(" + "".join(f"({node})," for node in nodes) + ")\n")


def _never_positive(lattice: Lattice) -> list[float]:
    """Scores that no reader can take for probabilities. All paths are lowered alike."""
    scores = arc_scores(lattice)
    excess = max(0.0, max(scores, default=0.0))
    arcs = zip(scores, lattice.tails, lattice.heads, strict=True)
    return [score - excess * (head - tail) for score, tail, head in arcs]


def _spelt(lattice: Lattice, format: str, spell: Callable[[str], str | None]) -> list[str]:
    words = []
    for word in lattice.words:
        if (spelt := word and spell(word)) is None:
            raise SltError(
                f"segment {excerpt(lattice.id)} has the word {excerpt(word)}, which would be read "
                f"back from {format} as something else; --output-format jsonl keeps any word"
            )
        words.append(spelt)
    return words


@lru_cache(maxsize=1 << 16)
def _token(word: str) -> str | None:
    return None if _SPACE.search(word) or "|" in word or surface_of(word) != word else word


@lru_cache(maxsize=1 << 16)
def _quoted(word: str) -> str | None:
    if surface_of(word.strip()) != word or "|" in word or "\n" in word:
        return None
    return word.replace("\\", "\\\\").replace("'", "\\'")
