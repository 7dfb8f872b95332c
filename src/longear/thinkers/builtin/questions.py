"""Read a question: what kind of thing it asks, and the plan that finds what it asks about."""

import re
from dataclasses import dataclass, replace
from typing import Literal, get_args

from longear.reasoning import Question
from longear.reasoning.replies import without_letters
from longear.search.document import Document
from longear.search.parsing import WHOLE_SUBJECT, Parser
from longear.search.plan import Advert, Order, Plan, Relation, Said, Sound, has_subject
from longear.text import numbers
from longear.text.lexical import content, cue, cut, has, normal, tidy, without
from longear.tracks.labels import label

# In order of precedence: "how many sounds" is a count, and "which sound is first" an order.
Kind = Literal[
    "voices",
    "count",
    "gap",
    "length",
    "side",
    "order",
    "first",
    "last",
    "sounds",
    "who",
    "said",
    "about",
    "when",
    "whether",
]

_CLAUSES = re.compile(r"(?<=[.?!;,。])\s+|(?<=[。?;,])(?=[^\x00-\x7f])|: ")
_PARTS = r"[,?]? ?and (?=how|where|when|what|who|at )|[?;] ?(?=.)|,(?=.*(?:哪里|何时|什么时[候间]))"


@dataclass(frozen=True)
class Ask:
    """One thing asked. With no `kind` it is open: the answer is somewhere in what is said."""

    kind: Kind | None
    plan: Plan
    text: str
    """What it is asked of, in words."""

    def __str__(self) -> str:
        return f"{self.kind or 'content'} ({self.plan})"


@dataclass(frozen=True)
class Inquiry:
    asks: tuple[Ask, ...]
    open: Ask
    """The whole question, read as one of content."""
    options: tuple[str, ...]
    """Without their letters."""
    given: tuple[str, ...]
    """The options as they were given."""

    def __str__(self) -> str:
        return " and ".join(map(str, self.asks))

    def first(self, *kinds: Kind) -> Ask | None:
        return next((ask for ask in self.asks if ask.kind in kinds), None)


def read(question: Question, document: Document) -> Inquiry:
    options = without_letters([normal(option) for option in question.options])
    text, setting = _take_setting(normal(question.text), document)
    timed = bool(options) and all(numbers.times(option, numbers.CLOCK) for option in options)
    open_ = _open(text, setting, document.parser())
    asks: list[Ask] = []
    for part in filter(tidy, re.split(_PARTS, text, flags=re.IGNORECASE)):
        if ask := _ask(part, setting, document, timed):
            asks.append(ask)
            setting = setting or ask.plan
    return Inquiry(tuple(asks or [open_]), open_, tuple(options), question.options)


def _take_setting(text: str, document: Document) -> tuple[str, Plan | None]:
    """A clause that only names a sound is what the rest refers to: "I hear a horn. How many?"."""
    for clause in _CLAUSES.split(text)[:-1]:
        if any(has(f"ask_{kind}", clause) for kind in get_args(Kind)):
            break
        rest = text.replace(clause, "", 1).strip()
        plan = document.parser(eager=has("turn", rest))(without(clause, "preamble"))
        if isinstance(plan.target, Sound | Advert):
            return rest, Plan(_as_heard(plan.target, document), plan.relations, plan.place)
    return text, None


def _as_heard(target: Sound | Advert, document: Document) -> Sound | Advert:
    """A sound that the question says is there, by the label that it was most likely given."""
    sounds = {event.label for event in document.tracks.sounds}
    if isinstance(target, Advert) or document.holds(target) or not sounds:
        return target
    name = target.labels[0]
    return (
        Sound((document.namer.closest(name, sounds),)) if label(name).track != "edits" else target
    )


def _ask(text: str, setting: Plan | None, document: Document, timed: bool) -> Ask | None:
    """What `text` asks of the tracks, if it does. `timed` says that its options are clock times."""
    kinds: list[Kind] = [kind for kind in get_args(Kind) if has(f"ask_{kind}", text)]
    compares = has("which", text) and "who" not in kinds and not timed
    kinds = [kind for kind in kinds if kind not in ("first", "last") or compares]
    for kind in kinds or (["when"] if timed else []):
        subject = _subject(text, kind)
        ask = _adjusted(Ask(kind, _planned(subject, kind, setting, document.parser()), subject))
        if has_subject(ask.plan) and (timed or has("ask_times", text)):
            eager = _adjusted(
                replace(ask, plan=_planned(subject, kind, setting, document.parser(eager=True)))
            )
            ask = eager if document.holds(eager.plan.target) else ask
        if timed or (_of_tracks(ask, text) and not _only_spoken_of(ask, text, document)):
            return ask
    return None


