"""XML for other programs: TMX 1.4, XLIFF 1.2, and the test sets of IWSLT."""

from collections.abc import Iterator
from itertools import groupby
from typing import IO

from slt.core.document import Segment
from slt.export.content import Content, flags_of
from slt.export.markup import XML_DECLARATION, attribute, text
from slt.subtitles.cue import clock


def write_tmx(content: Content, file: IO[str]) -> None:
    """A segment with an empty side is no translation unit, and is left out."""
    from importlib.metadata import version

    source, target = attribute(content.source_language), attribute(content.target_language)
    file.write(
        f'{XML_DECLARATION}<tmx version="1.4">\n<header creationtool="slt" '
        f'creationtoolversion="{version("slt")}" segtype="sentence" o-tmf="slt" adminlang="en" '
        f'srclang={source} datatype="plaintext"/>\n<body>\n'
    )
    for number, segment in enumerate(content.segments, 1):
        said, translated = text(segment.source_text), text(segment.translation)
        if said and translated:
            facts = (f'  <prop type="x-{name}">{fact}</prop>\n' for name, fact in _facts(segment))
            file.write(
                f'<tu tuid="{number}">\n{"".join(facts)}'
                f"  <tuv xml:lang={source}><seg>{said}</seg></tuv>\n"
                f"  <tuv xml:lang={target}><seg>{translated}</seg></tuv>\n</tu>\n"
            )
    file.write("</body>\n</tmx>\n")


def write_xliff(content: Content, file: IO[str]) -> None:
    file.write(
        f'{XML_DECLARATION}<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">\n'
        f'<file original={attribute(content.title)} datatype="plaintext" '
        f"source-language={attribute(content.source_language)} "
        f"target-language={attribute(content.target_language)}>\n<body>\n"
    )
    for number, segment in enumerate(content.segments, 1):
        notes = "".join(f"  <note>{name}: {fact}</note>\n" for name, fact in _facts(segment))
        file.write(
            f'<trans-unit id="{number}" resname={attribute(segment.id)}>\n'
            f"  <source>{text(segment.source_text)}</source>\n"
            '  <target state="needs-review-translation" state-qualifier="mt-suggestion">'
            f"{text(segment.translation)}</target>\n{notes}</trans-unit>\n"
        )
    file.write("</body>\n</file>\n</xliff>\n")


def _facts(segment: Segment) -> Iterator[tuple[str, str]]:
    for name, time in (("start", segment.start), ("end", segment.end)):
        if time is not None:
            yield name, clock(time)
    if segment.confidence is not None:
        yield "confidence", f"{segment.confidence:.2f}"
    if segment.flags:
        yield "flags", " ".join(flags_of(segment))


def write_mteval(content: Content, file: IO[str]) -> None:
    """A `doc` for each talk. Segments keep their ids, so that they match their references."""
    file.write(
        f"{XML_DECLARATION}<mteval>\n<tstset setid={attribute(content.title)} "
        f"srclang={attribute(content.source_language)} "
        f'trglang={attribute(content.target_language)} sysid="slt">\n'
    )
    for talk, segments in groupby(content.segments, lambda segment: segment.source.talk):
        file.write(f"<doc docid={attribute(talk or content.title)}>\n")
        file.writelines(
            f"<seg id={attribute(s.id)}>{text(s.translation)}</seg>\n" for s in segments
        )
        file.write("</doc>\n")
    file.write("</tstset>\n</mteval>\n")
