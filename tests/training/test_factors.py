import gzip
from itertools import product

import numpy as np
import pytest

from slt.core.arrays import Ragged
from slt.core.errors import InputError, SltError
from slt.core.vocabulary import Vocabulary
from slt.training.factors import factor_streams
from slt.training.tagging import Choices, best_tags


def factors_of(lines, language, factor, files=()):
    vocabulary = Vocabulary()
    sentences = vocabulary.add_sentences([line.split() for line in lines])
    stream = factor_streams(sentences, vocabulary, language, [factor], files)[factor]
    rows = sentences._replace(values=stream.values).to_lists()
    return [" ".join(stream.names.words[value] for value in row) for row in rows]


@pytest.mark.parametrize("seed", range(3))
def test_viterbi_finds_the_best_of_all_tag_sequences(seed):
    random = np.random.default_rng(seed)
    tags = np.array([random.permutation(6)[:4] for _ in range(5)], np.int32)
    choices = Choices(random.integers(1, 5, 5, np.int32), tags, random.normal(size=(5, 4)))
    transitions = random.normal(size=(6, 6, 6))
    sentences = [random.integers(5, size=size) for size in (0, 1, 2, 5, 0, 4)]

    def score(words, picks):
        path = [0, 1, *tags[words, picks]]
        moves = sum(transitions[tuple(path[at : at + 3])] for at in range(len(words)))
        return moves + choices.scores[words, picks].sum()

    expected = []
    for words in filter(len, sentences):
        every = map(list, product(*map(range, choices.counts[words])))
        expected += tags[words, max(every, key=lambda picks: score(words, picks))].tolist()
    assert best_tags(Ragged.from_rows(sentences), choices, transitions).tolist() == expected


def test_tags_and_lemmas_are_hantas_own():
    hanta = pytest.importorskip("HanTa.HanoverTagger").HanoverTagger("morphmodel_ger.pgz")
    lines = ["die frau , die wir sahen , ging zu den alten häusern .", "wir essen das essen ."]
    own = [hanta.tag_sent(line.split(), casesensitive=False) for line in lines]
    assert factors_of(lines, "de", "pos") == [" ".join(t for _, _, t in one) for one in own]
    lemmas = [" ".join(lemma.lower() for _, lemma, _ in one) for one in own]
    assert factors_of(lines, "de", "lemma") == lemmas


def test_bare_text_compounds_and_clitics():
    pytest.importorskip("HanTa")
    line = ["mit den großen quallenhäusern"]
    assert factors_of(line, "de-AT", "morph") == ["APPR ART+den ADJ(A)+en NN+ern"]
    assert factors_of(line, "de", "lemma") == ["mit der groß quallenhaus"]
    assert factors_of(["i don't know", ""], "en", "pos") == ["PNP VDB+XX0 VVI", ""]


def test_a_language_without_a_tagger_and_an_unknown_factor():
    with pytest.raises(SltError, match="give the factors in files"):
        factors_of(["hola"], "es", "pos")
    with pytest.raises(SltError, match="no factor 'case'"):
        factors_of(["hallo"], "de", "case")


def test_moses_factors_are_found_by_context(tmp_path):
    path = tmp_path / "talks.factored.gz"
    text = (
        "\ufeffWe|PRP|we can|MD|can see|VB|see it|PRP|it .|.|.\r\n\r\n"
        "You|PRP|you can|MD|can ,|,|, ca|MD|can n&apos;t|RB|not you|PRP|you\r\n"
        "A|DT|a well-known|JJ|known can|NN|can fell|VBD|fall\r\n"
    )
    path.write_bytes(gzip.compress(text.encode()))
    lines = ["a well known can fell .", "known can", "can", "you can , can't you ?"]
    expected = ["DT JJ JJ NN VBD .", "JJ NN", "MD", "PRP MD , MD+RB PRP ?"]
    assert factors_of(lines, "en", "pos", [path]) == expected
    assert factors_of(["zebras fell"], "en", "lemma", [path]) == ["zebras fall"]
    with pytest.raises(SltError, match="no word a morph"):
        factors_of(lines, "en", "morph", [path])


def test_conllu(tmp_path):
    rows = [
        "1 Er er PRON PPER Case=Nom",
        "2 geht gehen VERB _ _",
        "3-4 zum _ _ _ _",
        "3 zu zu ADP APPR _",
        "4 dem der DET ART Case=Dat",
        "4.1 ghost _ _ _ _",
        "5 Haus Haus NOUN NN Case=Dat",
    ]
    path = tmp_path / "tagged.txt"
    body = "".join("\t".join([*row.split(), *"____"]) + "\n" for row in rows)
    path.write_text(f"# text = Er geht zum Haus\n{body}\n{body}")
    line = ["er geht zum haus"]
    assert factors_of(line, "de", "pos", [path]) == ["PPER VERB APPR+ART NN"]
    assert factors_of(line, "de", "morph", [path])[0].split()[2] == "APPR+ART+Case=Dat"


def test_conllu_whose_words_are_counted_from_0(tmp_path):
    rows = ["0 Er er PRON _ _", "1 geht gehen VERB _ _"]
    path = tmp_path / "tagged.conllu"
    path.write_text("".join("\t".join([*row.split(), *"____"]) + "\n" for row in rows))
    assert factors_of(["er geht"], "de", "pos", [path]) == ["PRON VERB"]


def test_a_parallel_file_of_tags_and_mistakes_in_files(tmp_path):
    tags, factored = tmp_path / "a.es.pos", tmp_path / "a.txt"
    tags.write_text("D N\nV\n")
    with pytest.raises(InputError, match="there is none"):
        factors_of(["la casa"], "es", "pos", [tags])
    (tmp_path / "a.es").write_text("La casa.\nCasa\n")
    assert factors_of(["casa", "la casa"], "es", "pos", [tags]) == ["V", "D N"]
    tags.write_text("D N\n")
    with pytest.raises(InputError, match="line 2: found 0 tags for the 1 words"):
        factors_of(["la casa"], "es", "pos", [tags])
    factored.write_text("la|D\ncasa\n")
    with pytest.raises(InputError, match=r"line 2: expected word\|pos, found 'casa'"):
        factors_of(["la casa"], "es", "pos", [factored])