def _subject(text: str, kind: Kind) -> str:
    """`text` without the words that ask."""
    asking = cue(f"{{ask_{kind}}}(?: ?{{auxiliary}})?")
    if kind in ("side", "gap"):
        text = asking.sub(", ", text)
        return without(text, "ask_whether")
    # The verb goes with the cue in "what is said", and the parser needs one.
    verb = " said " if kind == "said" and not has("speak", asking.sub(" ", text)) else " "
    return without(tidy(asking.sub(verb, text)), *(["lasting"] if kind == "length" else []))


def _adjusted(ask: Ask) -> Ask:
    """The plan as this kind of question means it."""
    plan, target = ask.plan, ask.plan.target
    if ask.kind == "who":
        return _whose_turn(ask)
    if ask.kind == "length" and isinstance(target, Said) and target.text:
        return replace(ask, plan=replace(plan, target=replace(target, breadth=WHOLE_SUBJECT)))
    if ask.kind == "when" and target == Said() and [r.order for r in plan.relations] == ["near"]:
        return replace(ask, plan=plan.relations[0].anchor)  # "Which time is closest to the bang?"
    return ask


def _whose_turn(ask: Ask) -> Ask:
    """There is no subject in "who speaks first?" or "who talks most?"."""
    counted = cue(numbers.ORDINAL).search(ask.text)
    rest = without(
        cut(ask.text, counted) if counted else ask.text, "speak", "people", "whole", "wording"
    )
    if content(rest) or ask.plan.relations:
        return ask
    return replace(ask, plan=Plan(Said(), place=numbers.ordinal(counted[0]) if counted else None))


def _planned(subject: str, kind: Kind, setting: Plan | None, parser: Parser) -> Plan:
    plan = parser(subject, setting.target if setting else None)
    if not setting or plan.relations or kind == "voices":
        return plan
    if not isinstance(plan.target, Said):
        return setting if plan == Plan(setting.target) else plan
    if kind in ("count", "length", "when") and not has("speak", subject):
        return _meant(subject, setting)
    return plan if plan.target.verbatim else _beside(subject, setting)


def _open(text: str, setting: Plan | None, parser: Parser) -> Ask:
    """A question of content, which may still say where to look."""
    if setting:
        return Ask(None, _beside(text, setting), text)
    plan = parser(text)
    placed = tuple(r for r in plan.relations if not isinstance(r.anchor.target, Said))
    subject = plan.target.text if placed and isinstance(plan.target, Said) else text
    return Ask(None, Plan(Said(without(subject, "interrogative") or text), placed), text)


def _meant(text: str, setting: Plan) -> Plan:
    """The occurrence that `text` points to, however it words that."""
    counted = cue(numbers.ORDINAL).search(text)
    return replace(setting, place=numbers.ordinal(counted[0])) if counted else setting


def _beside(text: str, setting: Plan) -> Plan:
    order: Order = "before" if has("before", text) else "after" if has("after", text) else "near"
    return Plan(Said(), (Relation(order, _meant(text, setting)),))


def _only_spoken_of(ask: Ask, text: str, document: Document) -> bool:
    """Whether a sound's name is a subject of the talk, as in "does he have a cough?"."""
    target = ask.plan.target
    if not isinstance(target, Sound) or has("hear", text) or has("ask_times", text):
        return False
    if document.holds(target):
        return ask.kind == "whether" and not target.plain
    return not target.plain or document.says(without(ask.text, "happen"))


def _of_tracks(ask: Ask, text: str) -> bool:
    """Whether it asks about the recording, unlike "how long does he say that he has smoked?"."""
    target = ask.plan.target
    if ask.kind == "who":
        return has("speak", text) or has("people", text) or ask.plan.target == Said()
    if ask.kind == "voices":
        return not content(without(ask.text, "speak", "whole", "happen", "hear"))
    if ask.kind not in ("count", "length", "when", "whether") or not isinstance(target, Said):
        return True
    if target.verbatim or not content(without(ask.text, "whole", "happen", "hear")):
        return True
    if ask.kind == "count":
        return not target.text or (has("ask_times", text) and has("speak", text))
    return has("speak" if ask.kind == "when" else "raise", text)
