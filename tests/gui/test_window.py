from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QMenu,
    QTextEdit,
)

from slt.review.project import Project
from slt_gui import paths, theme
from slt_gui.columns import CONFIDENCE, NUMBER, REFERENCE, SOURCE, STATUS, TRANSLATION
from slt_gui.marking import DIFFERENCES


def test_a_whole_review(user, recording, tiny_model):
    user.open(recording)
    form = user.window.opener.page.form
    form.model.path = tiny_model
    user.click(form.translate)
    assert user.column()[:2] == ["The hunt is large.", "Where is the house?"]

    user.press("Alt+1", "Right", "Down", "Return")  # the other word of the second slot
    assert user.column(SOURCE)[0] == "la casa es grande"
    assert user.column()[0] == user.page.editor.target.text == "The house is big."

    user.press("F2", "End", "Backspace")
    user.type(" indeed.")
    user.press("Ctrl+Z")
    assert user.column()[0] == user.page.editor.target.text == "The house is big."
    user.press("Ctrl+Shift+Z", "Return")
    assert user.column(STATUS)[0] == "✓ Approved"
    assert user.page.editor.target.text == "Where is the house?"

    user.press("Ctrl+T")
    user.dialog.source.setText("casa")
    user.dialog.target.setText("villa")
    user.click(user.dialog.ok)
    texts = user.column()
    assert texts[0] == "The house is big indeed."
    assert "villa" in texts[1] and "villa" in texts[3]

    user.press("Ctrl+E")
    user.click(user.dialog.ok)
    subtitles = recording.with_name("talk.en.srt").read_text(encoding="utf-8")
    assert "The house is big indeed." in subtitles and "villa" in subtitles

    user.leave()
    user.start()
    recent = user.window.opener.page.recent
    place = recent.visualItemRect(recent.item(0)).center()
    QTest.mouseClick(recent.viewport(), Qt.MouseButton.LeftButton, pos=place)
    user.settle()
    assert user.column() == texts
    assert user.page.editor.target.text == texts[1]  # the first that is not approved
    user.press("Ctrl+Z")
    assert user.column()[1] == "Where is the house?"


def test_another_translation_is_one_key_away(reviewer):
    second = reviewer.project.alternatives(0)[1].text
    assert second != reviewer.column()[0]
    reviewer.press("Ctrl+2")
    assert reviewer.column()[0] == second


def test_quick_corrections_all_count_and_spare_what_is_typed(reviewer):
    chosen = reviewer.page.inspecting.panel.word_chosen
    chosen.emit(0, 1, "casa")
    chosen.emit(0, 3, "roja")
    reviewer.type(" Mine")
    reviewer.settle()
    row = reviewer.project.rows[0]
    assert (row.source, row.text) == ("la casa es roja", "The hunt is large. Mine")
    reviewer.press("Ctrl+U")
    assert reviewer.column()[0] == "The house is red."


@pytest.mark.parametrize("way", ["Alt+Down", "Ctrl+W", "Ctrl+Q"])
def test_typing_is_saved_on_leaving(reviewer, project_file, way):
    project = reviewer.project
    reviewer.type(" Yes")
    QTest.keySequence(reviewer.page.editor.target, way)
    project.close()
    with Project(project_file) as reopened:
        assert reopened.rows[0].text == "The hunt is large. Yes"


def test_a_pause_saves_without_disturbing_the_typing(reviewer, qtbot):
    reviewer.type(" Yes ")
    qtbot.waitUntil(lambda: reviewer.project.rows[0].text == "The hunt is large. Yes")
    reviewer.type("sir")
    assert reviewer.page.editor.target.text == "The hunt is large. Yes sir"


def test_split_merge_and_times(reviewer):
    before = reviewer.column()
    reviewer.press("Home", *["Right"] * len("The hunt"), "Ctrl+K")
    assert reviewer.column()[:2] == ["The hunt", "is large."]
    reviewer.press("Alt+Down", "Ctrl+Z")  # It takes away the current segment.
    assert reviewer.column() == before and reviewer.page.editor.target.text == before[0]
    reviewer.press("Ctrl+J", "F7", "Shift+F6")
    assert reviewer.column()[0] == f"{before[0]} {before[1]}"
    assert (reviewer.page.editor.start.value(), reviewer.project.rows[0].end) == (0.1, 6.9)


def test_reading_speed_follows_each_key(reviewer):
    assert "6.0 characters/s" in reviewer.page.editor.reading.text()
    reviewer.type(" word" * 12)
    assert "⚠ 26.0 characters/s, over 21" in reviewer.page.editor.reading.text()


