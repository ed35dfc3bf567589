"""Makes a translation model of a Moses phrase-based system."""

import re
from dataclasses import replace
from pathlib import Path

from slt.core.errors import InputError, excerpt
from slt.core.files import FilePath
from slt.core.lattice import ASR
from slt.core.vocabulary import Vocabulary
from slt.decoder.features import distortion, recogniser
from slt.decoder.system import PhraseSystem
from slt.lm.arpa import read_arpa
from slt.model.moses_config import Feature, MosesConfig, read_config
from slt.model.moses_forms import ExportedForm, read_forms
from slt.model.text_form import TextForm, checked_language
from slt.model.translation import TranslationModel
from slt.phrases.moses_text import read_phrase_table
from slt.phrases.table import MOSES_SCORES, reordering_names

_TABLE, _REORDERING, _INPUT = "PhraseDictionaryMemory", "LexicalReordering", "InputFeature"
_LANGUAGE_MODELS = ("KENLM", "SRILM", "IRSTLM")
_SINGLE_WEIGHTS = {
    "WordPenalty": "word_penalty",
    "PhrasePenalty": "phrase_penalty",
    "UnknownWordPenalty": "unknown_words",
    "Distortion": distortion.NAME,
}
_BINARY_TABLES = ("PhraseDictionaryCompact", "PhraseDictionaryOnDisk", "ProbingPT")
_REORDERING_TYPE = re.compile(r"(((wbe|phrase)-)?msd|hier-mslr)-bidirectional-fe(-allff)?")

# Settings that change what Moses computes, and the values with which we compute the same.
_SETTINGS = {
    "input-factors": ("0",),
    "output-factors": ("0",),
    "mapping": ("0 T 0", "T 0"),
    "search-algorithm": ("0", "1"),
    "inputtype": ("0", "1", "2"),
    "weight-file": ("",),
    "alternate-weight-setting": ("",),
}


def import_moses(ini: FilePath, source_language: str, target_language: str) -> TranslationModel:
    checked_language(source_language)
    checked_language(target_language)
    config, forms = read_config(Path(ini)), read_forms(Path(ini))
    _refuse_what_we_lack(config)
    table_feature = _only(config, _TABLE)
    model_features = [feature for feature in config.features if feature.kind in _LANGUAGE_MODELS]
    if table_feature is None or not model_features:
        raise InputError(ini, "a system needs a phrase table and a language model")
    n_scores = _argument(config, table_feature, "num-features", 4)
    score_names = MOSES_SCORES if n_scores == 4 else [f"table_{n}" for n in range(n_scores)]
    model_names = ["lm"] + [f"lm_{number}" for number in range(2, len(model_features) + 1)]

    weights = dict.fromkeys(_SINGLE_WEIGHTS.values(), 0.0)
    names_of = {
        feature.name: [name] for feature, name in zip(model_features, model_names, strict=True)
    }
    names_of[table_feature.name] = list(score_names)
    for feature in config.features:
        weights |= _weights(config, feature, names_of.get(feature.name))
    if not weights.get(ASR):  # A system that was tuned on text has never weighed it.
        weights.pop(ASR, None)
    line, text = (config.sections.get("distortion-limit") or [(0, "-1")])[0]
    distortion_limit = _integer(config, text, "distortion-limit", line)
    table_limit = _argument(config, table_feature, "table-limit", 20)

    reordering_feature = _only(config, _REORDERING)
    table_file, model_files = (
        config.file_of(table_feature),
        list(map(config.file_of, model_features)),
    )
    reordering_file = config.file_of(reordering_feature) if reordering_feature else None
    models = dict(zip(model_names, map(read_arpa, model_files), strict=True))
    table = read_phrase_table(
        table_file, score_names, reordering_file, _is_hierarchical(reordering_feature)
    )
    if source := forms.get("source"):
        table = replace(table, source_vocabulary=source.unescape(table.source_vocabulary))
    if target := forms.get("target"):
        table = replace(table, target_vocabulary=target.unescape(table.target_vocabulary))
        models = {
            name: replace(ngrams, vocabulary=target.unescape(ngrams.vocabulary))
            for name, ngrams in models.items()
        }
    return TranslationModel(
        _text_form(source_language, source, table.source_vocabulary),
        _text_form(target_language, target, table.target_vocabulary),
        PhraseSystem.build(
            table,
            models,
            weights,
            distortion_limit if distortion_limit >= 0 else None,
            table_limit if table_limit > 0 else None,
        ),
    )


