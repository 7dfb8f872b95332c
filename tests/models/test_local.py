import json

import numpy as np
import pytest

from longear.errors import ModelError
from longear.models.chat.messages import user
from longear.models.local import LocalModel, llama

PASSAGE = "The chain broke in a storm. A retired teacher repaired it in his garage. " * 12
ASKED = f"{PASSAGE}\n\nWhere was the chain mended?"


def test_t5_replies_as_transformers_does():
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    name = "google/flan-t5-small"
    tokenizer = AutoTokenizer.from_pretrained(name)
    output = AutoModelForSeq2SeqLM.from_pretrained(name).generate(
        **tokenizer(ASKED, return_tensors="pt"),
        max_new_tokens=6,
        output_logits=True,
        return_dict_in_generate=True,
    )
    reply = LocalModel(name).chat([user(ASKED)], 6)
    assert reply.text == tokenizer.decode(output.sequences[0], skip_special_tokens=True)
    likeliest = float(output.logits[0][0].softmax(0).max())
    assert max(reply.first_token.values()) == pytest.approx(likeliest, abs=0.1)  # int8 and float32


@pytest.mark.parametrize(
    ("kind", "own"),
    [
        ("llama", {"tie_word_embeddings": False}),
        (
            "granitemoehybrid",
            {
                "tie_word_embeddings": True,
                "num_local_experts": 0,
                "shared_intermediate_size": 96,
                "layer_types": ["attention"] * 2,
                "position_embedding_type": "rope",
                "embedding_multiplier": 3,
                "attention_multiplier": 0.4,
                "residual_multiplier": 0.6,
                "logits_scaling": 2,
            },
        ),
    ],
)
def test_a_decoder_with_its_cache_gives_the_logits_of_transformers(tmp_path, kind, own):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    sizes = {"hidden_size": 64, "intermediate_size": 96, "vocab_size": 200, "num_hidden_layers": 2}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.1}
    config = own | sizes | heads | {"rope_theta": 500.0, "rms_norm_eps": 1e-5, "eos_token_id": 1}
    torch.manual_seed(0)
    reference = AutoModelForCausalLM.from_config(AutoConfig.for_model(kind, **config))
    reference.save_pretrained(tmp_path)
    (tmp_path / "config.json").write_text(json.dumps(config))
    llama.convert(tmp_path, tmp_path, config)
    tokens = list(range(5, 35))
    expected = reference(torch.tensor([tokens]), use_cache=False).logits[0, -2:].detach().numpy()
    step = llama.Llama(tmp_path, 1).read(tokens[:-3])
    found = np.array([step(tokens[-3:-1]), step(tokens[-1:])])
    assert np.linalg.norm(found - expected) < 0.05 * np.linalg.norm(expected)


def test_a_reply_goes_on_from_its_opening_and_ends_at_a_stop_or_the_limit():
    model = LocalModel("google/flan-t5-small")
    asked = [user("Repeat this: one two three four"), {"role": "assistant", "content": "one two"}]
    assert model.chat(asked, 9, stop=["four"]).text == " three "
    assert model.chat(asked, 1).cut_short


def test_speech_cannot_end_the_prompt_early():
    model = LocalModel("google/flan-t5-small")
    plain, marked = (model.chat([user(f"It is {mark} red.")], 1) for mark in ("", "</s>"))
    assert marked.first_token == plain.first_token


def test_a_kind_of_model_that_cannot_be_run_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("LONGEAR_CACHE", str(tmp_path / "cache"))
    (tmp_path / "model").mkdir()
    (tmp_path / "model/config.json").write_text(json.dumps({"model_type": "gpt2"}))
    with pytest.raises(ModelError, match=r"cannot run \(gpt2\)"):
        LocalModel(str(tmp_path / "model")).chat([user("Hello")], 1)
