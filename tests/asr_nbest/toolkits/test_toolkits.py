import gzip
import random
from math import exp, log

import pytest

from slt.asr_nbest import source
from slt.asr_nbest.registry import ReadOptions, read
from slt.asr_nbest.toolkits import ctm, kaldi_frames
from slt.core import files
from slt.core.errors import InputError, SltError
from slt.lattices.paths import best_path
from tests.asr_nbest.toolkits.fixtures import ESPNET, FILES, WORDS, best_texts, parse, save
from tests.lattices.oracle import all_paths, check_valid, random_lattices, score_of, sentences

POSTERIORS = {("qué", "tal"): -log(1 + exp(-1)), ("que", "tal"): -1 - log(1 + exp(-1))}


def assert_posteriors(segment):
    check_valid(segment)
    assert sentences(segment) == pytest.approx(POSTERIORS, abs=1e-4)


def spans(segment):
    path = segment.along(best_path(segment))
    return [span for span in zip(path.words, path.starts, path.ends, strict=True) if span[0]]


@pytest.mark.parametrize("format", FILES)
def test_every_format_gives_the_same_posteriors(tmp_path, format):
    recording = parse(tmp_path, FILES[format], beam_size=2 if format == "nemo-tsv" else None)
    assert (recording.format, best_texts(recording)) == (format, ["qué tal"])
    assert recording.notes
    assert recording.segments[0].id == ("0" if format == "nemo-tsv" else "utt_1")
    if format not in ("kaldi-text", "kaldi-nbest"):
        assert_posteriors(recording.segments[0])


@pytest.mark.parametrize("format", FILES)
def test_files_as_people_save_them(tmp_path, monkeypatch, format):
    text, options = FILES[format], {"beam_size": 2 if format == "nemo-tsv" else None}
    clean = parse(tmp_path, text, **options)
    messy = "\ufeff\n" + text.replace("\n", " \r\n").replace("é", "e\u0301") + "\r\n"
    for variant in (messy, text.rstrip(), gzip.compress(text.encode())):
        assert parse(tmp_path, variant, **options) == clean
    for size in (1, 7, 30):
        monkeypatch.setattr(files, "_BLOCK_CHARACTERS", size)
        assert parse(tmp_path, text, format=format, **options) == clean


def test_kaldi_lattice_times_scale_and_keys(tmp_path):
    text = FILES["kaldi-lattice"] + "empty \n\n" + FILES["kaldi-lattice"].replace("utt_1", "17")
    first, empty, last = parse(tmp_path, text, frame_shift=0.03, acoustic_scale=1)
    assert (empty.id, empty.words, last.id) == ("empty", (), "17")
    assert (spans(first), first.end) == ([("qué", 0, 0.06), ("tal", 0.06, 0.06)], 0.15)
    scores = sentences(first)
    assert scores["qué", "tal"] - scores["que", "tal"] == pytest.approx(5.5)


def test_kaldi_frames_are_joined_without_changing_a_path(tmp_path, monkeypatch):
    rng, records = random.Random(0), []
    for lattice in random_lattices(60, words=("1", "2", "7", "0")):
        rows, free = [], lattice.final + 1
        for word, tail, head in zip(lattice.words, lattice.tails, lattice.heads, strict=True):
            inner = list(range(free, free := free + 30 * (head - tail) - 1))
            for i, (a, b) in enumerate(zip([tail, *inner], [*inner, head], strict=True)):
                weight = f" {rng.random():.3f},{rng.random():.3f}" if i < 2 else ""
                rows.append(f"{a} {b} 5 {0 if i else word}{weight}\n")
        records.append(f"u{lattice.id}\n{''.join(rows)}{lattice.final} 1.5,2\n\n")
    text = "".join(records[1:])
    joined = parse(tmp_path, text, format="kaldi-lattice", prune=False).segments
    monkeypatch.setattr(kaldi_frames, "word_arcs", lambda body, end: None)
    plain = parse(tmp_path, text, format="kaldi-lattice", prune=False).segments
    for fast, slow in zip(joined, plain, strict=True):
        check_valid(fast)
        assert (fast.end, len(fast.words) <= len(slow.words) / 10) == (slow.end, True)
        if fast.words:
            assert sentences(fast) == pytest.approx(sentences(slow))
            assert sum(exp(score_of(fast, path)) for path in all_paths(fast)) == pytest.approx(1)


@pytest.mark.parametrize("times", ["0 10 ; 10 50 ; 50 90 ; 90 99", "10 50 ; 50 90"])
def test_sausage_times_for_bins_or_best_words(tmp_path, times):
    save(tmp_path, {"t": f"utt_1 {times}\n"})
    (segment,) = parse(tmp_path, FILES["kaldi-sausage"], times=tmp_path / "t")
    assert spans(segment) == [("qué", 0.1, 0.5), ("tal", 0.5, 0.9)]


