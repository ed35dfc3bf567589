import random
from dataclasses import replace
from itertools import pairwise

import pytest

from slt.core.document import Flag
from slt.core.errors import SltError
from slt.core.lattice import Lattice
from slt.subtitles.cue import problems
from slt.subtitles.cutting import cut_cues
from slt.subtitles.limits import Limits
from slt.subtitles.lines import break_lines
from slt.subtitles.shortening import subtitle
from slt.subtitles.speech import speech_of
from tests.subtitles.documents import document, spoken, translated

LONG = (
    "Wir haben gestern die Ergebnisse der Messung verglichen, und dabei zeigte sich ein "
    "deutlicher Unterschied zwischen beiden Gruppen."
)


def texts(cues):
    return [cue.text for cue in cues]


def random_document(chance):
    segments, time = [], 0.0
    for _ in range(chance.randint(1, 8)):
        n = chance.randint(1, 30)
        pauses = {chance.randrange(n): chance.choice([0.3, 2.5, 10]) for _ in range(2)}
        turn = chance.randint(0, 2 * n)
        speakers = ["AB"[place >= turn] for place in range(n)]
        path = spoken(
            "word " * n, time, chance.choice([0, 0.05, 0.4, 3]), pauses, speakers=speakers
        )
        time = path.end + chance.choice([0, 0, 0.5, 5])
        if chance.random() < 0.3:
            path = replace(path, starts=[chance.choice([None, start]) for start in path.starts])
        words = [
            "x" * chance.randint(1, 12) + chance.choice(["", "", "", ",", "."])
            for _ in range(chance.randint(0, 35))
        ]
        links = [(chance.randrange(n), j) for j in range(len(words)) if chance.random() < 0.8]
        segments.append(translated(path, " ".join(words), links))
    return document(*segments)


@pytest.mark.parametrize("seed", range(150))
def test_cues_keep_every_word_and_the_hard_limits(seed):
    chance = random.Random(seed)
    talk = random_document(chance)
    limits = Limits(chance.randint(1, 3), chance.randint(13, 42), gap=chance.choice([0, 0.08]))
    cues = cut_cues(talk, limits)
    assert " ".join(texts(cues)).split() == talk.text.split()
    assert all(a.end <= b.start for a, b in pairwise(cues))
    for cue in cues:
        assert cue.start >= 0
        assert 0 < cue.duration <= limits.max_duration
        assert len(cue.lines) <= limits.lines
        assert max(map(len, cue.lines)) <= limits.line_length

    spans = [(s.start, s.end) for s in talk]
    kept = cut_cues(talk, limits, spans)
    assert " ".join(texts(kept)).split() == talk.text.split()
    assert {(cue.start, cue.end) for cue in kept} <= set(spans)


def test_130_characters_over_7_seconds_are_cut_at_the_comma():
    cues = cut_cues(document(translated(spoken("w " * 18, pace=7 / 18), LONG)))
    assert (len(LONG), len(cues), problems(cues, Limits())) == (130, 2, [])
    assert cues[0].text.endswith("verglichen,")


def test_a_moved_verb_stays_in_order_and_nothing_crosses_a_pause():
    path = spoken("i have read the book by noon", pauses={5: 10})
    links = [(0, 0), (1, 1), (3, 2), (4, 3), (5, 4), (6, 5), (2, 6)]
    first, second = cut_cues(
        document(translated(path, "Ich habe das Buch bis Mittag gelesen.", links))
    )
    assert first.text.startswith("Ich habe das Buch")
    assert second.text.endswith("Mittag gelesen.")
    assert (first.start, first.end < 4, second.start) == (0, True, 12)


def test_a_new_speaker_starts_a_new_cue_on_time():
    path = spoken("yes we do no we don't", speakers=list("AAABBB"))
    cues = cut_cues(document(translated(path, "Ja das stimmt nein gar nicht")))
    assert [(cue.text, cue.speaker) for cue in cues] == [
        ("Ja das stimmt", "A"),
        ("nein gar nicht", "B"),
    ]
    assert cues[0].end == cues[1].start == 1.2


def test_people_who_speak_at_once_are_shown_in_turn():
    one, other = translated(spoken("w " * 18, 5), LONG), translated(spoken("oh so", 6), "Ach so.")
    cues = cut_cues(document(one, other))
    assert texts(cues)[-1] == "Ach so."
    assert problems(cues, Limits()) == []


@pytest.mark.parametrize("change", [{"alignment": ()}, {"words": ["alte", "worte"]}])
def test_unaligned_or_rewritten_text_is_spread_over_the_speech(change):
    segment = replace(translated(spoken("w " * 18, pauses={9: 10}), LONG), **change)
    cues = cut_cues(document(segment))
    before = sum(len(cue.text) for cue in cues if cue.end < 6)
    assert all(cue.end < 6 or cue.start > 13.3 for cue in cues)
    assert 55 < before < 75


