"""Reads a `moses.ini`."""

import os
import re
from dataclasses import dataclass, field
from math import isfinite, nan
from pathlib import Path

from slt.core.errors import InputError, excerpt
from slt.core.files import read_lines


@dataclass
class Feature:
    """A line of the `[feature]` section, with its weights."""

    kind: str
    name: str
    arguments: dict[str, str]
    line: int
    weights: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class MosesConfig:
    path: Path
    sections: dict[str, list[tuple[int, str]]]
    """The lines of each section, with their numbers."""
    features: list[Feature]

    def setting(self, section: str, default: str) -> str:
        return "\n".join(text for _, text in self.sections.get(section, ())) or default

    def file_of(self, feature: Feature) -> Path:
        """A feature's file: where it says, or beside the configuration if the model has moved."""
        if "path" not in feature.arguments:
            raise InputError(self.path, f"{feature.name} has no path", feature.line)
        named = self.path.parent / feature.arguments["path"]
        for place in (named, self.path.parent / named.name):
            for file in (place, place.with_name(place.name + ".gz")):
                if os.path.isfile(file):  # noqa: PTH113 (it never raises)
                    return file
        raise InputError(
            self.path, f"the file of {feature.name}, {named}, is not there", feature.line
        )


def read_config(path: Path) -> MosesConfig:
    sections = _read_sections(path)
    if "feature" not in sections:
        old = (
            "this is the format from before Moses 2.0; update it with convert-moses-ini-to-v2.perl"
        )
        raise InputError(
            path, old if "ttable-file" in sections else "there is no [feature] section"
        )
    features: dict[str, Feature] = {}
    for line, text in sections["feature"]:
        kind, *pairs = text.split()
        arguments = {key: value for key, _, value in (pair.partition("=") for pair in pairs)}
        number = sum(feature.kind == kind for feature in features.values())
        name = arguments.pop("name", f"{kind}{number}")
        if name in features:
            raise InputError(path, f"two features are named {name}", line)
        features[name] = Feature(kind, name, arguments, line)
    for line, text in sections.get("weight", ()):
        name, _, values = (part.strip() for part in text.partition("="))
        if name not in features:
            raise InputError(path, f"weights for {excerpt(name)}, which is not a feature", line)
        try:
            features[name].weights = [float(value) for value in values.split()]
        except ValueError:
            features[name].weights = [nan]
        if not all(map(isfinite, features[name].weights)):
            raise InputError(path, f"expected weights, found {excerpt(values)}", line)
    return MosesConfig(path, sections, list(features.values()))


def _read_sections(path: Path) -> dict[str, list[tuple[int, str]]]:
    sections: dict[str, list[tuple[int, str]]] = {}
    current = None
    for number, line in enumerate(read_lines(path), 1):
        text = line.partition("#")[0].strip()
        if heading := re.fullmatch(r"\[(.+)\]", text):
            current = sections.setdefault(heading[1], [])
        elif text and current is None:
            cause = f"expected a moses.ini, with sections such as [feature]; found {excerpt(text)}"
            raise InputError(path, cause, number)
        elif text and current is not None:
            current.append((number, text))
    return sections
