"""Quality and speed of the engines that use a network.

python benchmarks/neural.py lectures MODEL [--set tst2015] [--engines phrase neural ...]
python benchmarks/neural.py talks MODEL
python benchmarks/neural.py overhead MODEL

MODEL is an English-German model with a network. All times are CPU seconds on one thread.
"""

import argparse
import os
import re
import time
from pathlib import Path

import sacrebleu

from slt.core.document import Flag
from slt.core.lattice import Lattice
from slt.core.text import bare
from slt.evaluation.resegment import resegment
from slt.lattices.combination import combine
from slt.model.model import Model
from slt.neural.checks import FAULTS, faults
from slt.neural.engine import BEAM
from slt.pipeline import Translator

DATA = Path(os.environ.get("SLT_SHARED") or Path(__file__).parents[2] / "shared") / "data"
RECOGNISERS = ("canary-v2", "owsm4.0-ctc", "whisper")


def lines(path):
    return (DATA / path).read_text(encoding="utf-8").removesuffix("\n").split("\n")


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def alone(network, sentences):
    """CTranslate2 by itself, with the engine's beam. Gives the texts, and its time alone."""
    sources = [network.encode(sentence.split()) for sentence in sentences]
    results, seconds = timed(
        lambda: network.translator.translate_batch(
            sources, beam_size=BEAM, max_batch_size=768, batch_type="tokens"
        )
    )
    return ["".join(one.hypotheses[0]).replace("▁", " ").strip() for one in results], seconds


def opened(model, engine, **options):
    name, _, threshold = engine.partition(":")
    threshold = float(threshold) if threshold else None
    translator = Translator(model, engine=name, threshold=threshold, threads=1, **options)
    translator.translate("the first sentence loads the kernels")
    return translator


def lectures(options):
    written, references = (lines(f"lectures-en-de/{options.set}.{side}") for side in ("en", "de"))
    source = [" ".join(bare(line)) for line in written]
    words = sum(len(line.split()) for line in source)
    for engine in options.engines:
        if engine == "alone":
            closed = [line[:1].upper() + line[1:] + "." for line in source]
            (texts, seconds), flagged = alone(Model(options.model).network(), closed), 0
        else:
            document, seconds = timed(opened(options.model, engine).translate, source)
            texts = [segment.translation for segment in document]
            flagged = sum(not segment.flags.isdisjoint(FAULTS) for segment in document)
        pairs = list(zip(written, texts, strict=True))
        english = [b for a, b in pairs if Flag.UNTRANSLATED in faults(a.split(), b)]
        bleu = sacrebleu.corpus_bleu(texts, [references])
        print(
            f"{engine:10} BLEU {bleu.score:.2f}, length {bleu.ratio:.3f}, {words / seconds:,.0f} "
            f"words/s, {flagged} flagged, {len(english)} with copied words",
            *english[: options.show],
            sep="\n    ",
            flush=True,
        )


def talks(options):
    """Whole talks, scored after cutting the translation into the reference's segments."""
    folder = "talks/acl6060"
    by_segment, references = lines(f"{folder}/segments/ref.de"), []
    for whole in map("".join, map(bare, lines(f"{folder}/talks/ref.de"))):
        keys = ["".join(bare(line)) for line in by_segment]
        start = end = next(
            n for n in range(len(keys)) if whole.startswith("".join(keys[n : n + 4]))
        )
        while end < len(keys) and len("".join(keys[start:end])) < len(whole):
            end += 1
        references.append(by_segment[start:end])
    if sum(map(len, references)) != len(by_segment):
        raise SystemExit("the talks' references do not match the segments'")

    def report(name, texts):
        cut = [x for text, own in zip(texts, references, strict=True) for x in resegment(text, own)]
        bleu = sacrebleu.corpus_bleu(cut, [[line for own in references for line in own]])
        print(f"{name:24} BLEU {bleu.score:.2f}, length {bleu.ratio:.3f}", flush=True)

    def ours(speech):
        return " ".join(segment.translation for segment in translator.stream(speech))

    network = Model(options.model).network()
    translator = opened(options.model, options.engines[0], sentences=True)
    heard = {name: lines(f"{folder}/talks/asr.{name}.en") for name in RECOGNISERS}
    for name, texts in heard.items():
        sentences = [re.split(r"(?<=[.?!])\s+", text.strip()) for text in texts]
        report(f"{name}, alone", [" ".join(alone(network, own)[0]) for own in sentences])
        report(name, [ours([text]) for text in texts])
    systems = zip(*heard.values(), strict=True)
    combined = [combine([[Lattice.from_words(text.split())] for text in own]) for own in systems]
    report("combined", list(map(ours, combined)))


def overhead(options):
    """The pipeline on bare text, against CTranslate2 on the sentences that it makes of that."""
    source = [" ".join(bare(line)) for line in lines(f"lectures-en-de/{options.set}.en")[:400]]
    model = Model(options.model)
    enriched = model.enricher("en").enrich("\n".join(source))
    _, theirs = alone(model.network(), re.split(r"\n|(?<=[.?]) ", enriched))
    _, ours = timed(opened(options.model, "neural").translate, source)
    print(f"CTranslate2 {theirs:.1f} s, pipeline {ours:.1f} s: {ours / theirs - 1:+.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["lectures", "talks", "overhead"])
    parser.add_argument("model")
    parser.add_argument("--set", default="tst2015")
    parser.add_argument(
        "--engines", nargs="+", default=["neural"], help="such as alone or both:0.5"
    )
    parser.add_argument("--show", type=int, default=0, help="lines with copied words to print")
    arguments = parser.parse_args()
    {"lectures": lectures, "talks": talks, "overhead": overhead}[arguments.task](arguments)
