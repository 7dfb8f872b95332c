"""Who is answered. Every request here goes to the test's own server, over loopback."""

import socket
import threading

import httpx2 as httpx
import pytest
from fastapi import Request
from pages import client
from playwright.sync_api import expect

from longear.errors import InputError
from longear.web.app import create_app
from longear.web.guard import MAX_BODY
from longear.web.markup import LISTENING
from longear.web.server import Server
from longear.web.shell import page_app
from longear.web.tokens import lasting_token


@pytest.fixture
def app():
    app = page_app(LISTENING)

    @app.post("/api/echo")
    async def echo(request: Request) -> int:
        return len(await request.body())

    return app


def stranger(server: Server) -> httpx.Client:
    http = client(server)
    del http.headers["authorization"]
    return http


def test_by_default_it_listens_on_loopback(serve, app):
    server = serve(app)
    assert server.url == f"http://127.0.0.1:{server.port}/?token={server.token}"
    reply = client(server).get("/")
    assert reply.status_code == 200
    assert "default-src 'none'" in reply.headers["content-security-policy"]
    assert "unsafe" not in reply.headers["content-security-policy"]


def test_only_this_machines_names_are_answered(serve, app):
    http = client(serve(app))
    for host in ("localhost:9", "LOCALHOST", "127.0.0.1:9", "[::1]:9"):
        assert http.get("/", headers={"host": host}).status_code == 200
    for host in ("other.example", "localhost.other.example", "127.0.0.1.example", "[", ""):
        assert http.get("/", headers={"host": host}).status_code == 403


def test_another_site_may_link_to_the_page_and_nothing_more(serve, app):
    server = serve(app)
    http, link = client(server), {"sec-fetch-site": "cross-site", "sec-fetch-mode": "navigate"}
    assert http.post("/api/echo", headers={"origin": server.origin}).status_code == 200
    for origin in ("http://other.example", "null", "http://127.0.0.1:9"):
        assert http.post("/api/echo", headers={"origin": origin}).status_code == 403
    assert http.get("/static/main.js", headers={"sec-fetch-site": "same-site"}).status_code == 403
    assert http.get("/static/main.js", headers=link).status_code == 403
    assert http.get("/", headers=link).status_code == 200


def test_every_visitor_needs_the_token_and_then_has_it_in_a_cookie(serve, app):
    server = serve(app)
    http = stranger(server)
    for path in ("/", "/static/main.js", "/?token=wrong", "/?token=%E4%B8%AD", "/api/echo"):
        assert http.get(path).status_code == 401
    assert not http.cookies
    entry = http.get(server.url)
    assert (entry.text, "HttpOnly" in entry.headers["set-cookie"]) == (LISTENING, True)
    assert http.get("/static/main.js").status_code == 200


def test_the_token_lasts_only_on_loopback_and_its_key_is_private(serve, app, home):
    local, public = serve(app), serve(app, host="0.0.0.0")
    assert local.token == lasting_token(local.port) != lasting_token(public.port) != public.token
    assert (home / "page.key").stat().st_mode & 0o777 == 0o600
    (home / "page.key").unlink()
    assert lasting_token(local.port) != local.token


def test_a_wrong_token_is_explained_and_a_bookmark_outlasts_a_restart(page, serve, folder):
    first = Server(create_app(folder))
    serving = threading.Thread(target=first.run)
    serving.start()
    try:
        page.goto(f"{first.origin}/?token=wrong#/?q=bees")
        expect(page.get_by_role("heading")).to_have_text("This page needs its token")
        page.get_by_label("Address or token").fill(first.url)
        page.keyboard.press("Enter")
        expect(page).to_have_url(bookmark := f"{first.origin}/#/?q=bees")
        page.goto("about:blank")
    finally:
        first.stop()
        serving.join()
    assert page.context.cookies()[0]["expires"] > 0  # It outlasts the browser too.
    serve(create_app(folder), port=first.port)
    page.goto(bookmark)
    expect(page.get_by_role("heading", name="interviews")).to_be_visible()


def test_a_chosen_token_is_used_and_must_be_long(serve, app, monkeypatch):
    monkeypatch.setenv("LONGEAR_TOKEN", "a-long-enough-token")
    assert serve(app).url.endswith("token=a-long-enough-token")
    monkeypatch.setenv("LONGEAR_TOKEN", "short")
    with pytest.raises(InputError, match="16 to 256"):
        Server(app)


def test_a_large_request_is_refused_whether_or_not_it_gives_its_length(serve, app):
    http = client(serve(app))
    assert http.post("/api/echo", content=bytes(MAX_BODY)).json() == MAX_BODY
    for content in (bytes(MAX_BODY + 1), iter([bytes(MAX_BODY), b"x"])):
        assert "over 1 MB" in http.post("/api/echo", content=content).json()["error"]


def test_static_files_are_only_the_pages_own(serve, app):
    http = client(serve(app))
    for path in ("/static/..%2Fguard.py", "/static/%2e%2e/guard.py", "/docs", "/openapi.json"):
        assert http.get(path).status_code == 404


def test_a_port_in_use_is_named(app):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"port {port} is in use; choose another with --port"):
            Server(app, port=port)
