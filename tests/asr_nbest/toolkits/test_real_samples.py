import json

import pytest
from rapidfuzz.distance import Levenshtein

from slt.asr_nbest.registry import read
from slt.lattices.paths import n_best
from tests.asr_nbest.toolkits.fixtures import best_texts
from tests.lattices.oracle import check_valid, words_of


@pytest.fixture
def samples(shared):
    return shared / "data/formats"


def keyed(path):
    return {row[0]: row[1:] for row in map(str.split, path.read_text().splitlines())}


def best_by_id(path):
    recording = read(path)
    return {s.id: text.split() for s, text in zip(recording, best_texts(recording), strict=True)}


def test_the_sausage_gives_its_own_best(samples):
    folder = samples / "kaldi-sausage"
    word = {ids[0]: word for word, ids in keyed(folder / "words.txt").items()}
    stated = {key: [word[id] for id in ids] for key, ids in keyed(folder / "mbr-best.int").items()}
    assert best_by_id(folder / "1.sau") == stated
    assert read(folder / "1.sau").segments[1].end == pytest.approx(1.659, abs=1e-3)


@pytest.mark.parametrize(
    "name",
    ["kaldi-nbest", "kaldi-nbest/text", "kaldi-nbest/text.int", "kaldi-lattice/lecture/lat.txt"],
)
def test_kaldi_gives_its_first_rank(samples, name):
    ranks = keyed(samples / "kaldi-nbest/text")
    assert best_by_id(samples / name) == {k[:-2]: v for k, v in ranks.items() if k.endswith("-1")}


def test_htk_and_kaldi_agree_on_one_graph(samples):
    paths = samples / "htk-slf/words-on-links.theanolm.slf", samples / "kaldi-lattice/theanolm"
    assert [best_texts(read(path)) for path in paths] == [["it didn't elaborate"]] * 2
    for segment in read(samples / "htk-slf"):
        check_valid(segment)


def test_nemo_ctm_and_espnet(samples):
    manifest = samples / "nemo/manifest-with-pred_text.json"
    stated = [json.loads(line)["pred_text"].split() for line in manifest.read_text().splitlines()]
    assert [text.split() for text in best_texts(read(manifest))] == stated
    ctm = samples / "ctm/kaldi-conf.ctm"
    assert " ".join(best_texts(read(ctm))).split() == ctm.read_text().split()[4::6]
    espnet = samples / "espnet/espnet2"
    assert best_by_id(espnet) == keyed(espnet / "1best_recog/text")


def test_error_rates_of_librispeech(shared):
    folder = shared / "data/talks/librispeech-10best"
    references, stated = keyed(folder / "ref.text"), keyed(folder / "1best_recog/text")
    best = oracle = 0
    for segment in read(folder):
        paths = [list(words_of(segment, path)) for path in n_best(segment, 10)]
        assert paths[0] == stated[segment.id]
        errors = [Levenshtein.distance(path, references[segment.id]) for path in paths]
        best, oracle = best + errors[0], oracle + min(errors)
    words = sum(map(len, references.values()))
    assert (round(100 * best / words, 1), round(100 * oracle / words, 1)) == (16.8, 13.0)
