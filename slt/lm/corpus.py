"""Tokenised text as word ids, without a Python object for each token."""

from collections.abc import Iterable

import numpy as np

from slt.core.arrays import Ragged, offsets_of
from slt.core.vocabulary import Vocabulary
from slt.lm.keys import KeyNumbers
from slt.lm.parsing import parse_words


def encode_text(blocks: Iterable[str]) -> tuple[Ragged, Vocabulary]:
    """A row for each line, from blocks of whole lines such as `read_blocks` gives.

    Only ASCII spaces, tabs and carriage returns part words, as in an ARPA file.
    """
    numbers = KeyNumbers()
    words: list[str] = []
    ids, lengths = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
    for block in filter(None, blocks):
        text = (block if block.endswith("\n") else block + "\n").encode()
        digests = np.empty(len(text) // 2, np.uint64)
        spans = np.empty((len(digests), 2), np.int64)
        lengths.append(np.zeros(text.count(b"\n"), np.int32))
        n_words = parse_words(np.frombuffer(text, np.uint8), digests, spans, lengths[-1])
        block_ids, new = numbers.add(digests[:n_words])
        ids.append(block_ids)
        starts, stops = spans[new].T.tolist()
        words += [text[start:stop].decode() for start, stop in zip(starts, stops, strict=True)]
    return Ragged(offsets_of(np.concatenate(lengths)), np.concatenate(ids)), Vocabulary(words)
