"""Replays a stretch of the recording, with its subtitle."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QCloseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QToolButton, QWidget

from slt.core.files import FilePath

if TYPE_CHECKING:
    from PySide6.QtMultimedia import QMediaPlayer, QVideoFrame

_NO_EXTRA = (
    'Playback needs the playback extra: in slt\'s source folder, run pip install ".[playback]"'
)
_NO_DEVICE = "No sound device was found, so replay is silent. Connect one and replay again."


class Player(QWidget):
    """A line of controls, under a picture if the recording has one. Times are in seconds.

    Whatever goes wrong is shown in place of the subtitle and sent by `failed`; nothing raises.
    """

    failed = Signal(str)
    started = Signal(float)
    stopped = Signal(float)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName("Playback")
        self.media: QMediaPlayer | None = None
        self._path: Path | None = None
        self._problem = "No audio or video is open."
        self._start, self._end, self._text = 0.0, 0.0, ""
        self._waiting = self._playing = self._told_of_silence = False
        self._finish = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._finish.timeout.connect(self._watch)

        self.picture = _Picture()
        self.button = QToolButton(autoRaise=True)
        self.button.clicked.connect(self._toggle)
        self.clock = QLabel()
        self.subtitle = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.subtitle.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.subtitle.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        grid = QGridLayout(self)
        grid.setContentsMargins(4, 2, 8, 2)
        grid.addWidget(self.picture, 0, 0, 1, 3)
        for column, widget in enumerate([self.button, self.subtitle, self.clock]):
            grid.addWidget(widget, 1, column)
        grid.setColumnStretch(1, 1)
        self.picture.hide()
        self._show_state()

    @staticmethod
    def available() -> bool:
        """Whether the extra is installed. Its system libraries are first tried by `open`."""
        return find_spec("PySide6.QtMultimedia") is not None

    def is_playing(self) -> bool:
        return self._playing or self._waiting

    def open(self, path: FilePath) -> None:
        """Begin to load a recording, in place of the last."""
        self.stop()
        self._path, self._problem, self._end = Path(path).absolute(), "", 0.0
        self.picture.hide()
        self.clock.clear()
        self.subtitle.setText(self._path.name)
        if self.media:
            self.media.setSource(QUrl())
        if not self.available():
            self._give_up(_NO_EXTRA)
        elif self._file_is_there() and (media := self.media or self._create_media()):
            media.setSource(QUrl.fromLocalFile(self._path))
        self._show_state()

    def play(self, start: float, end: float, subtitle: str = "") -> None:
        """Play from `start` to `end`, as soon as the recording has loaded."""
        self.stop()
        if self._problem:
            self._tell(self._problem)
        elif self._file_is_there():
            self._start, self._end, self._text, self._waiting = start, end, subtitle, True
            self._begin_if_loaded()
        self._show_state()

    def stop(self) -> None:
        was_playing, self._playing, self._waiting = self._playing, False, False
        self._finish.stop()
        if self.media and was_playing:
            position = self.media.position()
            self.media.pause()
            self.stopped.emit(position / 1000)
        self._show_state()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.stop()
        super().closeEvent(event)

    def _file_is_there(self) -> bool:
        try:
            if self._path and self._path.is_file():
                return True
            cause = "it was moved or deleted. Open it from its new place"
        except OSError as error:
            cause = str(error.strerror)
        self._give_up(f"Cannot find {self._path}: {cause}.")
        return False

    def _create_media(self) -> "QMediaPlayer | None":
        try:
            from PySide6.QtMultimedia import QAudioOutput, QMediaPlayer, QVideoSink
        except ImportError as error:
            self._give_up(f"Playback needs a system library that is not installed: {error}")
            return None
        media = QMediaPlayer(self)
        if not media.isAvailable():
            self._give_up("Playback could not load its codecs. Install the playback extra again.")
            return None
        media.setAudioOutput(QAudioOutput(media))
        sink = QVideoSink(media)
        media.setVideoSink(sink)
        sink.videoFrameChanged.connect(self.picture.show_frame)
        media.hasVideoChanged.connect(self.picture.setVisible)
        # Queued, as the player ignores a seek made while it announces a change of status.
        media.mediaStatusChanged.connect(self._status_changed, Qt.ConnectionType.QueuedConnection)
        media.positionChanged.connect(self._watch)
        media.errorOccurred.connect(self._unplayable)
        self.media = media
        return media

    def _status_changed(self) -> None:
        assert self.media
        if self.media.mediaStatus() == self.media.MediaStatus.EndOfMedia and self._playing:
            self.stop()
        self._begin_if_loaded()

    def _begin_if_loaded(self) -> None:
        media = self.media
        if not (media and self._waiting) or media.mediaStatus() == media.MediaStatus.LoadingMedia:
            return
        self._waiting = False
        if 0 < media.duration() <= self._start * 1000:
            start, length = _clock(self._start), _clock(media.duration() / 1000)
            self._tell(f"The segment starts at {start}, but the recording ends at {length}.")
        else:
            self._find_sound_device(media)
            self.subtitle.setText(self._text)
            media.setPosition(round(self._start * 1000))
            self._playing = True
            media.play()
            self.started.emit(media.position() / 1000)
            self._watch()
        self._show_state()

    def _find_sound_device(self, media: "QMediaPlayer") -> None:
        """Looked for at each replay, since headphones come and go."""
        from PySide6.QtMultimedia import QMediaDevices

        device = QMediaDevices.defaultAudioOutput()
        media.audioOutput().setDevice(device)
        if device.isNull() and not self._told_of_silence:
            self.failed.emit(_NO_DEVICE)
        self._told_of_silence = device.isNull()

    def _watch(self) -> None:
        """Positions are reported too seldom to stop by, so a timer covers the last stretch."""
        if not (self.media and self._playing):
            return
        position = self.media.position()
        self.clock.setText(_clock(position / 1000) + " (no sound)" * self._told_of_silence)
        if (left := round(self._end * 1000) - position) > 0:
            self._finish.start(min(left, 1000))
        else:
            self.stop()

    def _unplayable(self, _error: object, cause: str) -> None:
        self._give_up(f"Cannot play {self._path} ({cause}). Choose an audio or video file.")

    def _give_up(self, problem: str) -> None:
        self._problem = problem
        self.stop()
        self._tell(problem)

    def _tell(self, message: str) -> None:
        self.subtitle.setText(message)
        self.failed.emit(message)

    def _toggle(self) -> None:
        if self.is_playing():
            self.stop()
        else:
            self.play(self._start, self._end, self._text)

    def _show_state(self) -> None:
        playing = self.is_playing()
        self.button.setText("■" if playing else "►")  # Qt's icons are black in a dark theme.
        name = "Stop" if playing else "Play again"
        self.button.setAccessibleName(name)
        self.button.setToolTip(name)
        self.button.setEnabled(self._end > 0 and not self._problem)


class _Picture(QWidget):
    """Draws frames itself: Qt's video widget is a native window, which needs a graphics driver."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Video")
        self.setMinimumSize(160, 90)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._frame: QVideoFrame | None = None

    def sizeHint(self) -> QSize:
        return QSize(320, 180)

    def show_frame(self, frame: "QVideoFrame") -> None:
        self._frame = frame
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)
            if self._frame and not (image := self._frame.toImage()).isNull():
                area = image.rect()
                area.setSize(area.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio))
                area.moveCenter(self.rect().center())
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(area, image)


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
