"""`slt score`, and the options that `slt compare` shares with it."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from slt.cli import options, subtitling
from slt.core.errors import InputError, SltError

if TYPE_CHECKING:
    from slt.evaluation.result import Score
    from slt.evaluation.texts import Texts

Metrics = Annotated[
    list[str] | None,
    Option(
        "--metrics",
        metavar="NAME...",
        help="Any of bleu, chrf, ter, nist, meteor, wer, oracle, punctuation, case, compliance "
        "and suber. By default bleu and chrf.",
        autocompletion=options.choices("slt.evaluation.scoring:ALL_METRICS"),
    ),
]
Bare = Annotated[bool, Option("--bare", help="Ignore case and punctuation.")]
Resegment = Annotated[
    bool, Option("--resegment", help="Cut the output to the reference's segments, talk by talk.")
]
Talks = Annotated[
    str | None, Option("--talks", metavar="FILE", help="The talk id of each line of the output.")
]
ReferenceTalks = Annotated[
    str | None,
    Option("--ref-talks", metavar="FILE", help="The talk id of each line of the references."),
]
OneTalk = Annotated[
    bool, Option("--one-talk", help="Resegment everything at once, in order, ignoring talk ids.")
]
Language = Annotated[
    str,
    options.language_option("The output's language, for tokenising, stemming and subtitle limits."),
]
RemoveBrackets = Annotated[
    bool, Option("--remove-brackets", help="Remove (Applause), [Music] and the like on both sides.")
]
Tokeniser = Annotated[
    str | None,
    Option(
        "--tokeniser",
        metavar="NAME",
        help="13a, intl, char, zh, ja-mecab, ko-mecab or none. By default the language tells.",
        autocompletion=options.choices("slt.evaluation.standard:TOKENISERS"),
    ),
]
ReferenceFormat = Annotated[
    str | None,
    Option(
        "--ref-format",
        metavar="NAME",
        help="The references' format.",
        autocompletion=options.input_formats,
    ),
]
SourceText = Annotated[
    str | None,
    Option("--source-text", metavar="FILE", help="The true transcript, to put beside the output."),
]
references_option = options.references_option("One or more references.")


def score(
    hypothesis: Annotated[
        str,
        Argument(metavar="HYP", help="The output: a file, a folder of talks, or - (the default)."),
    ] = "-",
    references: Annotated[list[str] | None, references_option] = None,
    metrics: Metrics = None,
    bare: Bare = False,
    language: Language = "",
    as_json: options.Json = False,
    resegment: Resegment = False,
    talks: Talks = None,
    reference_talks: ReferenceTalks = None,
    one_talk: OneTalk = False,
    remove_brackets: RemoveBrackets = False,
    tokeniser: Tokeniser = None,
    aligned: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Write hyp.txt, ref.txt and src.txt there, for COMET."),
    ] = None,
    source: SourceText = None,
    format: options.InputFormat = None,
    reference_format: ReferenceFormat = None,
    encoding: options.Encoding = "utf-8",
    lines: subtitling.Lines = None,
    line_length: subtitling.LineLength = None,
    reading_speed: subtitling.ReadingSpeed = None,
    min_duration: subtitling.MinDuration = None,
    max_duration: subtitling.MaxDuration = None,
) -> None:
    """Score a translation, a transcript or subtitles.

    Example: slt score talks.de --ref test.de.xml --resegment --talks talks.ids
    """
    from slt.evaluation import comet, scoring
    from slt.evaluation.pairing import Paired, in_order_of, pair
    from slt.evaluation.reading import read_texts
    from slt.subtitles.limits import Limits

    references = references or []
    names = scoring.metric_names(metrics or scoring.DEFAULT_METRICS)
    if not references and (names != ["compliance"] or aligned):
        raise BadParameter("give a reference: slt score HYP --ref FILE", param_hint="--ref")
    if source and not aligned:
        raise BadParameter("it is only written with --aligned FOLDER", param_hint="--source-text")
    inputs = check_inputs(hypothesis, *references, talks, reference_talks, source)
    limits = Limits.for_language(
        language,
        lines=lines,
        line_length=line_length,
        reading_speed=reading_speed,
        min_duration=min_duration,
        max_duration=max_duration,
    )
    wanted = read_references(references, reference_talks, reference_format, encoding)
    found = read_texts(hypothesis, talks, format=format, encoding=encoding)
    if scoring.needs_segments(names) or aligned:
        paired = pair(
            found,
            wanted,
            resegment=resegment or one_talk,
            one_talk=one_talk,
            language=language,
            remove_brackets=remove_brackets,
        )
    else:
        paired = Paired(found, wanted, language)
    scores = scoring.score_paired(paired, names, bare=bare, tokeniser=tokeniser, limits=limits)
    if aligned:
        from slt.export.destinations import check_no_input_among

        said = None
        if source:
            said = in_order_of(paired.references[0], read_texts(source, encoding=encoding))
        files = comet.aligned_files(paired, aligned, said)
        check_no_input_among(files, inputs)
        comet.write_aligned(files)
    if as_json:
        print(json.dumps([one.record() for one in scores], ensure_ascii=False, indent=1))
    else:
        _show(scores)


def check_inputs(*paths: str | None) -> list[str]:
    """Those that are given. Standard input can be read only once, and must not be a keyboard."""
    given = [path for path in paths if path]
    if given.count("-") > 1:
        raise SltError("only one file can be standard input; name the others")
    if "-" in given and sys.stdin.isatty():
        raise SltError("name the file to score before --ref, or send it to standard input")
    return given


def read_references(
    paths: Sequence[str], talks: str | None, format: str | None, encoding: str
) -> list["Texts"]:
    from slt.evaluation.reading import read_talks, read_texts

    try:
        references = [read_texts(path, format=format, encoding=encoding) for path in paths]
    except InputError as error:
        error.cause = error.cause.replace("--format", "--ref-format")
        raise
    if talks is None:
        return references
    ids = read_talks(talks, encoding)
    return [texts.in_talks(ids, talks) for texts in references]


def _show(scores: Sequence["Score"]) -> None:
    width = max(len(one.name) for one in scores)
    for one in scores:
        print(f"{one.name:{width}}  {one.value:6.2f}  {one.signature}")
        if one.details:
            facts = (f"{name} {_rounded(value)}" for name, value in one.details.items())
            print(" " * (width + 10) + ", ".join(facts))


def _rounded(value: float) -> str:
    return f"{value:.0f}" if value == int(value) else f"{value:.{3 if value < 2 else 1}f}"
