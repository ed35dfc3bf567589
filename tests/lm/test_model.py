import random

import numpy as np
import pytest

from slt.core.arrays import Ragged
from slt.core.stored import Stored
from slt.core.vocabulary import Vocabulary
from slt.lm.arpa import read_arpa, write_arpa
from slt.lm.estimate import estimate
from slt.lm.model import SPECIAL_WORDS, NgramModel
from slt.lm.trie import Ngrams
from tests.lm.oracles import LN_10, arpa_text, entries_of, token_scores

WORDS = ["a", "b", "ç\u00a0d"]


def random_entries(rng, order):
    """A model whose n-grams often lack their prefix or suffix, with sentences that meet them."""
    sentences = [rng.choices([*WORDS, "<unk>"], k=rng.randint(0, 12)) for _ in range(12)]
    grams = [(word,) for word in (*SPECIAL_WORDS, *WORDS)]
    share = rng.choice([0.1, 0.5, 1])
    for tokens in (("<s>", *sentence, "</s>") for sentence in sentences):
        spans = [tokens[i : i + n] for n in range(2, order + 1) for i in range(len(tokens) - n + 1)]
        grams += [gram for gram in spans if rng.random() < share]
    rng.shuffle(grams)
    entries = {
        gram: (-3 * rng.random(), rng.choice([0, rng.uniform(-1, 0)]) * (len(gram) < order))
        for gram in grams
    }
    return entries, sentences + [rng.choices([*WORDS, "new", "</s>"], k=9) for _ in range(8)]


def built(entries, order, folder):
    vocabulary = Vocabulary([*SPECIAL_WORDS, *WORDS])
    orders = []
    for n in range(1, order + 1):
        grams = [gram for gram in entries if len(gram) == n]
        words = np.array([vocabulary.encode(gram) for gram in grams]).reshape(-1, n)
        scores = LN_10 * np.array([entries[gram] for gram in grams]).reshape(-1, 2)
        orders.append(Ngrams(words, *scores.T))
    return NgramModel.from_ngrams(vocabulary, orders)


def restored(entries, order, folder):
    stored = built(entries, order, folder).store()
    for name, array in stored.arrays.items():
        np.save(folder / name, array)
    arrays = {name: np.load(folder / f"{name}.npy", mmap_mode="r") for name in stored.arrays}
    return NgramModel.restore(Stored(stored.settings, arrays))


def read(entries, order, folder):
    (folder / "lm.arpa").write_text(arpa_text(entries, order), encoding="utf-8")
    return read_arpa(folder / "lm.arpa")


def round_tripped(entries, order, folder):
    write_arpa(restored(entries, order, folder), folder / "lm.arpa.gz")
    return read_arpa(folder / "lm.arpa.gz")


@pytest.mark.parametrize("form", [built, restored, read, round_tripped])
@pytest.mark.parametrize("order", range(1, 10))
def test_every_form_equals_the_oracle(form, order, tmp_path_factory):
    rng = random.Random(order)
    for _ in range(4):
        entries, sentences = random_entries(rng, order)
        model = form(entries, order, tmp_path_factory.mktemp("lm"))
        assert (model.order, tuple(model.vocabulary.words[:3])) == (order, SPECIAL_WORDS)
        assert not any(array.flags.writeable for array in model.table)

        ids = Ragged.from_rows([model.encode(sentence) for sentence in sentences])
        for marks in [(True, True), (True, False), (False, True), (False, False)]:
            scores = model.score_tokens(ids, *marks)
            for row, sentence in enumerate(sentences):
                expected = token_scores(entries, order, sentence, *marks)
                assert scores.row(row).tolist() == pytest.approx(expected, abs=1e-5)
                assert model.score(sentence, *marks) == pytest.approx(sum(expected), abs=1e-4)

        listed = entries_of(model)
        prefixes = {gram[:n] for gram in entries for n in range(1, len(gram) + 1)}
        assert listed.keys() == prefixes
        assert model.n_ngrams == len(prefixes)
        np.testing.assert_allclose([listed[g] for g in entries], [*entries.values()], atol=1e-6)

        states = {gram[:-1] for gram in prefixes} | {gram for gram in entries if entries[gram][1]}
        assert len(model.table.states) == len(states)


def test_ids_of_another_vocabulary_are_refused(tmp_path):
    model = built(random_entries(random.Random(0), 2)[0], 2, tmp_path)
    for stranger in (-1, len(model.vocabulary)):
        with pytest.raises(ValueError, match="outside the vocabulary"):
            model.score_tokens(Ragged.from_rows([[stranger]]))


def test_a_restricted_model_scores_its_words_alike():
    rng, words = np.random.default_rng(0), Vocabulary("abcdefg")
    whole = estimate(Ragged.from_rows(rng.integers(7, size=(80, 6))), words, 4, quiet=True)
    small = whole.restricted(whole.encode(list("abc")))
    for _ in range(50):
        sentence = rng.choice([*"abc", "unseen"], 6).tolist()
        assert small.score(sentence) == whole.score(sentence)
    longer = [ngrams.words.ravel() for ngrams in small.ngrams()][1:]
    assert set(small.vocabulary.decode(np.concatenate(longer))) == {*"abc", "<s>", "</s>"}
