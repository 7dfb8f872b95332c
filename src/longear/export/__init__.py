"""A recording written out for other programs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from longear.export.clips import write_clips
    from longear.export.formats import FORMATS, encode, format_for, render, write, write_hits

__all__ = ["FORMATS", "encode", "format_for", "render", "write", "write_clips", "write_hits"]


def __getattr__(name: str) -> Any:
    """Imports on first use, so that a command which prints JSON loads no other format."""
    if name in __all__:
        module = "clips" if name == "write_clips" else "formats"
        return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
