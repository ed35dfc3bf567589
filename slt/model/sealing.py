"""Tells whether a manifest's entry is as it was written, but for its weights and limits.

Kernels index by an entry's settings without checking them.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

_WEIGHTS, _OUTLINE = "weights", "weights_outline"
_LIMITS = {"distortion_limit": 0, "table_limit": 1, "span_limit": 1, "rule_limit": 1}  # the least
_MAX_LIMIT = 1_000_000
_MAX_WEIGHT = 1e12  # Sums of scores stay finite, even in single precision.


def seal(entry: Mapping[str, Any]) -> str:
    """A digest of all in an entry's settings, files and parts that may not be edited."""

    def fixed(members: dict[str, Any]) -> dict[str, Any]:
        return {name: one for name, one in members.items() if name not in (_WEIGHTS, *_LIMITS)}

    text = json.dumps([entry.get(name) for name in ("settings", "files", "parts")])
    plain = json.loads(text, object_hook=fixed, parse_int=float)  # An editor may write 1.0 as 1.
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()


def outline_of(settings: Mapping[str, Any]) -> dict[str, Any]:
    """What an entry records of its weights: their names or, if they have none, their values.

    A network has a set of weights for each engine, which tuning adds later. They have no outline.
    """
    weights = settings.get(_WEIGHTS)
    if isinstance(weights, Mapping) and all(isinstance(one, Mapping) for one in weights.values()):
        return {}
    return {} if weights is None else {_OUTLINE: list(weights)}


def fault_in(entry: Mapping[str, Any]) -> str | None:
    if entry.get("sha256") != seal(entry):
        editable = ", ".join((_WEIGHTS, *_LIMITS))
        return f"only {editable} may be edited; copy or build the model again"
    return next(_bad_edits(entry), None)


def _bad_edits(entry: Mapping[str, Any]) -> Iterator[str]:
    settings = entry["settings"]
    for name, least in _LIMITS.items():
        limit = settings.get(name)
        if limit is not None and not (type(limit) is int and least <= limit <= _MAX_LIMIT):
            expected = f"null or a whole number from {least} to {_MAX_LIMIT:,}"
            yield f"{name} must be {expected}, not {_shown(limit)}"
    weights, outline = settings.get(_WEIGHTS, {}), entry.get(_OUTLINE)
    if outline and not isinstance(outline[0], str):
        if weights != outline:
            yield "weights without names may not be edited; copy or build the model again"
    elif outline or not isinstance(weights, list):
        yield from _bad_weights(weights, outline)
    for part in entry["parts"].values():
        yield from _bad_edits(part)


def _bad_weights(weights: Any, names: list[str] | None) -> Iterator[str]:
    if not isinstance(weights, dict):
        yield f"weights must be a number for each name, not {_shown(weights)}"
        return
    for name, weight in weights.items():
        if names and name not in names:
            yield f"there is no feature {_shown(name)}; there are {', '.join(names)}"
        elif not names and isinstance(weight, dict):
            yield from _bad_weights(weight, list(weight))
        elif type(weight) not in (int, float) or not abs(weight) <= _MAX_WEIGHT:
            expected = f"a finite number of at most {_MAX_WEIGHT:g} in size"
            yield f"the weight of {_shown(name)} must be {expected}, not {_shown(weight)}"
    for name in names or ():
        if name not in weights:
            yield f"the weight of {_shown(name)} is missing; to turn a feature off, give it 0"


def _shown(value: Any) -> str:
    text = json.dumps(value)
    return text if len(text) <= 40 else text[:40] + "…"
