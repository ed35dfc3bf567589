"""Times the chart search beside Moses's two chart decoders, on one grammar at equal model scores.

python benchmarks/chart.py MOSES_BIN MODEL [--input FILE] [--lines N] [--pop N...]

MODEL is a hierarchical English model with one language model, over words.
"""

import argparse
import math
import os
import resource
import subprocess
import tempfile
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from slt.core.executor import batched
from slt.core.files import read_lines
from slt.core.lattice import Lattice
from slt.core.text import bare
from slt.decoder.beam import DEFAULT_SIZE
from slt.decoder.chart.system import GLUE
from slt.lm.arpa import write_arpa
from slt.model.model import Model
from slt.phrases.rules.grammar import UNLABELLED, gap_word
from slt.phrases.rules.moses_writing import write_rule_table
from slt.phrases.table import PhraseTable
from slt.phrases.trie import ROOT

SHARED = Path(os.environ.get("SLT_SHARED") or Path(__file__).parents[2] / "shared")
TOLERANCE = 0.001
REPEATS = 3
SIZES = sorted({round(2 ** (step / 4)) for step in range(4, 45)})

GLUE_RULES = f"""\
<s> [X] ||| <s> [S] ||| 1 ||| 0-0 ||| 0
[X][S] </s> [X] ||| [X][S] </s> [S] ||| 1 ||| 0-0 1-1 ||| 0
[X][S] [X][X] [X] ||| [X][S] [X][X] [S] ||| {math.e} ||| 0-0 1-1 ||| 0
"""
CONFIGURATION = """\
[input-factors]
0
[search-algorithm]
3
[inputtype]
3
[mapping]
0 T 0
1 T 1
[non-terminals]
X
[max-chart-span]
{system.span_limit}
1000
[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
{table} name=Rules num-features={n_scores} table-limit={system.rule_limit} {factors}
PhraseDictionaryMemory name=Glue num-features=1 path={folder}/glue {factors}
KENLM name=LM factor=0 path={folder}/lm.bin order={order}
[weight]
UnknownWordPenalty0= {unknown_words}
WordPenalty0= {word_penalty}
PhrasePenalty0= {phrase_penalty}
Rules= {scores}
Glue= {glue}
LM= {lm}
"""


def matching_rows(table, sentences):
    """The rows whose source side fits somewhere in a sentence."""
    trie, gap = table.trie, table.source_vocabulary.ids[gap_word(UNLABELLED)]

    @cache
    def child(node, word):
        first, end = trie.children[node : node + 2].tolist()
        at = first + int(trie.words[first:end].searchsorted(word))
        return at if at < end and trie.words[at] == word else None

    matched = np.zeros(len(trie.words), bool)
    for sentence in sentences:
        ending, open_gaps = set(), set()
        for word in table.source_vocabulary.encode(sentence).tolist():
            before = {ROOT} | ending | open_gaps
            open_gaps |= {child(node, gap) for node in before} - {None}
            ending = {child(node, word) for node in before} - {None}
            matched[list(ending | open_gaps)] = True
    return np.flatnonzero(np.repeat(matched, np.diff(trie.rows)))


def filtered(system, sentences):
    old, kept = system.table, matching_rows(system.table, sentences)
    rows = old.rows._replace(
        targets=old.rows.targets.take(kept),
        scores=old.rows.scores[kept],
        alignment_of=old.rows.alignment_of[kept],
    )
    vocabularies = old.source_vocabulary, old.target_vocabulary
    table = PhraseTable.build(*vocabularies, old.score_names, old.sources(kept), rows)
    models = [model.for_table(table) for model in system.language_models]
    return replace(system, table=table, heads=system.heads[kept], language_models=models)


