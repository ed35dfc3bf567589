from math import log

import pytest

from slt.core.errors import InputError
from slt.model.model import save_model
from slt.model.moses_config import read_config
from slt.model.moses_import import import_moses
from slt.model.text_form import TextForm
from slt.pipeline import Translator

INI = """\
# A small system.
[input-factors]
0
[mapping]
0 T 0
[distortion-limit]
4
[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
PhraseDictionaryMemory name=TM num-features=4 path=/moved/away/table table-limit=7
Distortion
KENLM name=LM0 factor=0 path=lm.arpa order=2
[weight]
WordPenalty0= -0.5
PhrasePenalty0= 0.1
TM= 0.1 0.2 0.3 0.4
Distortion0= 2  # high
LM0= 0.6
"""
WORDS = {"Tom": "Tom", "&apos;s": "hat", "said": "gesagt", "&quot;": "&quot;", "yes": "ja"}
WORDS |= {",": ",", "&amp;": "&amp;", "no": "nein", ".": "."}
TABLE = "".join(f"{s} ||| {t} ||| 0.5 0.5 0.5 0.5 ||| 0-0\n" for s, t in WORDS.items())
ARPA = """\
\\data\\
ngram 1=4
ngram 2=1

\\1-grams:
-3\t<unk>\t0
-99\t<s>\t0
-1\t</s>\t0
-2\tja\t0

\\2-grams:
-0.5\t<s> ja

\\end\\
"""


@pytest.fixture
def write(tmp_path):
    (tmp_path / "table").write_text(TABLE)
    (tmp_path / "lm.arpa").write_text(ARPA)

    def write(text=INI):
        (tmp_path / "moses.ini").write_text(text)
        return tmp_path / "moses.ini"

    return write


def with_feature(line, weights=""):
    return INI.replace("[weight]\n", f"{line}\n[weight]\n") + weights


def translator(ini, **options):
    save_model(ini.parent / "model", {}, import_moses(ini, "en", "de"))
    return Translator(ini.parent / "model", **options)


def test_features_are_numbered_and_weighed(write):
    features = {feature.name: feature for feature in read_config(write()).features}
    assert features["Distortion0"].weights == [2]
    assert (features["TM"].line, features["TM"].arguments["table-limit"]) == (12, "7")


def test_a_moved_system_without_a_reordering_table(write):
    system = import_moses(write(), "en", "de").system
    assert not system.table.has_reordering
    assert (system.distortion_limit, system.table_limit) == (4, 7)
    assert system.weights["lexical_direct"] == 0.4
    assert system.weights["unknown_words"] == 1


def test_several_language_models(write, tmp_path):
    (tmp_path / "other.arpa").write_text(ARPA.replace("-0.5", "-0.25"))
    ini = write(with_feature("KENLM name=LM1 path=other.arpa", "LM1= 0.3\n"))
    (segment,) = translator(ini, raw=True).stream(["yes"])
    lms = 0.6 * -1.5 * log(10) + 0.3 * -1.25 * log(10)
    assert segment.score == pytest.approx(lms + log(0.5) + 0.5 + 0.1, abs=1e-5)


def test_a_tokenised_cased_escaped_system_translates_ordinary_text(write):
    assert import_moses(write(), "en", "de").source == TextForm("en", True, True, True)
    (segment,) = translator(write()).stream(['Tom’s said "Yes", yes & no.'])
    assert segment.translation == "Tom hat gesagt „ja“, ja & nein."


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("OpSequenceModel path=osm", "OpSequenceModel"),
        ("PhraseDictionaryCompact path=table", "PhraseDictionaryCompact; name the text table"),
        ("PhraseDictionaryMemory name=TM1 path=table", "second PhraseDictionaryMemory, TM1"),
        ("LexicalReordering type=hier-msd-bidirectional-fe-allff", "hier-msd"),
        ("KENLM name=POS factor=1 path=lm.arpa", "factor=1 in POS"),
        ("KENLM name=LM1 oov-feature=1 path=lm.arpa", "oov-feature=1"),
    ],
)
def test_a_feature_that_we_lack_is_named(line, named, write):
    with pytest.raises(InputError, match=f"moses.ini, line 15: slt does not have .*{named}"):
        import_moses(write(with_feature(line)), "en", "de")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("# A small", "A small", "line 1: expected a moses.ini"),
        ("# A small system.", "# slt source: {", "line 1: this comment"),
        ("[feature]", "[ttable-file]", "before Moses 2.0"),
        ("[feature]", "[features]", r"no \[feature\] section"),
        ("0 T 0", "0 T 0\n0 G 0", r"line 5: slt does not have \[mapping\]"),
        ("\n4\n", "\nfour\n", "line 7: distortion-limit must be a whole number"),
        ("limit=7", "limit=many", "line 12: table-limit must be a whole number"),
        ("name=LM0", "name=TM", "line 14: two features are named TM"),
        ("lm.arpa", "gone.arpa", "line 14: the file of LM0, .*gone.arpa, is not there"),
        (" path=lm.arpa", "", "line 14: LM0 has no path"),
        ("0.3 0.4", "0.3", "line 12: TM needs 4 weights"),
        ("0.6", "0,6", "line 20: expected weights, found '0,6'"),
        ("0.6", "nan", "line 20: expected weights"),
        ("LM0=", "LM9=", "line 20: weights for 'LM9'"),
    ],
)
def test_a_malformed_configuration(old, new, message, write):
    with pytest.raises(InputError, match=f"moses.ini.*{message}"):
        import_moses(write(INI.replace(old, new)), "en", "de")
