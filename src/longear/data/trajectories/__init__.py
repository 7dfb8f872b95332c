"""Training rows for stages 1 and 2 (LAT-Audio, section 5.5), written with the answer in hand."""

from longear.data.trajectories.oracle import Style
from longear.data.trajectories.rows import VARIANTS, audio_of, task_of
from longear.data.trajectories.writing import write_trajectories

__all__ = ["VARIANTS", "Style", "audio_of", "task_of", "write_trajectories"]
