import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from slt.lm.corpus import encode_text


@given(st.lists(st.text("ab é\t\r\n\u00a0\u2028語"), max_size=4))
def test_only_ascii_blanks_part_words(blocks):
    lines = [line for block in blocks if block for line in block.removesuffix("\n").split("\n")]
    sentences, vocabulary = encode_text(blocks)
    found = [vocabulary.decode(sentences.row(row)) for row in range(sentences.n_rows)]
    assert found == [re.findall("[^ \t\r]+", line) for line in lines]
    assert len(set(vocabulary.words)) == len(vocabulary)


def test_words_keep_their_ids_as_the_vocabulary_grows():
    words = [f"w{i}" for i in range(5000)]
    sentences, vocabulary = encode_text([" ".join(words[:700]), " ".join(words * 2)])
    assert vocabulary.words == words
    assert np.array_equal(sentences.values, [*range(700), *range(5000), *range(5000)])
