"""What a tuning run may be asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass

from slt.core.errors import SltError, check_range

OPTIMISERS = ("risk", "mira", "mert", "pro")
METRIC_NAMES = ("bleu", "chrf", "wer")


@dataclass(frozen=True)
class TuningSettings:
    optimiser: str = "risk"
    metric: str = "bleu"
    seed: int = 1
    k: int = 40
    """Candidates for each segment in each round."""
    iterations: int = 6
    """The most rounds of decoding and optimising."""
    only: Sequence[str] = ()
    """The features to tune. By default, all."""
    asr_nbest: int | None = None
    """How many of the recogniser's paths are considered. By default, all."""
    length_doubt: float = 0.03
    """By what share the length of other texts' references is expected to differ. For BLEU."""

    def __post_init__(self) -> None:
        for name, known in (("optimiser", OPTIMISERS), ("metric", METRIC_NAMES)):
            if (value := getattr(self, name)) not in known:
                raise SltError(f"there is no {name} {value!r}; choose from {', '.join(known)}")
        for name, least in (("seed", 0), ("k", 2), ("iterations", 1), ("length_doubt", 0)):
            check_range(name, getattr(self, name), least)
