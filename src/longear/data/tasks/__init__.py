"""Labels for dense captioning, grounding and targeted captioning (LAT-Audio, section 3.2 C)."""

from longear.data.tasks.labelling import make_tasks

__all__ = ["make_tasks"]
