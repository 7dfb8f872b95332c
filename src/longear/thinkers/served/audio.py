"""`--audio-llm`: the index proposes clips, and a model hears them. It also reads the tracks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from longear.models.chat import ChatModel
from longear.reasoning import Grounding, Heard, Match, Move, Section, Trajectory
from longear.span import Span
from longear.thinkers.served import clip_scoring, dialogue
from longear.thinkers.served.clips import SHORT, TOKENS_A_SECOND, pieces, windows
from longear.thinkers.served.lines import Budget
from longear.thinkers.served.text import TextThinker
from longear.thinkers.served.validation import match_at

AUDIO_SHARE = 0.6  # of the context
MOST_SECONDS = 300.0  # in one request: 13 MB of Base64, where Gemini takes 20


@dataclass(frozen=True)
class _Findings:
    proposals: Sequence[Match]
    verdicts: clip_scoring.Verdicts


class AudioThinker(TextThinker):
    def __init__(
        self,
        heard: Heard,
        server: ChatModel,
        budget: Budget,
        downsample: int = 1,
        scan: bool = False,
    ) -> None:
        """With `scan`, every window is judged, not only the index's candidates."""
        super().__init__(heard, server, budget, downsample)
        self._scan = scan

    def timeline(self) -> Sequence[Section]:
        return self._proposer.sections()

    def think(self, trajectory: Trajectory) -> Move:
        task = trajectory.task
        if not isinstance(task, Grounding) or not (trajectory.may_crop or trajectory.crops):
            return super().think(trajectory)
        if trajectory.steps:
            return self._judge(trajectory, task)
        proposals, whole = self._proposer.matches(task, trajectory), self._heard.whole
        memo = _Findings(proposals, {})
        if proposals and not self._scan:
            clips = clip_scoring.clips_of(proposals, whole)
            return Move("The index proposes clips to hear.", crop=tuple(clips), memo=memo)
        return Move(
            "Every window is heard.", crop=tuple(windows(whole, clip_scoring.WINDOW)), memo=memo
        )

    def _judge(self, trajectory: Trajectory, task: Grounding) -> Move:
        """Hear the clips that have no verdict yet; then grow the best runs, or answer."""
        so_far, tracks = trajectory.steps[-1].move.memo, self._heard.tracks
        assert isinstance(so_far, _Findings)
        clips = [crop.span for crop in trajectory.crops if crop.span not in so_far.verdicts]
        ask = partial(
            clip_scoring.judge, self._server, self._heard, task.query, max_tokens=self._budget.reply
        )
        answers = zip(clips, self._server.map(ask, clips), strict=True)
        verdicts = {**so_far.verdicts, **{clip: p for clip, p in answers if p is not None}}
        memo = _Findings(so_far.proposals, verdicts)
        found = clip_scoring.matches(verdicts, memo.proposals, tracks)
        unclear = sum(clip not in verdicts for clip in clips)
        thought = f"The model heard {len(clips)} clips; {len(found)} places hold the query so far."
        if unclear and (not found or trajectory.may_crop):
            # "Not found" must never stand for "the model could not be understood".
            return Move(thought, memo=memo, fault=f"{unclear} clips got neither yes nor no")
        if trajectory.may_crop and (
            sides := clip_scoring.neighbours(verdicts, found, self._heard.whole)
        ):
            return Move(thought, crop=tuple(sides), memo=memo)
        if task.guess and not found:
            likeliest = max(verdicts, key=verdicts.__getitem__)
            found = [match_at(likeliest, tracks, verdicts[likeliest] / 2)]
        return Move(thought, answer=found, memo=memo)

    def _clips(self, spans: Sequence[Span]) -> Sequence[Span]:
        """The best spans' clips, as far as they fit. One span that is too long is sampled."""
        seconds = min(self._budget.prompt * AUDIO_SHARE / TOKENS_A_SECOND, MOST_SECONDS)
        chosen: list[Span] = []
        for span in spans:
            left = seconds - sum(clip.duration for clip in chosen)
            clips = pieces(
                span.pad(clip_scoring.SHORTEST / 2).clip(self._heard.whole), min(SHORT, seconds)
            )
            count = min(len(clips), int(left / clips[0].duration))
            chosen += [clips[i * len(clips) // count] for i in range(count)]
        return sorted(chosen)

    @property
    def _tools(self) -> Mapping[str, dialogue.Tool]:
        return {}  # The program drives: many audio models have no tool template.
