"""The starter model: trained once from the bundled corpus, and kept in the user's cache."""

import hashlib
import shutil
from pathlib import Path

from slt.core.errors import ModelError, SltError
from slt.core.files import cache_folder, move_into_place
from slt.core.lattice import ASR
from slt.core.progress import log
from slt.model.model import Model, save_weights

DATA = Path(__file__).with_name("data")
CORPUS = DATA / "corpus.tsv"
SOURCE, TARGET = "en", "de"

_ASR_WEIGHT = 1.0
"""About a third of the usual: this recogniser is poor, and this corpus is close to the lecture."""

_PACKAGE = Path(__file__).parents[2]


def starter_model() -> Path:
    """The model's folder. It is trained if it is absent or damaged."""
    folder = cache_folder().absolute() / "demo" / f"{SOURCE}-{TARGET}-{_digest()}"
    if _is_whole(folder):
        return folder
    from filelock import FileLock

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name("lock")):
            if not _is_whole(folder):  # Another demo may have trained it while this one waited.
                shutil.rmtree(folder, ignore_errors=True)
                _train(folder)
    except OSError as error:
        raise SltError(
            f"the starter model cannot be kept in {folder.parent} ({error.strerror or error}); "
            "set SLT_CACHE to a folder that you can write to"
        ) from None
    return folder


def _digest() -> str:
    """Of the corpus and the code itself, which in a clone changes while its version stays."""
    digest = hashlib.sha256()
    for path in (CORPUS, *sorted(_PACKAGE.rglob("[!.]*.py"))):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:10]


def _is_whole(folder: Path) -> bool:
    try:
        model = Model(folder)
        return model.translation is not None and model.enricher(TARGET) is not None
    except (ModelError, OSError):
        return False


def _train(folder: Path) -> None:
    from slt.training.recipe import Recipe
    from slt.training.trainer import train

    log.info("Training the starter model. This happens once.")
    # The corpus is too small to spare any n-gram, or a development set for tuning.
    draft, recipe = folder.with_suffix(".draft"), Recipe(lm_prune=())
    shutil.rmtree(draft, ignore_errors=True)
    model = train(SOURCE, TARGET, CORPUS, output=draft, recipe=recipe, tune=False)
    save_weights(model, {ASR: _ASR_WEIGHT}, {})
    del model  # Windows cannot move a file that is mapped.
    move_into_place(draft, folder)
