"""What the chart kernel is given: the weighted grammar, a batch of lattices and the beam."""

from typing import NamedTuple

from slt.core.arrays import Array, Ragged
from slt.decoder.features.phrase import PhraseScores
from slt.decoder.features.recogniser import ArcScores
from slt.phrases.table import Rows
from slt.phrases.trie import Trie


class Pruning(NamedTuple):
    """As in `ChartBeam` and `ChartSystem`, with margins in units of model score."""

    pop_limit: int
    span_beam: float
    forest_beam: float
    beam: float
    label_limit: int
    rule_limit: int
    span_limit: int
    k: int


class Labels(NamedTuple):
    heads: Array  # int16 [rows]
    source_words: Array  # int32 [labels], the gap word of each
    is_gap: Array  # bool [target words]
    unknown: Array  # int32, the labels of a word that is copied or fixed


class Search(NamedTuple):
    trie: Trie
    rows: Rows
    labels: Labels
    pruning: Pruning

    arc_offsets: Array  # int64 [lattices + 1]
    arcs: Array  # ARC
    own_targets: Ragged
    own_kinds: Array  # uint8 [own translations]

    phrase: PhraseScores
    language_models: Array  # from `ngram_list.listed`
    orders: Array  # int64 [language models]
    recogniser: ArcScores
    glue_column: int
