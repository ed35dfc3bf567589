"""The same bytes from threads and from worker processes. The cluster is local to these tests."""

import os
import random
import signal
import socket
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from slt import SltError, Translator
from slt.core.cluster import Cluster, _packed
from slt.core.document import Flag
from slt.core.lattice import Lattice
from slt.decoder.engine import PhraseDecoder
from slt.export.registry import WRITERS
from slt.model import passport
from slt.model.coverage import tally

distributed = pytest.importorskip("distributed")


def lines(count):
    words = ["la", "casa", "es", "grande", "roja", "está", "en", "Madrid", "Zyx", "25"]
    chance = random.Random(0)
    return [" ".join(chance.choices(words, k=chance.randrange(8))) for _ in range(count)]


def test_the_output_is_that_of_threads(slt, cluster, tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.txt").write_text("\n".join(lines(600)), "utf-8")
    Path("terms.tsv").write_text("casa roja\tRed House\n", "utf-8")
    command = ["translate", "in.txt", "-m", os.path.relpath(tiny_model), "--k-best", "2"]
    command += ["--glossary", "terms.tsv", "--output-format", "jsonl", "--weights", "lm=0.4"]
    one = slt(*command, "--threads", 1)
    assert one[0] == 0 and "Red House" in one[1]
    assert slt(*command, "--threads", 2) == one
    for _ in range(2):
        assert slt(*command, "--scheduler", cluster.scheduler_address) == one
    with distributed.Client(cluster, set_as_default=False) as client:
        openings = client.run(lambda: passport._opened.cache_info().misses)
    assert max(openings.values()) == 1


def test_a_killed_worker_changes_nothing(cluster, tiny_model):
    text = lines(4000)
    with distributed.Client(cluster, set_as_default=False) as client:
        client.wait_for_workers(2)
        victim = min(client.run(os.getpid).values())
    found = []
    for segment in Translator(tiny_model, scheduler=cluster.scheduler_address).stream(text):
        found.append(segment)
        if len(found) == len(text) // 2:
            os.kill(victim, signal.SIGKILL)
    assert found == Translator(tiny_model, threads=1).translate(text).segments


@pytest.mark.parametrize("remote", [False, True])
def test_a_failed_segment_spares_its_batch(cluster, tiny_model, caplog, remote):
    bad = Lattice.from_words(["la", "casa"], scores={"asr": [-1e308, -1e308]}, id="u2")
    translator = Translator(tiny_model, scheduler=cluster.scheduler_address if remote else None)
    document = translator.translate(["la casa es grande", bad, "la casa es grande"])
    assert document.text == "The house is big.\n\nThe house is big."
    assert [Flag.FAILED in segment.flags for segment in document] == [False, True, False]
    assert (translator.failed, document.segments[1].source_text) == (1, "la casa")
    assert "id 'u2' could not be translated: scores overflow" in caplog.text


def test_a_failed_segment_keeps_its_line_and_sets_the_status(
    slt, tiny_model, tmp_path, monkeypatch
):
    decode = PhraseDecoder.decode

    def faulty(self, lattices, *rest):
        if any("roja" in lattice.words for lattice in lattices):
            raise MemoryError
        return decode(self, lattices, *rest)

    monkeypatch.setattr(PhraseDecoder, "decode", faulty)
    (tmp_path / "in.txt").write_text("la casa es grande\nla casa roja\nla casa es grande\n")
    status, _, notes = slt("translate", tmp_path / "in.txt", "-m", tiny_model, "-o", tmp_path / "o")
    assert (tmp_path / "o").read_text() == "The house is big.\n\nThe house is big.\n"
    assert status == 1 and "id '1' could not" in notes and "1 of the segments failed" in notes
    cues = (f"00:0{n}.000 --> 00:0{n}.900\nLa casa {w}.\n" for n, w in ((1, "es"), (4, "roja")))
    (tmp_path / "in.vtt").write_text("\n".join(["WEBVTT\n", *cues]))
    for format in WRITERS:
        options = "-m", tiny_model, "--segments", "--output-format", format
        status, out, notes = slt("translate", tmp_path / "in.vtt", *options)
        assert status == 1 and "house" in out and "1 of the segments failed" in notes


def test_unknown_words_are_counted_in_bounded_memory():
    counts = Counter()
    for number in range(250_000):
        tally(counts, ["often", str(number)])
    assert len(counts) <= 100_000 and counts["often"] == 250_000


def test_a_mapped_array_travels_as_its_place(cluster, tmp_path):
    np.save(tmp_path / "a.npy", np.arange(100_000).reshape(-1, 2))
    rows = np.load(tmp_path / "a.npy", mmap_mode="r")[1000:]
    assert len(_packed(rows.item)) < 1000
    assert list(Cluster(cluster.scheduler_address).spread(rows.item, [0, 3])) == [2000, 2003]


def test_an_absent_scheduler_is_named(monkeypatch):
    monkeypatch.setattr("slt.core.cluster._CONNECTING_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # Held, but not listening.
        with pytest.raises(SltError, match="no Dask scheduler answers at tcp://127"):
            Cluster(f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    with pytest.raises(SltError, match="is empty"):
        Cluster("")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(SltError, match="needs the `cluster` extra"):
        Cluster("")
