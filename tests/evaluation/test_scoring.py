import json
import shutil
import subprocess
import sys

import pytest

import slt
from slt.core.errors import SltError
from slt.evaluation.texts import Texts


def value(hypotheses, references, metric, **options):
    return slt.score(hypotheses, [references], metrics=[metric], **options)[0].value


def assert_equal_to_sacrebleu(hypothesis, references, metrics, *options, language=""):
    command = [sys.executable, "-m", "sacrebleu", *references, "-i", hypothesis, "-m", *metrics]
    run = subprocess.run([*command, "-w", "9", *options], capture_output=True, check=True)
    ours = slt.score(hypothesis, references, metrics=metrics, language=language)
    for own, theirs in zip(ours, json.loads(run.stdout), strict=True):
        assert own.value == pytest.approx(theirs["score"], abs=1e-8)
        assert own.signature.startswith(theirs["signature"] + "|")


def test_scores_equal_the_sacrebleu_commands(tmp_path):
    texts = {
        "hyp": "Das ist ein Haus, oder?\n\n[noise] f(x) <unk> &amp; mehr als 3,5 % \n(Applaus)",
        "a": "Das ist\rein Haus, nicht?\nJa.\nf(x) & mehr\u2028als 3,5 %\n(Applaus)\n",
        "b": "Ist das ein Haus, oder?\r\n\r\nmehr als\t3,5 Prozent\r\nDanke\r\n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_bytes(text.encode())
    assert_equal_to_sacrebleu(
        tmp_path / "hyp", [tmp_path / "a", tmp_path / "b"], ["bleu", "chrf", "ter"]
    )


def test_chinese_is_tokenised_as_sacrebleu_does_for_it(tmp_path):
    (tmp_path / "hyp").write_text("我们今天去学校上课。\n", encoding="utf-8")
    (tmp_path / "ref").write_text("我们明天去学校上课。\n", encoding="utf-8")
    for language in ("zh-CN", ""):
        files = tmp_path / "hyp", [tmp_path / "ref"]
        assert_equal_to_sacrebleu(*files, ["bleu", "chrf"], "-l", "en-zh", language=language)


def test_fisher_references_with_carriage_returns(shared):
    hypothesis, *references = (shared / f"data/calls-es-en/dev2.en.{n}" for n in range(4))
    assert any(b"\r" in path.read_bytes() for path in (hypothesis, *references))
    assert_equal_to_sacrebleu(hypothesis, references, ["bleu", "chrf"])


def test_unequal_lengths_give_both_counts():
    with pytest.raises(SltError, match="translation has 3 segments, but reference 1 has 1"):
        slt.score(["a", "b", "c"], [["a"]])
    with pytest.raises(SltError, match="reference 2 has 2 segments, but reference 1 has 1"):
        slt.score(["a"], [["a"], ["a", "b"]])
    with pytest.raises(SltError, match="the translation ends in blank lines"):
        slt.score(["a", " "], [["a"]])


def test_bare_ignores_case_and_marks_and_says_so():
    pair = ["so it's well known that 3.5 is less"], [["So, it’s well-known that 3.5 is less."]]
    cased, bare = (slt.score(*pair, bare=bare)[0] for bare in (False, True))
    assert cased.value < 50
    assert bare.value == pytest.approx(100)
    assert "|text:nfc|" in cased.signature
    assert "|text:bare|" in bare.signature


def test_brackets_go_only_when_asked_and_formulas_stay():
    pair = ["Danke für f(x)"], [["(Applaus) Danke [Musik] für f(x)"]]
    kept, removed = (slt.score(*pair, metrics="wer", remove_brackets=r)[0] for r in (False, True))
    assert (kept.details["edits"], removed.details["edits"], removed.details["words"]) == (2, 0, 4)
    assert "brackets:kept" in kept.signature
    assert "brackets:removed" in removed.signature


def test_talks_are_matched_by_id():
    reference = Texts(["a b", "", "c", "d e"], talks=["1", "1", "1", "2"])
    (result,) = slt.score({"2": "d e", "1": "a b c"}, reference, metrics="wer", resegment=True)
    assert (result.value, len(result.statistics)) == (0, 4)
    assert "reseg:by-talk" in result.signature
    shuffled = Texts(["d e", "a b", "", "c"], talks=["2", "1", "1", "1"])
    assert value(shuffled, reference, "wer") == 0
    with pytest.raises(SltError, match="reference 1 has the talk '2', but the translation does"):
        slt.score({"1": "a b c", "3": "d e"}, reference, resegment=True)


def test_the_order_of_talks_is_not_guessed():
    reference = Texts(["a b", "c"], talks=["1", "2"])
    with pytest.raises(SltError, match="--talks"):
        slt.score(["c", "a b"], reference, resegment=True)
    assert value(["a", "b c"], reference, "wer", resegment=True, one_talk=True) == 0


def test_segments_are_matched_by_id():
    assert value(Texts(["b", "a"], ids=["y", "x"]), Texts(["a", "b"], ids=["x", "y"]), "wer") == 0


def test_word_errors():
    (result,) = slt.score(["A x c, d e", "g"], [["a b c d", "f g"]], metrics="wer")
    assert result.value == 50
    assert list(result.details.values()) == [3, 6, 1, 1, 1]
    assert value(["我去学校"], ["我来学校。"], "wer", language="zh") == 25


def test_the_oracle_takes_the_best_path_of_each_lattice(tmp_path):
    (tmp_path / "a.plf").write_text(
        "((('la',-0.1,1),('una',-2.3,1),),(('casa',0,1),),)\n()\n((('no',0,1),),)\n"
    )
    scores = slt.score(tmp_path / "a.plf", [["Una casa.", "sí", "no"]], metrics="wer oracle")
    assert [one.value for one in scores] == [50, 25]
    with pytest.raises(SltError, match="alternatives"):
        value(["a"], ["a"], "oracle")


@pytest.mark.parametrize(
    ("found", "true", "f1"),
    [
        ("Well it works. Does it.", "Well, it works! Does it?", 40),
        ("Well, it uh works.", "Well — it fails.", 100),
        ("He said „go“.", "He said: „go now.“", 200 / 3),
        ("Bien , ¿ y tú ?", "Bien, ¿y tú?", 100),
        ("It is 3.5 or well-known.", "It is 3,5 or well known.", 100),
    ],
)
def test_punctuation(found, true, f1):
    assert value([found], [true], "punctuation") == pytest.approx(f1)


def test_case_errors_count_only_words_that_are_otherwise_right():
    assert value(["Dna on an iphone 5 Today"], ["DNA on an iPhone 5 now"], "case") == 50


def test_nist_and_meteor():
    pytest.importorskip("nltk")
    # Each of four words carries two bits, and each longer n-gram none.
    assert value(["a b c d"], ["a b c d"], "nist") == pytest.approx(2)
    assert value([""], ["a"], "nist") == value(["a"], [""], "nist") == 0
    pair = ["die Häuser"], [["die Haus"]]
    exact, stemmed = (slt.score(*pair, metrics="meteor", language=x)[0] for x in ("", "de"))
    assert (exact.value, stemmed.value) == pytest.approx((25, 93.75))
    assert "match:exact|synonyms:no" in exact.signature
    assert "match:exact+stem-german|" in stemmed.signature


def test_a_whole_talk_is_refused_by_ter_rather_than_left_to_run():
    with pytest.raises(SltError, match="1,001 words"):
        value(["a " * 1001], ["a"], "ter")


SUBTITLES = (
    "1\n00:00:01,000 --> 00:00:03,000\nThis is <i>quite</i>\nfine\n\n"
    "2\n00:00:04,000 --> 00:00:05,000\nFar too much to read in a single second, sadly\n"
)


def test_compliance_needs_no_reference(tmp_path):
    (tmp_path / "a.srt").write_text(SUBTITLES)
    (result,) = slt.score(tmp_path / "a.srt", metrics="compliance")
    assert result.value == 50
    assert list(result.details.values()) == [50, 50, 100, 100, 2]


def test_suber_says_how_to_get_it(tmp_path, monkeypatch):
    (tmp_path / "a.srt").write_text(SUBTITLES)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SltError, match="subtitle-edit-rate"):
        value(tmp_path / "a.srt", tmp_path / "a.srt", "suber")


@pytest.mark.skipif(not shutil.which("suber"), reason="the suber program is not installed")
def test_suber_counts_words_and_breaks(tmp_path):
    (tmp_path / "a.srt").write_text(SUBTITLES)
    (tmp_path / "b.srt").write_text(SUBTITLES.replace("fine", "good"))
    found = value(tmp_path / "b.srt", tmp_path / "a.srt", "suber")
    assert found == pytest.approx(100 / (14 + 3), abs=1e-3)
