"""`slt enrich`."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from slt.asr_nbest.source import ReadOptions
from slt.cli import options
from slt.cli.inputs import Combine, Inputs, Output, each_speech
from slt.core.errors import ModelError
from slt.core.lattice import Lattice

if TYPE_CHECKING:
    from slt.enrich.enricher import Enricher
    from slt.model.model import Model

_ENDINGS = {"text": ".txt", "jsonl": ".jsonl"}


@options.with_reading
def enrich(
    inputs: Inputs,
    model: options.ModelFolder,
    output: Output = "-",
    output_format: Annotated[
        str | None, options.output_format_option("text or jsonl", f"{__name__}:_ENDINGS")
    ] = None,
    only: Annotated[
        Literal["punctuation", "case"] | None, Option(help="Restore just one of the two.")
    ] = None,
    language: Annotated[
        str | None, options.language_option("The input's language. By default, the model's source.")
    ] = None,
    method: options.Method = "network",
    sentences: options.Sentences = None,
    max_words: options.MaxWords = None,
    combine: Combine = False,
    *,
    reading: ReadOptions,
) -> None:
    """Restore punctuation, case and sentences, without translating.

    Example: slt enrich talk.ctm -m en-de --sentences -o talk.txt
    """
    from slt.asr_nbest.chunks import in_chunks
    from slt.core.files import writing_text
    from slt.enrich.sentences import MAX_WORDS
    from slt.enrich.speech import enrich_speech
    from slt.export.registry import choose_format
    from slt.model.model import Model

    format = choose_format(output, output_format, _ENDINGS)
    enricher = _enricher(Model(model), language, only).using(method)
    reading = replace(reading, language=reading.language or enricher.language)

    def write(speech: Iterable[Lattice], destination: str) -> None:
        chunked, lattices = in_chunks(speech)
        segments = enrich_speech(
            lattices,
            enricher,
            punctuation=only != "case",
            case=only != "punctuation",
            sentences=chunked if sentences is None else sentences,
            max_words=max_words or MAX_WORDS,
        )
        with writing_text(destination) as file:
            for segment in segments:
                if format == "text":
                    print(segment.enriched.text, file=file)
                else:
                    print(json.dumps(segment.record(), ensure_ascii=False), file=file)

    ending = f".enriched{_ENDINGS[format]}"
    if failure := each_speech(inputs, output, ending, reading, combine, write):
        raise failure


def _enricher(model: "Model", language: str | None, needed: str | None) -> "Enricher":
    from slt.model.model import TRANSLATION
    from slt.model.text_form import checked_language

    held = model.enricher_languages
    if language is None and TRANSLATION in model.components:
        language = model.translation.source.language
    elif language is None and len(held) != 1:
        raise ModelError(f"{model.path} enriches {', '.join(held)}; choose one with -l")
    language = checked_language(held[0] if language is None else language)
    enricher = model.enricher(language)
    if enricher is None or (needed and getattr(enricher, needed) is None):
        others = f" (it enriches {', '.join(held)}; see -l)" if held and not enricher else ""
        raise ModelError(
            f"{model.path} cannot restore {needed or 'punctuation or case'} in {language}{others}. "
            f"To add that: slt train-enricher -l {language} --text FILE -o {model.path}"
        )
    return enricher
