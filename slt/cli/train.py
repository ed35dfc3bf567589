"""`slt train`."""

import re
from typing import Annotated, Any

from typer import BadParameter, Option

from slt.cli import options
from slt.core.progress import log


def _several(metavar: str, help: str) -> Any:
    return Option(metavar=f"{metavar}...", help=help)


def train(
    source: options.SourceLanguage,
    target: options.TargetLanguage,
    output: options.NewModel,
    corpus: Annotated[
        list[str] | None, _several("PREFIX", "Pairs of files PREFIX.LANG, or TSV or TMX files.")
    ] = None,
    opus: Annotated[list[str] | None, _several("NAME", "Corpora to fetch from OPUS.")] = None,
    dev: Annotated[
        list[str] | None,
        _several("PREFIX", "Text or lattices to tune on. By default, part of the first corpus."),
    ] = None,
    mono: Annotated[list[str] | None, _several("FILE", "More text in the target language.")] = None,
    source_mono: Annotated[
        list[str] | None, _several("FILE", "More source text, for punctuation and case.")
    ] = None,
    alignments: Annotated[
        list[str] | None, _several("FILE", "Your own word alignments, a file for each corpus.")
    ] = None,
    source_trees: Annotated[
        list[str] | None, _several("FILE", "Parses of the source, for pre-ordering.")
    ] = None,
    target_trees: Annotated[
        list[str] | None, _several("FILE", "Parses of the target, for a string-to-tree system.")
    ] = None,
    source_factors: Annotated[
        list[str] | None, _several("FILE", "Tagged source text, in place of the tagger.")
    ] = None,
    target_factors: Annotated[
        list[str] | None, _several("FILE", "Tagged target text, in place of the tagger.")
    ] = None,
    recipe: Annotated[
        str,
        Option(
            metavar="NAME|FILE",
            help="fast, default, best, reverse, hierarchical, string-to-tree, or a TOML file.",
            autocompletion=options.choices("slt.training.recipes:RECIPES"),
        ),
    ] = "default",
    no_tuning: Annotated[bool, Option("--no-tuning", help="Keep the starting weights.")] = False,
    no_enrichers: Annotated[
        bool, Option("--no-enrichers", help="Train no punctuation or case models.")
    ] = False,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    memory: Annotated[
        str, Option(metavar="SIZE", help="Memory for extracting phrases, such as 500M or 4G.")
    ] = "2G",
    encoding: options.Encoding = "utf-8",
) -> None:
    """Train and tune a model from parallel text. An interrupted run resumes.

    Example: slt train -s en -t de --corpus talks news --dev dev -o en-de
    """
    from slt.training import trainer

    trainer.train(
        source,
        target,
        corpus or (),
        output=output,
        dev=dev or (),
        mono=mono or (),
        source_mono=source_mono or (),
        opus=opus or (),
        alignments=alignments or (),
        source_trees=source_trees or (),
        target_trees=target_trees or (),
        source_factors=source_factors or (),
        target_factors=target_factors or (),
        recipe=recipe,
        tune=not no_tuning,
        enrichers=not no_enrichers,
        seed=seed,
        threads=threads,
        scheduler=scheduler,
        memory_mb=_megabytes(memory),
        encoding=encoding,
    )
    log.info(f"Wrote the model to {output}.")


def _megabytes(size: str) -> int:
    if not (match := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([MG])(?:I?B)?", size.upper())):
        raise BadParameter("expected a size such as 500M or 4G", param_hint="--memory")
    return round(float(match[1]) * (1000 if match[2] == "G" else 1))
