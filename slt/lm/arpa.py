"""ARPA files, in and out."""

import math
import re
import unicodedata
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import IO

import numpy as np
from xopen import xopen

from slt.core.arrays import Array
from slt.core.errors import InputError, SltError, excerpt
from slt.core.files import FilePath, writing_text
from slt.core.progress import Advance, log, task
from slt.core.vocabulary import Vocabulary
from slt.lm.keys import KeyNumbers
from slt.lm.model import MAX_ORDER, SPECIAL_WORDS, NgramModel
from slt.lm.parsing import Entries, parse_entries
from slt.lm.table import UNKNOWN
from slt.lm.trie import Ngrams

_LN_10 = math.log(10)
_LOG10_ZERO = -99.0  # what the format has for an impossible event; scores stay finite
_LOG10_MISSING_UNKNOWN = -100.0  # as in KenLM
_BATCH = 1 << 14
_BLOCK_BYTES = 1 << 20
_COUNT = re.compile(r"ngram\s+(\d{1,18})\s*=\s*(\d{1,18})")
_SEPARATORS = re.compile(r"[ \t\r]+")
_CUT_SHORT = "the file is cut short; copy or make it again"


def read_arpa(path: FilePath) -> NgramModel:
    """Read an ARPA file, which may be compressed."""
    reader = _Reader(path)
    counts = reader.read_counts()
    with task("Reading the language model", sum(counts)) as done:
        vocabulary, unigrams = reader.read_unigrams(counts[0], done)
        longer = [reader.read_ngrams(n, count, done) for n, count in enumerate(counts[1:], 2)]
        reader.expect("\\end\\")
        return NgramModel.from_ngrams(vocabulary, [unigrams, *longer])


def write_arpa(model: NgramModel, path: FilePath) -> None:
    """Write an ARPA file, compressed if its name says so."""
    for word in model.vocabulary.words:
        if not word or _SEPARATORS.search(word):
            raise SltError(f"an ARPA file cannot hold the word {excerpt(word)}: blanks part words")
    orders = list(model.ngrams())
    spellings = np.array(model.vocabulary.words, object)
    with writing_text(path) as file, task("Writing the language model", model.n_ngrams) as done:
        file.write("\\data\\\n")
        file.writelines(f"ngram {n}={len(ngrams.words)}\n" for n, ngrams in enumerate(orders, 1))
        for n, ngrams in enumerate(orders, 1):
            file.write(f"\n\\{n}-grams:\n")
            for start in range(0, len(ngrams.words), _BATCH):
                batch = Ngrams(*(column[start : start + _BATCH] for column in ngrams))
                _write_lines(file, batch, spellings, with_backoffs=n < model.order)
                done(len(batch.words))
        file.write("\n\\end\\\n")


def _write_lines(file: IO[str], ngrams: Ngrams, spellings: Array, with_backoffs: bool) -> None:
    line = "%.8g\t" + " ".join(["%s"] * ngrams.words.shape[1])
    columns = [_to_log10(ngrams.log_probs), *spellings[ngrams.words.T].tolist()]
    if with_backoffs:
        line += "\t%.8g"
        columns.append(_to_log10(ngrams.backoffs))
    file.write("\n".join(map(line.__mod__, zip(*columns, strict=True))) + "\n")


def _to_log10(scores: Array) -> list[float]:
    return (scores.astype(np.float64) / _LN_10).tolist()


def _from_log10(scores: Array) -> Array:
    return (np.where(scores < -1e30, _LOG10_ZERO, scores) * _LN_10).astype(np.float32)


