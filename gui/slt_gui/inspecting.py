"""Keeps the inspector on the current segment, and carries out what is chosen in it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject

from slt.review.inspection import Alternative
from slt.review.rows import Change
from slt_gui.inspector.panel import Inspector
from slt_gui.messages import explain
from slt_gui.session import Session
from slt_gui.worker import Job, Worker


class Inspecting(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._project = session, session.project
        self._asked: dict[str, Job] = {}
        panel = self.panel = Inspector()
        panel.word_chosen.connect(self._choose_word)
        panel.source_chosen.connect(self._choose_source)
        panel.translation_chosen.connect(self._use_translation)
        panel.phrase_chosen.connect(self._use_phrase)
        panel.alternatives_wanted.connect(self._find_alternatives)
        panel.phrase_options_wanted.connect(self._find_options)
        session.moved.connect(self.refresh)
        session.changed.connect(self._follow)

    def refresh(self) -> None:
        work = partial(self._project.inspect, self._session.key)
        self._ask("inspection", self._session.looking, work, self.panel.show_inspection)

    def _follow(self, change: Change) -> None:
        if change.settings or self._session.key in change.changed:
            self.refresh()

    def _ask(
        self, name: str, worker: Worker, work: Callable[[], Any], show: Callable[[Any], None]
    ) -> None:
        """Only the latest question of each name is answered."""
        if earlier := self._asked.get(name):
            earlier.cancelled = True
        self._asked[name] = worker.submit(Job("", work, show, self._fail))

    def _fail(self, error: Exception) -> None:
        self._session.noted.emit(explain(error))

    def _find_alternatives(self, key: int) -> None:
        work, show = partial(self._project.alternatives, key), self.panel.show_alternatives
        self._ask("alternatives", self._session.quick, work, partial(show, key))

    def _find_options(self, key: int, phrase: int) -> None:
        work = partial(self._project.phrase_options, key, phrase)
        show = partial(self.panel.show_phrase_options, key, phrase)
        self._ask("options", self._session.quick, work, show)

    def _choose_word(self, key: int, slot: int, text: str) -> None:
        self._session.correct(key, partial(self._project.choose_word, key, slot, text))

    def _choose_source(self, key: int, text: str | None) -> None:
        self._session.correct(key, partial(self._project.set_source, key, text))

    def _use_translation(self, key: int, alternative: Alternative) -> None:
        self._session.edit(partial(self._project.use_translation, key, alternative))

    def _use_phrase(self, key: int, phrase: int, text: str) -> None:
        self._session.edit(partial(self._project.use_phrase, key, phrase, text))
