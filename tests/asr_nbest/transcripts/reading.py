"""What the tests of the transcript readers share."""

import json

from slt.asr_nbest.registry import ReadOptions, read
from slt.lattices.paths import best_path, n_best


def load(folder, content, format, /, **options):
    """Read text, or a value as JSON, and check that its format is told from it."""
    path = folder / "input"
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    recording = read(path, ReadOptions(**options))
    assert recording.format == format
    return list(recording)


def best(lattice):
    return lattice.along([arc for arc in best_path(lattice) if lattice.words[arc]])


def texts(segments):
    return [" ".join(best(segment).words) for segment in segments]


def hypotheses(lattice):
    return [" ".join(filter(None, lattice.along(path).words)) for path in n_best(lattice, 99)]
