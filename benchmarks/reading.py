"""Time the reading of every format, at one size and at ten times that size.

    python benchmarks/reading.py [--megabytes 1] [FORMAT...]

The files are made up here, in the shape that each recogniser gives them. Speeds are in CPU time.
Time and memory are linear where the last two columns are near 10 or below.
"""

import argparse
import gc
import json
import multiprocessing
import random
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from slt.asr_nbest.registry import READERS, ReadOptions, read

RNG = random.Random(0)
VOCABULARY = ["".join(RNG.choices("etaoinshrdlu", k=RNG.randint(2, 8))) for _ in range(2000)]
LENGTH = 20  # words in an utterance, which takes ten seconds
BEAMS = 10


def words():
    return RNG.choices(VOCABULARY, k=LENGTH)


def timed(n):
    return [(word, 10 * n + i * 0.4, 10 * n + i * 0.4 + 0.3) for i, word in enumerate(words())]


def beams():
    """Texts that differ from the best in two words, with falling scores."""
    best, found = words(), []
    for rank in range(BEAMS):
        other = best.copy()
        for place in RNG.sample(range(LENGTH), 2):
            other[place] = RNG.choice(VOCABULARY)
        found.append((" ".join(other), round(-5 - rank - RNG.random(), 4)))
    return found


def slots():
    """Alternatives with posteriors."""
    shares = [RNG.uniform(0.5, 0.8) for _ in range(LENGTH)]
    return [
        list(zip(RNG.sample(VOCABULARY, 3), (p, (1 - p) * 0.7, (1 - p) * 0.3), strict=True))
        for p in shares
    ]


def arcs():
    return [(i, i + 1, word, p) for i, slot in enumerate(slots()) for word, p in slot]


def pairs(slot):
    return " ".join(f"{word} {p:.6f}" for word, p in slot)


def lines(texts):
    return "".join(f"{text}\n" for text in texts)


def kaldi_lattice(n):
    ids = "_".join(["4567"] * 25)
    rows = (f"{a}\t{b}\t{word}\t{9 * p:.5f},{2e3 * p:.2f},{ids}" for a, b, word, p in arcs())
    return f"utt_{n} \n{lines(rows)}{LENGTH}\n\n"


def kaldi_frames(n):
    rows, free = [], LENGTH + 1
    for a, b, _, p in arcs():
        nodes = [a, *range(free, free + 24), b]
        free += 24
        rows.append(f"{a}\t{nodes[1]}\t4568\t{RNG.randrange(1, 2000)}\t{9 * p:.5f},{2e3 * p:.2f}")
        rows += [f"{nodes[i]}\t{nodes[i + 1]}\t4567\t0" for i in range(1, 25)]
    return f"utt_{n} \n{lines(rows)}{LENGTH}\n\n"


def slf(n):
    links = (
        f"J={j}\tS={a}\tE={b}\tW={word}\tv=1\ta={-2e3 * p:.2f}\tl={-9 * p:.3f}"
        for j, (a, b, word, p) in enumerate(arcs())
    )
    nodes = lines(f"I={i}\tt={0.4 * i:.2f}" for i in range(LENGTH + 1))
    header = f"VERSION=1.0\nUTTERANCE=utt_{n}\nlmscale=14.0\nN={LENGTH + 1} L={3 * LENGTH}\n"
    return header + nodes + lines(links)


def jsonl(n):
    tails, heads, spoken, scores = zip(*arcs(), strict=True)
    record = {"words": spoken, "tails": tails, "heads": heads, "scores": {"asr": scores}}
    return json.dumps(record) + "\n"


def plf(n):
    return repr(tuple(tuple((w, round(p, 8), 1) for w, p in slot) for slot in slots())) + "\n"


def mesh(n):
    rows = lines(f"align {i} {pairs(slot)}" for i, slot in enumerate(slots()))
    return f"name utt_{n}\nnumaligns {LENGTH}\nposterior 1\n{rows}"


def clock(seconds, mark):
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{mark}000"


def cue(n, mark):
    text = " ".join(words()[:12])
    return f"{n + 1}\n{clock(10 * n, mark)} --> {clock(10 * n + 8, mark)}\n{text}.\n\n"


def listed(n, word, start, end, form=lambda seconds: round(seconds, 2), **more):
    """An utterance's text, and its words as JSON objects with these names."""
    spoken = timed(n)
    objects = [{word: w, start: form(s), end: form(e), **more} for w, s, e in spoken]
    return " ".join(w for w, _, _ in spoken), objects


def whisper(n):
    text, spoken = listed(n, "word", "start", "end", probability=0.912345)
    return {"id": n, "start": 10 * n, "end": 10 * n + 8, "text": text, "words": spoken}


