import gzip

import pytest

from slt.core.errors import SltError
from slt.core.vocabulary import Vocabulary
from slt.model.text_form import TextForm
from slt.training.development import read_development
from slt.training.recipes import RECIPES, load_recipe
from slt.training.sources import find_corpus

PAIRS = [('He said "yes".', "Er sagte „ja“."), ("Fish & chips", "Fisch & Pommes")]
TMX = """<?xml version="1.0" encoding="{}"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header/><body>
<tu><tuv xml:lang="de-DE"><note>Notiz</note><seg>Er sagte
  „ja“.</seg></tuv><tuv xml:lang="EN-US"><seg>He <hi>said</hi> "yes".</seg></tuv></tu>
<tu><tuv lang="en"><seg><bpt i="1">&lt;b></bpt>Fish<ept i="1">&lt;/b></ept> &amp; chips</seg></tuv>
<tuv lang="fr"><seg>Poisson</seg></tuv><tuv lang="de"><seg>Fisch &amp; Pommes</seg></tuv></tu>
</body></tmx>"""
TSV = "".join(f"{english}\t{german}\n" for english, german in PAIRS)


def read(name, target="de"):
    corpus = find_corpus(name, "en", target)
    return list(zip(corpus.source.lines(), corpus.target.lines(), strict=True))


@pytest.mark.parametrize("name", ["a.b", "a.b.en", "a.b.de.gz"])
def test_a_pair_is_named_by_its_prefix_or_either_file(tmp_path, write, name):
    write("a.b", PAIRS)
    (tmp_path / "a.b.de.gz").write_bytes(gzip.compress((tmp_path / "a.b.de").read_bytes()))
    with pytest.raises(SltError, match="both"):
        read(tmp_path / name)
    (tmp_path / "a.b.de").unlink()
    assert read(tmp_path / name) == PAIRS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", TSV.encode()),
        ("a.TSV", TSV.replace("\n", "\tCC-BY\r\n").encode("utf-8-sig") + b"\r\n"),
        ("a.tsv", f"My talks\n\nen\tde\n{TSV}".encode()),
        ("a.tsv.gz", gzip.compress(TSV.encode())),
        (
            "a.tsv",
            'id\tDE\ten\n1\tEr sagte „ja“.\t"He said ""yes""."\n'.encode()
            + b"2\tFisch & Pommes\tFish & chips",
        ),
        ("a.tmx", TMX.format("UTF-8").encode()),
        ("a.tmx", TMX.format("UTF-16").encode("utf-16")),
        ("a.tmx.gz", gzip.compress(TMX.format("UTF-8").encode())),
    ],
    ids=range(8),
)
def test_tables_as_they_are_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read(tmp_path / name) == PAIRS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "one\teins\ntwo,zwei\n", "line 2: expected en and de with a tab"),
        ("a.tmx", '<!DOCTYPE tmx [<!ENTITY a "b">]><tmx>&a;</tmx>', "entity a is not expanded"),
        ("a.tmx", '<!DOCTYPE tmx SYSTEM "x.dtd"><tmx>&a;</tmx>', "entity a is not expanded"),
        ("a.tmx", "<tmx>\n<body>", "line 2: this is not well-formed"),
        ("a.tmx", '<tu><tuv lang="fr"><seg>a</seg></tuv></tu>', "its languages are fr"),
        ("a.tsv", "one\teins\rtwo\tzwei\r", "carriage returns"),
        ("a.en", "one\n", r"no .*a\.de beside it"),
        ("a.txt", "one\n", "found no corpus"),
    ],
)
def test_bad_files_are_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(SltError, match=message):
        read(tmp_path / name)


def test_a_development_set_has_lattices_and_several_references(tmp_path):
    (tmp_path / "dev.plf").write_text("((('sí', -0.1, 1),('si', -2.0, 1),),)\n", encoding="utf-8")
    (tmp_path / "dev.1best.es").write_text("¿Sí?\n", encoding="utf-8")
    (tmp_path / "dev.en.0").write_text("Yes.\n")
    (tmp_path / "dev.en.1").write_text("it 's so\n")
    for name, words in ("dev", ["sí", "si"]), ("dev.plf", ["sí", "si"]), ("dev.1best", ["sí"]):
        found = read_development(tmp_path / name, "es", "en", "utf-8").data
        assert [list(lattice.words) for lattice in found.lattices] == [words]
        assert found.references == [["Yes."], ["it's so"]]
    (tmp_path / "dev.en.2").write_text("a\nb\n")
    with pytest.raises(SltError, match=r"dev\.plf has 1 lines, but .*dev\.en\.2 has 2"):
        read_development(tmp_path / "dev", "es", "en", "utf-8")


def test_a_recipe_file_changes_its_base(tmp_path):
    (tmp_path / "r.toml").write_text(
        'base = "fast"\nlm-order = 3\nlm_prune = [0, 1]\nmax_ratio = 3'
    )
    recipe = load_recipe(tmp_path / "r.toml")
    assert (recipe.lm_order, recipe.lm_prune, recipe.max_ratio) == (3, (0, 1), 3)
    assert recipe.phrase_length == RECIPES["fast"].phrase_length == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lm_ordre = 3", "no setting 'lm_ordre'"),
        ("phrase_length = 13", "from 1 to 12"),
        ("phrase_length = true", "whole number"),
        ('reordering = "no"', "true or false"),
        ("lm_prune = [1, 0]", "do not decrease"),
        ('align_on = "roots"', "one of words"),
        ('base = "slow"', "fast, default"),
        ("lm_order: 3", "expected TOML"),
    ],
)
def test_a_bad_recipe_is_explained(tmp_path, text, message):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(SltError, match=message):
        load_recipe(tmp_path / "r.toml")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('Up 25%, to "$2.5 million".', "up 25 percent to 2.5 million dollars"),
        ("It's -40°, [noise] well-known!", "it's minus 40 degrees well known"),
    ],
)
def test_a_development_source_loses_its_marks_but_not_its_symbols(write, line, expected):
    (lattice,) = read_development(write("dev", [(line, "Ja.")]), "en", "de", "utf-8").data.lattices
    assert " ".join(TextForm("en").numbers(Vocabulary())(lattice).words) == expected
