"""Tell the questions that the tracks answer exactly from those that need reading.

A count, a time or an order comes from the tracks only where its subject is a sound, a speaker,
certain words or the recording itself. "How long has he smoked?" is for the reader.
"""

import re
from dataclasses import dataclass, replace
from typing import Literal, get_args

from longear.search.plan import Advert, Order, Plan, Relation, Sound, Speech, has_subject
from longear.text import numbers
from longear.text.lexical import content, cue, cut, has, is_short, normal, tidy, without
from longear.thinkers.builtin.facts import Facts, items_in

# In order of precedence: "how many sounds" is a count, and "which sound is first" an order.
Kind = Literal[
    "summary",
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

TERM = 3  # content words, in something whose mentions can be counted

CLAUSES = re.compile(r"(?<=[.?!;,。])\s+|(?<=[。?;,])(?=[^\x00-\x7f])|: ")
_PARTS = r"[,?]? ?and (?=how|where|when|what|who|at )|[?;] ?(?=.)|,(?=.*(?:哪里|何时|什么时[候间]))"


@dataclass(frozen=True)
class Ask:
    """One thing asked of the tracks."""

    kind: Kind
    plan: Plan
    text: str
    """What it is asked of, in words."""
    ambiguous: bool = False
    """Whether it may as well ask about something said, as "when did the cough start?" may."""

    def __str__(self) -> str:
        return f"{self.kind} ({self.plan})"


@dataclass(frozen=True)
class Inquiry:
    text: str
    asks: tuple[Ask, ...]
    """Empty for a question that only reading can answer."""
    plan: Plan
    """Finds the passages to read."""

    @property
    def polar(self) -> bool:
        """Whether it asks for a yes or a no."""
        last = without(CLAUSES.split(self.text)[-1], "polite")
        if has("ask_whether", last) or has("ask_whether", without(self.text, "polite")):
            return True
        return self.text.endswith("?") and not has("interrogative", self.text)

    def first(self, *kinds: Kind) -> Ask | None:
        return next((ask for ask in self.asks if ask.kind in kinds), None)

    def __str__(self) -> str:
        return " and ".join(map(str, self.asks)) or f"content ({self.plan})"


def read(question: str, facts: Facts) -> Inquiry:
    question = normal(question)
    text, setting = _take_setting(question, facts)
    plan, asks = _where(text, setting, facts), []
    for part in filter(tidy, re.split(_PARTS, text, flags=re.IGNORECASE)):
        if ask := _ask(without(part, "polite"), setting, facts):
            asks.append(ask)
            setting = setting or ask.plan
    return Inquiry(question, tuple(asks), plan)


def _take_setting(text: str, facts: Facts) -> tuple[str, Plan | None]:
    """A clause that only names a sound is what the rest refers to: "I hear a horn. How many?"."""
    for clause in CLAUSES.split(text)[:-1]:
        if any(has(f"ask_{kind}", clause) for kind in get_args(Kind)):
            break
        rest = text.replace(clause, "", 1).strip()
        plan = facts.engine.parser(eager=has("turn", rest))(without(clause, "preamble"))
        if isinstance(plan.target, Sound | Advert):
            return rest, Plan(plan.target, plan.relations, plan.place)
    return text, None


def _ask(text: str, setting: Plan | None, facts: Facts) -> Ask | None:
    kinds: list[Kind] = [kind for kind in get_args(Kind) if has(f"ask_{kind}", text)]
    compares = has("which", text) and "who" not in kinds
    for kind in (kind for kind in kinds if compares or kind not in ("first", "last")):
        subject = _subject(text, kind)
        ask = _refined(Ask(kind, _planned(subject, kind, setting, facts), subject), text)
        if has_subject(ask.plan) and has("ask_times", text) and not has("speak", text):
            eager = _planned(subject, kind, setting, facts, eager=True)
            if isinstance(eager.target, Sound) and facts.hears(eager.target):
                ask = replace(ask, plan=eager)
        if isinstance(ask.plan.target, Sound) and not setting and not has("hear", text):
            if sound := _of_sound(ask, ask.plan.target, text, facts):
                return sound
        elif _of_tracks(ask, text, facts):
            return ask
    return None


def _subject(text: str, kind: Kind) -> str:
    """`text` without the words that ask."""
    asking = cue(f"{{ask_{kind}}}(?: ?{{auxiliary}})?")
    if kind in ("side", "gap"):
        return without(asking.sub(", ", text), "ask_whether")
    # The verb goes with the cue in "what is said", and the parser needs one.
    verb = " said " if kind == "said" and not has("speak", asking.sub(" ", text)) else " "
    return without(tidy(asking.sub(verb, text)), *(["lasting"] if kind == "length" else []))


def _planned(
    subject: str, kind: Kind, setting: Plan | None, facts: Facts, eager: bool = False
) -> Plan:
    plan = facts.engine.parser(eager)(subject, setting.target if setting else None)
    if not setting or plan.relations or kind == "voices":
        return plan
    if not isinstance(plan.target, Speech):
        return setting if plan == Plan(setting.target) else plan
    if kind in ("count", "length", "when") and not has("speak", subject):
        return meant(subject, setting)
    return plan if plan.target.verbatim else beside(subject, setting)


def _refined(ask: Ask, text: str) -> Ask:
    """The plan as this kind of question means it."""
    plan, target = ask.plan, ask.plan.target
    if ask.kind == "who":
        counted = cue(numbers.ORDINAL).search(ask.text)
        rest = cut(ask.text, counted) if counted else ask.text
        if not (_names_more(rest, "speak", "people", "wording") or plan.relations):
            place = numbers.ordinal(counted[0]) if counted else None
            return replace(ask, plan=Plan(Speech(), place=place))  # "Who speaks first?"
        return replace(ask, ambiguous=has_subject(plan))  # The words may give a name.
    if not isinstance(target, Speech):
        return ask
    if ask.kind == "when" and target == Speech() and [r.order for r in plan.relations] == ["near"]:
        return replace(ask, plan=plan.relations[0].anchor)  # "Which time is closest to the bang?"
    if ask.kind in ("summary", "about", "length") and not _names_more(target.text, "occasion"):
        return replace(ask, plan=replace(plan, target=replace(target, text="")))
    if ask.kind in ("count", "when", "whether") and target.text and not target.verbatim:
        if word := cue("{named_word}").search(text):
            target = replace(target, text=word["word"] or word["characters"], verbatim=True)
        elif ask.kind == "count":
            target = replace(target, text=without(target.text, "around_term"))
    return replace(ask, plan=replace(plan, target=target))


def _of_sound(ask: Ask, sound: Sound, text: str, facts: Facts) -> Ask | None:
    """A sound's name may be a subject of the talk, as in "does he have a cough?"."""
    if ask.kind not in ("count", "length", "when", "whether"):
        return ask if _of_tracks(ask, text, facts) else None
    named = without(ask.text, "happen", "turn")
    spoken = bool(content(named)) and facts.says(named)
    timed = facts.hears(sound) and (ask.kind == "length" or has("ask_times", text))
    if has("owning", text) or not (sound.plain or timed):
        return None
    if spoken and (ask.kind == "whether" or not facts.hears(sound)):
        return None
    return replace(ask, ambiguous=spoken and not has("ask_times", text))


def _of_tracks(ask: Ask, text: str, facts: Facts) -> bool:
    plan, target = ask.plan, ask.plan.target
    match ask.kind:
        case "summary" | "sounds":
            return True
        case "voices":
            return not _names_more(ask.text, "speak", "happen", "hear", "occasion") or (
                target == Speech() and bool(plan.relations)
            )
        case "side" | "order" | "first" | "last" | "gap":
            if len(items := items_in(ask.text)) < 2:
                return has("hear", text) or has("raise", text)
            return (
                has("raise", text)
                or has("comes", text)
                or any(
                    isinstance(t := facts.engine.parser()(item).target, Sound) and facts.hears(t)
                    for item in items
                )
            )
        case "who":
            return has("speak", text) or has("people", text)
    if not isinstance(target, Speech) or target.verbatim:
        return True
    match ask.kind:
        case "said":
            return not target.text and bool(plan.relations)
        case "about":
            return not target.text and (bool(plan.relations) or not has("third_person", text))
        case "count":
            short = bool(target.text) and is_short(target.text, TERM)
            return short and has("ask_times", text) and has("uttering", text)
        case "length":
            return has("raise", text) or (not target.text and has("occasion", text))
    return ask.kind == "when" and has("raise", text)


def _names_more(text: str, *cues: str) -> bool:
    """Whether `text` names anything but the recording and those cues."""
    return bool(content(without(text, *cues, "whole")))


def _where(text: str, setting: Plan | None, facts: Facts) -> Plan:
    """A question of content may still say where to look."""
    if setting:
        return beside(text, setting)
    plan = facts.engine.parser()(text)
    placed = tuple(r for r in plan.relations if is_placed(r.anchor, facts))
    subject = plan.target.text if placed and isinstance(plan.target, Speech) else text
    return Plan(Speech(topic_of(subject)), placed)


def topic_of(question: str) -> str:
    """Of "does the patient mention his job?", "his job": the rest would mislead a search."""
    parts = cue("{raise}|{asking}").split(question) if has("ask_whether", question) else []
    topic = re.sub(r"^\s*(?:about|that) ", "", parts[-1]) if parts else ""
    return topic.strip() if content(topic) else question


def is_placed(anchor: Plan, facts: Facts) -> bool:
    """Whether the tracks fix its time: a clock time, say, or a sound that is heard."""
    target = anchor.target
    return facts.hears(target) if isinstance(target, Sound) else not isinstance(target, Speech)


def meant(text: str, events: Plan) -> Plan:
    """The occurrence that `text` points to, however it words that."""
    counted = list(cue(numbers.ORDINAL).finditer(text))
    return replace(events, place=numbers.ordinal(counted[-1][0])) if counted else events


def side_of(text: str) -> Order:
    return "before" if has("earlier", text) else "after" if has("later", text) else "near"


def beside(text: str, events: Plan) -> Plan:
    return Plan(Speech(), (Relation(side_of(text), meant(text, events)),))
