"""Reading comprehension: a model answers from retrieved passages, and the answer is checked.

Each check sees only the sentences that the reply will cite and their neighbours, so a settled
answer is one that its own citation supports.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby

import numpy as np

from longear.models.chat import ChatModel
from longear.reasoning import Reply
from longear.search.document import Document
from longear.search.engine import Engine
from longear.search.models import embedder, reranker
from longear.search.plan import Plan, Speech
from longear.search.results import FOUND, Result
from longear.span import Span, hull
from longear.text.lexical import content, has, stems, words
from longear.text.wording import capital, language_of, say
from longear.thinkers.builtin import checks
from longear.thinkers.builtin.prompting import (
    Models,
    chances,
    complete,
    is_english,
    length,
    prompt,
    script,
    shortened,
)
from longear.thinkers.builtin.questions import topic_of

ANSWER_WORDS = 30
CONTEXT_WORDS = 240  # With a question, this stays within the 512 tokens that T5 was tuned on.
PASSAGE_WORDS = 90  # of a retrieved passage, so that no one passage fills a context
BEFORE, AFTER = 15, 30  # words read around a passage: an answer follows its question
NEAR = 7  # words read around the evidence for a yes or a no
MOST_ASKED = 1500  # characters of question and options; more would take too long to read
CHECKED = 3  # passages that are tried as the evidence for a yes or a no

# The least probabilities for a settled reply, chosen on real talk; see docs/reasoning.md.
VERIFIED, ENTAILED = 0.8, 0.25
SURE_YES, SURE_NO = 0.85, 0.7  # from the cited passage alone
AGREES = 0.3  # for the same verdict from the whole context
MEANING = 10.0  # logits of the reranker for a cosine of one, since it knows few synonyms
RELEVANT = -7.0  # the least of those together, for a no
BORROWED = 0.5  # the share of an answer's words that have to be in the passage
SAME_MEANING = 0.8  # the least cosine of a question with its translation

Rows = Sequence[int]
"""Positions in the speech track, in order."""


@dataclass(frozen=True)
class Context:
    """What a model reads at once."""

    rows: Rows
    leads: Sequence[Result]
    """The retrieved passages that it is made of, best first."""

    def spans(self, document: Document) -> tuple[Span, ...]:
        runs = groupby(enumerate(self.rows), key=lambda pair: pair[1] - pair[0])
        speech = document.tracks.speech
        return tuple(hull(speech[row] for _, row in run).pad(0.05) for _, run in runs)


def retrieve(engine: Engine, plan: Plan, most: int) -> list[Result]:
    """The passages that best fit a question, however poorly."""
    if isinstance(plan.target, Speech) and not plan.relations:
        return engine.passages(plan.target.text, most)
    return [result for result in engine.run(plan) if result.sentences][:most]


def contexts(document: Document, leads: Sequence[Result], most: int) -> list[Context]:
    """The leads with their surroundings, the best in the first. A short recording is read whole."""
    sizes = [length(utterance.text) for utterance in document.tracks.speech]
    if leads and sum(sizes) <= CONTEXT_WORDS:
        return [Context(range(len(sizes)), leads)]
    found: list[Context] = []
    rows: set[int] = set()
    own: list[Result] = []
    for lead in leads:
        wanted = set(around(document, lead.sentences, BEFORE, AFTER))
        if own and sum(sizes[row] for row in rows | wanted) > CONTEXT_WORDS:
            found.append(Context(sorted(rows), own))
            # The opening says who is talking and why, in words that a question seldom shares.
            rows, own = set(around(document, range(1), 0, 2 * AFTER)), []
        rows |= wanted
        own.append(lead)
    return [*found, Context(sorted(rows), own)][:most] if own else []


def around(document: Document, rows: Rows, before: int, after: int) -> range:
    """`rows`, widened by whole sentences until so many words lie on each side."""
    speech = document.tracks.speech

    def reach(steps: Iterable[int], wanted: int, last: int) -> int:
        for row in steps:
            if wanted <= 0:
                break
            wanted, last = wanted - length(speech[row].text), row
        return last

    last = reach(rows, PASSAGE_WORDS, rows[0])
    first = reach(range(rows[0] - 1, -1, -1), before, rows[0])
    return range(first, reach(range(last + 1, len(speech)), after, last) + 1)


@dataclass(frozen=True)
class Reader:
    """Each method gives a checked reply or None, and what happened, for the trace."""

    document: Document
    models: Models
    language: str
    """That of the question, and so of the reply."""

    def __call__(self, question: str, context: Context, polar: bool) -> tuple[Reply | None, str]:
        """`polar` says that the question asks for a yes or a no."""
        reader, writer = self.models.reader, self.models.writer
        english = is_english([self.document.tracks.speech[row] for row in context.rows])
        if len(question) > MOST_ASKED:
            return None, "The question is too long to read with a passage."
        if not english:
            if polar or not writer:
                return None, "No model here can check that in this language."
            return self._extracted(writer, question, context)
        if not reader:
            return None, "There is no reading model."
        if self.language != "en" and not (question := self._translated(question)):
            return None, "The question could not be put into English."
        if polar and not re.search(r"\bor\b(?! not)", question):
            return self._verdict(reader, question, context)
        reply, how = self._answer(reader, question, context)
        # "Is it red or blue?" is answered by one of its own words; "any fever or chills?" is not.
        if polar and not (reply and checks.borrowed(reply.text, question) == 1):
            return self._verdict(reader, question, context)
        return reply, how

    def _answer(
        self, model: ChatModel, question: str, context: Context
    ) -> tuple[Reply | None, str]:
        request = prompt("answer", passage=self._script(context.rows), question=question)
        answer = complete(model, request, ANSWER_WORDS + 10).text.strip()
        if not words(answer) or prompt("unanswerable") in answer.lower() or answer.endswith("?"):
            return None, "The model found no answer there."
        cited = self._source(answer, question, context)
        passage = self._script(around(self.document, cited, 2 * BEFORE, 2 * BEFORE))
        if checks.invented(answer, passage) or not _taken_from(answer, passage):
            return None, f"The model said “{answer}”, which is not in what it read."
        verify = prompt("verify", passage=passage, question=question, answer=answer)
        verified = chances(model, verify, ["yes"])[0]
        if verified < VERIFIED or (
            checks.entailment(model, passage, f"{question} {answer}") < ENTAILED
        ):
            return None, f"The model said “{answer}”, which its passage does not bear out."
        return self._reply(answer, cited, verified), f"Read “{answer}”, and checked it."

    def _verdict(
        self, model: ChatModel, question: str, context: Context
    ) -> tuple[Reply | None, str]:
        def weigh(passage: str) -> list[float]:
            return chances(
                model, prompt("whether", passage=passage, question=question), ["yes", "no"]
            )

        speech = self.document.tracks.speech
        if unsaid := checks.unsaid_names(question, script(speech)):
            return None, f"Nobody says “{unsaid[0]}”."
        overall = cache(lambda: weigh(self._script(context.rows)))
        # One passage can show that a subject comes up, but not that it never does.
        raised = has("asking", question) or (has("raise", question) and " that " not in question)
        for cited, relevance in self._exchanges(topic := topic_of(question), context):
            *asked, last = (speech[row] for row in cited)
            if asked and has("denying", last.text) and not raised:
                # The model misses a bare "No.", but can tell whether a yes would have settled it.
                sure = weigh(script([*asked, replace(last, text="Yes.")]))[0]
                verdict = "no" if sure >= SURE_YES and relevance >= RELEVANT else ""
            else:
                yes, no = weigh(self._script(around(self.document, cited, NEAR, NEAR)))
                sure, verdict = max(yes, no), ""
                spoken = (
                    has("asking", question) and checks.borrowed(topic, self._script(cited)) == 1
                )
                if yes >= (0.5 if spoken else SURE_YES) and overall()[0] >= AGREES:
                    verdict = "yes"
                # A passage about something else also gets a no, which shows nothing.
                elif no >= SURE_NO and relevance >= RELEVANT and not raised:
                    verdict = "no" if overall()[1] >= AGREES else ""
            if verdict:
                reply = self._reply(say(self.language, verdict), cited, sure)
                return reply, f"Read {verdict} from the cited passage."
        return None, "No passage there says yes or no."

    def _exchanges(self, question: str, context: Context) -> list[tuple[Rows, float]]:
        """The sentences likeliest to settle it, each with any reply, and its relevance."""
        speech, transcript = self.document.tracks.speech, self.document.transcript
        asks = [row + 1 < len(speech) and speech[row].text.endswith("?") for row in context.rows]
        found = [
            range(row, row + 1 + asking)
            for row, asking, answering in zip(context.rows, asks, [False, *asks], strict=False)
            if asking or not (answering or transcript.fillers[row])
        ]
        texts = [script((speech[row] for row in rows), named=False) for rows in found]
        vectors = embedder()([question, *texts])
        relevance = np.array(reranker()(question, texts)) + MEANING * (vectors[1:] @ vectors[0])
        return [(found[i], float(relevance[i])) for i in np.argsort(-relevance)[:CHECKED]]

    def _extracted(
        self, model: ChatModel, question: str, context: Context
    ) -> tuple[Reply | None, str]:
        """Unchecked by a model, an answer has to share a sentence with the question's words."""
        best = context.leads[0]
        request = prompt(
            "answer", self.language, passage=self._script(best.sentences), question=question
        )
        opening = prompt("answer_opening", self.language)
        answer = complete(model, request, 2 * ANSWER_WORDS, opening).text.strip()
        answer = re.sub("^根据上文[^，]*，", "", answer)  # It tends to repeat the instruction.
        new = [stem for stem in content(answer) if stem not in stems(question)]
        speech = self.document.tracks.speech
        row = max(best.sentences, key=lambda row: checks.borrowed(question, speech[row].text))
        fits = best.match.score >= FOUND and checks.borrowed(question, speech[row].text) > BORROWED
        if not fits or len(new) < 2 or not set(new) <= set(stems(speech[row].text)):
            return None, f"The model said “{answer}”, which is not in a sentence that fits."
        reply = self._reply(answer, [row], best.match.score)
        return reply, f"Read “{answer}”, whose words are in the sentence that fits best."

    def _translated(self, question: str) -> str:
        if not self.models.writer:
            return ""
        request, opening = prompt("translate", text=question), prompt("translate_opening")
        reply = complete(self.models.writer, request, 2 * ANSWER_WORDS, opening)
        english = reply.text.partition('"')[0]
        original, translation = embedder()([question, english])
        faithful = language_of(english) == "en" and original @ translation >= SAME_MEANING
        return english if faithful else ""

    def _source(self, answer: str, question: str, context: Context) -> Rows:
        """The sentences that the answer is taken from, with the question that they reply to."""
        speech, replies = self.document.tracks.speech, self.document.transcript.replies
        wanted, asked = set(content(answer) or stems(answer)), set(content(question))

        def fit(rows: range) -> tuple[int, int, int, float]:
            said = set(stems(self._script(rows)))
            near = set(stems(self._script(range(max(0, rows[0] - 1), rows.stop))))
            leads = (lead.match.score for lead in context.leads if rows[0] in lead.sentences)
            return len(wanted & said), -len(rows), len(asked & near), max(leads, default=0.0)

        runs = (range(row, min(row + more, len(speech))) for row in context.rows for more in (1, 2))
        best = max(runs, key=fit)
        return range(best[0] - bool(best[0] and replies[best[0]]), best.stop)

    def _reply(self, answer: str, rows: Rows, score: float) -> Reply:
        text = capital(shortened(answer, ANSWER_WORDS))
        stop = say(language_of(text), "stop") if text[-1].isalnum() else ""
        return Reply(text + stop, None, (self.document.quote(rows[0], rows[-1], score),))

    def _script(self, rows: Rows) -> str:
        return script(self.document.tracks.speech[row] for row in rows)


def _taken_from(answer: str, passage: str) -> bool:
    if content(answer):
        return checks.borrowed(answer, passage) >= BORROWED
    return set(stems(answer)) <= set(stems(passage))
