"""The tools, from the whole of a library down to a few seconds of audio. Each gives text."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from longear.audio.writing import mp3_bytes
from longear.errors import InputError
from longear.jobs import Progress
from longear.library.library import Library
from longear.library.listing import Listing
from longear.library.results import LibraryAnswer
from longear.mcp.pages import line, page
from longear.mcp.waiting import Indexer, Tell
from longear.reasoning import Grounding, Match, Question
from longear.recording.options import Options
from longear.recording.recording import Recording
from longear.search.results import Hit
from longear.span import Span, format_time, parse_time
from longear.thinkers.factory import thinker_maker
from longear.tracks.records import Tracks

LONGEST_CROP = 60  # seconds, which as MP3 fit in the 1 MB that some clients allow a result
LONGEST_ZOOM = 1200  # seconds captioned in one call, which is about a page
MATCHES = 10  # on a page
_QUOTED = 400  # characters of a match; the transcript has the rest
_LISTED = 20  # speakers or labels in an overview

Time = float | str


class Tools:
    """They reach only the recordings at `path`. `options` are those of `longear.open`."""

    def __init__(self, path: Path, **options: Any) -> None:
        thinker_maker(Options.of(options))  # which refuses a bad URL at once
        self._library = Library(path, confined=True, **options)
        self._folder = path if path.is_dir() else path.parent
        self._indexer = Indexer(options)

    def list_recordings(self, containing: str, offset: int) -> str:
        lines = [
            f"{name}  {_state(listing)}"
            for name, listing in self._listings().items()
            if containing.casefold() in name.casefold()
        ]
        return page(lines, offset, "No recording has such a name." if containing else "None.")

    def timeline(
        self, name: str | None, start: Time | None, end: Time | None, offset: int, tell: Tell
    ) -> str:
        if start is None and end is None:
            recording = self._open(name, tell)
            sections = recording.timeline(_reporting(tell))
            lines = [*_overview(recording), *(line(s, s.text) for s in sections)]
        else:
            recording, span = self._open_at(name, start, end, tell)
            near = span.clip(Span(span.start, span.start + LONGEST_ZOOM))
            lines = [line(c, c.text, most=_QUOTED) for c in recording.captions(near, quick=True)]
            if near != span:
                lines.append(
                    f'The span goes on: call again with start="{format_time(near.end, 1)}".'
                )
        return page(lines, offset, "Nothing is heard there.")

    def find(self, query: str, name: str | None, offset: int, tell: Tell) -> str:
        Grounding(query)  # which refuses a bad query before any indexing
        if name is not None or len(self._listings()) == 1:
            matches = self._open(name, tell).find(query)
            return _found(list(map(_match, matches)), matches.notes, offset)
        self._index_some(tell)
        hits = self._library.find(query, limit=offset + MATCHES + 1, index=False)
        lines = [f"{self._name(hit.file)}  {_match(hit)}" for hit in hits]
        return _found(lines, hits.notes, offset) + _unsearched(hits.skipped)

    def ask(self, question: str, name: str | None, options: Sequence[str], tell: Tell) -> str:
        Question(question, tuple(options))
        if name is not None or len(self._listings()) == 1:
            answer = self._open(name, tell).ask(question, options)
        else:
            self._index_some(tell)
            answer = self._library.ask(question, options, index=False)
        choice = "" if answer.choice is None else f"Option {ascii_uppercase[answer.choice]}. "
        lines = [choice + answer.text]
        if not answer.settled:
            lines.append("The recording does not settle this. These spans are only the best leads.")
        for cited in answer.citations[:MATCHES]:
            file = f"{self._name(cited.file)}  " if isinstance(cited, Hit) else ""
            lines.append(file + _quoted(cited))
        if isinstance(answer, LibraryAnswer):
            return "\n".join(lines) + _unsearched(answer.skipped)
        return "\n".join(lines)

    def summary(self, name: str | None, offset: int, tell: Tell) -> str:
        points = self._open(name, tell).summary(progress=_reporting(tell))
        return page([line(point, point.text) for point in points], offset, "Nothing is heard.")

    def transcript(
        self,
        name: str | None,
        start: Time | None,
        end: Time | None,
        word_times: bool,
        offset: int,
        tell: Tell,
    ) -> str:
        recording, span = self._open_at(name, start, end, tell)
        lines = _heard(recording.tracks.within(span), word_times)
        return page(lines, offset, f"Nothing is said or heard in {span.clock(1)}.")

    def crop_audio(self, name: str | None, start: Time, end: Time, tell: Tell) -> tuple[bytes, str]:
        """An MP3 file, and what it holds. As WAV, 24 s would pass some clients' limit of 1 MB."""
        if _seconds(end) - _seconds(start) > LONGEST_CROP:
            raise InputError(
                f"a crop may last {LONGEST_CROP} s at most; narrow it down with transcript or find"
            )
        recording, span = self._open_at(name, start, end, tell)
        lines = [f"The audio is {span.clock(1)}.", *_heard(recording.tracks.within(span), False)]
        return mp3_bytes(recording.source.crop(span)), page(lines, 0, "")

    def _index_some(self, tell: Tell) -> None:
        """A library with nothing indexed yet is indexed for its first search."""
        listings = self._listings().values()
        if listings and not any(listing.searchable for listing in listings):
            self._indexer.wait_for(*(listing.path for listing in listings), tell=tell)

    def _open_at(
        self, name: str | None, start: Time | None, end: Time | None, tell: Tell
    ) -> tuple[Recording, Span]:
        """The span ends with the recording, if not before."""
        first, last = _seconds(start or 0.0), None if end is None else _seconds(end)
        if first < 0 or (last is not None and last <= first):
            raise InputError("that is no span; give a start of 0 or more, and an end after it")
        recording = self._open(name, tell)
        if first >= recording.duration:
            raise InputError(
                f"the recording ends at {format_time(recording.duration, 1)}; start before that"
            )
        return recording, Span(first, min(last or recording.duration, recording.duration))

    def _open(self, name: str | None, tell: Tell) -> Recording:
        listing = self._listing(name)
        # An indexed file may still have minutes of preparing to do, which is best done in view.
        if not self._library.summary(listing):
            self._indexer.wait_for(listing.path, tell=tell)
        return self._library.stored(listing.path)

    def _listing(self, name: str | None) -> Listing:
        """A name is only ever looked up in the list, and never taken for a path."""
        listings = self._listings()
        if name is None and len(listings) != 1:
            raise InputError(f"there are {len(listings)} recordings; name one from list_recordings")
        if name is None:
            return next(iter(listings.values()))
        if name not in listings:
            raise InputError(f"no recording is called {name!r}; use a name from list_recordings")
        return listings[name]

    def _listings(self) -> dict[str, Listing]:
        listings = self._library.recordings()
        return {self._name(each.path): each for each in listings if each.state != "missing"}

    def _name(self, path: Path) -> str:
        """With escapes for line breaks, and for bytes that are not text."""
        name = path.relative_to(self._folder).as_posix()
        return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in name)


