"""Ties the player to the project's recording and the current segment."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from slt.core.errors import SltError
from slt.review.rows import Change
from slt_gui import paths
from slt_gui.playback import Player
from slt_gui.session import Session


class Replay(QObject):
    has_video = Signal(bool)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._loaded: Path | None = None
        self.player = Player()
        self.player.failed.connect(session.noted)
        session.moved.connect(self.player.stop)
        session.changed.connect(self._follow)

    def choose(self) -> None:
        near = self._session.project.path.parent
        if path := paths.ask_file(self.player.window(), "Choose the audio or video", near):
            self.use(path)

    def use(self, path: Path) -> None:
        project = self._session.project
        self._session.edit(
            lambda: project.change_settings(
                replace(project.settings, audio=str(path)), "Choose audio"
            )
        )

    def toggle(self) -> None:
        session = self._session
        session.save()
        row = session.row
        if self.player.is_playing():
            self.player.stop()
        elif row.start is None or row.end is None:
            session.noted.emit("This segment has no times, so it cannot be replayed.")
        elif not session.project.settings.audio:
            self.choose()
            if session.project.settings.audio:
                self.toggle()
        elif path := self.check():
            self._load(path)
            self.player.play(row.start, row.end, row.text)

    def check(self) -> Path | None:
        """The recording. If it has gone, the user is told."""
        try:
            return self._session.project.audio_path()
        except SltError as error:
            self._session.failed.emit("The recording cannot be played.", error)
            return None

    def _load(self, path: Path) -> None:
        """Not before the first replay, since Qt's codecs are slow to load."""
        if path != self._loaded:
            self._loaded, first = path, self.player.media is None
            self.player.show()
            self.player.open(path)
            if first and self.player.media:
                self.player.media.hasVideoChanged.connect(self.has_video)

    def _follow(self, change: Change) -> None:
        if change.settings:
            self.player.stop()
            self._loaded = None
