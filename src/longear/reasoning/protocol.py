"""The LAT-Audio checkpoint's text, for training rows, the format reward and inference alike.

    user        <audio>PROMPT
    assistant   <timeline>                      first turn only
                <MM:SS>description<MM:SS>
                </timeline>
                <think>...</think>
                <tool_call>
                {"name": "crop_audio", "arguments": {"start_sec": 1, "end_sec": 2}}
                </tool_call>
    tool        {"result": "Segment extracted: <audio>"}
    assistant   <think>...</think>
                <answer>...</answer>

The tool call, its reply and the timeline's entries are the authors'. The tags around timeline,
thought and answer are unverified. Reading is lenient, and `well_formed` is strict.
"""

import json
import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise
from string import ascii_uppercase
from typing import Any, Literal, NamedTuple

from longear.reasoning import replies
from longear.reasoning.loop import Settings
from longear.reasoning.results import Caption, Reply, Section
from longear.reasoning.tasks import (
    DenseCaptioning,
    Grounding,
    Outcome,
    Question,
    Refusal,
    TargetedCaptioning,
    Task,
)
from longear.reasoning.timeline import section_range
from longear.reasoning.trajectory import Move, Step, Trajectory
from longear.search.results import Match
from longear.span import Span, format_time
from longear.text.lexical import is_chinese
from longear.tracks.records import Tracks
from longear.tracks.wording import spoken_language

Message = dict[str, str]
Language = Literal["EN", "CN"]
"""What a prompt is written in, as LAT-Bench's file names spell it."""

AUDIO = "<audio>"
"""Stands for the next entry of a conversation's list of audio."""
TOOL_REPLY = json.dumps({"result": f"Segment extracted: {AUDIO}"})
NOT_FOUND = "not found"

_WORDS = r"\s*[^<\s][^<]*"
_TIMELINE = rf"<timeline>(?:\s*<[\d:.]+>{_WORDS}<[\d:.]+>)+\s*</timeline>\s*"
_THOUGHT = rf"<think>{_WORDS}</think>\s*"
_CALL = r"<tool_call>[^<]+</tool_call>"
_ANSWER = rf"<answer>{_WORDS}</answer>"


class Request(NamedTuple):
    """What opens a conversation."""

    messages: list[Message]
    tools: list[dict[str, Any]]


@dataclass(frozen=True)
class Turn:
    """What one of the model's turns amounts to."""

    timeline: tuple[Section, ...]
    move: Move


def escape(text: str) -> str:
    """Text that can open no tag, neither ours nor a tokenizer's."""
    return re.sub("&(?=lt;|amp;)", "&amp;", text).replace("<", "&lt;")


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&amp;", "&")


def language_for(task: Task | None, tracks: Tracks) -> Language:
    """That of the query or question, or else that of the recording."""
    if isinstance(task, Grounding | Question):
        return (
            "CN" if is_chinese(task.query if isinstance(task, Grounding) else task.text) else "EN"
        )
    return "CN" if spoken_language(tracks.speech) == "zh" else "EN"


def tools(task: Task | None = None, language: Language = "EN") -> list[dict[str, Any]]:
    """`crop_audio`, described as the released checkpoint knows it for that task."""
    name = {DenseCaptioning: "captions", TargetedCaptioning: "describe"}.get(type(task), "find")
    properties = {"start_sec": {"type": "number"}, "end_sec": {"type": "number"}}
    function = {
        "name": "crop_audio",
        "description": _prompts()[language]["tool"][name],
        "parameters": {"type": "object", "properties": properties, "required": list(properties)},
    }
    return [{"type": "function", "function": function}]


def request(task: Task | None, whole: Span, language: Language = "EN") -> Request:
    return Request([opening(task, whole, language)], tools(task, language))


def prompt(task: Task | None, whole: Span, language: Language = "EN") -> str:
    """The task as the benchmarks word it, for a model that hears `whole`. None is the timeline."""
    match task:
        case None:
            fewest, most = section_range(whole.duration)
            return _wording(language, "timeline", fewest=fewest, most=most)
        case Grounding():
            return _wording(language, "find", query=task.query.rstrip(".。"))
        case Question():
            name = "choose" if task.options else "ask"
            return _wording(
                language, name, question=task.text, options="\n".join(lettered(task.options))
            )
        case DenseCaptioning() | TargetedCaptioning():
            name = "captions" if isinstance(task, DenseCaptioning) else "describe"
            span = _wording(language, "this_audio") if task.span == whole else write_span(task.span)
            return _wording(language, name, span=span)


