import json
import os
import socket
import time
from dataclasses import replace

import processes
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from longear.errors import InputError, ModelError, StoreError
from longear.models.omni.loading import load
from longear.train import batches
from longear.train.examples import Examples
from longear.train.optimisers import orthogonal, pace
from longear.train.output import Output
from longear.train.recipe import SupervisedStage
from longear.train.rows import read_rows
from longear.train.supervised import train_supervised

STAGE = SupervisedStage(learning_rate=3e-3, steps=6, batch_size=2, together=2, save_every=2)
WAYS = {"full": {}, "muon": {"muon_rate": 0.01}, "lora": {"lora_rank": 4}}


class Stopped(Exception):
    pass


def stopping_at(step):
    def progress(label, done, total):
        if label == "training" and done == step:
            raise Stopped

    return progress


def weights(folder):
    return load(folder).thinker.state_dict()


def differing(one, other):
    return {name for name in one if not torch.equal(one[name], other[name])}


def curve(folder, name="loss"):
    events = EventAccumulator(str(folder / "training" / "curves")).Reload()
    return [(point.step, point.value) for point in events.Scalars(name)]


@pytest.fixture
def train(lessons, blank):
    def train(out, start=blank, progress=lambda *_: None, fresh=False, dev=None, **changes):
        stage, rows = replace(STAGE, **changes), [lessons / "full.jsonl"]
        options = {"progress": progress, "fresh": fresh, "dev": dev}
        return train_supervised(rows, start, out, stage, timeline=False, **options)

    return train


def test_stage_one_lowers_the_loss_and_stage_two_starts_from_it(lessons, blank, train, tmp_path):
    rows, stage = (
        lessons / "timeline.jsonl",
        replace(STAGE, steps=20, muon_rate=0.01, save_every=10),
    )
    train_supervised([rows], blank, tmp_path / "one", stage, timeline=True, dev=rows)
    losses, held_out = curve(tmp_path / "one"), curve(tmp_path / "one", "dev/loss")
    assert [step for step, _ in losses] == list(range(1, 21))
    assert [step for step, _ in held_out] == [10, 20]
    assert held_out[1][1] < held_out[0][1] < losses[0][1] - 2
    after = train(tmp_path / "two", tmp_path / "one", steps=1)
    assert after.metrics["loss"] < train(tmp_path / "alone", steps=1).metrics["loss"] - 0.3


def test_the_loss_is_the_mean_over_the_models_own_tokens(lessons, blank, train, tmp_path):
    omni, rows = load(blank), read_rows(lessons / "full.jsonl")
    examples = Examples(omni.chat, STAGE).of(rows)
    for row, example in zip(rows, examples, strict=True):
        turns = [m["content"] + "<|im_end|>" for m in row.messages if m["role"] == "assistant"]
        own = [token for token, own in zip(example.ids, example.own, strict=True) if own]
        assert omni.chat.text(own) == "".join(turns)
    expected = -torch.cat([omni([example]) for example in examples]).mean().item()
    result = train(tmp_path, steps=1, accumulation=3)  # All six recordings, in three passes.
    assert result.metrics["loss"] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("way", WAYS)
def test_a_stopped_run_resumes_to_the_very_same_weights(way, blank, train, tmp_path):
    whole = train(tmp_path / "whole", **WAYS[way])
    for step in (1, 3):  # Before any state is saved, and a step after one.
        with pytest.raises(Stopped):
            train(tmp_path / "parts", progress=stopping_at(step), **WAYS[way])
        time.sleep(1)  # TensorBoard reads files by name, which is not in order within a second.
    taken = []
    parts = train(tmp_path / "parts", progress=lambda *at: taken.append(at), **WAYS[way])
    assert [done for label, done, _ in taken if label == "training"] == [2, 3, 4, 5]
    assert differing(weights(tmp_path / "whole"), weights(blank))
    assert not differing(weights(tmp_path / "whole"), weights(tmp_path / "parts"))
    assert curve(tmp_path / "whole") == curve(tmp_path / "parts")
    assert whole.metrics == parts.metrics


def test_lora_changes_only_its_targets_and_can_be_trained_on(blank, train, tmp_path):
    train(tmp_path / "one", lora_rank=4, lora_targets=("o_proj",), steps=2)
    train(tmp_path / "two", tmp_path / "one", lora_rank=4, lora_targets=("v_proj",), steps=2)
    assert not (tmp_path / "two" / "model.safetensors").exists()
    changed = differing(weights(tmp_path / "two"), weights(blank))
    assert {name.split(".")[-2] for name in changed} == {"o_proj", "v_proj"}


