"""The JSON that toolkits write."""

import json
import re
import unicodedata
from typing import Any

from slt.asr_nbest.limits import MAX_ARCS
from slt.asr_nbest.source import Source
from slt.asr_nbest.toolkits.fields import number
from slt.asr_nbest.words import words_in
from slt.core.errors import excerpt
from slt.lattices.build import LatticeError

_UNFIT = re.compile("[\0\ud800-\udfff]")


def parsed(source: Source, text: str, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"this is not JSON at column {error.colno} ({error.msg})"
        raise source.error(cause, line) from None
    except (ValueError, RecursionError):
        cause = "a number is too long, or brackets are nested too deeply"
        raise source.error(cause, line) from None


def text_of(value: Any, name: str) -> str:
    if not isinstance(value, str) or _UNFIT.search(value):
        raise LatticeError(f"expected text in {name} but found {excerpt(json.dumps(value))}")
    return unicodedata.normalize("NFC", value)


def words_of(value: Any, name: str) -> list[str]:
    text = text_of(value, name)
    if text.count(" ") > MAX_ARCS:
        raise LatticeError(f"{name} is longer than the limit of {MAX_ARCS:,} words")
    return words_in(text)


def number_of(value: Any, name: str) -> float:
    return number(value if isinstance(value, str) else json.dumps(value), name)
