import json
import shutil
import sys

import pytest

from slt.core.errors import ModelError, SltError
from slt.model.model import Model
from slt.model.networks import add_network
from slt.neural.prompts import Prompt, prompt_for

NLLB = {
    "eng_Latn",
    "deu_Latn",
    "zho_Hans",
    "zho_Hant",
    "arb_Arab",
    "arb_Latn",
    "ace_Arab",
    "ace_Latn",
    "de",
}


@pytest.mark.parametrize(
    ("kind", "vocabulary", "target", "prompt"),
    [
        ("marian", {"de"}, "de", Prompt("", [])),
        ("marian", {">>fr<<", ">>pt<<", ">>pt_BR<<"}, "pt-BR", Prompt("", [">>pt_BR<<"])),
        ("marian", {">>deu<<", ">>nld<<"}, "de", Prompt("", [">>deu<<"])),
        ("marian", {">>cmn_Hans<<", ">>cmn_Hant<<"}, "zh", Prompt("", [">>cmn_Hans<<"])),
        ("m2m_100", {"__en__", "__de__"}, "de-CH", Prompt("", ["__en__"], ["__de__"])),
        ("m2m_100", NLLB, "de", Prompt("", ["eng_Latn"], ["deu_Latn"])),
        ("m2m_100", NLLB, "zh-TW", Prompt("", ["eng_Latn"], ["zho_Hant"])),
        ("m2m_100", NLLB, "ar", Prompt("", ["eng_Latn"], ["arb_Arab"])),
        ("m2m_100", NLLB, "ace-Latn", Prompt("", ["eng_Latn"], ["ace_Latn"])),
    ],
)
def test_language_tokens(kind, vocabulary, target, prompt):
    assert prompt_for({"model_type": kind}, vocabulary, "en", target) == prompt


def test_a_language_that_the_network_lacks_is_refused():
    with pytest.raises(SltError, match="name the script"):
        prompt_for({"model_type": "m2m_100"}, NLLB, "en", "ace")
    with pytest.raises(SltError, match="no token for the language fr"):
        prompt_for({"model_type": "m2m_100"}, NLLB, "en", "fr")
    config = {"model_type": "t5", "task_specific_params": {"translation_en_to_de": {"prefix": "x"}}}
    with pytest.raises(SltError, match="only for en to de"):
        prompt_for(config, (), "de", "en")


def _random_network(kind, folder):
    """A small untrained network of a family, saved as its publishers do."""
    import sentencepiece
    import torch
    import transformers

    spm, words = folder / "pieces.model", folder / "vocab.json"
    with spm.open("wb") as file:
        text = iter(["the house is red", "das haus ist rot"])
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=text, model_writer=file, vocab_size=18, minloglevel=2, num_threads=1
        )
    own = sentencepiece.SentencePieceProcessor(str(spm))
    pieces = own.id_to_piece(list(range(3, len(own))))
    sizes = {"d_model": 32, "init_std": 0.2}
    for side in ("encoder", "decoder"):
        sizes |= {f"{side}_layers": 2, f"{side}_attention_heads": 2, f"{side}_ffn_dim": 32}
    torch.manual_seed(0)
    if kind == "marian":
        tokens = ["</s>", "<unk>", *pieces, "<pad>"]
        words.write_text(json.dumps({token: n for n, token in enumerate(tokens)}))
        tokeniser = transformers.MarianTokenizer(
            str(spm), str(spm), str(words), source_lang="en", target_lang="de"
        )
        pad = len(tokens) - 1
        config = transformers.MarianConfig(
            vocab_size=pad + 1, pad_token_id=pad, decoder_start_token_id=pad, **sizes
        )
        network = transformers.MarianMTModel(config)
    else:
        tokens = ["<s>", "<pad>", "</s>", "<unk>", *pieces]
        words.write_text(json.dumps({token: n for n, token in enumerate(tokens)}))
        tokeniser = transformers.M2M100Tokenizer(str(words), str(spm), src_lang="en", tgt_lang="de")
        config = transformers.M2M100Config(vocab_size=len(tokens) + 108, **sizes)
        network = transformers.M2M100ForConditionalGeneration(config)
    network.save_pretrained(folder / kind)
    tokeniser.save_pretrained(folder / kind)
    return network.eval(), tokeniser


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["marian", "m2m_100"])
def test_a_converted_network_scores_as_its_original(extra, kind, tmp_path):
    original, tokeniser = _random_network(kind, tmp_path)
    add_network(tmp_path / "model", str(tmp_path / kind), "en", "de")
    network, source = Model(tmp_path / "model").network(), ["the", "house", "is", "red"]
    batch = tokeniser(" ".join(source), text_target="das haus ist rot", return_tensors="pt")
    assert network.encode(source) == tokeniser.convert_ids_to_tokens(batch["input_ids"][0])
    logs = original(**batch).logits[0].log_softmax(-1).gather(1, batch["labels"].T)
    expected = logs[kind == "m2m_100" :].sum().item()
    assert network.score([source], ["das haus ist rot"]) == [pytest.approx(expected, rel=0.03)]
    for output in network.translate([source], 2)[0]:
        assert len(output.sources) == len(output.text.replace(" ", ""))
    if kind == "marian":
        with pytest.raises(SltError, match="translates en to de, not de to en"):
            add_network(tmp_path / "other", str(tmp_path / kind), "de", "en")


def test_code_in_a_models_folder_is_not_run(extra, tmp_path):
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = {
        "model_type": "own",
        "architectures": ["OwnForCausalLM"],
        "auto_map": {"AutoConfig": "own.Config"},
    }
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(SltError, match="could not be converted"):
        add_network(tmp_path / "model", str(tmp_path), "en", "de")
    assert not (tmp_path / "ran").exists() and not (tmp_path / "model").exists()


def test_offline_the_message_names_the_default_network(extra, slt, monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    status, _, message = slt("add-neural", "-s", "en", "-t", "de", "-o", tmp_path / "model")
    assert status == 1 and "Helsinki-NLP/opus-mt-en-de" in message and "give its folder" in message


def test_without_the_extra_the_message_says_how_to_get_it(slt, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    status, _, message = slt("add-neural", "-s", "en", "-t", "de", "-o", tmp_path / "model")
    assert status == 1 and 'pip install ".[neural]"' in message


def test_a_model_of_other_languages_is_not_extended(tiny_model):
    with pytest.raises(ModelError, match="translates es to en, not en to de"):
        add_network(tiny_model, "google-t5/t5-small", "en", "de")


def test_a_damaged_network_is_found(t5_model, slt, tmp_path):
    assert "google-t5/t5-small" in slt("info", t5_model)[1]
    path = shutil.copytree(t5_model, tmp_path / "model")
    with next(path.glob("*/model.bin")).open("r+b") as file:
        file.write(b"damage")
    with pytest.raises(ModelError, match="does not match its checksum"):
        Model(path).network()
