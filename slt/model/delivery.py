"""From each lattice's ranked translations to a finished and assessed segment."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING

from slt.core.document import Segment
from slt.core.lattice import Lattice
from slt.model.confidence import Hearing, assessed
from slt.model.fitting import Choice
from slt.model.guidance import Guide
from slt.model.pinning import pinned_as_decoded, pinned_finished
from slt.model.translation import TranslationModel
from slt.model.unknown_words import written_form

if TYPE_CHECKING:
    from slt.enrich.enricher import Enricher


def delivered(
    fitted: Sequence[Sequence[Lattice]],
    ranked: Sequence[Sequence[Choice]],
    guide: Guide,
    model: TranslationModel,
    enricher: "Enricher | None",
    raw: bool,
) -> list[Segment]:
    """A segment for the pieces of each lattice, with the other choices as its alternatives."""
    choices = list(chain.from_iterable(ranked))
    pins = [guide.fixed_words(*choice) for choice in choices]
    unknown = []
    for (path, candidate), own in zip(choices, pins, strict=True):
        copies = guide.unknown(path, candidate)
        forms = {i: written_form(path, i) for i in sorted(copies)}
        unknown.append(list(forms.values()))
        if copies and not raw and _is_cased(path):
            own |= {j: [forms[i]] for i, span in copies.items() for j in span if j not in own}
    segments = (
        pinned_as_decoded(choices, pins) if raw else pinned_finished(choices, pins, model, enricher)
    )
    done = (
        replace(segment, unknown_words=words) if words else segment
        for segment, words in zip(segments, unknown, strict=True)
    )
    languages, results = (model.source.language, model.target.language), []
    for hearing, own_choices in zip(map(Hearing, fitted), ranked, strict=True):
        best, *rest = (assessed(one, hearing, languages) for one in islice(done, len(own_choices)))
        results.append(replace(best, alternatives=rest) if rest else best)
    return results


def _is_cased(path: Lattice) -> bool:
    """Whether the recogniser's case means anything. If not, the model's is the better guess."""
    text = "".join(path.written or path.words)
    return not (text.islower() or (text.isupper() and len(path.words) > 1))
