import os

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"

# The recogniser prefers "caza" in the first segment, by too much for the model to overrule it.
LATTICES = """\
{"start": 0, "end": 3, "words": ["la", "caza", "casa", "es", "grande"], \
"tails": [0, 1, 1, 2, 3], "heads": [1, 2, 2, 3, 4], "scores": {"asr": [0, 0, -60, 0, 0]}}
{"start": 4, "end": 7, "words": ["dónde", "está", "la", "casa"], \
"tails": [0, 1, 2, 3], "heads": [1, 2, 3, 4]}
{"start": 8, "end": 11, "words": ["la", "zorglub", "es", "roja"], \
"tails": [0, 1, 2, 3], "heads": [1, 2, 3, 4]}
{"start": 12, "end": 15, "words": ["la", "casa", "está", "en", "madrid"], \
"tails": [0, 1, 2, 3, 4], "heads": [1, 2, 3, 4, 5]}
"""


@pytest.fixture
def recording(tmp_path):
    path = tmp_path / "talk.jsonl"
    path.write_text(LATTICES, encoding="utf-8")
    return path


@pytest.fixture
def project_file(recording, tiny_model):
    from slt.review.project import Project

    path = recording.with_suffix(".sltreview")
    list(Project.create(path, recording, tiny_model))
    return path


@pytest.fixture
def user(qtbot, tmp_path):
    """Someone at a new window, on its start page."""
    from PySide6.QtCore import QSettings

    from tests.gui.user import User

    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "own"))
    one = User(qtbot)
    yield one
    one.leave()


@pytest.fixture
def reviewer(user, project_file):
    """Someone with the project open, at its first segment."""
    user.open(project_file)
    return user
