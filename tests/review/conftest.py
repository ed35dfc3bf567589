import json
import shutil

import pytest

from slt.review.project import Project

SENTENCES = [
    "La casa roja es grande.",
    "¿Dónde está la casa?",
    "La casa está en Madrid.",
    "La zorglub es roja.",
]


def made(path, recording, model, **options):
    list(Project.create(path, recording, model, **options))
    return path


@pytest.fixture(scope="session")
def make():
    return made


@pytest.fixture(scope="session")
def originals(tiny_model, tmp_path_factory):
    """Projects to copy: a timed talk, and lattices without times."""
    folder = tmp_path_factory.mktemp("originals")
    segments = []
    for n, sentence in enumerate(SENTENCES):
        words = [
            {"word": f" {word}", "start": 5 * n + at / 2, "end": 5 * n + at / 2 + 0.4}
            for at, word in enumerate(sentence.split())
        ]
        times = {"start": words[0]["start"], "end": words[-1]["end"]}
        segments.append({"id": n, "text": sentence, "words": words, **times})
    (folder / "talk.json").write_text(json.dumps({"text": "", "segments": segments}))
    lattices = [
        "((('la',0,1),),(('caza',-0.51,1),('casa',-0.92,1),),(('es',0,1),),"
        "(('roja',-0.1,1),('grande',-2.35,1),),)",
        "()",
        "((('dónde',-0.2,1),('en',-1.7,2),),(('está',0,1),),(('la',0,1),),"
        "(('casa',-0.1,1),('*EPS*',-2.35,1),),)",
        "((('madrid',0,1),),)",
    ]
    (folder / "calls.plf").write_text("\n".join(lattices) + "\n", encoding="utf-8")
    made(folder / "talk.sltreview", folder / "talk.json", tiny_model)
    made(folder / "calls.sltreview", folder / "calls.plf", tiny_model)
    return folder


@pytest.fixture
def talk(originals, tmp_path):
    with Project(shutil.copy(originals / "talk.sltreview", tmp_path)) as project:
        yield project


@pytest.fixture
def calls(originals, tmp_path):
    with Project(shutil.copy(originals / "calls.sltreview", tmp_path)) as project:
        yield project
