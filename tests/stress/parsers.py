"""For each parser: sound files, and a function that reads and checks what a folder holds."""

import json
from contextlib import suppress
from functools import partial
from math import isfinite

import numpy as np

from slt.alignment.text import read_alignment
from slt.asr_nbest.registry import READERS, ReadOptions, read
from slt.campaign.recipe import load_recipe as load_campaign
from slt.core.errors import InputError
from slt.decoder.order.written_rules import WrittenRules
from slt.evaluation.reading import read_texts
from slt.lm.arpa import read_arpa
from slt.model.combining import read_weights
from slt.model.glossary import Glossary
from slt.model.moses_import import import_moses
from slt.training.annotations import read_annotated
from slt.training.corrections import read_pairs
from slt.training.recipes import load_recipe
from slt.training.trees import read_trees
from tests.asr_nbest.test_registry import SAMPLES
from tests.asr_nbest.toolkits.fixtures import ESPNET, FILES, WORDS
from tests.asr_nbest.transcripts.fixtures import FIXTURES
from tests.lattices.oracle import check_valid
from tests.model.test_moses_import import INI

PENN = "(ROOT (S (NP-SBJ (PRP We))\n  (VP (VBD won)) (. .)))\n(())\n"
CONLLU = (
    "# text = am\n1-2\tam\t_\t_\t_\t_\t_\t_\t_\t_\n1\tan\t_\tADP\t_\t_\t2\tcase\t_\t_\n"
    "2\tdem\t_\tDET\t_\t_\t0\troot\t_\t_\n\n1\tja\tja\tPART\t_\t_\t0\troot\t_\t_\n"
)
RECOGNISED = {
    **SAMPLES,
    **FILES,
    **{
        name: content if isinstance(content, str) else json.dumps(content, indent=1)
        for name, (content, _) in FIXTURES.items()
    },
    "penn": PENN,
    "conllu": CONLLU,
    "stm": "a 1 anna 0.5 2.0 <o,f0> so { um / @ } yes\na 1 ben 2.0 3.5 no\n",
    "jsonl": '{"id": "a", "start": 0.5, "end": 2, "words": ["a", "b"], "tails": [0, 0], '
    '"heads": [1, 1], "scores": {"asr": [0, -1]}, "starts": [0.5, 0.5], "ends": [2, null]}',
}
ARPA = (
    "\\data\\\nngram 1=5\nngram 2=3\nngram 3=1\n\n\\1-grams:\n-3\t<unk>\t0\n-99\t<s>\t-0.3\n"
    "-1\t</s>\t0\n-2\tja\t-0.2\n-2\tnein\t-0.1\n\n\\2-grams:\n-0.5\t<s> ja\t-0.1\n"
    "-0.7\tja nein\t0\n-0.2\tnein </s>\n\n\\3-grams:\n-0.1\t<s> ja nein\n\n\\end\\\n"
)
MOSES = {
    "moses.ini": '# slt source: {"cased": true, "punctuated": true, "escaped": false, '
    '"escapes_added": true}\n'
    + INI.replace(
        "[weight]",
        "LexicalReordering name=R type=wbe-msd-bidirectional-fe-allff path=reordering\n"
        "[weight]\nR= 0.3 0.3 0.3 0.3 0.3 0.3",
    ),
    "table": "yes ||| ja ||| 0.5 0.5 0.5 0.5 ||| 0-0\n&amp; ||| und ||| 1 1 1 1 ||| 0-0\n"
    "yes no ||| ja nein ||| 0.1 1e-05 1 0.5 ||| 0-0 1-1 ||| 2 2 1 ||| |||\n",
    "reordering": "yes ||| ja ||| 0.6 0.2 0.2 0.6 0.2 0.2\n",
    "lm.arpa": ARPA,
}
TMX = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4"><body>\n<tu>\n'
    '<tuv xml:lang="en-GB"><seg>A <ph>&lt;b&gt;</ph>wave</seg></tuv>\n'
    '<tuv xml:lang="de"><seg>Eine Welle</seg></tuv>\n</tu>\n</body></tmx>\n'
)
RULES = (
    '# Verbs\nverb = V*|AUX/head"ist"\ndissolve VP in S\nmove one verb after /SB in S with NP\n'
    "move PTK* last in * without KOUS\n"
)
RECIPE = 'base = "fast"\nlm_order = 4\nlm_prune = [0, 1]\nmax_ratio = 2.5\nalign_on = "stems"\n'
CAMPAIGN = (
    'output = "out"\nmetrics = ["bleu"]\n[systems.a]\nmodel = "."\nweights = { lm = 0.5 }\n'
    '[sets.calls]\nreferences = "ref.en"\n[sets.calls.inputs]\n'
    'best = { from = "all", nbest = 1 }\nall = "ref.en"\n[plot]\nasr_weights = [0.1, 5]\n'
    '[submission]\nparticipant = "lab"\nprimary = { system = "a", input = "all" }\n'
)
TRANSLATED = '{"id": "0", "start": 0.5, "end": 2.0, "source": "yes", "translation": "Ja."}\n' * 2


