"""Descriptions of sound, which subtitles have and Whisper has learnt from them."""

import re

_MAY_DESCRIBE = re.compile(r"[\[(（【*♩-♬🎵🎶]")
_DESCRIPTION = re.compile(
    r"(?<![A-Za-z0-9])\[[^\[\]]{0,200}\][.:]?|【[^【】]{0,200}】|[♩-♬🎵🎶]\ufe0f?"
    r"|^[-– ]{0,4}(?:[(（][^()（）]{0,200}[)）]|\*[^*\n]{1,60}\*(?= *$))[.:]?"
    r"|(?<=[.!?…] )\([^()]{0,60}(?<![.!?])\)"
    r"|(?<!\S)\((?:[A-Z]+ [A-Z ]+|[A-Z]{6,}|(?i:laugh|applau|music|sigh|cough|chuckl)\w*)\)",
    re.MULTILINE,
)
_LONE_DASH = re.compile(r"^[-–> ]+$", re.MULTILINE)


def without_sounds(text: str) -> str:
    """Brackets always describe. Parentheses within a sentence are mostly speech, and stay."""
    if not _MAY_DESCRIBE.search(text):
        return text
    return _LONE_DASH.sub("", _DESCRIPTION.sub(" ", text))
