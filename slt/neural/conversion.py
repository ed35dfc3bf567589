"""Converts a Hugging Face model to CTranslate2's int8 form. Only this needs PyTorch."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any, NamedTuple

from slt.core.errors import SltError
from slt.core.extras import import_extra
from slt.core.progress import task
from slt.core.text import primary_language
from slt.neural.prompts import Prompt, prompt_for

_PIECE_FILES = {
    "marian": ("source.spm", "target.spm"),
    "m2m_100": ("sentencepiece.bpe.model",) * 2,
    "t5": ("spiece.model",) * 2,
    "mt5": ("spiece.model",) * 2,
}
"""By `model_type`: the SentencePiece models of the source and the target."""

_TOKENISER = "tokenizer.json"
_SMALL_FILES = ["*.json", "*.spm", "*.model", "merges.txt"]
_PURPOSE = "converting a network"


class Converted(NamedTuple):
    translates: bool
    """If not, it is a causal language model."""
    settings: dict[str, Any]


def default_network(source: str, target: str) -> str:
    return f"Helsinki-NLP/opus-mt-{primary_language(source)}-{primary_language(target)}"


def convert(name: str, source: str, target: str, folder: Path, prompt: str | None) -> Converted:
    """Write the network of this name or folder into `folder`, with its tokeniser as data."""
    for module in ("ctranslate2", "sentencepiece", "huggingface_hub", "torch", "transformers"):
        import_extra(module, "neural", _PURPOSE)
    original = Path(name) if Path(name).is_dir() else _downloaded(name)
    config = _read_config(original, name)
    translates = config["model_type"] in _PIECE_FILES
    given = None if prompt is None else Prompt(prompt.strip())
    if translates and config["model_type"].endswith("t5"):  # This one can be refused at once.
        given = given or prompt_for(config, (), source, target)
    with task(f"Converting {name}"):
        tokeniser = _write_network(original, folder, name)
    if not translates:
        tokeniser.backend_tokenizer.save(str(folder / _TOKENISER))
        start = tokeniser.bos_token or tokeniser.eos_token
        return Converted(False, {"target": target, "tokeniser": _TOKENISER, "start": start})
    _check_pair(tokeniser, config, name, source, target)
    files = _PIECE_FILES[config["model_type"]]
    if all((original / file).is_file() for file in files):
        for file in files:
            shutil.copyfile(original / file, folder / file)
    else:
        files = (_TOKENISER, _TOKENISER)
        tokeniser.backend_tokenizer.save(str(folder / _TOKENISER))
    vocabulary = {token for file in folder.glob("*vocabulary.json") for token in _json(file)}
    chosen = given or prompt_for(config, vocabulary, source, target)
    return Converted(
        True, {"source": source, "target": target, "tokenisers": files, "prompt": chosen._asdict()}
    )


def _json(file: Path) -> Any:
    return json.loads(file.read_bytes())


def _downloaded(name: str) -> Path:
    hub = import_extra("huggingface_hub", "neural", _PURPOSE)
    if not sys.stderr.isatty():
        hub.utils.disable_progress_bars()
    try:
        for weights in ("model*.safetensors", "pytorch_model*.bin"):
            patterns = [*_SMALL_FILES, weights]
            folder = Path(
                hub.snapshot_download(name, allow_patterns=patterns, ignore_patterns="*/*")
            )
            if any(folder.glob(weights)):
                break
    except Exception as error:  # The client's own errors, and those of its HTTP library
        raise SltError(
            f"{name} is not a folder, and could not be downloaded ({_cause(error)}). Check the "
            "name at huggingface.co and your connection, or download the model elsewhere and give "
            "its folder. facebook/m2m100_418M translates between 100 languages."
        ) from None
    return folder


def _cause(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].partition(". ")[0] or type(error).__name__


def _read_config(original: Path, name: str) -> dict[str, Any]:
    try:
        config = _json(original / "config.json")
        kind, architectures = config["model_type"], config.get("architectures") or []
    except (OSError, ValueError, KeyError, TypeError):
        raise SltError(
            f"expected a Hugging Face model, but {name} has no config.json with a model_type"
        ) from None
    causal = any(one.endswith(("ForCausalLM", "LMHeadModel")) for one in architectures)
    if kind not in _PIECE_FILES and not causal:
        raise SltError(
            f"{name} is a {kind} model; expected Marian (OPUS-MT), NLLB, M2M-100, T5 or a causal "
            "language model"
        )
    return config


def _write_network(original: Path, folder: Path, name: str) -> Any:
    """Gives the network's own tokeniser."""
    import transformers
    from ctranslate2.converters import TransformersConverter

    class Converter(TransformersConverter):
        def load_model(self, model_class: Any, path: str, **options: Any) -> Any:
            return model_class.from_pretrained(path, weights_only=True, **options)

        def load_tokenizer(self, tokeniser_class: Any, path: str, **options: Any) -> Any:
            self.tokeniser = tokeniser_class.from_pretrained(path, trust_remote_code=False)
            if languages := getattr(self.tokeniser, "lang_token_to_id", None):
                # M2M-100's may leave its language tokens out, and the converter needs them.
                self.tokeniser.get_vocab = (self.tokeniser.encoder | languages).copy
            return self.tokeniser

        def _load(self) -> Any:
            spec = super()._load()
            if hasattr(spec, "encoder"):
                # The mean of the last layer but one aligns best (Garg and others, 2019).
                number = type(spec.decoder.alignment_layer)
                spec.decoder.alignment_layer = number(max(len(spec.decoder.layer) - 2, 0))
                spec.decoder.alignment_heads = number(0)
            return spec

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    converter = Converter(str(original), trust_remote_code=False)
    try:
        converter.convert(str(folder), quantization="int8", force=True)
    except MemoryError:
        raise
    except Exception as error:  # Each library on the way has its own for a damaged file.
        raise SltError(f"{name} could not be converted: {_cause(error)}") from None
    return converter.tokeniser


def _check_pair(tokeniser: Any, config: Any, name: str, source: str, target: str) -> None:
    """A Marian network states its languages, or a group of them by a longer name."""
    if config["model_type"] != "marian":
        return
    stated = str(tokeniser.source_lang), str(tokeniser.target_lang)
    for own, wanted in zip(stated, map(primary_language, (source, target)), strict=True):
        if len(own) == len(wanted) == 2 and own != wanted:
            raise SltError(f"{name} translates {' to '.join(stated)}, not {source} to {target}")
