import random

import pytest

pytest.importorskip("PySide6.QtWidgets")

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHelpEvent, QShortcut, QTextDocumentFragment
from PySide6.QtWidgets import QAbstractItemView, QApplication, QToolTip

from slt.review.inspection import Slot, Word
from slt.review.project import Project
from slt.review.store import ENDING
from slt_gui.inspector.panel import Inspector

Key = Qt.Key
ALT, CTRL = Qt.KeyboardModifier.AltModifier, Qt.KeyboardModifier.ControlModifier
LEFT = Qt.MouseButton.LeftButton
NETWORKS = """\
la 1.0
casa 0.6 caza 0.4
es 1.0
grande 0.7 roja 0.3

dónde 1.0
está 1.0
la 1.0
casa 1.0
roja 1.0
"""


@pytest.fixture
def project(tiny_model, tmp_path):
    heard, path = tmp_path / "talk.cn", tmp_path / f"talk{ENDING}"
    heard.write_text(NETWORKS, encoding="utf-8")
    list(Project.create(path, heard, tiny_model))
    project = Project(path)
    yield project
    project.close()


@pytest.fixture
def bare(qtbot):
    """An inspector whose signals lead nowhere."""
    inspector = Inspector()
    qtbot.addWidget(inspector)
    inspector.resize(1280, 260)
    with qtbot.waitActive(inspector):
        inspector.show()
        inspector.activateWindow()
    return inspector


@pytest.fixture
def inspector(bare, project):
    """One that edits the project's first segment, as in the window."""

    def connect(signal, edit):
        def run(key, *arguments):
            edit(key, *arguments)
            bare.show_inspection(project.inspect(key))

        signal.connect(run)

    connect(bare.word_chosen, lambda *a: project.apply(project.choose_word(*a).run()))
    connect(bare.source_chosen, lambda *a: project.apply(project.set_source(*a).run()))
    connect(bare.translation_chosen, project.use_translation)
    connect(bare.phrase_chosen, project.use_phrase)
    bare.alternatives_wanted.connect(lambda k: bare.show_alternatives(k, project.alternatives(k)))
    bare.phrase_options_wanted.connect(
        lambda key, n: bare.show_phrase_options(key, n, project.phrase_options(key, n))
    )
    bare.show_inspection(project.inspect(0))
    return bare


@pytest.fixture
def press(qtbot):
    def press(*keys, held=Qt.KeyboardModifier.NoModifier):
        for key in keys:
            qtbot.keyClick(QApplication.focusWidget(), key, held)

    return press


def click(qtbot, view, number):
    qtbot.mouseClick(view.viewport(), LEFT, pos=view.visualItemRect(view.item(number)).center())


def spoken(view):
    return [view.item(n).text() for n in range(view.count())]


def marked(entry):
    return [entry.text[start:end] for start, end in entry.marked]


def with_slots(project, *slots):
    """Each slot is some words, of which the first is the best and the chosen."""
    made = [
        Slot([Word(text, 1 / len(texts), n == 0, n == 0) for n, text in enumerate(texts)], 0, 0)
        for texts in slots
    ]
    return project.inspect(0)._replace(slots=made)


def test_a_click_on_a_word_translates_again(qtbot, inspector, project):
    network = inspector.network
    assert project.row(0).text == "The house is big."
    qtbot.mouseClick(network.viewport(), LEFT, pos=network.cell(1, 1).center())
    assert "hunt" in project.row(0).text
    assert spoken(network)[1] == "caza, 40%, translated"
    assert network.currentRow() == 1
    with qtbot.assertNotEmitted(inspector.word_chosen):
        qtbot.mouseClick(network.viewport(), LEFT, pos=network.cell(1, 1).center())


