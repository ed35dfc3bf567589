"""Users' text, made safe to stand in XML and HTML."""

from html import escape

from slt.subtitles.pieces import one_line

XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def text(raw: str) -> str:
    """On one line, and without the control characters that XML cannot hold."""
    return escape(one_line(raw), quote=False)


def attribute(raw: str) -> str:
    """With its quotation marks."""
    return f'"{escape(one_line(raw))}"'
