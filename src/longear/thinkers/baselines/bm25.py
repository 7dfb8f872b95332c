"""BM25 over 30 s chunks of the transcript. Its captions are the raw transcript."""

from functools import cached_property

import bm25s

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
        words = list(set(terms(query)) - listed("function"))
        scores = self._index.get_scores(words or [""])
        score, chunk = float(scores.max()), self._chunks[int(scores.argmax())]
        return Match(chunk.start, chunk.end, score / (1 + score), chunk.text)

    @cached_property
    def _chunks(self) -> list[Caption]:
        return [self._transcript(span) for span in windows(self.heard.whole, CHUNK)]

    @cached_property
    def _index(self) -> bm25s.BM25:
        index = bm25s.BM25(k1=K1, b=B)
        # An index needs one term at least, even of a recording in which nothing is said.
        index.index([terms(chunk.text) or [" "] for chunk in self._chunks], show_progress=False)
        return index

    def _transcript(self, span: Span) -> Caption:
        sentences = (
            join_words(
                (word.text for word in said.words if span.covers(word.middle)), said.language
            )
            for said in self.heard.tracks.within(span).speech
        )
        return Caption(span.start, span.end, " ".join(filter(None, sentences)))