def test_the_network_by_keyboard(inspector, project, press):
    press("7", "7", held=ALT)
    press(Key.Key_Down, Key.Key_Return)
    assert project.row(0).source == "la casa es roja"
    press(Key.Key_Home, Key.Key_Delete)
    assert project.row(0).source == "casa es roja"
    press(Key.Key_Right, *"madrid", Key.Key_Return)
    assert project.row(0).source == "madrid es roja"
    assert spoken(inspector.network)[1] == "madrid, typed, translated"
    assert inspector.network.hasFocus()
    press("9", held=ALT)
    assert project.row(0).source == "la casa es grande"


def test_typing_is_given_up_by_escape_or_another_segment(qtbot, inspector, project, press):
    editor = inspector.network.editor
    with qtbot.assertNotEmitted(inspector.word_chosen):
        press("8", held=ALT)
        assert editor.selectedText() == "la"
        press("x", Key.Key_Escape)
        assert not editor.isVisible()
        press("y")
        inspector.show_inspection(project.inspect(0))
        assert editor.hasFocus() and editor.text() == "y"
        inspector.show_inspection(project.inspect(1))
        assert not editor.isVisible()


def test_the_window_s_keys_do_not_take_the_views_own(inspector, project, press):
    taken = []
    for key in ("Return", "Delete", "Esc", "a", "Ctrl+Return"):
        QShortcut(key, inspector, lambda key=key: taken.append(key))
    press("1", held=ALT)
    press("a", Key.Key_Escape, "a", Key.Key_Return, Key.Key_Delete)
    press(Key.Key_Return, held=CTRL)
    assert taken == ["Ctrl+Return"]


def test_unlikely_words_unfold(qtbot, bare, project, press):
    network = bare.network
    bare.show_inspection(with_slots(project, "abcdefg", "hijklmn"))
    assert len(network.shown(0)) == 3
    press("1", held=ALT)
    with qtbot.waitSignal(bare.word_chosen) as choice:
        press(*[Key.Key_Down] * 4, Key.Key_Return)
    assert choice.args == [0, 0, "e"]
    with qtbot.waitSignal(bare.word_chosen) as choice:
        for line in (3, 6):
            qtbot.mouseClick(network.viewport(), LEFT, pos=network.cell(1, line).center())
    assert choice.args == [0, 1, "n"]


@pytest.mark.parametrize("size", [(1280, 260), (450, 500)])
def test_a_long_segment_wraps_and_scrolls(bare, project, press, size):
    bare.resize(*size)
    bare.show_inspection(with_slots(project, *[["word", "x" * 300]] * 200))
    network = bare.network
    press("1", held=ALT)
    press(*[Key.Key_Right] * 199)
    assert (bare.width(), bare.height()) == size
    assert network.viewport().rect().contains(network.cell(199, 0))
    assert max(network.cell(n, 0).right() for n in range(200)) < network.viewport().width()
    assert network.isVisible() and bare.tabs.isVisible()


def test_right_to_left_words_run_from_the_right(bare, project, press):
    bare.show_inspection(with_slots(project, ["שלום"], ["עולם"]))
    assert bare.network.cell(0, 0).left() > bare.network.cell(1, 0).right()
    press("1", held=ALT)
    press(Key.Key_Left)
    assert bare.network.currentRow() == 1


def test_markup_in_a_tooltip_stays_text(bare, project):
    bare.show_inspection(with_slots(project, ["<b>a</b>&amp;"]))
    point = bare.network.cell(0, 0).center()
    QApplication.sendEvent(bare.network.viewport(), QHelpEvent(QEvent.Type.ToolTip, point, point))
    shown = QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText()
    assert shown == "<b>a</b>&amp;, 100%, recogniser's best, translated"


def test_a_translation_is_one_key_away(inspector, project, press):
    second = inspector.translations.entries[1]
    assert marked(second)
    press("2", held=CTRL)
    assert project.row(0).text == second.text != "The house is big."
    assert [entry.text for entry in inspector.translations.entries if entry.in_use] == [second.text]


