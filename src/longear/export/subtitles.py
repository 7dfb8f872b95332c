"""SubRip and WebVTT: the speech, with sounds and music in its pauses."""

import html
from collections.abc import Callable, Iterable
from itertools import groupby

from longear.export.cues import Cue, Line
from longear.export.segmentation import segment
from longear.export.timing import schedule
from longear.export.view import View
from longear.export.wording import embedded_right_to_left, one_line
from longear.span import Span
from longear.tracks.records import Utterance

# SubRip has no escapes, and players read these as tags. Their full-width forms are only text.
_SUBRIP_TEXT = str.maketrans("<>{}", "＜＞｛｝")


def srt(view: View, clip: Span | None = None) -> str:
    """Each turn begins with its speaker's name. With `clip`, times count from its start."""

    def text(cue: Cue) -> str:
        return _lines(cue.lines).translate(_SUBRIP_TEXT)

    return _file("srt", _cues(view, clip, labelled=view.names_speakers), text)


def vtt(view: View, clip: Span | None = None) -> str:
    """Speakers are given in voice tags. With `clip`, times count from its start."""

    def text(cue: Cue) -> str:
        turns = []
        for speaker, lines in groupby(cue.lines, lambda line: line.speaker):
            said = html.escape(_lines(lines), quote=False)
            name = html.escape(one_line(speaker or ""), quote=False)
            turns.append(f"<v {name}>{said}</v>" if name and view.names_speakers else said)
        return "\n".join(turns)

    return _file("vtt", _cues(view, clip, labelled=False), text)


def _cues(view: View, clip: Span | None, labelled: bool) -> list[Cue]:
    whole = Span(0, view.recording.duration)
    shown = clip.clip(whole) if clip else whole
    speech = _excerpt(view.speech, shown) if clip else view.speech
    sounds = [
        Cue(span.start, span.end, (Line(one_line(text)),)).clip(shown).shift(-shown.start)
        for span, text in view.sound_labels
        if span.overlap(shown)
    ]
    return schedule(segment(speech, labelled), sounds, shown.duration)


def _excerpt(speech: Iterable[Utterance], clip: Span) -> list[Utterance]:
    """The words that are mostly inside `clip`, on its clock."""
    kept = []
    for utterance in speech:
        heard = (word for word in utterance.words if clip.covers(word.middle))
        if words := [word.clip(clip).shift(-clip.start) for word in heard]:
            kept.append(Utterance.of(words, utterance.language, utterance.speaker))
    return kept


def _lines(lines: Iterable[Line]) -> str:
    return "\n".join(
        embedded_right_to_left(line.text) if line.right_to_left else line.text for line in lines
    )


def _file(format: str, cues: list[Cue], text: Callable[[Cue], str]) -> str:
    from pysubs2 import SSAEvent, SSAFile

    file = SSAFile()
    for cue in cues:
        # pysubs2 and many players take \N or \h for a command, unless a word joiner parts the two.
        literal = text(cue).replace("\\", "\\\u2060")
        file.append(SSAEvent(round(cue.start * 1000), round(cue.end * 1000), literal))
    return file.to_string(format, keep_ssa_tags=True)
