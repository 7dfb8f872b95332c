"""Load a checkpoint from the hub or a folder: all of Qwen3-Omni, its thinker, or a LoRA adapter."""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from longear.errors import InputError, LongearError, ModelError
from longear.models import hub
from longear.models.omni import attention
from longear.models.omni.chat import TOOLS, Chat
from longear.models.omni.model import Omni

SETTINGS = ("*.json", "*.jinja", "*.txt")
WEIGHTS = (*SETTINGS, "*.safetensors")
ADAPTER = "adapter_config.json"
SWIFT_ARGUMENTS = "args.json"  # where ms-swift records the system prompt that it trained with


def load_chat(name: str | Path) -> Chat:
    """All but the weights: enough to check rows and lengths before a large download."""
    with _reading(name):
        folders = _lineage(name, SETTINGS)
        config = _thinker_config(folders[-1])

        def holding(file: str) -> Path:
            return next((folder for folder in folders if (folder / file).exists()), folders[-1])

        folder = holding("tokenizer_config.json")
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, config=config)
        if (legacy := folder / "chat_template.json").exists():  # Where Qwen's release has it.
            tokenizer.chat_template = json.loads(legacy.read_bytes())["chat_template"]
        if not tokenizer.chat_template:
            raise ModelError(f"{name} has no chat template; add its chat_template.jinja")
        extractor = transformers.WhisperFeatureExtractor.from_pretrained(
            holding("preprocessor_config.json")
        )
        chat = Chat(tokenizer, extractor, config.text_config.max_position_embeddings)
        if (arguments := holding(SWIFT_ARGUMENTS) / SWIFT_ARGUMENTS).exists():
            chat.system = json.loads(arguments.read_bytes()).get("system")
        if (tools := folders[0] / TOOLS).exists():
            chat.tools = json.loads(tools.read_bytes())
        return chat


def load(name: str | Path, device: str | None = "cpu", dtype: torch.dtype | None = None) -> Omni:
    """The thinker alone, with any adapter merged into it.

    With no `device` it is spread over the GPUs, if there are any. With no `dtype` it keeps the
    checkpoint's on a GPU, and is float32 on a CPU.
    """
    place = placement(device)
    chat = load_chat(name)
    with _reading(name):
        *adapters, base = _lineage(name, WEIGHTS)
        thinker, report = transformers.Qwen3OmniMoeThinkerForConditionalGeneration.from_pretrained(
            base,
            config=_thinker_config(base),
            dtype=dtype or (torch.float32 if place == "cpu" else "auto"),
            device_map=None if place == "cpu" else place,
            attn_implementation={"text_config": attention.NAME},
            output_loading_info=True,
        )
        if missing := report["missing_keys"]:
            raise ModelError(f"{name} lacks weights such as {min(missing)}; fetch it again")
        for adapter in reversed(adapters):
            thinker = _merged(thinker, adapter)
    thinker.requires_grad_(True)
    thinker.get_encoder("image").requires_grad_(False)  # It is never run, so it has no gradient.
    return Omni(thinker, chat).eval()


def _lineage(name: str | Path, patterns: tuple[str, ...]) -> list[Path]:
    """The checkpoint's folder, then, if it is an adapter, those of what it was trained on."""
    folders = [hub.fetch(str(name), patterns).resolve()]
    while (settings := folders[-1] / ADAPTER).exists():
        base = json.loads(settings.read_bytes())["base_model_name_or_path"]
        try:
            folders.append(hub.fetch(base, patterns).resolve())
        except ModelError as error:
            raise ModelError(f"{settings} names a base model that is missing: {error}") from error
        if folders[-1] in folders[:-1]:
            raise ModelError(f"{settings} names itself as its base; name the base model there")
    return folders


def _thinker_config(folder: Path) -> Any:
    settings = json.loads((folder / "config.json").read_bytes())
    if not str(settings.get("model_type")).startswith("qwen3_omni_moe"):
        raise ModelError(f"{folder} holds no Qwen3-Omni model; give one such as mcshao/LAT-Audio")
    return transformers.Qwen3OmniMoeThinkerConfig.from_dict(
        settings.get("thinker_config", settings)
    )


def _merged(thinker: Any, adapter: Path) -> Any:
    from peft import PeftModel

    with warnings.catch_warnings():
        # PEFT only warns, and would go on with the base model.
        warnings.filterwarnings("error", "Found missing adapter keys")
        return PeftModel.from_pretrained(thinker, str(adapter)).merge_and_unload()


def placement(device: str | None) -> str:
    """Where the weights go, in the terms of transformers' `device_map`."""
    gpus = torch.cuda.device_count()
    if device is None:
        return "auto" if gpus else "cpu"
    choices = ["cpu", *(["cuda"] if gpus else []), *(f"cuda:{n}" for n in range(gpus))]
    if device not in choices:
        raise InputError(f"there is no device {device!r} here; choose from {', '.join(choices)}")
    return device


@contextmanager
def _reading(name: str | Path) -> Iterator[None]:
    """One line for whatever goes wrong, and no report of the talker's unused weights."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except LongearError:
        raise
    except Exception as error:  # The libraries raise many kinds for a damaged file.
        cause = str(error).strip().partition("\n")[0][:200]
        raise ModelError(f"cannot load {name} ({cause}); check that it is complete") from error
    finally:
        transformers.logging.set_verbosity(verbosity)
