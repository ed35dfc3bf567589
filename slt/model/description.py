"""The facts about a model that a user would ask for."""

from dataclasses import asdict
from typing import Any

from slt.core.files import FilePath
from slt.decoder.base import System
from slt.decoder.system import PhraseSystem
from slt.model.folder import read_component
from slt.model.model import CAUSAL_MODEL, NETWORK, TRANSLATION, Model
from slt.model.translation import TranslationModel
from slt.rescoring.engine import MBR


def describe_model(path: FilePath) -> dict[str, Any]:
    """JSON values. Every component is opened, so a damaged one is an error."""
    model = Model(path)
    size = sum(file.stat().st_size for file in model.path.glob("*/**/*") if file.is_file())
    facts = {"format_version": model.manifest["format_version"], "megabytes": round(size / 1e6, 1)}
    if TRANSLATION in model.components:
        facts[TRANSLATION] = _translation(model.translation)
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


def _translation(model: TranslationModel) -> dict[str, Any]:
    facts = {"source": asdict(model.source), "target": asdict(model.target)} | _system(model.system)
    if model.order:
        rules = model.order.rules and model.order.rules.kind
        facts["word_order"] = {"rules_over": rules, "reverse": model.order.reverse}
    if model.compounds:
        facts["split_compounds"] = len(model.compounds.parts)
    if model.punctuating:
        facts["punctuating_system"] = _system(model.punctuating)
    if second := model.rescoring:
        facts["second_pass"] = {
            "depth": second.depth,
            "features": [name for scorer in second.scorers for name in scorer.names],
            "mbr": bool(second.weights[MBR]),
        }
    return facts | {"weights": dict(model.whole_engine().weights)}


def _system(system: System) -> dict[str, Any]:
    facts = {
        "phrase_pairs" if isinstance(system, PhraseSystem) else "rules": len(system.table),
        "source_vocabulary": len(system.table.source_vocabulary),
        "language_models": {
            held.name: {"order": held.ngrams.order, "ngrams": held.ngrams.n_ngrams}
            for held in system.language_models
        },
    }
    if isinstance(system, PhraseSystem) and system.sequence_models:
        facts["sequence_models"] = [held.name for held in system.sequence_models]
    return facts | {name: limit for name, limit in vars(system).items() if name.endswith("_limit")}
