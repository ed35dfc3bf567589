"""The facts about a model that a user would ask for."""

from dataclasses import asdict
from typing import Any

from slt.core.files import FilePath
from slt.model.folder import read_component
from slt.model.model import CAUSAL_MODEL, NETWORK, TRANSLATION, Model


def describe_model(path: FilePath) -> dict[str, Any]:
    """JSON values. Every component is opened, so a damaged one is an error."""
    model = Model(path)
    size = sum(file.stat().st_size for file in model.path.glob("*/**/*") if file.is_file())
    facts = {"format_version": model.manifest["format_version"], "megabytes": round(size / 1e6, 1)}
    if TRANSLATION in model.components:
        system = model.translation.system
        facts[TRANSLATION] = {
            "source": asdict(model.translation.source),
            "target": asdict(model.translation.target),
            "phrase_pairs": len(system.table),
            "source_vocabulary": len(system.table.source_vocabulary),
            "language_models": {
                held.name: {"order": held.ngrams.order, "ngrams": held.ngrams.n_ngrams}
                for held in system.language_models
            },
            **{name: limit for name, limit in vars(system).items() if name.endswith("_limit")},
            "weights": dict(model.translation.whole_engine().weights),
        }
    for name in filter(model.components.__contains__, (NETWORK, CAUSAL_MODEL)):
        settings = read_component(model.path, model.components[name]).settings
        facts[name] = {
            key: settings[key] for key in ("source", "target", "weights") if key in settings
        }
    for language in model.enricher_languages:
        if enricher := model.enricher(language):
            parts = {"punctuation": enricher.punctuation, "case": enricher.case}
            facts[f"enricher-{language}"] = {name: part is not None for name, part in parts.items()}
    for name, component in model.components.items():
        if name in facts:
            facts[name]["made_by"] = component.get("origin")
    return facts
