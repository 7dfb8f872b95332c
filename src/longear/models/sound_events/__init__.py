"""The listening model that ships in the wheel: a fixed front end, and a sound head on top of it."""

from longear.models.sound_events.front import FRONT_END, Features, FrontEnd

__all__ = ["FRONT_END", "Features", "FrontEnd"]