def test_an_edit_keeps_the_times_of_the_other_words():
    segment = translated(spoken("a b c d e f", pauses={2: 10}), "Eins zwei drei vier fünf sechs")
    edited = replace(segment, translation="Eins und dann zwei drei VIER sechs!")
    assert texts(cut_cues(document(edited))) == ["Eins und dann zwei", "drei VIER sechs!"]


def test_words_and_segments_without_times_are_interpolated():
    path = Lattice.from_words(["in", "1905", "he"], starts=[1, None, 3], ends=[1.5, None, 3.5])
    first, second, _ = speech_of([path, Lattice.from_words(["so"]), spoken("on", 5)])
    assert 1.5 < first.starts[1] < first.ends[1] < 3 < 3.5 < second.starts[0] < second.ends[0] < 5


def test_no_times_and_several_talks_are_refused():
    with pytest.raises(SltError, match="subtitles need times"):
        cut_cues(document(translated(Lattice.from_words(["a"]), "b")))
    with pytest.raises(SltError, match="one recording"):
        cut_cues(document(*(translated(spoken("a", talk=talk), "b") for talk in "xy")))


def test_utterances_that_each_start_from_zero_are_refused():
    with pytest.raises(SltError, match="timed from its own start"):
        cut_cues(document(*(translated(spoken("a b c", start), "b") for start in (0.1, 0, 0.3))))


def test_a_cue_extends_into_silence_to_be_read():
    (cue,) = cut_cues(
        document(translated(spoken("see you", 5), "Bis zum nächsten Mal, alles Gute!"))
    )
    assert (cue.start, list(cue.faults(Limits()))) == (5, [])


def test_chinese_and_japanese_have_their_own_limits_and_no_line_starts_with_a_mark():
    text = "今天我们要讨论的是机器翻译，它把一种语言变成另一种语言。GPT模型也可以做到。"
    cues = cut_cues(document(translated(spoken("w " * 20), text, ()), language="zh"))
    lines = [line for cue in cues for line in cue.lines]
    assert "".join(lines) == text
    assert all(len(line) <= 16 and line[0] not in "，。PT" for line in lines)
    assert Limits.for_language("ja-JP", lines=None) == Limits(line_length=13, reading_speed=4)


def test_lines_break_before_a_phrase_and_an_endless_word_is_split():
    text = "Die Ergebnisse stehen in der zweiten Tabelle des Berichts"
    assert break_lines(text, "de", Limits()) == ["Die Ergebnisse stehen", text[22:]]
    address = "https://example.org/" + "chapter/" * 12
    lines = break_lines(address, "de", Limits())
    assert ("".join(lines), [line[-1] for line in lines]) == (address, ["/"] * 3)


def test_kept_cues_each_get_their_part_of_the_sentence():
    spans = [(0.0, 3.2), (3.2, 4.8), (4.8, 7.2)]
    cues = cut_cues(document(translated(spoken("w " * 18), LONG)), keep=spans)
    assert [(cue.start, cue.end) for cue in cues] == spans
    assert cues[0].text.endswith("verglichen,")


def hurried(gap, **change):
    path = spoken("that is so")
    short = translated(path, "Das ist so.", score=-gap)
    long = translated(
        path, "Das verhält sich tatsächlich genau auf diese Weise.", alternatives=[short]
    )
    return document(replace(long, **change), translated(spoken("well then", path.end), "Gut."))


def test_a_shorter_candidate_of_nearly_equal_score_is_preferred():
    talk, cues, shortened = subtitle(hurried(0.1))
    assert (cues[0].text, shortened, talk.segments[0].flags) == ("Das ist so.", 1, set())


@pytest.mark.parametrize(
    "talk", [hurried(5), hurried(0.1, translation="Das hat jemand eigenhändig ganz anders gesagt.")]
)
def test_what_stays_too_fast_is_flagged_and_listed(talk):
    result, cues, _ = subtitle(talk)
    assert result.text == talk.text
    assert [segment.flags for segment in result] == [{Flag.TOO_FAST}, set()]
    assert str(problems(cues, Limits())[0]).startswith("cue 1 at 00:00:00.000: too fast")


@pytest.mark.parametrize(
    "change", [{"lines": 0}, {"reading_speed": float("nan")}, {"min_duration": 8}]
)
def test_impossible_limits_are_refused(change):
    with pytest.raises(SltError, match="subtitles: "):
        Limits(**change)
