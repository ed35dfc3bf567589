"""Tiny random grammars, and a decoder that tries every derivation of every path."""

import math
from collections import Counter, defaultdict
from functools import cache
from itertools import product
from typing import NamedTuple

from slt.core.engine import Constraints
from slt.core.lattice import ASR
from slt.core.vocabulary import Vocabulary
from slt.decoder.chart.beam import ChartBeam
from slt.decoder.chart.system import GLUE, ChartSystem
from slt.lm.estimate import estimate
from slt.phrases.table import MOSES_SCORES
from tests.decoder.oracle import SOURCE, TARGET, paths
from tests.phrases.rules.written import GAP, written_grammar

UNPRUNED = ChartBeam(1_000_000, math.inf, math.inf, math.inf, 1_000)


class Rule(NamedTuple):
    head: str
    source: tuple
    target: tuple
    scores: tuple
    links: tuple

    def __str__(self):
        return " ||| ".join(" ".join(map(str, field)) for field in ([self.head], *self[1:]))


def random_rule(rng, labels, shape):
    """`shape` has a word of the source side, or `_` for a gap."""
    source = [f"[{rng.choice(labels)},{n}]" if s == "_" else s for n, s in enumerate(shape)]
    target = [*filter(GAP.fullmatch, source), *rng.choices(TARGET, k=rng.choice([0, 1, 1, 2, 3]))]
    rng.shuffle(target)
    links = tuple(
        f"{i}-{j}"
        for (i, one), (j, other) in product(enumerate(source), enumerate(target))
        if one in SOURCE and other in TARGET and rng.random() < 0.5
    )
    scores = tuple(round(-rng.uniform(0, 3), 3) for _ in MOSES_SCORES)
    return Rule(rng.choice(labels), tuple(source), tuple(target), scores, links)


def random_model(rng, order):
    words = Vocabulary()
    text = [rng.choices(TARGET + "d", k=rng.randint(1, 6)) for _ in range(20)]
    return estimate(words.add_sentences(text), words, order, quiet=True)


def random_system(rng, labels="X", n_models=1, span_limit=None):
    """A system and its rules. The word `d` has no translation on its own."""
    shapes = [*"abc", *rng.choices("abc", k=len(labels))]
    for length in (2, 3):
        for shape in product(SOURCE + "_", repeat=length):
            chance = 0.5 / length * (2 * len(labels)) ** (shape.count("_") / 2)
            shapes += [shape] * sum(rng.random() < chance / 2 for _ in range(2))
    rules = [random_rule(rng, labels, shape) for shape in shapes]
    models = {f"lm{number}": random_model(rng, rng.randint(1, 5)) for number in range(n_models)}
    system = ChartSystem.build(written_grammar(list(map(str, rules))), models, None, span_limit)
    return system.with_weights({name: rng.uniform(-0.3, 1) for name in system.weights}), rules


def best_by_translation(system, rules, lattice, constraints=None):
    """For each possible translation, the score and features of its best derivation."""
    best = {}
    for path in paths(lattice):
        spoken = [arc for arc in path if lattice.words[arc]]
        heard = {ASR: sum(lattice.scores[ASR][arc] for arc in path) if lattice.scores else 0}
        parser = Parser(system, rules, lattice, spoken, constraints or Constraints())
        for words, (_, values) in parser.glued(len(spoken)).items():
            modelled = {m.name: _sentence_score(m, words) for m in system.language_models}
            parser.offer(best, words, values, heard, modelled, {"source_words": len(spoken)})
    return best


@cache
def _ngram_score(ngrams, words):
    return ngrams.score(words)


def _sentence_score(model, words):
    return _ngram_score(model.ngrams, words)


class Parser:
    """Of one path. Its span limit counts that path's words."""

    def __init__(self, system, rules, lattice, spoken, constraints):
        self.system, self.rules = system, rules
        self.fixed = [constraints.translations.get(arc) for arc in spoken]
        self.words = [lattice.words[arc] for arc in spoken]
        self.ends = [(lattice.tails[arc], lattice.heads[arc]) for arc in spoken]
        self.walls, self.span = constraints.walls, cache(self._span)
        self.glued = cache(self._glued)

    def offer(self, best, words, *parts):
        values = Counter()
        for part in parts:
            values.update(part)
        score = sum(self.system.weights[name] * value for name, value in values.items())
        if words not in best or score > best[words][0]:
            best[words] = score, values

    def _glued(self, end):
        best = {} if end else {(): (0, {})}
        for start in range(end):
            for last in self.span(start, end).values():
                for one, other in product(self.glued(start).items(), last.items()):
                    self.offer(best, one[0] + other[0], one[1][1], other[1][1], {GLUE: 1})
        return best

    def _span(self, start, end):
        """By label, the best derivation of each translation."""
        found = defaultdict(dict)
        walled = any(self.ends[start][0] < wall < self.ends[end - 1][1] for wall in self.walls)
        if walled or end - start > (self.system.span_limit or math.inf):
            return found
        for rule in self.rules:
            values = dict(zip(MOSES_SCORES, rule.scores, strict=True), phrase_penalty=1)
            values["word_penalty"] = -sum(symbol in TARGET for symbol in rule.target)
            for fillers in self._matches(rule.source, start, end):
                words = sum((fillers.get(s, ((s,),))[0] for s in rule.target), ())
                self.offer(found[rule.head], words, values, *(f[1][1] for f in fillers.values()))
        if end == start + 1 and not found:
            fixed = self.fixed[start]
            words = (self.words[start],) if fixed is None else tuple(fixed)
            values = {"word_penalty": -len(words), "unknown_words": -100 * (fixed is None)}
            for label in self.system.unknown_labels:
                self.offer(found[self.system.labels[label]], words, values, {"phrase_penalty": 1})
        return found

    def _matches(self, symbols, start, end):
        if not symbols or start == end:
            yield from [{}] * (not symbols and start == end)
        elif gap := GAP.fullmatch(symbols[0]):
            for middle in range(start + 1, end - len(symbols) + 2):
                for rest in self._matches(symbols[1:], middle, end):
                    for filler in self.span(start, middle).get(gap[1], {}).items():
                        yield {symbols[0]: filler, **rest}
        elif symbols[0] == self.words[start] and self.fixed[start] is None:
            yield from self._matches(symbols[1:], start + 1, end)
