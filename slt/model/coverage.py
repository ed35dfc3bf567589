"""The words of some speech that a translation model does not know."""

import csv
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from slt.core.document import Segment
from slt.core.errors import InputError, SltError, excerpt
from slt.core.files import FilePath, writing_text
from slt.core.lattice import Lattice
from slt.core.text import lower
from slt.lattices.paths import best_path
from slt.model.fitting import Fitter
from slt.model.glossary import Glossary, as_cell
from slt.model.translation import TranslationModel
from slt.model.unknown_words import is_wordlike

_MANY, _MANY_SHARE = 5, 0.1
_KEPT_WORDS = 50_000


def tally(counts: Counter[str], words: Iterable[str]) -> None:
    """Count words in bounded memory: past 100,000 distinct ones, the rarer half is forgotten."""
    counts.update(words)
    if len(counts) > 2 * _KEPT_WORDS:
        kept = dict(counts.most_common(_KEPT_WORDS))
        counts.clear()
        counts.update(kept)


class Coverage:
    """Numbers, marks and code are never unknown: copying them is right."""

    def __init__(self, language: str) -> None:
        self._language, self._total, self._lacking = language, 0, 0
        self._unknown: Counter[str] = Counter()

    def add_segment(self, segment: Segment) -> None:
        self._add(len(segment.source.words), list(map(lower, segment.unknown_words)))

    def add_speech(self, lattices: Iterable[Lattice], model: TranslationModel) -> None:
        """Count the recogniser's best paths, in the model's tokens."""
        fitter = Fitter(model)
        for lattice in lattices:
            words = list(filter(None, fitter.tokens(lattice.along(best_path(lattice))).words))
            lacking = set(filter(is_wordlike, fitter.lexicon.untranslatable(words)))
            self._add(len(words), [word for word in words if word in lacking])

    def _add(self, n_words: int, unknown: list[str]) -> None:
        self._total += n_words
        self._lacking += len(unknown)
        tally(self._unknown, unknown)

    def describe(self, most: int | None = None) -> dict[str, Any]:
        """JSON values, with the `most` frequent unknown words."""
        unknown = self._unknown
        return {
            "count": self._lacking,
            "percent": round(100 * self._lacking / max(self._total, 1), 2),
            "distinct": len(unknown),
            "by_frequency": dict(unknown.most_common(most)),
        }

    def warning(self) -> str | None:
        """What to tell the user, if many words are unknown."""
        unknown, total = self._unknown, self._total
        if self._lacking < max(_MANY, _MANY_SHARE * total):
            return None
        examples = ", ".join(excerpt(word) for word, _ in unknown.most_common(3))
        return (
            f"The model does not know {self._lacking / total:.0%} of the words, such as "
            f"{examples}, and left them untranslated. Check that the speech is in its source "
            f"language ({self._language}), or make a model from more text with "
            "`slt train`. `slt info INPUT -m MODEL` lists the words."
        )


def check_report_path(path: FilePath) -> None:
    """Refuse to replace a report that someone has filled in, or any other file but a report."""
    if not (Path(path).is_file() and Path(path).stat().st_size):
        return
    with suppress(InputError):
        if not Glossary.read(path):
            return
    raise SltError(
        f"{path} holds translations or other text; name a new file for the unknown words"
    )


def write_unknown_words(counts: Mapping[str, int], path: FilePath) -> None:
    """A glossary to fill in, commonest word first: CSV if the name says so, or else TSV."""
    check_report_path(path)
    totals: Counter[str] = Counter()
    forms: dict[str, str] = {}
    for form, count in Counter(counts).most_common():
        totals[forms.setdefault(lower(form), form)] += count
    is_csv = Path(path).suffix.lower() == ".csv"
    with writing_text(path) as file:
        file.write("\ufeff" * is_csv)  # Excel needs it to see UTF-8.
        writer = csv.writer(file, delimiter="," if is_csv else "\t", lineterminator="\n")
        writer.writerow(("source", "target", "count"))
        writer.writerows((as_cell(form), "", count) for form, count in totals.most_common())
