"""The options that indexing heeds."""

from dataclasses import dataclass

SCRIPTS = ("simplified", "traditional")


@dataclass(frozen=True, kw_only=True)
class IndexOptions:
    speech_model: str | None = None
    """A Parakeet or Whisper checkpoint: its name on the hub, or a folder."""
    language: str | None = None
    """The spoken language's code. By default each utterance's own is detected."""
    glossary: tuple[str, ...] | None = None
    """Names and terms to spell as given."""
    script: str | None = None
    """How Chinese is written: `simplified` or `traditional`."""
    audio_tracks: tuple[int, ...] | None = None
    """Which audio tracks to hear, counted from 1."""
    sound_model: str | None = None
    """An AudioSet tagger in ONNX: its name on the hub, or a folder."""
    speaker_model: str | None = None
    """A speaker encoder in ONNX: its name on the hub, a folder, or `built-in`."""
    speakers: int | None = None
    """How many people speak."""
    threads: int | None = None
    device: str | None = None

    @property
    def speech_device(self) -> str:
        return self.device or "cpu"
