import random

import pytest

from slt.model.model import save_model
from slt.model.moses_import import import_moses

N_WORDS = 12
INI = """[feature]
UnknownWordPenalty
WordPenalty
Distortion
PhraseDictionaryMemory name=Table num-features=4 path=table
KENLM name=Model path=arpa
[weight]
WordPenalty0= 0
Distortion0= 1
Table= 0.4 0.1 0.2 0.1
Model= 0.3
[distortion-limit]
2
"""


@pytest.fixture
def folder(tmp_path):
    """A model in which `sN` should be `rightN`, but whose weights often prefer `wrongN`."""
    rng, table, words = random.Random(0), [], ["<s>", "</s>", "<unk>"]
    for number in range(N_WORDS):
        for word, low in ((f"right{number}", 0.6), (f"wrong{number}", 0.2)):
            scores = f"{rng.uniform(0.02, 1):.3f} 0.5 {rng.uniform(low, low + 0.2):.3f} 0.5"
            table.append(f"s{number} ||| {word} ||| {scores} ||| 0-0\n")
            words.append(word)
    unigrams = "".join(f"-1\t{word}\t0\n" for word in words)
    (tmp_path / "arpa").write_text(
        f"\\data\\\nngram 1={len(words)}\nngram 2=1\n\n\\1-grams:\n{unigrams}\n"
        "\\2-grams:\n-1\t<s> </s>\n\n\\end\\\n"
    )
    (tmp_path / "table").write_text("".join(table))
    (tmp_path / "moses.ini").write_text(INI)
    save_model(tmp_path / "model", {}, import_moses(tmp_path / "moses.ini", "es", "en"))
    return tmp_path / "model"


@pytest.fixture
def sentences():
    """Pairs of a source and its reference, which has case and punctuation."""
    rng = random.Random(1)
    rows = [rng.choices(range(N_WORDS), k=5) for _ in range(80)]
    return [
        (" ".join(f"s{n}" for n in row), ", ".join(f"Right{n}" for n in row) + ".") for row in rows
    ]