def _unsearched(skipped: Sequence[Listing]) -> str:
    unheard = sum(listing.state != "missing" for listing in skipped)
    return f"\nNot searched: {unheard} that list_recordings shows as not indexed." * bool(unheard)


def _reporting(tell: Tell) -> Progress:
    return lambda label, done, total: tell(done / (total or 1), label)


def _seconds(time: Time) -> float:
    return parse_time(time) if isinstance(time, str) else time


def _state(listing: Listing) -> str:
    return format_time(listing.duration or 0) if listing.searchable else "not indexed"


def _quoted(match: Match) -> str:
    speaker, text = match.attributed()
    return line(match, text, speaker, _QUOTED)


def _match(match: Match) -> str:
    return f"{_quoted(match)} ({'near miss, ' * match.near_miss}score {match.score:.2f})"


def _found(lines: Sequence[str], notes: Sequence[str], offset: int) -> str:
    shown = [page(lines, offset, "Not found.", MATCHES)] if lines or not notes else []
    return "\n".join([*shown, *notes])


def _overview(recording: Recording) -> list[str]:
    speakers = sorted(recording.speakers, key=lambda speaker: -speaker.seconds)
    events = recording.sounds + recording.music + recording.ambience + recording.edits
    labels = Counter(event.label for event in events).most_common()
    facts = {
        "Length": [format_time(recording.duration, 1)],
        "Speakers": [f"{speaker.name} ({format_time(speaker.seconds)})" for speaker in speakers],
        "Also heard": [f"{label} ({count})" for label, count in labels],
        "Could not be decoded": [span.clock(1) for span in recording.damage],
    }
    return [
        f"{title}: {', '.join(values[:_LISTED])}{', …' * (len(values) > _LISTED)}"
        for title, values in facts.items()
        if values
    ]


def _heard(tracks: Tracks, word_times: bool) -> list[str]:
    entries: list[tuple[Span, str]] = []
    for said in tracks.speech:
        timed = (f"<{format_time(word.start, 2)}> {word.text}" for word in said.words)
        entries.append(
            (said, line(said, " ".join(timed) if word_times else said.text, said.speaker))
        )
    for event in (*tracks.sounds, *tracks.music, *tracks.ambience):
        entries.append((event, line(event, f"[{event.label}]")))
    entries += [(edit, line(edit, f"[edit: {edit.label}]")) for edit in tracks.edits]
    return [text for _, text in sorted(entries, key=lambda entry: entry[0].start)]
