"""Works the real window by keys and clicks."""

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox

from slt_gui.columns import TRANSLATION
from slt_gui.window import Window

_PATIENCE_MS = 180_000  # The first test may have to compile the kernels.


class User:
    def __init__(self, qtbot):
        self._qtbot = qtbot
        self.start()

    def start(self):
        self.window = Window()
        self.window.show()
        self.settle()

    def leave(self):
        for dialog in self._dialogs():
            dialog.reject()
        assert self.window.close()
        self.window.deleteLater()

    @property
    def page(self):
        return self.window.workspace

    @property
    def project(self):
        return self.page.session.project

    @property
    def dialog(self):
        (one,) = self._dialogs()
        return one

    def _dialogs(self):
        return [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]

    def settle(self):
        def idle():
            return not (self.window.opener.worker.busy or (self.page and self.page.session.busy))

        self._qtbot.waitUntil(idle, timeout=_PATIENCE_MS)
        if not self._dialogs():
            self.window.activateWindow()
            self._qtbot.waitUntil(self.window.isActiveWindow)

    def open(self, path):
        """By dropping it on the window."""
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path)])
        how = (
            Qt.DropAction.CopyAction,
            data,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
        self.window.dropEvent(QDropEvent(QPointF(), *how))
        self.settle()

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))
            self.settle()

    def type(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)

    def click(self, button):
        QTest.mouseClick(button, Qt.MouseButton.LeftButton)
        self.settle()

    def column(self, number=TRANSLATION):
        model = self.page.table.model
        return [model.index(row, number).data() for row in range(model.rowCount())]

    def message(self):
        """Read the message, which must be plain text, and dismiss it."""
        box = self.dialog
        assert isinstance(box, QMessageBox) and box.textFormat() == Qt.TextFormat.PlainText
        text = box.text()
        box.accept()
        self.settle()
        return text