def test_kaldi_n_best_finds_the_scale_of_its_ranks(tmp_path):
    costs = {"lm_cost": "u-1 9\nu-2 4\n", "ac_cost": "u-1 10\nu-2 20\n"}
    save(tmp_path, {"text.int": "u-1 1 7\nu-2 2 7\n", "words.txt": WORDS, **costs})
    assert best_texts(read(tmp_path)) == best_texts(read(tmp_path / "text.int")) == ["qué tal"]
    assert_posteriors(read(tmp_path, ReadOptions(acoustic_scale=0.6)).segments[0])
    assert best_texts(read(tmp_path, ReadOptions(acoustic_scale=0.1))) == ["que tal"]


def test_numbered_utterances_are_no_n_best_list(tmp_path):
    recording = parse(tmp_path, "call-1 good day\ncall-2 who is it\ncall-3 me\n")
    assert best_texts(recording) == ["good day", "who is it", "me"]


def test_slf_words_on_nodes_long_names_and_a_base(tmp_path):
    text = (
        'base=10 NODES=4 LINKS=4\nI=0 time=0\ntime=0.5 I=1 WORD="qu\\303\\251"\nI=2 t=0.4 W=que\n'
        "I=3 t=0.9 W=tal v=2\nJ=0 START=0 END=1 language=-1\nJ=1 S=0 E=2 l=-1.434294\n"
        "J=2 S=1 E=3\nE=3 S=2 J=3\n"
    )
    (segment,) = parse(tmp_path, text)
    assert_posteriors(segment)
    assert spans(segment) == [("qué", 0, 0.5), ("tal", 0.5, 0.9)]
    assert len(parse(tmp_path, FILES["slf"] * 3)) == 3


def test_pocketsphinx_times_are_starts(tmp_path):
    text = (
        "# Lattice generated by PocketSphinx\nVERSION=1.0\nstart=3\nend=0\nN=4 L=4\n"
        "I=0 t=0.5 W=tal\nI=1 t=0.1 W=qué\nI=2 t=0.1 W=que\nI=3 t=0 W=!SENT_START\n"
        "J=0 S=1 E=0 a=-90 p=0.731059\nJ=1 S=2 E=0 a=-1 p=0.268941\n"
        "J=2 S=3 E=1 a=-1 p=0.731059\nJ=3 S=3 E=2 a=-1 p=0.268941\n"
    )
    (segment,) = parse(tmp_path, text)
    assert_posteriors(segment)
    assert spans(segment) == [("qué", 0.1, 0.5), ("tal", 0.5, 0.5)]


def test_srilm_bytelogs_and_word_times(tmp_path):
    def timed(*tokens):
        return " ".join(f"{w} ( st: {s} et: {e} g: -1 a: -2 )" for w, s, e in tokens)

    low = -100 - 8 / (1024 * log(1.0001))
    assert_posteriors(parse(tmp_path, f"NBestList1.0\n({low}) que tal\n(-100) qué tal").segments[0])
    best = timed(("qué", 0, 0.4), ("k", 0, 0.1), ("e", 0.1, 0.4), ("tal", 0.5, 0.9))
    other = timed(("que", 0, 0.3), ("-pau-", 0.3, 0.5), ("tal", 0.5, 0.9))
    (segment,) = parse(tmp_path, f"NBestList2.0\n(-100) {best}\n({low}) {other}\n")
    assert_posteriors(segment)
    assert spans(segment) == [("qué", 0, 0.4), ("tal", 0.5, 0.9)]


def test_a_folder_of_utterances(tmp_path):
    packed = gzip.compress(FILES["srilm-nbest"].encode())
    save(tmp_path, {"u10.nbest.gz": packed, "u9.score": FILES["srilm-nbest"], "u11": "", ".x": "x"})
    assert [segment.id for segment in read(tmp_path)] == ["u9", "u10", "u11"]
    with pytest.raises(InputError, match=r"v\.txt.*this is none"):
        read(save(tmp_path, {"v.txt": "some notes"}))


@pytest.mark.parametrize("job", ["", "logdir/output.1/"])
def test_espnet_folders(tmp_path, job):
    recording = read(save(tmp_path, {job + name: text for name, text in ESPNET.items()}))
    assert (recording.format, recording.segments[0].id) == ("espnet", "utt_1")
    assert_posteriors(recording.segments[0])


