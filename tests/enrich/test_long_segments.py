"""Windows, streams and cues, on a made-up language that is enough to train a network on."""

from functools import cache
from itertools import chain, count, islice, pairwise

import numpy as np
import pytest

from slt.core.errors import SltError
from slt.enrich import punctuation_training
from slt.enrich.cues import Cues
from slt.enrich.enricher import Enricher
from slt.enrich.training import train_enricher
from slt.enrich.windows import CORE

NOUNS = ["Anna", "dogs", "cats", "birds", "NASA", "bees"]


def sentence(random):
    """Only a word far back tells whether `sleep` has a comma after it."""
    nouns = " and ".join(random.choice(NOUNS, 3))
    return random.choice(
        [f"If {nouns} sleep, we sing.", f"The {nouns} sleep we sing.", f"Do {nouns} sleep?"]
    )


def bare_words(seed, length):
    random = np.random.default_rng(seed)
    odd = ["--", "x-ray", "(", "u.s.", "dogs,", "zebra"]
    words = " ".join(sentence(random) for _ in range(length // 7 + 1)).lower().split()[:length]
    return [str(random.choice(odd)) if random.random() < 0.02 else w.strip(",.?") for w in words]


@cache
def trained():
    random = np.random.default_rng(0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(punctuation_training, "_LEAST_FOR_CLASSES", 0)
        patch.setattr(punctuation_training, "_LEAST_FOR_NETWORK", 0)
        patch.setattr(punctuation_training, "_MOST_PASSES", 8)
        made = train_enricher("en", [[sentence(random) for _ in range(1500)]])
    return Enricher.restore(made.store())


@pytest.fixture(params=["network", "hidden-ngram"])
def enricher(request):
    return trained().using(request.param)


def columns(pieces):
    names = "words", "marks", "mark_confidences", "case_confidences"
    return [list(chain.from_iterable(getattr(one, name) for one in pieces)) for name in names]


def test_the_network_sees_further_than_ngrams():
    random = np.random.default_rng(1)
    text = "\n".join(sentence(random) for _ in range(30))
    bare = text.translate(dict.fromkeys(map(ord, ",.?")))
    assert trained().enrich(bare) == text
    assert trained().using("hidden-ngram").enrich(bare) != text
    with pytest.raises(SltError, match="network or hidden-ngram"):
        trained().using("magic")


@pytest.mark.parametrize("length", [0, 1, CORE, CORE + 1, 2 * CORE + 48, 7 * CORE + 5])
def test_chunks_leave_no_trace(enricher, length):
    words, random = bare_words(length, length), np.random.default_rng(length)
    cues = Cues(random.choice([0, 0, 0, 0.7, np.nan], length), random.random(length) < 0.01)
    whole = columns(enricher.enrich_words([words], cues=[cues]))
    assert [word.lower() for word in whole[0]] == words
    for n_cuts in 0, 5, length:
        edges = [0, *np.sort(random.integers(length + 1, size=n_cuts)), length]
        spans = [slice(*pair) for pair in pairwise(edges)]
        heard = (Cues(cues.pauses[span], cues.speaker_changes[span]) for span in spans)
        assert columns(list(enricher.enrich_stream((words[s] for s in spans), cues=heard))) == whole


def test_an_endless_stream_is_read_only_a_little_ahead(enricher):
    drawn = count()
    pieces = enricher.enrich_stream(bare_words(next(drawn), 50) for _ in count())
    given = sum(len(piece.words) for piece in islice(pieces, 6))
    assert 0 < 50 * next(drawn) - given < 2 * CORE


def test_enriching_twice_changes_nothing(enricher):
    once = enricher.enrich(" ".join(bare_words(0, 4 * CORE)))
    assert enricher.enrich(once) == once
    words, marks, *_ = columns(list(enricher.enrich_stream([word] for word in once.split())))
    assert (words, any(marks)) == (once.split(), False)


def test_the_batch_does_not_matter(enricher):
    segments = [bare_words(n, n) for n in (3, 0, 40, CORE + 9, 12, 1, 2 * CORE)] + [["--"]]
    assert enricher.enrich_words(segments) == [enricher.enrich_words([s])[0] for s in segments]


def test_times_that_never_show_a_gap_say_nothing(enricher):
    words = ["the", "zebra", "okapi", "sleep"] * 30
    unheard, pauses = enricher.mark_probabilities([words])[0], np.zeros(len(words))
    cues = [Cues(pauses, np.zeros(len(words), bool))]
    assert np.array_equal(enricher.mark_probabilities([words], cues)[0], unheard)
    pauses[9::10] = 0.5
    assert enricher.mark_probabilities([words], cues)[0][3, 0] > unheard[3, 0]


def test_pauses_and_speakers_count(enricher):
    words = ["the", "zebra", "%", "okapi", "sleep"]

    def ending(pause, turn=False):
        cues = Cues([0, 0, pause, 0, 0], [False, False, turn, False, False])
        found = enricher.mark_probabilities([words], [cues])[0]
        np.testing.assert_allclose(found.sum(axis=1), 1)
        assert found[1, 0] == 1  # A mark would follow the sign.
        return found[2, 2:].sum()

    assert ending(0) < ending(np.nan) < ending(0.4) < ending(2) < ending(2, True)
    assert ending(np.nan) == enricher.mark_probabilities([words])[0][2, 2:].sum()
    with pytest.raises(ValueError, match="each word"):
        enricher.enrich_words([words], cues=[Cues([0], [False])])


def test_corpora_are_weighted_to_fit_held_out_text():
    corpora = [["Well, it works."] * 20, ["Well it works."] * 20]
    for line in "Well, it works.", "Well it works.":
        fitted = train_enricher("en", corpora, held_out=[line])
        assert fitted.enrich("well it works") == line
    with pytest.raises(SltError, match="held-out text has no punctuation"):
        train_enricher("en", corpora, held_out=["well it works"])
