"""Speech that was sped up or slowed down, as opposed to someone who talks that way.

The tempo network proposes a stretch, and unless it is sure the lengths of the words must agree.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from longear.models.arrays import Array
from longear.span import Span
from longear.tracks.edits.stretches import chances, covered, event, favoured, flanks, seconds, span
from longear.tracks.frames import Frames
from longear.tracks.records import Event, Tracks, Word
from longear.tracks.sounds.frames import during
from longear.tracks.speakers.frames import FRAME_RATE

# Scores are the network's log-odds of the edit. The values were chosen on held-out readings and
# on real talk, each with edits planted in it and without.
SUSPECT = {"faster": -0.5, "slower": -1.0}
EVIDENCE = {"faster": 6.0, "slower": 18.0}  # seconds times log-odds beyond `SUSPECT`
DOUBT = 1.0  # under `SUSPECT`, where noise or a sound hides the speech
CONTEXT = 60.0  # seconds each side that show how speech usually sounds there
CONTRAST = 3.0  # over that context
# Recognisers lose or mistime the words of an edited passage, so this score for this long will do.
SURE, SURE_SECONDS = 1.0, 12.0

# Someone who hesitates draws out a few words, and says the rest as ever. An edit changes them all,
# by half as much again at least; word times are rough, so less is asked.
FEWEST_WORDS = {"faster": 8, "slower": 11}  # A hesitant phrase can be slow throughout.
LONGER, SHORTER = 1.33, 0.75
SPEECH = 0.3  # probability; very fast speech is often heard as speech but not transcribed


def detect(frames: Frames, tracks: Tracks, others: Sequence[Event]) -> Iterator[Event]:
    spoken = covered(tracks.speech, len(frames["level"]))
    drowned = covered([*others, *tracks.sounds], len(spoken))
    for label, suspect in SUSPECT.items():
        chance = chances(frames, label)
        odds = np.where(drowned, suspect - DOUBT, np.log(chance / (1 - chance)))
        for stretch in favoured(odds - suspect, EVIDENCE[label] * FRAME_RATE):
            mean = odds[stretch].mean()
            unusual = mean - _usual(odds, spoken, stretch) > CONTRAST
            sure = mean >= SURE and seconds(stretch) >= SURE_SECONDS
            if unusual and (sure or _words_agree(frames, tracks, span(stretch), label)):
                yield event(stretch, label, 1 / (1 + np.exp(suspect - mean)))


def _usual(odds: Array, spoken: Array, stretch: slice) -> float:
    """Under the median, since the context may hold other edits."""
    around = np.concatenate([odds[side][spoken[side]] for side in flanks(stretch, CONTEXT)])
    return float(np.percentile(around, 40)) if len(around) else np.inf


def _words_agree(frames: Frames, tracks: Tracks, when: Span, label: str) -> bool:
    words = [w for utterance in tracks.within(when.pad(CONTEXT)).speech for w in utterance.words]
    inside = [word for word in words if when.covers(word.middle)]
    outside = [word for word in words if not when.covers(word.middle)]
    if min(len(inside), len(outside)) < FEWEST_WORDS[label]:
        return label == "faster" and bool(frames["speech"][during(when)].mean() > SPEECH)
    if label == "faster":
        return _length(inside) < SHORTER * _length(outside)
    return _length(inside) > LONGER * _length(outside)


def _length(words: Sequence[Word]) -> float:
    """Median seconds a letter, allowing that even the shortest word takes some time."""
    return float(np.median([word.duration / (len(word.text) + 2) for word in words]))
