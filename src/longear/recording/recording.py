"""`longear.open`, and the recording that it gives."""

import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from longear import audio
from longear.errors import InputError
from longear.indexing.pipeline import alone, frames, index, is_current
from longear.jobs import Progress, no_progress
from longear.models.arrays import Arrays
from longear.reasoning import (
    Answer,
    Caption,
    Grounding,
    Heard,
    Match,
    Point,
    Reasoner,
    Section,
    Settings,
    Traced,
)
from longear.recording import corrections, exchange, importing
from longear.recording.corrections import Draft, Where
from longear.recording.likeness import Example, find_like
from longear.recording.options import AUTO, Options
from longear.recording.reidentification import reidentify
from longear.recording.rewording import Replacement
from longear.span import Span, parse_time
from longear.store import Entry, Index
from longear.store.corrections import Correction
from longear.store.speakers import Speaker, speakers_in
from longear.store.versions import Versions
from longear.thinkers.factory import ThinkerMaker, admit, thinker_maker
from longear.tracks.labels import Track
from longear.tracks.records import Event, Tracks, Utterance
from longear.tracks.sounds import cut

if TYPE_CHECKING:
    from longear.thinkers.builtin.writing import Writing


def open(
    path: str | os.PathLike[str],
    *,
    transcript: str | os.PathLike[str] | None = None,
    subtitle_track: int | str | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> "Recording":
    """The recording at `path`, indexed first if need be. `options` are the fields of `Options`.

    A `transcript` or a `subtitle_track` is imported, as by `Recording.import_transcript`, unless
    it has been already. A `transcript` of "auto" goes back to longear's own.
    """
    entry = Index().entry(path)
    text = importing.given_text(entry.path, transcript, subtitle_track)
    chosen = Options.of(options, entry.options)
    make_thinker = thinker_maker(chosen)  # which refuses a bad URL at once
    admit(chosen, entry.path, chosen.audio_tracks)
    reidentify(entry, options, progress)
    current = is_current(entry, chosen := Options.of(options, entry.options))
    with nullcontext() if current else alone(entry, progress):
        if not current:  # Whoever was waited for may have chosen other options.
            index(entry, chosen := Options.of(options, entry.options), progress)
        # Only now, so that a mistyped model's name is not what later commands fall back on.
        entry.remember(chosen.to_remember())
    if not current:  # A new recording has a fingerprint only now.
        reidentify(entry, options, progress)
    recording = Recording(entry, chosen, make_thinker)
    if transcript == AUTO:
        importing.undo_imports(recording)
    elif text and not importing.is_imported(recording, text):
        importing.import_text(recording, text, progress)
    return recording


def check_search(query: str | None, like: object) -> None:
    """Refuse a search that cannot be made, before any time is spent on indexing."""
    if (query is None) == (like is None):
        raise InputError("give either a query in words or an example with --like")
    if query is not None:
        Grounding(query)


@dataclass
class _Reading:
    """The tracks at one revision, and what has been made from them so far."""

    revision: int | None
    tracks: Tracks
    heard: Heard | None = None
    reasoner: Reasoner | None = None
    frames: Arrays | None = None
    """Those that search by example needs: 5 MB an hour."""


class Recording:
    """An indexed recording. Every time is in seconds on the file's playback clock."""

    def __init__(self, entry: Entry, options: Options, make_thinker: ThinkerMaker) -> None:
        self._make_thinker = make_thinker
        self.path, self.entry, self.options = entry.path, entry, options
        self._reading: _Reading | None = None

    def __repr__(self) -> str:
        return f"<Recording {str(self.path)!r}, {self.duration:.1f} s>"

    @property
    def tracks(self) -> Tracks:
        """Every track as it is now, with the corrections that any process has made."""
        return self._current().tracks

    @property
    def duration(self) -> float:
        return self.tracks.duration

    @property
    def speech(self) -> list[Utterance]:
        return list(self.tracks.speech)

    @property
    def sounds(self) -> list[Event]:
        return list(self.tracks.sounds)

    @property
    def music(self) -> list[Event]:
        return list(self.tracks.music)

    @property
    def ambience(self) -> list[Event]:
        return list(self.tracks.ambience)

    @property
    def edits(self) -> list[Event]:
        return list(self.tracks.edits)

    @property
    def damage(self) -> list[Span]:
        """What could not be decoded. A span past `duration` means that the file was cut short."""
        return list(self.tracks.damage)

    @property
    def speakers(self) -> list[Speaker]:
        """Who speaks, in order of appearance."""
        return speakers_in(self.tracks)

    def timeline(self, progress: Progress = no_progress) -> list[Section]:
        """Titled sections that cover the recording: the file's own chapters, if it has any."""
        if self.heard.chapters or not self.options.is_builtin:
            return self.reasoner.timeline()
        return self._writing.chapters(progress)

    def titles(self, spans: Sequence[Span], progress: Progress = no_progress) -> list[str]:
        """A title for each span, written as those of the built-in timeline are."""
        return self._writing.titles(spans, progress)

    def summary(self, words: int | None = None, progress: Progress = no_progress) -> list[Point]:
        """Timed points that cover the recording, in at most so many `words`: 200 or so if None."""
        return self._writing.summary(self.heard.whole, words, progress)

    def captions(
        self, span: Span | None = None, *, quick: bool = False, progress: Progress = no_progress
    ) -> Traced[Caption]:
        """Dense captions, in order and not overlapping. `quick` ones use no local model."""
        if quick and self.options.is_builtin:
            from longear.thinkers.builtin import BuiltinThinker

            return Reasoner(self.heard, BuiltinThinker(self.heard)).captions(span)
        return self.reasoner.captions(span, progress)

    def describe(self, start: float | str, end: float | str) -> Caption:
        """One caption for that span, set in the timeline's context. A time may be `"12:30"`."""
        times = (parse_time(time) if isinstance(time, str) else time for time in (start, end))
        return self.reasoner.describe(Span(*times))[0]

    def find(
        self, query: str | None = None, *, like: Example | None = None, guess: bool = False
    ) -> Traced[Match]:
        """Matches, best first; none if the thing is absent, unless `guess` is set.

        Give either a `query` in words, or an example to find more sounds `like`: a span of this
        recording (`(750, 753)` or `"12:30-12:33"`), or a short audio file.
        """
        check_search(query, like)
        if like is None:
            return self.reasoner.find(query or "", guess)
        reading = self._current()
        if reading.frames is None:
            whole = Span(0, reading.tracks.duration + 1)  # The last frame may pass the end.
            reading.frames = cut(frames(self.entry, self.options), whole)
        return Traced(find_like(reading.frames, reading.tracks, like, guess), ())

    def ask(self, question: str, options: Sequence[str] | None = None) -> Answer:
        """An answer that cites spans. With `options`, its `choice` is an index into them."""
        return self.reasoner.ask(question, options)

    def name_speakers(self, names: Mapping[str, str] | Mapping[int, str]) -> list[Correction]:
        """Name speakers, each given by present name or by number. An empty name undoes a naming."""
        tracks = self.tracks
        return self.entry.correct([corrections.naming(tracks, *pair) for pair in names.items()])

    def correct_text(self, where: Where, text: str) -> Correction:
        """Put `text` in place of the words of an utterance or a span. No text deletes them."""
        return self._correct(corrections.text(self.tracks, where, text))

    def correct_spelling(self, old: str, new: str) -> Correction:
        """Replace those whole words, in any case, wherever they are said."""
        return self._correct(corrections.spelling(self.tracks, old, new))

    def preview_spelling(self, old: str, new: str) -> list[Replacement]:
        """Each place that `correct_spelling` would change. Nothing is stored."""
        return corrections.preview_spelling(self.tracks, old, new)

    def correct_speaker(self, where: Where, who: str | int) -> Correction:
        """Give an utterance or a span to a speaker: by number, by name, or by a new name."""
        return self._correct(corrections.speaker(self.tracks, where, who))

    def correct_event(self, track: Track, old: Event | None, new: Event | None) -> Correction:
        """Put `new` in place of `old`. With only one of them, add or delete it."""
        return self._correct(corrections.event(self.tracks, track, old, new))

    def event_at(self, where: Where, label: str | None = None) -> tuple[Track, Event]:
        """The event at a time or span, with its track. `label` chooses among several."""
        return corrections.event_at(self.tracks, where, label)

    @property
    def corrections(self) -> list[Correction]:
        """In the order in which they were made, names included."""
        return self.entry.corrections()

    @property
    def stranded(self) -> list[Correction]:
        """Corrections to other audio that was at this path. They are kept, and not applied."""
        return Versions(self.entry).unapplied()

    def undo(self, id: int | None = None) -> Correction:
        """Take back the correction with that `id`, or else the latest."""
        return self._switch(self.corrections, id, undone=True)

    @property
    def undone(self) -> list[Correction]:
        """The corrections that can be redone, in the order in which they were undone."""
        return self.entry.undone()

    def redo(self, id: int | None = None) -> Correction:
        """Put back the undone correction with that `id`, or else the last that was undone."""
        return self._switch(self.undone, id, undone=False)

    def export_corrections(self, path: str | os.PathLike[str] | None = None) -> str:
        """The corrections and names as JSON, which is also written to any `path`."""
        return exchange.export_corrections(self.entry, path)

    def import_corrections(self, path: str | os.PathLike[str]) -> exchange.Imported:
        """Add exported corrections to the same audio, in any format. Those it has are skipped."""
        return exchange.import_corrections(self.entry, path)

    def import_transcript(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        subtitle_track: int | str | None = None,
        progress: Progress = no_progress,
    ) -> importing.ImportedTranscript:
        """Align a text word by word, and keep it in place of longear's own transcript.

        Give a file (SRT, VTT, text, Markdown or Word), or else a `subtitle_track` of the recording
        by its number from 1 or its language tag. Another recording's text is refused.
        """
        if not (text := importing.given_text(self.entry.real_path, path, subtitle_track)):
            raise InputError("give a transcript's path, or a subtitle_track")
        return importing.import_text(self, text, progress)

    def prepare(self, progress: Progress = no_progress) -> None:
        """Work out now what the first query would otherwise wait for."""
        from longear.search.index import SearchIndex
        from longear.thinkers.builtin import prepare

        prepare(self.heard, progress, self.options.threads)
        SearchIndex(self.entry)

    @cached_property
    def source(self) -> "audio.Source":
        """The audio itself, to crop or to write clips from."""
        return self.entry.source(self.options.audio_tracks)

    @property
    def heard(self) -> Heard:
        """The recording as a thinker is given it."""
        return self._heard(self._current())

    @property
    def reasoner(self) -> Reasoner:
        """The chosen thinker in the think-crop-answer loop."""
        reading = self._current()
        if reading.reasoner is None:
            heard = self._heard(reading)
            settings = Settings(self.options.steps) if self.options.steps else Settings()
            reading.reasoner = Reasoner(heard, self._make_thinker(heard), settings)
        return reading.reasoner

    @property
    def _writing(self) -> "Writing":
        from longear.thinkers.builtin import BuiltinThinker, Models

        thinker = self.reasoner.thinker
        if not isinstance(thinker, BuiltinThinker):
            thinker = BuiltinThinker(self.heard, models=Models.local())
        return thinker.writing

    def _current(self) -> _Reading:
        revision, reading = self.entry.revision, self._reading
        if reading is None or reading.revision != revision:
            self._reading = reading = _Reading(revision, self.entry.tracks())
        return reading

    def _heard(self, reading: _Reading) -> Heard:
        if reading.heard is None:
            reading.heard = Heard(
                reading.tracks,
                lambda span: self.source.crop(span),
                self.entry.notes(),
                chapters=importing.chapters_of(self.entry.real_path, reading.tracks.duration),
            )
        return reading.heard

    def _correct(self, draft: Draft) -> Correction:
        return self.entry.correct([draft])[0]

    def _switch(self, among: list[Correction], id: int | None, undone: bool) -> Correction:
        if not (chosen := [correction for correction in among if id in (None, correction.id)]):
            which = "no correction" if id is None else f"no correction {id}"
            raise InputError(
                f"{self.path} has {which} to {'undo' if undone else 'redo'}; "
                "longear correct list shows those it has"
            )
        self.entry.switch(chosen[-1], undone)
        return chosen[-1]
