"""A set under review: its claims, their flags, and what people have said of them."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path

from longear import jobs
from longear.data.folder import is_set
from longear.data.records import TRACKS, Annotation
from longear.data.review.agreement import Agreement, agreement
from longear.data.review.annotation_checks import check_against_annotation, check_reliability
from longear.data.review.audio_checks import Audio, check_against_audio, load_audio
from longear.data.review.checks import Flag, Flagged, check_times
from longear.data.review.claims import KINDS, Claim, kind_named
from longear.data.review.consensus import STATES, Outcome, outcome
from longear.data.review.contents import Contents
from longear.data.review.edits import with_verdicts
from longear.data.review.export import Exported, command, exportable, write_export
from longear.data.review.session import Session
from longear.data.review.verdicts import VerdictStore
from longear.errors import AudioError, InputError

VERDICTS, CACHE = "review", ".heard"


@dataclass(frozen=True)
class Status:
    quorum: int
    kinds: dict[str, dict[str, int]]
    """By kind, how many labels are in each state, and how many are `ready` for export."""
    orphans: int
    """Labels that have verdicts but are not under review: changed, removed or filtered out."""


@dataclass(frozen=True)
class Merged:
    added: int
    unmatched: int
    """Of those added, the verdicts on labels that this set does not have."""


class Review:
    """The labels of `kinds`, or of every kind, in `split`, or in any."""

    def __init__(
        self, path: str | os.PathLike[str], kinds: Collection[str] = (), split: str | None = None
    ) -> None:
        self.path = Path(path)
        self._kinds, self._split = {kind_named(kind) for kind in kinds} or set(KINDS), split
        self._read()
        self.store = VerdictStore(self.path / VERDICTS)

    def refresh(self) -> bool:
        """Read the set again if it has changed, and say whether it had."""
        if stale := self.contents.stale:
            self._read()
        return stale

    def claim(self, key: str) -> Claim:
        if key not in self.claims:
            raise InputError("that label has changed or is gone from the set; reload the queue")
        return self.claims[key]

    def audio(self, recording: str) -> Audio:
        if not (media := self.contents.media.get(recording)):
            raise InputError(f"{self.path} has no recording {recording[:100]!r}")
        return load_audio(self.contents.audio(media), media, self.path / CACHE)

    def queue(
        self, listen: bool = True, progress: jobs.Progress = jobs.no_progress
    ) -> list[tuple[Claim, list[Flag]]]:
        """Every claim with its flags: the impossible, the doubtful, task labels, then the rest."""
        flags: dict[str, list[Flag]] = defaultdict(list)
        for number, name in enumerate(self._under_review, 1):
            for claim, flag in self._check(name, listen):
                flags[claim.key].append(flag)
            progress("checking", number, len(self._under_review))

        def urgency(claim: Claim) -> tuple[bool, bool, bool]:
            found = flags[claim.key]
            return not any(flag.impossible for flag in found), not found, claim.kind in TRACKS

        return [(claim, flags[claim.key]) for claim in sorted(self.claims.values(), key=urgency)]

    def desk(self, reviewer: str, settling: bool = False) -> Session:
        """One person's session. With `settling`, their verdicts are rulings, which end disputes."""
        return Session(self.store, reviewer, settling, lambda claim: self.contents.keep(claim))

    def outcomes(self, quorum: int = 1) -> dict[str, Outcome]:
        """By each claim's key. `quorum` is how many people must have judged a verified label."""
        if quorum < 1:
            raise InputError(f"a label needs at least one reviewer, not {quorum}")
        latest = self.store.latest()
        return {
            key: outcome(claim.content, latest.get(key, ()), quorum)
            for key, claim in self.claims.items()
        }

    def judged(self) -> list[Claim]:
        """The claims that have a verdict."""
        latest = self.store.latest()
        return [claim for key, claim in self.claims.items() if key in latest]

    def keep_judged(self) -> None:
        """Do for verdicts that came from elsewhere what a session does as each is given."""
        for claim in self.judged():
            self.contents.keep(claim)

    def corrector(self) -> Callable[[Annotation], Annotation]:
        """A function that applies the verdicts on an annotation's entries to it."""
        outcomes = self.outcomes()

        def correct(annotation: Annotation) -> Annotation:
            claims = self._under_review.get(annotation.name, ())
            return with_verdicts(annotation, [c for c in claims if c.kind in TRACKS], outcomes)

        return correct

    def status(self, quorum: int = 1) -> Status:
        outcomes = self.outcomes(quorum)
        counts = Counter[tuple[str, str]](
            (c.kind, outcomes[k].state) for k, c in self.claims.items()
        )
        counts.update((claim.kind, "ready") for claim in chain(*self._ready(outcomes).values()))
        present = {kind for kind, _ in counts}
        kinds: dict[str, dict[str, int]] = {
            k: {s: counts[k, s] for s in (*STATES, "ready")} for k in KINDS if k in present
        }
        judged = {verdict.subject for verdict in self.store.history()}
        return Status(quorum, kinds, len(judged - self.claims.keys()))

    def agreement(self) -> Agreement:
        return agreement(self.claims.values(), self.store.latest())

    def export(
        self,
        out: str | os.PathLike[str],
        quorum: int = 1,
        progress: jobs.Progress = jobs.no_progress,
    ) -> Exported:
        """Write what is verified to the new folder `out`."""
        outcomes = self.outcomes(quorum)
        if not (ready := self._ready(outcomes)):
            status = command("data", "review", self.path, "--quorum", quorum)
            raise InputError(
                f"nothing in {self.path} is ready for export with a quorum of {quorum}; "
                f"see what is missing with {status}"
            )
        about = asdict(self.status(quorum)) | {"agreement": asdict(self.agreement())}
        return write_export(self.contents, ready, outcomes, Path(out), about, progress)

    def merge(self, other: str | os.PathLike[str]) -> Merged:
        """Take in the verdicts of another copy of the set, or of a folder or file of verdicts."""
        source = Path(other, VERDICTS) if is_set(other) else Path(other)
        added = self.store.merge(source)
        subjects = [verdict.subject for verdict in added if verdict.decision != "undo"]
        whole = Review(self.path)  # The verdicts may be on other kinds and splits.
        whole.keep_judged()
        return Merged(len(added), sum(subject not in whole.claims for subject in subjects))

    def _read(self) -> None:
        contents = Contents(self.path, self._split)
        chosen = {
            name: [claim for claim in claims if claim.kind in self._kinds]
            for name, claims in contents.claims.items()
        }
        self._under_review = {name: claims for name, claims in chosen.items() if claims}
        self.claims = {claim.key: claim for claim in chain(*chosen.values())}
        self.contents = contents

    def _check(self, name: str, listen: bool) -> Iterator[Flagged]:
        claims = self._under_review[name]
        yield from check_times(claims)
        yield from check_against_annotation(self.contents.claims[name])
        yield from check_reliability(self.contents.claims[name])
        # A question is not checked by ear, and decoding every anchor recording would be slow.
        listen = listen and any(claim.kind != "question" for claim in claims)
        try:
            yield from check_against_audio(claims, self.audio(name)) if listen else ()
        except AudioError as error:
            if str(error) not in self.contents.notes:
                self.contents.notes.append(str(error))

    def _ready(self, outcomes: Mapping[str, Outcome]) -> dict[str, Sequence[Claim]]:
        ready = {name: exportable(claims, outcomes) for name, claims in self._under_review.items()}
        return {name: claims for name, claims in ready.items() if claims}
