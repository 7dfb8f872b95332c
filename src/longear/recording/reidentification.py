"""The same audio in other bytes: a file whose tags were edited, or that was saved again.

A recording is known by its bytes, so such a file is a new one. Its fingerprint is compared with
those of what its path held before, and of the few recordings that a lookup gives.

    the very same samples      it takes their tracks too, and is not transcribed again
    the same sound             it takes the corrections, less what lies in an edited stretch
    anything else              nothing; the corrections stay with the earlier audio

No correction of the earlier recording is ever changed or deleted.
"""

from collections.abc import Iterable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from typing import Any

from longear.errors import StoreError
from longear.jobs import Progress
from longear.recording.options import Options
from longear.store import Entry
from longear.store.corrections.restriction import restricted
from longear.store.fingerprint import Comparison, Fingerprint
from longear.store.versions import Versions

# The share of the sound that must be unchanged. A path that it had is evidence too.
UNCHANGED_IN_PLACE, UNCHANGED_ELSEWHERE = 0.5, 0.8


@dataclass(frozen=True)
class _Match:
    entry: Entry
    identical: bool
    comparison: Comparison

    @property
    def rank(self) -> tuple[bool, str]:
        """The very same samples come first, and then whichever was corrected last."""
        header = self.entry.log.header(strict=False)
        return self.identical, header.changed if header else ""


def reidentify(entry: Entry, options: Mapping[str, Any], progress: Progress) -> None:
    """Take over what is known of the same audio. With nothing to compare, this reads no audio."""
    indexed = entry.settings("sounds") is not None
    with suppress(StoreError) if indexed else nullcontext():  # It opens on a full disk too.
        _reidentify(entry, indexed, options, progress)


def _reidentify(
    entry: Entry, indexed: bool, options: Mapping[str, Any], progress: Progress
) -> None:
    versions, unknown = Versions(entry), not indexed or entry.origin is None
    earlier = versions.at_this_path(again=unknown)
    if not (earlier or unknown):
        return
    if (fingerprint := entry.fingerprint) is None:
        length = None if indexed or earlier else entry.source().estimated_duration
        if not (earlier or (length and versions.any_lasting(length))):
            return  # Indexing takes the fingerprint, and it is looked up afterwards.
        chosen = Options.of(options, entry.options or (earlier[0].options if earlier else {}))
        fingerprint = _measured(entry, chosen, progress)

    sources = _matches(earlier, fingerprint, UNCHANGED_IN_PLACE)
    others = versions.resembling(fingerprint) if unknown else []
    elsewhere = sorted(
        _matches(others, fingerprint, UNCHANGED_ELSEWHERE), key=lambda m: m.rank, reverse=True
    )
    if not any(each.log.path.exists() for each in (entry, *(match.entry for match in sources))):
        sources += [match for match in elsewhere if match.entry.log.path.exists()][:1]
    for match in reversed(sources):
        records = (restricted(r, match.comparison.changed) for r in match.entry.log.records())
        entry.merge(filter(None, records))

    # Tag editors rename files too, and a converted file has another suffix.
    gone = [match for match in elsewhere if versions.is_gone(match.entry)]
    for match in sources + gone if not indexed else ():
        versions.take_options(match.entry)
        if match.identical and entry.settings("sounds") is None:
            versions.take_tracks(match.entry)
    for match in gone:
        if not match.comparison.changed and _holds_all(entry, match.entry):
            versions.take_place(match.entry)
    versions.set_origin(next((match.entry for match in sources + elsewhere), entry))
    versions.mark_compared()


def _measured(entry: Entry, options: Options, progress: Progress) -> Fingerprint:
    source = entry.source(options.audio_tracks)
    for block in source.blocks():
        progress("Comparing", block.end, max(block.end, source.estimated_duration))
    entry.save_audio(source)
    assert source.fingerprint
    return source.fingerprint


def _matches(entries: Iterable[Entry], fingerprint: Fingerprint, least: float) -> list[_Match]:
    matches = (
        _Match(entry, theirs.is_identical(fingerprint), theirs.compare(fingerprint))
        for entry in entries
        if (theirs := entry.fingerprint)
    )
    return [match for match in matches if match.comparison.unchanged > least]


def _holds_all(entry: Entry, other: Entry) -> bool:
    return {r.key for r in other.log.applied()} <= {r.key for r in entry.log.records()}
