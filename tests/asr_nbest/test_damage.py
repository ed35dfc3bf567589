"""Every format, cut short, shuffled and garbled, gives valid lattices or a message."""

import json
import random
import re
from contextlib import suppress
from math import isfinite

import pytest

from slt.asr_nbest.registry import READERS, ReadOptions, read
from slt.core.errors import InputError
from tests.asr_nbest.test_registry import SAMPLES
from tests.asr_nbest.toolkits.fixtures import ESPNET, FILES, WORDS, save
from tests.asr_nbest.transcripts.fixtures import FIXTURES
from tests.lattices.oracle import check_valid

TEXTS = {
    **SAMPLES,
    **FILES,
    **{
        name: content if isinstance(content, str) else json.dumps(content, indent=1)
        for name, (content, _) in FIXTURES.items()
    },
    "penn": "(ROOT (S (NP-SBJ (PRP We))\n  (VP (VBD won)) (. .)))\n(())\n",
    "conllu": "1-2\tam\t_\t_\t_\t_\t_\t_\t_\t_\n1\tan\t_\tADP\t_\t_\t2\tcase\t_\t_\n"
    "2\tdem\t_\tDET\t_\t_\t0\troot\t_\t_\n\n",
    "stm": "a 1 anna 0.5 2.0 <o,f0> so { um / @ } yes\na 1 ben 2.0 3.5 no\n",
    "jsonl": '{"words": ["a", "b"], "tails": [0, 0], "heads": [1, 1], "scores": {"asr": [0, -1]}}',
}
ODD_TOKENS = ["", "0", "-1", "1e999", "nan", "9" * 5000, "²", "x", "\n", '"', "[]", "null", "="]


def damaged(text, rng):
    lines, tokens = text.splitlines(keepends=True), re.findall(r"[\w.-]+|\W", text)
    yield text[: rng.randrange(len(text))]
    yield "".join(rng.sample(lines, len(lines)))
    yield "".join(rng.choices(lines, k=len(lines)))
    for other in (rng.choice(tokens), rng.choice(ODD_TOKENS), rng.choice(ODD_TOKENS)):
        place = rng.randrange(len(tokens))
        yield "".join([*tokens[:place], other, *tokens[place + 1 :]])


def check(path, format):
    for named in (format, None):
        with suppress(InputError):
            for segment in read(path, ReadOptions(named, beam_size=2, remove_fillers=True)):
                check_valid(segment)
                assert all(isfinite(score) for one in segment.scores.values() for score in one)


@pytest.mark.parametrize("format", READERS)
def test_damaged_files(tmp_path, format):
    rng, folder = random.Random(0), format == "espnet"
    files = ESPNET if folder else {"input": TEXTS[format]}
    for _ in range(30):
        save(tmp_path, {**files, "words.txt": WORDS})
        name = rng.choice(list(files))
        for text in damaged(files[name], rng):
            save(tmp_path, {name: text})
            check(tmp_path if folder else tmp_path / name, format)


def test_damaged_real_samples(shared, tmp_path):
    rng = random.Random(0)
    for path in sorted(filter(lambda one: one.is_file(), (shared / "data/formats").rglob("*"))):
        if (table := path.with_name("words.txt")).exists():
            save(tmp_path, {"words.txt": table.read_bytes()})
        for text in damaged(path.read_text("utf-8")[:30_000], rng):
            check(save(tmp_path, {"input": text}) / "input", None)
