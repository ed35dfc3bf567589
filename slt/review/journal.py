"""The rows and settings of an open project, and the history of edits to them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter, itemgetter
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from msgspec.structs import replace

from slt.core.document import Flag
from slt.core.errors import SltError
from slt.core.files import FilePath
from slt.review.rows import Change, Row
from slt.review.settings import Settings
from slt.review.store import NewParts, Store, encode
from slt.subtitles.limits import Limits

_Step = tuple[int, list[Row], list[Row], str | None]
"""Its number, the rows that go, those that come, and any other settings."""


def with_speed_flag(row: Row, limits: Limits) -> Row:
    fast = (row.speed or 0.0) > limits.reading_speed + 1e-9
    same = fast == (Flag.TOO_FAST in row.flags)
    return row if same else replace(row, flags=row.flags ^ {Flag.TOO_FAST})


class Journal:
    """An edit is made of steps, each of which puts some rows in the place of others.

    Memory changes only after the disk has, so an edit that fails leaves all as it was.
    """

    rows: Sequence[Row]
    """In the order of the recording. An edit replaces this list, and leaves the old one whole."""
    settings: Settings
    _by_key: dict[int, Row]
    _places: dict[int, int]

    def __init__(self, path: FilePath) -> None:
        self.path = Path(path).absolute()
        self._store = store = Store(self.path)
        try:
            with store.guarded():
                self.source_language, self.target_language = json.loads(store.fact("languages"))
                self.inputs: list[str] = json.loads(store.fact("inputs"))
                self.settings = Settings.from_json(store.fact("settings"))
                self._done = int(store.fact("done"))  # how many edits are in force
                sql = "SELECT group_concat(json_array(number, label)) FROM edits"
                edits = sorted(store.gathered(list[tuple[int, str]], sql))
                self._labels = [label for _, label in edits]
                self._show({row.key: row for row in store.rows()})
                if not (self.rows and 0 <= self._done <= len(edits)):
                    raise ValueError("rows or edits are missing")
        except BaseException:
            store.close()
            raise
        self._group: object = None  # that of the last edit, if further steps may join it

    def close(self) -> None:
        """Let others open the project. There is nothing left to save."""
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def protect(self, path: FilePath) -> None:
        """Count a file among the `inputs`, which no export replaces."""
        with self._store.transaction():
            inputs = list(dict.fromkeys([*self.inputs, str(Path(path).absolute())]))
            self._store.put(NewParts(), inputs=json.dumps(inputs))
            self.inputs = inputs

    def __contains__(self, key: int) -> bool:
        return key in self._by_key

    def row(self, key: int) -> Row:
        if (row := self._by_key.get(key)) is None:
            raise SltError("that segment is no longer in the project")
        return row

    def index(self, key: int) -> int:
        """The row's place in `rows`."""
        return self._places[self.row(key).key]

    @property
    def undo_label(self) -> str | None:
        """What `undo` would take back, such as `Split`; None if there is nothing."""
        return self._labels[self._done - 1] if self._done else None

    @property
    def redo_label(self) -> str | None:
        return self._labels[self._done] if self._done < len(self._labels) else None

    def undo(self) -> Change:
        """The history outlasts closing the project."""
        return self._travel(self._done, forward=False) if self.undo_label else Change()

    def redo(self) -> Change:
        return self._travel(self._done + 1, forward=True) if self.redo_label else Change()

    def _travel(self, edit: int, forward: bool) -> Change:
        goal: dict[int, Row | None] = {}
        settings, done = self.settings, edit - (not forward)
        here, there = ("old", "new") if forward else ("new", "old")
        columns = f"number, {here}_rows, {there}_rows, json_quote({there}_settings)"
        sql = f"SELECT group_concat(printf('[%d,%s,%s,%s]', {columns})) FROM steps WHERE edit = ?"
        with self._store.transaction():
            steps = self._store.gathered(list[_Step], sql, edit)
            for _, gone, come, text in sorted(steps, key=itemgetter(0), reverse=not forward):
                goal |= dict.fromkeys(row.key for row in gone)
                goal |= {row.key: row for row in come}
                settings = Settings.from_json(text) if text else settings
            by_key = self._write(goal, settings, done, NewParts())
        self._done, self._group = done, None
        return self._arrive(self._labels[edit - 1], goal, by_key, settings)

    def _commit(
        self,
        label: str,
        rows: Iterable[Row] = (),
        *,
        removed: Iterable[int] = (),
        settings: Settings | None = None,
        parts: NewParts | None = None,
        group: object = None,
    ) -> Change:
        """Steps of one `group` that follow one another are undone together."""
        settings, old = settings or self.settings, self._by_key
        flagged = (with_speed_flag(row, settings.limits) for row in rows)
        new = [row for row in flagged if row != old.get(row.key)]
        goal: dict[int, Row | None] = {**dict.fromkeys(removed), **{row.key: row for row in new}}
        if not goal and settings == self.settings:
            return Change()
        joins = group is not None and group == self._group
        edit = self._done + (not joins)
        texts = [
            None if settings == self.settings else s.to_json() for s in (self.settings, settings)
        ]
        step = edit, *texts, encode([old[key] for key in goal if key in old]), encode(new)
        with self._store.transaction() as database:
            if not joins:
                database.execute("DELETE FROM edits WHERE number >= ?", (edit,))
                database.execute("DELETE FROM steps WHERE edit >= ?", (edit,))
                database.execute("INSERT INTO edits VALUES (?, ?)", (edit, label))
            database.execute("INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?)", step)
            by_key = self._write(goal, settings, edit, parts or NewParts())
        if not joins:
            self._labels[self._done :] = [label]
        self._done, self._group = edit, group
        return self._arrive(label, goal, by_key, settings)

    def _write(
        self, goal: Mapping[int, Row | None], settings: Settings, done: int, parts: NewParts
    ) -> dict[int, Row]:
        """Gives all the rows as they now stand on the disk."""
        by_key: dict[int, Any] = {**self._by_key, **goal}
        for key in [key for key, row in goal.items() if row is None]:
            del by_key[key]
        self._store.put_rows(by_key, goal)
        facts = {} if settings == self.settings else {"settings": settings.to_json()}
        self._store.put(parts, done=str(done), **facts)
        return by_key

    def _arrive(
        self, label: str, goal: Mapping[int, Row | None], by_key: dict[int, Row], settings: Settings
    ) -> Change:
        old, other_settings = self._by_key, settings != self.settings
        self.settings = settings
        if all(row and key in old and row.order == old[key].order for key, row in goal.items()):
            # No row has come, gone or moved. The keys of `_places` are in the rows' order.
            self._by_key, self.rows = by_key, list(map(by_key.__getitem__, self._places))
            changed = sorted(goal, key=self._places.__getitem__)
            return Change(label, changed, [], [], other_settings)
        self._show(by_key)
        kept = sorted((key for key, row in goal.items() if row), key=self._places.__getitem__)
        changed, added = ([key for key in kept if (key in old) == was] for was in (True, False))
        removed = [key for key, row in goal.items() if row is None]
        return Change(label, changed, added, removed, other_settings)

    def _show(self, by_key: dict[int, Row]) -> None:
        self._by_key, self.rows = by_key, sorted(by_key.values(), key=attrgetter("order"))
        self._places = {row.key: place for place, row in enumerate(self.rows)}
