"""Operation sequences as the paper describes them, spelt out, and models of them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from slt.core.arrays import Ragged
from slt.core.vocabulary import Vocabulary
from slt.decoder.sequence_model import SequenceModel
from slt.lm.classes import WordClasses
from slt.lm.estimate import estimate
from slt.lm.model import NgramModel


class Cursor:
    def __init__(self):
        self.at = self.frontier = 0
        self.done, self.gaps = set(), set()

    def move(self, to):
        """The operations that take it there."""
        made = []
        if to != self.at and self.at < self.frontier:
            if self.at not in self.done:
                made += self.insert_gap()
            if to > self.at:
                made.append("forward")
                self.at = self.frontier
        if to < self.at:
            self.at = max(gap for gap in self.gaps if gap <= to)
            made.append(f"back {min(7, sum(gap >= self.at for gap in self.gaps))}")
            self.gaps.remove(self.at)
        if to > self.at:
            made += self.insert_gap()
        self.at = to
        return made

    def insert_gap(self):
        self.gaps.add(self.at)
        return ["gap"]

    def cover(self, count=1):
        self.done.update(range(self.at, self.at + count))
        self.at += count
        self.frontier = max(self.frontier, self.at)


def operations(source, target, links):
    """A pair's operations, their counts, and whether the cursor stops short of the end.

    An operation with words is a tuple of its source words and its target words.
    """
    cursor, made, counts = Cursor(), [], Counter()

    def generate(operation):
        made.append(operation)
        counts["open_gaps"] += len(cursor.gaps)
        counts["gap_width"] += cursor.at - min(set(range(len(source))) - cursor.done)
        cursor.cover()

    def generate_unlinked():
        while cursor.at < len(source) and all(i != cursor.at for i, _ in links):
            counts["deletions"] += 1
            generate(((source[cursor.at],), ()))

    generate_unlinked()
    for position, word in enumerate(target):
        sources, targets = _cept(links, position)
        if not sources:
            made.append(((), (word,)))
        elif position == targets[0]:
            cept = tuple(source[i] for i in sources), tuple(target[j] for j in targets)
            for i in sources:
                made += cursor.move(i)
                generate(cept if i == sources[0] else "continue")
                generate_unlinked()
    counts["gaps"] = made.count("gap")
    return made, counts, cursor.at < len(source)


def _cept(links, position):
    sources, targets = set(), {position}
    for _ in links:
        sources |= {i for i, j in links if j in targets}
        targets |= {j for i, j in links if i in sources}
    return sorted(sources), sorted(targets)


def random_links(rng, n_source, n_target):
    cells = [(i, j) for i in range(n_source) for j in range(n_target)]
    count = min(len(cells), rng.randint(0, max(n_source, n_target) + 1))
    return tuple(sorted(rng.sample(cells, count)))


def packed(corpus):
    """The arguments of `SequenceModel.learn` for triples of source, target and links."""
    sources, targets = Vocabulary(), Vocabulary()
    return (
        sources.add_sentences([source for source, _, _ in corpus]),
        targets.add_sentences([target for _, target, _ in corpus]),
        Ragged.from_rows([[i << 16 | j for i, j in links] for _, _, links in corpus]),
        sources,
        targets,
    )


@dataclass
class SpeltModel:
    classes: tuple | None
    ngrams: NgramModel = None

    def spell(self, operation):
        if isinstance(operation, str) or not self.classes:
            return str(operation)
        sides = zip(self.classes, operation, strict=True)
        return str([own.of(list(words)).tolist() for own, words in sides])

    def is_copy(self, operation):
        return not self.classes and len(operation[0]) == 1 and operation[0] == operation[1]

    def tokens(self, made, is_known):
        return [
            "identical" if self.is_copy(one) and not is_known(self.spell(one)) else self.spell(one)
            for one in made
        ]

    def score(self, made):
        return self.ngrams.score(self.tokens(made, self.ngrams.vocabulary.__contains__))


def random_models(rng, name, source_words, target_words, over_classes):
    """A sequence model, and the same as a model of spelt operations."""
    corpus = [(word, word, [(0, 0)]) for word in "kllm"]
    for _ in range(60):
        source = rng.choices(source_words, k=rng.randint(1, 5))
        target = rng.choices(target_words, k=rng.randint(1, 5))
        corpus.append((source, target, random_links(rng, len(source), len(target))))
    order, classes = rng.randint(1, 4), None
    if over_classes:
        classes = tuple(
            WordClasses(Vocabulary(words), np.array([*rng.choices(range(3), k=len(words)), 0]))
            for words in (source_words, target_words)
        )
    spelt, made = SpeltModel(classes), [operations(*pair)[0] for pair in corpus]
    counts = Counter(spelt.spell(one) for own in made for one in own)
    words = Vocabulary()
    text = words.add_sentences([spelt.tokens(own, lambda one: counts[one] > 1) for own in made])
    spelt.ngrams = estimate(text, words, order, quiet=True)
    return SequenceModel.learn(name, *packed(corpus), order, classes), spelt
