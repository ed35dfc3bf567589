"""Whether a file's segments are the user's own lines, or only a recogniser's chunks."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from slt.asr_nbest.transcripts.formats import READERS as TRANSCRIPTS
from slt.core.lattice import Lattice

_CHUNKED = {*TRANSCRIPTS, "combined"} - {"xml", "yaml"}  # Those two are matched with references.


def in_chunks(speech: Iterable[Lattice | str]) -> tuple[bool, Iterator[Lattice]]:
    """Whether this is a timed transcript, whose chunks need not be sentences; and its segments.

    Only a recording, or what is being read from a file, has a format to tell by.
    """
    segments = (
        Lattice.from_words(item.split(), id=str(number)) if isinstance(item, str) else item
        for number, item in enumerate(speech)
    )
    head = list(islice(segments, 1))
    format = getattr(speech, "format", "")
    chunked = any(
        first.start is not None
        and (format in _CHUNKED or (format == "ctm" and first.id == f"{first.talk}-0"))
        for first in head
    )
    return chunked, chain(head, segments)
