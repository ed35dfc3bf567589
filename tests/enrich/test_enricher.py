import json
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slt.core.arrays import frozen
from slt.core.errors import SltError
from slt.core.stored import Stored
from slt.core.text import bare
from slt.enrich.enricher import Enricher
from slt.enrich.training import train_enricher

TEXTS = {
    "en": [
        "Well, it works.",
        "We read DNA on an iPhone.",
        "Do you know Mr. Smith in New York?",
        "Yes, I know him. He is here.",
    ],
    "de": ["Die Straße ist lang.", "Ich weiß, dass die EU-Kommission tagt.", "Wo ist das Haus?"],
    "es": ["¿Dónde está Ana?", "Está en casa.", "Sí, claro."],
    "fr": ["Où est Marie ?", "Elle est ici.", "Oui, merci."],
    "zh": ["你 好 吗？", "我 很 好，谢谢。"],
}


@cache
def trained(language):
    titles = ["Ask Mr. Brown, Mr. Green or Mr. White."] if language == "en" else []
    return train_enricher(language, [TEXTS[language] * 3 + titles])


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "well it works", "Well, it works."),
        ("en", "Well, it works.", "Well, it works."),
        ("en", "we read dna on an iphone", "We read DNA on an iPhone."),
        ("en", "iphone.", "iPhone."),
        ("en", "do you know mr. smith in new york", "Do you know Mr. Smith in New York?"),
        ("en", "yes i know him he is here", "Yes, I know him. He is here."),
        ("en", "we read zYxwell\n\nwell it works\n", "We read zYxwell.\n\nWell, it works.\n"),
        ("en", "it 's here , is n't it ?", "It's here, isn't it?"),
        ("en", "the U.S. is here.", "The U.S. is here."),
        ("en", '"do you?" we read dna.org.', '"Do you?" we read dna.org.'),
        ("en", "...", "..."),
        ("en", "", ""),
        ("de", "die straße ist lang", "Die Straße ist lang."),
        ("de", "ich weiß dass die eu-kommission tagt", "Ich weiß, dass die EU-Kommission tagt."),
        ("es", "dónde está ana está en casa", "¿Dónde está Ana? Está en casa."),
        ("es", "¿dónde está ana", "¿Dónde está Ana?"),
        ("fr", "où est marie", "Où est Marie ?"),
        ("zh", "我 很 好 谢谢", "我很好，谢谢。"),
    ],
)
def test_enrich(language, text, expected):
    assert trained(language).enrich(text) == expected
    assert trained(language).enrich(expected) == expected


def test_four_sentences_are_enough():
    enricher = train_enricher("en", [TEXTS["en"]])
    assert enricher.enrich("we read dna on an iphone") == "We read DNA on an iPhone."


def test_each_word_keeps_its_place():
    empty, line = trained("en").enrich_words([[], ["well", "it", "works", "(", "dna", ")"]])
    assert (empty.words, empty.text) == ((), "")
    assert line.words == ("Well", "it", "works", "(", "DNA", ")")
    assert line.marks == (",", "", "", "", "", ".")
    assert trained("en").enrich_words([]) == []


def test_either_part_alone():
    assert trained("en").enrich("well it works", case=False) == "well, it works."
    assert trained("en").enrich("well it works", punctuation=False) == "Well it works"


def letters(text):
    return list(filter(str.isalnum, text.lower()))


ODD_WORDS = (
    "mr. u.s u.s. 11 3,5 % $ 's n't , . ? ! -- ... ( ) « » \" x-ray ß ǆ Ünï hi, (hi) 好 a@b.cd"
)


@pytest.mark.parametrize("language", TEXTS)
@settings(max_examples=60)
@given(data=st.data())
def test_words_stay_and_enriching_twice_changes_nothing(language, data):
    word = st.sampled_from(bare(" ".join(TEXTS[language]))) | st.sampled_from(ODD_WORDS.split())
    segments = data.draw(st.lists(st.lists(word, max_size=10), max_size=3))
    enricher = trained(language)
    for words, line in zip(segments, enricher.enrich_words(segments), strict=True):
        assert [w.lower() for w in line.words] == [w.lower() for w in words]
        assert letters(line.text) == letters("".join(words))
        assert enricher.enrich_words([words]) == [line]
        once = enricher.enrich(" ".join(words))
        assert enricher.enrich(once) == once


def as_loaded(stored):
    return Stored(
        json.loads(json.dumps(stored.settings)),
        {name: frozen(array.copy()) for name, array in stored.arrays.items()},
        {name: as_loaded(part) for name, part in stored.parts.items()},
    )


def test_restored_model_on_threads():
    restored = Enricher.restore(as_loaded(trained("en").store()))
    lines = [line.lower().rstrip(".?") for line in TEXTS["en"]] * 10
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(restored.enrich, lines)) == TEXTS["en"] * 10


def test_a_long_line():
    assert trained("en").enrich("well it works " * 5000) == " ".join(["Well, it works."] * 5000)


def test_lower_cased_text_does_not_teach_case():
    lowered = [line.lower() for line in TEXTS["en"]] * 50 + ["The Dna"]
    assert "DNA on an iPhone" in train_enricher("en", [lowered, TEXTS["en"]]).enrich(lowered[1])
    alone = Enricher.restore(train_enricher("en", [lowered]).store())
    assert alone.enrich("well it works") == "well, it works."


def test_unpunctuated_text_does_not_teach_punctuation():
    plain = ["Well it works on an iPhone"] * 50
    assert train_enricher("en", [plain, TEXTS["en"]]).enrich("well it works") == "Well, it works."
    assert train_enricher("en", [plain]).enrich("well an iphone") == "Well an iPhone"


def test_tokenised_text_teaches_the_same():
    raw, tokenised = ["Well, it's Tom. Isn't it?"], ["Well , it &apos;s Tom . Is n't it ?"]
    first, second = (train_enricher("en", [text]) for text in (raw, tokenised))
    assert (
        first.punctuation.words.ngrams.vocabulary.words
        == second.punctuation.words.ngrams.vocabulary.words
    )
    assert np.array_equal(first.case.counts, second.case.counts)


@pytest.mark.parametrize(
    ("corpora", "cause"),
    [([], "no words"), ([["", "..."]], "no words"), ([["just bare words"]], "neither")],
)
def test_nothing_to_learn(corpora, cause):
    with pytest.raises(SltError, match=cause):
        train_enricher("en", corpora)
