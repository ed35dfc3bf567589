"""Converted networks, which translate and score written words."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.core.errors import ModelError
from slt.core.extras import import_extra
from slt.core.tokens import detokenise, spacing_of
from slt.neural.prompts import Prompt

_SPACE, _END, _UNKNOWN = "▁", "</s>", "<unk>"
_BATCH_TOKENS = 768
_SCORED_TOKENS = 128  # Each has a row as long as the vocabulary, and these should stay in cache.
_MOST_PIECES = 500  # Marian has 512 positions.
_PURPOSE = "every engine but --engine phrase"


class Output(NamedTuple):
    text: str
    log_probability: float
    sources: Array
    """int [characters of the text that are not spaces]: the source word that each attends to."""


class Pieces:
    """A tokeniser, in SentencePiece's form or that of the `tokenizers` library."""

    def __init__(self, file: Path) -> None:
        if file.suffix == ".json":
            own = import_extra("tokenizers", "neural", _PURPOSE).Tokenizer.from_file(str(file))

            def split(text: str) -> list[str]:
                return list(map(own.id_to_token, own.encode(text, add_special_tokens=False).ids))
        else:
            library = import_extra("sentencepiece", "neural", _PURPOSE)
            own = library.SentencePieceProcessor(model_proto=file.read_bytes())

            def split(text: str) -> list[str]:
                return own.id_to_piece(own.encode(text))

        self.of_text = split
        self.of_word = lru_cache(maxsize=1 << 17)(split)

    def of_words(self, words: Sequence[str]) -> list[str]:
        return list(chain.from_iterable(map(self.of_word, words)))[:_MOST_PIECES]


def _opened(kind: str, folder: Path, threads: int) -> Any:
    """Each thread takes whole batches, so that their number does not change a result."""
    opener = getattr(import_extra("ctranslate2", "neural", _PURPOSE), kind)
    try:
        return opener(str(folder), inter_threads=threads, intra_threads=1, max_queued_batches=-1)
    except RuntimeError as error:
        raise ModelError(
            f"{folder} could not be opened ({error}); run slt add-neural again"
        ) from None


class Network:
    """A translation network. Threads may share one."""

    def __init__(self, folder: Path, settings: Mapping[str, Any], threads: int = 1) -> None:
        self.source, self.target = settings["source"], settings["target"]
        self.translator = _opened("Translator", folder, threads)
        pieces = {name: Pieces(folder / name) for name in settings["tokenisers"]}
        self._source, self._target = (pieces[name] for name in settings["tokenisers"])
        prompt = Prompt(**settings["prompt"])
        self._opening = [*prompt.source_tokens, *self._source.of_words(prompt.text.split())]
        self._forced = list(prompt.target_tokens)

    def can_read(self, word: str) -> bool:
        return _UNKNOWN not in self._source.of_word(word)

    def is_one_piece(self, word: str) -> bool:
        return len(self._source.of_word(word)) == 1

    def encode(self, words: Sequence[str]) -> list[str]:
        return [*self._opening, *self._pieces(words), _END]

    def _pieces(self, words: Sequence[str]) -> list[str]:
        if spacing_of(self.source).unspaced:
            return self._source.of_text(detokenise(words, self.source))[:_MOST_PIECES]
        return self._source.of_words(words)

    def _owners(self, words: Sequence[str]) -> Array:
        """int [source pieces]: the word that each belongs to."""
        if spacing_of(self.source).unspaced:
            ends = np.cumsum([len(piece.strip(_SPACE)) for piece in self._pieces(words)])
            return np.searchsorted(np.cumsum(list(map(len, words)))[:-1], ends)
        counts = [len(self._source.of_word(word)) for word in words]
        return np.repeat(np.arange(len(words)), counts)[:_MOST_PIECES]

    def translate(self, sentences: Sequence[Sequence[str]], beam: int) -> list[list[Output]]:
        """Up to `beam` translations of each sentence of written words."""
        sources = list(map(self.encode, sentences))
        results = self.translator.translate_batch(
            sources,
            [self._forced] * len(sources) if self._forced else None,
            max_batch_size=_BATCH_TOKENS,
            batch_type="tokens",
            beam_size=beam,
            num_hypotheses=beam,
            max_decoding_length=min(2 * max(map(len, sources), default=0) + 20, _MOST_PIECES),
            disable_unk=True,
            return_scores=True,
            return_attention=True,
            return_end_token=True,
        )
        return list(map(self._outputs, sentences, results))

    def _outputs(self, words: Sequence[str], result: Any) -> list[Output]:
        owners = self._owners(words)
        first, skipped, outputs = len(self._opening), len(self._forced), []
        for pieces, mean, rows in zip(
            result.hypotheses, result.scores, result.attention, strict=True
        ):
            written = pieces[skipped : len(pieces) - (pieces[-1:] == [_END])]
            letters = ["".join(piece.replace(_SPACE, "").split()) for piece in written]
            sources = np.zeros(len(written), int)
            if written and len(owners):
                attention = np.array(rows)[
                    skipped:, first : first + len(owners)
                ]  # [target, source]
                sources = owners[attention[: len(written)].argmax(axis=1)]
            text = "".join(written).replace(_SPACE, " ").strip()
            outputs.append(
                Output(text, mean * len(pieces), sources.repeat(list(map(len, letters))))
            )
        return outputs

    def score(self, sentences: Sequence[Sequence[str]], texts: Sequence[str]) -> list[float]:
        """The log probability of each text as the translation of its sentence."""
        results = self.translator.score_batch(
            list(map(self.encode, sentences)),
            [[*self._forced, *self._target.of_words(text.split())] for text in texts],
            max_batch_size=_SCORED_TOKENS,
            batch_type="tokens",
        )
        return [sum(result.log_probs[len(self._forced) :]) for result in results]


class CausalModel:
    """A language model of the target, such as GPT-2."""

    def __init__(self, folder: Path, settings: Mapping[str, Any], threads: int = 1) -> None:
        self._generator = _opened("Generator", folder, threads)
        self._pieces, self._start = Pieces(folder / settings["tokeniser"]), settings["start"]

    def score(self, texts: Sequence[str]) -> list[float]:
        """The log probability that a document begins with each text."""
        tokens = [[self._start, *self._pieces.of_text(text)[:_MOST_PIECES]] for text in texts]
        results = self._generator.score_batch(
            tokens, max_batch_size=_SCORED_TOKENS, batch_type="tokens"
        )
        return [sum(result.log_probs) for result in results]