def whisper_cpp(n):
    stamps = {"from": clock(10 * n, ","), "to": clock(10 * n + 8, ",")}
    offsets = {"from": 10_000 * n, "to": 10_000 * n + 8000}
    return {"timestamps": stamps, "offsets": offsets, "text": " ".join(words())}


def vosk(n):
    text, spoken = listed(n, "word", "start", "end", conf=0.912345)
    return json.dumps({"result": spoken, "text": text}) + "\n"


def google(n):
    text, spoken = listed(n, "word", "startTime", "endTime", "{:.1f}s".format)
    return {"alternatives": [{"transcript": text, "confidence": 0.9, "words": spoken}]}


def aws(n):
    _, spoken = listed(n, "content", "start_time", "end_time", "{:.2f}".format)
    for item in spoken:
        item["alternatives"] = [{"confidence": "0.98", "content": item.pop("content")}]
        item["type"] = "pronunciation"
    return json.dumps(spoken)[1:-1]


def azure(n):
    best = [{"confidence": 0.9, "lexical": text, "display": text} for text, _ in beams()[:5]]
    times = {"offsetInTicks": n * 10**8, "durationInTicks": 8 * 10**7}
    return {"recognitionStatus": "Success", "channel": 0, **times, "nBest": best}


def ibm(n):
    spoken = [[word, round(start, 2), round(end, 2)] for word, start, end in timed(n)]
    best = {"transcript": " ".join(one[0] for one in spoken), "timestamps": spoken}
    best["word_confidence"] = [[one[0], 0.912] for one in spoken]
    return {"final": True, "alternatives": [best]}


def deepgram(n):
    return json.dumps(listed(n, "word", "start", "end", confidence=0.912345)[1])[1:-1]


def speechmatics(n):
    spoken = [
        {"duration": "0.300", "confidence": "0.980", "name": word, "time": f"{start:.3f}"}
        for word, start, _ in timed(n)
    ]
    return json.dumps(spoken)[1:-1]


def espnet_json(n):
    output = [{"rec_text": text + "<eos>", "score": score} for text, score in beams()]
    return f'"utt_{n}": ' + json.dumps({"output": output})


def espnet(n):
    files = {}
    for rank, (text, score) in enumerate(beams(), 1):
        files[f"{rank}best_recog/text"] = f"utt_{n} {text}\n"
        files[f"{rank}best_recog/score"] = f"utt_{n} tensor({score})\n"
    return files


def kaldi_nbest(n):
    found = [(f"utt_{n}-{rank}", *beam) for rank, beam in enumerate(beams(), 1)]
    return {
        "text": lines(f"{key} {text}" for key, text, _ in found),
        "lm_cost": lines(f"{key} {-score}" for key, _, score in found),
        "ac_cost": lines(f"{key} 18350.19" for key, _, _ in found),
    }


def nemo(n):
    record = {"audio_filepath": f"audio/{n}.wav", "duration": 8, "pred_text": " ".join(words())}
    return json.dumps(record) + "\n"


def srilm_nbest(n):
    found = [beam for _ in range(5) for beam in beams()]
    return {f"utt_{n}": lines(f"{99 * s:.2f} {s} {LENGTH} {text}" for text, s in found)}


def one_file(utterance, before="", between="", after=""):
    def write(folder, size):
        parts, total = [], 0
        while total < size:
            part = utterance(len(parts))
            parts.append(part if isinstance(part, str) else json.dumps(part))
            total += len(parts[-1])
        (folder / "input").write_text(before + between.join(parts) + after)
        (folder / "words.txt").write_text(lines(f"{w} {i}" for i, w in enumerate(VOCABULARY)))
        return folder / "input"

    return write


def in_json(utterance, before, after="]}"):
    return one_file(utterance, before, ",\n", after)


def many_files(utterance):
    def write(folder, size):
        files, total, n = {}, 0, 0
        while total < size:
            for name, text in utterance(n).items():
                files.setdefault(name, []).append(text)
                total += len(text)
            n += 1
        for name, parts in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text("".join(parts))
        return folder

    return write


