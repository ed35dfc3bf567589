import random

import pytest

WORDS = {
    "noun": "dog:Hund tree:Baum table:Tisch king:König garden:Garten bird:Vogel chair:Stuhl",
    "verb": "sees:sieht finds:findet paints:malt seeks:sucht hears:hört likes:mag",
    "name": "Anna:Anna Boris:Boris Clara:Clara David:David Emil:Emil",
    "time": "today:heute often:oft never:nie now:jetzt tomorrow:morgen there:dort",
}


@pytest.fixture(scope="session")
def pairs():
    """600 distinct English-German pairs of a toy grammar."""
    choose, found = random.Random(0).choice, {}
    while len(found) < 600:
        chosen = [
            choose(WORDS[kind].split()).split(":") for kind in ("name", "verb", "noun", "time")
        ]
        english, german = zip(*chosen, strict=True)
        found["{} {} the {} {}.".format(*english)] = "{} {} den {} {}.".format(*german)
    return list(found.items())


@pytest.fixture
def write(tmp_path):
    """Writes pairs as the files of a corpus, and returns their prefix."""

    def write(name, pairs, languages=("en", "de")):
        for side, language in enumerate(languages):
            text = "".join(pair[side] + "\n" for pair in pairs)
            (tmp_path / f"{name}.{language}").write_text(text, encoding="utf-8")
        return tmp_path / name

    return write
