import numpy as np
import pytest

import slt
from slt.core.arrays import Ragged
from slt.core.vocabulary import Vocabulary
from slt.phrases.table import PhraseTable, Rows
from slt.training import stages
from slt.training.placement import INSERTED_MARKS, carry_links, with_inserted_marks
from slt.training.recipe import Recipe


def test_links_move_past_marks_and_marks_are_linked():
    # a , b c .  ->  x , y , z ?      d  ->  w .
    source, target = (Ragged.from_rows([[0] * 3, [0]]) for _ in range(2))
    links = Ragged.from_rows([[0, 1 << 16 | 2, 2 << 16 | 1], [0]], np.uint32)
    carried = carry_links(source, target, links, np.array([1, 0, 2, 0]), np.array([1, 1, 3, 2]))
    pairs = [[divmod(link, 1 << 16) for link in row] for row in carried.to_lists()]
    assert pairs[1] == [(0, 0)]
    assert {(0, 0), (2, 4), (3, 2), (4, 5)} < set(pairs[0])
    assert len(set(pairs[0]) & {(1, 1), (1, 3)}) == 1


@pytest.mark.parametrize("n_words", [1, 70])
def test_only_unlinked_marks_count_as_inserted_even_in_a_whole_sentence(n_words):
    words = Vocabulary(), Vocabulary()
    sources = words[0].add_sentences([["a", "."]])
    targets = words[1].add_sentences([["x"] * n_words + [",", "."]])
    links, first = Ragged.from_rows([[0, 1 << 8 | n_words + 1]], np.uint16), np.zeros(1, np.int32)
    rows = Rows(targets, np.float32([[0]]), first, links, first[:0], np.zeros((0, 6), np.float32))
    table = with_inserted_marks(PhraseTable.build(*words, ["score"], sources, rows))
    assert table.rows.scores.tolist() == [[0, 1]]


@pytest.mark.parametrize("placement", ["after", "before", "inside", "monolingual"])
def test_every_placement_gives_segments_of_one_form(placement, pairs, write, tmp_path):
    pairs = [tuple(side.replace(" ", ", ", 1) for side in pair) for pair in pairs]
    recipe = Recipe(punctuation=placement)
    model = slt.train("en", "de", write("c", pairs), output=tmp_path / "m", recipe=recipe)
    assert (INSERTED_MARKS in model.translation.system.weights) == (placement != "after")
    assert (model.translation.punctuating is not None) == (placement == "monolingual")

    words, times = ["anna", "sees", "the", "dog", "today"], [0.0, 1, 2, 3, 4, 5]
    speech = [slt.Lattice.from_words(words, starts=times[:-1], ends=times[1:]), ""]
    segment, silence = slt.Translator(model.path).translate(speech)
    assert (segment.translation, silence.translation) == ("Anna, sieht den Hund heute.", "")
    assert list(segment.words) == ["anna", "sieht", "den", "hund", "heute"]
    assert list(segment.cased) == ["Anna", "sieht", "den", "Hund", "heute"]
    assert list(segment.marks) == [",", "", "", "", "."]
    assert (list(segment.source.words), list(segment.source.ends)) == (words, times[1:])
    assert {(0, 0), (3, 3), (4, 4)} <= set(map(tuple, segment.alignment))
    assert max(end for _, end, _, _ in segment.phrases) == 5
    raw = slt.Translator(model.path, raw=True).translate(speech).segments[0]
    assert raw.translation == "anna sieht den hund heute"
    asked = slt.Translator(model.path).translate("Anna, sees the dog today?")
    assert asked.text == "Anna, sieht den Hund heute?"
    called = slt.Translator(model.path).translate('Anna, sees the dog!" Emil, sees the dog.')
    assert called.text == "Anna, sieht den Hund! Emil, sieht den Hund."


@pytest.mark.parametrize(("placement", "thorough"), [("before", True), ("after", False)])
def test_marks_that_feed_translation_get_more_effort(
    placement, thorough, pairs, write, tmp_path, monkeypatch
):
    efforts = {}
    monkeypatch.setattr(
        stages,
        "enricher_stage",
        lambda language, _, effort, *__: efforts.update({language: effort}),
    )
    recipe = Recipe(punctuation=placement)
    slt.train("en", "de", write("c", pairs), output=tmp_path / "m", recipe=recipe, tune=False)
    assert (efforts["en"] > efforts["de"]) == thorough


def test_a_bare_corpus_gives_a_bare_system(pairs, write, tmp_path):
    corpus = write("c", [(source[:-1], target[:-1]) for source, target in pairs])
    recipe = Recipe(punctuation="before")
    model = slt.train("en", "de", corpus, output=tmp_path / "m", recipe=recipe, tune=False)
    assert not model.translation.source.marked
    assert not model.translation.target.marked


@pytest.mark.parametrize("transcripts_first", [True, False])
def test_the_first_corpus_decides_whether_a_source_gets_marks(
    transcripts_first, pairs, write, tmp_path
):
    transcripts = write("calls", [(source[:-1], target) for source, target in pairs[:200]])
    corpora = [transcripts, write("books", pairs[200:])][:: 1 if transcripts_first else -1]
    model = slt.train("en", "de", corpora, output=tmp_path / "m", tune=False, enrichers=False)
    assert model.translation.source.marked == model.translation.target.marked != transcripts_first
