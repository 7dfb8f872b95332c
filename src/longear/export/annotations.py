"""Labelled spans for editors and researchers: Audacity, Praat and RTTM."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from praatio.utilities import textgrid_io

from longear.export.view import View
from longear.export.wording import one_line
from longear.span import Span, merge
from longear.tracks.labels import TRACKS

Labelled = tuple[Span, str]

TURN_PAUSE = 0.5  # seconds; a speaker's turn goes on through a shorter pause


def audacity(view: View) -> str:
    """A label track with the matches, or else with every utterance and event."""
    if view.matches is None:
        labels = [
            (u.span, f"{u.speaker}: {u.text}" if view.names_speakers and u.speaker else u.text)
            for u in view.speech
        ]
        labels += [(event.span, f"[{event.kind}: {event.text}]") for event in view.markers]
    else:
        labels = [(match.span, match.name) for match in view.markers]
    return "".join(
        f"{span.start:.6f}\t{span.end:.6f}\t{one_line(text)}\n" for span, text in sorted(labels)
    )


def textgrid(view: View) -> str:
    """Tiers for speakers, utterances, words and each track. Events that overlap take more tiers."""
    whole = Span(0, round(view.recording.duration, 3))
    tracks: dict[str, list[Labelled]] = {
        "speakers": _turns(view),
        "utterances": [(u, u.text) for u in view.speech],
        "words": [(word, word.text) for u in view.speech for word in u.words],
        **{
            kind: [(event.span, event.text) for event in view.markers if event.kind == kind]
            for kind in (*TRACKS, "damage")
        },
    }
    tiers = [
        {
            "class": "IntervalTier",
            "name": f"{track} {number}" if number > 1 else track,
            "xmin": whole.start,
            "xmax": whole.end,
            "entries": [(span.start, span.end, one_line(text)) for span, text in lane],
        }
        for track, labels in tracks.items()
        for number, lane in enumerate(_lanes(_rounded(labels, whole)), 1)
    ]
    grid = {"xmin": whole.start, "xmax": whole.end, "tiers": tiers}
    return str(textgrid_io.getTextgridAsStr(grid, "long_textgrid", includeBlankSpaces=True))


def rttm(view: View) -> str:
    """Who speaks when, in the form that diarization scorers read."""
    file = _field(view.recording.path.stem)
    return "".join(
        f"SPEAKER {file} 1 {span.start:.3f} {span.duration:.3f} "
        f"<NA> <NA> {_field(name)} <NA> <NA>\n"
        for span, name in _turns(view)
    )


def _turns(view: View) -> list[Labelled]:
    return sorted(
        (span, name)
        for name, run in groupby(view.speech, key=lambda utterance: utterance.speaker)
        if name
        for span in merge(run, TURN_PAUSE)
    )


def _rounded(labels: Iterable[Labelled], whole: Span) -> Iterator[Labelled]:
    """To the millisecond. Praat takes no interval without a length."""
    for span, text in labels:
        rounded = Span(round(span.start, 3), round(span.end, 3)).clip(whole)
        if rounded.duration:
            yield rounded, text


def _lanes(labels: Iterable[Labelled]) -> list[list[Labelled]]:
    """The labels dealt into as few rows as keep each free of overlap; always at least one."""
    lanes: list[list[Labelled]] = [[]]
    for span, text in sorted(labels):
        free = [lane for lane in lanes if not lane or lane[-1][0].end <= span.start]
        if not free:
            lanes.append([])
        (free or lanes[-1:])[0].append((span, text))
    return lanes


def _field(text: str) -> str:
    return "_".join(text.split()) or "_"
