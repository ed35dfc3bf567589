"""The search against Moses's own output for two real models."""

import re

import numpy as np
import pytest

from slt.asr_nbest.registry import read
from slt.decoder.engine import PhraseDecoder
from slt.decoder.features import reordering
from slt.model.fitting import Fitter
from slt.model.model import Model
from slt.phrases.table import MOSES_SCORES

MOSES_ORDER = [
    *reordering.NAMES,
    "distortion",
    "lm",
    "word_penalty",
    "phrase_penalty",
    *MOSES_SCORES,
]


def derivations(path):
    rows = [line.split(" ||| ") for line in path.read_text(encoding="utf-8").splitlines()]
    return {int(row[0]): row[1:] for row in rows}


def moses_spans(candidate):
    def span(start, end):
        return str(start) if end == start + 1 else f"{start}-{end - 1}"

    return [f"{span(a, b)}={span(c, d)}" for a, b, c, d in candidate.phrases]


def test_a_wide_beam_finds_moses_s_totals_and_feature_values(shared, lectures_model):
    expected = derivations(shared / "moses/lectures/best-derivations.txt")
    lattices = read(shared / "moses/lectures/input.en").segments
    lists = PhraseDecoder(Model(lectures_model).translation.system, beam=128).decode(lattices)
    totals = np.array([float(row[2]) for row in expected.values()])
    assert np.mean(abs(lists.scores - totals) < 0.002) >= 0.995

    compared = 0
    for (best,), (words, features, _, spans) in zip(lists, expected.values(), strict=True):
        if best.words == words.split() and moses_spans(best) == spans.split():
            values = list(map(float, re.sub(r"\w+=", "", features).split()))
            assert [best.features[name] for name in MOSES_ORDER] == pytest.approx(values, abs=0.002)
            compared += 1
    assert compared > 0.98 * len(lattices)


def test_the_default_beam_reaches_moses_s_mean_scores(shared, lectures_model, calls_model):
    text = read(shared / "moses/lectures/input.en").segments
    scores = PhraseDecoder(Model(lectures_model).translation.system).decode(text).scores
    assert round(scores.mean(), 4) >= -37.4855  # Moses2 at pop limit 400

    expected = derivations(shared / "moses/calls/best-derivations.txt")
    model, lattices = Model(calls_model).translation, read(shared / "data/calls-es-en/dev2.plf")
    fitter = Fitter(model)
    fitted = [piece for number in expected for piece in fitter.fit(lattices.segments[number])]
    scores = PhraseDecoder(model.system).decode(fitted).scores
    assert len(scores) == len(expected)
    assert scores.mean() >= np.mean([float(row[2]) for row in expected.values()])
