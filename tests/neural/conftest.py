import shutil
from importlib.util import find_spec

import pytest

from slt.core.errors import SltError
from slt.model import folder
from slt.model.model import NETWORK, Model
from slt.model.networks import add_network

GLOSSES = {
    "the": ["das", "der", "die"],
    "house": ["haus"],
    "mouse": ["maus"],
    "is": ["ist"],
    "red": ["rot"],
    "big": ["groß"],
}
GERMAN = 8 * ["Der Haus ist rot.", "Der Haus ist groß.", "Die Maus ist groß."] + ["Das ist rot."]
"""It teaches the phrase search a wrong article, which a network can mend."""


@pytest.fixture(scope="session")
def extra():
    if not all(map(find_spec, ["ctranslate2", "sentencepiece", "torch", "transformers"])):
        pytest.skip('the neural extra is absent; run pip install ".[neural]"')


@pytest.fixture(scope="session")
def download(extra):
    def add(path, name):
        try:
            add_network(path, name, "en", "de")
        except SltError as error:
            if "could not be downloaded" not in str(error):
                raise
            pytest.skip(f"{name} cannot be downloaded")
        return path

    return add


@pytest.fixture(scope="session")
def t5_model(download, tmp_path_factory):
    """English to German, with nothing but the network. Do not change it."""
    return download(tmp_path_factory.mktemp("t5"), "google-t5/t5-small")


@pytest.fixture(scope="session")
def phrase_model(tmp_path_factory):
    from tests.tiny import write_model

    return write_model(tmp_path_factory.mktemp("phrases"), GLOSSES, GERMAN, ("en", "de"))


@pytest.fixture(scope="session")
def full_model(t5_model, phrase_model, tmp_path_factory):
    path = shutil.copytree(phrase_model, tmp_path_factory.mktemp("full") / "model")
    network = folder.read_component(t5_model, Model(t5_model).components[NETWORK])
    folder.write_components(path, {NETWORK: network}, {})
    return path
