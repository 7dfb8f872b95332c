"""The HTML of each page: one frame, with the page's own styles and script."""

from pathlib import Path
from string import Template

STATIC = Path(__file__).with_name("static")
_FRAME = Template(Path(__file__).with_name("page.html").read_text("utf-8"))


def _page(body: str, *styles: str) -> str:
    names = ("theme", "base", "frame", *styles)
    links = "".join(f'<link rel="stylesheet" href="/static/{name}.css">' for name in names)
    return _FRAME.substitute(styles=links, body=body)


def _app(script: str, *styles: str) -> str:
    body = f"""<div id="app"></div><noscript>longear's page needs JavaScript.</noscript>
    <script type="module" src="/static/{script}.js"></script>"""
    return _page(body, "timeline/timeline", *styles)


LISTENING = _app(
    "main", "library/library", "recording/layout", "recording/transcript", "recording/panels"
)
REVIEW = _app("review/main", "review/queue", "review/editor", "review/results", "review/narrow")
SIGN_IN = _page(
    """<main class="state">
    <h2>This page needs its token</h2>
    <p>Open the whole address that longear printed when it started, or paste that address here.
    This browser then remembers it.</p>
    <form class="actions"><input name="token" aria-label="Address or token" autocomplete="off"
    required autofocus><button class="primary">Open</button></form></main>"""
)
