"""The phrase alignment, with other translations of the current phrase."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGridLayout, QWidget

from slt.review.inspection import Phrase
from slt_gui.inspector.drawn import CENTRED, PADDING, DrawnList, draw_box, runs_right_to_left
from slt_gui.inspector.entries import ChoiceList, Entry
from slt_gui.theme import colours


class PhraseView(QWidget):
    """Each side has the phrases in its own order. Phrases are numbered as in the inspection."""

    options_wanted = Signal(int)
    option_chosen = Signal(int, str)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Phrase alignment")
        self._phrases: Sequence[Phrase] = ()
        self.current = -1
        self.source, self.target = _Side("Source phrases"), _Side("Translated phrases")
        self.options = ChoiceList("Other translations of the phrase")
        self.options.used.connect(self._use)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(6)
        for row, side in enumerate([self.source, self.target]):
            grid.addWidget(side, row, 0)
            side.picked.connect(self._select)
            side.confirmed.connect(self.options.setFocus)
        grid.addWidget(self.options, 0, 1, 2, 1)
        grid.setColumnStretch(0, 2)
        grid.setColumnStretch(1, 1)
        self.setFocusProxy(self.target)

    def show_phrases(self, phrases: Sequence[Phrase], keep_place: bool = False) -> None:
        current = max(self.current, 0) if keep_place else 0
        self._phrases, self.current = phrases, -1
        spans = sorted((one.source_span, n) for n, one in enumerate(phrases) if one.source_span)
        self.source.show_texts({n: phrases[n].source for _, n in spans})
        self.target.show_texts({n: phrase.target for n, phrase in enumerate(phrases)})
        self.options.show_entries([])
        self._select(min(current, len(phrases) - 1))

    def show_options(self, phrase: int, options: Sequence[str]) -> None:
        if phrase == self.current:
            now = self._phrases[phrase].target
            entries = [Entry(text, in_use=text == now) for text in options]
            self.options.show_entries(entries, "No other translations")

    def _select(self, phrase: int) -> None:
        if phrase == self.current:
            return
        self.current = phrase
        self.source.highlight(phrase)
        self.target.highlight(phrase)
        if self._phrases[phrase].target_span is None:
            self.options.show_entries([], "This phrase is not in the present translation")
        else:
            self.options.show_entries([])
            self.options_wanted.emit(phrase)

    def _use(self, number: int) -> None:
        self.option_chosen.emit(self.current, self.options.entries[number].text)


class _Side(DrawnList):
    picked = Signal(int)
    confirmed = Signal()

    def __init__(self, name: str) -> None:
        self.phrases: list[int] = []
        self._texts: list[str] = []
        super().__init__(name, flowing=True)
        self.currentRowChanged.connect(self._moved)

    def show_texts(self, texts: dict[int, str]) -> None:
        self.clear()
        self.phrases, self._texts = [], [text or "—" for text in texts.values()]
        self.set_right_to_left(runs_right_to_left(" ".join(self._texts)))
        self.fill(self._texts, -1)
        self.phrases = list(texts)

    def highlight(self, phrase: int) -> None:
        self.setCurrentRow(self.phrases.index(phrase) if phrase in self.phrases else -1)

    def use(self, number: int) -> None:
        self.confirmed.emit()

    def hint_at(self, number: int, point: QPoint) -> str:
        return self._texts[number]

    def size_of(self, number: int) -> QSize:
        metrics = self.fontMetrics()
        width = metrics.horizontalAdvance(self._texts[number]) + 2 * PADDING + 2
        return QSize(min(width, self.room()), metrics.height() + PADDING)

    def draw(self, painter: QPainter, area: QRect, number: int) -> None:
        own = colours()
        if number == self.currentRow():
            edge = painter.pen().color() if self.hasFocus() else own.accent
            draw_box(painter, area, own.accent_fill, edge, 2)
        else:
            draw_box(painter, area, self.palette().alternateBase().color(), own.line)
        elide, width = Qt.TextElideMode.ElideRight, area.width() - 2 * PADDING
        text = self.fontMetrics().elidedText(self._texts[number], elide, width)
        painter.setLayoutDirection(self.layoutDirection())
        painter.drawText(area, CENTRED | Qt.TextFlag.TextSingleLine, text)

    def _moved(self, number: int) -> None:
        if 0 <= number < len(self.phrases):
            self.picked.emit(self.phrases[number])
