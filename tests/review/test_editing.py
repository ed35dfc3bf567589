from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from slt.core.document import Flag
from slt.core.errors import SltError
from slt.review.rows import Change, Status
from slt.subtitles.limits import Limits


def again(project):
    return [project.apply(job.run()) for job in project.translate_again()]


def test_text_and_status(talk):
    assert talk.set_text(0, " Ein  <b>Cafe\u0301</b>\n") == Change("Edit", [0], [], [])
    assert (talk.row(0).text, talk.row(0).status) == ("Ein <b>Café</b>", Status.EDITED)
    assert not talk.set_text(0, "Ein <b>Café</b>")
    talk.approve(0)
    assert (talk.row(0).status, talk.undo_label) == (Status.APPROVED, "Approve")
    talk.set_text(0, "Other")
    assert talk.row(0).status == Status.EDITED
    talk.use_machine(0)
    assert (talk.row(0).text, talk.row(0).status) == ("The red house is big.", Status.MACHINE)


def test_a_new_edit_ends_redoing(talk):
    talk.set_text(0, "One")
    talk.undo()
    talk.set_text(1, "Two")
    assert talk.redo_label is None
    assert not talk.redo()


def test_the_translation_follows_a_chosen_word(calls):
    job = calls.choose_word(0, 1, "caza")
    with ThreadPoolExecutor(1) as worker:
        assert calls.apply(worker.submit(job.run).result()).changed == [0]
    assert (calls.row(0).source, calls.row(0).text) == ("la caza es roja", "The hunt is red.")
    calls.apply(calls.choose_word(0, 3, "en Madrid").run())
    again(calls)
    assert calls.row(0).text == "The hunt is in Madrid."
    assert calls.inspect(0).slots[3].words[-1] == ("en Madrid", 0, False, True, True)
    calls.apply(calls.set_source(0, None).run())
    assert (calls.row(0).text, calls.row(0).corrected) == ("The house is red.", False)


def test_a_source_can_be_typed_where_nothing_was_heard_and_emptied(calls):
    calls.apply(calls.set_source(1, "la casa es grande").run())
    assert calls.row(1).text == "The house is big."
    calls.apply(calls.set_source(0, "").run())
    assert (calls.row(0).source, calls.row(0).text) == ("", "")


def test_a_late_result_is_dropped(calls):
    result = calls.choose_word(0, 1, "caza").run()
    calls.set_text(0, "Mine")
    assert not calls.apply(result)
    result = calls.choose_word(0, 1, "caza").run()
    calls.add_term("roja", "crimson")
    assert not calls.apply(result)


def test_a_term_spares_the_reviewers_text_and_is_one_undo(talk):
    talk.set_text(1, "Mine")
    talk.approve(2)
    before = talk.rows
    talk.add_term("casa", "hut")
    talk.add_term("Casa", "cabin")
    again(talk)
    assert "cabin" in talk.row(0).text
    assert (talk.row(1).text, "cabin" in talk.row(1).offer) == ("Mine", True)
    assert talk.row(2) == before[2]
    assert talk.undo().settings
    assert talk.rows == before
    assert [term.target for term in talk.settings.glossary] == ["hut"]


def test_approved_text_outlasts_a_corrected_source(calls):
    calls.approve(0)
    calls.apply(calls.choose_word(0, 1, "caza").run())
    assert (calls.row(0).text, calls.row(0).offer) == ("The house is red.", "The hunt is red.")


def test_the_recognisers_weight(calls):
    calls.change_settings(replace(calls.settings, asr_weight=1000))
    again(calls)
    assert calls.row(0).source == "la caza es roja"
    calls.change_settings(replace(calls.settings, asr_weight=None))
    again(calls)
    assert calls.row(0).source == "la casa es roja"
    with pytest.raises(SltError, match="0 or more"):
        replace(calls.settings, asr_weight=float("nan"))


def test_other_translations_stay_once_chosen(talk):
    other = talk.alternatives(0)[1]
    talk.use_translation(0, other)
    again(talk)
    assert (talk.row(0).text, talk.row(0).offer) == (other.text, "The red house is big.")
    talk.split(0)
    with pytest.raises(SltError, match="source has changed"):
        talk.use_translation(0, other)


def test_another_translation_of_a_phrase(talk):
    number = [phrase.target for phrase in talk.inspect(0).phrases].index("big")
    assert talk.phrase_options(0, number) == ["large"]
    talk.use_phrase(0, number, "large")
    assert talk.row(0).text == "The red house is large."
    assert talk.phrase_options(0, number) == ["big"]


def test_a_split_survives_translating_again(talk):
    change = talk.split(0, word=3)
    first, second = talk.rows[:2]
    assert (change.changed, change.added) == ([0], [second.key])
    assert (first.source, first.text, first.end) == ("La casa roja", "The red house", 1.4)
    assert (second.source, second.text, second.start) == ("es grande.", "is big.", 1.5)
    talk.approve(0)
    talk.add_term("grande", "vast")
    again(talk)
    assert talk.rows[0].text == "The red house"
    assert (talk.rows[1].source, "vast" in talk.rows[1].text) == ("es grande.", True)


def test_a_split_at_the_cursor_keeps_the_alternatives(calls):
    calls.split(0, offset=len("The house"))
    assert [row.source for row in calls.rows[:2]] == ["la casa", "es roja"]
    assert [word.text for word in calls.inspect(0).slots[1].words] == ["caza", "casa"]
    assert calls.merge(0).removed == [4]
    assert [len(slot.words) for slot in calls.inspect(0).slots] == [1, 2, 1, 2]
    assert calls.row(0).text == "The house is red."


def test_approved_text_is_protected_in_a_merge(talk):
    talk.approve(1)
    talk.merge(0)
    text = talk.row(0).text
    talk.add_term("casa", "hut")
    again(talk)
    assert (talk.row(0).text, talk.row(0).status, talk.row(0).end) == (text, Status.EDITED, 6.9)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda project: project.split(3), "two source words"),
        (lambda project: project.split(0, offset=0), "between two words"),
        (lambda project: project.split(0, word=9), "words 2 to 4"),
        (lambda project: project.merge(3), "last segment"),
        (lambda project: project.nudge(0, 0.1), "no times"),
        (lambda project: project.set_times(0, 2, 1), "end after it starts"),
        (lambda project: project.set_times(0, 0, float("inf")), "end after it starts"),
        (lambda project: project.add_term("...", "x"), "needs a word"),
        (lambda project: project.set_text(99, "x"), "no longer"),
    ],
)
def test_impossible_edits_change_nothing(calls, edit, message):
    with pytest.raises(SltError, match=message):
        edit(calls)
    assert calls.undo_label is None


def test_times_and_reading_speed(talk):
    talk.nudge(0, -1, -1)
    assert (talk.row(0).start, talk.row(0).end) == (0, 2.4)
    talk.nudge(0, end=-9)
    assert (talk.row(0).end, Flag.TOO_FAST in talk.row(0).flags) == (0.05, True)
    talk.change_settings(replace(talk.settings, limits=Limits(reading_speed=1)))
    assert all(Flag.TOO_FAST in row.flags for row in talk.rows)


def test_search_and_replace_are_literal(talk):
    assert talk.find("madrid") == [2]
    assert talk.find("madrid", match_case=True) == talk.find(".*") == talk.find("") == []
    assert not talk.replace("hous", "x", whole_words=True)
    assert talk.replace("HOUSE", r"\1&", [0, 3]).changed == [0]
    assert talk.row(0).text == r"The red \1& is big."
