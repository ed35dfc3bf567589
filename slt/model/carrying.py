"""What the word alignment carries into a translation: the case of names, and numbers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from slt.core.engine import Candidate
from slt.core.lattice import Lattice
from slt.core.number_words import localise_number
from slt.core.text import cased_tokens, lower, primary_language, split_marks
from slt.core.typography import TITLES
from slt.enrich.spelling import INITIAL, LOWER, tag_of
from slt.model.translation import TranslationModel

if TYPE_CHECKING:
    from slt.enrich.case import CaseModel

_CAPITALISING_NOUNS = ("de", "lb")
_POLITE = dict.fromkeys(
    ["you", "you're", "you've", "you'll", "you'd", "vous", "usted", "ustedes"], ("sie", "ihnen")
) | dict.fromkeys(["your", "votre", "vos"], ("ihr", "ihre", "ihrem", "ihren", "ihrer", "ihres"))
"""German pronouns that have a capital where they translate a second person."""

_BEFORE_SENTENCES = frozenset(".?!:…。？！")
_OPENING = frozenset("\"'“„‘‚«»¿¡-–—")
_LONGEST_ACRONYM = 5
_SHORTEST_HEADLINE = 5  # words


def carried_words(
    path: Lattice, candidate: Candidate, model: TranslationModel, case: "CaseModel | None"
) -> list[str]:
    """The candidate's words, with the source's names cased and its numbers in the target's form."""
    words = list(candidate.words)
    languages = model.source.language, model.target.language
    for i, j in candidate.alignment:
        if words[j][0].isdigit() and words[j] == path.words[i]:
            words[j] = localise_number(words[j], *languages)
    source, target = map(primary_language, languages)
    if target == "de" and not model.target.cased:
        for i, j in candidate.alignment:
            if words[j] in _POLITE.get(path.words[i], ()):
                words[j] = words[j].title()
    capitals = {} if model.target.cased else dict(_capitals(path))
    if not capitals:
        return words

    known = model.system.table.source_vocabulary
    # English also capitalises days, months and nationalities, so its word counts for less.
    least_share = 0.5 if source == "en" else 0.1
    n_links = Counter(i for i, _ in candidate.alignment if i in capitals)
    for i, j in candidate.alignment:
        if i not in capitals:
            continue
        form, opens = capitals[i]
        tag, same = tag_of(form), lower(form) == words[j]
        pronoun = source == "en" and form.partition("'")[0] == "I"
        is_name = tag != INITIAL or not (opens or pronoun or source in _CAPITALISING_NOUNS)
        if same and (is_name or path.words[i] not in known):
            words[j] = form
        elif is_name and case and n_links[i] == 1 and words[j].islower():
            fits = tag == INITIAL or (form.isupper() and len(words[j]) <= _LONGEST_ACRONYM)
            if fits and case.share(words[j], tag) >= least_share:
                words[j] = case.capitalised(words[j], tag, model.target.language)
    return words


def _capitals(path: Lattice) -> Iterator[tuple[int, tuple[str, bool]]]:
    """Each arc that was written with a capital: its form, and whether it opens a sentence."""
    written = path.written or path.words
    if not _case_tells(written):
        return
    forms: list[tuple[str, bool]] = []  # of the tokens left in the current written word
    opens = True
    for arc, (token, text) in enumerate(zip(path.words, written, strict=True)):
        if text:
            forms = []
        for word in text.split():
            before, core, after = split_marks(word)
            opens |= not _OPENING.isdisjoint(before)
            for form in cased_tokens(word):
                forms.append((form, opens))
                opens = False
            opens |= not _BEFORE_SENTENCES.isdisjoint(after) and lower(core) not in TITLES
        entry = next((entry for entry in forms if lower(entry[0]) == lower(token)), None)
        if entry:
            forms.remove(entry)
            if tag_of(entry[0]) != LOWER:
                yield arc, entry


def _case_tells(written: Sequence[str]) -> bool:
    """Not if the text is all in one case, or if every word of it has a capital."""
    text = " ".join(written)
    if text == text.lower() or text.replace("ß", "").isupper():
        return False
    return len(written) < _SHORTEST_HEADLINE or any(map(str.islower, written))
