"""Read times, captions and choices out of what a model wrote, however it was dressed.

Nothing here knows the recording: a span that is read may still lie outside it.
"""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from string import ascii_uppercase
from typing import Any

from longear.errors import InputError
from longear.span import Span, parse_time

_TIME = r"(?<![\d:.])(\d{1,5}(?::\d{1,2}){0,2}(?:\.\d+|(?<=:\d\d:\d\d),\d{3})?)(?!:?\d)"
_UNIT = r"(\s?(?:seconds?|secs?|s)\b|\s?秒)?"
_AND_ENDS = r"[,;]?\s*(?:and )?(?i:ends?)(?: at| [Tt]ime)?:?"
_MARK = rf"-->|[-\u2010-\u2015\u2212~]|{_AND_ENDS}|,|to|until|and|到|至"
_DASH = rf"[\s\]>*\"']*+({_MARK})[\s\[<*\"'第]*"
_RANGE = re.compile(rf"([\[(【])?[\s\"']?{_TIME}{_UNIT}{_DASH}{_TIME}{_UNIT}", re.ASCII)
_CHINESE_CLOCK = re.compile(r"(\d{1,4})分钟?(?:(\d{1,2})秒)?")
_BETWEEN_TIMES = re.compile(r"<([\d:.]+)>([^<]+)<([\d:.]+)>")  # The paper's timeline entry.
_MOST_BROKEN = 200  # objects; each costs a pass over the text, and a looping model writes thousands
_TEXT_KEYS = ("caption", "description", "text")

_LEADING_LABEL = re.compile(r"^\W{0,2}([A-Z])[.)、:]\s*")
# A capital that is a word of the sentence, as in "A man reads" or "I think".
_NOT_A_WORD = r"(?![AaIi] (?!(?:because|since|as|is|was|seems|fits|or|and)\b)[A-Za-z0-9])"
_LETTER = rf"(?<![A-Za-z0-9'’]){_NOT_A_WORD}([A-Za-z])(?![A-Za-z0-9'’]|-[A-Za-z]|\.[A-Za-z])"
_VERDICT = re.compile(
    r"(?i:answer|choice|(?:correct|best|right) option|choose|pick|boxed"
    r"|答案|正确选项|(?<!不)选择?(?!项))"
    rf"(?i:\W|\bis\b|\b(?:would|should|must) be\b|\boption\b|应该|[是为]|选项){{0,12}}?{_LETTER}"
)
_OPENING = re.compile(
    r"\W*([A-Za-z])(?![,、] ?[A-Z]\b(?! [a-z]))\s*(?:[()\[\]】:、,*\n-]|\.(?![A-Za-z])|。|$)"
)


def answer_in(text: str) -> str:
    """The reply without its thoughts: what `<answer>` holds, or else what follows `</think>`."""
    said = text.rpartition("</think>")[2].partition("<think>")[0]
    return said.rpartition("<answer>")[2].partition("</answer>")[0].strip()


def objects_in(text: str) -> Iterator[dict[str, Any]]:
    """Each whole JSON object, also from a code fence, from prose, or from a list cut short."""
    text = re.sub(r'(?<=\w")\s*：', ":", text)
    decoder, position, broken = json.JSONDecoder(strict=False), 0, 0
    for opening in re.finditer(r'\{\s*"', text):
        if opening.start() >= position and broken < _MOST_BROKEN:
            try:
                found, position = decoder.raw_decode(text, opening.start())
            except (ValueError, RecursionError):
                broken += 1
                continue
            yield found


def calls_in(text: str) -> list[dict[str, Any] | None]:
    """Each Hermes-style tool call, with None for one that holds no JSON object."""
    return [next(objects_in(call), None) for call in text.split("<tool_call>")[1:]]


def arguments_of(call: dict[str, Any]) -> dict[str, Any]:
    """A tool call's arguments, whether given as an object or as its JSON."""
    given = call.get("arguments")
    if isinstance(given, str):
        return next(objects_in(given), {})
    return given if isinstance(given, dict) else {}


def span_of(start: object, end: object) -> Span | None:
    """The span between two times as JSON holds them, or None if they make none."""
    try:
        return Span(parse_time(str(start)), parse_time(str(end)))
    except InputError:
        return None


def spans_in(text: str) -> list[Span]:
    """Every span, in the order written: JSON with `start` and `end`, or `12:30 - 13:10`."""
    clocked = _CHINESE_CLOCK.sub(
        lambda time: f"{time[1]}:{time[2] or '':0>2}", unicodedata.normalize("NFKC", text)
    )
    return [span for span, _ in _json_entries(text) or _ranges(clocked)]


