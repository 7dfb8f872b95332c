"""The sound event detector: a front end cut from Whisper tiny, and a head that we trained on it."""

from longear.models.sound_events.front import Features, FrontEnd

__all__ = ["Features", "FrontEnd"]
