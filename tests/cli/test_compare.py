import json
from pathlib import Path

import pytest

MARKUP = "<img src=x onerror=y>"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    good = [f"this is the house number {n} {MARKUP}" for n in range(30)]
    texts = {
        "ref": good,
        "good": good,
        "bad": [line.replace("house", "mouse") for line in good],
        "said": [f"es la casa {MARKUP}"] * 30,
        "heard": [f"es la caza {MARKUP}"] * 30,
        "ids": [f"{MARKUP}{n % 2}" for n in range(30)],
    }
    for name, lines in texts.items():
        Path(name).write_text("\n".join(lines))


def test_each_system_is_tested_against_the_first(slt):
    _, out, _ = slt("compare", "bad", "good", "bad", "--ref", "ref", "--metrics", "bleu", "--json")
    base, better, same = json.loads(out)
    assert (base["p_value"], same["p_value"]) == (None, 1)
    assert better["p_value"] < 0.01
    assert better["difference"]["value"] == pytest.approx(100 - base["value"], abs=1e-3)
    assert "100.00 (100.00 to 100.00)  +" in slt("compare", "bad", "good", "--ref", "ref")[1]


def test_the_report_stands_alone_and_keeps_text_as_text(slt):
    speech = "--source-text", "said", "--asr", "heard"
    status, _, _ = slt(
        "compare", "bad", "good", "--ref", "ref", "--ref-talks", "ids", *speech, "-o", "r.html"
    )
    page = Path("r.html").read_text(encoding="utf-8")
    assert (status, page.count("<svg"), page.count("<caption>")) == (0, 3, 20)
    assert "<mark>mouse</mark>" in page
    assert "es la <del>caza</del> <ins>casa</ins>" in page
    assert "&lt;img src=x onerror=y&gt;" in page
    assert not any(tag in page for tag in ("<img", "<script", "<link"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("good", "at least two"),
        ("good bad -o ref", "overwrite an input"),
        ("good bad --metrics nist", "use slt score"),
        ("good bad --asr heard heard heard -o r.html", "2 systems but 3"),
    ],
)
def test_mistakes(slt, arguments, message):
    status, _, err = slt("compare", *arguments.split(), "--ref", "ref")
    assert status == 1
    assert message in err