def entries_in(text: str) -> list[tuple[Span, str]]:
    """Each `<MM:SS>text<MM:SS>`."""
    return [
        (span, words.strip())
        for start, words, end in _BETWEEN_TIMES.findall(text)
        if words.strip() and (span := span_of(start, end))
    ]


def captions_in(text: str) -> list[tuple[Span, str]]:
    """Timed captions: JSON, `<MM:SS>text<MM:SS>`, or lines that each open with a span."""
    entries = _json_entries(text) or entries_in(text)
    if not entries:
        for line in unicodedata.normalize("NFKC", text).splitlines():
            for span, end in _ranges(line)[:1]:
                entries.append((span, line[end:].lstrip("])】*:-–—| ")))
    return [(span, words.strip()) for span, words in entries if words.strip()]


def choice_in(text: str, options: Sequence[str]) -> int | None:
    """The index of the option that a reply picks, or None where it picks none or several.

    The surest sign decides: a bare letter, an option repeated, a stated verdict, an opening
    letter, an option quoted, and last a letter that stands alone.
    """
    text = unicodedata.normalize("NFKC", answer_in(text))
    letters = ascii_uppercase[: len(options)]
    plain = _plain(text)
    wordings = dict(zip(letters, map(_plain, without_letters(options)), strict=False))
    quoted = {k: wording for k, wording in wordings.items() if wording.strip() and wording in plain}
    opening = _OPENING.match(text)
    for signs in (
        [plain.strip()] if len(plain.strip()) == 1 else [],
        [letter for letter, wording in quoted.items() if wording == plain],
        [letter for letter in _VERDICT.findall(text) if letter.upper() in letters][-1:],
        [opening[1]] if opening else [],
        [k for k, wording in quoted.items() if sum(wording in w for w in quoted.values()) == 1],
        [letter for letter in re.findall(_LETTER, text) if letter.isupper()],
    ):
        picked = {sign.upper() for sign in signs} & set(letters)
        if len(picked) == 1:
            return letters.index(picked.pop())
    return None


def yes_or_no(text: str) -> bool | None:
    """The verdict that a reply opens with, or else the only one in it."""
    text = answer_in(text).lower()
    if opening := re.match(r"\W*(?:(yes\b|是(?!否)|有)|no\b|不|否|没)", text):
        return bool(opening[1])
    words = set(re.findall(r"\b(?:yes|no)\b(?! \w)", text))
    return "yes" in words if len(words) == 1 else None


def unlabelled(option: str) -> str:
    """An option without its leading `A. `."""
    return _LEADING_LABEL.sub("", option, count=1)


def without_letters(options: Sequence[str]) -> list[str]:
    """Options are labelled only if each opens with its own letter, so "E. coli" stays whole."""
    labels = "".join(label[1] for label in map(_LEADING_LABEL.match, options) if label)
    return list(map(unlabelled, options) if labels == ascii_uppercase[: len(options)] else options)


def _plain(text: str) -> str:
    """Words and Chinese characters, each between spaces, so that `2` is not found in `12`."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return " {} ".format(" ".join(re.findall(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+", folded)))


def _json_entries(text: str) -> list[tuple[Span, str]]:
    entries, pending = [], list(objects_in(text))[::-1]
    while pending:
        value = pending.pop()
        if span := span_of(*(value.get(k, value.get(f"{k}_time")) for k in ("start", "end"))):
            entries.append((span, next((str(value[k]) for k in _TEXT_KEYS if value.get(k)), "")))
        else:  # A wrapper, such as {"segments": [...]}.
            lists = [inner for inner in value.values() if isinstance(inner, list)]
            pending += [item for inner in lists for item in inner if isinstance(item, dict)][::-1]
    return entries


def _ranges(text: str) -> list[tuple[Span, int]]:
    """Each written range with where it ends. Bare numbers, as in "2-3 people", are no times."""
    found, position = [], 0
    while match := _RANGE.search(text, position):
        bracket, start, start_unit, mark, end, end_unit = match.groups()
        clocked = ":" in start and ":" in end and mark != ","
        timed = bracket or clocked or start_unit or end_unit or match[0].strip() == text.strip()
        span = span_of(start, end) if timed else None
        if span:
            found.append((span, match.end()))
        position = match.end() if span else match.end(2)
    return found
