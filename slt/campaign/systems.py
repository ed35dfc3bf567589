"""A recipe's systems, which translate only what no earlier run has."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from slt.campaign.conditions import Condition
from slt.campaign.provenance import identity
from slt.campaign.store import Line, Store
from slt.core.document import Flag
from slt.core.errors import SltError
from slt.core.lattice import ASR
from slt.core.progress import log
from slt.pipeline import Translator


class System:
    """Making one opens its model, so that a bad model or setting shows before any work."""

    def __init__(self, settings: Mapping[str, Any], where: Mapping[str, Any]) -> None:
        self._settings, self._where, self._identity = settings, where, identity(settings)
        translator = Translator(**settings, **where)
        self.languages = translator.source.language, translator.target.language
        self.asr_weight = translator.engine.weights.get(ASR, 0.0)

    def translate(
        self, condition: Condition, recut: bool, store: Store, title: str, asr: float | None = None
    ) -> list[Line]:
        """`recut` lets it cut sentences anew. `asr` overrides the recogniser's weight."""
        asr = self.asr_weight if asr is None else asr
        recut = recut and self._settings.get("sentences", True)

        def lines_from(first: int) -> Iterator[Line]:
            log.info(f"Translating {title}" + f", from segment {first + 1:,}" * bool(first) + ".")
            # Sentences are cut here, where those that are done can be passed over.
            settings = {**self._settings, **self._where, "sentences": False}
            if asr != self.asr_weight:
                settings["weights"] = {**settings.get("weights", {}), ASR: asr}
            translator, lattices = Translator(**settings), condition.lattices()
            if identity(self._settings) != self._identity:
                raise SltError(f"{title}: the system's files changed during the run; run it again")
            speech = translator.fitter.sentences(lattices) if recut else lattices
            for one in translator.stream(list(islice(speech, first, None))):
                yield Line(one.translation, one.id, one.source.talk, Flag.FAILED in one.flags)

        return store.journalled([self._identity, condition.key, recut, asr], lines_from)
