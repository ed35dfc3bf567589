"""What each feature added to the score, as bars on either side of zero."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QPainter

from slt.review.inspection import Contribution
from slt_gui.inspector.drawn import LEADING, PADDING, TRAILING, DrawnList, draw_box
from slt_gui.theme import colours

_NAMES = {
    "asr": "Recogniser",
    "lm": "Language model",
    "phrase_direct": "Phrase, direct",
    "phrase_inverse": "Phrase, inverse",
    "lexical_direct": "Lexical, direct",
    "lexical_inverse": "Lexical, inverse",
    "word_penalty": "Target words",
    "phrase_penalty": "Phrases",
}


class ScoreChart(DrawnList):
    """The total, then the features by the size of their effect. Those without any are left out."""

    def __init__(self) -> None:
        self.bars: list[tuple[str, float]] = []
        self._hints: list[str] = []
        super().__init__("What each feature added to the score")

    def show_contributions(self, contributions: Sequence[Contribution], score: float) -> None:
        self.clear()
        ranked = sorted((one for one in contributions if one.added), key=lambda c: -abs(c.added))
        self.bars = [("Total score", score)] if ranked else []
        self.bars += [(_name(one.feature), one.added) for one in ranked]
        self._hints = ["The sum of all below"] + [
            f"{one.feature}: value {one.value:.4g} × weight {one.weight:.4g}" for one in ranked
        ]
        self.fill(f"{name}, {_signed(added)}" for name, added in self.bars)

    def hint_at(self, number: int, point: QPoint) -> str:
        return self._hints[number]

    def size_of(self, number: int) -> QSize:
        return QSize(self.room(), self.fontMetrics().height() + 2)

    def draw(self, painter: QPainter, area: QRect, number: int) -> None:
        (name, added), metrics = self.bars[number], self.fontMetrics()
        inner = area.adjusted(PADDING, 0, -PADDING, 0)
        names = min(max(metrics.horizontalAdvance(one) for one, _ in self.bars), inner.width() // 2)
        figures = max(metrics.horizontalAdvance(_signed(one)) for _, one in self.bars)
        if self.has_cursor(number):
            draw_box(painter, area, edge=painter.pen().color())
        name = metrics.elidedText(name, Qt.TextElideMode.ElideRight, names + 1)
        if number:
            self._draw_bar(painter, inner.adjusted(names + 10, 0, -figures - 10, 0), added)
        else:
            font = painter.font()
            font.setBold(True)
            painter.setFont(font)
        painter.drawText(inner, LEADING, name)
        painter.drawText(inner, TRAILING, _signed(added))

    def _draw_bar(self, painter: QPainter, track: QRect, added: float) -> None:
        values, own = [0.0, *(one for _, one in self.bars[1:])], colours()
        scale = track.width() / (max(values) - min(values))
        zero = track.left() - min(values) * scale
        bar = QRectF(zero, track.top() + 4, added * scale, track.height() - 8).normalized()
        painter.fillRect(bar, own.good if added > 0 else own.accent)
        painter.fillRect(QRectF(round(zero), track.top(), 1, track.height()), own.muted)


def _name(feature: str) -> str:
    return _NAMES.get(feature) or feature.replace("_", " ").capitalize()


def _signed(value: float) -> str:
    return f"{value:+.2f}".replace("-", "−")
