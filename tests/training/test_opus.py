import io
import json
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

import pytest

from slt.core.errors import SltError
from slt.training.opus import fetch_corpus

pytest.importorskip("opustools")


class Opus(BaseHTTPRequestHandler):
    """Answers as opustools expects OPUS to. It has one corpus, Talks, in German and English."""

    def do_GET(self):
        server, query = self.server, dict(parse_qsl(urlsplit(self.path).query))
        server.requests.append(query)
        entry = {
            "url": f"{server.address}/OPUS-Talks/v1/moses/de-en.txt.zip",
            "source": "de",
            "target": "en",
            "version": "v1",
            "size": 1,
            "id": 1,
            **dict.fromkeys(["documents", "alignment_pairs", "source_tokens", "target_tokens"], 1),
        }
        listing = {"corpora": [entry] if query.get("corpus") == "Talks" else []}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(listing).encode() if query else server.archive)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for name, text in (
            ("README", "-"),
            ("Talks.de-en.de", "Hund\n"),
            ("Talks.de-en.en", "dog\n"),
        ):
            zipped.writestr(name, text)
    with HTTPServer(("127.0.0.1", 0), Opus) as server:
        server.address = f"http://127.0.0.1:{server.server_port}"
        server.requests, server.archive = [], archive.getvalue()
        monkeypatch.setenv("SLT_OPUS_API", f"{server.address}/opusapi")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("slt.training.opus.cache_folder", lambda: tmp_path)
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_corpus_is_fetched_once_for_both_directions(server):
    corpus = fetch_corpus("Talks", "en", "de")
    assert (list(corpus.source.lines()), list(corpus.target.lines())) == (["dog"], ["Hund"])
    assert list(fetch_corpus("Talks", "de", "en").source.lines()) == ["Hund"]
    query = {"source": "en", "target": "de", "corpus": "Talks"}
    assert server.requests == [query | {"version": "latest", "preprocessing": "moses"}, {}]


def test_a_broken_download_is_not_kept(server, tmp_path):
    whole, server.archive = server.archive, server.archive[:100]
    with pytest.raises(SltError, match="cut short"):
        fetch_corpus("Talks", "en", "de")
    assert not any(path.is_file() for path in tmp_path.rglob("*"))
    server.archive = whole
    assert list(fetch_corpus("Talks", "en", "de").source.lines()) == ["dog"]


@pytest.mark.parametrize(("name", "message"), [("Walks", "no corpus Walks"), ("a/b", "the name")])
def test_a_wrong_name_is_explained(server, name, message):
    with pytest.raises(SltError, match=message):
        fetch_corpus(name, "en", "de")
