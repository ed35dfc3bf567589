import shutil
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest

from slt.core.errors import SltError
from slt.core.text import bare
from slt.review.project import Project
from slt.review.rows import Status
from slt.subtitles.limits import Limits

WORDS = ["la", "casa", "Roja,", "es", "zorglub", "25", "<i>", "房子", "—", "a\\\"'", "🙂", ""]


def edits(project, random):
    row = random.choice(project.rows)
    key, seen = row.key, project.inspect(row.key)
    text, word = " ".join(random.choices(WORDS, k=random.randrange(5))), random.choice(WORDS)
    slot, phrase = random.randrange(len(seen.slots)), random.randrange(len(seen.phrases) or 1)
    heard = random.choice(seen.slots[slot].words).text
    limits = Limits(reading_speed=random.randint(5, 25))

    def translating(jobs):
        kept = {one.key: one.text for one in project.rows if one.status != Status.MACHINE}
        keys = [one.key for one in project.rows]
        change = project.apply(jobs[0].run()) if jobs else None
        assert {own: project.row(own).text for own in kept} == kept
        assert [one.key for one in project.rows] == keys
        return change

    return [
        lambda: project.set_text(key, text),
        lambda: project.approve(key, random.random() < 0.5),
        lambda: project.use_machine(key),
        lambda: project.use_translation(key, random.choice(project.alternatives(key))),
        lambda: project.use_phrase(key, phrase, [word, *project.phrase_options(key, phrase)][-1]),
        lambda: project.split(key),
        lambda: project.split(key, word=random.randrange(4)),
        lambda: project.split(key, offset=random.randrange(len(row.text) + 1)),
        lambda: project.merge(key),
        lambda: project.nudge(key, random.uniform(-1, 1), random.uniform(-1, 1)),
        lambda: project.set_times(key, random.uniform(0, 5), random.uniform(4, 9)),
        lambda: project.replace("e", word),
        lambda: project.set_references([text] * len(project.rows)),
        lambda: project.add_term(word, text),
        lambda: project.change_settings(replace(project.settings, limits=limits, asr_weight=slot)),
        lambda: translating([project.choose_word(key, slot, random.choice([heard, text]))]),
        lambda: translating([project.set_source(key, random.choice([text, None]))]),
        lambda: translating([project.set_source(key, random.choice(seen.heard).text)]),
        lambda: translating(project.translate_again([one.key for one in project.rows])),
        project.undo,
        project.redo,
    ]


def check_report(change, old, new):
    old, new = ({row.key: row for row in rows} for rows in (old, new))
    assert set(change.added) == new.keys() - old.keys()
    assert set(change.removed) == old.keys() - new.keys()
    assert set(change.changed) == {key for key in old.keys() & new.keys() if old[key] != new[key]}


@pytest.mark.parametrize("name", ["talk", "calls"])
@pytest.mark.parametrize("seed", range(4))
def test_any_edits_undo_to_the_start_and_survive_reopening(originals, tmp_path, name, seed):
    path, random = shutil.copy(originals / f"{name}.sltreview", tmp_path), Random(seed)
    project = Project(path)
    states, at = [(project.rows, project.settings)], 0
    for _ in range(60):
        edit, change = random.choice(edits(project, random)), None
        with suppress(SltError):
            change = edit()
        if change:
            check_report(change, states[at][0], project.rows)
            at += -1 if edit == project.undo else 1
            if edit not in (project.undo, project.redo):
                states[at:] = [(project.rows, project.settings)]
        if random.random() < 0.05:
            project.close()
            project = Project(path)
        assert (project.rows, project.settings) == states[at]
        for row in project.rows:
            slots = project.inspect(row.key).slots
            chosen = [word.text for slot in slots for word in slot.words if word.chosen]
            assert bare(" ".join(chosen)) == bare(row.source)
    assert at > 5
    project.export(tmp_path / "all.html")
    if name == "talk":
        cues = project.export(tmp_path / "all.srt").cues
        assert all(cue.start < cue.end for cue in cues)
        assert all(one.end <= following.start for one, following in pairwise(cues))
    project.close()
    with Project(path) as project:
        for state in reversed(states[:at]):
            assert project.undo()
            assert (project.rows, project.settings) == state
        assert not project.undo()
        for state in states[1:]:
            assert project.redo()
            assert (project.rows, project.settings) == state
