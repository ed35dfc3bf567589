"""Translates written words a sentence at a time, and tries again where the network fails."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain, count, islice, pairwise
from typing import NamedTuple

from slt.core.document import Flag
from slt.core.text import split_marks
from slt.core.tokens import detokenise, spacing_of, tokenise
from slt.neural.checks import faults
from slt.neural.network import Network, Output

_STAND_IN = re.compile(r"ZX\d+")
_CHARACTERS = re.compile("([\u3040-\u30ff\u3400-\u9fff])")
_MOST_WORDS, _LEAST_HALF = 80, 3


class Word(NamedTuple):
    """A written word of the source."""

    text: str
    """With its marks. If the translation is fixed, that stands here in the word's place."""
    arcs: Sequence[int]
    """The positions along the path that it covers."""
    fixed: str | None = None
    ends_sentence: bool = False


class Rendering(NamedTuple):
    tokens: Sequence[str]
    origins: Sequence[Word]
    """For each token, the word that it translates."""
    log_probability: float
    faults: frozenset[Flag]


Sentence = Sequence[Word]


def target_tokens(text: str, language: str) -> list[str]:
    """Tokens that `detokenise` joins again. In Chinese and Japanese, each character is one."""
    spaced = _CHARACTERS.sub(r" \1 ", text) if spacing_of(language).unspaced else text
    return tokenise(spaced, language)


def render(network: Network, texts: Sequence[Sentence], beam: int) -> list[list[Rendering]]:
    """Up to `beam` translations of each text. The first has the fewest faults."""
    divided = [list(_sentences(text)) for text in texts]
    sentences = list(dict.fromkeys(map(tuple, chain.from_iterable(divided))))
    found = dict(zip(sentences, _attempt(network, sentences, beam, hidden=False), strict=True))
    failed = {one: _second_try(one, found[one][0]) for one in sentences if found[one][0].faults}
    again = iter(_attempt(network, list(chain.from_iterable(failed.values())), beam, hidden=True))
    for sentence, parts in failed.items():
        joined = _joined(list(islice(again, len(parts)))) if parts else []
        found[sentence] = sorted(found[sentence] + joined, key=lambda one: len(one.faults))[:beam]
    return [_joined([found[tuple(sentence)] for sentence in own]) for own in divided]


def _sentences(text: Sentence) -> Iterator[Sentence]:
    """Networks learn from single sentences, and drop what follows the first."""
    ends = [at for at, word in enumerate(text, 1) if word.ends_sentence]
    for start, end in pairwise(sorted({0, *ends, len(text)})):
        if end - start > _MOST_WORDS:
            yield from chain.from_iterable(map(_sentences, _halves(text[start:end])))
        else:
            yield text[start:end]


def _halves(sentence: Sentence) -> list[Sentence]:
    """Cut at the mark that is nearest to the middle, or else in the middle."""
    middle = len(sentence) // 2
    places = range(_LEAST_HALF, len(sentence) - _LEAST_HALF + 1)
    marked = [at for at in places if split_marks(sentence[at - 1].text)[2]]
    cut = min(marked, key=lambda at: abs(at - middle), default=middle)
    return [sentence[:cut], sentence[cut:]]


def _second_try(sentence: Sentence, best: Rendering) -> list[Sentence]:
    if best.faults != {Flag.MISSED_TERM} and len(sentence) >= 2 * _LEAST_HALF:
        return _halves(sentence)
    return [sentence] if any(word.fixed for word in sentence) else []


def _joined(parts: Sequence[Sequence[Rendering]]) -> list[Rendering]:
    """The parts' first translations joined, then their second, and so on."""
    if len(parts) == 1:
        return list(parts[0])
    ranks = range(max(map(len, parts), default=1))
    return [
        Rendering(
            [token for one in row for token in one.tokens],
            [origin for one in row for origin in one.origins],
            sum(one.log_probability for one in row),
            frozenset(fault for one in row for fault in one.faults),
        )
        for row in ([own[min(rank, len(own) - 1)] for own in parts] for rank in ranks)
    ]


def _attempt(
    network: Network, sentences: Sequence[Sentence], beam: int, hidden: bool
) -> list[list[Rendering]]:
    masked = [_masked(network, sentence, hidden) for sentence in sentences]
    outputs = network.translate([words for words, _ in masked], beam) if masked else []
    return [
        sorted(
            (_rendering(sentence, output, stand_ins, network.target) for output in own),
            key=lambda one: len(one.faults),
        )
        for sentence, (_, stand_ins), own in zip(sentences, masked, outputs, strict=True)
    ]


def _masked(network: Network, sentence: Sentence, hidden: bool) -> tuple[list[str], dict[str, str]]:
    """The words that the network reads, and the text for each stand-in among them.

    A term is shown unless `hidden`: the network mostly copies it, and fits the grammar around it.
    Code, and a word with letters that the network lacks, always get a stand-in.
    """
    words, stand_ins = [word.text for word in sentence], {}
    whole = " ".join(words)
    names = (name for name in map("ZX{}".format, count(1)) if name not in whole)
    for place, word in enumerate(sentence):
        core = word.fixed or split_marks(word.text)[1]
        is_code = word.fixed and not re.sub("[ -]", "", core).isalpha()
        unreadable = core and not network.can_read(core) and not spacing_of(network.source).unspaced
        if (hidden and word.fixed) or is_code or unreadable:
            stand_ins[name := next(names)] = core
            words[place] = word.text.replace(core, name, 1)
    return words, stand_ins


def _rendering(
    sentence: Sentence, output: Output, stand_ins: Mapping[str, str], language: str
) -> Rendering:
    tokens, origins = [], []
    written = target_tokens(output.text, language)
    for token, offset in zip(written, accumulate(map(len, written), initial=0), strict=False):
        filled = _STAND_IN.sub(lambda at: stand_ins.get(at[0], at[0]), token).split()
        tokens += filled
        origins += [sentence[output.sources[offset]]] * len(filled)
    if tokens and tokens[0] != written[0] and _is_plain_word(tokens[0]):
        tokens[0] = tokens[0].capitalize()
    terms = [*filter(None, (word.fixed for word in sentence)), *stand_ins.values()]
    found = faults([word.text for word in sentence], detokenise(tokens, language), terms)
    return Rendering(tokens, origins, output.log_probability, frozenset(found))


def _is_plain_word(token: str) -> bool:
    return len(token) > 1 and token.isalpha() and token.islower()
