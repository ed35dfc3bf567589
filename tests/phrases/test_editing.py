import random

import numpy as np
import pytest

from slt.core.vocabulary import Vocabulary
from slt.phrases.editing import Entry, nodes_in, read_entries, table_of, with_entries, with_words
from tests.phrases.oracle import entries, extract
from tests.phrases.test_extraction import random_corpus


def spelt(table, source, target):
    words = table.source_vocabulary.words, table.target_vocabulary.words
    return " ".join(words[0][word] for word in source), " ".join(words[1][word] for word in target)


@pytest.mark.parametrize("seed", range(6))
def test_editing_equals_editing_a_dictionary(seed, tmp_path):
    rng, old = random.Random(seed), extract(random_corpus(seed), tmp_path, reordering=seed > 0)
    source = Vocabulary([*old.source_vocabulary.words, "new", "newer"])
    table = with_words(old, source, Vocabulary([*old.target_vocabulary.words, "neu"]))
    assert entries(table) == entries(old)

    def phrase(n_words):
        return tuple(rng.randrange(n_words) for _ in range(rng.randint(1, 7)))

    changes = {
        phrase(6): {
            phrase(5): Entry(np.full(4, -n), (0,), np.full(6 * table.has_reordering, -n))
            for _ in range(rng.randint(1, 3))
        }
        for n in range(30)
    }
    written = {
        spelt(table, source, target): (entry.scores.tolist(), [(0, 0)], entry.reordering.tolist())
        for source, own in changes.items()
        for target, entry in own.items()
    }
    replaced = {source for source, _ in written}
    kept = {pair: entry for pair, entry in entries(old).items() if pair[0] not in replaced}
    edited = with_entries(table, changes)
    assert entries(edited) == kept | written

    sentence = max(changes, key=len) + phrase(4)
    text = f" {spelt(table, sentence, ())[0]} "
    found = table_of(read_entries(edited, nodes_in(edited.trie, [sentence])), edited)
    assert entries(found) == {
        p: entry for p, entry in entries(edited).items() if f" {p[0]} " in text
    }
