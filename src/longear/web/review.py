"""The review page's app: one person's desk, behind a few routes."""

import threading
from collections import defaultdict
from dataclasses import asdict, dataclass
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Annotated, Any

from fastapi import Body, FastAPI, HTTPException, Request, Response
from pydantic import Field

from longear import jobs
from longear.data.records import TRACKS, digest
from longear.data.review import Claim, Content, Desk, Flag, Review, Verdict
from longear.data.review.listening import Audio
from longear.data.review.verdicts import Decision
from longear.errors import InputError
from longear.web.markup import REVIEW
from longear.web.playback import playback
from longear.web.shell import page_app, reply

MAX_LABELS = 200_000  # The page holds its whole queue, at about 300 bytes a label.
OPEN_RECORDINGS = 8


@dataclass(frozen=True)
class Posted:
    id: Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
    reviewer: str
    ruling: bool
    decision: Decision
    subject: str
    content: Content | None = None
    note: str = ""


def review_app(
    review: Review,
    desk: Desk,
    quorum: int = 1,
    listen: bool = True,
    progress: jobs.Progress = jobs.no_progress,
) -> FastAPI:
    """The checks are run now. Unless `desk` is settling, no route shows another's verdict."""
    page = _Page(review, desk, quorum, listen, progress)
    app = page_app(REVIEW)
    app.get("/api/queue")(page.queue)
    app.get("/api/agreement")(page.agreement)
    app.get("/api/standing")(page.standing)
    app.get("/api/recordings/{name}/annotation")(page.annotation)
    app.get("/api/recordings/{name}/waveform")(page.waveform)
    app.get("/api/recordings/{name}/audio")(page.audio)
    app.post("/api/verdicts")(page.record)
    app.post("/api/export")(page.export)
    return app


class _Page:
    def __init__(
        self, review: Review, desk: Desk, quorum: int, listen: bool, progress: jobs.Progress
    ) -> None:
        self._review, self._desk, self._quorum, self._listen = review, desk, quorum, listen
        self._heard = lru_cache(OPEN_RECORDINGS)(review.audio)
        self._hearing = defaultdict[str, threading.Lock](threading.Lock)
        self._lock = threading.Lock()
        self._labels = self._checked(progress)

    def queue(self) -> Response:
        self._refresh()
        review, desk, place = self._review, self._desk, self._review.path.resolve()
        recordings = review.contents.media.items()
        queue = {
            "set": place.name,
            "desk": digest(str(place), desk.reviewer, desk.settling),
            "reviewer": desk.reviewer,
            "settling": desk.settling,
            "quorum": self._quorum,
            "notes": review.contents.notes,
            "recordings": {n: {"source": m.title, "duration": m.duration} for n, m in recordings},
            "labels": self._labels,
            "verdicts": [_verdict(verdict) for verdict in desk.history()],
            "others": self._others() if desk.settling else {},
        }
        return reply(queue)

    def record(self, posted: Posted) -> Response:
        desk = self._desk
        if (posted.reviewer, posted.ruling) != (desk.reviewer, desk.settling):
            raise HTTPException(409, f"the server is now at another desk, {desk.reviewer}'s")
        if posted.decision == "undo":
            desk.undo(posted.subject, posted.id)
        elif posted.decision == "accept":
            desk.accept(self._review.claim(posted.subject), posted.content, posted.note, posted.id)
        else:
            desk.reject(self._review.claim(posted.subject), posted.note, posted.id)
        return reply({"saved": posted.id})

    def annotation(self, name: str) -> Response:
        claims = self._review.contents.claims.get(name, ())
        entries = [_label(claim, []) for claim in claims if claim.kind in (*TRACKS, "DAC")]
        if claims and (anchor := claims[0].media.anchor):
            edits = (Content(s.edited_start, s.edited_end, anchor.edit) for s in anchor.edits)
            entries += [{"kind": "planted", **_content(edit)} for edit in edits]
        return reply({"entries": entries})

    def waveform(self, name: str) -> Response:
        return Response(self._audio(name).levels, media_type="application/octet-stream")

    def audio(self, name: str, request: Request, start: float = 0) -> Response:
        source = self._audio(name).source
        return playback(request, source, self._review.contents.media[name].duration, start)

    def agreement(self) -> Response:
        return reply(asdict(self._review.agreement()))

    def standing(self, quorum: int) -> Response:
        self._refresh()
        return reply(asdict(self._review.standing(quorum)) | {"out": str(self._next_export())})

    def export(self, quorum: Annotated[int, Body(embed=True)]) -> Response:
        """The place is the server's choice, so that a visitor can write nowhere else."""
        self._refresh()
        return reply(asdict(self._review.export(self._next_export(), quorum)))

    def _audio(self, name: str) -> Audio:
        """A recording's waveform and sound are asked for together, and one decoding serves both."""
        with self._hearing[name]:
            return self._heard(name)

    def _refresh(self) -> None:
        with self._lock:
            if self._review.refresh():
                self._heard.cache_clear()
                self._labels = self._checked(jobs.no_progress)

    def _checked(self, progress: jobs.Progress) -> list[dict[str, Any]]:
        if len(self._review.claims) > MAX_LABELS:
            raise InputError(
                f"the page takes {MAX_LABELS:,} labels at most, not {len(self._review.claims):,}; "
                "choose some with --kind or --split"
            )
        return [_label(*flagged) for flagged in self._review.queue(self._listen, progress)]

    def _others(self) -> dict[str, Any]:
        standing, outcomes = self._review.store.standing(), self._review.outcomes(self._quorum)
        return {
            key: {"state": outcomes[key].state, "verdicts": [_verdict(v) for v in verdicts]}
            for key, verdicts in standing.items()
            if key in outcomes
        }

    def _next_export(self) -> Path:
        place = self._review.path.resolve()
        names = (f"{place.name}-verified{f'-{n}' if n > 1 else ''}" for n in count(1))
        return next(path for path in map(place.with_name, names) if not path.exists())


def _label(claim: Claim, flags: list[Flag]) -> dict[str, Any]:
    return {
        "key": claim.key,
        "kind": claim.kind,
        "recording": claim.media.name,
        "madeBy": claim.made_by,
        "options": claim.options,
        "flags": [asdict(flag) for flag in flags],
        **_content(claim.content),
    }


def _verdict(verdict: Verdict) -> dict[str, Any]:
    names = ("id", "reviewer", "decision", "subject", "note", "ruling")
    content = verdict.content and _content(verdict.content)
    return {name: getattr(verdict, name) for name in names} | {"content": content}


def _content(said: Content) -> dict[str, Any]:
    return {"start": said.start, "end": said.end, "text": said.text, "detail": said.detail}
