"""Whisper with BM25 over 30 s chunks. Its captions are the raw transcript."""

import math
from collections import Counter
from functools import cached_property

from longear.reasoning import (
    Caption,
    DenseCaptioning,
    Grounding,
    Match,
    Move,
    Question,
    Reply,
    TargetedCaptioning,
    Trajectory,
)
from longear.span import Span
from longear.text.lexical import listed, terms
from longear.thinkers.baselines.direct import Direct
from longear.thinkers.served.clips import windows
from longear.tracks.records import join_words

CHUNK = 30.0  # seconds
K1, B = 1.5, 0.75  # Okapi BM25's usual settings


class KeywordThinker(Direct):
    def think(self, trajectory: Trajectory) -> Move:
        match task := trajectory.task:
            case Grounding():
                return Move("The chunk of highest BM25.", answer=[self._best(task.query)])
            case DenseCaptioning():
                chunks = [
                    chunk for chunk in self._chunks if chunk.text and chunk.overlap(task.span)
                ]
                return Move("The transcript of each chunk.", answer=chunks)
            case TargetedCaptioning():
                return Move("The transcript of the span.", answer=[self._transcript(task.span)])
            case Question():
                return Move(
                    "The best match for the question and each option.", answer=self._reply(task)
                )

    def _reply(self, task: Question) -> Reply:
        if not task.options:
            best = self._best(task.text)
            return Reply(best.text, None, (best,), settled=False)
        found = [self._best(f"{task.text} {option}") for option in task.options]
        choice = max(range(len(found)), key=lambda i: found[i].score)
        return Reply(task.options[choice], choice, (found[choice],))

    def _best(self, query: str) -> Match:
        scores = [0.0] * len(self._chunks)
        lengths = [counts.total() for counts in self._counts]
        usual = sum(lengths) / len(lengths)
        for term in set(terms(query)) - listed("function"):
            holders = [(i, counts[term]) for i, counts in enumerate(self._counts) if term in counts]
            rarity = math.log((len(lengths) + 1) / (len(holders) + 0.5))
            for i, count in holders:
                scores[i] += (
                    rarity * count * (K1 + 1) / (count + K1 * (1 - B + B * lengths[i] / usual))
                )
        score, chunk = max(zip(scores, self._chunks, strict=True), key=lambda pair: pair[0])
        return Match(chunk.start, chunk.end, score / (1 + score), chunk.text)

    @cached_property
    def _chunks(self) -> list[Caption]:
        return [self._transcript(span) for span in windows(self.heard.whole, CHUNK)]

    @cached_property
    def _counts(self) -> list[Counter[str]]:
        return [Counter(terms(chunk.text)) for chunk in self._chunks]

    def _transcript(self, span: Span) -> Caption:
        sentences = (
            join_words(
                (word.text for word in said.words if span.covers(word.middle)), said.language
            )
            for said in self.heard.tracks.within(span).speech
        )
        return Caption(span.start, span.end, " ".join(filter(None, sentences)))
