"""What users put right. Each change is tied to times, so it outlives any model's tracks."""

from longear.store.corrections.replay import Change, Correction, Kind, corrected, read_changes
from longear.store.corrections.transcript import Transcript

__all__ = ["Change", "Correction", "Kind", "Transcript", "corrected", "read_changes"]
