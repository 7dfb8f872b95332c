"""Read a user's transcript as lines of text: SubRip, WebVTT, plain text, Markdown or Word."""

import html
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from longear.errors import InputError
from longear.span import Span

SUFFIXES = (".srt", ".vtt", ".txt", ".md", ".docx")
MAX_BYTES = 50_000_000  # Two days of talk take a tenth of it.

_STAMP = r"(?:\d{1,3}:)?\d{1,3}:\d{1,2}(?:[.,]\d{1,6})?"
_TIMING = re.compile(rf"\s*({_STAMP})\s*(?:--?>|[–—]>|→)\s*({_STAMP})")
_VTT_BLOCK = re.compile(r"(NOTE|STYLE|REGION|WEBVTT)(\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]*)>")
# Styles, karaoke times and the readings over ruby text, in HTML's manner or in SubStation's.
_STYLING = re.compile(r"<rt>.*?</rt>|</?[a-z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE)
_MARKDOWN = re.compile(r"^#+ .*|^> |(?<!\\)(?:\*+|(?<!\w)_+|_+(?!\w))|\\(?=\W|_)", re.MULTILINE)
# Controls, soft hyphens, byte order marks and direction marks.
_INVISIBLE = re.compile("[\0-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\ufeff]")
_UNSPOKEN_STYLES = ("Title", "Subtitle", "Heading", "Summary", "Sound")  # The last two are ours.


@dataclass(frozen=True, slots=True)
class Line:
    """A line of a cue or of a text."""

    text: str
    span: Span | None = None
    """Its share of the time that its cue is shown."""
    speaker: str | None = None


def read_transcript(path: Path) -> list[Line]:
    """The lines of a file. Speakers' labels stay in the text, unless the format sets them apart."""
    suffix = path.suffix.lower()
    try:
        if path.stat().st_size > MAX_BYTES or suffix not in (*SUFFIXES, ""):
            raise InputError(f"{path} cannot be a transcript; save it as {', '.join(SUFFIXES)}")
        text = _word_text(path) if suffix == ".docx" else _decoded(path)
    except OSError as error:
        raise InputError(
            f"cannot read the transcript {path} ({error.strerror}); check the path"
        ) from error
    rows = (_MARKDOWN.sub("", text) if suffix == ".md" else text).splitlines()
    rows = list(map(_clean, rows))
    if any(map(_TIMING.match, rows)):
        return [line for span, text in _cues(rows) for line in cue_lines(text, span)]
    if suffix in (".srt", ".vtt") and any(rows):
        raise InputError(f"{path} has no cue with times; if it is plain text, name it .txt")
    return [Line(row) for row in rows if row]


def cue_lines(text: str, span: Span) -> list[Line]:
    """The lines of one cue without their markup, each with its voice and its share of the time."""
    voices = _VOICE.split(text)
    rows = [
        (row, _clean(html.unescape(voice)) or None)
        for voice, said in zip(["", *voices[1::2]], voices[::2], strict=True)
        for row in map(_clean, html.unescape(_STYLING.sub("", said)).splitlines())
        if row
    ]
    lines, start, pace = [], span.start, span.duration / max(sum(len(row) for row, _ in rows), 1)
    for row, speaker in rows:
        lines.append(Line(row, Span(start, start := start + pace * len(row)), speaker))
    return lines


def _cues(rows: list[str]) -> list[tuple[Span, str]]:
    """Each cue's span and text, in order of time."""
    timings = [(number, match) for number, row in enumerate(rows) if (match := _TIMING.match(row))]
    cues = []
    for (first, timing), (stop, more) in zip(timings, [*timings[1:], (None, None)], strict=True):
        body = rows[first + 1 : stop]
        while more and body and not body[-1] and any(row.isdecimal() for row in body[-3:-1]):
            body.pop()  # Some editors double every line break.
        if more and body and (body[-1].isdecimal() or body[-2:-1] == [""]):
            body.pop()  # the next cue's number or name
        blocks = (block for block in re.split("\n\n+", "\n".join(body)))
        text = "\n".join(block for block in blocks if not _VTT_BLOCK.match(block))
        start, end = map(_seconds, timing.groups())
        cues.append((Span(start, max(start, end)), text))
    return list(_without_roll_up(sorted(cues, key=lambda cue: cue[0].start)))


def _without_roll_up(cues: list[tuple[Span, str]]) -> Iterator[tuple[Span, str]]:
    """Live and automatic captions scroll: most cues begin with the last line of the one before."""
    plain = [_STYLING.sub("", text).strip().splitlines() or [""] for _, text in cues]
    repeats = [n > 0 and rows[0] == plain[n - 1][-1] != "" for n, rows in enumerate(plain)]
    rolls = sum(repeats) > len(cues) / 2 and any(len(rows) > 1 for rows in plain)
    for (span, text), repeat in zip(cues, repeats, strict=True):
        yield span, text.strip().partition("\n")[2] if rolls and repeat else text


def _seconds(stamp: str) -> float:
    parts = reversed(stamp.replace(",", ".").split(":"))
    return sum(float(part) * unit for part, unit in zip(parts, (1, 60, 3600), strict=False))


def _clean(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def _decoded(path: Path) -> str:
    """Word and subtitle editors still save in Windows code pages."""
    from chardet import EncodingEra, detect

    data = path.read_bytes()
    found = detect(data, encoding_era=EncodingEra.MODERN_WEB, max_bytes=MAX_BYTES)["encoding"]
    try:
        return data.decode(found or "utf-8")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not text, or mixes encodings; save it as UTF-8") from error


def _word_text(path: Path) -> str:
    """The paragraphs, and a table's rows, of a Word document, without its headings."""
    import docx
    from docx.table import Table

    try:
        document = docx.Document(str(path))
        unspoken = {s.style_id for s in document.styles if s.name.startswith(_UNSPOKEN_STYLES)}
        rows: list[str] = []
        for block in document.iter_inner_content():
            if isinstance(block, Table):
                rows += ("\n".join(cell.text for cell in row.cells) for row in block.rows)
            elif block._p.style not in unspoken:
                rows.append(block.text)
    except Exception as error:  # Zip, XML and python-docx share no error class.
        raise InputError(f"{path} cannot be read as a Word document; save it again") from error
    return "\n".join(rows)