class _Reader:
    """Reads the parts of a file in turn. It works on bytes, so words stay apart as written."""

    def __init__(self, path: FilePath) -> None:
        self._path = path
        self._blocks = _read_blocks(path)
        self._block = b""
        self._position = 0  # in the block
        self._lines_before = 0  # the block
        self._numbers = KeyNumbers()  # of the unigrams' digests
        self._ids = np.empty(0, np.int32)  # the word id for each of those numbers

    def read_counts(self) -> list[int]:
        """The number of n-grams that the header promises for each order."""
        self._find_header()
        counts: list[int] = []
        while match := _COUNT.fullmatch(self._peek()):
            if int(match[1]) != len(counts) + 1:
                break
            if len(counts) == MAX_ORDER:
                raise self._error(f"the order is over the limit of {MAX_ORDER}; use a lower one")
            counts.append(int(match[2]))
            self._skip_line()
        if match or not counts:
            raise self._unexpected(f"ngram {len(counts) + 1}=COUNT")
        return counts

    def read_unigrams(self, count: int, done: Advance) -> tuple[Vocabulary, Ngrams]:
        words: list[str] = []
        batches = [(np.empty(0, np.uint64), np.empty(0, np.float32), np.empty(0, np.float32))]
        for entries in self._section(1, count, done):
            words += [self._decode(start, stop) for start, stop in entries.spans.tolist()]
            scores = _from_log10(entries.log_probs), _from_log10(entries.backoffs)
            batches.append((entries.digests[:, 0], *scores))
        digests, log_probs, backoffs = map(np.concatenate, zip(*batches, strict=True))
        vocabulary = Vocabulary(SPECIAL_WORDS)
        ids = vocabulary.add(_respell(words))
        for word in SPECIAL_WORDS[1:]:
            if vocabulary.ids[word] not in ids:
                cause = f"the 1-grams lack {word}; estimate the model with sentence boundaries"
                raise InputError(self._path, cause)
        self._ids = ids[self._numbers.add(digests)[1]]
        if UNKNOWN not in ids:
            log.info("%s has no <unk>: unknown words get a log probability of -100.", self._path)
            ids, backoffs = np.append(ids, UNKNOWN), np.append(backoffs, 0)
            log_probs = np.append(log_probs, _LOG10_MISSING_UNKNOWN * _LN_10)
        return vocabulary, Ngrams(ids[:, None], log_probs, backoffs)

    def read_ngrams(self, order: int, count: int, done: Advance) -> Ngrams:
        nothing = np.empty(0, np.float32)
        batches = [Ngrams(np.empty((0, order), np.int32), nothing, nothing)]
        for entries in self._section(order, count, done):
            found, strangers = self._numbers.add(entries.digests.ravel())
            if len(strangers):
                row, column = divmod(strangers[0], order)
                self._position = self._block.rfind(b"\n", 0, entries.spans[row, 0]) + 1
                word = _SEPARATORS.split(self._peek())[1 + column]
                cause = f"{excerpt(word)} is not among the 1-grams, or this is no {order}-gram"
                raise self._error(cause)
            scores = _from_log10(entries.log_probs), _from_log10(entries.backoffs)
            batches.append(Ngrams(self._ids.take(found).reshape(-1, order), *scores))
        return Ngrams(*map(np.concatenate, zip(*batches, strict=True)))

    def expect(self, line: str) -> None:
        if self._peek() != line:
            raise self._unexpected(line)
        self._skip_line()

    def _find_header(self) -> None:
        if self._has_more() and self._block.startswith(b"mmap lm "):
            cause = "this is a binary KenLM model; give the ARPA file that it was built from"
            raise InputError(self._path, cause)
        if b"\0" in self._block[:100]:
            cause = "this is binary data or UTF-16; give an ARPA file in UTF-8"
            raise InputError(self._path, cause)
        self._block = self._block.removeprefix(BOM_UTF8)
        if self._peek() in ("iARPA", "qARPA") or self._peek().startswith(("blmt", "Qblmt")):
            cause = "this is a model in IRSTLM's own format; convert it with compile-lm --text"
            raise InputError(self._path, cause)
        while (line := self._peek()) != "\\data\\":
            if not line:
                raise InputError(self._path, "this is not an ARPA model: it has no \\data\\ line")
            self._skip_line()
        self._skip_line()

    def _section(self, order: int, count: int, done: Advance) -> Iterator[Entries]:
        """The entries of one order, in batches. Their spans refer to the current block."""
        self.expect(f"\\{order}-grams:")
        found = 0
        while (line := self._peek()) and not line.startswith("\\"):
            entries = Entries.empty(_BATCH, order)
            text = np.frombuffer(self._block, np.uint8)
            rows, self._position = parse_entries(text, self._position, entries)
            if not rows:
                raise self._malformed(line, order)
            yield Entries(*(column[:rows] for column in entries))
            found += rows
            done(rows)
        if found != count:
            cause = f"the header promises {count:,} {order}-grams, but there are {found:,}: "
            raise self._error(cause + ("correct it if you edited the file" if line else _CUT_SHORT))

    def _has_more(self) -> bool:
        if self._position == len(self._block) and (block := next(self._blocks, b"")):
            self._lines_before += self._block.count(b"\n")
            self._block, self._position = block if block.endswith(b"\n") else block + b"\n", 0
        return self._position < len(self._block)

    def _peek(self) -> str:
        """Move to the next line that is not blank, and return it; at the end, nothing."""
        while self._has_more():
            stop = self._block.index(b"\n", self._position)
            if line := self._block[self._position : stop].strip(b" \t\r"):
                return line.decode(errors="replace")
            self._skip_line()
        return ""

    def _skip_line(self) -> None:
        self._position = self._block.index(b"\n", self._position) + 1

    def _decode(self, start: int, stop: int) -> str:
        try:
            return self._block[start:stop].decode()
        except UnicodeDecodeError:
            self._position = start
            raise self._error("this is not UTF-8 text; convert the file, as with iconv") from None

    def _error(self, cause: str) -> InputError:
        line = self._lines_before + self._block.count(b"\n", 0, self._position) + 1
        return InputError(self._path, cause, line)

    def _unexpected(self, wanted: str) -> InputError:
        if line := self._peek():
            return self._error(f"expected {wanted}, but found {excerpt(line)}")
        return self._error(f"{wanted} is missing: {_CUT_SHORT}")

    def _malformed(self, line: str, order: int) -> InputError:
        error = self._error(
            f"expected a log probability (0 or less), a {order}-gram and perhaps a back-off "
            f"weight, but found {excerpt(line)}"
        )
        self._skip_line()
        return error if self._peek() else InputError(self._path, _CUT_SHORT, error.line)


def _respell(words: list[str]) -> list[str]:
    """Words as input will have them, with composed accents, unless that would merge two."""
    taken = set(words)
    spellings = []
    for word in words:
        usual = SPECIAL_WORDS[UNKNOWN] if word == "<UNK>" else unicodedata.normalize("NFC", word)
        spellings.append(word if usual in taken else usual)
        taken.add(usual)
    return spellings


def _read_blocks(path: FilePath) -> Iterator[bytes]:
    """Whole lines, undecoded: tidying them as text would erase a word that is a byte-order mark."""
    try:
        with xopen(path, "rb", threads=0) as file:
            while block := file.read(_BLOCK_BYTES):
                yield block + file.readline(_BLOCK_BYTES)
    except Exception as error:  # Each decompressor has an error class of its own.
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short: {error}"
        raise InputError(path, cause) from None
