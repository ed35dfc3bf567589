"""Seeded damage to a file's text."""

import re

_ODD_TOKENS = [
    *("", "0", "-1", "1e999", "-1e999", "1e39", "-1e39", "1e308", "1e-320", "nan", "inf", "-inf"),
    *("99", "256", "65536", "2147483648", "9" * 19, "9" * 400, "9" * 5000, "0.5", "1-2", "1_0"),
    *("²", "٣", "İ", "x", "\n", "\n\n", "\r", "\t", " ", "\x0b", "\x1c", "\xa0", "\u2028", "\0"),
    *('"', "'", "[]", "{}", "[[1]]", '""', "null", "true", "=", "|", "|||", "(", ")", "#", "\\"),
    *("\\ud800", "\\u0000", "&#0;", "<s>", "</s>", "<unk>", "_", "*", "[", "/", ".."),
]
_TOKEN = re.compile(r"-?\d+(?:\.\d+)?|\w+|\W")
_VALUE = re.compile(r'"[^"\n]*"|-?\d+(?:\.\d+)?|\[[^][]*\]|\{[^{}]*\}')


def mutated(text, rng):
    """The bytes of `text` after one to three changes. Some are no longer UTF-8."""
    for _ in range(rng.choice([1, 1, 2, 3])):
        text = rng.choice(_CHANGES)(text or " ", rng)
    data = bytearray(text.encode())
    if data and rng.random() < 0.05:
        data[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(data)


def _cut(text, rng):
    at = rng.randrange(len(text))
    return rng.choice([text[:at], text[at:]])


def _move_lines(text, rng):
    lines = text.splitlines(keepends=True)
    line = rng.choice([lines.pop, lines.__getitem__])(rng.randrange(len(lines)))
    lines.insert(rng.randint(0, len(lines)), rng.choice([line, line, ""]))
    return "".join(rng.sample(lines, len(lines)) if rng.random() < 0.2 else lines)


def _replace(pattern, make):
    def change(text, rng):
        if not (found := list(pattern.finditer(text))):
            return text
        one = rng.choice(found)
        return text[: one.start()] + make(one[0], rng.choice(found)[0], rng) + text[one.end() :]

    return change


def _everywhere(text, rng):
    return text[:50_000].replace(rng.choice(_TOKEN.findall(text)), rng.choice(_ODD_TOKENS)[:20])


def _repeat(text, rng):
    """Deep nesting, long numbers, and the runs on which a regular expression backtracks."""
    at = rng.randrange(len(text))
    return text[:at] + text[at : at + rng.choice([1, 1, 2, 5])] * 5000 + text[at:]


_CHANGES = [
    _cut,
    _move_lines,
    _everywhere,
    _repeat,
    _replace(_TOKEN, lambda own, other, rng: other),
    _replace(_TOKEN, lambda own, other, rng: own + rng.choice(_ODD_TOKENS)),
    _replace(_VALUE, lambda own, other, rng: other),
    *2 * [_replace(_TOKEN, lambda own, other, rng: rng.choice(_ODD_TOKENS))],
    *2 * [_replace(_VALUE, lambda own, other, rng: rng.choice(_ODD_TOKENS))],
]
