"""The table of limits says what the code does."""

import re
from pkgutil import resolve_name

import pytest
from manual import ROOT

# The words just before a number in the table, and the constant that holds that number.
CONSTANTS = {
    "a recording | ": "audio:MAX_HOURS",
    "a query, question or option | ": "reasoning.tasks:MAX_TEXT",
    "a question's options | ": "reasoning.tasks:MAX_OPTIONS",
    "`--like` | ": "recording.likeness:LONGEST_EXAMPLE",
    "for Whisper, ": "tracks.speech.recognisers.whisper:_MAX_GLOSSARY_TOKENS",
    "a correction | ": "recording.corrections:MAX_TEXT",
    "an event's label | ": "recording.corrections:MAX_NAME",
    "`--speakers` | ": "tracks.speakers:MOST_SPEAKERS",
    "`--audio-tracks` | ": "recording.options:MAX_COUNT",
    "matched by meaning | ": "models.embedder:MAX_TOKENS",
    "a passage that is found | ": "search.ranking:LONGEST",
    "the reading model | ": "thinkers.builtin.reading:MOST_ASKED",
    "an answer | ": "thinkers.builtin.reading:ANSWER_WORDS",
    "a timeline | ": "thinkers.builtin.outline:MOST_CHAPTERS",
    "for one question | ": "library.asking:READ",
    "matches in a folder | ": "library.library:LIMIT",
    "a failing request | ": "models.chat.server:ATTEMPTS",
    "a turn | ": "models.omni.generation:NEW_TOKENS",
    "`crop_audio` | ": "mcp.tools:LONGEST_CROP",
    "a line of a result | ": "mcp.pages:LINE",
    "a line of it | ": "jobs.record_io:MAX_LINE",
    "broken lines in it | ": "jobs.record_io:MOST_BROKEN",
    "`tasks --count` | ": "data.tasks.labelling:MAX_COUNT",
    "a source recording | ": "data.anchors.manifest:LONGEST_HOURS",
    "`anchors --count` | ": "data.anchors.generation:MOST",
    "`plant` | ": "data.planted.dataset:MOST",
    "recordings, of ": "data.planted.scenes:LONGEST",
    "labels in the page | ": "web.review:MAX_LABELS",
    "or a note | ": "data.review.claims:MAX_TEXT",
    "a reviewer's name | ": "data.review.verdicts:MAX_NAME",
    "a glossary | ": "recording.options:MAX_GLOSSARY",
    "an imported transcript | ": "text.transcripts:MAX_BYTES",
    "MB, or ": "web.corrections:MAX_TRANSCRIPT",
    "any other request | ": "web.guard:MAX_BODY",
    "a clip | ": "web.exports:LONGEST_CLIP",
    "of audio, or ": "web.exports:LONGEST_VIDEO",
    "a result | ": "mcp.pages:PAGE",
    "kB, or ": "mcp.tools:LONGEST_ZOOM",
    "rows or answers | ": "jobs.record_io:MAX_FILE",
}
# The source counts in bytes and seconds.
UNITS = {"kB": 1e3, "MB": 1e6, "GB": 1e9, "minutes": 60}


@pytest.mark.parametrize(("lead", "constant"), CONSTANTS.items(), ids=CONSTANTS.values())
def test_a_stated_limit_is_the_one_in_the_source(lead, constant):
    page = (ROOT / "docs/limits.md").read_text("utf-8")
    number, unit = re.search(rf"{re.escape(lead)}([\d,]+) (\w*)", page).groups()
    assert number == f"{resolve_name(f'longear.{constant}') / UNITS.get(unit, 1):,.0f}"
