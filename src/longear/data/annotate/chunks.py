"""Five-minute chunks: cutting them, reading a model's notes on one, and joining the notes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from longear.data.outcomes import BadReply
from longear.data.records import SOUND_TRACKS, TRACKS, Sentence, Sound
from longear.data.reliability import CLOSED
from longear.data.tasks.lookup import alike
from longear.reasoning.replies import objects_in, spans_in
from longear.span import Span
from longear.text.wording import language_of
from longear.tracks.records import join_words

CHUNK = 300.0  # seconds, as in the paper
LEEWAY = 15.0  # seconds by which a chunk may end early, so as to end in a pause
EDGE = 2.0  # seconds from a chunk's edge within which an entry may have been cut by it
MOST_TEXT = 2000  # characters in one entry: two minutes of speech


@dataclass
class ChunkTracks:
    """What a model heard, on the recording's clock."""

    speech: list[Sentence] = field(default_factory=list)
    sounds: dict[str, list[Sound]] = field(default_factory=lambda: {t: [] for t in SOUND_TRACKS})
    faults: list[str] = field(default_factory=list)


def chunks(whole: Span, words: Sequence[Span]) -> list[Span]:
    """Chunks of like length and five minutes at most, each ending in the longest pause nearby."""
    pauses = [Span(a.end, b.start) for a, b in pairwise(words) if a.end < b.start]
    edges = [0.0]
    while (left := whole.end - edges[-1]) > CHUNK:
        latest = edges[-1] + min(CHUNK, left / math.ceil(left / CHUNK) + LEEWAY)
        near = Span(latest - LEEWAY, latest)
        clearest = max(pauses, key=near.overlap, default=near).clip(near)
        edges.append(round(clearest.middle if clearest.duration else latest, 2))
    return [Span(*pair) for pair in pairwise([*edges, whole.end])]


def read_tracks(text: str, chunk: Span) -> ChunkTracks:
    """The entries of a reply. Bad ones are left out and noted, unless most are bad."""
    reply = next((found for found in objects_in(text) if found.keys() & TRACKS), None)
    if not reply or not all(isinstance(reply.get(track) or [], list) for track in TRACKS):
        raise BadReply(f"it is not a JSON object with the lists {', '.join(TRACKS)}")
    notes, count = ChunkTracks(), 0
    for track in TRACKS:
        for entry in reply.get(track) or []:
            count += 1
            try:
                if track == "speech":
                    notes.speech.append(_sentence(entry, chunk))
                else:
                    notes.sounds[track].append(_sound(entry, chunk))
            except BadReply as error:
                notes.faults.append(f"a {track} entry in {chunk.clock()} {error}")
    if 2 * len(notes.faults) > count:
        raise BadReply(f"most entries are wrong: {notes.faults[0]}")
    return notes


def joined(chunks: Sequence[Span], parts: Sequence[ChunkTracks]) -> ChunkTracks:
    """One recording's notes. What a chunk's edge cut in two is made one again."""
    whole = ChunkTracks()
    for chunk, part in zip(chunks, parts, strict=True):
        speech = sorted(part.speech, key=lambda sentence: sentence.start)
        if whole.speech and speech and _runs_on(whole.speech[-1], speech[0], chunk.start):
            before, after = whole.speech.pop(), speech[0]
            halves = (before.transcription.rstrip(".…-— "), after.transcription.lstrip(".…-— "))
            text = join_words(filter(None, halves), before.language)
            speech[0] = replace(before, end=max(before.end, after.end), transcription=text)
        whole.speech += speech
        for track, sounds in part.sounds.items():
            whole.sounds[track] = list(_continued(whole.sounds[track], sounds, chunk.start))
        whole.faults += part.faults
    return whole


def _runs_on(before: Sentence, after: Sentence, edge: float) -> bool:
    unfinished = not CLOSED.search(before.transcription) and before.language == after.language
    return unfinished and _meet(before, after, edge)


def _continued(earlier: list[Sound], later: list[Sound], edge: float) -> Iterator[Sound]:
    later = sorted(later, key=lambda sound: sound.span)
    for sound in earlier:
        rest = next((s for s in later if _meet(sound, s, edge) and alike(sound, s)), None)
        if rest:
            later.remove(rest)
            # The longer part was heard better.
            fuller = max(sound, rest, key=lambda part: part.duration)
            sound = replace(fuller, start=sound.start, end=rest.end)
        yield sound
    yield from later


def _meet(before: Span, after: Span, edge: float) -> bool:
    return before.end >= edge - EDGE and after.start <= edge + EDGE


def _sentence(entry: Any, chunk: Span) -> Sentence:
    span, text = _span(entry, chunk), _text(entry, "transcription")
    attributes = _text(entry, "speaker_attr", needed=False)
    return Sentence(span.start, span.end, text, attributes, language=language_of(text))


def _sound(entry: Any, chunk: Span) -> Sound:
    span, text = _span(entry, chunk), _text(entry, "description").rstrip(".。")
    # It will stand in the middle of sentences.
    text = text[0].lower() + text[1:] if text.split()[0].istitle() else text
    return Sound(span.start, span.end, text, _text(entry, "kind", needed=False).lower())


def _span(entry: Any, chunk: Span) -> Span:
    written = entry.get("timestamp") if isinstance(entry, dict) else None
    if not (spans := spans_in(str(written)[:100])):
        raise BadReply("has no timestamp of the form M:SS-M:SS")
    # An event shorter than a second is written with two equal times.
    span = Span(spans[0].start, spans[0].end if spans[0].duration else spans[0].end + 1)
    if span.start >= chunk.duration:
        raise BadReply(f"lies at {span.clock()}, past the end of its clip")
    span = span.shift(chunk.start).clip(chunk)
    return Span(round(span.start, 3), round(span.end, 3))


def _text(entry: dict[str, Any], name: str, needed: bool = True) -> str:
    value = entry.get(name)
    text = (
        " ".join(value.split()).encode(errors="replace").decode() if isinstance(value, str) else ""
    )
    if len(text) > MOST_TEXT:
        raise BadReply(f"has a {name} of over {MOST_TEXT} characters")
    if needed and not any(map(str.isalnum, text)):
        raise BadReply(f"has no {name}")
    return text
