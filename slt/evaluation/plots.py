"""Line and bar charts as SVG, which stands alone as a file or inside a page."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from math import ceil, floor, log10

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#555555", "#bbaa00")
_WIDTH, _MARGIN, _LINE = 720, 24, 20
_CHARACTER = 7  # pixels, about
_LONGEST_LABEL = 32
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def as_markup(text: str) -> str:
    """Users' text, safe in an element or an attribute of HTML or XML."""
    return escape(_NOT_IN_XML.sub("\ufffd", text))


def line_chart(
    series: Mapping[str, Sequence[tuple[float, float]]],
    *,
    title: str = "",
    x_label: str = "",
    y_label: str = "",
) -> str:
    """A line through the (x, y) points of each named series."""
    parts, top = _heading(title, list(series))
    left, right, bottom = 64, _WIDTH - _MARGIN, top + 280
    points = [point for line in series.values() for point in line] or [(0, 0)]
    xs, ys = _ticks([x for x, _ in points]), _ticks([y for _, y in points])
    for tick in xs:
        parts.append(_text(_place(tick, xs, left, right), bottom + 18, f"{tick:g}", "middle"))
    for tick in ys:
        y = _place(tick, ys, bottom, top)
        parts += [_rule(left, y, right, y), _text(left - 8, y + 4, f"{tick:g}", "end")]
    for number, (name, line) in enumerate(series.items()):
        line, colour = sorted(line), _colour(number)
        places = [(_place(x, xs, left, right), _place(y, ys, bottom, top)) for x, y in line]
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in places)
        parts.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [
            f'<circle cx="{across:.1f}" cy="{down:.1f}" r="3.5" fill="{colour}">'
            f"<title>{as_markup(name)}: {y:.2f} at {x:g}</title></circle>"
            for (across, down), (x, y) in zip(places, line, strict=True)
        ]
    parts.append(_text((left + right) / 2, bottom + 40, x_label, "middle"))
    upright = _text(-(top + bottom) / 2, 18, y_label, "middle")
    return _svg([*parts, f'<g transform="rotate(-90)">{upright}</g>'], bottom + 52, title)


def bar_chart(
    categories: Sequence[str],
    series: Mapping[str, Sequence[float]],
    *,
    title: str = "",
    value_label: str = "",
) -> str:
    """Level bars from zero: for each category, one for each named series."""
    parts, top = _heading(title, list(series))
    labels = list(map(_shortened, categories))
    left, right = _MARGIN + _CHARACTER * max(map(len, labels), default=0), _WIDTH - 2 * _MARGIN
    thickness = 14
    step = thickness * len(series) + 10
    bottom = top + step * len(labels)
    ticks = _ticks([0, *(value for values in series.values() for value in values)])
    for tick in ticks:
        x = _place(tick, ticks, left, right)
        parts += [_rule(x, top, x, bottom), _text(x, bottom + 16, f"{tick:g}", "middle")]
    for row, label in enumerate(labels):
        parts.append(_text(left - 8, top + (row + 0.5) * step + 4, label, "end"))
    for number, (name, values) in enumerate(series.items()):
        for row, (category, value) in enumerate(zip(categories, values, strict=True)):
            start, end = sorted(_place(at, ticks, left, right) for at in (0, value))
            y, tip = top + row * step + 5 + number * thickness, as_markup(f"{name}, {category}")
            parts += [
                f'<rect x="{start:.1f}" y="{y}" width="{end - start:.1f}" height="{thickness - 2}" '
                f'fill="{_colour(number)}"><title>{tip}</title></rect>',
                _text(end + 4, y + thickness - 4, f"{value:.1f}"),
            ]
    parts.append(_text((left + right) / 2, bottom + 36, value_label, "middle"))
    return _svg(parts, bottom + 46, title)


def _heading(title: str, names: Sequence[str]) -> tuple[list[str], int]:
    """The title and the legend, and the height that they take."""
    parts = [f'<g font-size="15" font-weight="bold">{_text(_MARGIN, 22, title)}</g>']
    x, y = _MARGIN, 44 if title else _LINE
    for number, name in enumerate(names):
        width = _CHARACTER * len(name) + 32
        if x > _MARGIN and x + width > _WIDTH:
            x, y = _MARGIN, y + _LINE
        swatch = f'<rect x="{x}" y="{y - 10}" width="11" height="11" fill="{_colour(number)}"/>'
        parts += [swatch, _text(x + 16, y, name)]
        x += width
    return parts, y + 16


def _ticks(values: Sequence[float]) -> list[float]:
    """Round numbers that enclose the values."""
    low, high = min(values), max(values)
    if high - low < 1e-9:
        high = low + 1
    power = 10.0 ** floor(log10((high - low) / 6))
    step = next(n * power for n in (1, 2, 5, 10) if (high - low) / (n * power) <= 7)
    return [round(n * step, 12) for n in range(floor(low / step), ceil(high / step) + 1)]


def _place(value: float, ticks: Sequence[float], start: float, end: float) -> float:
    return start + (end - start) * (value - ticks[0]) / (ticks[-1] - ticks[0])


def _colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def _shortened(label: str) -> str:
    half = _LONGEST_LABEL // 2
    return label if len(label) <= _LONGEST_LABEL else f"{label[: half - 1]}…{label[-half:]}"


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{as_markup(text)}</text>'


def _rule(x1: float, y1: float, x2: float, y2: float) -> str:
    return f'<line x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}" stroke="#e3e3e3"/>'


def _svg(parts: Sequence[str], height: int, title: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" '
        f'width="{_WIDTH}" height="{height}" role="img" aria-label="{as_markup(title)}" '
        'font-family="sans-serif" font-size="12" fill="#222">\n'
        '<rect width="100%" height="100%" fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )
