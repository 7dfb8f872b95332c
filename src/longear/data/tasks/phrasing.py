"""Speakers, sounds and quotations in the words of one recording's labels."""

import random
from collections.abc import Sequence

from longear.data.records import Annotation, Sentence, Sound
from longear.data.wording import say, sound_phrase
from longear.search.voices import height
from longear.store.corrections.names import is_given
from longear.text.wording import series
from longear.tracks.labels import labels

CLEAR_PITCH = 0.4  # of `voices.height`: between about 150 and 170 Hz, a voice is not called either


class Phrasing:
    """Every choice between wordings is drawn from `rng`."""

    def __init__(self, annotation: Annotation, rng: random.Random) -> None:
        self.language, self.rng = annotation.language, rng
        self._heights = {voice.speaker: height(voice) for voice in annotation.voices}
        # An audio model says how a speaker sounds. The index only measures the voice.
        self._described = annotation.speech if annotation.from_audio_model else ()
        self._alone = len({said.speaker for said in annotation.speech}) == 1

    def __call__(self, phrase: str, /, **parts: object) -> str:
        return say(self.language, phrase, self.rng, **parts)

    def series(self, items: Sequence[str]) -> str:
        return series("zh" if self.language == "CN" else "en", items)

    def who(self, said: Sentence, earlier: Sequence[Sentence] = ()) -> str:
        """What to call whoever says `said`, after the speakers of `earlier` have been named."""
        if said.speaker and is_given(said.speaker):
            return said.speaker
        order = list(dict.fromkeys(before.speaker for before in earlier))
        if earlier and said.speaker == earlier[-1].speaker:
            return self("same_speaker")
        if said.speaker in order:
            return self("first_speaker" if said.speaker == order[0] else "other_speaker")
        if attributes := next((s.speaker_attr for s in self._described if s.overlap(said)), ""):
            return self("described_speaker", attributes=attributes)
        if self._alone:
            return self("sole_speaker")
        voice = self._voice(said)
        vague = voice in map(self._voice, earlier) or (earlier and voice == "speaker")
        return self("another_speaker" if vague else voice)

    def sole(self, sound: Sound) -> str:
        """Words for the only sound of its kind. Nobody would ask for music by its tempo."""
        return sound.description if self._described else self.kind(sound)

    def kind(self, sound: Sound) -> str:
        """Words that fit every sound of its kind, where the kind has any."""
        known = sound.label in labels()
        return sound_phrase(sound.label, self.language) if known else sound.description

    def _voice(self, said: Sentence) -> str:
        pitch = self._heights.get(said.speaker or "", 0.0)
        return "speaker" if abs(pitch) < CLEAR_PITCH else "high_voice" if pitch > 0 else "low_voice"
