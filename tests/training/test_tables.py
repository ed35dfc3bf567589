import numpy as np

from slt.core.arrays import Ragged
from slt.core.executor import Executor
from slt.core.vocabulary import Vocabulary
from slt.lm.classes import WordClasses
from slt.phrases.settings import ExtractionSettings
from slt.training.material import Material
from slt.training.tables import build_table, starting_weights


def test_corpora_and_classes_reach_the_table_and_start_at_zero(tmp_path):
    words = Vocabulary("abc"), Vocabulary("xyz")
    rows, links = Ragged.from_rows([[0], [1], [2]]), Ragged.from_rows([[0]] * 3, np.uint32)
    material = Material(rows, rows, links, *words, np.array([0, 1, 1]))
    # All source words are of one class, and `z` is apart from the other target words.
    classes = (
        WordClasses(Vocabulary(), np.array([0])),
        WordClasses(Vocabulary("z"), np.array([1, 0])),
    )
    settings = ExtractionSettings(corpus_indicators=True, class_scores=True, class_reordering=True)
    table = build_table(material, settings, classes, Executor(1), tmp_path)
    columns = dict(zip(table.score_names, table.rows.scores.T, strict=True))
    assert columns["corpus_2"].tolist() == [0, 1, 1]
    np.testing.assert_allclose(np.exp(columns["class_direct"]), [2 / 3, 2 / 3, 1 / 3], 1e-6)
    assert starting_weights(table) == dict.fromkeys(
        [*table.score_names[4:], *table.reordering_names[6:]], 0
    )
