import random

import numpy as np
import pytest

from slt.core.arrays import Ragged
from slt.decoder.operations import CONTINUE_CEPT, INSERT_GAP, JUMP_FORWARD, MAX_BACK, convert
from tests.decoder.operations_oracle import operations, packed, random_links

WORDLESS = {"continue": CONTINUE_CEPT, "gap": INSERT_GAP, "forward": JUMP_FORWARD} | {
    f"back {gaps}": JUMP_FORWARD + gaps for gaps in range(1, MAX_BACK + 1)
}


def converted(corpus):
    source, target, links, *_ = packed(corpus)
    sides = (side._replace(values=side.values.astype(np.uint64)) for side in (source, target))
    return convert(*sides, links)


def test_a_verb_at_the_end_is_generated_through_a_gap():
    source, target = map(str.split, ("er hat ja ein buch gelesen .", "he has read a book then ."))
    links = [(0, 0), (1, 1), (3, 3), (4, 4), (5, 2), (6, 6)]
    made, counts, _ = operations(source, target, links)
    assert [one if isinstance(one, str) else " ".join(one[0] + one[1]) for one in made] == [
        *("er he", "hat has", "ja", "gap", "gelesen read", "back 1", "ein a", "buch book"),
        *("then", "forward", ". ."),
    ]
    assert counts == {"gaps": 1, "open_gaps": 1, "gap_width": 2, "deletions": 1}
    keys = converted([(source, target, links)]).keys
    assert keys[[3, 5, 9]].tolist() == [INSERT_GAP, JUMP_FORWARD + 1, JUMP_FORWARD]


def test_conversion_equals_the_oracle():
    rng, corpus = random.Random(0), []
    for _ in range(400):
        source, target = (rng.choices("abc", k=rng.randint(0, 9)) for _ in range(2))
        corpus.append((source, target, random_links(rng, len(source), len(target))))
    order = [*range(1, 20, 2), *range(0, 20, 2)]  # It leaves more gaps than a jump can count.
    corpus.append(("a" * 20, "b" * 20, sorted((i, j) for j, i in enumerate(order))))
    found, key_of = converted(corpus), dict(WORDLESS)
    rows = Ragged(found.offsets, found.keys).to_lists()
    for pair, keys, shape in zip(corpus, rows, found.shapes, strict=True):
        made, counts, ends_inside = operations(*pair)
        assert keys == [key_of.setdefault(one, key) for one, key in zip(made, keys, strict=True)]
        for name in ("gaps", "open_gaps", "gap_width", "deletions"):
            assert shape[name] == counts[name]
        assert (shape["ends_inside"], shape["opens_gap"]) == (ends_inside, made[:1] == ["gap"])
    assert len(set(key_of.values())) == len(key_of)


def test_a_link_outside_its_pair_is_refused():
    with pytest.raises(ValueError, match="outside its pair"):
        converted([("ab", "c", [(0, 1)])])
