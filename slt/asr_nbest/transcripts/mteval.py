"""The XML and SGML of IWSLT and NIST evaluations. Published sets are not all well-formed."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

from slt.asr_nbest.source import Source
from slt.asr_nbest.transcripts.documents import line_at
from slt.asr_nbest.transcripts.timed import label, text_path
from slt.core.errors import excerpt
from slt.core.lattice import Lattice

_LIKE_MTEVAL = re.compile(r"<(?:mteval|srcset|refset|tstset|doc\s+\w+ ?=|seg\s+id)", re.IGNORECASE)
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_STRUCTURE = re.compile(
    r"<(/?(?:seg|doc|srcset|refset|tstset|mteval))(\s[^<>]*+|/|)>", re.IGNORECASE | re.ASCII
)
_ID, _DOCID = (
    re.compile(rf"""\s{name}\s*+=\s*+(?:["“”]([^"“”]*+)["“”]|'([^']*+)'|([^\s/]++))""", re.I)
    for name in ("id", "docid")
)
_TAG = re.compile(r"""</?[A-Za-z][\w:-]*+(?:\s++[\w:-]++=(?:"[^"<]*+"|'[^'<]*+'))*+\s*+/?>""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")


def matches(source: Source) -> bool:
    opens_with_tag = bool(source.sample) and source.sample[0].startswith(("<", "```"))
    return opens_with_tag and bool(_LIKE_MTEVAL.search(source.head, 0, 1 << 20))


def read(source: Source) -> Iterator[Lattice]:
    text = _HIDDEN.sub(_uncovered, source.whole())

    def fault(cause: str, tag: re.Match[str]) -> Exception:
        return source.error(cause, line_at(text, tag.start()))

    talk: str | None = None
    seen: set[tuple[str | None, str]] = set()
    seg = doc = None  # the tags that are open
    for tag in _STRUCTURE.finditer(text):
        name = tag[1].lower()
        if seg:  # SGML may leave a segment for the next tag to close.
            id = _attribute(_ID, seg[2]) or str(len(seen))
            if (talk, id) in seen:
                cause = f"segment {excerpt(id)} comes twice in its document; if the file holds "
                raise fault(cause + "several versions of the text, keep one", seg)
            seen.add((talk, id))
            yield text_path(_content(text[seg.end() : tag.start()]), None, None, id, talk)
        elif name == "/seg":
            raise fault("found </seg> with no <seg> before it", tag)
        seg = tag if name == "seg" else None
        if name == "doc":
            talk, doc = _attribute(_DOCID, tag[2]) or _attribute(_ID, tag[2]), tag
        elif name not in ("seg", "/seg"):
            talk = doc = None
    if unclosed := seg or doc:
        raise fault(f"this <{unclosed[1]}> is never closed; the file may be cut short", unclosed)
    if not seen:
        raise source.error("found no <seg> elements, which hold the text of an evaluation set")


def segment_texts(markup: str) -> list[str]:
    """Each segment's text as written, with the sound descriptions that `read` leaves out."""
    text = _HIDDEN.sub(_uncovered, markup)
    return [
        " ".join(_content(text[tag.end() : after.start()]).split())
        for tag, after in pairwise(_STRUCTURE.finditer(text))
        if tag[1].lower() == "seg"
    ]


def _uncovered(hidden: re.Match[str]) -> str:
    """A comment leaves only its line ends, and a CDATA section becomes ordinary text."""
    return "\n" * hidden[0].count("\n") if hidden[1] is None else html.escape(hidden[1])


def _attribute(pattern: re.Pattern[str], attributes: str) -> str | None:
    found = pattern.search(attributes)
    return label(_content(found[found.lastindex or 0])) if found else None


def _content(text: str) -> str:
    if "<" in text:
        text = _TAG.sub(lambda tag: " " if tag[0].endswith("/>") else "", text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text
