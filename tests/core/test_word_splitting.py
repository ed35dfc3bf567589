import sys

import pytest

from slt.core import word_splitting
from slt.core.errors import SltError
from slt.core.word_splitting import regroup_words, split_words


def test_other_scripts_numbers_and_lines_are_left_alone():
    pytest.importorskip("rjieba")
    lines = split_words("我们喜欢don't 3.5音乐。\n北京", "zh-CN").split("\n")
    assert [line.split() for line in lines] == [
        ["我们", "喜欢", "don't", "3.5", "音乐", "。"],
        ["北京"],
    ]
    assert split_words("我们喜欢", "en") == "我们喜欢"


def test_a_word_goes_to_the_piece_in_which_it_begins():
    pytest.importorskip("rjieba")
    assert regroup_words(["我", "", "们喜欢音", "乐", "OK"], "zh") == [
        "我们",
        "",
        "喜欢 音乐",
        "",
        "OK",
    ]


def test_an_endless_japanese_line_loses_nothing():
    pytest.importorskip("sudachipy")
    text = "東京に行った" * 5000
    assert "".join(split_words(text, "ja").split()) == text


def test_a_missing_library_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "rjieba", None)
    word_splitting._chinese.cache_clear()
    with pytest.raises(SltError, match=r"\.\[zh\]"):
        split_words("北京", "zh")
