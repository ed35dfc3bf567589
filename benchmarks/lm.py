"""Time the estimation of an n-gram model, from tokenised text to files on disk, beside lmplz.

    python benchmarks/lm.py --lmplz MOSES/bin/lmplz TEXT...

Each program writes what it is used for: lmplz an ARPA file, slt the arrays that its decoder maps.
`whole process` includes starting Python and loading Numba, which a training run pays only once.
"""

import argparse
import multiprocessing
import os
import resource
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from slt.core.files import read_blocks
from slt.lm.corpus import encode_text
from slt.lm.estimate import estimate


def run_slt(text, order, prune):
    """Wall seconds, CPU seconds and peak kilobytes, once the kernels are loaded."""
    estimate(*encode_text(["a b"]), order, quiet=True)
    wall, cpu = time.perf_counter(), time.process_time()
    model = estimate(*encode_text(read_blocks(text)), order, prune)
    for name, array in model.store().arrays.items():
        np.save(text.with_name(name), array)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.perf_counter() - wall, time.process_time() - cpu, peak


def time_slt(text, order, prune):
    """The figures of `run_slt` in a new process, and the wall seconds of all of that process."""
    start = time.perf_counter()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        figures = pool.submit(run_slt, text, order, prune).result()
    return *figures, time.perf_counter() - start


def time_lmplz(program, memory, text, order, prune):
    command = [program, "-o", order, "-S", memory, "-T", text.parent, "--text", text]
    command += ["--arpa", text.with_name("lm.arpa"), "--skip_symbols", "--prune", *prune]
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"lmplz failed; run it to see why: {' '.join(process.args)}")
    wall = time.perf_counter() - start
    return wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, wall


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("texts", nargs="+", type=Path, help="a sentence on each line")
    parser.add_argument("--lmplz", required=True, type=Path)
    parser.add_argument("--lmplz-memory", default="1G", help="its -S option")
    parser.add_argument("--order", type=int, default=5)
    parser.add_argument("--prune", type=int, nargs="+", default=[0, 0, 1])
    parser.add_argument("--runs", type=int, default=3, help="the fastest of them counts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder) / "text"
        with text.open("w", encoding="utf-8") as file:
            for path in options.texts:
                file.writelines(read_blocks(path))
        job = text, options.order, options.prune
        runs = [
            (time_slt(*job), time_lmplz(options.lmplz, options.lmplz_memory, *job))
            for _ in range(options.runs)
        ]
    ours, theirs = np.min(runs, axis=0) / [1, 1, 1024, 1]
    print(f"{'':20}{'slt':>9}{'lmplz':>9}{'lmplz/slt':>11}")
    names = "wall s", "CPU s", "peak MB", "whole process, s"
    for name, our, their in zip(names, ours, theirs, strict=True):
        print(f"{name:20}{our:9.2f}{their:9.2f}{their / our:11.2f}")


if __name__ == "__main__":
    main()
