"""Tell a transcript's speech from its speakers' labels, time stamps and notes on sounds.

"Anna: come in" and "Listen: come in" look alike, as do "(laughs)" and "(I think)". What was heard
in the recording decides between them.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from longear.text.transcripts import Line

_TIME = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d+)?"
_ENCLOSED_TIME = re.compile(rf"\s*[(（]{_TIME}[)）]")
_LEADING_TIME = re.compile(rf"{_TIME}(?: ?[-–] ?{_TIME})?(?: [-–|])?(?: |$)")
# Subtitles mark a new speaker, without a name, by a dash or by chevrons.
_NEW_TURN = re.compile(r"(?:[-–—](?![-\d])|>>+) ?")
_NAME = r"[^\W\d_][^\s:：!?。，]{0,29}(?: [^\s:：!?]{1,30}){0,4}?"
_LABEL = re.compile(rf"({_NAME})(?: {_TIME})? ?(?::(?!\d\d|//)|：) ?")
_NAME_AND_TIME = re.compile(rf"({_NAME}) [(\[]?{_TIME}[)\]]?$")  # as meeting programs head a turn
_NOTE = re.compile(r"\[[^\]]*\]|【[^】]*】|[♪♫]")
_ASIDE = re.compile(r"[(（]([^()（）]*)[)）]")
_LONGEST_NOTE = 4  # words in parentheses; more are speech that was misheard
_FEWEST_STAMPED = 0.2  # of the lines, if a time that begins one is to be taken for a stamp


def speech_of(lines: Sequence[Line], is_heard: Callable[[str], bool]) -> list[Line]:
    """The lines that hold speech, with nothing else in their text, and with any speaker's name.

    `is_heard` tells whether some words are said anywhere in the recording.
    """
    lines = list(_without_times(lines))
    names = _names([line.text for line in lines], is_heard)
    speech, speaker = [], None
    for line in lines:
        text = line.text
        if line.span and (turn := _NEW_TURN.match(text)):
            text, speaker = text[turn.end() :], None
        if (label := _label(text)) and label[0] in names:
            speaker, text = label
        text = " ".join(_ASIDE.sub(lambda a: _if_spoken(a, is_heard), _NOTE.sub(" ", text)).split())
        if any(map(str.isalnum, text)):
            speech.append(Line(text, line.span, line.speaker or speaker))
    return speech


def _without_times(lines: Sequence[Line]) -> Iterator[Line]:
    stamps = [None if line.span else _LEADING_TIME.match(line.text) for line in lines]
    stamped = sum(map(bool, stamps)) >= _FEWEST_STAMPED * len(lines)
    for line, stamp in zip(lines, stamps, strict=True):
        text = line.text[stamp.end() :] if stamp and stamped else line.text
        if (heading := _NAME_AND_TIME.match(text)) and _is_capitalised(heading[1]):
            text = f"{heading[1]}:"
        yield replace(line, text=_ENCLOSED_TIME.sub("", text).strip())


def _label(text: str) -> tuple[str, str] | None:
    """What may be a name at the start of a line, and the rest."""
    text = " ".join(_NOTE.sub(" ", text).split())
    if not (label := _LABEL.match(text[turn.end() :] if (turn := _NEW_TURN.match(text)) else text)):
        return None
    # In "ANNA (on the phone):", the name is Anna.
    return _ASIDE.sub("", label[1]).strip(), label.string[label.end() :]


def _names(texts: Sequence[str], is_heard: Callable[[str], bool]) -> set[str]:
    """The labels that look like names or recur, and that are seldom heard before what follows."""
    uses, heard = Counter[str](), Counter[str]()
    for text, following in zip(texts, [*texts[1:], ""], strict=False):
        if label := _label(text):
            name, rest = label
            uses[name] += 1
            heard[name] += is_heard(f"{name} {(rest or following).partition(' ')[0][:12]}")
    return {
        name
        for name, count in uses.items()
        if heard[name] <= count / 2 and (count > 1 or " " not in name or _is_capitalised(name))
    }


def _is_capitalised(name: str) -> bool:
    """Words in the middle may be "de" or "van"."""
    words = name.split()
    return not (words[0][0].islower() or words[-1][0].islower())


def _if_spoken(aside: re.Match[str], is_heard: Callable[[str], bool]) -> str:
    said = aside[1]
    spoken = not said.isupper() and (len(said.split()) > _LONGEST_NOTE or is_heard(said))
    return aside[0] if spoken else " "
