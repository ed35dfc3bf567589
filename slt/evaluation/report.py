"""A comparison of systems as one HTML page, which needs no other file and runs no script."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import PurePath

import numpy as np
from rapidfuzz.distance import Levenshtein

from slt.core.text import bare_tokens
from slt.core.tokens import spacing_of
from slt.evaluation.comparing import Compared, interval, p_value
from slt.evaluation.plots import COLOURS, as_markup, bar_chart
from slt.evaluation.resegment import CHARACTER
from slt.evaluation.words import Words

_LENGTHS = (0, 6, 11, 16, 21, 31, 51)
_ERROR_RATES = (0, 1, 10, 20, 40)
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 62rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #ddd }
svg { max-width: 100%; height: auto; display: block }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .9rem .2rem 0; text-align: left; vertical-align: top }
.scores tbody { border-top: 1px solid #ddd }
.segment { width: 100%; table-layout: fixed; margin: 1rem 0; border-top: 1px solid #ddd;
  break-inside: avoid }
.segment th { font-weight: normal; color: #555 }
caption { text-align: left; font-weight: 600; padding: .2rem 0 }
.note, code { color: #555; font-size: .88em }
.key { display: inline-block; width: .7em; height: .7em; margin-right: .4em }
mark { background: #ffe9a8 } del { background: #ffd9d4 } ins { background: #d5f0d9 }
"""


def report(compared: Compared, n_segments: int = 20) -> str:
    """`n_segments` of those that differ most are shown for each system."""
    title = as_markup(" · ".join(compared.systems))
    parts = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title><style>{_STYLE}</style></head><body>",
        "<h1>Comparison of systems</h1>",
        *_scores(compared),
        *_by_talk(compared),
        *_by_length(compared),
        *_by_recognition(compared),
    ]
    for name in list(compared.systems)[1:]:
        parts += _differences(compared, name, n_segments)
    return "\n".join([*parts, "</body></html>\n"])


def _scores(compared: Compared) -> Iterable[str]:
    paired = compared.baseline
    references = as_markup(", ".join(PurePath(texts.name).name for texts in paired.references))
    yield f"<p>{len(paired):,} segments, against {references}.</p>"
    yield '<table class="scores"><thead><tr><th>Metric<th>System<th>Score (95% interval)'
    yield "<th>Difference (95% interval)<th>p</thead>"
    for scores, comparisons in compared.metrics:
        yield "<tbody>"
        for number, (name, one) in enumerate(zip(compared.systems, comparisons, strict=True)):
            metric = scores[0].name + " ↓" * scores[0].lower_is_better if not number else ""
            key = f'<span class="key" style="background:{COLOURS[number % len(COLOURS)]}"></span>'
            difference = interval(one.difference, "+") if one.difference else "baseline"
            yield f"<tr><th>{metric}<td>{key}{as_markup(name)}<td>{interval(one.score)}"
            yield f"<td>{difference}<td>{p_value(one)}"
        yield "</tbody>"
    yield f'</table><p class="note">{as_markup(compared.method)}'
    for scores, _ in compared.metrics:
        yield f"<br>{scores[0].name}: <code>{as_markup(compared.signature(scores))}</code>"
    yield "</p>"


def _chart(compared: Compared, groups: Mapping[str, Sequence[int]]) -> str:
    """The first metric for each group of segments, whose size is shown in brackets."""
    scores, groups = compared.metrics[0].scores, {k: rows for k, rows in groups.items() if rows}
    series = {
        name: [score.of_rows(rows) for rows in groups.values()]
        for name, score in zip(compared.systems, scores, strict=True)
    }
    labels = [f"{label} ({len(rows):,})" for label, rows in groups.items()]
    return bar_chart(labels, series, value_label=f"{scores[0].name} (segments in brackets)")


def _by_talk(compared: Compared) -> Iterable[str]:
    groups: dict[str, list[int]] = {}
    for row, talk in enumerate(compared.talks or ()):
        groups.setdefault(talk, []).append(row)
    if len(groups) > 1:
        yield "<h2>By talk</h2>" + _chart(compared, groups)


def _binned(values: Iterable[int], starts: Sequence[int], unit: str) -> dict[str, list[int]]:
    ranges = [f"{a}" if a == b - 1 else f"{a}–{b - 1}" for a, b in pairwise(starts)]
    labels = [*(span + unit for span in ranges), f"{starts[-1]}{unit} or more"]
    groups: dict[str, list[int]] = {label: [] for label in labels}
    for row, value in enumerate(values):
        groups[labels[bisect_right(starts, value) - 1]].append(row)
    return groups


def _by_length(compared: Compared) -> Iterable[str]:
    paired = compared.baseline
    lengths = (len(Words.of(line, paired.language).bare) for line in paired.references[0].lines)
    unit = " characters" if spacing_of(paired.language).unspaced else " words"
    yield "<h2>By the reference's length</h2>" + _chart(compared, _binned(lengths, _LENGTHS, unit))


