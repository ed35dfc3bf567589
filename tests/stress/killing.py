"""Saves a model again and again in child processes, each stopped one step later than the last.

Run as `python -m tests.stress.killing FOLDER START SIGNAL`, since a test process has threads and
must not fork. A step is anything that changes the file system.
"""

import os
import shutil
import signal
import sys
from itertools import count
from pathlib import Path

import filelock  # noqa: F401 (the children would each import it)
import numpy as np

from slt.core.stored import Stored
from slt.model import folder

_STEPS = {"os.mkdir", "os.rename", "os.remove", "os.rmdir"}


def save(model, value):
    part = Stored({"value": value}, {"values": np.full(3, value)})
    folder.write_components(model, {"one": part, "two": part}, {})


def values_in(model):
    if not (model / folder.MANIFEST).exists():
        return []
    entries = folder.read_manifest(model)["components"].values()
    return [int(folder.read_component(model, one).arrays["values"][0]) for one in entries]


def is_stopped_saving(model, step, number):
    if child := os.fork():
        return os.waitpid(child, 0)[1] != 0
    steps = count()

    def hook(event, arguments):
        is_step = event in _STEPS or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if is_step and "verified" not in str(arguments[0]) and next(steps) == step:
            os.kill(os.getpid(), number)

    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.addaudithook(hook)
        save(model, 2)
        os._exit(0)
    finally:
        os._exit(1)


def main(root, start, number):
    os.fsync = lambda _: None  # It is slow, and only a power cut could tell.
    for step in count():
        model = root / str(step) / "model"
        if start == "empty":
            model.mkdir(parents=True)
        elif start == "model":
            save(model, 1)
        before = values_in(model)
        if not is_stopped_saving(model, step, number):
            assert values_in(model) == [2, 2]
            break
        assert values_in(model) in (before, [2, 2]), step
        save(model, 3)
        assert values_in(model) == [3, 3], step
        assert len(list(model.glob("[!.]*"))) == 3, step
        assert len(list(model.parent.rglob("*.npy"))) == 2, step
        shutil.rmtree(model.parent)
    return step


if __name__ == "__main__":
    print(main(Path(sys.argv[1]), sys.argv[2], signal.Signals[sys.argv[3]]))
