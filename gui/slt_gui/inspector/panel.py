"""The inspector: the network always in view, beside tabs for the rest."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal, SignalInstance
from PySide6.QtGui import QAction, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QSplitter, QTabWidget, QVBoxLayout, QWidget

from slt.review.inspection import Alternative, Inspection
from slt_gui.inspector.chart import ScoreChart
from slt_gui.inspector.entries import DIGITS, ChoiceList, EntryList
from slt_gui.inspector.n_best import heard_entries, translation_entries
from slt_gui.inspector.network import BEST, CHOSEN, NetworkView
from slt_gui.inspector.phrases import PhraseView
from slt_gui.inspector.stages import stage_entries
from slt_gui.messages import label

_SIDE_BY_SIDE = 760
"""The least width at which the tabs stand beside the network, and not under it."""


class Inspector(QWidget):
    """Each signal carries the arguments of the `Project` method named beside it.

    The two slow lists are asked for only while they are in view. Answer `alternatives_wanted`
    with `show_alternatives`, and `phrase_options_wanted` with `show_phrase_options`.
    """

    word_chosen = Signal(int, int, str)  # choose_word
    source_chosen = Signal(int, object)  # set_source
    translation_chosen = Signal(int, object)  # use_translation
    phrase_chosen = Signal(int, int, str)  # use_phrase
    alternatives_wanted = Signal(int)  # alternatives
    phrase_options_wanted = Signal(int, int)  # phrase_options

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName("Inspector")
        self.inspection: Inspection | None = None
        self._alternatives: Sequence[Alternative] | None = None
        self._drawn: dict[QWidget, Inspection | None] = {}  # what each tab last showed

        self.network = NetworkView()
        self.translations = ChoiceList("Best translations")
        self.heard = ChoiceList("The recogniser's best sentences")
        self.phrases = PhraseView()
        self.stages = EntryList("Stages of the translation")
        self.chart = ScoreChart()
        self._pages: dict[str, QWidget] = {
            "Translations": self.translations,
            "Heard": self.heard,
            "Phrases": self.phrases,
            "Stages": self.stages,
            "Score": self.chart,
        }
        self._lay_out()
        self._connect()
        self._actions = self._make_actions()
        self.show_inspection(None)

    def show_inspection(self, inspection: Inspection | None) -> None:
        """For the same segment as before, the cursors stay where they are."""
        old, self.inspection = self.inspection, inspection
        if not (old and inspection and _basis(old) == _basis(inspection)):
            self._alternatives = None
        self.network.placeholder = "Nothing was heard" if inspection else "No segment is selected"
        self.network.show_slots(inspection.slots if inspection else (), _same(old, inspection))
        self._draw_page()
        for action in self._actions:
            action.setEnabled(inspection is not None)

    def show_alternatives(self, key: int, alternatives: Sequence[Alternative]) -> None:
        """A late answer, for a segment that is no longer shown, is ignored."""
        if self.inspection and key == self._key:
            self._alternatives = alternatives
            entries = translation_entries(alternatives, self.inspection.row.text)
            self.translations.show_entries(entries, "No other translations")

    def show_phrase_options(self, key: int, phrase: int, options: Sequence[str]) -> None:
        if key == self._key:
            self.phrases.show_options(phrase, options)

    def actions_for_menu(self) -> list[QAction]:
        return list(self._actions)

    def sizeHint(self) -> QSize:
        return QSize(450, 260)

    def resizeEvent(self, event: QResizeEvent) -> None:
        wide = self.width() >= _SIDE_BY_SIDE
        orientation = Qt.Orientation.Horizontal if wide else Qt.Orientation.Vertical
        if orientation != self._splitter.orientation() or not event.oldSize().isValid():
            self._splitter.setOrientation(orientation)
            self._splitter.setSizes([5700, 4300])

    @property
    def _key(self) -> int | None:
        return self.inspection.row.key if self.inspection else None

    def _lay_out(self) -> None:
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setAccessibleName("Views of the segment")
        self.tabs.tabBar().setDrawBase(False)
        for number, (name, page) in enumerate(self._pages.items()):
            self.tabs.addTab(page, name)
            self.tabs.setTabToolTip(number, f"{page.accessibleName()} (Alt+{number + 2})")
        legend = f"{CHOSEN} translated    {BEST} recogniser's best    Click a word, or type one"
        heading = label(legend, muted=True)
        heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        heading.setFixedHeight(self.tabs.tabBar().sizeHint().height())
        heading.setIndent(6)
        words = QWidget()
        column = QVBoxLayout(words)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(heading)
        column.addWidget(self.network)
        self._splitter = QSplitter(childrenCollapsible=False)
        self._splitter.addWidget(words)
        self._splitter.addWidget(self.tabs)
        whole = QHBoxLayout(self)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.addWidget(self._splitter)
        self.setFocusProxy(self.network)

    def _connect(self) -> None:
        self.tabs.currentChanged.connect(self._draw_page)
        self.network.word_chosen.connect(partial(self._send, self.word_chosen))
        self.phrases.option_chosen.connect(partial(self._send, self.phrase_chosen))
        self.phrases.options_wanted.connect(partial(self._send, self.phrase_options_wanted))
        self.heard.used.connect(
            lambda n: self._send(self.source_chosen, self.heard.entries[n].text)
        )
        self.translations.used.connect(self._use_translation)

    def _send(self, signal: SignalInstance, *arguments: object) -> None:
        if self.inspection:
            signal.emit(self._key, *arguments)

    def _use_translation(self, number: int) -> None:
        if self._alternatives:
            self._send(self.translation_chosen, self._alternatives[number])

    def _make_actions(self) -> list[QAction]:
        views = {"Words": self.network, **self._pages}
        commands: list[tuple[str, Callable[[], object]]] = [
            *((f"Go to {name}", partial(self._go_to, view)) for name, view in views.items()),
            ("Next Doubtful Word", self._next_doubtful),
            ("Type a Word", self.network.type_word),
            ("Let the Decoder Choose the Words", partial(self._send, self.source_chosen, None)),
        ]
        keyed = [
            (f"Alt+{digit}", *command) for digit, command in zip(DIGITS, commands, strict=False)
        ]
        keyed += [
            (f"Ctrl+{digit}", f"Use Entry {number + 1}", partial(self._use_entry, number))
            for number, digit in enumerate(DIGITS)
        ]
        actions = []
        for key, text, run in keyed:
            action = QAction(text, self)
            action.setShortcut(QKeySequence(key))
            action.triggered.connect(lambda checked=False, run=run: run())
            actions.append(action)
        self.addActions(actions)
        return actions

    def _go_to(self, view: QWidget) -> None:
        if view is not self.network:
            self.tabs.setCurrentWidget(view)
        view.setFocus()

    def _next_doubtful(self) -> None:
        self.network.setFocus()
        self.network.next_doubtful()

    def _use_entry(self, number: int) -> None:
        """Of the list in view: nothing unseen is ever used."""
        page = self.tabs.currentWidget()
        choices = self.phrases.options if page is self.phrases else page
        if isinstance(choices, ChoiceList) and choices.isVisible():
            choices.use(number)

    def _draw_page(self) -> None:
        """Only the tab in view is kept up to date."""
        page, one = self.tabs.currentWidget(), self.inspection
        old, self._drawn[page] = self._drawn.get(page), one
        if page is self.translations:
            self._draw_translations()
        elif page is self.heard:
            self.heard.show_entries(heard_entries(one) if one else [])
        elif page is self.phrases:
            self.phrases.show_phrases(one.phrases if one else (), _same(old, one))
        elif page is self.stages:
            self.stages.show_entries(stage_entries(one.stages) if one else [])
        else:
            self.chart.placeholder = "Translate the segment again for its score" if one else ""
            self.chart.show_contributions(one.contributions if one else (), one.score if one else 0)

    def _draw_translations(self) -> None:
        if self.inspection and self._alternatives is not None:
            self.show_alternatives(self.inspection.row.key, self._alternatives)
        else:
            self.translations.show_entries([])
            self._send(self.alternatives_wanted)


def _same(old: Inspection | None, new: Inspection | None) -> bool:
    return old is not None and new is not None and old.row.key == new.row.key


def _basis(inspection: Inspection) -> object:
    """What the list of translations depends on. Typing and approving leave it as it is."""
    return inspection.row.key, inspection.row.source, inspection.row.parts
