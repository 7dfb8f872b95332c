"""A planted recording's annotation and labels, which follow from the planting alone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from longear.audio import RATE
from longear.data.planted.scenes import Recipe, Scene
from longear.data.records import (
    SOUND_TRACKS,
    TASKS,
    Annotation,
    Label,
    Language,
    Passage,
    Provenance,
    Sound,
)
from longear.data.wording import sound_phrase, table
from longear.reasoning import Section, section_range
from longear.tracks.labels import label


def annotate(name: str, sha256: str, scene: Scene, recipe: Recipe) -> Annotation:
    duration, language = len(scene.samples) / RATE, recipe.language
    kind = scene.background.kind
    bed = "speech" if kind == "voice" else scene.background.label  # A voice's label is its speaker.
    beds = (Sound(0.0, duration, sound_phrase(bed, language), bed),)
    fields = ("timeline", "passages", *SOUND_TRACKS)
    return Annotation(
        name,
        name,
        sha256,
        duration,
        language,
        timeline=tuple(_timeline(scene.sounds, duration, recipe)),
        passages=tuple(Passage(sound.start, sound.end) for sound in scene.sounds),
        sound=tuple(replace(s, description=sound_phrase(s.label, language)) for s in scene.sounds),
        music=beds if kind == "music" else (),
        environment=() if kind == "music" else beds,
        provenance=dict.fromkeys(fields, Provenance("rule", "planting", recipe.seed)),
    )


def labels_of(annotation: Annotation) -> Iterator[Label]:
    """A label of each task for each sound. No label recurs, so a query has one right span."""
    name, language, maker = annotation.name, annotation.language, annotation.provenance["sound"]
    for sound in annotation.sound:
        caption = _phrase(language, "caption").format(sound=sound.description)
        for task in TASKS:
            text = sound.description if task == "TAG" else caption[0].upper() + caption[1:]
            yield Label(sound.start, sound.end, name, task, text, language, maker, "sound")


def _timeline(sounds: Sequence[Sound], duration: float, recipe: Recipe) -> Iterator[Section]:
    """Sections that each end with a sound, and one for what is left after the last."""
    language = recipe.language
    parts = [(s.end, label(s.label).chinese if language == "CN" else s.label) for s in sounds]
    if sounds[-1].end < duration:
        parts.append((duration, _phrase(language, "background")))
    count = len(parts) if recipe.section_per_sound else min(len(parts), section_range(duration)[1])
    start = 0.0
    for number in range(count):
        ends, names = zip(
            *parts[number * len(parts) // count : (number + 1) * len(parts) // count], strict=True
        )
        yield Section(start, ends[-1], _phrase(language, "joiner").join(names))
        start = ends[-1]


def _phrase(language: Language, name: str) -> str:
    return str(table("planted/phrases")[language][name])
