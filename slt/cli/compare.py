"""`slt compare`."""

import json
from collections.abc import Sequence
from dataclasses import replace
from os.path import commonpath
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from slt.cli import options, score
from slt.core.progress import log

if TYPE_CHECKING:
    from slt.evaluation.comparing import Compared
    from slt.evaluation.texts import Texts


def compare(
    systems: Annotated[
        list[str],
        Argument(metavar="BASELINE SYSTEM...", help="Outputs; each is tested against the first."),
    ],
    references: Annotated[list[str], score.references_option],
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="Write an HTML report there.")
    ] = None,
    metrics: Annotated[
        list[str] | None,
        Option(
            metavar="NAME...",
            help="Any of bleu, chrf, ter, meteor, wer, oracle, punctuation and case. "
            "By default bleu and chrf. The first is plotted.",
            autocompletion=options.choices("slt.evaluation.scoring:ALL_METRICS"),
        ),
    ] = None,
    bare: score.Bare = False,
    language: score.Language = "",
    as_json: options.Json = False,
    source: score.SourceText = None,
    recognised: Annotated[
        list[str] | None,
        Option(
            "--asr",
            metavar="FILE...",
            help="Report: the recogniser's output, one for all systems or one for each.",
        ),
    ] = None,
    source_language: options.SourceLanguage = "",
    show: Annotated[
        int, Option(min=0, metavar="N", help="Report: the segments to show for each system.")
    ] = 20,
    samples: Annotated[
        int, Option(min=100, max=1_000_000, metavar="N", help="Bootstrap samples.")
    ] = 1000,
    seed: options.Seed = 12345,
    resegment: score.Resegment = False,
    talks: score.Talks = None,
    reference_talks: score.ReferenceTalks = None,
    one_talk: score.OneTalk = False,
    remove_brackets: score.RemoveBrackets = False,
    tokeniser: score.Tokeniser = None,
    format: options.InputFormat = None,
    reference_format: score.ReferenceFormat = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Test whether systems really differ, and show where.

    Example: slt compare 1best.en lattice.en --ref test.en.0 test.en.1 -o report.html
    """
    from slt.core.files import writing_text
    from slt.evaluation import comparing
    from slt.evaluation.pairing import pair
    from slt.evaluation.reading import read_talks, read_texts
    from slt.evaluation.report import report
    from slt.evaluation.scoring import DEFAULT_METRICS
    from slt.export.destinations import check_no_input_among

    recognised = recognised or []
    if (source or recognised) and not output:
        raise BadParameter("--source-text and --asr are shown in the report", param_hint="-o FILE")
    inputs = score.check_inputs(*systems, *references, *recognised, source, talks, reference_talks)
    check_no_input_among([output] if output else [], inputs)
    wanted = score.read_references(references, reference_talks, reference_format, encoding)
    ids = read_talks(talks, encoding) if talks else None

    def read(path: str, format: str | None = None) -> "Texts":
        texts = read_texts(path, format=format, encoding=encoding)
        return texts if ids is None or texts.talks else texts.in_talks(ids, str(talks))

    paired = {
        name: pair(
            read(path, format),
            wanted,
            resegment=resegment or one_talk,
            one_talk=one_talk,
            language=language,
            remove_brackets=remove_brackets,
        )
        for name, path in zip(_names(systems), systems, strict=True)
    }
    compared = comparing.compare(
        paired,
        metrics or DEFAULT_METRICS,
        bare=bare,
        tokeniser=tokeniser,
        samples=samples,
        seed=seed,
    )
    if output:
        said = read_texts(source, encoding=encoding) if source else None
        paths = list(dict.fromkeys(recognised))
        heard = {p: replace(read(p), name=n) for p, n in zip(paths, _names(paths), strict=True)}
        compared = compared.with_speech(said, [heard[p] for p in recognised], source_language)
        with writing_text(output) as file:
            file.write(report(compared, show))
        if output == "-":
            return
        log.info(f"Wrote the report to {output}.")
    if as_json:
        print(json.dumps(compared.records(), ensure_ascii=False, indent=1))
    else:
        _show(compared)


def _names(paths: Sequence[str]) -> list[str]:
    """Distinct names: the paths, without the folders that they all share."""
    whole = [Path(path).absolute() for path in paths]
    try:
        shared = commonpath([path.parent for path in whole])
        names = [str(path.relative_to(shared)) for path in whole]
    except ValueError:  # There are none, or they are on different drives.
        names = list(paths)
    return [f"{name} ({n})" if names.count(name) > 1 else name for n, name in enumerate(names, 1)]


def _show(compared: "Compared") -> None:
    from slt.evaluation.comparing import interval, p_value

    for scores, comparisons in compared.metrics:
        heading = scores[0].name + ", lower is better" * scores[0].lower_is_better
        rows = [(heading, "score (95% interval)", "difference (95% interval)", "p")]
        for name, one in zip(compared.systems, comparisons, strict=True):
            difference = interval(one.difference, "+") if one.difference else "baseline"
            rows.append((f"  {name}", interval(one.score), difference, p_value(one)))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            print("  ".join(map(str.ljust, row, widths)).rstrip())
        print(f"  {compared.signature(scores)}\n")
    print(compared.method)
