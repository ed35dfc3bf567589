"""Writes a translation model as a Moses phrase-based system."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import MISSING, Field, fields, replace
from pathlib import Path
from typing import Any

from slt.core.drafts import drafting_folder
from slt.core.errors import SltError
from slt.core.files import LITTER, FilePath, holds_files, move_into_place
from slt.core.lattice import ASR
from slt.core.progress import log
from slt.decoder.features import distortion, phrase, recogniser
from slt.decoder.system import PhraseSystem
from slt.decoder.target_model import TargetModel
from slt.lm.arpa import write_arpa
from slt.model.moses_forms import ExportedForm
from slt.model.translation import TranslationModel
from slt.phrases.moses_writing import write_phrase_table

INI = "moses.ini"

_TABLE_FILE, _REORDERING_FILE = "phrase-table.gz", "reordering-table.gz"
_FACTORS = "input-factor=0 output-factor=0"
_PART_NAMES = {
    "order": "changed word order",
    "compounds": "split compounds",
    "rescoring": "second pass",
    "sequences": "sequence models",
}
_KENLM_ORDERS = range(2, 7)
_MAX_PHRASE_LENGTH = 300  # In a lattice Moses counts nodes, not words, and an arc may skip many.


def export_moses(model: TranslationModel, path: FilePath) -> None:
    """Make the folder `path`, which must be new or empty. It appears whole or not at all."""
    if lacking := _beyond_moses(model):
        raise SltError(
            f"Moses's files cannot hold this model's {', '.join(lacking)}; "
            "export one that was trained with --recipe fast"
        )
    folder = Path(path).resolve()
    if folder.exists() and (not folder.is_dir() or holds_files(folder)):
        raise SltError(f"{path} exists already; name a new or empty folder")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with drafting_folder(folder) as draft:
        _write_system(model, draft, _named_as(folder))
        if folder.exists():
            for name in LITTER:
                (folder / name).unlink(missing_ok=True)
            folder.rmdir()  # It fails if something has been put there meanwhile.
        move_into_place(draft, folder)


def _beyond_moses(model: TranslationModel) -> list[str]:
    """The names of what an export would lose. Punctuation and case are known to stay behind."""
    system, table = model.system, model.system.table
    if not isinstance(system, PhraseSystem):
        return ["chart system"]
    lacking = _other_parts(model, "source", "target", "system", "punctuating", "source_enricher")
    lacking += _other_parts(
        system, "table", "language_models", "weights", "distortion_limit", "table_limit"
    )
    lacking += [
        f"language model {held.name}{_symbols_of(held)}"
        for held in system.language_models
        if type(held) is not TargetModel or _other_parts(held, "name", "ngrams", "steps")
    ]
    lacking += [f"reordering model {name}*" for name in table.reordering_models if name]
    known = {*table.score_names, *phrase.PENALTIES, distortion.NAME, *recogniser.NAMES}
    known |= {*table.reordering_names, *(held.name for held in system.language_models)}
    return lacking or [f"feature {name}" for name in system.weights if name not in known]


def _symbols_of(held: TargetModel) -> str:
    if not held.mapping:
        return ""
    return " (over classes)" if held.mapping.classes else " (with digits folded)"


def _other_parts(record: Any, *written: str) -> list[str]:
    """The fields of a record, besides those that are `written`, that are in use."""
    return [
        _PART_NAMES.get(field.name, field.name.replace("_", " "))
        for field in fields(record)
        if field.name not in written and _is_set(getattr(record, field.name), field)
    ]


def _is_set(value: Any, field: Field[Any]) -> bool:
    default = field.default if field.default_factory is MISSING else field.default_factory()
    if isinstance(value, list | tuple | dict) and not value:
        return False
    return value is not default and (type(value) is not type(default) or value != default)


def _named_as(folder: Path) -> Path:
    """Moses looks for files from its working folder, so full paths are best where it reads them."""
    if re.search(r"[\s#=]", str(folder)) or not str(folder).isprintable():
        log.warning(f"Moses cannot read the path {folder} from {INI}: run it inside that folder.")
        return Path()
    return folder


def _write_system(model: TranslationModel, draft: Path, named: Path) -> None:
    system, table = model.system, model.system.table
    assert isinstance(system, PhraseSystem)
    models = [held.ngrams for held in system.language_models]
    source = ExportedForm.of(model.source, [table.source_vocabulary])
    target = ExportedForm.of(
        model.target, [table.target_vocabulary, *(ngrams.vocabulary for ngrams in models)]
    )
    for side, form in (("input", source), ("output", target)):
        if form.escapes_added:
            log.info(f"In Moses's {side}, & | [ ] are written &amp; &#124; &#91; &#93;")
    lines = [source.comment("source"), target.comment("target"), *_configuration(system, named)]
    (draft / INI).write_text("\n".join(lines) + "\n", "utf-8", newline="\n")

    table = replace(
        table,
        source_vocabulary=source.escape(table.source_vocabulary),
        target_vocabulary=target.escape(table.target_vocabulary),
    )
    reordering_file = draft / _REORDERING_FILE if table.has_reordering else None
    write_phrase_table(table, draft / _TABLE_FILE, reordering_file)
    for number, ngrams in enumerate(models):
        if ngrams.order not in _KENLM_ORDERS:
            log.warning(
                f"The usual build of Moses reads no language model of order {ngrams.order}."
            )
        escaped = replace(ngrams, vocabulary=target.escape(ngrams.vocabulary))
        write_arpa(escaped, draft / _arpa_file(number))


def _arpa_file(number: int) -> str:
    return f"lm{number}.arpa.gz"


def _configuration(system: PhraseSystem, folder: Path) -> Iterator[str]:
    features = list(_features(system, folder))
    sections: dict[str, Sequence[object]] = {
        "input-factors": ["0"],
        "mapping": ["0 T 0"],
        "distortion-limit": [-1 if system.distortion_limit is None else system.distortion_limit],
        "max-phrase-length": [_MAX_PHRASE_LENGTH],
        "feature": [f"{kind} name={name} {rest}".strip() for kind, name, rest, _ in features],
        "weight": [f"{name}= {' '.join(map(repr, values))}" for _, name, _, values in features],
    }
    for heading, lines in sections.items():
        yield from ("", f"[{heading}]", *map(str, lines))


def _features(system: PhraseSystem, folder: Path) -> Iterator[tuple[str, str, str, list[float]]]:
    """Each feature's kind, name, arguments and weights."""
    table = system.table

    def weights(names: Sequence[str]) -> list[float]:
        return [system.weights[name] for name in names]

    yield "UnknownWordPenalty", "UnknownWordPenalty0", "", weights(["unknown_words"])
    yield "WordPenalty", "WordPenalty0", "", weights(["word_penalty"])
    yield "PhrasePenalty", "PhrasePenalty0", "", weights(["phrase_penalty"])
    yield "Distortion", "Distortion0", "", weights([distortion.NAME])
    arguments = f"num-features={len(table.score_names)} table-limit={system.table_limit or 0}"
    arguments += f" {_FACTORS} path={folder / _TABLE_FILE}"
    yield "PhraseDictionaryMemory", "TranslationModel0", arguments, weights(table.score_names)
    if table.has_reordering:
        kind, names = "hier-mslr" if table.hierarchical else "wbe-msd", table.reordering_names
        arguments = f"num-features={len(names)} type={kind}-bidirectional-fe-allff"
        arguments += f" {_FACTORS} path={folder / _REORDERING_FILE}"
        yield "LexicalReordering", "LexicalReordering0", arguments, weights(names)
    for number, held in enumerate(system.language_models):
        arguments = f"factor=0 order={held.ngrams.order} path={folder / _arpa_file(number)}"
        yield "KENLM", f"LM{number}", arguments, weights([held.name])

    per_word = system.weights[recogniser.SOURCE_WORDS]
    values = [system.weights[ASR], *([-per_word] if per_word else [])]  # Moses counts a word as -1.
    arguments = f"num-features={len(values)} num-input-features=1 real-word-count={len(values) - 1}"
    yield "InputFeature", "InputFeature0", arguments, values
