"""The routes that search, ask and describe: in one recording, or through the whole library."""

from collections.abc import Iterable
from typing import Annotated, Any

from fastapi import APIRouter, Body, Response

from longear.export.document import plain
from longear.reasoning import Trace
from longear.search.results import Hit
from longear.web.routing import Opened, Served, Text, Time
from longear.web.served import ServedLibrary, short
from longear.web.shell import reply

router = APIRouter(prefix="/api")


@router.post("/find")
def find_everywhere(query: Text, served: Served) -> Response:
    served.require_folder()
    hits = served.library.find(query, index=False)
    return reply({"matches": _located(hits, served), "more": hits.more, "notes": hits.notes})


@router.post("/ask")
def ask_everywhere(query: Text, task: Text, served: Served) -> Response:
    served.require_folder()
    with served.reporting(task) as progress:
        answer = served.library.ask(query, index=False, progress=progress)
    cited = (hit for hit in answer.citations if isinstance(hit, Hit))
    return reply({"answer": answer.text, "matches": _located(cited, served)})


@router.post("/recordings/{id}/find")
def find(
    id: str, query: Text, recording: Opened, served: Served, guess: Annotated[bool, Body()] = False
) -> Response:
    with served.locks[id]:
        matches = recording.find(query, guess=guess)
    return reply(
        {"matches": plain(matches), "notes": matches.notes, "trace": _steps(matches.trace)}
    )


@router.post("/recordings/{id}/ask")
def ask(id: str, query: Text, recording: Opened, served: Served) -> Response:
    with served.locks[id]:
        answer = recording.ask(query)
    return reply(plain(answer) | {"trace": _steps(answer.trace)})


@router.post("/recordings/{id}/describe")
def describe(id: str, start: Time, end: Time, recording: Opened, served: Served) -> Response:
    with served.locks[id]:
        return reply(plain(recording.describe(start, end)))


@router.post("/recordings/{id}/like")
def like(start: Time, end: Time, recording: Opened) -> Response:
    return reply({"matches": plain(recording.find(like=(start, end)))})


@router.get("/recordings/{id}/sections")
def sections(id: str, task: str, recording: Opened, served: Served) -> Response:
    """Writing the titles can take minutes, so no query waits behind it."""
    with served.reporting(task) as progress, served.locks[id, "writing"]:
        return reply(plain(recording.timeline(progress)))


@router.get("/recordings/{id}/sections/quick")
def quick_sections(id: str, recording: Opened, served: Served) -> Response:
    """Titled by keywords, to show until then."""
    with served.locks[id]:
        return reply(plain(recording.reasoner.timeline()))


@router.post("/recordings/{id}/summary")
def summary(id: str, task: Text, recording: Opened, served: Served) -> Response:
    with served.reporting(task) as progress, served.locks[id, "summarising"]:
        return reply(plain(recording.summary(progress=progress)))


@router.get("/tasks/{task}")
async def progress(task: str, served: Served) -> Response:
    return reply((work := served.tasks.get(task)) and work.report())


def _located(hits: Iterable[Hit], served: ServedLibrary) -> list[dict[str, Any]]:
    """The page knows a recording by its id and name, and never by its path."""
    shown = ("start", "end", "score", "text", "speaker", "turns", "near_miss")
    return [
        {name: plain(getattr(hit, name)) for name in shown}
        | {"id": short(hit.id), **served.label(hit.file)}
        for hit in hits
    ]


def _steps(trace: Trace) -> Any:
    return plain(trace[0].to_json()) if trace else None
