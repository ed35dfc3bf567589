"""One HTML file with source and translation side by side. It has no script and loads nothing."""

from typing import IO

from slt.core.document import Segment
from slt.export.content import Content, flags_of
from slt.export.markup import attribute, text
from slt.subtitles.cue import clock

_STYLE = """
:root { color-scheme: light dark; --soft: #5b6470; --rule: #dde1e6; --mark: #fdeec8; }
@media (prefers-color-scheme: dark) { :root { --soft: #a4adb8; --rule: #363b42; --mark: #54400f; } }
body { font: 1rem/1.5 system-ui, sans-serif; max-width: 76rem; margin: auto; padding: 1.5rem; }
h1 { font-size: 1.5rem; margin: 0 0 .5rem; overflow-wrap: anywhere; }
table { border-collapse: collapse; table-layout: fixed; width: 100%; margin-top: 1rem; }
th { position: sticky; top: 0; background: Canvas; text-align: start; }
th, td { padding: .5rem .75rem; vertical-align: baseline; border-bottom: 1px solid var(--rule); }
th:first-child { width: 4.5rem; }
th:last-child { width: 10rem; }
td { overflow-wrap: anywhere; }
td:first-child, td:last-child, label { color: var(--soft); font-size: .875rem; }
mark { display: block; width: fit-content; margin-top: .2rem; padding: 0 .3rem;
  border-radius: .25rem; background: var(--mark); color: CanvasText; }
#flagged:checked ~ table tbody tr:not(.flagged) { display: none; }
@media (max-width: 44rem) {
  thead { display: none; }
  tr { display: block; padding: .5rem 0; border-bottom: 1px solid var(--rule); }
  td { display: block; padding: .1rem 0; border: 0; }
}
@media print { input, label { display: none; } tr { break-inside: avoid; } }
"""


def write(content: Content, file: IO[str]) -> None:
    title, languages = text(content.title), (content.source_language, content.target_language)
    file.write(
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        f"<title>{title}</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n<h1>{title}</h1>\n"
        '<input type="checkbox" id="flagged"> <label for="flagged">Only flagged segments</label>\n'
        f"<table>\n<thead><tr><th>At</th><th>Source ({text(languages[0])})</th>"
        f"<th>Translation ({text(languages[1])})</th><th>Confidence</th></tr></thead>\n<tbody>\n"
    )
    file.writelines(_row(segment, *languages) for segment in content.segments)
    file.write("</tbody>\n</table>\n</body>\n</html>\n")


def _row(segment: Segment, source: str, target: str) -> str:
    place = text(segment.id) if segment.start is None else clock(segment.start).partition(".")[0]
    confidence = "" if segment.confidence is None else f"{segment.confidence:.0%}"
    flags = "".join(f" <mark>{flag.replace('_', ' ')}</mark>" for flag in flags_of(segment))
    opening = '<tr class="flagged">' if flags else "<tr>"
    return (
        f"{opening}<td>{place}</td>"
        f'<td lang={attribute(source)} dir="auto">{text(segment.source_text)}</td>'
        f'<td lang={attribute(target)} dir="auto">{text(segment.translation)}</td>'
        f"<td>{confidence}{flags}</td></tr>\n"
    )
