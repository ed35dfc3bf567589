"""A model small enough to reason about."""

import numpy as np

from slt.core.arrays import Ragged
from slt.core.text import bare
from slt.core.vocabulary import Vocabulary
from slt.decoder.system import PhraseSystem
from slt.enrich.training import train_enricher
from slt.lm.estimate import estimate
from slt.model.model import save_model
from slt.model.text_form import TextForm
from slt.model.translation import TranslationModel
from slt.phrases.table import MOSES_SCORES, PhraseTable, Rows

GLOSSES = {
    "la": ["the"],
    "casa": ["house", "home"],
    "caza": ["hunt"],
    "es": ["is"],
    "roja": ["red"],
    "grande": ["big", "large"],
    "dónde": ["where"],
    "está": ["is"],
    "en": ["in"],
    "madrid": ["madrid"],
    "casa roja": ["red house"],
}
ENGLISH = 8 * [
    "The house is big.",
    "The red house is in Madrid.",
    "Where is the house?",
    "The house is red.",
    "Where is Madrid?",
] + ["The hunt is large.", "The home is in Madrid."]


def table_of(glosses):
    pairs = [(source.split(), one.split()) for source, many in glosses.items() for one in many]
    sources, targets = Vocabulary(), Vocabulary()
    rows = Rows(
        targets.add_sentences([target for _, target in pairs]),
        np.full((len(pairs), 4), -1, np.float32),
        np.array([len(source) - 1 for source, _ in pairs], np.int32),
        Ragged.from_rows([[0], [1, 1 << 8]], np.uint16),
        np.zeros(0, np.int32),
        np.zeros((0, 6), np.float32),
    )
    phrases = sources.add_sentences([source for source, _ in pairs])
    return PhraseTable.build(sources, targets, MOSES_SCORES, phrases, rows)


def write_model(folder, glosses=GLOSSES, text=ENGLISH, languages=("es", "en")):
    table, english = table_of(glosses), Vocabulary()
    ngrams = estimate(english.add_sentences(list(map(bare, text))), english, 3, quiet=True)
    system = PhraseSystem.build(table, {"lm": ngrams})
    translation = TranslationModel(*map(TextForm, languages), system)
    save_model(folder, {"command": "test"}, translation, [train_enricher(languages[1], [text])])
    return folder
