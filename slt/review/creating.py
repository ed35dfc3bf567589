"""Making a project from a recogniser's file and a model."""

import json
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from slt.core.drafts import draft_beside
from slt.core.errors import InputError
from slt.core.executor import batched
from slt.core.files import FilePath, move_into_place
from slt.core.lattice import ASR
from slt.model.glossary import GlossaryLike
from slt.review.content import new_row
from slt.review.journal import with_speed_flag
from slt.review.settings import Settings
from slt.review.store import ENDING, NewParts, Store
from slt.subtitles.limits import Limits

if TYPE_CHECKING:
    from slt.asr_nbest.source import ReadOptions

_BATCH_SEGMENTS = 32
_TAKEN = "there is already such a file; open it, or give the new project another name"


class Progress(NamedTuple):
    title: str
    done: int = 0
    total: int | None = None


def is_project(path: FilePath) -> bool:
    """By its name alone."""
    return Path(path).suffix.lower() == ENDING


def unused_path(recording: FilePath) -> Path:
    """A name for a new project beside a recogniser's file."""
    first = path = Path(recording).absolute().with_suffix(ENDING)
    number = 1
    while path.exists():
        path = first.with_stem(f"{first.stem} {(number := number + 1)}")
    return path


def create(
    path: FilePath,
    recording: FilePath,
    model: FilePath,
    *,
    audio: FilePath | None = None,
    glossary: GlossaryLike = None,
    limits: Limits | None = None,
    asr_weight: float | None = None,
    reading: "ReadOptions | None" = None,
) -> Generator[Progress, None, None]:
    """Translate `recording` into a new project at `path`. Afterwards, open `Project(path)`.

    Run it on a worker thread. To cancel, `close()` the generator: nothing is left behind.
    """
    path, draft = Path(path), draft_beside(Path(path))
    if path.exists():
        raise InputError(path, _TAKEN)
    if is_project(recording):
        raise InputError(recording, "this is a review project, not a recogniser's file; open it")
    settings = Settings(str(Path(model).absolute()), asr_weight=asr_weight)
    settings = replace(settings, audio=str(Path(audio).absolute()) if audio else None)
    try:
        draft.touch()
        with closing(Store(draft, new=True)) as store:
            yield from _fill(store, recording, settings, glossary, limits, reading)
        _name(draft, path)
    except FileExistsError:
        raise InputError(path, _TAKEN) from None
    except OSError as error:
        cause = f"the project cannot be saved here ({error.strerror})"
        raise InputError(path, f"{cause}; choose a folder that you can write to") from None
    except InputError as error:
        raise InputError(path, error.cause) if error.path == str(draft) else error from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _name(draft: Path, path: Path) -> None:
    path.touch(exist_ok=False)  # Claims the name, on any file system.
    try:
        move_into_place(draft, path)
    except OSError:
        path.unlink()
        raise


def _fill(
    store: Store,
    recording: FilePath,
    settings: Settings,
    glossary: GlossaryLike,
    limits: Limits | None,
    reading: "ReadOptions | None",
) -> Generator[Progress, None, None]:
    yield Progress("Opening the model")
    from slt.asr_nbest.chunks import in_chunks
    from slt.asr_nbest.registry import read
    from slt.asr_nbest.source import ReadOptions
    from slt.pipeline import Translator

    weights = {} if settings.asr_weight is None else {ASR: settings.asr_weight}
    translator = Translator(settings.model, sentences=False, glossary=glossary, weights=weights)
    source, target = translator.source.language, translator.target.language
    limits = limits or Limits.for_language(target)
    settings = replace(settings, glossary=tuple(translator.glossary.terms), limits=limits)

    yield Progress("Reading")
    reading = reading or ReadOptions()
    speech = read(recording, replace(reading, language=reading.language or source))
    chunked, heard = in_chunks(speech)
    lattices = []
    for batch in batched(translator.fitter.sentences(heard) if chunked else heard, _BATCH_SEGMENTS):
        lattices += batch
        yield Progress("Reading", len(lattices))
    if not lattices:
        raise InputError(recording, "nothing was said in it, so there is nothing to review")

    yield Progress("Translating", 0, len(lattices))
    others = translator.glossary.path, reading.words, reading.times, reading.transcript
    inputs = [*speech.inputs, *(str(Path(other).absolute()) for other in others if other)]
    facts = {"languages": json.dumps([source, target]), "inputs": json.dumps(inputs), "done": "0"}
    with store.transaction():
        store.put(NewParts(), settings=settings.to_json(), **facts)
    store.query("BEGIN")
    rows = {}
    for done in batched(enumerate(translator.stream(lattices)), _BATCH_SEGMENTS):
        parts = NewParts()
        used = parts.add(dict(translator.engine.weights))
        for key, segment in done:
            row = new_row(key, f"{key:09}", lattices[key], segment, used, parts)
            rows[key] = with_speed_flag(row, limits)
        with store.guarded():
            store.put(parts)
        yield Progress("Translating", len(rows), len(lattices))
    store.put_rows(rows, rows)
    store.query("COMMIT")
