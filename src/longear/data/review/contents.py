"""A set's labels and annotations, read as claims."""

import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from longear.data.anchors.manifest import read_anchors, within
from longear.data.folder import SetFolder
from longear.data.records import TASKS, TRACKS, Annotation, Label, Provenance, Sentence, Sound
from longear.data.review.claims import KINDS, Claim, Content, Kind, Media
from longear.data.review.questions import read_questions
from longear.errors import AudioError, InputError

_TEXT_FIELDS = ("text", "transcription", "description")


class Contents:
    """The set as it was when this was made. A file that cannot be read is noted and passed over."""

    def __init__(self, path: str | os.PathLike[str], split: str | None = None) -> None:
        self._written: dict[tuple[float, float, str], tuple[float, float]] = {}
        self.folder = SetFolder(path, self._straighten)
        self._stamp = self._stamp_now()
        self.notes: list[str] = []
        self.annotations = {a.name: a for a in self._annotations(split)}
        self.media = {media.name: media for media in self._media()}
        found = {name: self._claims(annotation) for name, annotation in self.annotations.items()}
        for claim in read_questions(self.folder.path, self.media, self.notes):
            found.setdefault(claim.media.name, []).append(claim)
        self.claims = {name: _in_order(claims) for name, claims in sorted(found.items())}
        """By recording, then by kind and time. A label that is there twice counts once."""

    @property
    def stale(self) -> bool:
        return self._stamp != self._stamp_now()

    def audio(self, media: Media) -> Path:
        if not media.anchor:
            return self.folder.audio(media.name)
        if not (path := within(self.folder.path, media.anchor.audio_path, "anchor")).is_file():
            raise AudioError(f"{path} is missing; run longear data rebuild {self.folder.path}")
        return path

    def keep(self, claim: Claim) -> None:
        """Make a judged label outlive a new run of `tasks`.

        A kept label displaces those that it clashes with, so they are kept too, to be judged in
        their turn; and dense captions are of use only as a whole row.
        """
        for other in self.claims[claim.media.name] if claim.kind in TASKS else ():
            if other.kind == claim.kind and isinstance(other.record, Label):
                one, two = claim.content, other.content
                if claim.kind == "DAC" or one.text == two.text or one.span == two.span:
                    self.folder.keep(other.record)

    def _annotations(self, split: str | None) -> Iterator[Annotation]:
        splits = self.folder.splits() if split else {}
        if split and split not in splits.values():
            held = ", ".join(sorted(set(splits.values()))) or "none"
            raise InputError(f"{self.folder.path} has no split {split!r}; it has {held}")
        return (a for a in self.folder.annotations(self.notes) if splits.get(a.name) == split)

    def _media(self) -> Iterator[Media]:
        for a in self.annotations.values():
            yield Media(a.name, a.source, a.duration, a.sha256)
        for anchor in read_anchors(self.folder.path, self.notes):
            if source := self.annotations.get(anchor.source):
                title = f"{source.source} + {anchor.edit}"
                yield Media(anchor.media_id, title, anchor.duration, anchor.samples_sha256, anchor)

    def _claims(self, annotation: Annotation) -> list[Claim]:
        try:
            labels = self.folder.labels(annotation.name)
        except InputError as error:
            labels = []
            self.notes.append(str(error))
        claims = [self._claim(annotation, label.task, label, label.provenance) for label in labels]
        for track in TRACKS:
            maker = annotation.provenance.get(track)
            claims += [self._claim(annotation, track, e, maker) for e in getattr(annotation, track)]
        return claims

    def _claim(
        self, about: Annotation, kind: Kind, record: Label | Sentence | Sound, by: Provenance | None
    ) -> Claim:
        text = next(getattr(record, name) for name in _TEXT_FIELDS if hasattr(record, name))
        times = self._written.get((record.start, record.end, text), (record.start, record.end))
        content = Content(*times, text, getattr(record, "speaker_attr", "")).rounded()
        made_by = f"{by.by} {by.name}" if by else ""
        return Claim(kind, self.media[about.name], content, record, made_by)

    def _straighten(self, entry: dict[str, Any]) -> dict[str, Any]:
        """No record can hold reversed or negative times, so those are set aside for the claim."""
        start, end = entry.get("start"), entry.get("end")
        if not isinstance(start, int | float) or not isinstance(end, int | float):
            return entry
        if 0 <= start <= end or not -math.inf < start + end < math.inf:
            return entry
        span = Content(start, end, "").span
        text = next((entry[name] for name in _TEXT_FIELDS if name in entry), "")
        self._written[span.start, span.end, str(text)] = start, end
        return entry | {"start": span.start, "end": span.end}

    def _stamp_now(self) -> dict[str, int]:
        patterns = ("annotations/[!.]*.json", "labels/[!.]*.json", "metadata/*/[!.]*.jsonl")
        paths = (path for pattern in patterns for path in self.folder.path.glob(pattern))
        return {str(path): path.lstat().st_mtime_ns for path in paths}


def _in_order(claims: list[Claim]) -> list[Claim]:
    """Questions stay as they were written, since a chain's steps build on each other."""

    def place(claim: Claim) -> tuple[int, float]:
        return KINDS.index(claim.kind), 0 if claim.kind == "question" else claim.content.span.start

    return sorted({claim.key: claim for claim in claims}.values(), key=place)
