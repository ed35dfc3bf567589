"""How each family of translation networks is told its languages."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from slt.core.errors import SltError
from slt.core.text import primary_language

_CODES = """
af:afr am:amh ar:arb,ara az:azj,aze be:bel bg:bul bn:ben bs:bos ca:cat cs:ces cy:cym da:dan de:deu
el:ell en:eng eo:epo es:spa et:est eu:eus fa:pes,fas fi:fin fr:fra ga:gle gl:glg gu:guj ha:hau
he:heb hi:hin hr:hrv hu:hun hy:hye id:ind ig:ibo is:isl it:ita ja:jpn jv:jav ka:kat kk:kaz km:khm
kn:kan ko:kor ky:kir lb:ltz lo:lao lt:lit lv:lvs,lav mk:mkd ml:mal mn:khk,mon mr:mar ms:zsm,msa
mt:mlt my:mya nb:nob ne:npi,nep nl:nld nn:nno no:nob pa:pan pl:pol ps:pbt,pus pt:por ro:ron ru:rus
rw:kin si:sin sk:slk sl:slv so:som sq:als,sqi sr:srp sv:swe sw:swh,swa ta:tam te:tel tg:tgk th:tha
tl:tgl tr:tur uk:ukr ur:urd uz:uzn,uzb vi:vie xh:xho yo:yor zh:zho,cmn zu:zul
"""
_THREE_LETTERS = {entry[:2]: entry[3:].split(",") for entry in _CODES.split()}
"""ISO 639-3: first the individual language that NLLB has, then the code that OPUS-MT may use."""

_USUAL_SCRIPTS = {"zh": "Hans", "ar": "Arab"}
_TRADITIONAL = ("zh-TW", "zh-HK", "zh-MO")
_MARIAN_TOKEN = re.compile(r">>(\w+)<<")


class Prompt(NamedTuple):
    text: str = ""
    """Words before the source."""
    source_tokens: Sequence[str] = ()
    target_tokens: Sequence[str] = ()
    """What the translation is made to begin with."""


def prompt_for(
    config: Mapping[str, Any], vocabulary: Collection[str], source: str, target: str
) -> Prompt:
    """`config` is the network's `config.json`. A pair that it does not have is refused."""
    if config["model_type"] == "marian":
        several = any(map(_MARIAN_TOKEN.fullmatch, vocabulary))
        return Prompt("", [_token(">>{}<<", target, vocabulary)] if several else [])
    if config["model_type"] == "m2m_100":  # NLLB has this type too.
        form = "__{}__" if "__en__" in vocabulary else "{}"
        return Prompt("", *([_token(form, one, vocabulary)] for one in (source, target)))
    tasks = config.get("task_specific_params") or {}
    if task := tasks.get(f"translation_{primary_language(source)}_to_{primary_language(target)}"):
        return Prompt(task["prefix"].strip())
    pairs = [" ".join(name.split("_")[1:]) for name in tasks if name.startswith("translation_")]
    raise SltError(
        f"the network has no prompt for {source} to {target}"
        + (f", only for {', '.join(pairs)}" if pairs else "")
        + "; if it was trained with one, give that with --prompt"
    )


def _token(form: str, language: str, vocabulary: Collection[str]) -> str:
    code, *tags = language.split("-")
    longer = _THREE_LETTERS.get(code, [code])
    scripts = [tag for tag in tags if len(tag) == 4] or [
        "Hant" if language in _TRADITIONAL else _USUAL_SCRIPTS.get(code, "")
    ]
    names = [f"{name}_{scripts[0]}" for name in longer]
    if form != "{}":  # Without brackets, a plain code would be an ordinary piece of a word.
        names += [language.replace("-", "_"), code, *longer]
    for token in map(form.format, names):
        if token in vocabulary:
            return token
    any_script = re.compile(form.format(f"(?:{'|'.join(longer)})_[A-Z][a-z]{{3}}"))
    found = sorted(filter(any_script.fullmatch, vocabulary))
    if len(found) == 1 and not scripts[0]:
        return found[0]
    remedy = (
        f"it has {', '.join(found)}: name the script, as in {code}-{found[0].strip('<>')[-4:]}"
        if found
        else "try its three-letter code, or another network"
    )
    raise SltError(f"the network has no token for the language {language}; {remedy}")
