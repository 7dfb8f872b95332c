"""Human-in-the-loop quality control (LAT-Audio, sections 3.2 D and 4.1)."""

from longear.data.review.agreement import Agreement, Figures
from longear.data.review.checks import Flag
from longear.data.review.claims import Claim, Content
from longear.data.review.consensus import Outcome
from longear.data.review.export import Exported
from longear.data.review.review import Merged, Review, Status
from longear.data.review.session import Session
from longear.data.review.verdicts import Verdict

__all__ = [
    "Agreement",
    "Claim",
    "Content",
    "Exported",
    "Figures",
    "Flag",
    "Merged",
    "Outcome",
    "Review",
    "Session",
    "Status",
    "Verdict",
]
