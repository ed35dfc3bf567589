import random
from itertools import pairwise

import numpy as np
import pytest

from slt.core.lattice import Lattice
from slt.enrich.heard import Heard
from slt.enrich.sentences import SentenceCutter
from slt.lattices.build import from_paths, from_slots
from slt.lattices.joining import concatenate, with_word_times
from slt.lattices.paths import n_best


class EndsAfterStop:
    """A model for which the word `stop` ends a sentence, and `maybe` almost does."""

    def mark_probabilities(self, sentences, cues=None):
        chances = ([{"stop": 0.9, "maybe": 0.3}.get(w, 0.01) for w in words] for words in sentences)
        return [np.array([[1 - p, 0, p, 0] for p in row]) for row in chances]


def line(text, **fields):
    return Lattice.from_words(text.split(), **fields)


def timed(text, pauses=(), **fields):
    pauses, starts, now = dict(pauses), [], 0.0
    for place in range(len(text.split())):
        starts.append(now := now + pauses.get(place, 0))
        now += 0.25
    return line(text, starts=starts, ends=[s + 0.25 for s in starts], start=0.0, end=now, **fields)


def cut(chunks, model=None, language="en", **options):
    sentences = SentenceCutter(language, model, **options).recut(chunks)
    return [" ".join(sentence.words) for sentence in sentences]


def test_a_sentence_is_joined_over_cues_but_not_over_a_long_pause():
    cues = [("So this", 0, 1), ("is Dr. No", 1, 2), ("here. And then", 2, 3), ("we left.", 13, 14)]
    chunks = [line(text, start=start, end=end) for text, start, end in cues]
    sentences = list(SentenceCutter("en").recut(chunks))
    assert cut(chunks) == ["So this is Dr. No here.", "And then", "we left."]
    assert [(s.id, s.start, round(s.end, 2)) for s in sentences] == [
        ("0", 0, 2.42),
        ("1", pytest.approx(2.416667), 3),
        ("2", 13, 14),
    ]


def test_the_recognisers_marks_overrule_the_model():
    assert cut([line("We stop here. Do you ? ¿ Sí ?")], EndsAfterStop()) == [
        "We stop here.",
        "Do you ?",
        "¿ Sí ?",
    ]
    assert cut([line("Am 3. Mai kam er. Gut.")], language="de") == ["Am 3. Mai kam er.", "Gut."]


def test_the_model_cuts_where_the_recogniser_forgot_its_marks():
    chunks = [line("yes. a b stop c d stop e f.")]
    assert cut(chunks, EndsAfterStop(), max_words=6) == ["yes.", "a b stop", "c d stop", "e f."]


def test_times_shared_out_over_a_cue_say_nothing_of_pauses():
    cues = [line("a bb", start=0, end=1), line("c", start=1.5, end=2)]
    pauses = Heard.of(concatenate(list(map(with_word_times, cues))), "en").pauses
    assert np.array_equal(pauses, [np.nan, 0.5, np.nan], equal_nan=True)


def test_without_a_model_pauses_decide():
    assert cut([timed("a b c d e", {1: 0.3, 3: 1.0})]) == ["a b c", "d e"]


def test_no_sentence_crosses_a_talk_or_a_change_of_speaker():
    chunks = [line("a b c", talk="1", speakers=["x", "x", "y"]), line(""), line("d", talk="2")]
    assert cut(chunks) == ["a b", "c", "d"]
    assert [s.talk for s in SentenceCutter("en").recut(chunks)] == ["1", "1", "2"]


def test_a_long_sentence_is_cut_at_its_likeliest_place():
    assert cut([line("a maybe c d e f")], EndsAfterStop(), max_words=5) == ["a maybe", "c d e f"]


def paths(lattice):
    return {" ".join(filter(None, lattice.along(path).words)) for path in n_best(lattice, 99)}


def test_a_network_keeps_its_alternatives():
    scores = {"asr": [-0.1, -2, -0.1, -2, -0.1, -2]}
    network = from_slots(["stop", "top", "", "uh", "b", "be"], [2, 2, 2], scores=scores)
    first, second = SentenceCutter("en", EndsAfterStop()).recut([line("a"), network, line("c")])
    assert paths(first) == {"a stop", "a top"}
    assert paths(second) == {"b c", "be c", "uh b c", "uh be c"}


def test_a_cut_that_would_lose_a_path_is_not_made():
    lattice = from_paths([(["stop", "it"], 0.0), (["stopped"], -1.0)])
    (whole,) = SentenceCutter("en", EndsAfterStop()).recut([lattice])
    assert paths(whole) == {"stop it", "stopped"}


@pytest.mark.parametrize("seed", range(40))
def test_words_stay_in_order_within_the_limit_however_they_are_chunked(seed):
    rng = random.Random(seed)
    kinds = ["a", "b,", "stop", "maybe", "End.", "--"]
    words = rng.choices(kinds, [30, 2, 2, 2, seed % 3, 1], k=rng.randint(1, 900))
    model, limit = rng.choice([None, EndsAfterStop()]), rng.randint(1, 9)
    bounds = [0, *sorted(rng.choices(range(len(words)), k=rng.randint(0, 90))), len(words)]
    chunks = [Lattice.from_words(words[start:end]) for start, end in pairwise(bounds)]
    sentences = cut(chunks, model, max_words=limit)
    assert sentences == cut([Lattice.from_words(words)], model, max_words=limit)
    assert " ".join(sentences).split() == words
    assert all(1 <= len(sentence.split()) <= limit for sentence in sentences)


def test_an_endless_stream_gives_sentences_as_it_goes():
    chunks = iter(lambda: line("a b stop"), None)
    assert list(next(SentenceCutter("en", EndsAfterStop()).recut(chunks)).words) == [
        "a",
        "b",
        "stop",
    ]
