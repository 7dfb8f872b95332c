"""A recording written out for other programs."""

from longear.export.clips import write_clips
from longear.export.formats import FORMATS, encode, format_for, render, write, write_hits

__all__ = ["FORMATS", "encode", "format_for", "render", "write", "write_clips", "write_hits"]
