"""HTK's Standard Lattice Format, with words on links or on nodes, and PocketSphinx's variant."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from math import log
from typing import Any

from slt.asr_nbest.folders import utterance_of
from slt.asr_nbest.graphs import normalised, thinned
from slt.asr_nbest.scores import FLOOR
from slt.asr_nbest.source import Source
from slt.asr_nbest.toolkits.fields import mostly, number, numbers, records
from slt.asr_nbest.toolkits.slf_fields import Table, parse, unquoted
from slt.asr_nbest.words import clean_token, nothing_said
from slt.core.errors import excerpt
from slt.core.lattice import ASR, EMPTY, Lattice
from slt.lattices.build import LatticeError, from_arcs

_NEXT_LATTICE = re.compile(r"\n(?=V(?:ERSION)?=)")
_TELLING = re.compile(r"(?:^|\s)(?:[IJ]=\d+\s+\w+=|(?:N|NODES)=\d+\s+(?:L|LINKS)=|VERSION=1\.\d$)")
_FIELDS = re.compile(r"\w+=")
_OUTER = "outer"  # a node that is added before the start or after the end


def matches(source: Source) -> bool:
    lines = [line for line in source.sample if line[0] != "#"]
    return mostly(_FIELDS.match, lines) and any(map(_TELLING.search, lines))


def read(source: Source) -> Iterator[Lattice]:
    for line, record in records(source, _NEXT_LATTICE):
        header, nodes, links = parse(source, record, line)
        if header or nodes or links:
            id = unquoted(header.get("U", "")) or utterance_of(source.path)
            try:
                yield _lattice(source, id, header, nodes, links)
            except LatticeError as error:
                raise source.error(f"in {excerpt(id)}, {error}", line) from None


def _lattice(
    source: Source, id: str, header: dict[str, str], nodes: Table, links: Table
) -> Lattice:
    _check(header, nodes, links)
    if not links and len(nodes.get("I", ())) < 2:
        word = _word(nodes.get("W", [""])[0])
        return Lattice.from_words([word], id=id) if word else nothing_said(id=id)
    tails, heads = links.get("S", []), links.get("E", [])
    start = header.get("start") or _only(set(tails).difference(heads), "start")
    end = header.get("end") or _only(set(heads).difference(tails), "end")
    by_posteriors = "p" in links and "l" not in links
    sphinx = "PocketSphinx" in source.head[:200] or (by_posteriors and header.get("end") == "0")
    on_node = dict(zip(nodes["I"], map(_word, nodes["W"]), strict=True)) if "W" in nodes else {}
    words = [on_node.get(node, EMPTY) for node in (tails if sphinx else heads)]
    if "W" in links:
        words = [_word(own) if own else word for own, word in zip(links["W"], words, strict=True)]
    scores = _posteriors(source, links) if by_posteriors else _scores(source, header, links, words)
    if word := on_node.get(end if sphinx else start, EMPTY):  # No link has taken this node's word.
        tail, head = (end, _OUTER) if sphinx else (_OUTER, start)
        start, end = (start, _OUTER) if sphinx else (_OUTER, end)
        words, tails, heads, scores = [*words, word], [*tails, tail], [*heads, head], [*scores, 0.0]
    fields: dict[str, Any] = {"scores": {ASR: scores}}
    if times := _times(header, nodes):
        times[_OUTER] = max(times.values()) if sphinx else 0.0
        fields |= {"starts": list(map(times.get, tails)), "ends": list(map(times.get, heads))}
        fields |= {"start": times.get(start), "end": times.get(end)}
    return normalised(
        thinned(source, from_arcs(words, tails, heads, start, [end], id=id, **fields))
    )


def _check(header: dict[str, str], nodes: Table, links: Table) -> None:
    if "S" in header or "L" in nodes:
        raise LatticeError("sub-lattices are not read; expand them with HBuild")
    for count, name, found in (("N", "nodes", nodes.get("I")), ("L", "links", links.get("J"))):
        if count not in header:
            raise LatticeError(f"the header lacks {count}=, its number of {name}")
        if number(header[count], "count") != len(found or ()):
            cause = f"the header promises {header[count]} {name} but there are {len(found or ())}"
            raise LatticeError(cause + "; the file may be cut short")
    if links and not all(all(links.get(side, [""])) for side in "SE"):
        raise LatticeError("a link lacks its S= or E=")
    if links and (unknown := {*links["S"], *links["E"]}.difference(nodes.get("I", ()))):
        raise LatticeError(f"a link names the node {excerpt(min(unknown))}, which is not defined")


def _only(nodes: set[str], side: str) -> str:
    if not nodes:
        raise LatticeError(f"the lattice is cyclic: no node is its {side}")
    if len(nodes) > 1:
        first, second, *_ = sorted(nodes)
        cause = f"the lattice is disconnected: nodes {first} and {second} could both be its {side}"
        raise LatticeError(cause + f"; name one with {side}=")
    return min(nodes)


@lru_cache(maxsize=1 << 16)
def _word(value: str) -> str:
    return clean_token(unquoted(value))


def _column(links: Table, name: str, absent: str = "0") -> list[float]:
    texts = links[name]
    return numbers(texts if all(texts) else [text or absent for text in texts], "score")


def _scores(source: Source, header: dict[str, str], links: Table, words: list[str]) -> list[float]:
    """Natural logs, divided by the language model's scale so that no one path takes all."""
    lmscale, acscale, prscale, penalty = (
        number(header.get(name, absent), name)
        for name, absent in (
            ("lmscale", "1"),
            ("acscale", "1"),
            ("prscale", "1"),
            ("wdpenalty", "0"),
        )
    )
    base = number(header["base"], "base") if "base" in header else None
    if base is not None and (base < 0 or base == 1):
        raise LatticeError(f"logs cannot have base={base:g}")
    unit, divisor = log(base) if base else 1.0, lmscale if lmscale > 1e-6 else 1.0
    acoustic = source.options.acoustic_scale or acscale / divisor
    source.note(f"Scores are l + {acoustic:.3g} * a, normalised; see --acoustic-scale.")
    penalty = (_log(penalty) if base == 0 and penalty else penalty * unit) / divisor
    total = [penalty if word else 0.0 for word in words]
    for name, weight in (("a", acoustic), ("l", lmscale / divisor), ("r", prscale / divisor)):
        if name in links:
            logs = map(_log, _column(links, name, "1")) if base == 0 else _column(links, name)
            weight *= unit
            total = [so_far + weight * score for so_far, score in zip(total, logs, strict=True)]
    return total


def _posteriors(source: Source, links: Table) -> list[float]:
    """The log probability of taking each link from its node."""
    source.note("Scores come from the links' posteriors, since there are no language model scores.")
    masses = list(zip(links["S"], _column(links, "p"), strict=True))
    leaving: dict[str, float] = defaultdict(float)
    for node, mass in masses:
        leaving[node] += abs(mass)
    return [log(mass) - log(leaving[node]) if mass > 0 else FLOOR for node, mass in masses]


def _log(probability: float) -> float:
    return log(probability) if probability > 0 else FLOOR


def _times(header: dict[str, str], nodes: Table) -> dict[str, float]:
    unit = number(header.get("tscale", "1"), "tscale")
    timed = {node: time for node, time in zip(nodes["I"], nodes.get("t", ()), strict=False) if time}
    times = numbers(list(timed.values()), "time")
    return {node: unit * time for node, time in zip(timed, times, strict=True)}
