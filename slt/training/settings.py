"""What a recipe asks of each method."""

from slt.phrases.rules.settings import HierarchicalSettings, RuleSettings, SyntaxSettings
from slt.phrases.settings import ExtractionSettings
from slt.training.job import Job
from slt.training.language_models import LanguageModelSettings
from slt.training.recipe import Recipe
from slt.training.rescoring import RescoringSettings
from slt.tuning.sparse.settings import ExpectedBleuSettings, RankingSettings


def table_settings(recipe: Recipe) -> ExtractionSettings:
    return ExtractionSettings(
        max_length=recipe.phrase_length,
        good_turing=recipe.good_turing,
        lexical_prior=recipe.lexical_prior,
        reordering=recipe.reordering,
        hierarchical=recipe.hierarchical_reordering,
        prune=recipe.prune_phrases,
        singletons=recipe.singletons,
        count_classes=recipe.count_classes,
        corpus_indicators=recipe.corpus_indicators,
        adaptation=recipe.adaptation,
        separate_tables=recipe.separate_tables,
        in_domain=recipe.in_domain,
        class_scores=recipe.class_scores,
        class_reordering=recipe.class_reordering,
    )


def grammar_settings(recipe: Recipe) -> RuleSettings:
    if recipe.grammar == "hierarchical":
        return HierarchicalSettings(
            good_turing=recipe.good_turing,
            prune=recipe.prune_phrases,
            min_count=recipe.rule_min_count,
            max_span=recipe.rule_span,
            max_symbols=recipe.phrase_length,
        )
    return SyntaxSettings(
        good_turing=recipe.good_turing,
        prune=recipe.prune_phrases,
        min_count=recipe.rule_min_count,
        binarise=recipe.binarise,
        max_depth=recipe.rule_depth,
        max_nodes=recipe.rule_nodes,
        max_size=recipe.rule_size,
        phrase_length=recipe.phrase_length,
    )


def language_model_settings(job: Job) -> LanguageModelSettings:
    recipe = job.recipe
    return LanguageModelSettings(
        order=recipe.lm_order,
        prune=recipe.lm_prune,
        interpolate=recipe.lm_interpolate,
        digits=recipe.lm_digits,
        in_domain=recipe.lm_in_domain,
        classes=recipe.lm_classes,
        factors=recipe.lm_factors,
        factor_files=tuple(text.path for text in job.target_factors),
        factor_encoding=job.encoding,
        class_order=recipe.class_order,
        class_prune=recipe.class_prune,
        mono_share=recipe.mono_share,
    )


def sparse_settings(job: Job) -> RankingSettings | ExpectedBleuSettings:
    recipe = job.recipe
    return (RankingSettings if recipe.sparse == "ranking" else ExpectedBleuSettings)(
        groups=recipe.sparse_features,
        corpora=recipe.in_domain,
        pairs=recipe.sparse_pairs,
        folds=recipe.sparse_folds,
        seed=job.seed,
    )


def rescoring_settings(recipe: Recipe) -> RescoringSettings:
    return RescoringSettings(
        depth=recipe.rescoring_depth,
        word_lexicon=recipe.word_lexicon,
        skip_ngrams=recipe.skip_ngrams,
        backward_order=recipe.lm_order * recipe.backward_lm,
        mbr=recipe.mbr,
    )
