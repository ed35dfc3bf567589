from dataclasses import replace

import pytest
import sacrebleu

from slt.core.errors import SltError
from slt.core.executor import Executor
from slt.core.lattice import Lattice
from slt.core.text import bare
from slt.model.model import Model
from slt.pipeline import Translator
from slt.tuning import loop
from slt.tuning.settings import OPTIMISERS
from slt.tuning.tuner import DevSet, TuningSettings, tune


def text_set(sentences, name="text"):
    lattices = [Lattice.from_words(source.split()) for source, _ in sentences]
    return DevSet(name, lattices, [[reference for _, reference in sentences]])


def doubtful_set(sentences, said, misheard):
    """Each sentence ends in a word that the recogniser prefers, narrowly, to a wrong one."""
    lattices = [
        Lattice(
            [*source.split(), said, misheard],
            [*range(6), 5],
            [*range(1, 7), 6],
            {"asr": [0.0] * 5 + [-0.3, -1.3]},
        )
        for source, _ in sentences
    ]
    ending = said.replace("s", "right")
    return DevSet("lattices", lattices, [[f"{line} {ending}" for _, line in sentences]])


def tuned(folder, *sets, threads=1, weights=None, **settings):
    model = Model(folder).translation
    model = replace(model, system=model.system.with_weights(weights or {}))
    return tune(model, sets, TuningSettings(k=30, **settings), Executor(threads))


def real_bleu(folder, dev, weights):
    segments = Translator(folder, raw=True, weights=weights).stream(dev.lattices)
    references = [[" ".join(bare(line)) for line in lines] for lines in dev.references]
    return sacrebleu.corpus_bleu([segment.translation for segment in segments], references).score


@pytest.mark.parametrize("metric", ["bleu", "chrf", "wer"])
@pytest.mark.parametrize("optimiser", OPTIMISERS)
def test_tuning_finds_the_feature_that_matters(folder, sentences, optimiser, metric):
    result = tuned(folder, text_set(sentences), optimiser=optimiser, metric=metric)
    perfect = 0 if metric == "wer" else 100
    assert abs(result.before - perfect) > 10
    assert result.after == pytest.approx(perfect)


@pytest.mark.parametrize("optimiser", OPTIMISERS)
def test_the_seed_decides_the_weights_and_threads_do_not(folder, sentences, optimiser):
    one, two, other = (
        tuned(folder, text_set(sentences), optimiser=optimiser, seed=seed, threads=threads).weights
        for seed, threads in ((1, 1), (1, 3), (2, 1))
    )
    assert one == two != other


def test_scores_are_those_of_translating_each_set(folder, sentences):
    sources, references = zip(*sentences[:50], strict=True)
    long = text_set([(" ".join(sources), " ".join(references)), ("", ""), *sentences[:5]], "long")
    unhelpful = [line.replace("Right3", "wrong3").replace("Right4", "x") for line in references]
    two = replace(text_set(sentences[:50]), references=[unhelpful, unhelpful[::-1]])
    result = tuned(folder, long, two)
    assert result.after > result.before
    for dev, outcome in zip((long, two), result.sets, strict=True):
        assert outcome.before == pytest.approx(real_bleu(folder, dev, {}))
        assert outcome.after == pytest.approx(real_bleu(folder, dev, result.weights))


def test_weights_that_text_says_nothing_of_keep_their_share(folder, sentences):
    before = Model(folder).translation.system
    after = before.with_weights(tuned(folder, text_set(sentences)).weights)
    assert after.weight_scale == pytest.approx(before.weight_scale, rel=0.02)
    for name in ("asr", "source_words", "unknown_words"):
        assert after.weights[name] == before.weights[name]


@pytest.mark.parametrize("optimiser", OPTIMISERS)
def test_the_recogniser_can_be_tuned_alone(folder, sentences, optimiser):
    start = dict(Model(folder).translation.system.weights) | {"asr": -0.3}
    dev = doubtful_set(sentences, "s1", "s2")
    result = tuned(folder, dev, weights=start, only=["asr"], optimiser=optimiser)
    assert result.after > result.before
    assert result.weights["asr"] > start["asr"]
    assert result.weights | {"asr": -0.3} == start


def test_a_path_with_an_unknown_name_learns_to_win(folder, sentences):
    dev = doubtful_set(sentences, "maria", "s2")
    assert tuned(folder, dev).after == pytest.approx(100)


def test_a_failing_optimiser_leaves_the_starting_weights(folder, sentences, monkeypatch):
    monkeypatch.setitem(loop._OPTIMISERS, "risk", lambda problem: -abs(problem.weights))
    result = tuned(folder, text_set(sentences))
    assert result.weights == Model(folder).translation.system.weights
    assert result.after == result.before


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"only": ["ars"]}, "no feature 'ars'"), ({"metric": "ter"}, "choose from bleu")],
)
def test_wrong_settings_are_named(folder, sentences, settings, message):
    with pytest.raises(SltError, match=message):
        tuned(folder, text_set(sentences), **settings)


@pytest.mark.parametrize("pairs", [[], [("", "a")], [("s1", " ")], [("s1", "...")]])
def test_a_set_without_words_is_refused(pairs):
    with pytest.raises(SltError, match="no words"):
        text_set(pairs)
