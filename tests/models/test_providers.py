"""Each provider's departures from OpenAI's API, with the errors that it is reported to give."""

import json
import re

import pytest
from servers import JSON, TARGET, Raw, calls, lighthouse, serving, tone_in

from longear.models.chat.messages import ContextExceeded, user
from longear.models.chat.server import Server
from longear.reasoning import Reasoner, Settings
from longear.span import Span
from longear.thinkers.factory import thinker_maker
from longear.thinkers.options import ThinkerOptions
from longear.thinkers.served.clips import wav

HELLO = [user("hello")]
TOOLS = [{"type": "function", "function": {"name": "search", "parameters": {"type": "object"}}}]
QUESTION, ANSWER = "What does the keeper light?", "The lamp. [01:48 - 01:53]"


def error(message, status=400, **fields):
    return Raw(status, json.dumps({"error": {"message": message, **fields}}), JSON)


def reasoner(url, duration=300):
    heard = lighthouse(duration)
    return Reasoner(heard, thinker_maker(ThinkerOptions(llm=url))(heard), Settings(timeline=False))


def tokens_in(request):
    return len(re.findall(r"\d|\w+|\S", request.text))


def ollama(limit):
    """It keeps the end of a long prompt, says nothing, and counts what it kept."""

    def reply(request):
        sent = tokens_in(request) + 50 * ("tools" in request.body)
        text = ANSWER if sent <= limit else "Something else."
        return {"message": {"content": text}, "usage": {"prompt_tokens": min(sent, limit)}}

    return reply


@pytest.mark.parametrize("limit", [4096, 2050, 3000])
def test_ollama_s_silent_truncation_is_noticed_and_the_request_is_made_to_fit(limit, caplog):
    with serving(ollama(limit)) as server:
        asking = reasoner(server.url, 3600)
        assert asking.ask(QUESTION).text == ANSWER
        assert limit / 2 < tokens_in(server.requests[-1]) <= limit < tokens_in(server.requests[0])
        server.requests.clear()
        assert asking.ask("Who lights the lamp?").text == ANSWER
    assert len(server.requests) == 1 and "using --context" in caplog.text


def test_a_reply_to_a_truncated_prompt_is_not_cached(tmp_path):
    with serving(ollama(1024)) as server, pytest.raises(ContextExceeded, match="OLLAMA_CONTEXT"):
        Server(server.url, cache=tmp_path).chat([user("word " * 2000)], 5)
    assert not list(tmp_path.iterdir())


def test_a_prompt_of_a_round_length_that_fits_is_probed_once_and_kept():
    with serving(ollama(4096)) as server:
        client = Server(server.url)
        assert [client.chat([user(f"{word} " * 2048)], 5).text for word in "ab"] == [ANSWER] * 2
    assert [request.body["max_tokens"] for request in server.requests] == [5, 1, 5]


@pytest.mark.parametrize(
    "complaint",
    [
        "request ({sent} tokens) exceeds the available context size (2048 tokens)",
        "'max_tokens' or 'max_completion_tokens' is too large: 1024. This model's maximum context "
        "length is 2048 tokens and your request has {sent} input tokens.",
    ],
    ids=["llama.cpp", "vLLM"],
)
def test_a_context_that_the_server_names_is_fitted(complaint):
    def model(request):
        sent = tokens_in(request)
        return error(complaint.format(sent=sent)) if sent > 2048 else ANSWER

    with serving(model) as server:
        assert reasoner(server.url, 3600).ask(QUESTION).text == ANSWER
    assert all("max_tokens" in request.body for request in server.requests)


def test_vllm_at_its_defaults_is_told_of_the_tools_in_the_prompt():
    refusal = (
        '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'
    )
    with serving(lambda request: error(refusal) if "tools" in request.body else ANSWER) as server:
        asking = reasoner(server.url)
        assert asking.ask(QUESTION).text == ANSWER
        assert asking.find("a lamp is lit")[0].text == f"{TARGET}."
    assert ["tools" in request.body for request in server.requests] == [True, False, False]
    assert '{"description": "Search the recording' in server.requests[-1].text


