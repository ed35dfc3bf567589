"""Parse a corpus side with spaCy, and write a CoNLL-U tree for each line.

    python benchmarks/trees.py de_core_news_sm train/ted.de.gz ted.de.conllu

It needs spaCy and the model, but not slt. conda-forge has both: `spacy-model-de_core_news_sm`.
"""

import argparse
import gzip
from pathlib import Path

import spacy


def one_sentence(nlp, line):
    """A line's tokens, which the parser may not cut into several trees."""
    document = nlp.make_doc(" ".join(line.split()) or "_")
    for token in document:
        token.is_sent_start = token.i == 0
    return document


def conllu(document):
    for token in document:
        head = 0 if token.head.i == token.i else token.head.i + 1
        spacing = "_" if token.whitespace_ else "SpaceAfter=No"
        fields = token.i + 1, token.text, "_", "_", token.tag_, "_", head, token.dep_, "_", spacing
        yield "\t".join(map(str, fields)) + "\n"
    yield "\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model")
    parser.add_argument("text", type=Path)
    parser.add_argument("trees", type=Path)
    options = parser.parse_args()
    nlp = spacy.load(options.model, enable=["tok2vec", "tagger", "parser"])
    opener = gzip.open if options.text.suffix == ".gz" else open
    with (
        opener(options.text, "rt", encoding="utf-8-sig", newline="\n") as lines,
        options.trees.open("w", encoding="utf-8") as trees,
    ):
        for document in nlp.pipe((one_sentence(nlp, line) for line in lines), batch_size=128):
            trees.writelines(conllu(document))


if __name__ == "__main__":
    main()