WRITERS = {
    "text": one_file(lambda n: " ".join(words()) + "\n"),
    "nbest": one_file(lambda n: lines(f"{n} ||| {text} ||| {score}" for text, score in beams())),
    "cn": one_file(lambda n: lines(map(pairs, slots())) + "\n"),
    "plf": one_file(plf),
    "jsonl": one_file(jsonl),
    "kaldi-lattice": one_file(kaldi_lattice),
    "kaldi-lattice, non-compact": one_file(kaldi_frames),
    "kaldi-sausage": one_file(
        lambda n: f"utt_{n} " + " ".join(f"[ {pairs(slot)} ]" for slot in slots()) + "\n"
    ),
    "kaldi-nbest": many_files(kaldi_nbest),
    "kaldi-text": one_file(lambda n: f"utt_{n} {' '.join(words())}\n"),
    "slf": one_file(slf),
    "srilm-mesh": one_file(mesh),
    "srilm-nbest": many_files(srilm_nbest),
    "espnet": many_files(espnet),
    "espnet-json": in_json(espnet_json, '{"utts": {', "}}"),
    "nemo": one_file(nemo),
    "nemo-tsv": one_file(lambda n: lines(f"{text}\t{score}" for text, score in beams())),
    "ctm": one_file(
        lambda n: lines(f"talk_{n // 90} 1 {s:.2f} 0.30 {w} 0.92" for w, s, _ in timed(n % 90))
    ),
    "whisper": in_json(whisper, '{"text": "", "segments": ['),
    "whisper-cpp": in_json(whisper_cpp, '{"transcription": ['),
    "whisper-tsv": one_file(
        lambda n: f"{10_000 * n}\t{10_000 * n + 8000}\t{' '.join(words())}\n", "start\tend\ttext\n"
    ),
    "whisper-console": one_file(lambda n: f"[00:01.000 --> 00:09.000]  {' '.join(words())}\n"),
    "stm": one_file(lambda n: f"talk 1 anna {10 * n}.00 {10 * n + 8}.00 {' '.join(words())}\n"),
    "vosk": one_file(vosk),
    "google": in_json(google, '{"results": ['),
    "aws": in_json(aws, '{"jobName": "a", "results": {"transcripts": [], "items": [', "]}}"),
    "azure": in_json(azure, '{"recognizedPhrases": ['),
    "ibm": in_json(ibm, '{"result_index": 0, "results": ['),
    "deepgram": in_json(
        deepgram,
        '{"results": {"channels": [{"alternatives": [{"transcript": "", "words": [',
        "]}]}]}}",
    ),
    "speechmatics": in_json(speechmatics, '{"format": "1.0", "job": {}, "words": ['),
    "srt": one_file(lambda n: cue(n, ",")),
    "vtt": one_file(lambda n: cue(n, "."), "WEBVTT\n\n"),
    "xml": one_file(
        lambda n: f'<seg id="{n + 1}">{" ".join(words())}</seg>\n',
        '<mteval><srcset setid="a">\n<doc docid="a">\n',
        after="</doc></srcset></mteval>\n",
    ),
    "yaml": one_file(
        lambda n: f"- {{duration: 8.120000, offset: {10 * n}.0, speaker_id: spk.1, wav: a.wav}}\n"
    ),
}


def options_for(name):
    format = name.partition(",")[0]
    return ReadOptions(format, beam_size=BEAMS if format == "nemo-tsv" else None)


def peak_kilobytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def measure(name, small, path):
    """CPU seconds and added kilobytes, once the reader's imports and caches are warm."""
    gc.set_threshold(100_000)  # as the command does
    read(small, options_for(name))
    before, start = peak_kilobytes(), time.process_time()
    read(path, options_for(name))
    return time.process_time() - start, max(1024, peak_kilobytes() - before)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=list(WRITERS))
    parser.add_argument("--megabytes", type=float, default=1.0)
    arguments = parser.parse_args()
    for name in READERS.keys() - WRITERS.keys():
        print(f"{name} is not measured")
    print(f"{'format':28}{'MB/s':>7}{'at 10x':>8}{'time x':>8}{'memory x':>10}")
    context = multiprocessing.get_context("forkserver")  # so that no peak is inherited
    context.set_forkserver_preload(["slt.asr_nbest.registry"])
    for name in arguments.formats:
        with tempfile.TemporaryDirectory() as scratch:
            size, paths, runs = arguments.megabytes * 1e6, [], []
            for times in (0.01, 1, 10):
                (folder := Path(scratch, str(times))).mkdir()
                paths.append(WRITERS[name](folder, times * size))
            for path in paths[1:]:
                with ProcessPoolExecutor(1, context) as pool:
                    runs.append(pool.submit(measure, name, paths[0], path).result())
        (seconds, memory), (longer, more) = runs
        speeds = f"{size / seconds / 1e6:7.1f}{size / longer / 1e5:8.1f}"
        print(f"{name:28}{speeds}{longer / seconds:8.1f}{more / memory:10.1f}", flush=True)


if __name__ == "__main__":
    main()
