"""Atomic annotation (LAT-Audio, section 3.2 A and B)."""

from longear.data.annotate.pipeline import Choices, annotate

__all__ = ["Choices", "annotate"]
