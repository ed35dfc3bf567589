"""`slt translate`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated

from typer import BadParameter, Option

from slt.asr_nbest.source import ReadOptions
from slt.cli import options, subtitling, terms
from slt.cli.inputs import Combine, Inputs, Output, each_job, each_speech
from slt.core.errors import SltError
from slt.core.lattice import Lattice
from slt.decoder.beam import DEFAULT_SIZE, MAX_K, MAX_SIZE


@options.with_reading
def translate(
    inputs: Inputs,
    model: options.ModelFolder,
    output: Output = "-",
    output_format: Annotated[
        str | None,
        options.output_format_option(
            "text, paragraphs, srt, vtt, bilingual-srt, bilingual-vtt, html, tmx, xliff, xml, "
            "jsonl or nbest",
            "slt.export.registry:ENDINGS",
        ),
    ] = None,
    engine: options.Engine = None,
    threshold: Annotated[
        float | None,
        Option(
            min=0,
            max=1,
            metavar="X",
            help="Send the network only sentences whose confidence is under X, to save time.",
        ),
    ] = None,
    raw: Annotated[bool, Option("--raw", help="Restore no punctuation or case.")] = False,
    beam: Annotated[
        int, Option(min=1, max=MAX_SIZE, metavar="N", help="Hypotheses kept in each stack.")
    ] = DEFAULT_SIZE,
    k_best: Annotated[
        int, Option(min=1, max=MAX_K, metavar="N", help="Translations of each segment to list.")
    ] = 1,
    asr_nbest: options.AsrNbest = None,
    weights: Annotated[
        str, Option(metavar="NAME=X,...", help="Override feature weights, as in asr=0.5.")
    ] = "",
    glossary: terms.GlossaryFile = None,
    glossary_encoding: terms.GlossaryEncoding = "utf-8",
    unknown_words: terms.UnknownWords = None,
    drop_unknown: terms.DropUnknown = False,
    sentences: options.Sentences = None,
    max_words: options.MaxWords = None,
    combine: Combine = False,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    lines: subtitling.Lines = None,
    line_length: subtitling.LineLength = None,
    reading_speed: subtitling.ReadingSpeed = None,
    min_duration: subtitling.MinDuration = None,
    max_duration: subtitling.MaxDuration = None,
    gap: subtitling.Gap = None,
    long_pause: subtitling.LongPause = None,
    shorten: subtitling.Shorten = None,
    keep_cues: subtitling.KeepCues = False,
    *,
    reading: ReadOptions,
) -> None:
    """Translate recogniser output, or a folder of it, into text or subtitles.

    Example: slt translate lecture.json -m en-de -o lecture.de.srt
    """
    from slt.asr_nbest.registry import read, read_segments
    from slt.enrich.sentences import MAX_WORDS
    from slt.export.folders import plan
    from slt.export.registry import ENDINGS, WRITERS, choose_format, write
    from slt.pipeline import Translator
    from slt.subtitles.keeping import spans_of
    from slt.subtitles.limits import Limits
    from slt.subtitles.speech import check_timed

    format = choose_format(output, output_format, ENDINGS)
    writer = WRITERS[format]
    if k_best > 1 and not (writer.alternatives or writer.cues):
        raise SltError("this format has one translation a line; add --output-format nbest or jsonl")
    if keep_cues and not (writer.cues or writer.flags):
        raise SltError("--keep-cues is for subtitles; name an output that ends in .srt or .vtt")
    translator = Translator(
        model,
        engine=engine,
        threshold=threshold,
        raw=raw,
        beam=beam,
        k_best=k_best,
        asr_nbest=asr_nbest,
        weights=_parse_weights(weights),
        sentences=sentences,
        max_words=max_words or MAX_WORDS,
        drop_unknown=drop_unknown,
        threads=threads,
        scheduler=scheduler,
    )
    languages = translator.source.language, translator.target.language
    reading = replace(reading, language=reading.language or languages[0])
    limits = Limits.for_language(
        languages[1],
        lines=lines,
        line_length=line_length,
        reading_speed=reading_speed,
        min_duration=min_duration,
        max_duration=max_duration,
        gap=gap,
        long_pause=long_pause,
        shorten=shorten,
    )
    held = writer.cues or keep_cues  # Otherwise the input streams through.

    def export(speech: Iterable[Lattice], destination: str) -> None:
        if held:
            check_timed(speech)
        report = write(
            translator.stream(speech),
            destination,
            format,
            limits=limits,
            keep=spans_of(speech) if keep_cues else None,
            shorter=translator.shorter,
            languages=languages,
        )
        subtitling.tell(report, destination)

    ending = f".{languages[1]}{writer.ending}"
    with terms.in_use(translator, glossary, glossary_encoding, unknown_words, inputs, output):
        if combine:
            failure = each_speech(inputs, output, ending, reading, combine, export)
        else:
            others = [str(model), *filter(None, (glossary, unknown_words))]
            planned = plan(inputs, output, languages[1], writer, reading, others)
            reader = read if held else read_segments
            failure = each_job(planned, lambda path, to: export(reader(path, reading), to))
    if failure:
        raise failure
    if translator.failed:
        raise SltError(f"{translator.failed} of the segments failed, and were left empty")


def _parse_weights(text: str) -> dict[str, float]:
    pairs = [pair.partition("=") for pair in text.split(",") if pair]
    try:
        return {name.strip(): float(value) for name, _, value in pairs}
    except ValueError:
        raise BadParameter(
            "expected pairs such as asr=0.5,lm=0.1", param_hint="--weights"
        ) from None