def check_recognised(path, format=None):
    with suppress(InputError):
        _check_segments(path, None)
    if format:
        _check_segments(path, format)


def _check_segments(path, format):
    for segment in read(path, ReadOptions(format, beam_size=2, remove_fillers=True)):
        check_valid(segment)
        assert all(isfinite(score) for one in segment.scores.values() for score in one)
        assert all(time is None or isfinite(time) for time in (segment.start, segment.end))
        " ".join([segment.id, *segment.words]).encode()  # They can be written.


def _check_arpa(path):
    for ngrams in read_arpa(path).ngrams():
        assert np.isfinite(ngrams.log_probs).all() and np.isfinite(ngrams.backoffs).all()


def _check_moses(folder):
    model = import_moses(folder / "moses.ini", "en", "de")
    table = model.system.table
    assert np.isfinite(table.rows.scores).all()
    assert table.rows.targets.values.max(initial=-1) < len(table.target_vocabulary)
    model.store()


def _one(name, text, reader):
    return {name: text}, lambda folder: reader(folder / name)


def _recogniser(format):
    if format == "espnet":
        return ESPNET, partial(check_recognised, format=format)
    files, reader = _one("input", RECOGNISED[format], partial(check_recognised, format=format))
    return files | ({"words.txt": WORDS} if format.startswith("kaldi-") else {}), reader


def _glossary(path):
    Glossary.read(path, ("en", "de"))


def _annotated(path):
    list(read_annotated(path))


def _pairs(path):
    read_pairs(path, "en", "de")


PARSERS = {format: _recogniser(format) for format in READERS} | {
    "arpa": _one("lm.arpa", ARPA, _check_arpa),
    "moses": (MOSES, _check_moses),
    "alignment": _one("links", "0-0 1-2\n\n3-1\n", read_alignment),
    "glossary-tsv": _one("g.tsv", "# Waves\nwave\tWelle\nMIT\t=\n'=x\ty\tnote\n", _glossary),
    "glossary-csv": _one(
        "g.csv", 'sep=;\nTerms\nGerman;English (UK)\n"a; b";"c ""d"""\n', _glossary
    ),
    "tmx": _one("c.tmx", TMX, _pairs),
    "tsv": _one("c.tsv", 'Talk\nde\ten\n"Ja, ""so"""\tYes\nNein\tNo\n', _pairs),
    "penn-trees": _one("trees", PENN, lambda path: list(read_trees(path))),
    "conllu-trees": _one("trees", CONLLU, lambda path: list(read_trees(path))),
    "conllu-tags": _one("tagged", CONLLU, _annotated),
    "factored": _one("tagged", "We|PRP|we won|VBD|win\n\nYes|UH|yes\n", _annotated),
    "rules": _one("own.rules", RULES, WrittenRules.read),
    "recipe": _one("recipe.toml", RECIPE, load_recipe),
    "campaign": ({"r.toml": CAMPAIGN, "ref.en": "Yes.\n"}, lambda at: load_campaign(at / "r.toml")),
    "translations": _one("out.jsonl", TRANSLATED, read_texts),
    "weights": _one("w.json", '{"a": 0.5, "b": -1}', lambda path: read_weights(path, "ab")),
}
