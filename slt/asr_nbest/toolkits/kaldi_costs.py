"""What Kaldi's files leave unsaid: the weight of acoustic costs, and the length of a frame."""

from slt.asr_nbest.source import Source

_GMM_SCALE, _NEURAL_SCALE = 0.05, 0.1
_GMM_COST_PER_FRAME = 20.0  # Gaussians cost 50 to 100 a frame; networks cost little, or gain.
FRAMES_PER_WORD = 30
_FRAME_SHIFT = 0.01


def usual_scale(acoustic_cost: float, frames: float) -> float:
    """The scale for the kind of model that gives this cost to so many frames."""
    return _GMM_SCALE if acoustic_cost > _GMM_COST_PER_FRAME * frames else _NEURAL_SCALE


def note_scale(source: Source, scale: float) -> None:
    source.note(
        f"Scores are -(graph + {scale:.3g} * acoustic cost), normalised; see --acoustic-scale."
    )


def frame_shift(source: Source) -> float:
    if source.options.frame_shift is None:
        source.note("A frame was taken as 10 ms; for chain models, pass --frame-shift 0.03.")
    return source.options.frame_shift or _FRAME_SHIFT
