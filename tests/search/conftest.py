import pytest

from longear.search.document import Document
from longear.search.engine import Engine
from longear.search.readings import Finding
from longear.tracks.records import Event, Tracks, Word
from scripts import utterance

LINES = [
    (0, 3, "Agent", "Thanks for calling the garage, what can I do for you?"),
    (3.5, 8, "Caller", "My van makes a grinding noise whenever I brake."),
    (8.5, 11, "Agent", "How far has it been driven?"),
    (11.5, 15, "Caller", "About forty-three thousand miles."),
    (18, 21, "Agent", "And is anybody else in the family insured on it?"),
    (21.5, 25, "Caller", "Only my sister Philippa, who is a female wrestler."),
    (25.5, 30, "Agent", "New discs and pads come to $1,250 with labour."),
    (30.5, 34, "Caller", "That hurts, but my breathing is back to normal."),
    (35.2, 38, "Agent", "When could you bring it in?"),
    (38.5, 41, "Caller", "On Thursday at ten fifteen."),
    (41.3, 44, "Caller", "Ring me on five five five zero one four."),
]


@pytest.fixture(scope="session")
def call():
    return Tracks(
        45,
        tuple(utterance(start, end, text, who) for start, end, who, text in LINES),
        sounds=(
            Event(5, 6, "breathing", 0.8),
            Event(16, 17, "door slam", 1),
            Event(32, 33, "raven", 1),
        ),
        hesitations=(
            Word(11.1, 11.4, "Um", hesitation=True),
            Word(38.1, 38.4, "uh", hesitation=True),
        ),
    )


@pytest.fixture(scope="session")
def search():
    """The matches and the notes for a query on some tracks."""
    engines = {}

    def run(tracks, query, guess=False):
        finding = Finding(engines.setdefault(tracks, Engine([Document(tracks, {})])), query)
        results = finding.results(guess)
        return [result.match for result in results], " ".join(finding.notes(results))

    return run
