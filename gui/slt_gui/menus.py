"""Every command on an open project, with its key."""

import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from slt.review.rows import Change
from slt_gui import paths
from slt_gui.commands import Command, Commands
from slt_gui.dialogs import SourceDialog, TermDialog
from slt_gui.editor import NUDGE_SECONDS
from slt_gui.settings_dialog import SettingsDialog

if TYPE_CHECKING:
    from slt_gui.workspace import Workspace

_Entries = list[Command | None]


class Menus(list[QMenu]):
    def __init__(self, page: "Workspace") -> None:
        self._page, self._session, self._project = page, page.session, page.session.project
        self.commands = Commands()
        contents = {
            "&Edit": self._edit_entries(),
            "&Segment": self._segment_entries(),
            "&Go": self._go_entries(),
            "&Inspector": [],
            "&Project": self._project_entries(),
        }
        for title, entries in contents.items():
            self.append(menu := QMenu(title, page))
            self.commands.fill(menu, entries)
            if not entries:
                menu.addActions(page.inspecting.panel.actions_for_menu())
        self.commands["approve"].setAutoRepeat(False)
        page.session.changed.connect(self._update)
        page.session.moved.connect(self._update)
        page.editor.target.textChanged.connect(self._update)
        self._update()

    def _edit_entries(self) -> _Entries:
        table, project = self._page.table, self._project
        replace = "Ctrl+Alt+F" if sys.platform == "darwin" else "Ctrl+H"  # There, ⌘H hides.
        return [
            Command("undo", "&Undo", "Ctrl+Z", partial(self._travel, project.undo)),
            Command("redo", "&Redo", "Ctrl+Shift+Z Ctrl+Y", partial(self._travel, project.redo)),
            None,
            Command("find", "&Find", "Ctrl+F", table.search.begin),
            Command("next match", "Find &next", "F3", table.find_next),
            Command("replace", "Find and re&place", replace, partial(table.search.begin, True)),
            Command("replace one", "Replace &here", "F4", partial(table.replace, False)),
            Command("replace all", "Replace &all", "Shift+F4", partial(table.replace, True)),
            None,
            Command("filter", "Use the next fi&lter", "Ctrl+L", table.next_filter),
            Command("sort", "&Sort by the next column", "Ctrl+Shift+L", table.sort_by_next_column),
            Command("all", "Show all se&gments", "Ctrl+Shift+A", table.search.clear),
        ]

    def _segment_entries(self) -> _Entries:
        project, on, step = self._project, self._on_segment, NUDGE_SECONDS
        return [
            Command("approve", "&Approve and advance", "Ctrl+Return Ctrl+Enter", self._approve),
            Command(
                "withdraw",
                "&Withdraw approval",
                "Ctrl+Shift+Return",
                on(project.approve, approved=False),
            ),
            None,
            Command("source", "Ret&ype the source…", "Shift+F2", self._retype),
            Command("again", "&Translate again", "Ctrl+R", self._translate_again),
            Command("machine", "&Use the machine’s translation", "Ctrl+U", on(project.use_machine)),
            None,
            Command("split", "&Split at the cursor", "Ctrl+K", self._split),
            Command("merge", "&Merge with the next", "Ctrl+J", on(project.merge)),
            None,
            Command("replay", "&Replay or stop", "F5", self._page.replay.toggle),
            Command("start earlier", "Start &earlier", "F6", on(project.nudge, start=-step)),
            Command("start later", "Start &later", "F7", on(project.nudge, start=step)),
            Command("end earlier", "E&nd earlier", "Shift+F6", on(project.nudge, end=-step)),
            Command("end later", "En&d later", "Shift+F7", on(project.nudge, end=step)),
        ]

    def _go_entries(self) -> _Entries:
        page = self._page
        return [
            Command("next", "&Next segment", "Alt+Down", partial(page.table.step, 1)),
            Command("previous", "&Previous segment", "Alt+Up", partial(page.table.step, -1)),
            Command("doubtful", "Next &doubtful", "F8", partial(self._doubtful, False)),
            Command(
                "doubtful back", "Previous d&oubtful", "Shift+F8", partial(self._doubtful, True)
            ),
            None,
            Command("editor", "To the &editor", "F2", page.editor.target.setFocus),
            Command("table", "To the &table", "Ctrl+G", page.table.view.setFocus),
        ]

    def _project_entries(self) -> _Entries:
        session = self._session
        forget = partial(session.edit, partial(self._project.set_references, None))
        return [
            Command("export", "&Export…", "Ctrl+E", self._export),
            None,
            Command("term", "Add a &term…", "Ctrl+T", self._add_term),
            Command(
                "again all",
                "Translate the &unapproved again",
                "Ctrl+Shift+R",
                session.translate_unapproved,
            ),
            None,
            Command("audio", "Choose &audio or video…", "Shift+F5", self._page.replay.choose),
            Command("reference", "Compare with a &reference…", "Ctrl+B", self._compare),
            Command("no reference", "Re&move the reference", "Ctrl+Shift+B", forget),
            None,
            Command("settings", "&Settings…", "Ctrl+,", self._settings),
        ]

    def _update(self) -> None:
        project, row, typed = self._project, self._session.row, self._session.typed is not None
        undone, redone = "Edit" if typed else project.undo_label, project.redo_label
        self.commands["undo"].setText(f"&Undo: {undone}" if undone else "&Undo")
        self.commands["redo"].setText(f"&Redo: {redone}" if redone else "&Redo")
        timed = ("replay", "start earlier", "start later", "end earlier", "end later")
        possible = dict.fromkeys(timed, row.start is not None and row.end is not None) | {
            "undo": bool(undone),
            "redo": bool(redone),
            "withdraw": row.approved,
            "merge": row.key != project.rows[-1].key,
        }
        for name, enabled in possible.items():
            self.commands[name].setEnabled(enabled)

    def _on_segment(self, edit: Callable[..., Change], **options: object) -> Callable[[], object]:
        return lambda: self._session.edit(partial(edit, self._session.key, **options))

    def _travel(self, step: Callable[[], Change]) -> None:
        """Undo or redo, and show where."""
        self._session.stop_translating()
        if change := self._session.edit(step):
            keys = [*change.changed, *change.added]
            if keys and not change.settings and self._session.key not in keys:
                self._page.table.reveal(keys[0])
            verb = "Undone" if step == self._project.undo else "Redone"
            self._page.note(f"{verb}: {change.label}")

    def _approve(self) -> None:
        if self._session.approve() and not self._page.table.step(1):
            self._page.note("That was the last segment shown.")

    def _doubtful(self, backwards: bool) -> None:
        if (key := self._project.next_doubtful(self._session.key, backwards)) is None:
            self._page.note("No other segment is doubtful.")
        else:
            self._page.table.reveal(key)

    def _split(self) -> None:
        self._on_segment(self._project.split, offset=self._page.editor.target.offset)()

    def _translate_again(self) -> None:
        key = self._session.key
        self._session.correct(key, lambda: self._project.translate_again([key])[0])

    def _retype(self) -> None:
        SourceDialog(self._page, self._session).open()

    def _add_term(self) -> None:
        boxes = self._page.editor.source, self._page.editor.target
        source, target = (box.textCursor().selectedText() for box in boxes)
        TermDialog(self._page, self._session, source, target).open()

    def _settings(self) -> None:
        SettingsDialog(self._page, self._session, self._page.preferences).open()

    def _export(self) -> None:
        from slt_gui.export_dialog import ExportDialog

        if self._session.save():
            ExportDialog(self._page, self._session).open()

    def _compare(self) -> None:
        title = "Choose a reference, or another system’s translation"
        if path := paths.ask_file(self._page, title, self._project.path.parent):
            self._session.compare_with(path)
