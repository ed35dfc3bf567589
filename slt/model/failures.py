"""Keeps a segment whose translation fails from costing the others theirs."""

from collections.abc import Callable, Sequence

from slt.core.document import Flag, Segment
from slt.core.errors import ModelError, SltError, excerpt
from slt.core.lattice import ASR, Lattice
from slt.lattices.paths import best_path

Batch = tuple[list[Segment], list[str]]
"""A segment for each lattice, and a message for each that failed."""

_HARMLESS = Lattice.from_words(["a", "b"], scores={ASR: [-1.0, -1.0]})


def sparing_the_rest(
    translate: Callable[[Sequence[Lattice]], list[Segment]], lattices: Sequence[Lattice]
) -> Batch:
    """A lattice that cannot be translated gives a flagged segment without words.

    A fault that strikes any lattice lies with the model or the options, and is raised.
    """
    try:
        return translate(lattices), []
    except ModelError:
        raise
    except Exception as error:
        cause = str(error) if isinstance(error, SltError) else repr(error)
    if len(lattices) > 1:
        batches = [sparing_the_rest(translate, [lattice]) for lattice in lattices]
        return [one for (one,), _ in batches], [note for _, notes in batches for note in notes]
    translate([_HARMLESS])
    (lattice,) = lattices
    name = f"The segment with id {excerpt(lattice.id, 80)}"
    return [_failed(lattice)], [f"{name} could not be translated: {cause}"]


def _failed(lattice: Lattice) -> Segment:
    heard = lattice.along([arc for arc in best_path(lattice) if lattice.words[arc]])
    flags = frozenset([Flag.FAILED])
    return Segment(heard, (), (), (), "", 0.0, {}, (), (), confidence=0.0, flags=flags)
