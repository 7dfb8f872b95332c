import threading
from pathlib import Path

import pytest
from servers import Raw, Request, serving

from longear.errors import InputError, ServerError
from longear.models.chat.access import address, key_for
from longear.models.chat.messages import user
from longear.models.chat.server import Server

HELLO = [user("hello")]
SECRET = "sk-0123456789abcdef"


@pytest.fixture(autouse=True)
def pauses(monkeypatch: pytest.MonkeyPatch) -> list[float]:
    """The pauses that the client asks for, none of which is waited out."""
    asked: list[float] = []
    monkeypatch.setattr("time.sleep", asked.append)
    return asked


def test_the_only_model_is_used_and_a_choice_is_asked_for_otherwise() -> None:
    with serving(lambda request: request.body["model"]) as one:
        assert Server(one.url).chat(HELLO, 5).text == "mock"
    with serving(lambda _: "", ("a", "b")) as two, pytest.raises(ServerError, match="--llm-model"):
        Server(two.url).chat(HELLO, 5)


def test_busy_replies_are_retried_after_the_pause_asked_for(pauses: list[float]) -> None:
    replies = iter([Raw(429, headers={"Retry-After": "7"}), Raw(503), Raw(500), "at last"])
    with serving(lambda _: next(replies)) as loopback:
        assert Server(loopback.url).chat(HELLO, 5).text == "at last"
    assert pauses[0] == 7
    assert pauses[1] < pauses[2]


@pytest.mark.parametrize(
    ("reply", "message", "sent"),
    [
        (Raw(500, "out of memory"), "500.*out of memory", 4),
        (Raw(401), "LONGEAR_LLM_KEY", 1),
        (Raw(404), "ends in /v1", 1),
        (Raw(400, "maximum context length is 2048"), "lower --context", 1),
        (Raw(200, '{"choices": []}'), "no chat completion", 1),
        (Raw(200, "<html>"), "no chat completion", 1),
        (Raw(200, "<html>", {"Content-Type": "application/json"}), "no usable reply", 1),
    ],
)
def test_a_failure_names_its_cause_and_fix(reply: Raw, message: str, sent: int) -> None:
    with serving(lambda _: reply) as loopback, pytest.raises(ServerError, match=message):
        Server(loopback.url).chat(HELLO, 5)
    assert len(loopback.requests) == sent


def test_a_timeout_and_a_stopped_server_are_clear_errors() -> None:
    released = threading.Event()
    with serving(lambda _: str(released.wait())) as loopback:
        with pytest.raises(ServerError, match="raise --timeout"):
            Server(loopback.url, "mock", timeout=0.05).chat(HELLO, 5)
        released.set()
    with pytest.raises(ServerError, match="cannot be reached"):
        Server(loopback.url, "mock").chat(HELLO, 5)


def test_a_field_that_the_model_refuses_is_left_out_from_then_on() -> None:
    def model(request: Request) -> str | Raw:
        return (
            Raw(400, "Unsupported parameter: 'max_tokens'")
            if "max_tokens" in request.body
            else "ok"
        )

    with serving(model) as loopback:
        server = Server(loopback.url)
        assert [server.chat([user(word)], 5).text for word in "ab"] == ["ok", "ok"]
    assert len(loopback.requests) == 3


def test_a_field_is_kept_where_leaving_it_out_did_not_help() -> None:
    with serving(lambda r: Raw(422, str(r.body)) if "bad" in r.text else "ok") as loopback:
        server = Server(loopback.url)
        with pytest.raises(ServerError, match="422"):
            server.chat([user("bad")], 5)
        server.chat(HELLO, 5)
    assert loopback.requests[-1].body["max_tokens"] == 5


