"""The text path against `transformers serve`. So small a model tests the protocol, not answers."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import httpx2
import pytest
from servers import TARGET, lighthouse, script, serving
from transformers import AutoTokenizer

from longear.errors import ServerError
from longear.models.chat.messages import user
from longear.models.chat.server import Server
from longear.reasoning import Heard, NoAnswer, Reasoner, Settings
from longear.span import Span
from longear.thinkers.factory import thinker_maker
from longear.thinkers.options import ThinkerOptions
from longear.thinkers.served.clips import wav
from longear.thinkers.served.lines import Budget, tokens

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT = 1024


@pytest.fixture(scope="module")
def url(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    log = tmp_path_factory.mktemp("server") / "log"
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", MODEL]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    command += ["--max-model-len", str(CONTEXT)]  # It refuses any request that is over the budget.
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    with log.open("w") as file:
        process = subprocess.Popen(command, stdout=file, stderr=file, env=environment)
    try:
        _wait_for(process, f"http://127.0.0.1:{port}/health", log)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.terminate()
        process.wait()


def _wait_for(process: subprocess.Popen, health: str, log: Path) -> None:
    for _ in range(3000):
        assert process.poll() is None, log.read_text()
        try:
            httpx2.get(health, trust_env=False).raise_for_status()
            return
        except httpx2.HTTPError:
            time.sleep(0.2)
    pytest.fail(log.read_text())


@pytest.fixture(scope="module")
def heard() -> Heard:
    return lighthouse(3600)


def reasoner(heard: Heard, url: str, settings: Settings, context: int = CONTEXT) -> Reasoner:
    options = ThinkerOptions(llm=url, context=context, requests=1, timeout=600)
    return Reasoner(heard, thinker_maker(options)(heard), settings)


def test_the_client_finds_the_model_and_sees_a_reply_cut_short(url: str) -> None:
    completion = Server(url).chat([user("Count from one to twenty.")], max_tokens=4)
    assert completion.text
    assert completion.cut_short
    with pytest.raises(ServerError, match="pinned to"):
        Server(url, "another-model").chat([user("Hello")], max_tokens=4)


def test_a_server_that_drops_the_audio_is_found_out(heard: Heard, url: str, caplog) -> None:
    Server(url).chat([user(wav(heard, Span(0, 2)), "What is this?")], max_tokens=1)
    assert "seems to ignore audio" in caplog.text


def test_a_real_model_captions_a_span_and_answers_within_the_budget(heard: Heard, url: str) -> None:
    thinking = reasoner(heard, url, Settings(2, timeline=False))
    (caption,) = thinking.describe(Span(108, 113))
    assert "lighthouse" in caption.text.lower()
    answer = thinking.ask("What does the lighthouse keeper climb?")
    assert "tower" in answer.text.lower()
    assert any(citation.overlap(Span(108, 113)) for citation in answer.citations)


def test_whatever_a_real_model_writes_a_guess_is_the_planted_sentence(heard, url) -> None:
    thinking = reasoner(heard, url, Settings(3, timeline=False))
    best, *_ = thinking.find("the keeper lights the lamp", guess=True)
    assert best.covers(110) and TARGET in best.text and best.duration < 60


@pytest.mark.parametrize("context", [1024, 4096])
def test_every_request_fits_the_context_by_the_model_s_own_count(
    heard: Heard, context: int
) -> None:
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    search = '<tool_call>{"name": "search", "arguments": {"query": "bread"}}</tool_call>'
    crop = '<tool_call>{"name": "crop_audio", "arguments": {"start_sec": 0, "end_sec": 3600}}'
    turns = script(search, crop, "Bread.")
    # In a small context, this model never sees that it has searched already.
    ending = pytest.raises(NoAnswer) if context == 1024 else nullcontext()
    with serving(lambda r: turns(r) if "tools" in r.body else "Talk.") as mock, ending:
        reasoner(heard, mock.url, Settings(), context).ask("What does the baker make?")
    sizes = [
        len(tokenizer.apply_chat_template(r.body["messages"], return_dict=False))
        + len(tokenizer.encode(str(r.body.get("tools", ""))))
        for r in mock.requests
    ]
    assert context / 2 < max(sizes) <= context - Budget(context).reply
    chinese = "01:02-01:09 说话人一：无人驾驶汽车眼下被吹捧得快到顶点了。"
    assert len(tokenizer.encode(chinese)) <= tokens(chinese)
