"""The forms that a checkpoint comes in."""

import json
import shutil

import peft
import pupils
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from longear.errors import InputError, ModelError
from longear.models.omni.loading import load
from longear.reasoning import protocol


def chances(omni) -> torch.Tensor:
    messages = [protocol.opening(None, pupils.WHOLE), {"role": "assistant", "content": "A beep."}]
    example = omni.chat.encode(messages, [omni.chat.features(pupils.SAMPLES)], protocol.tools(), 2)
    return omni([example]).detach()


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(pupils.untaught(), tmp_path / "copy")


def adapted(omni, folder):
    settings = peft.LoraConfig(target_modules=["q_proj", "v_proj"], init_lora_weights=False)
    omni.thinker = peft.get_peft_model(omni.thinker, settings)
    omni.save(folder)
    return omni


def test_the_thinker_is_taken_out_of_a_whole_model_as_qwen_publishes_it(copy, capfd):
    """Its weights lie under `thinker.`, an expert a tensor, and the template has a JSON file."""
    omni = load(copy)
    config = transformers.Qwen3OmniMoeConfig(thinker_config=omni.thinker.config.to_dict())
    config.save_pretrained(copy)
    weights = {f"thinker.{k}": v for k, v in load_file(copy / "model.safetensors").items()}
    assert {
        "thinker.model.layers.0.mlp.experts.3.gate_proj.weight",
        "thinker.audio_tower.conv2d1.weight",
        "thinker.lm_head.weight",
    } <= weights.keys()
    speaking = ("talker.model.layers.0.self_attn.q_proj.weight", "code2wav.code_embedding.weight")
    expected = chances(omni)
    save_file(weights | {name: torch.ones(2, 2) for name in speaking}, copy / "whole")
    (copy / "whole").replace(copy / "model.safetensors")
    template = copy / "chat_template.jinja"
    template.with_suffix(".json").write_text(json.dumps({"chat_template": template.read_text()}))
    template.unlink()
    omni.chat.tokenizer.backend_tokenizer.model.save(str(copy))  # vocab.json and merges.txt
    listed = {n: t.__getstate__() for n, t in omni.chat.tokenizer.added_tokens_decoder.items()}
    settings = json.loads((copy / "tokenizer_config.json").read_text())
    (copy / "tokenizer_config.json").write_text(
        json.dumps(settings | {"added_tokens_decoder": listed})
    )
    (copy / "tokenizer.json").unlink()

    assert torch.equal(chances(load(copy)), expected)
    assert "talker" not in capfd.readouterr().err


def test_an_adapter_is_merged_into_its_base(tmp_path):
    trained = chances(adapted(load(pupils.untaught()), tmp_path))
    assert not (tmp_path / "model.safetensors").exists()
    torch.testing.assert_close(chances(load(tmp_path)), trained, atol=1e-4, rtol=0)
    assert (trained - chances(load(pupils.untaught()))).abs().max() > 0.01


def test_an_adapter_whose_weights_do_not_fit_is_not_silently_dropped(tmp_path):
    adapted(load(pupils.untaught()), tmp_path)
    file = tmp_path / "adapter_model.safetensors"
    save_file({k.replace("layers", "blocks"): v.clone() for k, v in load_file(file).items()}, file)
    with pytest.raises(ModelError, match="missing adapter keys"):
        load(tmp_path)


def test_missing_weights_are_not_made_up(copy):
    weights = {k: v.clone() for k, v in load_file(copy / "model.safetensors").items()}
    del weights["lm_head.weight"]
    save_file(weights, copy / "model.safetensors")
    with pytest.raises(ModelError, match=r"lacks weights such as lm_head\.weight"):
        load(copy)


@pytest.mark.parametrize("file", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_file_cut_short_gives_one_line(copy, file):
    (copy / file).write_bytes((copy / file).read_bytes()[:300])
    with pytest.raises(ModelError, match=r"\Acannot load .*check that it is complete\Z"):
        load(copy)


def test_another_kind_of_model_or_device_is_refused(copy):
    with pytest.raises(InputError, match="no device 'cuda:99'"):
        load(copy, "cuda:99")
    (copy / "config.json").write_text('{"model_type": "whisper"}')
    with pytest.raises(ModelError, match="no Qwen3-Omni model"):
        load(copy)


def test_bfloat16_gives_nearly_the_same_chances():
    exact, coarse = (
        chances(load(pupils.untaught(), dtype=kind)) for kind in (None, torch.bfloat16)
    )
    torch.testing.assert_close(coarse, exact, atol=0.1, rtol=0)