def test_sort_filter_search_and_replace(reviewer):
    table = reviewer.page.table
    table.view.horizontalHeader().setSortIndicator(CONFIDENCE, Qt.SortOrder.AscendingOrder)
    assert reviewer.column(NUMBER)[0] == "3"
    table.view.horizontalHeader().setSortIndicator(NUMBER, Qt.SortOrder.AscendingOrder)
    reviewer.press("Ctrl+H")
    reviewer.type("HOUSE")
    table.search.replacement.setText("flat")
    reviewer.press("Shift+F4")
    assert reviewer.column() == ["Where is the flat?", "The flat is in Madrid."]
    reviewer.press("F8")  # The search hides the doubtful one.
    assert "zorglub" in reviewer.page.editor.source.text and len(reviewer.column()) == 4
    reviewer.press("Ctrl+L")
    assert reviewer.column(NUMBER) == ["3"]


def test_differences_from_a_reference_are_marked(reviewer, tmp_path, monkeypatch):
    path = tmp_path / "reference.en"
    path.write_text("The house is large.\nWhere is the house?\nIt is red.\nIt is in Madrid.\n")
    monkeypatch.setattr(paths, "ask_file", lambda *_: path)
    table = reviewer.page.table
    assert table.view.isColumnHidden(REFERENCE)
    reviewer.press("Ctrl+B")
    assert not table.view.isColumnHidden(REFERENCE)
    assert list(table.model.index(0, TRANSLATION).data(DIFFERENCES)) == [(4, 8)]
    assert list(table.model.index(0, REFERENCE).data(DIFFERENCES)) == [(4, 9)]


def test_settings(reviewer):
    reviewer.press("Ctrl+,")
    reviewer.click(reviewer.dialog.ok)
    assert reviewer.project.undo_label is None
    reviewer.press("Ctrl+,")
    dialog = reviewer.dialog
    dialog.own_weight.setChecked(False)
    dialog.weight.setValue(0)
    dialog.glossary.model.show([("zorglub", "door")])
    dialog.theme.setCurrentText("Dark")
    dialog.limits["min_duration"].setValue(30)
    reviewer.click(dialog.ok)
    assert "above the max duration" in dialog.message.text()
    dialog.limits["min_duration"].setValue(2)
    reviewer.click(dialog.ok)
    assert reviewer.column()[0] == "The house is big." and "door" in reviewer.column()[2]
    assert reviewer.project.settings.limits.min_duration == 2
    assert theme.colours() is theme.DARK


def test_the_corpus_is_the_approved_segments_and_replacing_is_announced(reviewer, tmp_path):
    reviewer.press("Return", "Ctrl+E")
    reviewer.dialog.format.setCurrentIndex(reviewer.dialog.format.findData("corpus"))
    reviewer.dialog.destination.line.setText("done")
    reviewer.click(reviewer.dialog.ok)
    assert (tmp_path / "done.es").read_text() == "la caza es grande\n"
    reviewer.press("Ctrl+E")
    reviewer.dialog.destination.line.setText("done.en")
    assert reviewer.dialog.ok.text() == "Replace"


def test_cancelling_leaves_no_project(user, recording, tiny_model, qtbot):
    recording.write_text(recording.read_text(encoding="utf-8") * 2000, encoding="utf-8")
    opener = user.window.opener
    opener.offer(recording, tiny_model)
    qtbot.waitUntil(lambda: "Reading" in opener.page.progress.title.text(), timeout=120_000)
    user.click(opener.page.progress.cancel)
    qtbot.waitUntil(lambda: not list(recording.parent.glob("*.sltreview")), timeout=60_000)
    assert user.page is None and opener.page.form.isEnabled()


def test_an_input_that_has_a_project_offers_it(user, project_file, recording, tiny_model):
    user.window.opener.offer(recording, tiny_model)
    user.press("Space")
    assert user.project.path == project_file


def test_typing_on_a_row_edits_it(reviewer):
    reviewer.press("Ctrl+G", "Down")
    reviewer.type("!")
    reviewer.type(" Here")
    reviewer.press("Return")
    assert reviewer.column()[1] == "Where is the house?! Here"


def test_each_action_has_its_own_key_and_each_field_a_name(reviewer):
    menus = [action.menu() for action in reviewer.window.menuBar().actions()]
    assert all(isinstance(menu, QMenu) for menu in menus)
    actions = [one for menu in menus for one in menu.actions() if not one.isSeparator()]
    assert [one.text() for one in actions if one.shortcut().isEmpty()] == []
    keys = Counter(key.toString() for one in actions for key in one.shortcuts())
    assert keys.most_common(1)[0][1] == 1
    reviewer.press("Ctrl+,")
    kinds = QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QTextEdit
    fields = [one for kind in kinds for one in reviewer.window.findChildren(kind)]
    own = [one for one in fields if not isinstance(one.parent(), kinds) and one.isVisible()]
    assert len(own) > 8 and [one for one in own if not one.accessibleName()] == []


def test_it_fits_a_small_screen(reviewer):
    size = reviewer.window.minimumSizeHint()
    assert size.width() <= 1024 and size.height() <= 600
