from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slt.core.lattice import Lattice
from slt.review.inspection import differences
from slt.review.slots import Correction, Network, text_of
from slt.subtitles.limits import Limits


def test_slots_mark_both_paths(calls):
    seen = calls.inspect(0)
    caza, casa = seen.slots[1].words
    assert (caza.best, caza.chosen, casa.best, casa.chosen) == (True, False, False, True)
    assert (caza.posterior, casa.posterior) == pytest.approx((0.6, 0.4), abs=0.01)
    assert [(one.text, one.chosen) for one in seen.heard[:2]] == [
        ("la caza es roja", False),
        ("la casa es roja", True),
    ]
    assert sum(one.posterior for one in seen.heard) == pytest.approx(1)


def test_contributions_add_up_to_the_score(calls):
    calls.add_term("casa", "hut")
    calls.change_settings(replace(calls.settings, asr_weight=0.7))
    calls.apply(calls.translate_again([0])[0].run())
    seen = calls.inspect(0)
    assert "glossary" in [one.feature for one in seen.contributions]
    assert sum(one.added for one in seen.contributions) == pytest.approx(seen.score)


def test_stages_and_phrases(talk):
    talk.set_text(0, "Well, the red house is huge!")
    seen = talk.inspect(0)
    assert [stage.text for stage in seen.stages] == [
        "La casa roja es grande.",
        "the red house is big",
        "the red house is big.",
        "The red house is big.",
    ]
    assert seen.phrases[1] == ("casa roja", "red house", (3, 12), (10, 19))
    assert seen.phrases[-1][:2] == ("grande.", "huge")


def test_reading(talk):
    talk.change_settings(replace(talk.settings, limits=Limits(line_length=16)))
    assert talk.reading(0) == (21, 21 / 2.4, False, ["The red house", "is big."], 1)
    long = talk.reading(0, "word " * 12)
    assert (long.too_fast, long.line_lengths, long.cues) == (True, [14] * 4, 2)
    assert talk.reading(0, "").lines == []
    assert talk.reading(0, "字" * 20).line_lengths == [10, 10]


def test_differences():
    assert differences("The big house.", "The red, house") == ([(4, 7)], [(4, 7)])
    assert differences("我爱你", "我恨你") == ([(1, 2)], [(1, 2)])


def test_next_doubtful_goes_round(talk):
    assert [talk.next_doubtful(key) for key in (None, 0, 3)] == [3, 3, None]
    assert talk.next_doubtful(0, backwards=True) == 3
    talk.approve(3)
    assert talk.next_doubtful() is None


WORDS = st.sampled_from(["a", "b", "c", "A,", "-"])


@given(
    st.lists(st.lists(WORDS | st.just(""), min_size=1, max_size=3), max_size=30),
    st.lists(WORDS, max_size=12),
    st.randoms(use_true_random=False),
)
def test_any_text_is_shared_among_the_slots_and_a_path_needs_no_typing(slots, typed, random):
    tails = [n for n, words in enumerate(slots) for _ in words]
    words = [word for own in slots for word in own]
    network = Network(Lattice(words, tails, [tail + 1 for tail in tails]))
    picks = network.picks(" ".join(typed))
    assert text_of(network.path(Correction(picks, []))) == " ".join(typed)
    picks = network.picks(" ".join(network.texts[random.choice(arcs)] for arcs in network.slots))
    assert None not in [network.arc_of(n, pick) for n, pick in enumerate(picks)]