def _text_form(language: str, stated: ExportedForm | None, vocabulary: Vocabulary) -> TextForm:
    return stated.text_form(language) if stated else TextForm.of_vocabulary(language, vocabulary)


def _refuse_what_we_lack(config: MosesConfig) -> None:
    for feature in config.features:
        if lacking := _lacking(feature):
            raise InputError(config.path, f"slt does not have {lacking}", feature.line)
    for section, values in _SETTINGS.items():
        value = config.setting(section, values[0])
        if " ".join(value.split()) not in values:
            cause = f"slt does not have [{section}] {', '.join(value.splitlines())}"
            raise InputError(config.path, cause, config.sections[section][0][0])


def _lacking(feature: Feature) -> str | None:
    arguments = feature.arguments
    if feature.kind in _BINARY_TABLES:
        return f"{feature.kind}; name the text table that it was made from, as a {_TABLE}"
    if feature.kind not in (_TABLE, _REORDERING, _INPUT, *_LANGUAGE_MODELS, *_SINGLE_WEIGHTS):
        return f"the Moses feature {feature.kind}"
    if feature.kind == _REORDERING and not _REORDERING_TYPE.fullmatch(arguments.get("type", "")):
        ours = "msd-bidirectional-fe and hier-mslr-bidirectional-fe"
        return f"{_REORDERING} of type {arguments.get('type')}, only {ours}"
    for key, value in arguments.items():
        neutral = "1" if key == "num-input-features" else "0"
        matters = key in ("num-input-features", "oov-feature", "default-scores")
        if (matters or key.endswith("factor") or key.startswith("sparse")) and value != neutral:
            return f"{key}={value} in {feature.name}"
    return None


def _is_hierarchical(feature: Feature | None) -> bool:
    return feature is not None and feature.arguments["type"].startswith("hier")


def _only(config: MosesConfig, kind: str) -> Feature | None:
    found = [feature for feature in config.features if feature.kind == kind]
    if len(found) > 1:
        cause = f"slt does not have a second {kind}, {found[1].name}"
        raise InputError(config.path, cause, found[1].line)
    return found[0] if found else None


def _weights(config: MosesConfig, feature: Feature, names: list[str] | None) -> dict[str, float]:
    weights = feature.weights
    if feature.kind == _REORDERING:
        names = reordering_names(_is_hierarchical(feature))
    elif feature.kind == _INPUT:
        names = list(recogniser.NAMES[: 1 + (feature.arguments.get("real-word-count", "0") != "0")])
        # Moses counts each real word as -1.
        weights = [*weights[:1], *(-weight for weight in weights[1:])]
    elif names is None:
        names = [_SINGLE_WEIGHTS[feature.kind]]
    if feature.kind == "UnknownWordPenalty":
        weights = weights or [1.0]
    if len(weights) != len(names):
        cause = f"{feature.name} needs {len(names)} weights, and [weight] has {len(weights)}"
        raise InputError(config.path, cause, feature.line)
    return dict(zip(names, weights, strict=True))


def _argument(config: MosesConfig, feature: Feature, name: str, default: int) -> int:
    return _integer(config, feature.arguments.get(name, str(default)), name, feature.line)


def _integer(config: MosesConfig, text: str, name: str, line: int) -> int:
    if not re.fullmatch(r"-?\d{1,6}", text):
        raise InputError(config.path, f"{name} must be a whole number, not {excerpt(text)}", line)
    return int(text)
