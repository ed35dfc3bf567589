import json

from slt.model.model import Model


def sizes(folder):
    system = Model(folder).translation.system
    return len(system.table), system.language_models[0].ngrams.n_ngrams


def test_a_filtered_model_translates_its_inputs_alike(slt, tiny_model, tmp_path):
    text, lattice, small = tmp_path / "a.txt", tmp_path / "b.plf", tmp_path / "small"
    text.write_text("la casa\n\nroja es zebra\n")
    lattice.write_text("((('la',0,1),),(('casa',-1,1),('caza',-1,1),),(('es',0,1),),)\n")
    for _ in range(2):  # It may be made again.
        assert slt("filter", tiny_model, text, lattice, "-o", small)[0] == 0
    assert sizes(small)[0] == 7  # la, casa twice, caza, es, roja, and casa roja across segments
    assert sizes(small)[1] < sizes(tiny_model)[1]
    origins = (Model(one).components["enricher-en"]["origin"] for one in (tiny_model, small))
    assert next(origins) == next(origins)
    for speech in (text, lattice):
        options = speech, "--output-format", "jsonl", "--k-best", 20, "-m"
        whole, cut = (slt("translate", *options, model)[1] for model in (tiny_model, small))
        assert cut == whole
        assert json.loads(cut.splitlines()[0])["translation"].startswith("The ")


def test_no_whole_model_is_overwritten(slt, tiny_model, tmp_path):
    (tmp_path / "a.txt").write_text("la casa\n")
    status, _, message = slt("filter", tiny_model, tmp_path / "a.txt", "-o", tiny_model)
    assert (status, "name a new folder" in message) == (1, True)


def test_a_real_model_gives_the_same_lists(slt, shared, lectures_model, tmp_path):
    lines = (shared / "data/lectures-en-de/dev2010.en").read_text("utf-8").splitlines()
    speech, small = tmp_path / "talk.txt", tmp_path / "small"
    speech.write_text("\n".join(lines[:30]), "utf-8")
    slt("filter", lectures_model, speech, "-o", small)
    options = speech, "--raw", "--output-format", "nbest", "--k-best", 10, "-m"
    assert slt("translate", *options, small)[1] == slt("translate", *options, lectures_model)[1]
    assert sizes(small)[0] < sizes(lectures_model)[0] / 3
