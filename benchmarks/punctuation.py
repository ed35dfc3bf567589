"""Score and time an English enricher, with its network and with hidden n-grams alone.

    python benchmarks/punctuation.py MODEL dev2012.tsv test2011.tsv --timed TRANSCRIPT

A `.tsv` file has a word and its label on each line, as in the IWSLT punctuation benchmark, and is
punctuated as one stream. A timed transcript has its own marks removed and is scored against them.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from slt.asr_nbest.registry import read
from slt.core.files import read_lines
from slt.core.text import split_marks
from slt.enrich.cues import Cues
from slt.enrich.heard import Heard
from slt.enrich.marks import FULL_STOP, mark_class
from slt.lattices.joining import concatenate
from slt.lattices.split import Cuttable
from slt.model.model import Model

LABELS = ["O", "COMMA", "PERIOD", "QUESTION"]


def read_labelled(path):
    """Words with their clitics joined, each token's label, and the last token of each word."""
    words, labels, lasts = [], [], []
    for number, line in enumerate(read_lines(path)):
        token, label = line.split("\t")
        if words and (token == "n't" or token.startswith("'")):
            token = words.pop() + token
            lasts.pop()
        words.append(token)
        lasts.append(number)
        labels.append(LABELS.index(label))
    return words, np.array(labels), lasts


def f1(found, true):
    right = np.sum((found == true) & (true > 0))
    return 200 * right / (np.count_nonzero(found) + np.count_nonzero(true))


def marks_of(enricher, words, cues=None):
    enriched = enricher.enrich_words([words], case=False, cues=cues and [cues])[0]
    return np.array([mark_class(mark, "en") for mark in enriched.marks])


def score_stream(enricher, path):
    words, true, lasts = read_labelled(path)
    found = np.zeros_like(true)
    found[lasts] = marks_of(enricher, words)
    seconds = []
    for _ in range(3):
        start = time.process_time()
        enricher.enrich_words([words])
        seconds.append(time.process_time() - start)
    each = ", ".join(f"{LABELS[m].lower()} {f1(found == m, true == m):.1f}" for m in (1, 2, 3))
    speed = len(words) / min(seconds)
    print(f"  {path.name}: F1 {f1(found, true):.1f} ({each}); with case, {speed:,.0f} words/s")


def score_pauses(enricher, path):
    heard = Heard.of(Cuttable(concatenate(list(read(path)))).spoken, "en")
    words = [split_marks(word)[1].lower() for word in heard.words]
    true = heard.marks >= FULL_STOP
    scores = [
        f1(marks_of(enricher, words, cues) >= FULL_STOP, true)
        for cues in (None, Cues(heard.pauses, np.zeros(len(words), bool)))
    ]
    print(f"  {path.name}: sentence ends, F1 {scores[0]:.1f}; with pauses, {scores[1]:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path)
    parser.add_argument("streams", type=Path, nargs="*")
    parser.add_argument("--timed", type=Path)
    options = parser.parse_args()
    enricher = Model(options.model).enricher("en")
    for method in "network", "hidden-ngram":
        print(method)
        for path in options.streams:
            score_stream(enricher.using(method), path)
        if options.timed:
            score_pauses(enricher.using(method), options.timed)


if __name__ == "__main__":
    main()
