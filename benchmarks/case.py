"""Case errors and speed of both methods, given lower-cased, punctuated TED segments.

python benchmarks/case.py ../shared/data [--sets dev2010 tst2015]
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from slt.core.files import read_lines
from slt.enrich.enricher import Enricher
from slt.enrich.training import train_enricher

GERMAN = "ted", "europarl", "tatoeba", "chat", "ted-lowercased"
CORPORA = {
    "en": ["punctuation-en/ted.en.gz"],
    "de": [f"lectures-en-de/train/{name}.de.gz" for name in GERMAN],
}


def measure(enricher: Enricher, lines: Sequence[str]) -> tuple[float, float]:
    """The percentage of words with a letter that come out wrong, and words per CPU second."""
    lowered = [line.lower().split() for line in lines]
    enricher.enrich_words(lowered[:5], punctuation=False)
    start = time.process_time()
    results = enricher.enrich_words(lowered, punctuation=False)
    speed = sum(map(len, lowered)) / (time.process_time() - start)
    errors = [
        true != found
        for line, result in zip(lines, results, strict=True)
        for true, found in zip(line.split(), result.words, strict=True)
        if any(map(str.isalpha, true))
    ]
    return 100 * sum(errors) / len(errors), speed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=["dev2010", "tst2015"])
    arguments = parser.parse_args()
    for language, names in CORPORA.items():
        start = time.process_time()
        corpora = [read_lines(arguments.data / name) for name in names]
        trained = train_enricher(language, corpora, effort=0)
        print(f"{language}: {time.process_time() - start:.0f} CPU s, with n-grams for punctuation")
        assert trained.case
        models = {"hidden-ngram": replace(trained.case, crf=None), "crf": trained.case}
        for (method, model), name in product(models.items(), arguments.sets):
            lines = list(read_lines(arguments.data / f"lectures-en-de/{name}.{language}"))
            errors, speed = measure(Enricher(trained.reader, None, model), lines)
            print(f"  {method:12} {name}: {errors:.2f}% wrong, {speed:,.0f} words/s")


if __name__ == "__main__":
    main()
