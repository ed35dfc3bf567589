"""Compare a combination of recognisers with each one alone: word error rate, and BLEU.

    python benchmarks/combining.py FOLDER [--model MODEL]

FOLDER has a line for each segment in `asr.NAME.en` for each recogniser, in `ref.en` and, for BLEU,
in `ref.de`. Word error rate is of bare text. BLEU is given with case and marks, and bare.
"""

import argparse
import time
from pathlib import Path

import slt
from slt.core.files import read_lines
from slt.core.text import bare
from slt.evaluation.metrics import METRICS, References
from slt.lattices.combination import combine
from slt.lattices.oracle import oracle_path
from slt.lattices.paths import best_path


def error_rate(lattices, references):
    edits = sum(oracle_path(*pair).edits for pair in zip(lattices, references, strict=True))
    return 100 * edits / sum(len(bare(line)) for line in references)


def best_paths(lattices):
    return [lattice.along(best_path(lattice)) for lattice in lattices]


def bleu(texts, references):
    metric = METRICS["bleu"]
    return metric.score(References(metric, [[line] for line in references]).of_texts(texts).sum(0))


def bared(lines):
    return [" ".join(bare(line)) for line in lines]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", type=Path, help="an English-German model folder")
    arguments = parser.parse_args()
    inputs = {path.stem: slt.read(path) for path in sorted(arguments.folder.glob("asr.*.en"))}
    start = time.process_time()
    network = combine(list(inputs.values()))
    print(f"combined in {time.process_time() - start:.1f} CPU seconds. {network.notes[0]}")
    inputs |= {"combined, best path": best_paths(network), "combined, network": network}

    said = list(read_lines(arguments.folder / "ref.en"))
    translator = slt.Translator(arguments.model, threads=1) if arguments.model else None
    for name, lattices in inputs.items():
        row = f"{name:22} WER {error_rate(best_paths(lattices), said):5.2f}"
        if translator:
            meant = list(read_lines(arguments.folder / "ref.de"))
            texts = [segment.translation for segment in translator.stream(lattices)]
            row += f"  BLEU {bleu(texts, meant):5.2f}  bare {bleu(bared(texts), bared(meant)):5.2f}"
        print(row, flush=True)
    print(f"{'combined, oracle':22} WER {error_rate(network, said):5.2f}")


if __name__ == "__main__":
    main()
