"""Grounding with an audio model: it says yes or no to short clips, and the program keeps the clock.

The method is ReListen's (arXiv 2611.04480), with the index to propose clips and to set edges.

    clips      [ no ][ yes ][ yes ][ no ]
    sentences  [---] [----][--] [----] [--]
    match            [---------------]
"""

from collections.abc import Mapping, Sequence

from longear.models.chat import ChatModel
from longear.models.chat.messages import Completion, user
from longear.reasoning import Heard, Match
from longear.reasoning.replies import yes_or_no
from longear.span import Span, merge
from longear.thinkers.served.clips import pieces, wav
from longear.thinkers.served.prompts import prompt
from longear.thinkers.served.validation import match_at, snapped
from longear.tracks.records import Tracks

WINDOW = 20.0  # seconds, as in ReListen
NEIGHBOUR = 10.0  # seconds: a finer step, since a neighbour only moves an edge
SHORTEST = 2.0  # seconds: a model can judge no less
GROWN = 3  # how many of the best runs grow
YES = 0.5
TOUCHING = 0.5  # seconds: the clips of neighbouring sentences leave out the pause between them

Verdicts = Mapping[Span, float]
"""For each clip that was judged, the probability of "yes"."""


def clips_of(proposals: Sequence[Match], whole: Span) -> list[Span]:
    padded = (p.span.pad(max(0.0, SHORTEST - p.duration) / 2).clip(whole) for p in proposals)
    return list(dict.fromkeys(c for span in padded for c in pieces(span, WINDOW)))


def judge(server: ChatModel, heard: Heard, query: str, clip: Span, max_tokens: int) -> float | None:
    """None where the model says neither yes nor no."""
    messages = [user(wav(heard, clip), prompt("judge", query=query))]
    completion = server.chat(
        messages, max_tokens, lambda c: _probability(c) is not None, logprobs=True, top_logprobs=5
    )
    return _probability(completion)


def matches(verdicts: Verdicts, proposals: Sequence[Match], tracks: Tracks) -> list[Match]:
    """Each run of positive clips, best first.

    A clip cannot show which occurrence it is, so the index's score has half of the say.
    """
    found = []
    for run in _runs(verdicts):
        heard = max(p for clip, p in verdicts.items() if clip.overlap(run))
        fitting = [p for p in proposals if p.overlap(run) >= min(p.duration, run.duration) / 2]
        proposal = max(fitting, key=lambda proposal: proposal.score, default=None)
        score = (heard + (proposal.score if proposal else 0.0)) / 2
        found.append(match_at(_edges(run, verdicts, proposal, tracks), tracks, score))
    return sorted(found, key=lambda match: -match.score)


def neighbours(verdicts: Verdicts, best: Sequence[Match], whole: Span) -> list[Span]:
    """The unheard clips on either side of the best runs."""
    runs = [run for run in _runs(verdicts) if any(run.overlap(match) for match in best[:GROWN])]
    sides = [
        side.clip(whole)
        for run in runs
        for side in (
            Span(max(0.0, run.start - NEIGHBOUR), run.start),
            Span(run.end, run.end + NEIGHBOUR),
        )
    ]
    judged = merge(verdicts, TOUCHING)
    return [s for s in sides if s.duration - sum(s.overlap(j) for j in judged) >= SHORTEST]


def _runs(verdicts: Verdicts) -> list[Span]:
    return merge((clip for clip, probability in verdicts.items() if probability >= YES), TOUCHING)


def _edges(run: Span, verdicts: Verdicts, proposal: Match | None, tracks: Tracks) -> Span:
    """A proposal's edge stands if it lies in the run's outermost clip; any other edge snaps."""
    clips = [clip for clip, p in verdicts.items() if p >= YES and clip.overlap(run)]
    first, last = min(clips), max(clips, key=lambda clip: clip.end)
    start, end = (span := snapped(run, tracks, NEIGHBOUR)).start, span.end
    if proposal and first.covers(proposal.start):
        start = proposal.start
    if proposal and last.start < proposal.end <= last.end:
        end = proposal.end
    return Span(start, end) if start < end else run


def _probability(completion: Completion) -> float | None:
    """From the first token's odds where the server gives them, or else from the word itself."""
    said = yes_or_no(completion.text)
    yes, no = (
        sum(p for token, p in completion.first_token.items() if yes_or_no(token) is verdict)
        for verdict in (True, False)
    )
    if yes + no >= YES:  # Otherwise the reply opened with something else, such as a thought.
        return yes / (yes + no)
    return None if said is None else float(said)
