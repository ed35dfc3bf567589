"""The choices in building a grammar."""

from dataclasses import dataclass

from slt.core.errors import SltError, check_range
from slt.phrases.settings import MAX_LENGTH

BINARISATIONS = ("right", "left")
_MAX_SPAN, _MAX_SIZE = 20, 10  # The number of rules grows steeply with these.


@dataclass(frozen=True)
class RuleSettings:
    """What both kinds of grammar have."""

    good_turing: bool = True
    prune: bool = True
    """Apply the three limits below, and give a word that has no rule of its own the words that it
    is linked to. Pruning does not change the scores of what it keeps."""
    max_translations: int = 30
    """How many rules of a source side are kept, by the product of their four scores."""
    min_count: int = 2
    """A rule with gaps is dropped if fewer sentence pairs have it."""
    max_singleton_length: int = 3
    """A longer source side without gaps is dropped if only one sentence pair has it."""
    memory_mb: int = 2000
    """Working memory, beside the corpus and about three times the finished grammar."""

    def __post_init__(self) -> None:
        for name in ("max_translations", "min_count", "max_singleton_length", "memory_mb"):
            self._check(name, 1)

    def _check(self, name: str, lowest: int, highest: int | None = None) -> None:
        check_range(name, getattr(self, name), lowest, highest)


@dataclass(frozen=True)
class HierarchicalSettings(RuleSettings):
    max_span: int = 10
    """The most words on either side of the phrase pair that a rule is cut from."""
    max_symbols: int = 5
    """The most words and gaps on a rule's source side."""
    max_gaps: int = 2
    min_gap_words: int = 2
    """The fewest source words that are cut out for a gap."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check("max_span", 1, _MAX_SPAN)
        self._check("max_symbols", 1)
        self._check("max_gaps", 0, 2)
        self._check("min_gap_words", 1)


@dataclass(frozen=True)
class SyntaxSettings(RuleSettings):
    """Depth, nodes and size limit composed rules; a minimal rule may have any."""

    max_translations: int = 100
    binarise: str = "right"
    """The side on which a phrase of more than two children is grouped."""
    max_depth: int = 7
    """The levels of a rule's tree fragment, without parts of speech and gaps."""
    max_nodes: int = 100
    """The nodes of the fragment, without words."""
    max_size: int = 7
    """The nodes of the fragment, without words, parts of speech and gaps."""
    max_scope: int = 3
    """The ends of gaps that no source word fixes. Parsing takes the length to this power."""
    phrase_length: int = 5
    """Phrase pairs of up to so many words that are no constituent become unlabelled rules."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("max_depth", "max_nodes", "max_scope"):
            self._check(name, 0)
        self._check("max_size", 0, _MAX_SIZE)
        self._check("phrase_length", int(self.prune), MAX_LENGTH)
        if self.binarise not in BINARISATIONS:
            raise SltError(f"binarise must be {' or '.join(BINARISATIONS)}, not '{self.binarise}'")
