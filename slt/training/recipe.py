"""The settings that decide what kind of system is trained."""

from dataclasses import Field, dataclass, field, fields, replace
from typing import Any, Literal, get_args

from slt.alignment.classes import Unit
from slt.core.errors import SltError
from slt.lm.model import MAX_ORDER
from slt.phrases.settings import Adaptation
from slt.rescoring.engine import DEFAULT_DEPTH
from slt.rescoring.sparse.features import GROUPS
from slt.training.annotations import FACTORS
from slt.training.selection import Method
from slt.tuning.sparse.settings import SparseSettings

Placement = Literal["after", "before", "inside", "monolingual"]
"""Where marks enter. `monolingual` is `before`, with the marks put in by a translation system."""

SEQUENCES = ("words", "classes", "in-domain", "in-domain-classes", *FACTORS)

_PHRASES_ONLY = (
    *("hierarchical_reordering", "singletons", "count_classes", "corpus_indicators", "adaptation"),
    *("separate_tables", "class_scores", "class_reordering", "walls_at_marks", "sequence_models"),
)


def _number(default: Any, least: float, most: float) -> Any:
    return field(default=default, metadata={"range": (least, most)})


def _choice(default: Any, *choices: str) -> Any:
    """One of the choices, or a list of them if the default is a tuple."""
    return field(default=default, metadata={"choices": choices})


@dataclass(frozen=True)
class Recipe:
    """The defaults are the `fast` recipe. docs/recipes.md explains each setting."""

    # The corpus
    max_words: int = _number(80, 10, 250)
    max_ratio: float = _number(4.0, 1, 1000)
    language_filter: bool = True
    held_out: int = _number(1000, 0, 100_000)
    split_compounds: bool = False
    align_on: Unit = _choice("stems", *get_args(Unit))
    in_domain: int = _number(1, 1, 1000)
    select: Literal["none"] | Method = _choice("none", "none", *get_args(Method))
    select_share: float = _number(0.5, 0, 1)
    punctuation: Placement = _choice("after", *get_args(Placement))
    classes: int = _number(200, 2, 2000)

    # The phrase table
    phrase_length: int = _number(5, 1, 12)
    good_turing: bool = True
    lexical_prior: float = _number(5.0, 0, 1000)
    prune_phrases: bool = True
    singletons: bool = True
    count_classes: bool = False
    corpus_indicators: bool = False
    class_scores: bool = False
    adaptation: Adaptation = _choice("none", *get_args(Adaptation))
    separate_tables: int = _number(0, 0, 8)
    table_limit: int = _number(20, 1, 1000)

    # A grammar in its place
    grammar: str = _choice("phrases", "phrases", "hierarchical", "string-to-tree")
    span_limit: int = _number(20, 1, 200)
    rule_min_count: int = _number(2, 1, 1000)
    rule_span: int = _number(10, 1, 20)
    binarise: str = _choice("right", "right", "left")
    rule_depth: int = _number(7, 0, 20)
    rule_nodes: int = _number(100, 0, 1000)
    rule_size: int = _number(7, 0, 10)

    # Language models
    lm_order: int = _number(5, 1, MAX_ORDER)
    lm_prune: tuple[int, ...] = (0, 0, 1)
    lm_interpolate: bool = False
    lm_digits: bool = False
    lm_in_domain: bool = False
    lm_classes: tuple[int, ...] = _number((), 2, 2000)
    lm_factors: tuple[str, ...] = _choice((), *FACTORS)
    class_order: int = _number(7, 1, MAX_ORDER)
    class_prune: tuple[int, ...] = (0, 0, 1)
    mono_share: float = _number(1.0, 0, 1)

    # Word order
    reordering: bool = True
    hierarchical_reordering: bool = False
    class_reordering: bool = False
    distortion_limit: int = _number(6, 0, 30)
    walls_at_marks: bool = False
    sequence_models: tuple[str, ...] = _choice((), *SEQUENCES)
    sequence_order: int = _number(5, 1, MAX_ORDER)
    preordering: str = _choice("none", "none", "classes", "tags", "trees", "rules")
    preordering_rules: str = "german"
    reverse: bool = False

    # Sparse features
    sparse: str = _choice("none", "none", "expected-bleu", "ranking")
    sparse_features: tuple[str, ...] = _choice(SparseSettings.groups, *GROUPS)
    sparse_pairs: int = _number(SparseSettings.pairs, 1, 10_000_000)
    sparse_folds: int = _number(SparseSettings.folds, 1, 20)

    # The second pass
    word_lexicon: bool = False
    skip_ngrams: bool = False
    backward_lm: bool = False
    mbr: bool = False
    rescoring_depth: int = _number(DEFAULT_DEPTH, 2, 1000)

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            if expected := _expected(value, setting):
                raise SltError(f"{setting.name} must be {expected}, not {value!r}")
        for name in _PHRASES_ONLY if self.grammar != "phrases" else ():
            if getattr(self, name) != getattr(Recipe, name):
                raise SltError(
                    f'{name} is for phrase tables only; start from base = "{self.grammar}"'
                )
        if self.class_reordering and not self.reordering:
            raise SltError("class_reordering needs reordering")
        if self.reverse and (self.lm_factors or self.grammar == "string-to-tree"):
            raise SltError("a reverse system can have neither lm_factors nor target trees")

    @property
    def needs_source_trees(self) -> bool:
        return self.preordering in ("trees", "rules")

    @property
    def fits_to_references(self) -> bool:
        """Whether the language models depend on the development sets."""
        return self.lm_interpolate or self.lm_in_domain or self.mono_share < 1

    @property
    def first_pass(self) -> "Recipe":
        return replace(self, word_lexicon=False, skip_ngrams=False, backward_lm=False, mbr=False)

    @property
    def has_second_pass(self) -> bool:
        return self != self.first_pass


def _expected(value: Any, setting: Field[Any]) -> str | None:
    """What a setting should be, if it is not."""
    default, rules = setting.default, setting.metadata
    if not isinstance(default, tuple):
        fits, one = _fits(value, default, rules)
        return None if fits else one
    if not rules:
        counts = isinstance(value, tuple) and all(type(n) is int and n >= 0 for n in value)
        fits = counts and sorted(value) == list(value)
        return None if fits else "a list of counts that do not decrease, such as [0, 0, 1]"
    fits = isinstance(value, tuple) and all(_fits(item, 0, rules)[0] for item in value)
    fits = fits and len(set(value)) == len(value)
    return None if fits else f"a list without repeats, each item {_fits(None, 0, rules)[1]}"


def _fits(value: Any, like: Any, rules: Any) -> tuple[bool, str]:
    """Whether a single value is allowed, and what is."""
    if choices := rules.get("choices"):
        return value in choices, f"one of {', '.join(choices)}"
    if "range" in rules:
        (least, most), whole = rules["range"], isinstance(like, int)
        fits = type(value) in ((int,) if whole else (int, float)) and least <= value <= most
        return fits, f"a {'whole ' * whole}number from {least} to {most}"
    return type(value) is type(like), "true or false" if type(like) is bool else "text in quotes"