def test_llama_cpp_s_silence_about_tools_that_a_template_drops_is_noticed():
    def model(request):
        searching = "<tool_call>" in request.text and not request.turn
        call = '<tool_call>[{"name": "search", "arguments": {"query": "a dog"}}]</tool_call>'
        usage = {"prompt_tokens": tokens_in(request)}
        return {"message": {"content": call if searching else ANSWER}, "usage": usage}

    with serving(model) as server:
        assert reasoner(server.url).ask(QUESTION).text == ANSWER
    assert "(dog)" in server.requests[-1].text.partition("<tool_response>")[2]


def openai_reasoning(request):
    body = request.body
    if "max_tokens" in body:
        return error(
            "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead."
        )
    if body.get("temperature", 1) != 1:
        return error("Unsupported value: 'temperature' does not support 0 with this model.")
    if "tools" in body and body.get("reasoning_effort") != "none":
        return error(
            "Function tools with reasoning_effort are not supported for mock in "
            "/v1/chat/completions. To use function tools, use /v1/responses or set "
            "reasoning_effort to 'none'."
        )
    return calls("search", {"query": "lamp"}) if "tools" in body else "ok"


def test_openai_s_reasoning_models_keep_their_token_limit_and_their_tools():
    with serving(openai_reasoning) as server:
        client = Server(server.url)
        assert client.chat(HELLO, 5, tools=TOOLS).message["tool_calls"]
        server.requests.clear()
        assert client.chat(HELLO, 7).text == "ok"
    (plain,) = server.requests
    assert plain.body["max_completion_tokens"] == 7 and "reasoning_effort" not in plain.body


def test_gemini_is_asked_without_a_seed_and_waited_for_as_its_body_says(monkeypatch):
    pauses = []
    monkeypatch.setattr("time.sleep", pauses.append)
    wait = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "41s"}

    def gemini(request):
        if "seed" in request.body:
            fault = 'Invalid JSON payload received. Unknown name "seed": Cannot find field.'
            return Raw(400, json.dumps([{"error": {"code": 400, "message": fault}}]), JSON)
        if sum(pauses) < 41:
            return Raw(
                429, json.dumps([{"error": {"code": 429, "details": [wait]}}], indent=2), JSON
            )
        return "ok"

    with serving(gemini) as server:
        assert Server(server.url).chat(HELLO, 5, seed=3).text == "ok"
    assert len(pauses) == 1


def dashscope(request):
    if not request.body.get("stream"):
        return error("This model only support stream mode, please enable the stream parameter.")
    call = {"index": 0, "id": "1", "type": "function", "function": {"name": "search"}}
    deltas = [
        {"role": "assistant", "content": "A tone "},
        {"role": "assistant", "content": f"at {tone_in(request.clips[0]).start:.0f}."},
        {"tool_calls": [call]},
        *({"tool_calls": [{"index": 0, "function": {"arguments": a}}]} for a in ('{"a"', ": 1}")),
    ]
    choices = [[{"index": 0, "delta": delta}] for delta in deltas]
    choices.append([{"index": 0, "delta": {}, "finish_reason": "length"}])
    about = {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "mock"}
    events = [json.dumps(about | {"choices": choice}) for choice in choices]
    body = "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"])
    return Raw(200, body, {"Content-Type": "text/event-stream"})


def test_dashscope_gets_a_data_url_and_its_stream_is_put_together():
    with serving(dashscope) as server:
        server.audio_prefix = "data:;base64,"
        reply = Server(server.url).chat([user(wav(lighthouse(), Span(93, 99)), "When?")], 5)
    assert (reply.text, reply.message["role"], reply.cut_short) == (
        "A tone at 3.",
        "assistant",
        True,
    )
    assert reply.message["tool_calls"][0]["function"]["arguments"] == '{"a": 1}'
