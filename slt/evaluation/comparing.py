"""Several systems on one test set: their scores, and whether they really differ."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.core.errors import SltError
from slt.evaluation.bootstrap import LEVEL, SAMPLES, SEED, Comparison, Estimate, paired_bootstrap
from slt.evaluation.pairing import Paired, cut_to, in_order_of
from slt.evaluation.result import Score
from slt.evaluation.scoring import DEFAULT_METRICS, OF_SUBTITLES, metric_names, score_paired
from slt.evaluation.texts import Texts
from slt.evaluation.words import wer


class Tested(NamedTuple):
    """One metric, with an entry for each system."""

    scores: Sequence[Score]
    comparisons: Sequence[Comparison]


@dataclass(frozen=True)
class Compared:
    systems: Mapping[str, Paired]
    """By name; the first is the baseline."""
    metrics: Sequence[Tested]
    bare: bool
    samples: int
    seed: int
    transcript: Texts | None = None
    """What was really said in each segment."""
    recognised: Sequence[Texts] = ()
    """What the recogniser heard: one for all systems, or one for each."""
    source_language: str = ""

    @property
    def baseline(self) -> Paired:
        return next(iter(self.systems.values()))

    @property
    def talks(self) -> Sequence[str] | None:
        return self.baseline.talks

    @property
    def method(self) -> str:
        return f"Paired bootstrap over segments, {self.samples:,} samples; * is p < {LEVEL}."

    def signature(self, scores: Sequence[Score]) -> str:
        signatures = dict.fromkeys(score.signature for score in scores)
        return " or ".join(f"{one}|bs:{self.samples}|seed:{self.seed}" for one in signatures)

    @cached_property
    def segment_scores(self) -> dict[str, Array]:
        """Each system's chrF [segments], which unlike BLEU means something for one sentence."""
        scores = next((m.scores for m in self.metrics if m.scores[0].name == "chrF"), None) or [
            score_paired(paired, ["chrf"], bare=self.bare)[0] for paired in self.systems.values()
        ]
        return {
            name: np.array([score.of_rows([row]) for row in range(len(self.baseline))])
            for name, score in zip(self.systems, scores, strict=True)
        }

    @cached_property
    def recognition_errors(self) -> dict[str, Score]:
        """The word error rate of each of `recognised`, if the transcript is known."""
        if self.transcript is None:
            return {}
        said, language = [self.transcript], self.source_language
        return {texts.name: wer(Paired(texts, said, language)) for texts in self.recognised}

    def recognised_by(self, *systems: str) -> Sequence[Texts]:
        if len(self.recognised) < 2:
            return self.recognised
        by_system = dict(zip(self.systems, self.recognised, strict=True))
        return list({by_system[name].name: by_system[name] for name in systems}.values())

    def with_speech(
        self, transcript: Texts | None, recognised: Sequence[Texts], language: str = ""
    ) -> "Compared":
        """With the spoken side too. Where systems were resegmented, so is what was heard."""
        if len(recognised) not in (0, 1, len(self.systems)):
            raise SltError(
                f"there are {len(self.systems)} systems but {len(recognised)} recogniser outputs; "
                "give one for all of them, or one for each"
            )
        reference, how = self.baseline.references[0], self.baseline.resegmented
        if transcript is not None:
            transcript = in_order_of(reference, transcript)
            transcript = replace(transcript, talks=reference.talks, ids=reference.ids)
        heard = [
            cut_to(transcript, texts, language, how == "whole")[0]
            if transcript is not None and how != "no"
            else in_order_of(reference, texts, "; or give --source-text and --resegment to cut it")
            for texts in recognised
        ]
        return replace(self, transcript=transcript, recognised=heard, source_language=language)

    def records(self) -> list[dict[str, Any]]:
        """What JSON shows: a record for each metric and system."""
        return [
            {"system": name}
            | score.record()
            | {
                "signature": self.signature([score]),
                "low": round(one.score.low, 4),
                "high": round(one.score.high, 4),
                "difference": one.difference
                and {key: round(value, 4) for key, value in asdict(one.difference).items()},
                "p_value": one.p_value,
            }
            for scores, comparisons in self.metrics
            for name, score, one in zip(self.systems, scores, comparisons, strict=True)
        ]


def compare(
    systems: Mapping[str, Paired],
    metrics: Sequence[str] = DEFAULT_METRICS,
    *,
    bare: bool = False,
    tokeniser: str | None = None,
    samples: int = SAMPLES,
    seed: int = SEED,
) -> Compared:
    """Test each system against the first. All must be paired with the same references."""
    names = metric_names(metrics)
    if len(systems) < 2:
        raise SltError("give at least two systems to compare; slt score takes a single one")
    for name in names:
        if name in ("nist", *OF_SUBTITLES):
            raise SltError(f"{name} has no statistics by segment to resample; use slt score for it")
    scores = [score_paired(one, names, bare=bare, tokeniser=tokeniser) for one in systems.values()]
    tested = [
        Tested(own, paired_bootstrap(own, samples, seed)) for own in zip(*scores, strict=True)
    ]
    return Compared(systems, tested, bare, samples, seed)


def interval(estimate: Estimate, sign: str = "") -> str:
    """`31.40 (30.52 to 32.31)`. With the sign `+`, positive numbers show theirs."""
    return f"{estimate.value:{sign}.2f} ({estimate.low:{sign}.2f} to {estimate.high:{sign}.2f})"


def p_value(comparison: Comparison) -> str:
    if comparison.p_value is None:
        return ""
    return f"{max(comparison.p_value, 0.001):.3f}{' *' * comparison.significant}"
