"""What people verified, with their edits, as a set of its own."""

import os
import shlex
import subprocess
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from longear import jobs
from longear.bench.metrics import CHAIN_LENGTH
from longear.data.folder import SetFolder
from longear.data.records import TRACKS, Annotation, Label
from longear.data.review.audio_checks import entry_of
from longear.data.review.checks import check_times
from longear.data.review.claims import KINDS, Claim
from longear.data.review.consensus import Outcome
from longear.data.review.contents import Contents
from longear.data.review.edits import verified
from longear.data.review.questions import write_questions
from longear.errors import AudioError, InputError
from longear.jobs import record_io
from longear.jobs.record_io import writing

RECORD = "review.json"

Outcomes = Mapping[str, Outcome]


@dataclass(frozen=True)
class Exported:
    folder: str
    recordings: int
    labels: dict[str, int]
    """By kind; each dense caption counts."""
    notes: list[str] = field(default_factory=list)

    @property
    def scorable(self) -> bool:
        """Whether a model can be run on it, which takes more than atomic entries."""
        return any(kind not in TRACKS for kind in self.labels)


def command(*arguments: object) -> str:
    """A longear command, quoted so that it can be pasted into this system's shell."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["longear", *map(str, arguments)])


def exportable(claims: Sequence[Claim], outcomes: Outcomes) -> list[Claim]:
    """Which of one recording's claims go out.

    Its dense captions are one row, which waits until each is verified or rejected. An anchor
    recording's questions are one chain, which needs every step.
    """
    passed = [claim for claim in claims if outcomes[claim.key].state == "verified"]
    if claims[0].media.anchor and len(passed) < max(len(claims), CHAIN_LENGTH):
        return []
    states = {outcomes[claim.key].state for claim in claims if claim.kind == "DAC"}
    row_done = states <= {"verified", "rejected"}
    return [claim for claim in passed if claim.kind != "DAC" or row_done]


def write_export(
    contents: Contents,
    chosen: Mapping[str, Sequence[Claim]],
    outcomes: Outcomes,
    out: Path,
    about: dict[str, Any],
    progress: jobs.Progress,
) -> Exported:
    """The folder `out` appears whole or not at all. `about` is kept in it, as its record."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is not an empty folder; export to a new one")
    with writing(out), jobs.scratch(out.parent, ".export-") as draft:
        exported = _write(contents, chosen, outcomes, SetFolder.create(draft), progress)
        record_io.save(draft / RECORD, about | {"labels": exported.labels, "notes": exported.notes})
        if out.exists():
            out.rmdir()
        draft.rename(out)
    return replace(exported, folder=str(out))


def _write(
    contents: Contents,
    chosen: Mapping[str, Sequence[Claim]],
    outcomes: Outcomes,
    target: SetFolder,
    progress: jobs.Progress,
) -> Exported:
    written, notes, sources = list[Claim](), list[str](), _by_source(chosen)
    for number, (name, claims) in enumerate(sources.items(), 1):
        media = contents.media[name]
        try:
            audio = entry_of(contents.audio(media), media).path
        except AudioError as error:
            notes.append(f"{name} is left out: {error}")
            continue
        final = [verified(claim, outcomes[claim.key]) for claim in claims]
        target.add_audio(name, audio, link=audio.is_symlink())
        target.save_annotation(_with_only(contents.annotations[name], final))
        target.save_labels(name, [c.record for c in final if isinstance(c.record, Label)])
        written += final
        notes += [f"{name} {c.content.span.clock(1)}: {f.message}" for c, f in check_times(final)]
        progress("exporting", number, len(sources))
    if not written:
        raise AudioError(notes[0])
    write_questions(contents.folder.path, target.path, written)
    splits = contents.folder.splits()
    target.set_splits({name: splits[name] for name in target.names()})
    target.publish()
    counts = Counter(claim.kind for claim in written)
    return Exported("", len(target.names()), {k: counts[k] for k in KINDS if counts[k]}, notes)


def _by_source(chosen: Mapping[str, Sequence[Claim]]) -> dict[str, list[Claim]]:
    """An anchor recording goes with the one that it is rebuilt from."""
    grouped = defaultdict(list)
    for claim in chain(*chosen.values()):
        grouped[claim.media.anchor.source if claim.media.anchor else claim.media.name].append(claim)
    return grouped


def _with_only(annotation: Annotation, claims: Sequence[Claim]) -> Annotation:
    """The timeline stays, unverified, since a trajectory cannot be written without one."""
    in_order = sorted(claims, key=lambda claim: claim.content.span)
    tracks: dict[str, Any] = {t: tuple(c.record for c in in_order if c.kind == t) for t in TRACKS}
    return replace(annotation, **tracks, passages=(), made_from="")
