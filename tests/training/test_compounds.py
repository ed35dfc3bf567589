from dataclasses import replace

import numpy as np

from slt.core.lattice import Lattice
from slt.core.vocabulary import Vocabulary
from slt.decoder.system import PhraseSystem
from slt.lm.estimate import estimate
from slt.model.compounds import Compounds
from slt.model.text_form import TextForm
from slt.model.translation import TranslationModel
from slt.model.unknown_words import Lexicon
from slt.training.compounds import learn_compounds, split_compounds
from slt.training.encoding import Side
from tests.tiny import table_of

COUNTS = {
    "aktion": 96,
    "aktions": 5,
    "akt": 22,
    "ion": 5,
    "plan": 71,
    "aktionsplan": 8,
    "frei": 6,
    "tag": 9,
    "freitag": 8,
    "schule": 30,
    "buch": 30,
    "schulbuch": 1,
    "den": 500,
    "tagden": 1,
    "buchplan": 2,
    "plantag": 60,
}


def side_of(lines):
    vocabulary = Vocabulary()
    sentences = vocabulary.add_sentences(lines)
    return Side(vocabulary, sentences, np.zeros(len(sentences.values), np.int8))


def test_the_split_with_the_commonest_parts_wins():
    side = side_of([[word] * count for word, count in COUNTS.items()])
    assert learn_compounds(side, "de", names={"buchplan"}).parts == {
        "aktionsplan": ("aktion", "plan"),
        "schulbuch": ("schule", "buch"),
    }
    assert not learn_compounds(side, "es").parts


def test_a_mark_follows_the_last_part():
    side = side_of([["ein", "schulbuch"], [], ["schulbuch", "und"]])
    side.marks[:] = 1, 2, 1, 0
    split = split_compounds(side, Compounds({"schulbuch": ("schule", "buch")}))
    assert split.vocabulary.decode(split.sentences.values)[1:5] == ["schule", "buch"] * 2
    assert split.sentences.lengths.tolist() == [3, 0, 3]
    assert split.marks.tolist() == [1, 0, 2, 0, 1, 0]


def test_translating_splits_as_training_did():
    table = table_of({word: [word.upper()] for word in ("stau", "becken", "staub", "ecken")})
    ngrams = estimate(table.rows.targets, table.target_vocabulary, 2, quiet=True)
    system = PhraseSystem.build(table, {"lm": ngrams})
    model = TranslationModel(TextForm("de"), TextForm("en"), system)
    heard = Lattice.from_words(["staubecken", "eckenstaub"])
    for parts in (("stau", "becken"), ("staub", "ecken")):
        compounds = Compounds.restore(Compounds({"staubecken": parts}).store())
        lexicon = Lexicon(replace(model, compounds=compounds))
        assert list(lexicon.split_compounds(heard).words) == [*parts, "ecken", "staub"]
