"""The four tracks as an audio model hears them, with its sentences aligned to the audio."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from longear.data.annotate.chunks import ChunkTracks, chunks, joined, read_tracks
from longear.data.outcomes import BadReply
from longear.data.prompting import LANGUAGES, ask
from longear.data.records import Annotation, Language, Provenance, Sentence
from longear.data.wording import prompt
from longear.jobs import Progress
from longear.models.chat import ChatModel
from longear.recording.aligning import align
from longear.recording.recording import Recording
from longear.span import Span, format_time
from longear.thinkers.served.clips import long_audio
from longear.tracks.labels import labels
from longear.tracks.records import Utterance
from longear.tracks.speech import BASE_MODEL

# Some servers cut a clip to 30 s and say nothing, so a chunk's sentences must fill at least this
# share of the time in which speech was indexed there.
LEAST_SPEECH = 0.3
ENOUGH_TO_TELL = 30.0  # seconds of indexed speech
MOST_UNSAID = 0.5  # of the sentences


def from_model(
    blank: Annotation,
    recording: Recording,
    server: ChatModel,
    room: int,
    seed: int,
    progress: Progress,
) -> tuple[Annotation, list[str]]:
    """The annotation, and a note of each entry that was left out.

    `room` is the tokens that the reply on one chunk may take.
    """
    spans = chunks(blank.whole, [word for said in recording.speech for word in said.words])
    finished: list[Span] = []

    def hear(chunk: Span) -> ChunkTracks:
        notes = _hear(
            recording, chunk, blank.language, partial(ask, server, max_tokens=room, seed=seed)
        )
        finished.append(chunk)
        progress("Annotating", len(finished), len(spans))
        return notes

    notes = joined(spans, server.map(hear, spans))
    speech = _aligned(recording, notes)
    makers = dict.fromkeys(("speech", *notes.sounds), Provenance("model", server.model, seed))
    makers["alignment"] = Provenance("model", BASE_MODEL)
    annotation = replace(
        blank,
        speech=speech,
        sound=tuple(notes.sounds["sound"]),
        music=tuple(notes.sounds["music"]),
        environment=tuple(notes.sounds["environment"]),
        provenance=blank.provenance | makers,
    )
    return annotation, [f"left out: {fault}" for fault in notes.faults]


def _hear(
    recording: Recording, chunk: Span, language: Language, put: Callable[..., ChunkTracks]
) -> ChunkTracks:
    spoken = sum(map(chunk.overlap, recording.speech))

    def read(text: str) -> ChunkTracks:
        notes = read_tracks(text, chunk)
        written = sum(sentence.duration for sentence in notes.speech)
        if spoken >= ENOUGH_TO_TELL and written < LEAST_SPEECH * spoken:
            raise BadReply(f"it covers {written:.0f} s of about {spoken:.0f} s of speech")
        return notes

    kinds = ", ".join(name for name, label in labels().items() if label.track != "edits")
    text = prompt(
        "chunk", end=format_time(chunk.duration), language=LANGUAGES[language], kinds=kinds
    )
    try:
        return put([*long_audio(recording.heard, chunk), text], read)
    except BadReply as error:
        raise BadReply(f"{chunk.clock()}: {error}") from error


def _aligned(recording: Recording, notes: ChunkTracks) -> tuple[Sentence, ...]:
    """A model hears one chunk at a time, so who is who comes from the index."""
    others = Counter(said.language for said in recording.speech if said.language != "zh")
    usual = max(others, key=others.__getitem__, default="en")
    given = [
        Utterance(s.start, s.end, s.transcription, "zh" if s.language == "zh" else usual, ())
        for s in notes.speech
    ]
    speech = []
    for sentence, found in zip(notes.speech, align(recording, given), strict=True):
        if not (found and found.duration):
            notes.faults.append(f"“{sentence.transcription}” is not heard near {sentence.clock()}")
            continue
        nearest = max(
            recording.speech, key=lambda s: found.overlap(s) - found.gap(s), default=found
        )
        times = replace(sentence, start=found.start, end=found.end, words=found.words)
        speech.append(replace(times, speaker=nearest.speaker, language=found.language))
    if recording.speech and len(speech) < (1 - MOST_UNSAID) * len(given):
        raise BadReply(f"only {len(speech)} of its {len(given)} sentences are heard in the audio")
    return tuple(sorted(speech, key=lambda sentence: sentence.span))
