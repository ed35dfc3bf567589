"""Combines several systems' translations, with weights that are given, tuned or the defaults."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike

from slt.core.engine import Weights
from slt.core.errors import SltError
from slt.core.executor import Executor
from slt.core.files import FilePath
from slt.core.lattice import Lattice
from slt.core.progress import log
from slt.core.text import bare, lower
from slt.evaluation.formulas import Formula
from slt.evaluation.metrics import METRICS, References, check_counts
from slt.evaluation.reading import read_texts
from slt.evaluation.texts import Texts, blank_ending
from slt.model.combining import full_model_of, read_full_model, read_weights
from slt.model.model import Model
from slt.model.text_form import checked_language
from slt.rescoring.combiner import Combiner
from slt.rescoring.outputs import Outputs
from slt.tuning.decoding import Segments
from slt.tuning.loop import Loop
from slt.tuning.settings import TuningSettings

Lines = FilePath | Sequence[str]
"""A file in any form that `slt score` reads, or a list of segments."""


@dataclass(frozen=True)
class Combined:
    lines: Sequence[str]
    weights: Weights


def combine_translations(
    outputs: Sequence[Lines],
    *,
    model: FilePath | None = None,
    lm: FilePath | None = None,
    language: str | None = None,
    weights: Weights | FilePath | None = None,
    dev: Sequence[Lines] = (),
    references: Sequence[Lines] = (),
    settings: TuningSettings | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> Combined:
    """One translation from several, with the language model of `model` or the ARPA file `lm`.

    `dev` has the same systems' translations of other text, in the same order, to tune on.
    """
    _check_request(len(outputs), len(dev), len(references), bool(model and lm))
    systems, dev_systems = _read(outputs, "output", encoding), _read(dev, "dev output", encoding)
    truths = _read(references, "reference", encoding)
    if truths:
        first, truth = dev_systems[0], truths[0]
        check_counts(first.name, len(first), truth.name, len(truth), blank_ending(first, truth))
    full, language = None, language and checked_language(language)
    if model:
        translation = Model(model).translation
        full, language = full_model_of(translation), language or translation.target.language
    tokens = Outputs([one.lines for one in systems], language)
    if lm:
        full = read_full_model(lm, language or tokens.spacing or "en")

    combiner = Combiner.build(tokens, full)
    if isinstance(weights, str | PathLike):
        weights = read_weights(weights, list(combiner.weights))
    combiner = combiner.with_weights(weights or {})
    if dev:
        dev_tokens = Outputs([one.lines for one in dev_systems], language)
        tuning = Combiner(dev_tokens, full, combiner.weights)
        found = _tuned(tuning, truths, settings or TuningSettings(), Executor(threads))
        combiner = combiner.with_weights(found)
    return Combined(list(combiner.lines()), combiner.weights)


def _check_request(n_outputs: int, n_dev: int, n_references: int, two_models: bool) -> None:
    if n_outputs < 2:
        raise SltError("combining needs two or more translations of the same text")
    if bool(n_dev) != bool(n_references):
        raise SltError("tuning needs both the systems' outputs (--dev) and references (--ref)")
    if n_dev and n_dev != n_outputs:
        raise SltError(
            f"there are {n_outputs} outputs to combine, but {n_dev} to tune on; "
            "give one of each system, in the same order"
        )
    if two_models:
        raise SltError("give a model or an ARPA file as the language model, not both")


def _read(given: Sequence[Lines], role: str, encoding: str) -> list[Texts]:
    texts = [
        read_texts(one, encoding=encoding)
        if isinstance(one, str | PathLike)
        else Texts(one, f"{role} {number}")
        for number, one in enumerate(given, 1)
    ]
    for other in texts[1:]:
        if len(other) != len(texts[0]):
            raise SltError(
                f"{texts[0].name} has {len(texts[0]):,} segments, but {other.name} has "
                f"{len(other):,}; each {role} needs a line for every segment, in the same order"
                + blank_ending(texts[0], other)
            )
    return texts


def _tuned(
    combiner: Combiner, truths: Sequence[Texts], settings: TuningSettings, executor: Executor
) -> Weights:
    """The metric ignores case, and marks too if no system writes them."""
    outputs, metric = combiner.outputs, METRICS[settings.metric]

    def compared(line: str) -> str:
        return lower(" ".join(outputs.split(line) if any(outputs.punctuated) else bare(line)))

    by_segment = zip(*(one.lines for one in truths), strict=True)
    texts = [list(map(compared, lines)) for lines in by_segment]
    if not any(map(any, texts)):
        raise SltError(f"{truths[0].name} has no words to tune on")
    references = References(metric, texts)
    segments = Segments(
        [[Lattice.from_words([], id=str(n))] for n in range(len(texts))], references
    )
    gain = Formula(metric.kind).gain
    alone = [references.of_texts(list(map(compared, own))).sum(axis=0) for own in outputs.systems]
    best = max(range(len(alone)), key=lambda number: gain(alone[number]))
    loop = Loop(combiner, segments, settings, executor, settings.only or combiner.weights, _size)
    start, end = loop.run()
    if gain(end.totals) < gain(alone[best]):  # From equal votes, such a lead is out of reach.
        leading = {list(combiner.weights)[best]: _size(combiner.weights)}
        _, again = replace(loop, engine=combiner.with_weights(leading)).run()
        end = max(end, again, key=lambda trial: gain(trial.totals))
    scores = ", ".join(f"{metric.score(totals):.2f}" for totals in alone)
    log.info(
        f"{metric.title} of the systems: {scores}. Combined: {metric.score(start.totals):.2f} "
        f"before tuning, {metric.score(end.totals):.2f} after."
    )
    return end.weights


def _size(weights: Weights) -> float:
    return sum(map(abs, weights.values()))
