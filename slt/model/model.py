"""An opened model folder. Components are verified and mapped when they are first asked for."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from slt.core.engine import Weights
from slt.core.errors import ModelError
from slt.core.files import FilePath
from slt.core.stored import Stored
from slt.core.text import primary_language
from slt.model import folder
from slt.model.text_form import checked_language

if TYPE_CHECKING:
    from slt.enrich.enricher import Enricher
    from slt.model.translation import TranslationModel
    from slt.neural.network import CausalModel, Network

Component = TypeVar("Component")

TRANSLATION = "translation"
NETWORK, CAUSAL_MODEL = "network", "causal-model"
_ENRICHER = "enricher-"
_SHARED_ORIGIN = ("command", "corpora", "monolingual")
"""What a translation model's origin also says of the enrichers that were made with it."""


class Model:
    """It has any of a phrase-based translation model, networks, and an enricher a language."""

    def __init__(self, path: FilePath) -> None:
        self.path = Path(path)
        self.manifest = folder.read_manifest(self.path)
        self.components: dict[str, Any] = self.manifest["components"]

    @cached_property
    def translation(self) -> "TranslationModel":
        from slt.model.translation import TranslationModel

        if TRANSLATION not in self.components and self.components.keys() & {NETWORK, CAUSAL_MODEL}:
            raise ModelError(f"{self.path} has no phrase-based model; `slt train` adds one")
        if TRANSLATION not in self.components:
            raise ModelError(f"{self.path} has no translation model, only punctuation and case")
        model = self._restore(TRANSLATION, TranslationModel.restore)
        # It may first be needed hours from now, when a new training has replaced it.
        enricher = cache(lambda: Model(self.path).enricher(model.source.language))
        return replace(model, source_enricher=enricher)

    @property
    def languages(self) -> tuple[str, str] | None:
        """The source and target, if it can translate. Only the manifest is read."""
        try:
            if TRANSLATION in self.components:
                forms = self.components[TRANSLATION]["settings"]
                return forms["source"]["language"], forms["target"]["language"]
            if NETWORK in self.components:
                settings = self.components[NETWORK]["settings"]
                return settings["source"], settings["target"]
        except (KeyError, TypeError) as error:
            raise ModelError(f"{self.path / folder.MANIFEST} is damaged: {error!r}") from error
        return None

    def has_languages(self, source: str, target: str) -> bool:
        """Whether it translates between these, in any variety, or does not translate yet."""
        pairs = zip(self.languages or (), (source, target), strict=False)
        return all(primary_language(held) == primary_language(given) for held, given in pairs)

    def network(self, threads: int = 1) -> "Network | None":
        from slt.neural.network import Network

        return self._opened(NETWORK, Network, threads)

    def causal_model(self, threads: int = 1) -> "CausalModel | None":
        from slt.neural.network import CausalModel

        return self._opened(CAUSAL_MODEL, CausalModel, threads)

    def _opened(
        self, name: str, opener: Callable[..., Component], threads: int
    ) -> Component | None:
        if name not in self.components:
            return None
        place = self.path / self.components[name]["folder"]
        return self._restore(name, lambda stored: opener(place, stored.settings, threads))

    @property
    def enricher_languages(self) -> list[str]:
        names = (name for name in self.components if name.startswith(_ENRICHER))
        return [name.removeprefix(_ENRICHER) for name in names]

    def enricher(self, language: str) -> "Enricher | None":
        """The enricher for a language or, failing that, for another variety of it."""
        from slt.enrich.enricher import Enricher

        for held in sorted(self.enricher_languages, key=lambda held: held != language):
            if primary_language(held) == primary_language(language):
                return self._restore(_ENRICHER + held, Enricher.restore)
        return None

    def _restore(self, name: str, restore: Callable[[Stored], Component]) -> Component:
        try:
            return restore(folder.read_component(self.path, self.components[name]))
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            manifest = self.path / folder.MANIFEST
            raise ModelError(f"{manifest} is damaged in its entry for {name}: {error!r}") from error


def save_model(
    path: FilePath,
    origin: Mapping[str, Any],
    translation: "TranslationModel | None" = None,
    enrichers: Iterable["Enricher"] = (),
) -> None:
    """Write components to a new model folder, or into an existing one, whose others stay."""
    components = {TRANSLATION: (translation.store(), origin)} if translation else {}
    if translation:
        origin = {key: value for key, value in origin.items() if key in _SHARED_ORIGIN}
    for one in enrichers:
        components[_ENRICHER + checked_language(one.language)] = one.store(), origin
    folder.write_made(path, components)


def save_weights(model: Model, weights: Weights, tuning: Mapping[str, Any]) -> None:
    """Give an opened model's folder new weights, by replacing its manifest and nothing else.

    `tuning` says how they were found, for people to read.
    """
    checked = model.translation.system.with_weights(weights).weights
    with changing_entry(model, TRANSLATION) as entry:
        entry["parts"][model.translation.system_part]["settings"]["weights"] = dict(checked)
        entry["origin"] = {**(entry.get("origin") or {}), "tuning": dict(tuning)}


@contextmanager
def changing_entry(model: Model, name: str) -> Iterator[dict[str, Any]]:
    """A component's entry in the manifest, for new weights, unless it was replaced meanwhile."""
    with folder.changing_manifest(model.path) as manifest:
        entry = manifest["components"].get(name, {})
        if entry.get("folder") != model.components[name]["folder"]:
            raise ModelError(f"{model.path} was given another {name} meanwhile; tune again")
        yield entry
