"""Starting Qt and showing the window."""

import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QMessageLogContext, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from slt.asr_nbest.source import ReadOptions
from slt_gui.messages import show_error
from slt_gui.window import Window

# Qt needs Python's lock for each cell that it paints. At the usual 5 ms a turn, a busy worker
# would stretch one repaint to seconds.
_SWITCH_SECONDS = 0.0001
_CLEANING_SECONDS = 5  # for a translation that was cut short to remove its draft


def start() -> QApplication:
    qInstallMessageHandler(_explain_failure)
    application = QApplication(["slt"])
    qInstallMessageHandler(None)
    application.setApplicationName("slt")
    if sys.platform != "darwin":
        application.setStyle("Fusion")  # It follows a palette in every widget.
    sys.setswitchinterval(_SWITCH_SECONDS)
    return application


def run(file: Path | None, model: Path | None, reading: ReadOptions | None = None) -> int:
    application = start()
    window = Window()
    sys.excepthook = lambda kind, error, trace: show_error(window, "That did not work.", error)
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: QTimer.singleShot(0, window.close))
    # Python sees a signal only while it runs, and Qt's loop is not Python.
    pulse = QTimer(window, interval=250)
    pulse.timeout.connect(lambda: None)
    pulse.start()
    window.show()
    QTimer.singleShot(0, lambda: window.opener.offer(file, model, reading))
    status = application.exec()
    window.opener.worker.wait(_CLEANING_SECONDS)
    return status


def _explain_failure(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
    """Qt aborts if it cannot reach a display. Its warnings before that name the cause."""
    if kind == QtMsgType.QtFatalMsg:
        remedy = "check DISPLAY, and that the libraries named above are installed"
        print(f"slt: the review window cannot use the display; {remedy}", file=sys.stderr)
        os._exit(1)
    print(message, file=sys.stderr)
