"""How long a reviewer waits, in a project of many segments.

python benchmarks/review.py MODEL RECOGNISER_FILE [--segments 10000]

The file's segments are repeated up to that number. Each line gives the median and the worst wall
time of a call, and the worst of its processor times, which other programs do not disturb.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

from msgspec import structs

from slt.core.errors import SltError
from slt.review.project import Project
from slt.review.rows import Row
from slt.review.store import Store

TIMES: dict[str, list[tuple[float, float]]] = defaultdict(list)


def timed(name: str, call: Callable[..., Any], *arguments: Any) -> Any:
    wall, processor = time.perf_counter(), time.thread_time()
    result = call(*arguments)
    TIMES[name].append((time.perf_counter() - wall, time.thread_time() - processor))
    return result


def enlarge(path: Path, segments: int) -> None:
    """The copies share their lattices, which opening does not read."""
    store = Store(path)
    rows: list[Row] = list(islice(cycle(store.rows()), segments))
    with store.transaction():
        copies = {n: structs.replace(row, key=n, order=f"{n:09}") for n, row in enumerate(rows)}
        store.put_rows(copies, copies)
    store.close()


def one_segment(project: Project, key: int) -> None:
    seen = timed("inspect", project.inspect, key)
    timed("reading speed and lines", project.reading, key)
    timed("next doubtful", project.next_doubtful, key)
    timed("worker: k-best", project.alternatives, key)
    if seen.phrases:
        timed("worker: phrase options", project.phrase_options, key, len(seen.phrases) // 2)
    slot = max(range(len(seen.slots)), key=lambda n: len(seen.slots[n].words))
    job = project.choose_word(key, slot, seen.slots[slot].words[-1].text)
    timed("apply", project.apply, timed("worker: choose a word", job.run))
    timed("set text", project.set_text, key, seen.row.text + " x")
    timed("undo", project.undo)
    try:
        timed("split", project.split, key)
    except SltError:  # It has one word.
        return
    timed("merge", project.merge, key)


def all_segments(project: Project, folder: Path) -> None:
    limits = replace(project.settings.limits, reading_speed=12)
    timed("find", project.find, "the")
    timed("replace in all", project.replace, "e", "E")
    timed("undo of that", project.undo)
    timed("set references", project.set_references, [row.text for row in project.rows])
    timed("change limits", project.change_settings, replace(project.settings, limits=limits))
    timed("approve all", project.approve, [row.key for row in project.rows])
    project.undo()
    timed("add term", project.add_term, "house", "Hütte")
    for job in timed("plan translating again", project.translate_again)[:40]:
        timed("apply", project.apply, timed("worker: a job of translating again", job.run))
    timed("worker: export text", project.export, folder / "out.txt")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("recording")
    parser.add_argument("--segments", type=int, default=10_000)
    options = parser.parse_args()
    timed("start Python and import", subprocess.run, [sys.executable, "-c", _IMPORT])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "benchmark.sltreview"
        timed("worker: create", list, Project.create(path, options.recording, options.model))
        enlarge(path, options.segments)
        with timed("open", Project, path) as project:
            timed("worker: warm up", project.warm_up)
            for row in random.Random(0).sample(project.rows, min(60, len(project.rows))):
                one_segment(project, row.key)
            all_segments(project, Path(folder))
    print(f"{'milliseconds':36}{'median':>9}{'worst':>9}{'processor':>11}")
    for name, times in TIMES.items():
        walls, processors = (
            [1000 * time for time in column] for column in zip(*times, strict=True)
        )
        print(f"{name:36}{median(walls):9.1f}{max(walls):9.1f}{max(processors):11.1f}")


_IMPORT = "import slt.review.project"

if __name__ == "__main__":
    main()
