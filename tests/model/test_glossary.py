import pytest

from slt.core.errors import InputError
from slt.model.coverage import write_unknown_words
from slt.model.glossary import Glossary

TERMS = {"kernel": "Kern", "neural network": "Netz, neuronales", "C++": "C++"}


def read(tmp_path, text, saved="utf-8", **options):
    (tmp_path / "terms.csv").write_bytes(text.encode(saved))
    glossary = Glossary.read(tmp_path / "terms.csv", ("en", "de"), **options)
    return {term.source: term.target for term in glossary.terms}


@pytest.mark.parametrize(
    "text",
    [
        "kernel\tKern\nneural network\tNetz, neuronales\nC++\t=\n",
        'kernel,Kern\rneural network,"Netz, neuronales"\rC++,C++',
        '\ufeffsep=;\r\nEnglish;Deutsch\r\n"kernel";Kern;\r\n;;\r\nlater;\r\n'
        "neural\u00a0 network ; Netz, neuronales;a note\r\nC++;'=\r\n",
        "Terms\n\nNr;de-DE;en-US\n1;Kern;kernel\n2;Netz, neuronales;neural network\n3;DNT;C++\n",
        "# mine\nSource\tTarget\tcount\nkernel\tKern\t3\nkernel\tKern\nlater\n"
        "neural network\tNetz, neuronales\nC++\tC++\n",
    ],
)
def test_tables_as_they_are_saved(tmp_path, text):
    assert read(tmp_path, text) == TERMS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kernel,Kern\nKernel,Kernel\n", "line 2: .*line 1 as 'Kern'"),
        ('a,b\nkernel,"Kern\nc,d\n', "line 2: a quoted cell"),
        ("kernel Kern\n", "line 1: expected a term and its translation"),
        ("a\tb\nc\td\nkernel;Kern\n", "line 3: .* one cell"),
        ("English,French\nkernel,noyau\n", "name en and fr"),
        ("kernel,#NAME?\n", "spreadsheet saved its error"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_utf_16_is_named_and_can_be_read(tmp_path):
    with pytest.raises(InputError, match=r"UTF-16.*--glossary-encoding"):
        read(tmp_path, "kernel\tKern\n", "utf-16-le")
    assert read(tmp_path, "kernel\tKern\n", "utf-16-le", encoding="utf-16-le") == {"kernel": "Kern"}
    assert read(tmp_path, "kernel\tKern\n", "utf-16") == {"kernel": "Kern"}


def test_a_report_is_a_glossary_whose_cells_stay_text(tmp_path):
    path = tmp_path / "unknown.tsv"
    write_unknown_words({"=cmd": 3, "Relu": 2, "ReLU": 4}, path)
    assert path.read_text() == "source\ttarget\tcount\nReLU\t\t6\n'=cmd\t\t3\n"
    assert not Glossary.read(path)
    path.write_text(path.read_text().replace("\t\t", "\t=\t"))
    assert [term[:2] for term in Glossary.read(path).terms] == [("ReLU",) * 2, ("=cmd",) * 2]
