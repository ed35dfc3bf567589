import random
from functools import cache
from itertools import pairwise, product

import numpy as np
import pytest

from slt.core.arrays import Ragged
from slt.core.vocabulary import Vocabulary
from slt.enrich.case import CaseModel
from slt.enrich.case_training import train_case
from slt.enrich.enricher import Enricher
from slt.enrich.stream import StreamReader

READER = StreamReader("de")
SENTENCES = [
    "Wir lesen DNA auf dem iPhone.",
    "Das Essen ist gut, wir essen es.",
    "Heute kommt sie auf die Straße.",
    "Heute kommen Sie zu uns.",
    "Er sagt: Das ist gut.",
]


def read(lines):
    written = Vocabulary()
    segments = written.add_sentences([line.split() for line in lines])
    return READER.read(written, segments)


@cache
def trained(n_lines, plain=False):
    stream = read(SENTENCES + random.Random(0).choices(SENTENCES, k=n_lines))
    size = len(stream.words)
    model = train_case(stream, np.ones(size, bool), np.array([0, size]), plain)
    return CaseModel.restore(model.store())


def recased(model, text):
    return Enricher(READER, None, model).enrich(text.lower(), punctuation=False)


@pytest.mark.parametrize("model", [(0,), (0, True), (500,), (10_000,), (10_000, True)])
def test_every_method_writes_acronyms_and_mixed_case(model):
    for text in ("Wir lesen DNA auf dem iPhone.", "Die Straße.", "", "..."):
        assert recased(trained(*model), text) == text


@pytest.mark.parametrize("plain", [False, True])
def test_context_decides(plain):
    assert [recased(trained(10_000, plain), text) for text in SENTENCES[:4]] == SENTENCES[:4]


def test_the_crf_learns_what_follows_a_colon():
    assert recased(trained(10_000), SENTENCES[4]) == SENTENCES[4]


def test_a_small_corpus_teaches_the_case_of_unknown_words():
    stems = ["".join(letters) for letters in product("bdfglmnr", "aeiou", "bdfglmnr")]
    stream = read([f"Wir wollen die {stem.title()}ung {stem}ieren." for stem in stems])
    size = len(stream.words)
    model = train_case(stream, np.ones(size, bool), np.array([0, size]))
    assert recased(model, "wir wollen die zyxung zyxieren.") == "Wir wollen die Zyxung zyxieren."


def test_a_segment_does_not_depend_on_its_neighbours():
    rng, words = random.Random(0), " ".join(SENTENCES).lower().split()
    lines = [" ".join(rng.choices(words, k=rng.randint(0, 8))) for _ in range(40)]
    together, *alone = (read(group) for group in (lines, *([line] for line in lines)))
    found = [trained(10_000).probabilities(stream, stream.marks) for stream in (together, *alone)]
    assert found[0] == pytest.approx(np.concatenate(found[1:]))


def test_hidden_ngram_posteriors_equal_enumeration():
    model = trained(30, plain=True)
    stream = read(["essen sie, zyx essen sie", "", "sie essen. das essen"])
    rows, hidden = model.lexicon.encode(stream.vocabulary.words)[stream.words], model.ngrams
    expected = np.zeros((len(rows), 3))
    for start, end in pairwise(stream.offsets):
        options = [np.flatnonzero(hidden.tokens[row] >= 0) for row in rows[start:end]]
        for tags in product(*options):
            tokens = []
            for place, tag in enumerate(tags, start):
                mark = stream.marks[place]
                tokens += [hidden.tokens[rows[place], tag], *[hidden.mark_tokens[mark]][:mark]]
            scores = hidden.ngrams.score_tokens(Ragged.from_rows([tokens]), eos=False).values
            expected[range(start, end), tags] += np.exp(scores.sum(dtype=float))
    expected /= expected.sum(axis=1, keepdims=True)
    assert hidden.posteriors(stream.offsets, rows, stream.marks) == pytest.approx(expected, 1e-4)
