"""A local model behind the chat protocol: the prompt's form, and greedy decoding."""

import json
import shutil
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from longear import jobs
from longear.errors import ModelError
from longear.models import hub
from longear.models.arrays import Floats
from longear.models.chat import Item, Value
from longear.models.chat.messages import Completion, Message

_FORM = "chat-int8-1"
_FILES = ("config.json", "model.safetensors", "tokenizer*.json", "chat_template.jinja")
_TOP_TOKENS = 20  # the most that OpenAI's interface reports


class LocalModel:
    """A Flan-T5, Llama or dense Granite checkpoint, by its name on the hub or as a folder.

    It is fetched and loaded by the first `chat`, which raises `ModelError` if that fails.
    """

    requests = 1  # One reply already uses every core.

    def __init__(self, name: str) -> None:
        self.model, self.identity = name, f"{hub.identity(name)} {_FORM}"
        self._lock = threading.Lock()

    def chat(
        self,
        messages: Sequence[Message],
        max_tokens: int,
        usable: Callable[[Completion], bool] = bool,
        **fields: Any,
    ) -> Completion:
        """A last message from the assistant is continued. Of `fields`, only `stop` is read."""
        with self._lock:
            return self._loaded.reply(messages, max_tokens, fields.get("stop", ()))

    def map(self, ask: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
        return [ask(item) for item in items]

    @cached_property
    def _loaded(self) -> "_Generator":
        return _Generator(hub.converted(self.model, _FORM, _FILES, _convert))


class _Generator:
    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        from longear.models.local import llama, t5

        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._special = [t.content for t in self._tokenizer.get_added_tokens_decoder().values()]
        network = t5.T5 if (folder / "encoder.onnx").exists() else llama.Llama
        self._network = network(folder, jobs.cores())
        self._template = _template(folder / "chat_template.jinja")

    def reply(self, messages: Sequence[Message], most: int, stops: Sequence[str]) -> Completion:
        continued = messages[-1]["role"] == "assistant"
        prompt = self._prompt(messages[:-1] if continued else messages)
        tokens = self._tokens(messages[-1]["content"] if continued else "")
        step, begun = self._network.read(prompt), len(self._tokenizer.decode(tokens))
        logits = step(tokens)
        first_token, text, limit = self._likeliest(logits), "", len(tokens) + most
        while (token := int(logits.argmax())) != self._network.stop:
            tokens.append(token)
            text = self._tokenizer.decode(tokens)[begun:]
            if ends := [text.index(stop) for stop in stops if stop in text]:
                text = text[: min(ends)]
                break
            if len(tokens) >= limit:
                return Completion(_said(text), True, first_token, len(prompt))
            logits = step([token])
        return Completion(_said(text), False, first_token, len(prompt))

    def _prompt(self, messages: Sequence[Message]) -> list[int]:
        # What was said in a recording must not be taken for the tokens that mark a turn.
        plain = [m | {"content": _without(m["content"], self._special)} for m in messages]
        if self._template:
            return self._tokens(self._template(plain))
        return [*self._tokens("\n\n".join(m["content"] for m in plain)), self._network.stop]

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _likeliest(self, logits: Floats) -> dict[str, float]:
        chances = np.exp(logits - logits.max())
        chances /= chances.sum()
        found: dict[str, float] = {}
        for token in np.argpartition(-chances, _TOP_TOKENS)[:_TOP_TOKENS].tolist():
            text = self._tokenizer.decode([token])
            found[text] = found.get(text, 0.0) + float(chances[token])
        return found


def _said(text: str) -> Message:
    return {"role": "assistant", "content": text}


def _without(text: str, special: Iterable[str]) -> str:
    for token in special:
        text = text.replace(token, " ")
    return text


def _template(path: Path) -> Callable[[Sequence[Message]], str] | None:
    """A checkpoint's chat template, run in a sandbox as transformers runs it. T5 has none."""
    if not path.exists():
        return None
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    environment = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(path.read_text("utf-8"))
    return lambda messages: template.render(messages=messages, add_generation_prompt=True)


def _convert(source: Path, target: Path) -> None:
    from longear.models.local import llama, t5

    config = json.loads((source / "config.json").read_text("utf-8"))
    kind = config.get("model_type")
    unsupported = ("num_local_experts", "rope_scaling", "attention_bias")
    plain = not any(map(config.get, unsupported)) and "mamba" not in config.get("layer_types", ())
    if kind == "t5" and config.get("feed_forward_proj") == "gated-gelu":
        t5.convert(source, target, config)
    elif kind in ("llama", "granite", "granitemoehybrid") and plain:
        llama.convert(source, target, config)
        if (source / "chat_template.jinja").exists():
            shutil.copyfile(source / "chat_template.jinja", target / "chat_template.jinja")
        else:
            settings = json.loads((source / "tokenizer_config.json").read_text("utf-8"))
            (target / "chat_template.jinja").write_text(settings["chat_template"], "utf-8")
    else:
        raise ModelError(
            f"{source} holds a kind of model that longear cannot run ({kind}); "
            "give a Flan-T5, SmolLM2 or dense Granite checkpoint, or serve it and use --llm"
        )
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(source / name, target / name)