def test_a_recogniser_s_sentence_is_one_key_away(inspector, project, press):
    press("3", held=ALT)
    assert marked(inspector.heard.entries[1]) == ["caza"]
    press("2")
    assert project.row(0).source == "la caza es grande"
    press("0")  # There is no tenth.
    press(Key.Key_Up, Key.Key_Return)
    assert project.row(0).source == "la casa es grande"


def test_late_and_unseen_lists_are_not_used(qtbot, bare, project, press):
    bare.show_inspection(project.inspect(1))
    bare.show_alternatives(0, project.alternatives(0))
    assert not bare.translations.count()
    bare.show_alternatives(1, project.alternatives(1))
    press("6", held=ALT)
    with qtbot.assertNotEmitted(bare.translation_chosen):
        press("1", held=CTRL)
    with qtbot.assertNotEmitted(bare.alternatives_wanted):
        bare.show_inspection(project.inspect(0))


def test_a_phrase_lights_on_both_sides_and_can_be_replaced(qtbot, inspector, project, press):
    view = inspector.phrases
    press("4", held=ALT)
    click(qtbot, view.source, spoken(view.source).index("casa"))
    assert spoken(view.target)[view.target.currentRow()] == "house"
    press(Key.Key_Return)
    press(str([entry.text for entry in view.options.entries].index("home") + 1))
    assert project.row(0).text == "The home is big."
    assert spoken(view.source)[view.source.currentRow()] == "casa"


def test_the_stages_mark_what_was_restored(inspector, press):
    press("5", held=ALT)
    assert [(entry.label, entry.text, marked(entry)) for entry in inspector.stages.entries] == [
        ("Heard", "la casa es grande", []),
        ("Translated", "the house is big", []),
        ("Punctuated", "the house is big.", ["."]),
        ("Cased", "The house is big.", ["The", "."]),
    ]


def test_the_chart_adds_up(inspector, press):
    press("6", held=ALT)
    (_, total), *bars = inspector.chart.bars
    assert "Language model" in dict(bars)
    assert sum(added for _, added in bars) == pytest.approx(total, abs=1e-3)


def test_every_view_draws_a_segment_an_empty_one_and_none(inspector, project):
    one = project.inspect(0)
    empty = one._replace(slots=[], heard=[], phrases=[], stages=[], contributions=[])
    for tab in range(inspector.tabs.count()):
        inspector.tabs.setCurrentIndex(tab)
        pictures = []
        for inspection in (one, empty, None):
            inspector.show_inspection(inspection)
            pictures.append(inspector.grab().toImage())
        assert pictures[0] != pictures[1] != pictures[2]


def test_views_have_names_and_actions_have_keys_of_their_own(bare):
    assert all(view.accessibleName() for view in bare.findChildren(QAbstractItemView))
    keys = [action.shortcut().toString() for action in bare.actions_for_menu()]
    assert len(set(keys)) == len(keys)
    assert all(key[:-1] in ("Alt+", "Ctrl+") and key[-1].isdigit() for key in keys)


def test_any_mix_of_keys_and_segments_leaves_the_views_in_step(inspector, project, press):
    chance = random.Random(1)
    plain = [Key.Key_Up, Key.Key_Down, Key.Key_Left, Key.Key_Right, Key.Key_Return]
    plain += [Key.Key_Delete, Key.Key_Escape, Key.Key_Tab, Key.Key_End, "2", "a"]
    for _ in range(150):
        press(chance.choice("123456789"), held=ALT)
        press(*chance.choices(plain, k=3))
        if chance.random() < 0.3:
            inspector.show_inspection(project.inspect(chance.randrange(2)))
            inspector.resize(*chance.choice([(1280, 260), (450, 500)]))
        QApplication.processEvents()
        network = inspector.network
        words = [w.text for n in range(network.count()) for w in network.shown(n) if w.chosen]
        assert " ".join(words).split() == project.row(inspector.inspection.row.key).source.split()
