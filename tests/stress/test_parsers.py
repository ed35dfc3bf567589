"""A damaged file is read into something valid, or refused with a message.

`SLT_FUZZ_ROUNDS=5000` searches for longer; `SLT_FUZZ_SEED` searches elsewhere.
"""

import os
import random
from contextlib import suppress

import pytest

from slt.core.errors import SltError
from slt.training.annotations import read_annotated
from tests.asr_nbest.toolkits.fixtures import save
from tests.stress.mutation import mutated
from tests.stress.parsers import ARPA, CAMPAIGN, CONLLU, INI, PARSERS, check_recognised

ROUNDS = int(os.environ.get("SLT_FUZZ_ROUNDS", "60"))
SEED = os.environ.get("SLT_FUZZ_SEED", "")

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("name", PARSERS)
def test_damaged_files(tmp_path, name):
    (files, reader), rng = PARSERS[name], random.Random(SEED + name)
    reader(save(tmp_path, files))
    for _ in range(ROUNDS):
        file = rng.choice(list(files))
        with suppress(SltError):  # After a failure, the file is still in `tmp_path`.
            reader(save(tmp_path, {file: mutated(files[file], rng)}))
        save(tmp_path, {file: files[file]})


def test_damaged_real_samples(shared, tmp_path):
    rng = random.Random(SEED)
    for path in sorted(filter(lambda one: one.is_file(), (shared / "data/formats").rglob("*"))):
        if (table := path.with_name("words.txt")).exists():
            save(tmp_path, {"words.txt": table.read_bytes()})
        text = path.read_text("utf-8")[:30_000]
        for _ in range(ROUNDS // 10):
            with suppress(SltError):
                check_recognised(save(tmp_path, {"input": mutated(text, rng)}) / "input")


@pytest.mark.parametrize(
    ("name", "file", "text", "message"),
    [
        ("arpa", "lm.arpa", ARPA.replace("ja\t-0.2", "ja\t1e39"), "line 10: expected a log"),
        ("moses", "moses.ini", INI.replace("lm.arpa", "x" * 5000), "is not there"),
        ("recipe", "recipe.toml", "lm_order = " + "9" * 5000, "expected TOML"),
        ("recipe", "recipe.toml", "lm_prune = " + "[" * 5000, "expected TOML"),
        ("campaign", "r.toml", "metrics = " + "[" * 5000, "not valid TOML"),
        ("campaign", "r.toml", CAMPAIGN.replace("ref.en", "x" * 5000), "xxx"),
        ("factored", "tagged", "We|PRP\rYes|UH\r", "carriage returns"),
    ],
    ids=lambda value: value[:12],
)
def test_what_fuzzing_has_found(tmp_path, name, file, text, message):
    files, reader = PARSERS[name]
    with pytest.raises(SltError, match=message):
        reader(save(tmp_path, files | {file: text}))


@pytest.mark.parametrize("number", ["0", "1" * 5000], ids=len)
def test_an_odd_number_of_a_word_spoils_no_other_sentence(tmp_path, number):
    text = CONLLU.replace("1-2\t", f"{number}\t")
    *_, last = read_annotated(save(tmp_path, {"tagged": text}) / "tagged")
    assert [word for word, _ in last] == ["ja"]
