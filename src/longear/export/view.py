"""A recording as one export shows it: what the user left in, and what they left out."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from longear.export import markers
from longear.export.markers import Marker
from longear.jobs import Progress, no_progress
from longear.recording.recording import Recording
from longear.span import Span
from longear.tracks import hesitations
from longear.tracks.labels import label
from longear.tracks.records import Utterance
from longear.tracks.wording import spoken_language


@dataclass(frozen=True)
class View:
    """The fields after `recording` are the options of `render`, `write` and `write_clips`."""

    recording: Recording
    verbatim: bool = False
    """Whether hesitations stand among the words."""
    speakers: bool = True
    """Whether subtitles, transcripts and markers name the speakers."""
    sounds: bool = True
    """Whether they show sounds, music and ambience."""
    summary: bool = True
    """Whether a Word or Markdown document opens with the summary."""
    matches: Sequence[Span] | None = None
    """What a table or an editor's markers hold in place of the recording's events."""
    progress: Progress = no_progress
    warn: Callable[[str], object] = warnings.warn
    """Told why an export may not serve its purpose."""

    @cached_property
    def speech(self) -> tuple[Utterance, ...]:
        tracks = self.recording.tracks
        return (hesitations.verbatim(tracks) if self.verbatim else tracks).speech

    @cached_property
    def language(self) -> str:
        """Of the words that the export adds: Chinese if most speech is, and otherwise English."""
        return spoken_language(self.speech)

    @cached_property
    def names_speakers(self) -> bool:
        """A lone speaker goes unmentioned, unless the user named them."""
        speakers = self.recording.speakers if self.speakers else []
        return len(speakers) > 1 or any(speaker.named for speaker in speakers)

    @cached_property
    def sound_labels(self) -> list[tuple[Span, str]]:
        """Sounds, music and ambience in order, each named in brackets."""
        tracks, chinese = self.recording.tracks, self.language == "zh"
        events = tracks.sounds + tracks.music + tracks.ambience if self.sounds else ()
        return sorted(
            (event.span, f"[{label(event.label).chinese if chinese else event.label}]")
            for event in events
        )

    @cached_property
    def markers(self) -> list[Marker]:
        if self.matches is None:
            return markers.events(self.recording)
        return [
            markers.of_match(match, self.recording.path, self.speakers) for match in self.matches
        ]
