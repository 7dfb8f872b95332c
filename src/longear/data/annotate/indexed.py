"""The four tracks as the local index holds them, with the user's corrections."""

from dataclasses import replace

from longear.data.records import (
    SOUND_TRACKS,
    Annotation,
    Language,
    Provenance,
    Sentence,
    Sound,
    by_rule,
)
from longear.data.wording import say
from longear.recording.recording import Recording
from longear.span import Span
from longear.tracks.records import Event, Voice, Word
from longear.tracks.speech import model_of
from longear.tracks.wording import name_of

# Words a minute, or characters in Chinese, between which a pace is not worth a remark.
USUAL_PACE = {"EN": (140, 200), "CN": (200, 300)}


def from_index(blank: Annotation, recording: Recording) -> Annotation:
    language, tracks = blank.language, recording.tracks
    attributes = {voice.speaker: _attributes(voice, language) for voice in tracks.voices}
    speech = tuple(
        Sentence(
            *_times(said),
            said.text,
            attributes.get(said.speaker or "", ""),
            said.speaker,
            said.language,
            tuple(map(_word, said.words)),
        )
        for said in tracks.speech
        if said.duration
    )
    sound, music, environment = (
        tuple(_sound(event, language) for event in track)
        for track in (tracks.sounds, tracks.music, tracks.ambience)
    )
    return replace(
        blank,
        speech=speech,
        sound=sound,
        music=music,
        environment=environment,
        provenance=blank.provenance | _makers(recording),
    )


def _attributes(voice: Voice, language: Language) -> str:
    """Only what was measured: nothing here can tell gender, age or emotion."""
    slow, fast = USUAL_PACE[language]
    parts = [say(language, "attr_pitch", hertz=voice.pitch)] if voice.pitch else []
    if not slow <= voice.pace <= fast:
        parts.append(say(language, "attr_slow" if voice.pace < slow else "attr_fast"))
    return say(language, "comma").join(parts)


def _word(word: Word) -> Word:
    return Word(*_times(word), word.text, word.confidence and round(word.confidence, 2))


def _sound(event: Event, language: Language) -> Sound:
    description = name_of(event, "zh" if language == "CN" else "en")
    return Sound(*_times(event), description, event.label, round(event.score, 3))


def _makers(recording: Recording) -> dict[str, Provenance]:
    options = recording.options
    settings = recording.entry.settings("transcript") or {}
    models = sorted({model_of(settings, said.language) for said in recording.speech})
    detector = options.sound_model or f"{by_rule().name} sound detector"
    corrected = {"corrections": Provenance("person", "whoever corrected the index")}
    return {
        **(corrected if recording.corrections else {}),
        "speech": Provenance("model", ", ".join(models) or model_of(settings, "en")),
        **dict.fromkeys(SOUND_TRACKS, Provenance("model", detector)),
    }


def _times(span: Span) -> tuple[float, float]:
    return round(span.start, 3), round(span.end, 3)
