"""What the search kernel is given: the weighted model, a batch of lattices and the beam."""

from typing import Any, NamedTuple

from slt.core.arrays import Array, Ragged
from slt.decoder.features.distortion import Distortion
from slt.decoder.features.phrase import PhraseScores
from slt.decoder.features.recogniser import ArcScores
from slt.decoder.features.reordering import Reordering
from slt.decoder.features.sequence import SequenceScores
from slt.phrases.table import Rows
from slt.phrases.trie import Trie


class Pruning(NamedTuple):
    """Margins are in units of model score."""

    stack_size: int
    beam: float  # how far below a stack's best a hypothesis may be
    slack: float  # how much better than its estimate an expansion may turn out
    edge_beam: float  # how far below the best edge, into or out of its stack, an edge may be
    table_limit: int
    distortion_limit: int
    has_marks: bool
    k: int


class Search(NamedTuple):
    """The kernel is compiled in two forms.

    The plain one is for one language model and phrase-based reordering: `models` is a tuple, so
    that loops on it vanish, and `sequences` is None. The general one serves every other system.
    """

    trie: Trie
    rows: Rows
    pruning: Pruning

    arc_offsets: Array  # int64 [lattices + 1]
    arcs: Array  # ARC
    own_targets: Ragged  # the batch's own translations; the first has no words
    own_kinds: Array  # uint8 [own translations]

    phrase: PhraseScores
    models: Array | tuple[Any]  # records of `ngram_list`: language models, then sequence models
    sequences: SequenceScores | None
    distortion: Distortion
    reordering: Reordering
    recogniser: ArcScores
