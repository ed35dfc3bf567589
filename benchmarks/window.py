"""How soon the review window appears, and the longest that each kind of work holds it up.

    python benchmarks/window.py INPUT -m MODEL [--segments 10000] [--project FILE]

The input is repeated up to the number of segments. The window is drawn off screen.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle, islice, pairwise
from pathlib import Path


def build(project: Path, speech: str, model: str, segments: int, scratch: Path) -> None:
    import slt
    from slt.review.project import Project

    heard = enumerate(islice(cycle(slt.read(speech)), segments))
    repeated = scratch / "repeated.jsonl"
    slt.write_lattices([replace(one, id=str(number)) for number, one in heard], repeated)
    list(Project.create(project, repeated, model))


def launch(project: str) -> None:
    """Run the real command, and leave as soon as the start page or the table is painted."""
    from PySide6.QtCore import QEvent, QObject
    from PySide6.QtWidgets import QApplication

    from slt_gui.launcher import main

    class Watcher(QObject):
        def eventFilter(self, watched: QObject, event: QEvent) -> bool:
            if event.type() == QEvent.Type.Paint and (not project or watched.inherits("QTextEdit")):
                os._exit(0)
            return False

    def watched_loop(application: QApplication) -> int:
        application.installEventFilter(Watcher(application))
        return loop()

    loop, QApplication.exec = QApplication.exec, watched_loop
    sys.argv[1:] = filter(None, [project])
    main()


def time_launch(name: str, project: Path | str) -> None:
    seconds = []
    for _ in range(3):
        began = time.perf_counter()
        subprocess.run([sys.executable, __file__, "--launch", str(project)], check=True)
        seconds.append(time.perf_counter() - began)
    print(f"{name:38}{statistics.median(seconds) * 1000:9.0f}")


def time_work(project: Path) -> None:
    import gc

    from PySide6.QtCore import QEventLoop, Qt, QTimer

    from slt_gui import columns
    from slt_gui.application import start
    from slt_gui.window import Window

    gc.set_threshold(100_000)  # as the command does
    start()
    window = Window()
    window.resize(1280, 720)
    window.show()

    def idle() -> bool:
        page = window.workspace
        return not (window.opener.worker.busy or (page and page.session.busy))

    def once(act: Callable[[], object], done: Callable[[], object]) -> tuple[float, float]:
        """The time until it is done and painted, and the longest gap between turns of the loop."""
        loop, beat, beats = QEventLoop(), QTimer(interval=1), [time.perf_counter()]

        def turn() -> None:
            beats.append(time.perf_counter())
            if len(beats) == 2:
                act()
            elif len(beats) > 3 and done():
                loop.quit()

        beat.timeout.connect(turn)
        beat.start()
        loop.exec()
        beat.stop()
        return beats[-1] - beats[1], max(later - earlier for earlier, later in pairwise(beats))

    def measure(name: str, act: Callable[[], object], times: int = 1, done=idle) -> None:
        totals, gaps = zip(*(once(act, done) for _ in range(times)), strict=True)
        print(f"{name:38}{statistics.median(totals) * 1000:9.0f}{max(gaps) * 1000:9.0f}")

    measure("load the code, behind the start page", partial(window.opener.offer, None))
    measure(
        "open the project", partial(window.opener.offer, project), done=lambda: window.workspace
    )
    measure("load the model", lambda: None)
    page = window.workspace
    session, table, commands = page.session, page.table, page.menus.commands
    bar = table.view.verticalScrollBar()

    def correct() -> None:
        table.step(1)
        page.inspecting.panel.word_chosen.emit(
            session.key, 0, session.project.rows[0].source.split()[0]
        )

    def add_term() -> None:
        session.edit(partial(session.project.add_term, session.row.source.split()[0], "term"))
        session.translate_unapproved()

    def replace_all() -> None:
        table.search.begin(replacing=True)
        table.search.replacement.setText("E")
        table.replace(every=True)

    def sort() -> None:
        table.view.horizontalHeader().setSortIndicator(columns.SOURCE, Qt.SortOrder.AscendingOrder)

    measure("scroll a page", lambda: bar.setValue(bar.value() + bar.pageStep()), 100)
    measure("go to the next segment", commands["next"].trigger, 30)
    measure("correct a word, translate, inspect", correct, 30)
    measure("type a character", partial(page.editor.target.insertPlainText, "a"), 30)
    measure("approve and advance", commands["approve"].trigger, 30)
    measure("merge", commands["merge"].trigger, 5)
    measure("undo", commands["undo"].trigger, 5)
    measure("add a term, translate all again", add_term)
    export = partial(session.project.export, project.with_suffix(".txt"))
    measure("export text", partial(session.export, lambda: str(export())))
    measure("sort", sort)
    measure("search", lambda: (table.search.query.setText("e"), table.search.settle()))
    measure("replace in nearly every segment", replace_all)
    measure("undo that", commands["undo"].trigger)
    window.close()


def main() -> None:
    if sys.argv[1:2] == ["--launch"]:
        launch(sys.argv[2])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input")
    parser.add_argument("-m", "--model", required=True)
    parser.add_argument("--segments", type=int, default=10_000)
    parser.add_argument("--project", type=Path, help="keep the project here, for the next run")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            QT_QPA_PLATFORM="offscreen",
            QT_LOGGING_RULES="default.warning=false",
            XDG_CONFIG_HOME=folder,
        )
        original = given.project or Path(folder, "original.sltreview")
        if not original.exists():
            build(original, given.input, given.model, given.segments, Path(folder))
        project = Path(shutil.copy(original, Path(folder, "copy.sltreview")))
        print(f"{'milliseconds':38}{'median':>9}{'blocked':>9}")
        time_launch("slt-gui, to the start page", "")
        time_launch("slt-gui PROJECT, to the table", project)
        time_work(project)


if __name__ == "__main__":
    main()
