"""What a worker needs to open a translator of its own, once."""

import hashlib
import json
import pickle
from collections.abc import Callable, Mapping
from copy import copy
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from slt.core.errors import ModelError
from slt.model.folder import read_manifest
from slt.model.glossary import Glossary
from slt.model.model import Model


class Passport(NamedTuple):
    path: Path
    digest: str
    options: Mapping[str, Any]

    @classmethod
    def of(cls, model: Model, options: Mapping[str, Any]) -> "Passport":
        """Paths become absolute, since a worker has its own working folder."""
        given = {k: v.absolute() if isinstance(v, Path) else v for k, v in options.items()}
        return cls(model.path.absolute(), manifest_digest(model.manifest), given)


def reopened(opener: Callable[..., Any], passport: Passport, glossary: Glossary) -> Any:
    """A translator with this glossary, which shares its model with those opened before."""
    translator = copy(_opened(opener, pickle.dumps(passport)))
    translator.glossary = glossary
    return translator


@lru_cache(maxsize=2)
def _opened(opener: Callable[..., Any], passport: bytes) -> Any:
    path, digest, options = pickle.loads(passport)
    if not path.is_dir():
        raise ModelError(f"a worker cannot see {path}; keep it on a file system that they share")
    if manifest_digest(read_manifest(path)) != digest:
        raise ModelError(f"a worker finds another model at {path}; was it changed meanwhile?")
    return opener(path, threads=1, **options)


def manifest_digest(manifest: Mapping[str, Any]) -> str:
    """Tells models apart: a manifest holds the weights, and every file's checksum."""
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()
