"""The phrase table of a recipe, and the weights with which its further features start."""

from pathlib import Path

from slt.core.executor import Executor
from slt.lm.classes import WordClasses
from slt.phrases.class_scores import CLASS_REORDERING
from slt.phrases.extraction import extract_table
from slt.phrases.settings import ExtractionSettings
from slt.phrases.table import MOSES_SCORES, PhraseTable
from slt.training.material import Material


def build_table(
    material: Material,
    settings: ExtractionSettings,
    classes: tuple[WordClasses, WordClasses] | None,
    executor: Executor,
    scratch: Path,
) -> PhraseTable:
    """`classes`, of the source and of the target, may be None unless `settings.needs_classes`.

    The table's arrays may be maps of files in `scratch`, so save it before deleting those.
    """
    source, target = material.source_vocabulary, material.target_vocabulary
    ids = (classes[0].of(source.words), classes[1].of(target.words)) if classes else None
    rows = material.source, material.target, material.links
    return extract_table(
        *rows, source, target, settings, executor, scratch, material.corpus_of, ids
    )


def starting_weights(table: PhraseTable) -> dict[str, float]:
    """For all but the usual scores and reordering model. Untuned, the table acts as a plain one."""
    names = [name for name in table.score_names if name not in MOSES_SCORES]
    names += [name for name in table.reordering_names if name.startswith(CLASS_REORDERING)]
    return dict.fromkeys(names, 0.0)
