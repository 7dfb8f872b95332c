"""One recording as the engine searches it. Each part is worked out when first needed."""

from dataclasses import dataclass
from functools import cache, cached_property, partial

from longear import jobs
from longear.models.arrays import Arrays, Floats
from longear.models.embedder import Embedder
from longear.search import segmentation
from longear.search.boundaries import break_odds
from longear.search.candidates import Runs
from longear.search.labels import Namer
from longear.search.parsing import Parser
from longear.search.plan import Sound, Target
from longear.search.results import Match, turns_in
from longear.search.span_prior import SpanPrior
from longear.search.transcript import Transcript
from longear.span import Span
from longear.text.lexical import content
from longear.tracks.records import Event, Tracks
from longear.tracks.wording import spoken_language

SHORTEST = 0.1  # seconds; a word may be aligned to no time at all


@dataclass(eq=False)
class Document:
    tracks: Tracks
    notes: jobs.Ledger[Arrays]
    """Where what has been worked out is kept."""

    @property
    def whole(self) -> Span:
        return Span(0.0, self.tracks.duration)

    @cached_property
    def transcript(self) -> Transcript:
        return Transcript(self.tracks.speech, self.notes, embedder())

    def embed(self, progress: jobs.Progress, threads: int | None) -> None:
        """Embed the speech and the labels' wordings, where that has not been done before."""
        self.transcript = Transcript(self.tracks.speech, self.notes, embedder(), progress, threads)
        self.namer.load()

    @cached_property
    def language(self) -> str:
        """The language that titles and captions are written in."""
        return spoken_language(self.tracks.speech)

    @cached_property
    def breaks(self) -> Floats:
        return break_odds(self.transcript)

    @cached_property
    def runs(self) -> Runs:
        return Runs(self.transcript)

    @cached_property
    def span_prior(self) -> SpanPrior:
        return SpanPrior(self.transcript, self.runs, self.breaks, self.passages)

    @cached_property
    def passages(self) -> list[Span]:
        return segmentation.passages(self.tracks, self.transcript, self.breaks)

    @cached_property
    def namer(self) -> Namer:
        return Namer(embedder(), (event.label for event in events(self.tracks)))

    def parser(self, eager: bool = False) -> Parser:
        """An eager one takes a phrase for a sound on less evidence."""
        speakers = [speaker for speaker in self.transcript.speakers if speaker]
        return Parser(self.tracks.duration, speakers, partial(self.namer, eager=eager))

    def holds(self, target: Target) -> bool:
        """Whether `target` is a sound that is heard somewhere."""
        labels = target.labels if isinstance(target, Sound) else ()
        return any(event.label in labels for event in events(self.tracks))

    def says(self, text: str) -> bool:
        """Whether each content word of `text` is spoken somewhere."""
        spoken = "".join(self.transcript.stems)
        return all(f" {stem} " in spoken for stem in content(text))

    def quote(self, first: int, last: int, score: float, span: Span | None = None) -> Match:
        """Sentences `first` to `last` as a match, credited to whoever says most of them."""
        said = self.tracks.speech[first : last + 1]
        text = " ".join(utterance.text for utterance in said)
        shares = self.transcript.sizes[first : last + 1] @ self.transcript.voices[first : last + 1]
        span = span or Span(said[0].start, said[-1].end)
        start = round(float(min(span.start, max(0.0, self.tracks.duration - SHORTEST))), 3)
        end = round(float(max(span.end, start + SHORTEST)), 3)
        speaker = self.transcript.speakers[shares.argmax()]
        return Match(start, end, round(score, 3), text, speaker, turns_in(said))


def events(tracks: Tracks) -> list[Event]:
    """Everything but speech, in time order."""
    every = (*tracks.sounds, *tracks.music, *tracks.ambience, *tracks.edits)
    return sorted(every, key=lambda event: event.span)


@cache
def embedder() -> Embedder:
    return Embedder()
