"""Translate speech recogniser output into readable text.

The public names are imported on first use, so that importing `slt` costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from slt.asr_nbest.registry import ReadOptions as ReadOptions
    from slt.asr_nbest.registry import read as read
    from slt.asr_nbest.registry import read_segments as read_segments
    from slt.core.document import Document as Document
    from slt.core.errors import SltError as SltError
    from slt.core.lattice import Lattice as Lattice
    from slt.core.lattice import Recording as Recording
    from slt.enrich.enricher import Enricher as Enricher
    from slt.evaluation.scoring import score as score
    from slt.export.conversion import write_lattices as write_lattices
    from slt.export.registry import write as write
    from slt.lattices.combination import combine as combine
    from slt.model.glossary import Glossary as Glossary
    from slt.model.model import Model as Model
    from slt.pipeline import Translator as Translator
    from slt.subtitles.limits import Limits as Limits
    from slt.training.trainer import train as train

_HOMES = {
    "Document": "core.document",
    "Enricher": "enrich.enricher",
    "Glossary": "model.glossary",
    "Lattice": "core.lattice",
    "Limits": "subtitles.limits",
    "Model": "model.model",
    "ReadOptions": "asr_nbest.registry",
    "Recording": "core.lattice",
    "SltError": "core.errors",
    "Translator": "pipeline",
    "combine": "lattices.combination",
    "read": "asr_nbest.registry",
    "read_segments": "asr_nbest.registry",
    "score": "evaluation.scoring",
    "train": "training.trainer",
    "write": "export.registry",
    "write_lattices": "export.conversion",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'slt' has no attribute {name!r}")
    return getattr(import_module(f"slt.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
