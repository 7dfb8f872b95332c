"""A library as the built-in thinker first sees it: all its recordings' gists, held in memory."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

from longear.search.document import Document
from longear.search.index import SearchIndex
from longear.search.parsing import Parser
from longear.search.plan import Advert, Plan, Sound, Speech, Who
from longear.search.shortlist import Shortlister
from longear.search.speech import chance
from longear.tracks.records import Event, Tracks

# The thinker's scores were fitted within one recording. More speech holds more passages that only
# sound alike, so their log-odds fall with the log of its length; see docs/library.md.
ONE_RECORDING = 900.0  # seconds
DOUBT = 0.4
MOST_DOUBT = 2.0  # Any more would lose over a quarter of the passages that are there.
SUREST = 0.9995  # the least that a score of 1 was rounded from


@dataclass(eq=False)
class Overview(Document):
    """It poses as one recording with every label and speaker, which is enough to read a query."""

    gists: list[SearchIndex]

    @classmethod
    def of(cls, gists: list[SearchIndex]) -> "Overview":
        labels = {label for gist in gists for label in gist.about["labels"]}
        longest = max(gist.about["duration"] for gist in gists)
        tracks = Tracks(longest, sounds=tuple(Event(0, 0, label, 1) for label in labels))
        return cls(tracks, gists[0].entry.notes(), gists)

    def parser(self, eager: bool = False) -> Parser:
        speakers = dict.fromkeys(name for gist in self.gists for name in gist.about["speakers"])
        return Parser(self.tracks.duration, list(speakers), partial(self.namer, eager=eager))

    def holding(self, plan: Plan) -> list[SearchIndex]:
        """The recordings that have every sound, speaker and advertisement of the plan."""
        return [gist for gist in self.gists if _may_hold(gist, plan)]

    def doubted(self, score: float) -> float:
        """A passage's score, less what the library's size adds to the chance of a mere likeness."""
        sure = min(max(score, 1 - SUREST), SUREST)
        return round(chance(math.log(sure / (1 - sure)) - self._doubt), 3)

    @cached_property
    def shortlister(self) -> Shortlister:
        return Shortlister(self.gists)

    @cached_property
    def _doubt(self) -> float:
        seconds = sum(gist.about["duration"] for gist in self.gists)
        return min(DOUBT * math.log(max(1.0, seconds / ONE_RECORDING)), MOST_DOUBT)


def _may_hold(gist: SearchIndex, plan: Plan) -> bool:
    for target in plan.targets():
        match target:
            case Sound(labels) if gist.about["labels"].keys().isdisjoint(labels):
                return False
            case Speech(who=Who(name=str(name))) if name not in gist.about["speakers"]:
                return False
            case Advert() if not gist.about["adverts"]:
                return False
    return True
