"""What the exports meant for readers share: when to name speakers, and what to call an event."""

from longear.recording.recording import Recording
from longear.span import Span
from longear.tracks.labels import label
from longear.tracks.wording import spoken_language


def shows_speakers(recording: Recording) -> bool:
    """A lone speaker goes unmentioned, unless the user named them."""
    speakers = recording.speakers
    return len(speakers) > 1 or any(speaker.named for speaker in speakers)


def asides(recording: Recording) -> list[tuple[Span, str]]:
    """Sounds, music and ambience in order, each in brackets: in Chinese if most speech is."""
    chinese = spoken_language(recording.speech) == "zh"
    return sorted(
        (event.span, f"[{label(event.label).chinese if chinese else event.label}]")
        for event in recording.sounds + recording.music + recording.ambience
    )


def one_line(text: str) -> str:
    return " ".join(text.split())