def test_usable_replies_are_cached_and_each_sampled_run_apart(tmp_path: Path) -> None:
    with serving(lambda _: str(len(loopback.requests))) as loopback:

        def ask(usable: bool = True, sample: int | None = None) -> str:
            server = Server(loopback.url, cache=tmp_path, sample=sample)
            return server.chat(HELLO, 5, lambda _: usable).text

        assert [ask(usable=False), ask(), ask()] == ["1", "2", "2"]
        assert [ask(sample=1), ask(sample=2), ask(sample=1)] == ["3", "4", "3"]
        for path in tmp_path.iterdir():
            path.write_text("{damaged")
        assert ask() == "5"
    assert [r.body.get("temperature") for r in loopback.requests] == [0, 0, None, None, 0]


def test_requests_run_together_up_to_the_limit() -> None:
    together, active, most = threading.Barrier(3, timeout=20), [], []

    def model(request: Request) -> str:
        active.append(request)
        together.wait()
        most.append(len(active))
        together.wait()
        active.remove(request)
        return request.text

    with serving(model) as loopback:
        server = Server(loopback.url, "mock", requests=3)

        def three(word: str) -> list[str]:
            return server.map(lambda n: server.chat([user(word + n)], 5).text, "123")

        assert server.map(three, "ab") == [["a1", "a2", "a3"], ["b1", "b2", "b3"]]
    assert max(most) == 3


def test_a_key_goes_only_to_the_server_that_it_is_for(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    monkeypatch.setenv("LONGEAR_JUDGE_KEY", "for-the-judge")
    monkeypatch.delenv("LONGEAR_LLM_KEY", raising=False)
    for name in ("ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: for-openai")
    with serving(lambda request: "ok") as loopback:
        for flag in ("--llm", "--judge"):
            Server(loopback.url, flag=flag).chat(HELLO, 5)
    sent = [request.headers.get("Authorization") for request in loopback.requests]
    assert sent == [None, "Bearer for-the-judge"]
    assert "for-openai" not in str([request.headers for request in loopback.requests])
    assert key_for("https://api.openai.com/v1", "--llm") == ("OPENAI_API_KEY", "for-openai")
    for url in ("http://api.openai.com/v1", "https://api.openai.com.example/v1"):
        assert key_for(url, "--llm") == ("LONGEAR_LLM_KEY", "")


def test_a_key_that_is_echoed_reaches_no_error_reply_or_cache(
    monkeypatch: pytest.MonkeyPatch, tmp_path: Path
) -> None:
    monkeypatch.setenv("LONGEAR_LLM_KEY", SECRET)
    with serving(lambda request: request.headers["Authorization"]) as loopback:
        assert Server(loopback.url, cache=tmp_path).chat(HELLO, 5).text == "Bearer [key]"
        loopback.model = lambda request: Raw(401, request.headers["Authorization"])
        with pytest.raises(ServerError, match=r"Bearer \[key\]"):
            Server(loopback.url).chat(HELLO, 5)
    assert [SECRET in path.read_text() for path in tmp_path.iterdir()] == [False]


def test_nothing_goes_to_a_redirect_or_through_a_plain_proxy(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    with serving(lambda _: "elsewhere") as other:
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        moved = Raw(307, headers={"Location": f"{other.url}/chat/completions"})
        with serving(lambda _: moved) as named, pytest.raises(ServerError, match="not followed"):
            Server(named.url).chat(HELLO, 5)
    assert (len(named.requests), len(other.requests)) == (1, 0)


@pytest.mark.parametrize(
    "url", ["http://host:8000", "http://HOST:8000/v1/", "http://host:8000/v1/chat/completions"]
)
def test_the_base_url_is_found_in_what_people_paste(url: str) -> None:
    assert address(url, "--llm") == "http://host:8000/v1"


@pytest.mark.parametrize(
    "url",
    [
        "host:8000",
        "http://",
        "http://host:port",
        "http://127.0..1:8000",
        f"http://me:{SECRET}@host",
        f"http://host?key={SECRET}",
    ],
)
def test_a_bad_url_is_refused_without_being_repeated(url: str) -> None:
    with pytest.raises(InputError, match="--llm takes a URL") as error:
        address(url, "--llm")
    assert SECRET not in str(error.value)
