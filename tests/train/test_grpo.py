"""Stage 3 on a toy: a model that answers by a toss-up learns which answer is rewarded."""

import json
import subprocess
import sys
from dataclasses import replace
from itertools import groupby
from statistics import fmean

import pupils
import pytest
import torch
from media import Track, encode
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from longear.errors import InputError
from longear.models.omni.chat import TURN_END
from longear.models.omni.loading import load, load_chat
from longear.reasoning import Match, Reasoner, Settings, protocol
from longear.span import Span
from longear.thinkers.factory import thinker_maker
from longear.thinkers.options import ThinkerOptions
from longear.train.grpo import train_grpo
from longear.train.grpo_prompts import prompt_of
from longear.train.recipe import GrpoStage
from longear.train.rewards import Target
from longear.train.rollouts import roll_out
from longear.train.rows import read_rows

NEVER = Span(3, 4)  # an answer that the model does not give
STAGE = GrpoStage(learning_rate=1e-3, steps=3, warmup=0, cooldown=0, selection="none")


class Killed(Exception):
    pass


@pytest.fixture
def rows(tmp_path):
    """Write a row for each true answer."""
    encode(tmp_path / "beep.wav", Track(pupils.SAMPLES, "pcm_f32le"))
    messages = protocol.conversation(pupils.lesson(pupils.CROPS[0], pupils.RIGHT), pupils.WHOLE)

    def write(*truths: Span, **changes):
        base = {"task": "TAG", "query": pupils.TASK.query, "audios": ["beep.wav", "beep.wav#t=4,8"]}
        answers = [{"answer": protocol.write_span(t), "span": [t.start, t.end]} for t in truths]
        records = (base | {"messages": messages} | answer | changes for answer in answers)
        (tmp_path / "rows.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
        return [tmp_path / "rows.jsonl"]

    return write


def curve(out, name: str) -> list[float]:
    events = EventAccumulator(str(out / "training/curves")).Reload()
    return [event.value for event in events.Scalars(name)]


def same_weights(one, other) -> bool:
    first, second = (load_file(next(folder.glob("*.safetensors"))) for folder in (one, other))
    return all(torch.equal(first[name], second[name]) for name in first)


def test_rollouts_hear_their_own_crops_and_keep_the_tokens_as_sampled(rows):
    omni, path = load(pupils.taught()), rows()[0].with_name("beep.wav")
    target = Target(pupils.TASK, [Match(5, 6, 1, "")], pupils.WHOLE, Settings())
    hot = replace(STAGE, temperature=1.15)  # so that some go astray, and are refused
    groups = roll_out(omni, [(path, target)] * 2, hot, min, seed=0)
    assert [len(group) for group in groups] == [8, 8]
    rollouts = [rollout for group in groups for rollout in group]
    assert {rollout.reward.format for rollout in rollouts} == {0, 1}
    assert {crop.span for r in rollouts for crop in r.trajectory.crops} >= set(pupils.CROPS)
    for example, trajectory in ((r.example, r.trajectory) for r in rollouts):
        runs = groupby(zip(example.ids, example.own, strict=True), lambda token: token[1])
        own = [omni.chat.text([n for n, _ in run]) for written, run in runs if written]
        turns = [step.move.written for step in trajectory.steps]
        assert [text.removesuffix(TURN_END).removesuffix("<|endoftext|>") for text in own] == turns
        crops = [omni.chat.features(crop.samples, crop=True) for crop in trajectory.crops]
        torch.testing.assert_close(list(example.audios[1:]), crops)


@pytest.mark.parametrize(("truth", "lora"), [(pupils.RIGHT, 0), (pupils.WRONG, 8)])
def test_the_reward_rises_and_the_rewarded_answer_is_learnt(rows, tmp_path, truth, lora):
    rate = 3e-3 if lora else 1e-3
    stage = replace(STAGE, steps=10, batch_size=2, lora_rank=lora, learning_rate=rate)
    train_grpo(rows(truth), pupils.taught(), tmp_path / "out", stage)
    right, reward, kl = (curve(tmp_path / "out", n) for n in ("reward/metric", "reward", "kl"))
    assert fmean(right[-4:]) > 0.75  # from a half
    assert fmean(reward[-4:]) > fmean(reward[:2])
    assert kl[0] == pytest.approx(0, abs=1e-6) and kl[-1] > 1e-3
    heard = pupils.heard()
    thinker = thinker_maker(ThinkerOptions(checkpoint=str(tmp_path / "out")))(heard)
    assert Reasoner(heard, thinker).find(pupils.TASK.query)[0].span == truth


def test_only_prompts_with_right_and_wrong_rollouts_are_selected(rows, tmp_path):
    stage = replace(STAGE, selection="before", steps=None, batch_size=2)
    given = rows(NEVER, pupils.RIGHT, NEVER, NEVER, pupils.WRONG)
    result = train_grpo(given, pupils.taught(), tmp_path / "out", stage)
    (kept,) = (tmp_path / "out/training").glob("selection-*.json")
    assert json.loads(kept.read_text())["mixed"] == [False, True, False, False, True]
    assert (result.metrics["prompts"], result.steps) == (2, 1)
    with pytest.raises(InputError, match="none of the 1 prompts has both right and wrong"):
        train_grpo(rows(NEVER), pupils.taught(), tmp_path / "other", stage)


def test_a_step_whose_groups_are_all_left_out_changes_nothing(rows, tmp_path):
    stage = replace(STAGE, selection="during", steps=1, weight_decay=0.5)
    train_grpo(rows(NEVER), pupils.taught(), tmp_path / "out", stage)
    assert same_weights(tmp_path / "out", pupils.taught())


def test_later_updates_on_the_same_rollouts_are_clipped(rows, tmp_path):
    stage = replace(STAGE, steps=1, updates=3, epsilon=0.01)
    train_grpo(rows(pupils.RIGHT), pupils.taught(), tmp_path / "out", stage)
    first, _, last = curve(tmp_path / "out", "clipped")
    assert first == 0 < last


@pytest.mark.parametrize("killed_at", [("selecting prompts", 1), ("training", 2)])
def test_a_killed_run_resumes_to_the_same_weights(rows, tmp_path, killed_at):
    given = rows(pupils.RIGHT, pupils.WRONG), pupils.taught()
    stage, seen = replace(STAGE, selection="before", save_every=1), []

    def progress(label, done, total):
        seen.append((label, done))
        if seen.count(killed_at) == 1 and seen[-1] == killed_at:
            raise Killed

    with pytest.raises(Killed):
        train_grpo(*given, tmp_path / "broken", stage, progress=progress)
    train_grpo(*given, tmp_path / "broken", stage, progress=progress)
    train_grpo(*given, tmp_path / "whole", stage)
    assert seen.count(("selecting prompts", 0)) == seen.count(("training", 0)) == 1
    assert same_weights(tmp_path / "broken", tmp_path / "whole")
    assert not same_weights(tmp_path / "whole", pupils.taught())


def test_two_processes_go_on_whichever_of_them_has_groups_left_out(rows, tmp_path):
    given = rows(pupils.RIGHT, NEVER, NEVER, NEVER)
    settings = (
        "steps=4",
        "selection=during",
        "learning_rate=1e-3",
        "precision=fp32",
        "accumulation=1",
    )
    launch = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
    command = ["-m", "longear", "train", "grpo", *given, "--checkpoint", pupils.taught(), "--json"]
    options = ["--out", tmp_path / "out", *(f"--set={setting}" for setting in settings)]
    done = subprocess.run(
        [
            "env",
            "ACCELERATE_USE_CPU=1",
            "GLOO_SOCKET_IFNAME=lo",
            *launch,
            "--local-addr=127.0.0.1",
            *command,
            *options,
        ],
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    assert json.loads(done.stdout)["steps"] == 4
    # In each epoch, one process has the mixed group in one step, and neither has any in the other.
    assert sorted(curve(tmp_path / "out", "mixed")) == [0, 0, 0.5, 0.5]
    assert len(curve(tmp_path / "out", "gradient_norm")) == 2


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"task": "timeline"}, "a timeline alone"),
        ({"answer": "soon"}, "a span is required"),
        ({"query": None}, "no reward"),
        ({"span": [5]}, "no reward"),
        ({"variant": "other"}, "no reward"),
    ],
)
def test_a_row_that_cannot_be_rewarded_is_refused_before_any_training(
    rows, tmp_path, changes, cause
):
    with pytest.raises(InputError, match=rf"rows.jsonl.*1: .*{cause}"):
        train_grpo(rows(pupils.RIGHT, **changes), pupils.taught(), tmp_path / "out", STAGE)
    assert not (tmp_path / "out").exists()


def test_a_span_saved_as_text_is_read_as_seconds(rows):
    (path,) = rows(pupils.RIGHT, task="TAC", span=["1", "2.5"])
    _, target = prompt_of(read_rows(path)[0], load_chat(pupils.taught()), STAGE)
    assert target.task.span == Span(1, 2.5)
