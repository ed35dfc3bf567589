"""Files that no reader takes, and that must not pass for plain text."""

import re

from slt.asr_nbest.source import first_bytes
from slt.core.errors import InputError
from slt.core.files import FilePath

_UNKNOWN = "of no kind that slt reads"
_TO_SRT = "; turn it into SRT with ffmpeg -i FILE FILE.srt"
_KINDS = {
    r"\[Script Info\]": "an ASS or SSA subtitle file" + _TO_SRT,
    r"\d+:\d\d:\d\d\.\d+,\d+:\d\d:\d\d\.\d+ *\n": "an SBV subtitle file" + _TO_SRT,
    r"(?:\[[a-z]+:.*\]\s++)*+\[\d+:\d\d\.\d\d+\]": "an LRC file" + _TO_SRT,
    r"\{\d+\}\{\d+\}": "a MicroDVD subtitle file" + _TO_SRT,
    r'(?:\[\s*+)*+(?:\{\s*+(?:"[^"\n]*+"\s*+:|\}|"[^"\n]*+"?\s*+\Z|\Z))': f"JSON {_UNKNOWN}",
    r'(?:\[\s*+)++(?:(?:"[^"\n]*+"|-?[\d.]++)\s*+(?:,|\]\s*+\Z)|\]\s*+\Z|\Z)': f"JSON {_UNKNOWN}",
    r'(?:(?://|#|```).*+\s++)++[\[\s]*+\{\s*+"': "JSON under a comment or a fence, which must go",
    r"<\?xml|<!(?:DOCTYPE|doctype|--)|<[\w:]++\s++[\w:]++=": f"XML or HTML {_UNKNOWN}",
    r"<(?![sibu]>)([\w:]++)>(?:\s*+<\w|(?s:.*)</\1>\s*+\Z)(?<=[>\s])": f"XML or HTML {_UNKNOWN}",
    r"<eps>[ \t]+0\s*\n\S+[ \t]+\d": "a Kaldi symbol table; give the lattice or list that uses it",
    r"\S+ [\d.]+ [\d.]+(?: ; [\d.]+ [\d.]+)* *\n?(?:\S+ )?[\d.]* ?[\d.]* ; [\d.]+ ": (
        "the times of a Kaldi sausage; give the sausage, and this file as --times"
    ),
    r"\S+ tensor\(": "ESPnet's scores; give the folder that holds 1best_recog",
    r"\S+ ▁\S* .*▁": "a list of subwords; give the text, or the folder that holds 1best_recog",
    r"version 2\s+(?:name|initial) ": (
        "an SRILM posterior lattice; write it as a mesh or an HTK lattice with lattice-tool"
    ),
    r"(?:#.*\n)*+Frames \d+\s*\n": "a native Sphinx lattice; write it with -outlatfmt htk",
}
_FST_MAGIC = b"\xd6\xfd\xb2\x7e"


def refuse_structured(path: FilePath, head: str) -> None:
    head = head.lstrip()
    for pattern, kind in _KINDS.items():
        if re.match(pattern, head):
            raise InputError(path, f"this is {kind}; if it is plain text, pass --format text")


def refuse_kaldi_binary(path: FilePath) -> None:
    """Explain a file that turned out not to be text, if it is one of Kaldi's archives."""
    if first_bytes(path, 1024).partition(b" ")[2].startswith((b"\0B", _FST_MAGIC)):
        cause = "this is a binary Kaldi archive; turn lattices into text with "
        raise InputError(path, cause + "lattice-copy 'ark:gunzip -c lat.1.gz|' ark,t:lat.1.txt")