def lettered(options: Sequence[str]) -> list[str]:
    pairs = zip(ascii_uppercase, replies.without_letters(options), strict=False)
    return [f"{letter}. {option}" for letter, option in pairs]


def opening(task: Task | None, whole: Span, language: Language = "EN") -> Message:
    """The user's turn. Only the timeline's prompt has tags of its own."""
    asked = prompt(task, whole, language)
    return {"role": "user", "content": AUDIO + (escape(asked) if task else asked)}


def responses(step: Step) -> list[Message]:
    """What follows a move that did not end the task: a reply for each crop, or the refusal."""
    if step.refusal:
        return [{"role": "tool", "content": escape(json.dumps({"error": step.refusal}))}]
    return [{"role": "tool", "content": TOOL_REPLY} for _ in step.crops]


def conversation(trajectory: Trajectory, whole: Span, language: Language = "EN") -> list[Message]:
    """A trajectory as a chat. Its audio is the recording, then each of `trajectory.crops`."""
    messages = [opening(trajectory.task, whole, language)]
    for number, step in enumerate(trajectory.steps):
        turn = write_turn(() if number else trajectory.timeline, step.move, trajectory.task)
        messages += [{"role": "assistant", "content": turn}, *responses(step)]
    return messages


def write_turn(timeline: Sequence[Section], move: Move, task: Task) -> str:
    """One turn of the model's. An empty timeline or thought is left out."""
    parts = [write_timeline(timeline)] if timeline else []
    if thought := move.thought.strip():
        parts.append(f"<think>{escape(thought)}</think>")
    if move.answer is not None:
        return "\n".join([*parts, f"<answer>{escape(write_answer(task, move.answer))}</answer>"])
    return "\n".join([*parts, *map(_write_call, move.crop)])


def write_timeline(sections: Iterable[Section]) -> str:
    return f"<timeline>\n{timeline_entries(sections)}\n</timeline>"


def timeline_entries(sections: Iterable[Section]) -> str:
    return "\n".join(
        f"<{format_time(s.start)}>{escape(' '.join(s.text.split()))}<{format_time(s.end)}>"
        for s in sections
    )


def write_answer(task: Task, outcome: Outcome) -> str:
    """An answer in LAT-Bench's or AudioSpan's form, not yet escaped."""
    if isinstance(outcome, Reply):
        return outcome.text if outcome.choice is None else ascii_uppercase[outcome.choice]
    if isinstance(task, Grounding):
        return ", ".join(map(write_span, outcome)) or NOT_FOUND
    if isinstance(task, TargetedCaptioning):
        return " ".join(caption.text for caption in outcome)
    return write_captions(outcome)


def minutes_and_seconds(time: int) -> str:
    """With minutes past 59, since the authors' scorer reads no hours."""
    return f"{time // 60:02}:{time % 60:02}"


def write_span(span: Span) -> str:
    return "[{start} - {end}]".format(**_clocked(span))


def write_captions(captions: Iterable[Caption | Match]) -> str:
    return json.dumps([_clocked(c) | {"caption": c.text} for c in captions], ensure_ascii=False)


def read_turn(text: str, task: Task) -> Turn:
    """Whatever `text` is, a turn: where it makes no move, the move's `fault` says why."""
    before, closed, after = text.rpartition("</timeline>")
    drawn = before if closed else re.split("<think>|<tool_call>|<answer>", text)[0]
    thought = re.sub(r"<(tool_call|answer)>.*|</think>.*|^.*?<think>", "", after, flags=re.S)
    timeline, thought = read_timeline(drawn), unescape(thought.strip())
    said = after.rpartition("</think>")[2]
    try:
        if "<answer>" not in said and (calls := replies.calls_in(said)):
            return Turn(timeline, Move(thought, crop=tuple(map(_read_call, calls))))
        answer = read_answer(unescape(replies.answer_in(after)), task)
        return Turn(timeline, Move(thought, answer=answer))
    except Refusal as refusal:
        return Turn(timeline, Move(thought, fault=str(refusal)))