def export(system, programs, folder):
    """Write `moses.ini` and `moses2.ini`, each with the decoder's fastest table and model."""
    (model,), weights, names = system.language_models, system.weights, system.table.score_names
    write_rule_table(system.grammar, folder / "rules")
    write_arpa(model.ngrams, folder / "lm.arpa")
    (folder / "glue").write_text(GLUE_RULES)
    probing = f"--scfg --log-prob --num-scores {len(names)} --input-pt rules --output-dir probing"
    for program, options in (("build_binary", "lm.arpa lm.bin"), ("CreateProbingPT2", probing)):
        command = [programs.resolve() / program, *options.split()]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    settings = weights | {
        "scores": " ".join(str(weights[name]) for name in names),
        "glue": weights[GLUE] - weights["phrase_penalty"],  # Moses counts glue rules as phrases.
        "lm": weights[model.name],
        "n_scores": len(names),
        "order": model.ngrams.order,
        "factors": "input-factor=0 output-factor=0",
    }
    for program, table in (
        ("moses", f"PhraseDictionaryMemory path={folder}/rules"),
        ("moses2", f"ProbingPT path={folder}/probing"),
    ):
        text = CONFIGURATION.format(system=system, folder=folder, table=table, **settings)
        (folder / f"{program}.ini").write_text(text)


def moses(program, folder, sentences, pop):
    """The CPU seconds of a run, and each sentence's score."""
    options = f"-threads 1 -v 0 -cube-pruning-pop-limit {pop} -output-hypo-score true"
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(
        [program, "-f", folder / f"{program.name}.ini", *options.split()],
        input="".join(" ".join(words) + "\n" for words in sentences).encode(),
        check=True,
        capture_output=True,
    ).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, np.array([float(line.split()[0]) for line in output.splitlines()])


def ours(system, sentences, size):
    """The same, from a new engine that has no rule weighted yet."""
    start, engine = time.process_time(), system.engine(size)
    batches = batched(map(Lattice.from_words, sentences), 128)
    scores = np.concatenate([engine.decode(batch).scores for batch in batches])
    return time.process_time() - start, scores


def compare(system, sentences, programs, folder, runs):
    """`runs` are pairs of a decoder's name and a pop limit."""
    ours(system, sentences[:1], 1)  # loads the kernels
    means = cache(lambda size: ours(system, sentences, size)[1].mean())
    start_up = cache(lambda name: min(moses(programs / name, folder, [], 1)[0] for _ in range(2)))
    # To Moses, `<s>` and `</s>` are words, and each comes with a rule.
    offset = 2 * (system.weights["phrase_penalty"] - system.weights["word_penalty"])
    for name, pop in runs:
        seconds, scores = moses(programs / name, folder, sentences, pop)
        seconds, scores = seconds - start_up(name), scores - offset
        print(f"{name}, pop limit {pop}: {scores.mean():.4f} in {seconds:.2f} s", flush=True)
        equal = next((size for size in SIZES if means(size) >= scores.mean() - TOLERANCE), None)
        for size in filter(None, dict.fromkeys((equal, DEFAULT_SIZE))):
            spent = min(ours(system, sentences, size)[0] for _ in range(REPEATS))
            gains = ours(system, sentences, size)[1] - scores
            print(
                f"  slt, beam {size}: {means(size):.4f} in {spent:.3f} s, "
                f"{seconds / spent:.1f} times; {(gains > TOLERANCE).sum()} sentences better, "
                f"{(gains < -TOLERANCE).sum()} worse"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder that holds moses and moses2")
    parser.add_argument("model", type=Path)
    parser.add_argument("--input", type=Path, default=SHARED / "data/lectures-en-de/tst2010.en")
    parser.add_argument("--lines", type=int, default=300)
    parser.add_argument("--pop", type=int, nargs="+", default=[100, 400])
    arguments = parser.parse_args()
    sentences = list(filter(None, map(bare, read_lines(arguments.input))))[: arguments.lines]
    system = filtered(Model(arguments.model).translation.system, sentences)
    print(f"{sum(map(len, sentences)):,} words, {len(system.table):,} rules")
    with tempfile.TemporaryDirectory() as scratch:
        export(system, arguments.programs, Path(scratch))
        runs = [(name, pop) for pop in arguments.pop for name in ("moses", "moses2")]
        compare(system, sentences, arguments.programs, Path(scratch), runs)


if __name__ == "__main__":
    main()
