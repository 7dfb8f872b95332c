"""Applying reviewers' edits to the records of a set."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from longear.data.records import TRACKS, Annotation, Label, Passage, Provenance, Sentence, Sound
from longear.data.review.claims import Claim
from longear.data.review.consensus import Outcome
from longear.data.review.questions import answered
from longear.jobs import record_io
from longear.span import Span


def verified(claim: Claim, outcome: Outcome) -> Claim:
    """The claim, and its record, as the reviewers left them."""
    content, record = outcome.content or claim.content, claim.record
    editors = _editors(claim, outcome) if content != claim.content else None
    end = min(content.end, claim.media.duration)
    common: dict[str, Any] = {"start": content.start, "end": end, "verified_by": outcome.by}
    match record:
        case Label():
            maker = editors or record.provenance
            record = replace(record, **common, text=content.text, provenance=maker)
        case Sentence():
            words = () if editors else record.words  # Their times may no longer fit.
            record = replace(record, transcription=content.text, speaker_attr=content.detail)
            record = replace(record, **common, words=words)
        case Sound():
            label = record.label if content.text == record.description else ""
            record = replace(record, **common, description=content.text, label=label)
        case dict():
            record = answered(record, content) | {"verified_by": list(outcome.by)}
            record |= {"provenance": [record_io.plain(editors)]} if editors else {}
    return replace(claim, content=content, record=record)


def _editors(claim: Claim, outcome: Outcome) -> Provenance:
    names = sorted({v.reviewer for v in outcome.support if v.content != claim.content})
    return Provenance("person", f"{', '.join(names)}, editing {claim.made_by}")


def with_verdicts(
    annotation: Annotation, claims: Sequence[Claim], outcomes: Mapping[str, Outcome]
) -> Annotation:
    """With verified edits made and rejected entries gone. A disputed sound counts as unsure."""
    changes: dict[object, object] = {}
    for claim in claims:
        outcome, entry = outcomes[claim.key], claim.record
        if outcome.state == "rejected":
            changes[claim.kind, entry] = None
        elif outcome.state == "disputed" and isinstance(entry, Sound):
            changes[claim.kind, entry] = replace(entry, score=0.0)
        elif outcome.content and outcome.content != claim.content:
            changes[claim.kind, entry] = verified(claim, outcome).record
    if not changes:
        return annotation
    tracks: dict[str, Any] = {}
    for track in TRACKS:
        entries = (changes.get((track, entry), entry) for entry in getattr(annotation, track))
        kept = [entry for entry in entries if isinstance(entry, Span)]
        tracks[track] = tuple(sorted(kept, key=lambda entry: entry.span))
    misheard = [said for said in annotation.speech if ("speech", said) in changes]
    passages = tuple(_without(passage, misheard) for passage in annotation.passages)
    return replace(annotation, **tracks, passages=passages)


def _without(passage: Passage, misheard: Sequence[Sentence]) -> Passage:
    """Its title and summary were drawn from the words as they were."""
    return Passage(passage.start, passage.end) if any(map(passage.overlap, misheard)) else passage
