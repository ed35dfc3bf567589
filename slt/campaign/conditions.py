"""A test set's references and input conditions, read and checked against each other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from slt.asr_nbest.registry import ReadOptions, read
from slt.campaign.entries import at
from slt.campaign.recipe import Derived, EvaluationSet, Given
from slt.campaign.store import key_of
from slt.core.errors import SltError
from slt.core.files import read_lines, stem_of
from slt.core.lattice import Lattice, Recording
from slt.evaluation.pairing import pair
from slt.evaluation.reading import read_talks, read_texts
from slt.evaluation.texts import Texts
from slt.lattices.combination import combine
from slt.lattices.network import to_network
from slt.lattices.oracle import oracle_path
from slt.lattices.paths import keep_best


@dataclass(frozen=True)
class Condition:
    key: str
    """It changes whenever the lattices would."""
    outline: Sequence[Lattice]
    """Lattices with the right ids and talks, which may still need deriving."""
    lattices: Callable[[], Sequence[Lattice]]
    has_alternatives: bool


@dataclass(frozen=True)
class Material:
    conditions: dict[str, Condition]
    references: Sequence[Texts]


def read_material(entry: EvaluationSet, language: str) -> Material:
    """`language` is the one spoken."""
    references = [read_texts(path, entry.talks) for path in entry.references]

    @cache
    def condition(name: str) -> Condition:
        source = entry.inputs[name]
        if isinstance(source, Given):
            with at(f"input {name}"):
                return _given(source, language)
        parents = [(parent, condition(parent)) for parent in source.parents]
        with at(f"input {name}"):
            return _derived(source, parents)

    conditions = {name: condition(name) for name in entry.inputs}
    for name, one in conditions.items() if references else ():
        _check_fit(f"the input {name}", one.outline, references, entry.resegment)
    return Material(conditions, references)


def _given(source: Given, language: str) -> Condition:
    options, lattices = ReadOptions(**{"language": language, **source.reading}), []
    for path in source.files:
        recording = read(path, options)
        named = source.named_by_file
        lattices += [replace(one, talk=stem_of(path)) if named else one for one in recording]
    if source.talks:
        talks = read_talks(source.talks)
        _check_lines(str(source.talks), len(talks), len(lattices))
        lattices = [replace(one, talk=talk) for one, talk in zip(lattices, talks, strict=True)]
    if not lattices:
        raise SltError("it has no segments")
    # What was read, not the files' bytes: a reader may also use a file beside them.
    key = key_of([key_of(repr(one)) for one in lattices])
    return Condition(key, lattices, lambda: lattices, not all(one.is_linear for one in lattices))


def _derived(source: Derived, parents: Sequence[tuple[str, Condition]]) -> Condition:
    base = parents[0][1]
    if len(parents) > 1:  # At once, since it may turn out that they are not the same speech.
        voted = combine([Recording(one.lattices(), name) for name, one in parents]).segments
        base = Condition(key_of([one.key for _, one in parents]), voted, lambda: voted, True)
    said = list(read_lines(source.oracle)) if source.oracle else []
    if source.oracle:
        _check_lines(str(source.oracle), len(said), len(base.outline))

    def derive(number: int, lattice: Lattice) -> Lattice:
        lattice = keep_best(lattice, source.nbest) if source.nbest else lattice
        lattice = to_network(lattice) if source.network else lattice
        return lattice.along(oracle_path(lattice, said[number]).path) if said else lattice

    return Condition(
        key_of([base.key, source.nbest, source.network, said]),
        base.outline,
        cache(lambda: [derive(*numbered) for numbered in enumerate(base.lattices())]),
        base.has_alternatives and source.nbest != 1 and not said,
    )


def _check_lines(name: str, n_lines: int, n_segments: int) -> None:
    if n_lines != n_segments:
        raise SltError(f"it has {n_segments:,} segments, but {name} has {n_lines:,} lines")


def _check_fit(
    name: str, lattices: Sequence[Lattice], references: Sequence[Texts], resegment: bool
) -> None:
    """Match empty translations with the references, so that no mismatch waits for real ones."""
    talks = [one.talk or "" for one in lattices]
    empty = Texts([""] * len(talks), name, talks if any(talks) else None, [x.id for x in lattices])
    try:
        pair(empty, references, resegment=resegment)
    except SltError as error:
        cause = str(error).split(", or pass --one-talk")[0]
        for option, setting in _AS_SETTINGS.items():
            cause = cause.replace(option, setting)
        raise SltError(cause) from None


_AS_SETTINGS = {
    "--resegment": "resegment = true",
    "--ref-talks": "the set's `talks`",
    "--talks": "the input's `talks`",
}
