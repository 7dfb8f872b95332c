"""What a query asks of speech besides its subject: who speaks, when, and beside which sounds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from longear.models.arrays import Floats
from longear.search import voices
from longear.search.document import Document
from longear.search.plan import Speech, Who
from longear.search.ranges import Ranges
from longear.search.relations import Bound, closeness
from longear.search.transcript import Mask
from longear.span import Span

# Log-odds. Too few of the example queries use these for them to be fitted.
VOICE = 3.0  # where the voice is just as described, and as much against where it is not
NAMED_VOICE = 6.0
OTHER_TURN = -2.0  # for each change of speaker, where one speaker is asked for
SOUND_BESIDE = 2.5
ORDER = 2.0  # for the log of its closeness to the anchors

BESIDE = 3.0  # seconds
OTHER_SPEAKER = 0.4  # the most that a passage scores if the speaker named is not in it
OTHER_VOICE = 0.6  # or the voice described, which may be misjudged, or a character in a story


@dataclass(frozen=True)
class Constraints:
    """For the `sentences` of one recording, which are counted from the first of them."""

    document: Document
    sentences: slice
    speech: Speech
    bounds: Sequence[Bound]
    mentions: Sequence[range] = ()
    """Where the recording has the query's very words."""
    view: Sequence[Span] | None = None
    """If given, a passage has to reach into it."""

    def log_odds(self, ranges: Ranges) -> Floats:
        """Minus infinity for those that break a relation."""
        close = closeness(self.bounds, ranges.starts, ranges.ends)
        if self.view is not None:
            close *= ranges.total(ranges.transcript.inside(self.view)) > 0
        with np.errstate(divide="ignore"):
            odds: Floats = ORDER * np.log(close)
        if who := self.speech.who:
            sizes = ranges.transcript.sizes
            share = ranges.total(self._fits * sizes) / ranges.total(sizes)
            odds += (NAMED_VOICE if who.name else VOICE) * share
            turns = ranges.transcript.turns
            odds += OTHER_TURN * (ranges.total(turns) - turns[ranges.first])
        for label in self.speech.sounds:
            odds += SOUND_BESIDE * (self._near([label]).gaps(ranges.starts, ranges.ends) <= BESIDE)
        return odds

    def cap(self, sentence: int) -> float:
        """The most that a passage can score, given who speaks the sentence that fits best."""
        who = self.speech.who
        if not who or self._fits[sentence] >= 0:
            return 1.0
        return OTHER_SPEAKER if who.name else OTHER_VOICE

    @cached_property
    def eligible(self) -> Mask:
        """Which sentences are in that voice, at that time."""
        starts, ends = (times[self.sentences] for times in self.document.times)
        eligible: Mask = closeness(self.bounds, starts, ends) > 0
        if (who := self.speech.who) and len(starts):
            # "He" rules nobody out where every voice is a woman's: she may be reading a story.
            pronoun = who == Who(pitch=who.pitch) and abs(who.pitch) < 1
            eligible &= self._fits >= (min(0, self._fits.max()) if pronoun else 0)
        if self.speech.sounds and not self.speech.text:
            eligible &= self._near(self.speech.sounds).gaps(starts, ends) == 0
        return eligible

    @cached_property
    def exact(self) -> Mask:
        """Which sentences are among the `mentions`."""
        exact = np.zeros(len(self.document.tracks.speech), bool)
        exact[[row for mention in self.mentions for row in mention]] = True
        return exact[self.sentences]

    @cached_property
    def _fits(self) -> Floats:
        tracks, who = self.document.tracks, self.speech.who or Who()
        speakers = [utterance.speaker for utterance in tracks.speech[self.sentences]]
        each = {speaker: voices.fit(who, speaker, tracks.voices) for speaker in set(speakers)}
        return np.array([each[speaker] for speaker in speakers])

    def _near(self, labels: Sequence[str]) -> Bound:
        return Bound("near", [event for event in self.document.events if event.label in labels])
