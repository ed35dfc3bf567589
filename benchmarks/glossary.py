"""What a glossary costs and guarantees, and how well confidence ranks translations.

    python benchmarks/glossary.py MODEL FOLDER [--fit TEXT REFERENCE]

FOLDER is as for combining.py. `--fit` instead fits the confidence, on FOLDER and one more text.
"""

import argparse
import random
import time
from itertools import chain
from pathlib import Path

import numpy as np

import slt
from slt.core.files import read_lines
from slt.evaluation.metrics import METRICS, References
from slt.model.confidence import WEIGHTS, Hearing, evidence

CHRF = METRICS["chrf"]
TERMS, ROUNDS = 200, 5


def statistics(segments, references):
    texts = [segment.translation for segment in segments]
    return References(CHRF, [[line] for line in references]).of_texts(texts)


def print_ranking(name, segments, references):
    rows = statistics(segments, references)[np.argsort([one.confidence for one in segments])]
    fifths = [CHRF.score(part.sum(0)) for part in np.array_split(rows, 5)]
    shown = " ".join(f"{score:.1f}" for score in fifths)
    print(f"{name:20} chrF by fifths of confidence {shown}, gap {fifths[-1] - fifths[0]:.1f}")


def some_terms(segments):
    """Runs of one to three long words that were said, each with a made-up translation."""
    runs = {
        " ".join(run): None
        for segment in segments
        for length in (1, 2, 3)
        for run in zip(*(segment.source.words[n:] for n in range(length)), strict=False)
        if all(word.isalpha() and len(word) > 5 for word in run)
    }
    return {term: f"Term-{n}X" for n, term in enumerate(random.Random(0).sample(list(runs), TERMS))}


def print_cost(name, translator, speech, terms):
    seconds = {False: [], True: []}
    for _ in range(ROUNDS):
        for used in seconds:
            translator.glossary = terms if used else None
            start = time.process_time()
            segments = translator.translate(speech)
            seconds[used].append(time.process_time() - start)
    translator.glossary = None
    due = [(terms[w], one) for one in segments for w in one.source.words if w in terms]
    shown = sum(target in one.translation for target, one in due)
    without, with_terms = map(min, seconds.values())
    print(
        f"{name:20} {without:.2f} CPU s, {with_terms / without - 1:+.0%} with {len(terms)} terms; "
        f"{shown} of {len(due)} occurrences shown"
    )


def print_fit(translator, sets):
    """Least squares on the log odds of chrF. Long segments count more, as they do in a corpus."""
    rows, scores, sizes = [], [], []
    for speech, references in sets:
        segments = translator.translate(speech)
        scores += map(CHRF.score, statistics(segments, references))
        for segment, pieces in zip(segments, translator.fitter.fit_all(speech), strict=True):
            values = evidence(segment, Hearing(pieces).probabilities(segment.source))
            rows.append([values[name] for name in WEIGHTS])
            sizes.append(len(segment.source.words) ** 0.5)
    shares, sizes = np.clip(np.array(scores) / 100, 0.05, 0.95), np.array(sizes)
    odds = np.log(shares / (1 - shares))
    weights = np.linalg.lstsq(np.array(rows) * sizes[:, None], odds * sizes, rcond=None)[0]
    print(dict(zip(WEIGHTS, weights.round(2).tolist(), strict=True)))
    print("means", dict(zip(WEIGHTS, np.mean(rows, axis=0).round(2).tolist(), strict=True)))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path, help="an English-German model folder")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--fit", nargs=2, type=Path, metavar=("TEXT", "REFERENCE"))
    arguments = parser.parse_args()
    inputs = {path.stem: slt.read(path) for path in sorted(arguments.folder.glob("asr.*.en"))}
    network = slt.combine(list(inputs.values()))
    references = list(read_lines(arguments.folder / "ref.de"))
    translator = slt.Translator(arguments.model, threads=1)
    if arguments.fit:
        text = slt.read(arguments.fit[0]).segments, list(read_lines(arguments.fit[1]))
        print_fit(translator, [(network.segments, references), text])
        return
    for name, speech in chain(inputs.items(), [("network", network)]):
        segments = translator.translate(speech).segments
        print_ranking(name, segments, references)
    terms, raw = some_terms(segments), slt.Translator(arguments.model, raw=True, threads=1)
    print_cost("one path, raw", raw, list(inputs.values())[-1], terms)
    print_cost("network, raw", raw, network, terms)
    print_cost("network", translator, network, terms)


if __name__ == "__main__":
    main()
