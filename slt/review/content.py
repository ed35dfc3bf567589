"""A row together with its heavy parts, and the rows that edits make of it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from msgspec import structs

from slt.core.document import Segment
from slt.core.errors import SltError
from slt.core.lattice import Lattice
from slt.core.trees import rooted
from slt.lattices.joining import concatenate
from slt.review import reshaping
from slt.review.reshaping import joined, retimed
from slt.review.rows import Parts, Row
from slt.review.slots import Correction, Network
from slt.review.store import NewParts, Store


class Content:
    """Each part is read when it is first needed. Parts never change, so any thread may do so."""

    def __init__(self, store: Store, row: Row) -> None:
        self._store, self.row = store, row

    @cached_property
    def lattice(self) -> Lattice:
        return self._store.part(self.row.parts.lattice, Lattice)

    @cached_property
    def segment(self) -> Segment:
        return self._store.part(self.row.parts.segment, Segment)

    @cached_property
    def weights(self) -> dict[str, float]:
        return self._store.part(self.row.parts.weights, dict[str, float])

    @cached_property
    def correction(self) -> Correction | None:
        name = self.row.parts.correction
        return self._store.part(name, Correction) if name else None

    @cached_property
    def network(self) -> Network:
        return Network(self.lattice)

    def to_translate(self, correction: Correction | None) -> Lattice:
        return self.network.path(correction) if correction else self.lattice

    def timed(self) -> Segment:
        """The machine's segment at the reviewer's times."""
        path = retimed(self.segment.source, self.row.start, self.row.end)
        return replace(self.segment, source=path)

    def timed_lattice(self) -> Lattice:
        return retimed(self.lattice, self.row.start, self.row.end)


def new_row(
    key: int,
    order: str,
    lattice: Lattice,
    segment: Segment,
    weights: str,
    parts: NewParts,
    corrected: bool = False,
) -> Row:
    picks = Network(lattice).picks(segment.source_text) if corrected else None
    correction = parts.add(Correction(picks, [])) if picks else None
    names = Parts(parts.add(lattice), parts.add(segment), weights, correction)
    texts = segment.source_text, segment.translation
    times = reshaping.times_of(segment.source)
    return Row(key, order, *times, *texts, segment.confidence, segment.flags, names)


def with_segment(row: Row, segment: Segment, weights: Mapping[str, float], parts: NewParts) -> Row:
    """With another machine translation, which is only offered if the text is the reviewer's."""
    names = structs.replace(row.parts, segment=parts.add(segment), weights=parts.add(weights))
    text = row.text if row.edited or row.approved else segment.translation
    return structs.replace(
        row,
        source=segment.source_text,
        text=text,
        offer=None if text == segment.translation else segment.translation,
        confidence=segment.confidence,
        flags=segment.flags,
        parts=names,
    )


def with_text(row: Row, text: str) -> Row:
    """Other words need approving anew."""
    if text == row.text:
        return row
    offer = None if text == row.offer else row.offer
    return structs.replace(row, text=text, edited=True, approved=False, offer=offer)


def split(
    content: Content, new_key: int, word: int | None, offset: int | None, parts: NewParts
) -> list[Row]:
    row, whole = content.row, content.timed()
    token, offset = reshaping.find_cut(whole, row.text, word, offset)
    own, same = whole.translation, whole.translation == row.text
    segments = reshaping.split_segment(
        whole, token, offset if same else reshaping.offset_for(whole, own, token)
    )
    second = replace(segments[1].source, id=f"{whole.id}.{new_key}")
    segments[1] = replace(segments[1], source=second)
    lattices = reshaping.split_lattice(content.timed_lattice(), [one.source for one in segments])
    references: list[str | None] = [None, None]
    if (reference := row.reference) is not None:
        at = reshaping.offset_for(whole, reference, token)
        references = [reference[:at].strip(), reference[at:].strip()]
    rows = []
    for n, text in enumerate((row.text[:offset].strip(), row.text[offset:].strip())):
        place = (row.key, new_key)[n], f"{row.order}{n}"
        part = new_row(*place, lattices[n], segments[n], row.parts.weights, parts, row.corrected)
        rows.append(_reviewed(part, [row], text, references[n]))
    return rows


def merge(first: Content, second: Content, parts: NewParts) -> Row:
    if first.lattice.talk != second.lattice.talk:
        raise SltError("these segments belong to different recordings, and cannot be merged")
    a, b = first.row, second.row
    start = min((row.start for row in (a, b) if row.start is not None), default=None)
    end = max((row.end for row in (a, b) if row.end is not None), default=None)
    segment = reshaping.merge_segments(first.timed(), second.timed())
    segment = replace(segment, source=replace(segment.source, start=start, end=end))
    lattice = concatenate([first.timed_lattice(), second.timed_lattice()])
    tree = rooted([one.lattice.tree for one in (first, second) if one.lattice.tree])
    lattice = replace(lattice, start=start, end=end, tree=tree)
    corrected = a.corrected or b.corrected
    if a.parts.weights != b.parts.weights:
        segment = replace(segment, score=0.0, features={})
    row = new_row(a.key, a.order, lattice, segment, a.parts.weights, parts, corrected)
    referenced = a.reference is not None or b.reference is not None
    reference = joined(a.reference, b.reference) if referenced else None
    return _reviewed(row, [a, b], joined(a.text, b.text), reference)


def _reviewed(row: Row, origins: list[Row], text: str, reference: str | None) -> Row:
    """A row made from others keeps their protection from being translated over."""
    approved = all(one.approved for one in origins)
    edited = any(one.edited or one.approved != approved for one in origins)
    offered = text != row.text and any(one.offer is not None for one in origins)
    offer = row.text if offered else None
    row = structs.replace(row, retimed=any(one.retimed for one in origins))
    return structs.replace(
        row, text=text, edited=edited, approved=approved, offer=offer, reference=reference
    )
