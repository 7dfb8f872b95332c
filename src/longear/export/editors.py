"""Markers for video editors, counted in frames: an EDL for Resolve, and XML for Premiere Pro."""

import math
import textwrap
from fractions import Fraction
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from longear.audio import video
from longear.export.markers import Marker
from longear.export.view import View
from longear.export.wording import one_line
from longear.recording.recording import Recording

# An editor's timeline runs at one of these, whatever a phone's clock made of it.
_RATES = [
    *(Fraction(rate) for rate in (24, 25, 30, 48, 50, 60, 100, 120)),
    *(Fraction(rate * 1000, 1001) for rate in (24, 30, 48, 60, 120)),
]
_WITHOUT_PICTURE = video.Picture(1920, 1080, Fraction(24))  # a new project in Resolve
_TIMELINE_START = 3600  # seconds of timecode: Resolve's timelines start at 01:00:00:00
_LONGEST_NAME = 60  # characters; the whole text is in the marker's note
_COLOURS = {"sounds": "Yellow", "music": "Purple", "ambience": "Green", "match": "Blue"}


def edl(view: View) -> str:
    """As Resolve itself writes a timeline's markers, in non-drop-frame timecode."""
    recording = view.recording
    rate = _rate(video.picture(recording.source))
    blocks, free = [f"TITLE: {one_line(recording.path.stem)}\nFCM: NON-DROP FRAME\n"], 0
    for number, marker in enumerate(sorted(view.markers, key=lambda each: each.span), 1):
        first, stop = _frames(marker, rate)
        first = max(first, free)  # A frame holds one marker.
        free = first + 1
        times = " ".join(_timecode(frame, round(rate)) for frame in (first, free) * 2)
        name = marker.name.replace("|", "｜")
        blocks.append(
            f"{number:03}  001      V     C        {times}\n"
            f" |C:ResolveColor{_COLOURS.get(marker.kind, 'Red')} |M:{name} "
            f"|D:{max(stop - first, 1)}\n"
        )
    return "\n".join(blocks)


def xmeml(view: View) -> str:
    """Final Cut Pro 7 XML: a sequence that holds the whole recording, with the markers on it."""
    recording = view.recording
    picture = video.picture(recording.source)
    rate, name = _rate(picture), one_line(recording.path.name)
    length = math.ceil(recording.duration * rate)

    def timed(parent: Element, tag: str, id: str) -> Element:
        element = _add(parent, tag, name=name, duration=length)
        element.set("id", id)
        _add_rate(element, rate)
        return element

    root = Element("xmeml", version="4")
    sequence = timed(root, "sequence", "sequence-1")
    _add_rate(_add(sequence, "timecode", string="00:00:00:00", frame=0, displayformat="NDF"), rate)
    media = _add(sequence, "media")
    tracks = {kind: _add(media, kind) for kind in ("video", "audio")}
    _add_picture(_add(tracks["video"], "format"), picture or _WITHOUT_PICTURE, rate)
    for number, kind in enumerate(["video", "audio"] if picture else ["audio"]):
        clip = timed(_add(tracks[kind], "track"), "clipitem", f"clip-{kind}")
        _fill(clip, **{"start": 0, "end": length, "in": 0, "out": length})
        if number:  # A file is described once, and referred to after that.
            SubElement(clip, "file", id="file-1")
        else:
            _describe(timed(clip, "file", "file-1"), recording, picture, rate)
        _add(clip, "sourcetrack", mediatype=kind, trackindex=1)
    for marker in view.markers:
        first, stop = _frames(marker, rate)
        short = textwrap.wrap(marker.name, _LONGEST_NAME, max_lines=1, placeholder="…") or [""]
        _add(sequence, "marker", name=short[0], comment=marker.name, **{"in": first, "out": stop})
    ElementTree.indent(root)
    body = ElementTree.tostring(root, "unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE xmeml>\n{body}\n'


def _describe(
    file: Element, recording: Recording, picture: video.Picture | None, rate: Fraction
) -> None:
    _fill(file, pathurl=recording.path.absolute().as_uri().replace("///", "//localhost/", 1))
    media, track = _add(file, "media"), recording.source.tracks[0]
    if picture:
        _add_picture(_add(media, "video"), picture, rate)
    audio = _add(media, "audio", channelcount=track.channels)
    _add(audio, "samplecharacteristics", depth=24 if track.deep else 16, samplerate=track.rate)


def _add_picture(parent: Element, picture: video.Picture, rate: Fraction) -> None:
    _add_rate(
        _add(parent, "samplecharacteristics", width=picture.width, height=picture.height), rate
    )


def _add_rate(parent: Element, rate: Fraction) -> None:
    _add(parent, "rate", timebase=round(rate), ntsc="FALSE" if rate.denominator == 1 else "TRUE")


def _add(parent: Element, tag: str, /, **children: object) -> Element:
    return _fill(SubElement(parent, tag), **children)


def _fill(element: Element, /, **children: object) -> Element:
    for tag, value in children.items():
        SubElement(element, tag).text = str(value)
    return element


def _rate(picture: video.Picture | None) -> Fraction:
    own = (picture or _WITHOUT_PICTURE).rate
    return min(_RATES, key=lambda rate: abs(rate - own))


def _frames(marker: Marker, rate: Fraction) -> tuple[int, int]:
    """The first frame, and the one after the last."""
    first = round(marker.start * rate)
    return first, max(round(marker.end * rate), first + 1)


def _timecode(frame: int, rate: int) -> str:
    seconds, frame = divmod(frame + _TIMELINE_START * rate, rate)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}:{frame:02}"