def read_timeline(text: str) -> tuple[Section, ...]:
    """The `<MM:SS>description<MM:SS>` entries, as written."""
    return tuple(Section(s.start, s.end, unescape(words)) for s, words in replies.entries_in(text))


def read_answer(text: str, task: Task) -> Outcome:
    """The inverse of `write_answer`. It raises `Refusal` where `text` does not answer `task`."""
    if not (text := text.strip()):
        raise Refusal("a crop or an answer is required")
    match task:
        case Grounding():
            spans = replies.spans_in(text)
            if not spans and NOT_FOUND not in text.lower():
                raise Refusal("a span is required, as [MM:SS - MM:SS]")
            return [Match(span.start, span.end, 1.0, "") for span in spans]
        case TargetedCaptioning():
            return [Caption(task.span.start, task.span.end, text)]
        case DenseCaptioning():
            if not (entries := replies.captions_in(text)) and text != "[]":
                raise Refusal('a JSON list of "start", "end" and "caption" is required')
            return [Caption(span.start, span.end, words) for span, words in entries]
        case Question():
            return Reply(text, replies.choice_in(text, task.options) if task.options else None)


def crop_span(arguments: dict[str, Any]) -> Span:
    """What a call of `crop_audio` asks for."""
    span = replies.span_of(arguments.get("start_sec"), arguments.get("end_sec"))
    if not span:
        raise Refusal("start_sec and end_sec must be seconds, with the start first")
    return span


def well_formed(turns: Sequence[str], task: Task | None, settings: Settings | None = None) -> bool:
    """Whether the model's turns follow the schema of equation 6, with nothing else in them.

    The first has a timeline in order, each but the last has a thought and one call, and the last
    has a thought and an answer to `task`. Without cropping, the thought may be left out.
    """
    settings = settings or Settings()
    if task is None:
        return len(turns) == 1 and _fits(_TIMELINE, turns[0])
    if not 0 < len(turns) <= (most := settings.max_steps if settings.cropping else 1):
        return False
    thought = _THOUGHT if most > 1 else f"(?:{_THOUGHT})?"
    shapes = [thought + _CALL] * (len(turns) - 1) + [thought + _ANSWER]
    shapes[0] = _TIMELINE * settings.timeline + shapes[0]
    moves = (read_turn(turn, task).move for turn in turns)
    return all(map(_fits, shapes, turns)) and all(_sound(move, task) for move in moves)


def _fits(shape: str, turn: str) -> bool:
    if not re.fullmatch(shape, turn.strip()):
        return False
    sections = read_timeline(turn)
    in_order = all(one.end <= later.start for one, later in pairwise(sections))
    all_read = 2 * len(sections) == len(re.findall(r"<[\d:.]+>", turn))
    return in_order and all_read and all(section.duration for section in sections)


def _sound(move: Move, task: Task) -> bool:
    if isinstance(move.answer, Reply):
        return isinstance(task, Question) and (move.answer.choice is None) == (not task.options)
    return not move.fault and all(span.duration for span in (*move.crop, *(move.answer or ())))


def _write_call(span: Span) -> str:
    start, end = (int(t) if t == int(t) else t for t in (round(span.start, 3), round(span.end, 3)))
    call = {"name": "crop_audio", "arguments": {"start_sec": start, "end_sec": end}}
    return f"<tool_call>\n{json.dumps(call)}\n</tool_call>"


def _read_call(call: dict[str, Any] | None) -> Span:
    if not call or call.get("name") != "crop_audio":
        raise Refusal("the only tool is crop_audio, called with a JSON object")
    return crop_span(replies.arguments_of(call))


def _clocked(span: Span) -> dict[str, str]:
    """Whole seconds, and never empty."""
    start = round(span.start)
    end = max(round(span.end), start + 1)
    return {"start": minutes_and_seconds(start), "end": minutes_and_seconds(end)}


def _wording(language: Language, name: str, **values: object) -> str:
    return str(_prompts()[language][name]).format(**values).strip()


@cache
def _prompts() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("protocol.toml").read_text("utf-8"))
