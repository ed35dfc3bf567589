"""Peak memory of `slt translate` as its input grows.

    python -m benchmarks.streaming [--output-format NAME] [--segments N...] [--distinct N]

The model is the tests' tiny one, so that nothing but the streaming takes memory. By default
each segment has an unknown word of its own, which fills every cache.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.tiny import write_model

LETTERS = str.maketrans("0123456789", "bcdfghjklm")


def segment(number, distinct):
    word = f"za{number % distinct}".translate(LETTERS) if distinct else "grande"
    return f"la casa es {word}\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--output-format", default="text")
    parser.add_argument("--segments", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--distinct", type=int, default=sys.maxsize, help="unknown words")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model, text = write_model(Path(folder) / "model"), Path(folder) / "input.txt"
        command = [sys.executable, "-m", "slt", "translate", text, "-m", model]
        command += ["--output-format", given.output_format]
        for count in (1, *given.segments):  # The first compiles the kernels.
            with text.open("w", encoding="utf-8") as file:
                file.writelines(segment(number, given.distinct) for number in range(count))
            child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            if status:
                sys.exit(f"slt translate failed on {count:,} segments")
            peak, seconds = usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime
            print(f"{count:>9,} segments: {peak:4.0f} MB, {seconds:5.1f} CPU seconds", flush=True)


if __name__ == "__main__":
    main()
