"""Tiny checkpoints of the real architecture, and one that has been taught the form of a turn."""

import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from media import beeping

from longear.audio import RATE
from longear.models.omni.loading import load
from longear.models.omni.small import Sizes, make_small
from longear.reasoning import Grounding, Heard, Match, Move, Section, Step, Trajectory, protocol
from longear.reasoning.protocol import tools
from longear.span import Span
from longear.tracks.records import Tracks

LESSONS = 70
SECONDS = 8
SAMPLES = beeping(SECONDS, at=5.5)
WHOLE = Span(0, SECONDS)
TASK = Grounding("the beep")
RIGHT, WRONG = Span(5, 6), Span(1, 2)
CROPS = (Span(4, 8), Span(0, 3))
TIMELINE = (Section(0, 4, "hiss"), Section(4, 8, "beep"))
SIZES = Sizes(
    width=48,
    layers=2,
    expert_width=32,
    mel_bins=16,
    channels=4,
    encoder_width=16,
    encoder_layers=1,
    context=1024,
    new_tokens=40,
    spread=0.1,
)
# Whole phrases as tokens keep the conversations, and so the tests, short.
WORDS = (
    json.dumps(protocol.tools()[0]),
    *protocol.prompt(TASK, WHOLE).split(TASK.query),
    protocol.prompt(None, WHOLE),
    *protocol.TOOL_REPLY.split(protocol.AUDIO),
    protocol.write_timeline(TIMELINE),
    '{"name": "crop_audio", "arguments": {"start_sec": ',
    ', "end_sec": ',
    *map(protocol.write_span, (RIGHT, WRONG)),
    *("<answer>", "</answer>", "assistant\n", "user\n", "Look.", "Heard.", TASK.query),
)

_scratch = TemporaryDirectory()


def heard(samples=SAMPLES) -> Heard:
    def read(span: Span):
        return samples[round(span.start * RATE) : round(span.end * RATE)]

    return Heard(Tracks(len(samples) / RATE), read)


def lesson(crop: Span, answer: Span) -> Trajectory:
    looking = Step(Move("Look.", crop=(crop,)), (heard().crop_audio(crop),))
    answering = Step(Move("Heard.", answer=[Match(answer.start, answer.end, 1.0, "")]))
    return Trajectory(TASK, TIMELINE, (looking, answering))


@cache
def untaught() -> Path:
    folder = Path(_scratch.name, "untaught")
    make_small(folder, SIZES, words=WORDS)
    return folder


@cache
def taught() -> Path:
    """It draws the timeline, crops, and answers. Which crop and which answer is a toss-up."""
    omni, folder = load(untaught()), Path(_scratch.name, "taught")
    chat, recording = omni.chat, omni.chat.features(SAMPLES)
    outline = {"role": "assistant", "content": protocol.write_timeline(TIMELINE)}
    examples = [chat.encode([protocol.opening(None, WHOLE), outline], [recording], tools(), 2)]
    for trajectory in (lesson(crop, answer) for crop in CROPS for answer in (RIGHT, WRONG)):
        audios = [recording, chat.features(trajectory.crops[0].samples, crop=True)]
        examples.append(chat.encode(protocol.conversation(trajectory, WHOLE), audios, tools(), 2))
    optimiser = torch.optim.Adam(omni.parameters(), 1e-2, betas=(0.8, 0.9))
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.05, LESSONS)
    for _ in range(LESSONS):
        loss = -omni(examples).mean()
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    omni.save(folder)
    return folder
