"""Read a query into a plan.

Cue words are ambiguous: "after the feast the king retires" is one thing said, and "the cough after
the feast" is two things in order. So a query is only divided where one side is clearly more than
a summary of speech, and the search falls back on other readings.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, get_args

from longear.search.pauses import take_hesitation, take_pause
from longear.search.plan import (
    Advert,
    Order,
    Plan,
    Relation,
    Sound,
    Speech,
    Target,
    has_subject,
)
from longear.search.time_phrases import take_times
from longear.search.voices import take_speaker
from longear.text import numbers
from longear.text.lexical import (
    HAN,
    content,
    cue,
    cut,
    has,
    is_short,
    normal,
    tidy,
    without,
)

# These bound the work on a query that is a page long.
MOST_DIVISIONS = 4  # tried in one clause
DEEPEST = 3  # relations within relations

# A long query shows how long its passage is. A short one may say so in other words.
BROAD_SUBJECT = 3  # content words
WHOLE_SUBJECT = 5.0  # "The part about bees" is all of that talk, and not one line of it.
EXPLANATION = 3.0  # "She explains the delay" runs on past the sentence that names it.

SHORTEST_ANCHOR = 2  # content words; "at dawn" colours a sound, and points to no passage

_QUOTED = re.compile(r"[\"“「『]([^\"”」』]+)[\"”」』]|(?<!\w)['‘](.+?)'(?!\w)")
_ORDINAL = rf"(?:for )?(?:the )?(?:very )?({numbers.ORDINAL})"
_COUNTED = (
    rf"{_ORDINAL} ?(?:{{turn}}|{{wording}}(?=.*{{speak}})|(?={{speak}}(?![a-z])))(?: of| that)?"
)
_SPEAKS_NTH = rf"(?:(?<=speaks )|(?<=talks ))({numbers.ORDINAL})$"
_ORDERS = "|".join(f"(?P<{order}>{{{order}}})" for order in get_args(Order))
_ANY_SPEECH = Plan(Speech())


@dataclass(frozen=True)
class Parser:
    """Reads queries about one recording."""

    duration: float
    speakers: Sequence[str]
    name: Callable[[str], Sound | None]

    def __call__(self, query: str, referent: Target | None = None) -> Plan:
        """`referent` is what "it" or "the second one" stands for."""
        text, pause = take_pause(without(normal(query), "request"))
        text, times = take_times(text, self.duration)
        plan = self._divided(text, pause or referent, DEEPEST)
        if (
            plan == _ANY_SPEECH
            and not has("speak", text)
            and [t.order for t in times] == ["during"]
        ):
            return times[0].anchor
        return replace(plan, relations=plan.relations + times)

    def query(self, text: str) -> Plan:
        """As a call, for a search: there, words that name nothing do not stand for all speech."""
        plan = self(text)
        nothing = plan.target == Speech() and not plan.relations and not has("speak", text)
        return Plan(Speech(normal(text))) if nothing else plan

    def _divided(self, text: str, referent: Target | None, depth: int) -> Plan:
        if plan := self._between(text, referent):
            return plan
        for head, order, anchor in islice(_divisions(text), MOST_DIVISIONS if depth else 0):
            plan = self._clause(head, referent)
            pointed = has("topic", anchor)
            # "He does this and then says that" is all one passage.
            ordered = pointed and order in ("before", "after") and not has("sequel", text)
            if _is_summary(plan) and not ordered:
                continue
            known = plan.target if isinstance(plan.target, Sound) else referent
            inner = self._divided(anchor, known, depth - 1)
            vague = not head or len(content(anchor)) < SHORTEST_ANCHOR
            if inner in (_ANY_SPEECH, Plan(plan.target)) or (
                vague and _is_summary(inner) and not pointed
            ):
                continue
            if plan.target == Speech() and plan.place and not has("speak", head):
                plan = replace(plan, target=inner.target)  # "the next one after the second cough"
            return replace(plan, relations=(_relation(order, inner, anchor),))
        return self._clause(text, referent)

    def _between(self, text: str, referent: Target | None) -> Plan | None:
        found = cue("{between}").search(text)
        if not found or _is_summary(plan := self._clause(cut(text, found), referent)):
            return None
        first, second = found["first"] or found["earlier"], found["second"] or found["later"]
        later = self._clause(second or first, referent)
        earlier = self._clause(first, later.target)
        if _is_summary(later) and not isinstance(plan.target, Sound) and not has("speak", text):
            return None
        if not second:
            earlier, later = replace(earlier, place=1), replace(later, place=-1)
        return replace(plan, relations=(Relation("after", earlier), Relation("before", later)))

    def _clause(self, text: str, referent: Target | None) -> Plan:
        """One thing to find, and which of its occurrences."""
        if hesitation := take_hesitation(text):
            return self._clause(*hesitation)
        if (quoted := _QUOTED.search(text)) and not _QUOTED.search(text, quoted.end()):
            frame = self._clause(without(cut(text, quoted), "wording"), None)
            if isinstance(frame.target, Speech) and not frame.target.text:
                words = quoted[1] or quoted[2]
                return replace(frame, target=replace(frame.target, text=words, verbatim=True))
        mentioned = has("mention", text)
        every, text = has("every", text), without(text, "every")
        place = None
        if counted := cue(_COUNTED).search(text) or cue(_SPEAKS_NTH).search(text):
            place, text = numbers.ordinal(counted[1]), cut(text, counted)
        # A bare ordinal counts things that recur, but is content in "the first world war".
        bare = cue(f"{_ORDINAL}[个段声阵]?").search(text)
        rest = cut(text, bare) if bare else text
        if not mentioned and (target := self._recurring(rest, referent)):
            place = place or (numbers.ordinal(bare[1]) if bare else None)
            return Plan(target, (), place, every or has("all", rest))
        said = self._speech(text)
        if mentioned and not said.text:  # "Every mention of Ada" is not all that she says.
            said = replace(self, speakers=())._speech(text)
        return Plan(said, (), place, every)

    def _recurring(self, text: str, referent: Target | None) -> Target | None:
        rest = without(text, "place", "all", "again", "happen", "hear")
        if has("advert", rest) and not content(without(rest, "advert", "advert_part")):
            return Advert()
        if has("speak", text):
            return None
        if referent and not content(rest):
            return referent
        named = [self.name(part) for part in cue("{either}").split(without(text, "frame"))]
        if len(named) > 1 and all(named):
            return Sound(tuple(label for sound in named if sound for label in sound.labels))
        return self.name(without(text, "frame"))

    def _speech(self, text: str) -> Speech:
        """Speech, with the sounds that the query sets beside it."""
        sounds: list[str] = []
        for aside in re.sub(cue("{aside}"), r"\n\g<0>", text).split("\n"):
            phrase = without(aside, "aside")
            if aside != text and not has("speak", phrase) and (sound := self.name(phrase)):
                sounds += sound.labels
                if has("hear", phrase) or has("speak", text):
                    text = tidy(text.replace(aside, " "))
        who, subject = take_speaker(without(text, "frame"), self.speakers)
        rest = without(subject, "speak", "place", "turn", "happen", "closely", "hear", "which")
        # Small words can still be something to look for: "to be or not to be", "he comes back".
        framed = rest != text and (has("speak", text) or not has("third_person", text))
        # Words that are mostly cues are a subject after "about": "they talk about time".
        if (
            not content(rest)
            and (framed or not rest)
            and not (has("about", text) and content(subject))
        ):
            return Speech("", who, tuple(sounds))
        return Speech(subject, who, tuple(sounds), breadth=_breadth(text, subject), wording=text)


def _divisions(text: str) -> Iterator[tuple[str, Order, str]]:
    """Each way to read `text` as a thing, an order word and what that refers to, from the left."""
    quotes = [quoted.span() for quoted in _QUOTED.finditer(text)]
    for found in cue(f"(?:{{closely}} ?)?(?:{_ORDERS})").finditer(text):
        if any(start < found.start() < end for start, end in quotes):
            continue
        order: Order = next(order for order in get_args(Order) if found[order])
        left, right = tidy(text[: found.start()]), tidy(text[found.end() :])
        if HAN.match(found[order]):
            if not text[: found.start()].endswith((",", "。")):  # There it means "and then".
                yield right, order, left.removeprefix("在")
        elif not left and "," in right:
            anchor, _, head = right.rpartition(",")
            yield tidy(head), order, tidy(anchor)
        elif right and (left or order in ("before", "after") or has("while", found[0])):
            yield left, order, right


def _breadth(text: str, subject: str) -> float:
    if has("stretch_about", text) and is_short(subject, BROAD_SUBJECT):
        return WHOLE_SUBJECT
    return EXPLANATION if has("expound", text) and is_short(subject, 2 * BROAD_SUBJECT) else 1.0


def _relation(order: Order, anchor: Plan, wording: str) -> Relation:
    if _is_summary(anchor) or not (has("starting", wording) or has("ending", wording)):
        return Relation(order, anchor)
    edge: Literal["start", "end"] = "start" if has("starting", wording) else "end"
    return Relation("near" if order == "during" else order, anchor, edge)


def _is_summary(plan: Plan) -> bool:
    """Whether the plan is nothing but speech on some subject."""
    return has_subject(plan) and not plan.place
