import math
import random
from collections import Counter

import numpy as np
import pytest

from slt.core.arrays import Ragged, offsets_of
from slt.core.errors import InputError
from slt.core.executor import Executor
from slt.core.vocabulary import Vocabulary
from slt.lm.arpa import write_arpa
from slt.lm.estimate import estimate
from slt.rescoring.ngrams import KenlmScorer, NgramScorer, read_scorer
from slt.rescoring.risk import expected_bleu, expected_matches, posteriors
from slt.rescoring.scorers import Sentences
from slt.rescoring.skip_ngrams import SkipNgrams
from slt.rescoring.word_lexicon import WordLexicon
from slt.training.material import Material
from slt.training.rescoring import RescoringSettings, train_rescoring


def sentences(*lines):
    vocabulary = Vocabulary()
    return Sentences(vocabulary.add_sentences([line.split() for line in lines]), vocabulary.words)


def random_lines(rng, count, words="abcd", most=9):
    return [" ".join(rng.choices(words, k=rng.randrange(most))) for _ in range(count)]


def skip_ngrams_of(line):
    words = ["|", *line.split(), "|"]
    for column, order in ((0, 4), (2, 5)):
        for start in range(len(words) - order + 1):
            ngram = tuple(words[start : start + order])
            yield column, ngram
            yield from (
                (column + 1, (*ngram[:n], "*", *ngram[n + 1 :])) for n in range(1, order - 1)
            )


def test_skip_ngram_hits_equal_those_of_a_set():
    rng = random.Random(0)
    text, tried = random_lines(rng, 20), random_lines(rng, 50, "abcdx")
    known = {ngram for line in text for _, ngram in skip_ngrams_of(line)}
    rows, words = sentences(*text)
    scorer = SkipNgrams.restore(SkipNgrams.build(rows, Vocabulary(words)).store())
    for line, row in zip(tried, scorer.score(None, sentences(*tried)), strict=True):
        hits = Counter(column for column, ngram in skip_ngrams_of(line) if ngram in known)
        assert row.tolist() == [hits[column] for column in range(4)]


def test_a_hole_forgives_one_inner_word():
    rows, words = sentences("a b c d e")
    scorer = SkipNgrams.build(rows, Vocabulary(words))
    assert scorer.score(None, sentences("a b x d e")).tolist() == [[0, 2, 0, 3]]


def test_a_backward_model_scores_the_mirrored_sentence():
    rng = random.Random(1)
    rows, words = sentences(*random_lines(rng, 40))
    model, tried = estimate(rows.reversed(), Vocabulary(words), 3), random_lines(rng, 20, "abx")
    scorer = NgramScorer.restore(NgramScorer("back", model, backward=True).store())
    expected = [model.score(line.split()[::-1]) for line in tried]
    assert scorer.score(None, sentences(*tried))[:, 0] == pytest.approx(expected)


@pytest.mark.parametrize("has_unknown", [True, False])
def test_kenlm_scores_as_we_do(tmp_path, has_unknown):
    rng, path = random.Random(2), tmp_path / "lm.arpa"
    rows, words = sentences(*random_lines(rng, 40))
    write_arpa(estimate(rows, Vocabulary(words), 3), path)
    if not has_unknown:
        lines = [line for line in path.read_text().splitlines(True) if "<unk>" not in line]
        path.write_text("".join(lines).replace("ngram 1=7", "ngram 1=6"))
    tried = sentences("x", *random_lines(rng, 20, "abx"))
    ours = read_scorer("lm", path).score(None, tried)
    assert KenlmScorer("lm", path).score(None, tried) == pytest.approx(ours, abs=1e-3)
    assert ours[0, 0] > -30


def test_a_damaged_binary_model_is_refused(tmp_path):
    (tmp_path / "lm.bin").write_bytes(b"mmap lm http://kheafield.com/code format version 5\n\0")
    with pytest.raises(InputError, match="KenLM cannot read it"):
        read_scorer("lm", tmp_path / "lm.bin")


