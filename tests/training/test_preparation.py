import logging
from itertools import islice

import pytest

from slt.core.errors import SltError
from slt.core.executor import Executor
from slt.core.files import read_lines
from slt.core.text import bare
from slt.core.tokens import mend_words
from slt.training import stages
from slt.training.basis import further_text
from slt.training.encoding import encode_side
from slt.training.job import Job
from slt.training.preparation import prepare
from slt.training.recipe import Recipe
from slt.training.sources import Text, find_corpus
from slt.training.workspace import working_beside


def job_of(*prefixes, **options):
    return Job("en", "de", [find_corpus(p, "en", "de") for p in prefixes], Recipe(), **options)


def lines_of(side, rows=None):
    words = side.vocabulary.words
    return [" ".join(words[n] for n in row) for row in (rows or side.sentences).to_lists()]


def test_raw_and_tokenised_text_give_the_same_words_and_breaks(write):
    raw = "Don’t, <unk> well-known U.S.\u00a0 friends!"
    tokenised = "don &apos;t , well @-@ known u.s. friends &#10; !"
    corpus = find_corpus(write("c", [(raw, ""), ("", ""), (tokenised, "")]), "en", "de")
    side, sizes = encode_side([corpus.source], "en")
    expected = "don't well known u s friends"
    assert (lines_of(side), sizes) == ([expected, "", expected], [3])
    # The stop of `U.S.` belongs to the abbreviation.
    assert side.breaks.tolist() == [True, False, False, False, False, True] * 2


def test_real_text_is_normalised_as_it_would_be_line_by_line(shared):
    text = Text.of_file(shared / "data/calls-es-en/train/ted.en.gz")
    expected = [" ".join(bare(mend_words(line, "en"))) for line in text.lines()]
    assert lines_of(encode_side([text], "en", "")[0]) == expected


def test_a_source_gets_digits_and_a_target_keeps_its_words(write):
    corpus = find_corpus(write("c", [("Twenty-five cost $5.", "Zwanzig, 5 %")]), "en", "de")
    assert lines_of(encode_side([corpus.source], "en", "numbers")[0]) == ["25 cost 5 dollars"]
    assert lines_of(encode_side([corpus.target], "de")[0]) == ["zwanzig 5 prozent"]


def test_faulty_pairs_are_dropped_and_counted(write, pairs, caplog):
    faulty = [
        ("...", "Hund"),
        ("dog " * 1001, "Hund " * 1001),
        ("dog", "Anna sieht den Hund und den Baum heute oft dort"),
        (pairs[0][0], pairs[0][0]),
        pairs[1][::-1],
        (pairs[2][0], "Собака сегодня видит дерево около нашего старого дома"),
    ]
    sound = [
        ("Anna Boris Clara David Emil",) * 2,
        ("OK", "OK"),
        ("the the the the", "the the the the"),
    ]
    with caplog.at_level(logging.INFO, "slt"):
        prepared = prepare(job_of(write("good", pairs), write("bad", faulty + sound)))
    assert lines_of(prepared.source)[len(pairs) :] == [line.lower() for line, _ in sound]
    assert caplog.messages == [
        "good: 600 pairs; dropped none.",
        "bad: 9 pairs; dropped 1 with an empty side, 1 over 1,000 words, "
        "1 too unequal in length, 3 in the wrong language.",
    ]


def test_the_language_filter_on_real_text(shared, write):
    def head(name, start, stop):
        return list(islice(read_lines(shared / "data" / name), start, stop))

    english, german = (
        head(f"lectures-en-de/train/ted.{side}.gz", 0, 20_000) for side in ("en", "de")
    )
    sound = list(zip(english, german, strict=True))
    long = [line for line in english if 10 < len(line.split()) < 20][:100]
    n_kept = prepare(job_of(write("a", sound))).source.sentences.n_rows
    assert n_kept > 19_950
    with_copies = job_of(write("b", sound + list(zip(long, long, strict=True))))
    assert prepare(with_copies).source.sentences.n_rows - n_kept <= 5


def test_held_out_sentences_reach_neither_table_nor_language_model(write, pairs, tmp_path):
    shouted = [(english.upper(), german.upper()) for english, german in pairs]
    mono = [Text.of_file(f"{write('mono', [*pairs, ('', 'Ganz neu!')])}.de")]
    job = job_of(write("first", pairs), write("second", shouted), n_held_out=55, mono=mono)
    with working_beside(tmp_path / "model") as work:
        prepared = stages.corpus_stage(job, work)
        material = stages.material_stage(job, prepared, work, Executor(1))
    held = set(lines_of(prepared.target, prepared.held_target))
    assert len(held) == 55
    assert prepared.source.sentences.n_rows == 2 * (600 - 55)
    further = further_text(job, prepared, material, ())
    side = prepared.target._replace(vocabulary=further.vocabulary)
    text = [*lines_of(side, material.target), *lines_of(side, *further.mono)]
    assert (len(text), text[-1]) == (3 * (600 - 55) + 1, "ganz neu")
    assert held.isdisjoint(text)


def test_own_alignments_count_the_tokens_of_the_files(write, tmp_path):
    pairs = [("...", "leer"), ("\" I do n't , well-known Bob", "Bob , bekannt : ich nicht")]
    (tmp_path / "links").write_text("0-0\n1-4 3-5 4-1 5-2 6-0\n")
    job = job_of(write("c", pairs), alignments=[Text.of_file(tmp_path / "links")])
    prepared = prepare(job)
    source, target = (lines_of(side)[0].split() for side in (prepared.source, prepared.target))
    linked = [f"{source[n >> 16]}:{target[n & 0xFFFF]}" for n in prepared.links.values.tolist()]
    assert linked == ["i:ich", "don't:nicht", "well:bekannt", "known:bekannt", "bob:bob"]
    (tmp_path / "links").write_text("0-0\n7-0\n")
    with pytest.raises(SltError, match="line 2: the link 7-0 is outside"):
        prepare(job)