def _by_recognition(compared: Compared) -> Iterable[str]:
    if errors := compared.recognition_errors:
        name, score = next(iter(errors.items()))
        rates = (int(np.ceil(score.of_rows([row]))) for row in range(len(compared.baseline)))
        yield "<h2>By the recogniser's word error rate</h2>"
        overall = "; ".join(f"{as_markup(name)}: {one.value:.1f}%" for name, one in errors.items())
        yield f"<p>Overall, {overall}. Segments are grouped by {as_markup(name)}.</p>"
        yield _chart(compared, _binned(rates, _ERROR_RATES, "%"))


def _differences(compared: Compared, name: str, n_segments: int) -> Iterable[str]:
    base = next(iter(compared.systems))
    before, after = (compared.segment_scores[one] for one in (base, name))
    gains = after - before
    yield f"<h2>Where {as_markup(name)} and {as_markup(base)} differ most</h2>"
    yield (
        f"<p>By chrF, {as_markup(name)} is better in {np.sum(gains > 0):,} segments, worse in "
        f"{np.sum(gains < 0):,} and equal in {np.sum(gains == 0):,}. Those below weigh most: the "
        "difference times the length. <mark>Marked</mark> words are where the two part."
    )
    if compared.recognition_errors:
        yield "The recogniser <del>wrongly heard</del> or <ins>missed</ins> words as shown."
    yield "</p>"
    weights = gains * np.array(list(map(len, compared.baseline.references[0].lines)))
    most = np.argsort(-np.abs(weights), kind="stable")[:n_segments].tolist()
    for heading, sign in (("Better", 1), ("Worse", -1)):
        if rows := [row for row in most if sign * weights[row] > 0]:
            yield f"<h3>{heading}</h3>"
            for row in rows:
                yield from _segment(compared, row, base, name)


def _segment(compared: Compared, row: int, base: str, name: str) -> Iterable[str]:
    paired, lines = compared.baseline, []
    said = None if compared.transcript is None else compared.transcript.lines[row]
    if said is not None:
        lines.append(("Said", as_markup(said), ""))
    for texts in compared.recognised_by(base, name):
        label = f"Heard ({texts.name})" if len(compared.recognised) > 1 else "Heard"
        if said is None:
            lines.append((label, as_markup(texts.lines[row]), ""))
        else:
            rate = compared.recognition_errors[texts.name].of_rows([row])
            errors = _errors(texts.lines[row], said, compared.source_language)
            lines.append((label, errors, f"WER {rate:.0f}"))
    lines += [("Reference", as_markup(texts.lines[row]), "") for texts in paired.references]
    outputs = {one: compared.systems[one].hypotheses.lines[row] for one in (base, name)}
    for one, other in ((base, name), (name, base)):
        marked = _marked(outputs[one], outputs[other], paired.language)
        lines.append((one, marked, f"chrF {compared.segment_scores[one][row]:.0f}"))
    talk = f", {as_markup(compared.talks[row])}" if compared.talks else ""
    yield f'<table class="segment"><caption>Segment {row + 1}{talk}</caption>'
    yield '<col style="width:22%"><col><col style="width:5.5rem">'
    for label, markup, figure in lines:
        yield f'<tr><th>{as_markup(label)}<td dir="auto">{markup}<td class="note">{figure}'
    yield "</table>"


def _split(text: str, language: str) -> tuple[list[str], str]:
    """The units of a text, and what joins them."""
    if spacing_of(language).unspaced:
        return [text[a:b] for a, b in pairwise([*_starts(text), len(text)])], ""
    return text.split(), " "


def _starts(text: str) -> list[int]:
    return [match.start() for match in CHARACTER.finditer(text)]


def _marked(text: str, other: str, language: str) -> str:
    (words, space), (others, _) = _split(text, language), _split(other, language)
    return space.join(
        _wrapped("" if tag == "equal" else "mark", space.join(words[start:end]))
        for tag, start, end, _, _ in Levenshtein.opcodes(words, others).as_list()
        if end > start
    )


def _errors(heard: str, said: str, language: str) -> str:
    """What was heard, with its wrong words struck out and the missing ones put in."""
    space = _split(heard, language)[1]
    found, true = (
        [part for word in _split(text, language)[0] for part in _parts(word)]
        for text in (heard, said)
    )
    parts, keys = [], [[bare_tokens(word.strip()) for word in side] for side in (found, true)]
    for tag, start, end, true_start, true_end in Levenshtein.opcodes(*keys).as_list():
        parts.append(_wrapped("" if tag == "equal" else "del", space.join(found[start:end])))
        if tag != "equal":
            parts.append(_wrapped("ins", space.join(true[true_start:true_end])))
    return space.join(filter(None, parts))


def _parts(word: str) -> Sequence[str]:
    """As word error rate counts them: a lone mark is no word, and `well-known` is two."""
    tokens = bare_tokens(word.strip())
    return (word,) if len(tokens) == 1 else tokens


def _wrapped(tag: str, text: str) -> str:
    return f"<{tag}>{as_markup(text)}</{tag}>" if tag and text else as_markup(text)
