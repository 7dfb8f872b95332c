"""The review page's app: one reviewer's session, behind a few routes."""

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
from longear.data.review import Claim, Content, Flag, Review, Session, Verdict
from longear.data.review.audio_checks import Audio
from longear.data.review.export import command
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
    replaces: str | None = None
    """The id of this reviewer's verdict on the label, as the page showed it."""


def review_app(
    review: Review,
    session: Session,
    quorum: int = 1,
    listen: bool = True,
    progress: jobs.Progress = jobs.no_progress,
) -> FastAPI:
    """The checks are run now. Unless `session` is settling, no route shows another's verdict."""
    page = _Page(review, session, quorum, listen, progress)
    app = page_app(REVIEW)
    app.get("/api/queue")(page.queue)
    app.get("/api/agreement")(page.agreement)
    app.get("/api/status")(page.status)
    app.get("/api/recordings/{name}/annotation")(page.annotation)
    app.get("/api/recordings/{name}/waveform")(page.waveform)
    app.get("/api/recordings/{name}/audio")(page.audio)
    app.get("/api/verdicts")(page.verdicts)
    app.post("/api/verdicts")(page.record)
    app.post("/api/export")(page.export)
    return app


class _Page:
    def __init__(
        self, review: Review, session: Session, quorum: int, listen: bool, progress: jobs.Progress
    ) -> None:
        self._review, self._session, self._quorum, self._listen = review, session, quorum, listen
        self._loaded = lru_cache(OPEN_RECORDINGS)(review.audio)
        self._loading = defaultdict[str, threading.Lock](threading.Lock)
        self._lock = threading.Lock()
        self._labels = self._checked(progress)
        self._storage = digest(str(review.path.resolve()), session.reviewer, session.settling)
        """Names this set and reviewer in a browser's storage."""

    def queue(self) -> Response:
        self._refresh()
        review, session, place = self._review, self._session, self._review.path.resolve()
        recordings = review.contents.media.items()
        queue = {
            "set": place.name,
            "storage": self._storage,
            "reviewer": session.reviewer,
            "settling": session.settling,
            "quorum": self._quorum,
            "notes": review.contents.notes,
            "recordings": {n: {"source": m.title, "duration": m.duration} for n, m in recordings},
            "labels": self._labels,
        }
        return reply(queue | self._verdicts())

    def verdicts(self, storage: str, known: int) -> Response:
        """Null if there has been no verdict since the revision that the page knows."""
        self._require_session(storage == self._storage)
        return reply(None if known == self._review.store.revision() else self._verdicts())

    def record(self, posted: Posted) -> Response:
        session = self._session
        self._require_session(
            (posted.reviewer, posted.ruling) == (session.reviewer, session.settling)
        )
        with self._lock:
            if posted.decision == "undo":
                session.undo(posted.subject, posted.id)
                return reply({"saved": posted.id})
            claim = self._review.claim(posted.subject)
            self._require_current(claim, posted)
            if posted.decision == "accept":
                session.accept(claim, posted.content, posted.note, posted.id)
            else:
                session.reject(claim, posted.note, posted.id, posted.content)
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

    def status(self, quorum: int) -> Response:
        self._refresh()
        return reply(asdict(self._review.status(quorum)) | {"out": str(self._next_export())})

    def export(self, quorum: Annotated[int, Body(embed=True)]) -> Response:
        """The place is the server's choice, so that a visitor can write nowhere else."""
        self._refresh()
        exported = self._review.export(self._next_export(), quorum)
        scoring = command("bench", "run", exported.folder) if exported.scorable else None
        return reply(asdict(exported) | {"scoring": scoring})

    def _require_session(self, same: bool) -> None:
        if not same:
            name = self._session.reviewer
            raise HTTPException(409, f"the server now runs another review, {name}'s")

    def _require_current(self, claim: Claim, posted: Posted) -> None:
        """An older tab, or a verdict sent late, must not overrule one that it never saw."""
        latest = self._session.latest(claim)
        if latest and latest.id != posted.replaces and not self._review.store.get(posted.id):
            raise InputError(
                "you have judged that label in another tab, and that verdict stands; "
                "open the label to change it"
            )

    def _verdicts(self) -> dict[str, Any]:
        return {
            "revision": self._review.store.revision(),
            "verdicts": [_verdict(verdict) for verdict in self._session.history()],
            "others": self._others() if self._session.settling else {},
        }

    def _audio(self, name: str) -> Audio:
        """A recording's waveform and sound are asked for together, and one decoding serves both."""
        with self._loading[name]:
            return self._loaded(name)

    def _refresh(self) -> None:
        with self._lock:
            if self._review.refresh():
                self._loaded.cache_clear()
                self._labels = self._checked(jobs.no_progress)

    def _checked(self, progress: jobs.Progress) -> list[dict[str, Any]]:
        if len(self._review.claims) > MAX_LABELS:
            raise InputError(
                f"the page takes {MAX_LABELS:,} labels at most, not {len(self._review.claims):,}; "
                "choose some with --kind or --split"
            )
        return [_label(*flagged) for flagged in self._review.queue(self._listen, progress)]

    def _others(self) -> dict[str, Any]:
        latest, outcomes = self._review.store.latest(), self._review.outcomes(self._quorum)
        return {
            key: {"state": outcomes[key].state, "verdicts": [_verdict(v) for v in verdicts]}
            for key, verdicts in latest.items()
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