def test_two_processes_learn_what_one_does_from_the_same_batches(lessons, blank, train, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    loopback = socket.if_indextoname(1)
    settings = ["learning_rate=3e-3", "steps=3", "together=2", "save_every=2"]
    (tmp_path / "recipe.toml").write_text("\n".join(["[trajectory]", *settings]))
    arguments = ["train", "trajectory", lessons / "full.jsonl", "--checkpoint", blank, "--json"]
    arguments += ["--out", tmp_path / "two", "--recipe", tmp_path / "recipe.toml", "--threads", 1]
    group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "WORLD_SIZE": "2"}
    group |= {"GLOO_SOCKET_IFNAME": loopback, "CUDA_VISIBLE_DEVICES": ""}
    both = [processes.start(*arguments, env=group | {"RANK": n, "LOCAL_RANK": n}) for n in "01"]
    try:
        first, second = (processes.succeeded(processes.finish(one)) for one in both)
    finally:
        both[1].kill()
    alone = train(tmp_path / "one", steps=3)
    assert (json.loads(first)["steps"], second) == (3, "")
    assert json.loads(first)["metrics"]["loss"] == pytest.approx(alone.metrics["loss"], abs=2e-3)
    start, one, two = (
        torch.cat([weight.flatten() for weight in weights(folder).values()])
        for folder in (blank, tmp_path / "one", tmp_path / "two")
    )
    assert (one - two).norm() < 0.02 * (one - start).norm()


def test_a_finished_run_is_left_alone_and_other_settings_need_fresh(train, tmp_path):
    first = train(tmp_path, steps=2)
    assert train(tmp_path, steps=2, progress=stopping_at(0), cache_gb=0) == first
    with pytest.raises(InputError, match=r"whose lora_rank was 0, not 2.*--fresh"):
        train(tmp_path, steps=2, lora_rank=2)
    train(tmp_path, steps=2, lora_rank=2, fresh=True)
    assert not (tmp_path / "model.safetensors").exists()
    train(tmp_path, steps=2, fresh=True)
    assert not list(tmp_path.glob("adapter*"))


def test_nothing_but_a_run_is_written_over(blank, train, tmp_path):
    with pytest.raises(InputError, match="something other than a training run"):
        train(blank, fresh=True)
    train(tmp_path, steps=1)
    with pytest.raises(InputError, match="is the checkpoint to start from"):
        train(tmp_path, tmp_path, fresh=True)


def test_a_second_writer_is_refused(train, tmp_path):
    with Output(tmp_path).lock(), pytest.raises(StoreError, match="another process"):
        train(tmp_path)


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs a device that is full")
def test_a_full_disk_keeps_the_last_saved_step(train, tmp_path):
    def fill(label, done, total):
        if label == "training" and done == 3:
            (tmp_path / "training" / "draft").mkdir()
            (tmp_path / "training" / "draft" / "state-0.pt").symlink_to("/dev/full")

    with pytest.raises(StoreError, match="make room"):
        train(tmp_path, progress=fill)
    assert train(tmp_path, progress=stopping_at(1)).steps == 6


def test_a_damaged_state_is_named(train, tmp_path):
    with pytest.raises(Stopped):
        train(tmp_path, progress=stopping_at(2))
    next(tmp_path.glob("training/step-*/*.pt")).write_bytes(b"PK")
    with pytest.raises(StoreError, match="damaged; add --fresh"):
        train(tmp_path)


def test_a_run_that_diverges_stops_and_writes_no_model(train, tmp_path):
    with pytest.raises(ModelError, match="not finite"):
        train(tmp_path, learning_rate=1e30)
    assert not (tmp_path / "config.json").exists()


def test_a_curriculum_takes_its_files_in_turn(lessons, blank, tmp_path):
    rows = [lessons / "full.jsonl", lessons / "timeline.jsonl"]
    stage = replace(STAGE, steps=None, batch_size=6, learning_rate=1e-12, curriculum=True)
    train_supervised(rows, blank, tmp_path / "out", stage, timeline=False)
    omni = load(blank)
    losses = [-omni(Examples(omni.chat, stage).of(read_rows(path))).mean().item() for path in rows]
    assert [loss for _, loss in curve(tmp_path / "out")] == pytest.approx(losses, rel=1e-5)


def test_each_epoch_takes_every_item_once_in_an_order_of_its_own():
    stage = replace(STAGE, steps=None, epochs=2, batch_size=2, accumulation=2)
    steps = range(batches.step_count(10, stage))
    taken = [item for step in steps for item in batches.batch(range(10), step, stage)]
    assert sorted(taken[:10]) == sorted(taken[10:]) == list(range(10))
    assert taken[:10] != taken[10:]


def test_the_rate_rises_holds_and_falls():
    stage = replace(STAGE, warmup=0.2, cooldown=0.4)
    expected = [0.5, 1, 1, 1, 1, 1, 1, 0.75, 0.5, 0.25]
    assert [pace(step, 10, stage) for step in range(10)] == expected


@pytest.mark.parametrize("shape", [(8, 24), (24, 8), (3, 8, 24)])
def test_muon_keeps_an_updates_directions_and_evens_their_sizes(shape):
    matrices = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    sizes = left.mT @ orthogonal(matrices) @ right.mT
    assert (sizes - torch.eye(8)).abs().max() < 0.35
