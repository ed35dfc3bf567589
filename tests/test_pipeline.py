import random

import pytest
import sacrebleu

import slt
from slt.core.files import read_lines
from slt.core.text import bare
from slt.model.fitting import MAX_WORDS

DOUBTFUL = slt.Lattice(
    ["la", "caza", "casa", "es", "grande"],
    [0, 1, 1, 2, 3],
    [1, 2, 2, 3, 4],
    {"asr": [0.0, -0.6, -0.8, 0.0, 0.0]},
    id="u7",
    start=1.5,
    end=3.0,
)


def test_written_text_comes_out_cased_and_punctuated(tiny_model):
    document = slt.Translator(tiny_model).translate(
        "La casa roja está en Madrid.\n\n¿Dónde está Madrid?"
    )
    assert document.text == "The red house is in Madrid.\n\nWhere is Madrid?"
    first = document.segments[0]
    assert first.source_text == "La casa roja está en Madrid."
    assert first.alignment == [[0, 0], [1, 2], [2, 1], [3, 3], [4, 4], [5, 5]]
    assert list(first.marks) == ["", "", "", "", "", "."]


def test_the_translation_model_can_overrule_the_recogniser(tiny_model):
    (segment,) = slt.Translator(tiny_model, raw=True).translate([DOUBTFUL])
    assert (segment.source_text, segment.translation) == ("la casa es grande", "the house is big")
    assert (segment.id, segment.start, segment.end) == ("u7", 1.5, 3.0)
    assert segment.features["asr"] == pytest.approx(-0.8)


@pytest.mark.parametrize("options", [{"asr_nbest": 1}, {"weights": {"asr": 100}}])
def test_the_recogniser_can_be_given_the_last_word(tiny_model, options):
    (segment,) = slt.Translator(tiny_model, **options).translate([DOUBTFUL])
    assert segment.source_text == "la caza es grande"


def test_alternatives_are_distinct_and_ranked(tiny_model):
    (segment,) = slt.Translator(tiny_model, k_best=5).translate([DOUBTFUL])
    ranked = [segment, *segment.alternatives]
    assert len({entry.translation for entry in ranked}) == 5
    assert [entry.score for entry in ranked] == sorted((e.score for e in ranked), reverse=True)


def test_the_result_does_not_depend_on_the_number_of_threads(tiny_model):
    rng = random.Random(0)
    words = ["la", "casa", "roja", "es", "grande", "en", "madrid", "zyx"]
    lines = [" ".join(rng.choices(words, k=rng.randint(0, 12))) for _ in range(700)]
    one, four = (slt.Translator(tiny_model, k_best=2, threads=n).translate(lines) for n in (1, 4))
    assert one == four


def test_a_long_line_is_cut_between_sentences_and_translated_whole(tiny_model):
    count = 3 * MAX_WORDS // 7
    line = "la casa roja está en madrid dónde está la casa " * count
    (segment,) = slt.Translator(tiny_model, raw=True, k_best=3).translate(line)
    assert segment.translation.split() == count * bare(
        "the red house is in madrid where is the house"
    )
    assert list(segment.source.words) == line.split()
    assert sorted(source for source, _ in segment.alignment) == list(range(10 * count))
    assert segment.features["word_penalty"] == -10 * count
    assert len({tuple(entry.words) for entry in (segment, *segment.alternatives)}) == 3


def test_unknown_words_all_come_out(tiny_model):
    names = [f"methyl{number}ase" for number in range(600)]
    (segment,) = slt.Translator(tiny_model).translate(" ".join(names))
    assert bare(segment.translation) == names


@pytest.mark.parametrize(
    "options",
    [
        {"beam": 0},
        {"beam": 10_001},
        {"k_best": 10_001},
        {"weights": {"nope": 1}},
        {"weights": {"lm": 1e999}},
    ],
)
def test_bad_options_are_refused(tiny_model, options):
    with pytest.raises(slt.SltError):
        slt.Translator(tiny_model, **options)


@pytest.mark.parametrize("weights", [{"lm": 1e39}, {"lm": 1e308}, {"word_penalty": -1e308}])
def test_scores_that_overflow_are_reported(tiny_model, weights):
    with pytest.raises(slt.SltError, match="overflow"):
        slt.Translator(tiny_model, weights=weights).translate([DOUBTFUL])


def test_a_streamed_text_is_taken_by_lines(tiny_model):
    segments = slt.Translator(tiny_model, raw=True).stream("la casa\nmadrid\n")
    assert [segment.translation for segment in segments] == ["the house", "madrid"]


def test_a_path_is_not_speech(tiny_model, tmp_path):
    with pytest.raises(slt.SltError, match=r"slt\.read"):
        slt.Translator(tiny_model).translate(tmp_path / "calls.plf")


def test_real_alternatives_improve_the_translation(shared, calls_model):
    data = shared / "data/calls-es-en"
    references = [
        [" ".join(bare(line)) for line in read_lines(data / f"dev2.en.{n}")] for n in range(4)
    ]
    metric, translator = (
        sacrebleu.BLEU(references=references),
        slt.Translator(calls_model, raw=True),
    )
    bleu = {}
    for kind in ("1best.es", "nbest", "cn", "plf"):
        lines = translator.translate(slt.read(data / f"dev2.{kind}")).text.split("\n")
        assert len(lines) == 3961
        bleu[kind] = metric.corpus_score(lines, None).score
    assert bleu["plf"] >= 32.5
    assert min(bleu["nbest"], bleu["cn"]) >= bleu["1best.es"] + 0.7


def test_the_recognisers_sentence_marks_are_carried_over(tiny_model):
    (segment,) = slt.Translator(tiny_model).translate("La casa es grande? Dónde está la casa roja.")
    assert segment.translation == "The house is big? Where is the red house."
    assert [mark for mark in segment.marks if mark] == ["?", "."]


def test_only_timed_transcripts_are_cut_anew_by_default(tiny_model, tmp_path):
    cues = ["La casa", "roja es grande. ¿Dónde", "está Madrid?"]
    path = tmp_path / "talk.srt"
    path.write_text(
        "".join(
            f"{n}\n00:00:0{n},000 --> 00:00:0{n + 1},000\n{cue}\n\n"
            for n, cue in enumerate(cues, 1)
        ),
        encoding="utf-8",
    )
    expected = "The red house is big.\nWhere is Madrid?"
    for speech in (slt.read(path), slt.read_segments(path)):
        document = slt.Translator(tiny_model).translate(speech)
        assert document.text == expected
        assert (document.segments[0].start, document.segments[1].end) == (1, 4)
    assert len(slt.Translator(tiny_model, sentences=False).translate(slt.read(path))) == 3
    assert len(slt.Translator(tiny_model).translate(cues)) == 3
    assert slt.Translator(tiny_model, sentences=True).translate(cues).text == expected


def test_a_sentence_cut_at_a_comma_keeps_it(tiny_model):
    translator = slt.Translator(tiny_model, sentences=True, max_words=5)
    lines = translator.translate("La casa es grande, la casa es roja.").text.lower()
    assert lines == "the house is big,\nthe house is red."
