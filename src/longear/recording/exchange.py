"""Exporting a recording's corrections, and importing them into the same audio."""

import os
from dataclasses import dataclass
from pathlib import Path

from longear.audio.discovery import MEDIA_SUFFIXES
from longear.errors import InputError
from longear.jobs import replacing
from longear.recording.reidentification import UNCHANGED_IN_PLACE
from longear.span import Span
from longear.store import Entry
from longear.store.corrections import Correction
from longear.store.corrections.restriction import restricted


@dataclass(frozen=True)
class Imported:
    added: list[Correction]
    """Those that the recording lacked, or had undone."""
    stranded: list[Correction]
    """Those that lie where its audio was edited, and were left out."""


def export_corrections(entry: Entry, path: str | os.PathLike[str] | None) -> str:
    from longear.store.corrections.document import Exported

    text = Exported(entry.digest, entry.fingerprint, entry.log.applied()).dumps()
    if path is None:
        return text
    try:
        target = Path(path)
        if target.suffix.lower() in MEDIA_SUFFIXES or target.resolve() == entry.real_path:
            raise InputError(f"{path} names a recording; choose another name for the export")
        with replacing(target, follow=True) as draft:
            draft.write_text(text, "utf-8")
    except OSError as error:
        raise InputError(f"cannot write {path} ({error.strerror}); choose another place") from error
    return text


def import_corrections(entry: Entry, path: str | os.PathLike[str]) -> Imported:
    from longear.store.corrections.document import read

    exported, edited = read(path), list[Span]()
    if exported.recording != entry.digest:
        theirs, own = exported.fingerprint, entry.fingerprint
        comparison = theirs.compare(own) if theirs and own else None
        if comparison is None or comparison.unchanged <= UNCHANGED_IN_PLACE:
            raise InputError(
                f"{path} holds corrections to other audio than {entry.path}; "
                "name the recording that they were exported from"
            )
        edited = comparison.changed
    fitting = [(record, restricted(record, edited)) for record in exported.records]
    added = entry.merge(kept for _, kept in fitting if kept)
    return Imported(added, [record.correction for record, kept in fitting if not kept])
