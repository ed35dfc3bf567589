"""Compare rule extraction with Moses's `extract-rules` and `extract-ghkm`, and time both.

    python benchmarks/rules.py MOSES/bin corpus.en corpus.de corpus.links --trees corpus.de.conllu

The text is tokenised, and the trees are of its target lines, in order. Nothing is pruned. The rules
must be the same, and so must the two phrase probabilities that Moses's counts give. slt's time is
for a finished grammar. Moses's is for extracting and sorting: its scoring would come on top.
"""

import argparse
import math
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from itertools import islice, repeat
from pathlib import Path

import numpy as np

from slt.core.arrays import Ragged
from slt.core.executor import Executor
from slt.core.files import read_lines
from slt.core.tree_fitting import fit_tree
from slt.core.vocabulary import Vocabulary
from slt.phrases.rules.ghkm import extract_ghkm
from slt.phrases.rules.hierarchical import extract_hierarchical
from slt.phrases.rules.moses_writing import write_rule_table
from slt.phrases.rules.settings import HierarchicalSettings, SyntaxSettings
from slt.training.trees import read_trees

PLAIN = {"prune": False, "good_turing": False}
TOLERANCE = 1e-3  # Moses writes its counts with six digits.


def escaped(word):
    return re.sub(r"""[][<>|&"'%]""", lambda mark: f"%{ord(mark[0]):x}", word)


def escaped_tree(tree):
    children = tuple(map(escaped_tree, tree.children))
    return tree._replace(label=escaped(tree.label), word=escaped(tree.word), children=children)


def xml(tree):
    return f'<tree label="{tree.label}"> {tree.word or " ".join(map(xml, tree.children))} </tree>'


def read_pairs(options):
    """Each pair's source words, target words, links as text, and tree or None."""
    trees = read_trees(options.trees) if options.trees else repeat(None)
    files = map(read_lines, (options.source, options.target, options.links))
    for source, target, links, tree in islice(zip(*files, trees, strict=False), options.pairs):
        tree = tree and fit_tree(tree, target.split())
        sides = [list(map(escaped, line.split())) for line in (source, target)]
        yield *sides, links, tree and escaped_tree(tree)


def encoded(pairs):
    source, target = Vocabulary(), Vocabulary()
    links = [re.findall(r"(\d+)-(\d+)", pair[2]) for pair in pairs]
    return (
        source.add_sentences([pair[0] for pair in pairs]),
        target.add_sentences([pair[1] for pair in pairs]),
        Ragged.from_rows(
            [sorted(int(s) << 16 | int(t) for s, t in own) for own in links], np.uint32
        ),
        source,
        target,
    )


def hierarchical(pairs):
    return partial(extract_hierarchical, *encoded(pairs), HierarchicalSettings(**PLAIN))


def ghkm(pairs):
    settings = SyntaxSettings(phrase_length=0, **PLAIN)
    return partial(extract_ghkm, *encoded(pairs), [pair[3] for pair in pairs], settings)


def run(command, folder, given=None):
    """A command's output and CPU seconds."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    environment = os.environ | {"LC_ALL": "C"}
    done = subprocess.run(
        command, cwd=folder, env=environment, input=given, capture_output=True, check=True
    )
    return done.stdout, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def rule_of(source, target, links):
    symbols = source.split()
    gaps = [link for link in links.split() if symbols[int(link.split("-")[0])].startswith("[")]
    return source.strip(), target.strip(), *sorted(gaps)


def moses_rules(path):
    """Each rule's inverse and direct probability."""
    counts, sources, targets = Counter(), Counter(), Counter()
    for line in read_lines(path):
        source, target, links, count, *_ = line.split("|||")
        rule = rule_of(source, target, links)
        for totals, key in ((counts, rule), (sources, rule[0]), (targets, rule[1])):
            totals[key] += float(count)
    return {rule: (n / targets[rule[1]], n / sources[rule[0]]) for rule, n in counts.items()}


def our_rules(grammar, path):
    write_rule_table(grammar, path)
    fields = (line.split("|||") for line in read_lines(path))
    return {rule_of(f[0], f[1], f[3]): tuple(map(float, f[2].split()[0:3:2])) for f in fields}


def compare(method, pairs, targets, command, folder):
    """Print a line, and say whether the grammars agree. `targets` is Moses's target file."""
    (folder / "source").write_text("".join(" ".join(pair[0]) + "\n" for pair in pairs), "utf-8")
    (folder / "links").write_text("".join(pair[2] + "\n" for pair in pairs), "utf-8")
    (folder / "target").write_bytes(targets)
    _, extracting = run([command[0], "target", "source", "links", "rules", *command[1:]], folder)
    sorting = sum(run(["sort", name, "-o", name], folder)[1] for name in ("rules", "rules.inv"))
    method(pairs[:5])(Executor(1), folder)  # loads the kernels
    extract, start = method(pairs), time.process_time()
    grammar = extract(Executor(1), folder)
    seconds = time.process_time() - start

    theirs, ours = moses_rules(folder / "rules"), our_rules(grammar, folder / "ours")
    both = ours.keys() & theirs.keys()
    error = max(
        abs(math.log(one / other))
        for rule in both
        for one, other in zip(ours[rule], theirs[rule], strict=True)
    )
    print(
        f"{command[0].name}: {len(pairs):,} pairs; {len(both):,} rules in both, "
        f"{len(ours) - len(both):,} only in slt, {len(theirs) - len(both):,} only in Moses; "
        f"log probabilities within {error:.1e}\n"
        f"  CPU seconds: slt {seconds:.2f}, Moses {extracting:.2f} and {sorting:.2f} to sort; "
        f"slt is {(extracting + sorting) / seconds:.1f} times as fast"
    )
    for rule in sorted(ours.keys() ^ theirs.keys(), key=lambda rule: len(str(rule)))[:5]:
        print("  only in", "slt:" if rule in ours else "Moses:", rule)
    return ours.keys() == theirs.keys() and error < TOLERANCE


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("moses", "source", "target", "links"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--trees", type=Path)
    parser.add_argument("--pairs", type=int, help="use only so many")
    options = parser.parse_args()
    pairs, moses = list(read_pairs(options)), options.moses.resolve()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        text = "".join(" ".join(pair[1]) + "\n" for pair in pairs).encode()
        agreed = compare(hierarchical, pairs, text, [moses / "extract-rules"], folder)
        if options.trees:
            pairs = [pair for pair in pairs if pair[3]]
            trees = "".join(xml(pair[3]) + "\n" for pair in pairs).encode()
            trees, _ = run([moses / "relax-parse", "--RightBinarize"], folder, trees)
            limits = ["--MaxRuleDepth", "7", "--MaxNodes", "100", "--MaxRuleSize", "7"]
            agreed &= compare(ghkm, pairs, trees, [moses / "extract-ghkm", *limits], folder)
    sys.exit(not agreed)


if __name__ == "__main__":
    main()
