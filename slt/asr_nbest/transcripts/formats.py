"""The transcript formats, for the registry to include."""

from typing import Any

from slt.asr_nbest.transcripts import (
    aws,
    azure,
    deepgram,
    google,
    ibm,
    mteval,
    mustc,
    speechmatics,
    srt,
    vosk,
    webvtt,
    whisper,
    whisper_console,
    whisper_cpp,
    whisper_tsv,
)

READERS: dict[str, Any] = {
    "whisper-cpp": whisper_cpp,
    "azure": azure,
    "aws": aws,
    "ibm": ibm,
    "speechmatics": speechmatics,
    "deepgram": deepgram,
    "google": google,
    "vosk": vosk,
    "whisper": whisper,
    "whisper-tsv": whisper_tsv,
    "vtt": webvtt,
    "srt": srt,
    "whisper-console": whisper_console,
    "xml": mteval,
    "yaml": mustc,
}
"""By name, in the order in which they are tried: modules with `matches` and `read`."""
