"""What the search kernel is given: the weighted model, a batch of lattices and the beam."""

from typing import NamedTuple

from slt.core.arrays import Array, Ragged
from slt.decoder.features.distortion import Distortion
from slt.decoder.features.language_model import LanguageModel
from slt.decoder.features.phrase import PhraseScores
from slt.decoder.features.recogniser import ArcScores
from slt.decoder.features.reordering import Reordering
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
    k: int


class Search(NamedTuple):
    """The kernel is compiled for each number of language models, and unrolls its loops on them."""

    trie: Trie
    rows: Rows
    pruning: Pruning

    arc_offsets: Array  # int64 [lattices + 1]
    arcs: Array  # ARC
    own_targets: Ragged  # the batch's own translations; the first has no words
    own_kinds: Array  # uint8 [own translations]

    phrase: PhraseScores
    language_models: tuple[LanguageModel, ...]
    distortion: Distortion
    reordering: Reordering
    recogniser: ArcScores
