"""Fetches corpora from OPUS (Tiedemann, 2012), and keeps them in the cache."""

import os
import re
import shutil
import zipfile
import zlib
from http.client import HTTPException
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit
from urllib.request import urlopen

from slt.core.drafts import draft_beside
from slt.core.errors import SltError, excerpt
from slt.core.extras import import_extra
from slt.core.files import cache_folder, replacing
from slt.core.progress import task
from slt.training.sources import Corpus, Text

_NAME = re.compile(r"\w[\w.-]*", re.ASCII)
_TIMEOUT_SECONDS = 60
_CHUNK_BYTES = 1 << 20


def fetch_corpus(name: str, source: str, target: str) -> Corpus:
    """The latest release of a corpus. One that is in the cache needs no network."""
    if not _NAME.fullmatch(name):
        raise SltError(f"expected the name of an OPUS corpus, such as TED2020: {excerpt(name)}")
    codes = [language.replace("-", "_") for language in (source, target)]
    folder = cache_folder() / "opus" / name / "-".join(sorted(codes))
    files = {code: folder / f"{name}.{code}" for code in codes}
    if not all(file.is_file() for file in files.values()):
        archive = draft_beside(folder / "corpus.zip")
        try:
            url = _look_up(name, codes, folder)
            with archive.open("wb") as file:
                _download(url, name, file)
            _unpack(archive, name, files)
        finally:
            archive.unlink(missing_ok=True)
    return Corpus(name, *map(Text.of_file, files.values()))


def _look_up(name: str, codes: list[str], folder: Path) -> str:
    """The address of the corpus as line-aligned text."""
    opustools = import_extra("opustools", "opus", "Fetching corpora from OPUS")
    getter = opustools.OpusGet(*codes, name, preprocess="moses", download_dir=str(folder))
    if mirror := os.environ.get("SLT_OPUS_API"):
        getter.url = f"{mirror}?{urlsplit(getter.url).query}"
    try:
        urls = [
            entry["url"]
            for entry in getter.get_corpora_data()[0]
            if {entry["source"], entry["target"]} == set(codes)
            and urlsplit(entry["url"]).scheme in ("http", "https")
        ]
    except (OSError, HTTPException) as error:
        raise SltError(f"cannot reach OPUS to look up {name}: {error}") from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise SltError(f"the answer from OPUS about {name} is not a list of corpora") from None
    if not urls:
        raise SltError(
            f"OPUS has no corpus {name} for {' and '.join(codes)}; "
            "https://opus.nlpl.eu lists its names and language codes, in which case matters"
        )
    return urls[0]


def _download(url: str, name: str, file: IO[bytes]) -> None:
    # opustools' own download hides failures, and leaves a partial file that passes for a whole one.
    try:
        with (
            urlopen(url, timeout=_TIMEOUT_SECONDS) as response,
            task(f"Fetching {name}", response.length) as advance,
        ):
            while chunk := response.read(_CHUNK_BYTES):
                advance(file.write(chunk))
    except (OSError, HTTPException) as error:
        raise SltError(f"cannot fetch {name} from {url}: {error}") from None


def _unpack(archive: Path, name: str, files: dict[str, Path]) -> None:
    try:
        with zipfile.ZipFile(archive) as zipped:
            members = {member.rpartition(".")[2]: member for member in zipped.namelist()}
            for code, file in files.items():
                with replacing(file) as draft, draft.open("wb") as copy:
                    shutil.copyfileobj(zipped.open(members[code]), copy)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError):
        raise SltError(f"the download of {name} is damaged or cut short; try again") from None