def test_ctm_channels_pauses_and_segment_comments(tmp_path):
    call = parse(tmp_path, "c A 0.0 0.5 Hello, 0.9\nc A 5.0 0.5 bye 2.8\nc B 2.0 0.5 hi -6.7\n")
    assert best_texts(call) == ["Hello,", "hi", "bye"]
    details = [(s.talk, s.start, s.speakers[0], s.confidences[0]) for s in call]
    assert details == [("c", 0, "A", 0.9), ("c", 2, "B", -6.7), ("c", 5, "A", 2.8)]
    talk = parse(tmp_path, "".join(f"t 1 {i * 0.5 + i // 30 * 2} 0.4 w{i}\n" for i in range(90)))
    assert [len(segment.words) for segment in talk] == [30, 30, 30]
    marked = parse(tmp_path, "# t_1 1.0\nt 1 1.0 0.5 a\nt 1 99 0.5 b\n# t_2 100\n# t_3 101\n")
    assert [(s.id, list(s.words)) for s in marked] == [
        ("t_1", ["a", "b"]),
        ("t_2", []),
        ("t_3", []),
    ]


def test_dense_lattices_are_pruned_with_a_note(tmp_path):
    arcs = "".join(f"0 1 w{i} {i / 10},0,\n" for i in range(1000))
    pruned, whole = (parse(tmp_path, f"u\n{arcs}1\n", prune=prune) for prune in (True, False))
    assert [len(recording.segments[0].words) for recording in (pruned, whole)] == [102, 1001]
    assert ["pruned" in " ".join(recording.notes) for recording in (pruned, whole)] == [True, False]


@pytest.mark.parametrize(
    ("language", "expected"),
    [("en-GB", "well yes."), ("de", "Um, well yes."), (None, "Um, well yes.")],
)
def test_fillers(tmp_path, language, expected):
    text = "Um, well yes, uh.\nhmm\n"
    assert best_texts(parse(tmp_path, text)) == text.splitlines()
    recording = parse(tmp_path, text, remove_fillers=True, language=language)
    assert best_texts(recording) == [expected, ""]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("u\n0 1 1 1,1,\n1 0 2 1,1,\n1\n", "cyclic"),
        ("u\n0 1 5 1 1.5,1\n1\n2 3 5 0\n3 2 5 0\n", "cyclic"),
        ("u\n0 1 1 1,1,\n2 3 2 1,1,\n3\n", "disconnected"),
        ("u\n0 1 1 1,1,\n1 2 2 1,1\n2\n", "line 3: expected `from to"),
        ("u\n0 1 33 1,1,\n1\n", "'33' is not in"),
        (FILES["slf"].replace("S=2 E=3", "S=2 E=1"), "cyclic"),
        (FILES["slf"].replace("S=1 E=2", "S=0 E=1"), "disconnected"),
        (FILES["slf"].rpartition("J=")[0], "promises 4 links"),
        (FILES["slf"].replace("l=-1.5", "l=-1,5"), "not a number"),
        (FILES["kaldi-sausage"][:-4], "cut short"),
        (FILES["srilm-mesh"].rpartition("align")[0], "cut short"),
        (FILES["ctm"].replace("<ALT_END>", "<ALT>"), "no <ALT_END>"),
        (FILES["nemo-tsv"], "--asr-beam-size"),
        ('{"audio_filepath": "a.wav", "text": "the reference"}', "no pred_text"),
        (gzip.compress(b"u \xd6\xfd\xb2\x7e\x06\0\0\0vector", mtime=0), "lattice-copy"),
        ('{"name": "x"}', "JSON of no kind"),
        ('[\n {"name": "x"}\n]', "JSON of no kind"),
        ('["a", "b"]', "JSON of no kind"),
        ('<?xml version="1.0"?>\n<a/>', "XML"),
        ("<notes>\n<note>a</note>\n</notes>\n", "XML"),
        ("// exported\n" + FILES["nemo"], "JSON under a comment"),
        (WORDS, "symbol table"),
    ],
)
def test_faults_are_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        parse(tmp_path, text)


def test_missing_symbols_and_senseless_options(tmp_path):
    with pytest.raises(InputError, match="--words"):
        read(save(tmp_path, {"lat": FILES["kaldi-lattice"]}) / "lat")
    with pytest.raises(SltError, match="above 0"):
        parse(tmp_path, "", acoustic_scale=float("nan"))


@pytest.mark.parametrize("format", FILES)
def test_segments_past_the_limit_are_refused(tmp_path, monkeypatch, format):
    monkeypatch.setattr(source, "MAX_ARCS", 1)
    monkeypatch.setattr(ctm, "MAX_LINES", 1)
    with pytest.raises(InputError, match="limit of 1 words"):
        parse(tmp_path, FILES[format], format=format, beam_size=1 if "tsv" in format else None)


def test_only_files_held_whole_have_a_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "MAX_CHARACTERS", 100)
    with pytest.raises(InputError, match="limit"):
        parse(tmp_path, gzip.compress(FILES["espnet-json"].encode()))
    assert len(parse(tmp_path, FILES["nemo"] * 10)) == 10
