"""The global timeline, the tasks, and the one think-crop-answer loop that every thinker runs in."""

from longear.reasoning.heard import Crop, Heard, Notes
from longear.reasoning.loop import NoAnswer, Settings, Thinker
from longear.reasoning.reasoner import Reasoner
from longear.reasoning.results import Caption, Point, Reply, Section
from longear.reasoning.tasks import DenseCaptioning, Grounding, Question, TargetedCaptioning, Task
from longear.reasoning.timeline import section_range
from longear.reasoning.trajectory import Answer, Move, Step, Trace, Traced, Trajectory
from longear.search.results import Match

__all__ = [
    "Answer",
    "Caption",
    "Crop",
    "DenseCaptioning",
    "Grounding",
    "Heard",
    "Match",
    "Move",
    "NoAnswer",
    "Notes",
    "Point",
    "Question",
    "Reasoner",
    "Reply",
    "Section",
    "Settings",
    "Step",
    "TargetedCaptioning",
    "Task",
    "Thinker",
    "Trace",
    "Traced",
    "Trajectory",
    "section_range",
]
