"""The files that `longear find` writes: a table or markers, and clips."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import longear
from longear.cli.output import counted, note
from longear.errors import InputError

if TYPE_CHECKING:
    from longear.search.results import Hit, Match


@dataclass(frozen=True)
class MatchFiles:
    """What the flags ask for. Making it checks them, before any time is spent on a search."""

    in_folder: bool
    output: Path | None
    format: str | None
    clips: Path | None
    video: bool
    subtitles: str | None
    subtitle_options: dict[str, Any]

    def __post_init__(self) -> None:
        if (self.video or self.subtitles) and not self.clips:
            raise InputError("--video and --subtitles are for clips; add --clips DIR")
        if self.format and not self.output:
            raise InputError("--format is for a file of matches; add --output FILE")
        if self.subtitles:
            from longear.export.clips import check_subtitles

            check_subtitles(self.subtitles)
        if self.output:
            from longear.export import format_for

            if format_for(self.format, self.output, matches=True) != "csv" and self.in_folder:
                raise InputError("markers belong to one recording; for a folder, write a CSV file")

    def write_matches(self, recording: "longear.Recording", matches: Sequence["Match"]) -> None:
        if self.output:
            from longear import export

            export.write(recording, self.output, self.format, matches=matches)

    def write_hits(self, hits: Sequence["Hit"]) -> None:
        if self.output:
            from longear import export

            export.write_hits(hits, self.output)

    def write_clips(self, matches: Sequence[tuple["longear.Recording", "Match"]]) -> list[Any]:
        """The matches as JSON holds them, each with its `clip`; none if no clips are wanted."""
        if not (self.clips and matches):
            return []
        from longear.export.clips import has_picture, write_clips
        from longear.export.document import plain

        records, options = [], self.subtitle_options | {"subtitles": self.subtitles}
        for recording, match in matches:
            # A folder may hold audio files among its videos.
            video = self.video and (not self.in_folder or has_picture(recording))
            (clip,) = write_clips(recording, [match], self.clips, video=video, **options)
            records.append(plain(match) | {"clip": clip})
        note(f"Wrote {counted(len(records), 'clip')} to {self.clips}", None)
        return records
