"""Sifts the links of a correction that rest on nothing but the words' places.

Such a link finds a new translation where a reviewer has replaced words. Where they have cut or
added some, it ties strangers together.
"""

from collections.abc import Sequence
from itertools import groupby

from slt.alignment.guided import Clues

Link = tuple[int, int]

_LEAST_AFFINITY = 0.01
_MOST_PARTNERS = 3
_MOST_RATIO = 2  # between the content words of a changed stretch and of what stands for it


def credible(links: Sequence[Link], clues: Clues, kept: Sequence[bool]) -> list[Link]:
    """The links that the model knows, and the guesses between stretches of like size.

    `kept` says of each target word whether the model's own translation has it.
    """
    known = {link for link in links if clues.affinities[link] >= _LEAST_AFFINITY}
    settled = [{link[side] for link in known if kept[link[1]]} for side in (0, 1)]
    open_links = [(s, t) for s, t in links if s not in settled[0] and t not in settled[1]]
    sources = _stretches(settled[0], clues.common_source.tolist())
    targets = _stretches(settled[1], clues.common_target.tolist())

    def is_replacement(source: int, target: int) -> bool:
        partners = (
            [s for s, t in open_links if t == target],
            [t for s, t in open_links if s == source],
        )
        if not all(max(own) - min(own) < len(own) <= _MOST_PARTNERS for own in partners):
            return False
        stretches = sources[source], targets[target]
        fewer, more = sorted(max(len(own), 1) for own in stretches)
        return more <= _MOST_RATIO * fewer or all(map(set.issubset, stretches, partners))

    return sorted(known.union(link for link in open_links if is_replacement(*link)))


def _stretches(settled: set[int], common: list[bool]) -> list[set[int]]:
    """For each place, those of the content words in its run of settled or of changed words."""
    found: list[set[int]] = []
    for _, run in groupby(range(len(common)), settled.__contains__):
        places = list(run)
        found += [{place for place in places if not common[place]}] * len(places)
    return found
