"""Which tokens of a conversation are the model's own."""

from itertools import groupby

import pupils
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from longear.errors import InputError, ModelError
from longear.models.omni.chat import AUDIO, TURN_END
from longear.models.omni.loading import load_chat
from longear.reasoning import protocol
from longear.reasoning.protocol import tools

MESSAGES = protocol.conversation(pupils.lesson(pupils.CROPS[0], pupils.RIGHT), pupils.WHOLE)
TURNS = [message["content"] for message in MESSAGES if message["role"] == "assistant"]

# With the habits of Qwen's: it cuts earlier turns down to what follows their thought, gives the
# last an empty thought, and puts tool replies that follow each other into one user's turn.
MEDDLING = """
{%- for m in messages -%}
  {%- if m.role == "assistant" -%}
    {{ "<|im_start|>assistant\\n" ~ ("<think>\\n\\n</think>\\n\\n" if loop.last else "") }}
    {{- m.content.split("</think>")[-1] ~ "<|im_end|>\\n" }}
  {%- elif m.role == "tool" -%}
    {{ "<|im_start|>user" if loop.previtem.role != "tool" else "" }}
    {{- "\\n<tool_response>\\n" ~ m.content ~ "\\n</tool_response>" }}
    {{- "<|im_end|>\\n" if loop.last or loop.nextitem.role != "tool" else "" }}
  {%- else -%}
    {{ "<|im_start|>" ~ m.role ~ "\\n" ~ m.content ~ "<|im_end|>\\n" }}
  {%- endif -%}
{%- endfor -%}
{{ "<|im_start|>assistant\\n" if add_generation_prompt else "" }}"""


@pytest.fixture(scope="module")
def chat():
    return load_chat(pupils.untaught())


def runs(chat, messages, frames) -> tuple[list[str], list[str]]:
    """The stretches of text with a loss, and those without."""
    tokens = zip(*chat.ids(messages, frames, tools(), 2), strict=True)
    texts = [chat.text([n for n, _ in run]) for _, run in groupby(tokens, lambda token: token[1])]
    return texts[1::2], [text.replace(AUDIO, "") for text in texts[::2]]


def test_the_loss_is_on_the_models_turns_and_their_ends_alone(chat):
    own, others = runs(chat, MESSAGES, [800, 400])
    assert own == [turn + TURN_END for turn in TURNS]
    assert "crop_audio" in others[0] and "locate the beep" in others[0]
    assert others[1] == (
        "\n<|im_start|>user\n<tool_response>\n"
        '{"result": "Segment extracted: <|audio_start|><|audio_end|>"}\n'
        "</tool_response><|im_end|>\n<|im_start|>assistant\n"
    )


def test_a_template_that_drops_thoughts_cannot_drop_the_timeline():
    chat = load_chat(pupils.untaught())
    chat.tokenizer.chat_template = MEDDLING
    two_crops = [*MESSAGES[:3], *MESSAGES[2:]]
    assert "<timeline>" not in chat.tokenizer.apply_chat_template(two_crops, tokenize=False)
    own, others = runs(chat, two_crops, [800, 400, 100])
    assert own == [turn + TURN_END for turn in TURNS]
    assert (others[1].count("<|im_start|>user"), others[1].count("<tool_response>")) == (1, 2)
    assert "<think>" not in "".join(others)


def test_a_template_without_tool_replies_is_refused():
    chat = load_chat(pupils.untaught())
    chat.tokenizer.chat_template = MEDDLING.replace('~ m.content ~ "\\n</tool', '~ "\\n</tool')
    with pytest.raises(ModelError, match="leaves messages out"):
        chat.ids(MESSAGES, [800, 400], tools(), 2)


def test_audio_that_no_message_holds_is_refused(chat):
    with pytest.raises(InputError, match="2 messages hold <audio>, but there are 3"):
        chat.ids(MESSAGES, [800, 400, 400], tools(), 2)


AWKWARD = [AUDIO, TURN_END, "<|im_start|>", "<audio>", "\ue000", "\ue001", "{{ 1 }}", "\\1", "蜂 "]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(AWKWARD), max_size=6).map("".join))
def test_text_never_becomes_a_control_token(chat, text):
    def controls(words: str) -> list[int]:
        messages = [
            {"role": "user", "content": "<audio>" + words},
            {"role": "assistant", "content": words},
        ]
        ids, _ = chat.ids(messages, [800], tools(), 2)
        assert chat.text(ids).count(words + TURN_END) >= 2
        return [n for n in ids if n in chat.special.values()]

    assert controls(text) == controls("plain")