@pytest.fixture(scope="module")
def material():
    """`bank` is `ufer` near `river`, and otherwise `geld`."""
    rng, sources, targets = random.Random(3), [], []
    for _ in range(400):
        cue, filler = rng.choice(["river", "loan"]), rng.choices("abcdefgh", k=2)
        sources.append(" ".join(["bank", cue, *filler]))
        targets.append(" ".join(["ufer" if cue == "river" else "geld", *filler]).upper())
    source, target = sentences(*sources), sentences(*targets)
    links = Ragged.from_rows([[0, 2 << 16 | 1, 3 << 16 | 2]] * 400)
    vocabularies = Vocabulary(source.words), Vocabulary([*target.words, "UNSEEN"])
    return Material(source.rows, target.rows, links, *vocabularies, np.arange(400) // 200)


def lexicon_of(material, threads=1):
    settings = RescoringSettings(word_lexicon=True, skip_ngrams=False, backward_order=0)
    (lexicon,) = train_rescoring(material, settings, Executor(threads)).scorers
    return WordLexicon.restore(lexicon.store())


def test_the_word_lexicon_learns_from_unlinked_context(material):
    sources = sentences("bank river", "bank river", "loan bank", "loan bank")
    (odds,) = lexicon_of(material).score(sources, sentences(*["UFER", "GELD"] * 2)).T
    assert odds[0] > 1 > -1 > odds[1] and odds[2] < -1 < 1 < odds[3]


def test_the_word_lexicon_scores_bags_of_words(material):
    rng, lexicon = random.Random(4), lexicon_of(material)
    sources = random_lines(rng, 15, ["bank", "river", "a", "b", "new"]) * 2
    sources.sort()
    targets = random_lines(rng, 30, ["UFER", "A", "B", "NEW"])
    biases, offsets, features, weights = lexicon.classifiers
    found = lexicon.score(sentences(*sources), sentences(*targets))[:, 0]
    for source, target, value in zip(sources, targets, found, strict=True):
        bag, expected = lexicon.source_vocabulary.encode(source.split()), 0.0
        for word in set(lexicon.target_vocabulary.encode(target.split())) - {-1}:
            own = slice(offsets[word], offsets[word + 1])
            expected += biases[word] + weights[own][np.isin(features[own], bag)].sum()
        assert value == pytest.approx(expected, abs=1e-4)


def test_the_word_lexicon_does_not_depend_on_threads(material):
    pairs = zip(lexicon_of(material).classifiers, lexicon_of(material, 2).classifiers, strict=True)
    assert all(np.array_equal(*pair) for pair in pairs)


def matches(first, second, order):
    counts = [
        Counter(tuple(words[n : n + order]) for n in range(len(words) - order + 1))
        for words in (first, second)
    ]
    return (counts[0] & counts[1]).total()


def test_linear_expected_matches_equal_the_quadratic_ones():
    rng = random.Random(5)
    lists = [random_lines(rng, rng.randrange(1, 9), "abc") for _ in range(30)]
    offsets, rows = offsets_of(map(len, lists)), sentences(*(x for own in lists for x in own)).rows
    shares = posteriors(offsets, np.array([rng.gauss(-900, 1) for _ in range(rows.n_rows)]))
    found, words = expected_matches(offsets, rows, shares), rows.to_lists()
    for own in map(range, offsets, offsets[1:]):
        assert shares[own].sum() == pytest.approx(1)
        for row in own:
            expected = [
                sum(shares[other] * matches(words[row], words[other], order) for other in own)
                for order in (1, 2, 3, 4)
            ]
            assert found[row] == pytest.approx(expected)


def test_expected_bleu_of_a_worked_example():
    rows = sentences("a b", "a b c d").rows
    short, long = expected_bleu(np.array([0, 2]), rows, np.array([0.5, 0.5]))
    assert short == pytest.approx(math.exp(1 - 3 / 2))
    assert long == pytest.approx((3 / 4 * 3 / 4 * 2 / 3 * 1.5 / 2) ** 0.25)
