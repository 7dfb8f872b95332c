import json
import sys
from contextlib import suppress

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from media import noise
from typer.testing import CliRunner

from longear import audio
from longear.cli.app import app
from longear.errors import AudioError, InputError, MissingExtraError
from longear.models.omni.loading import load, load_chat
from longear.reasoning import protocol
from longear.train.blank import make_blank
from longear.train.examples import Examples
from longear.train.recipe import SupervisedStage, load_recipe
from longear.train.rows import own_tokens, read_rows
from longear.train.supervised import train_supervised

USER, REPLY = (
    {"role": "user", "content": "<audio>Where?"},
    {"role": "assistant", "content": "Here."},
)
GOOD = {"messages": [USER, REPLY], "audios": ["a.wav"]}
JSON = st.recursive(
    st.none() | st.floats() | st.text(max_size=5) | st.sampled_from([USER, REPLY, "a.wav#t=0,1"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(list(USER)), inner),
    max_leaves=5,
)


def written(folder, *rows, seconds=2):
    (folder / "a.wav").write_bytes(audio.wav_bytes(noise(seconds)))
    lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
    (folder / "rows.jsonl").write_text("\n".join(lines))
    return folder / "rows.jsonl"


def refusal(rows, blank, factor=2):
    """Why stage 2 will not start. It must have written nothing."""
    out = rows.with_name("out")
    with pytest.raises(InputError) as raised:
        train_supervised([rows], blank, out, SupervisedStage(factor=factor), timeline=False)
    assert not out.exists()
    return str(raised.value)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ('{"messages": [', "not valid JSON"),
        ("hello", "not a JSON object"),
        ({"audios": ["a.wav"]}, '"messages" must'),
        (GOOD | {"messages": [USER]}, "end with the assistant's"),
        (GOOD | {"messages": [USER, {"role": "robot", "content": ""}]}, '"messages" must'),
        (GOOD | {"messages": [USER, REPLY | {"content": "\ud800"}]}, "surrogate"),
        (GOOD | {"audios": "a.wav"}, '"audios" must'),
        (GOOD | {"audios": ["gone.wav"]}, "gone.wav"),
        (GOOD | {"audios": ["rows.jsonl"]}, "rows.jsonl"),
        (GOOD | {"audios": ["a.wav", "a.wav#t=0,1"]}, "there are 2 audios"),
        (GOOD | {"audios": ["a.wav", "a.wav#t=5,6"]}, "lies outside"),
        (GOOD | {"tools": 3}, '"tools" must'),
    ],
)
def test_a_bad_row_is_named_before_any_training(row, cause, blank, tmp_path):
    message = refusal(written(tmp_path, GOOD, row), blank)
    assert "rows.jsonl:2: " in message and cause in message


def test_a_recording_too_long_for_the_context_is_refused_whatever_its_row_says(blank, tmp_path):
    rows = written(tmp_path, GOOD | {"duration": 2.0}, seconds=45)
    assert "lasts 00:45, and the model's 512 tokens hold 00:39" in refusal(rows, blank, factor=1)
    assert own_tokens(read_rows(rows)[0], load_chat(blank), 2) == len("Here.") + 1


def test_crops_count_towards_the_context(blank, tmp_path):
    messages = [USER, REPLY, {"role": "tool", "content": protocol.TOOL_REPLY}, REPLY]
    rows = written(tmp_path, {"messages": messages, "audios": ["a.wav"] * 2}, seconds=30)
    assert "context holds 512" in refusal(rows, blank)


def test_rows_of_the_other_stage_and_no_rows_are_refused(blank, tmp_path):
    assert "longear train timeline" in refusal(
        written(tmp_path, GOOD | {"task": "timeline"}), blank
    )
    assert "holds no rows" in refusal(written(tmp_path), blank)


def test_the_tools_are_worded_as_at_inference_however_the_rows_were_saved(tmp_path):
    saved = (
        json.dumps(GOOD | {"tools": tools}, sort_keys=True) for tools in (protocol.tools(), None)
    )
    rows = read_rows(written(tmp_path, *saved))
    assert [json.dumps(row.tools) for row in rows] == [json.dumps(protocol.tools())] * 2


def test_audio_that_changes_during_a_run_is_noticed(blank, tmp_path):
    rows = read_rows(written(tmp_path, GOOD))
    written(tmp_path, GOOD, seconds=1)
    with pytest.raises(AudioError, match="has changed"):
        Examples(load_chat(blank), SupervisedStage()).of(rows)


def test_any_row_is_read_or_refused_in_words(blank, tmp_path):
    chat = load_chat(blank)

    @settings(max_examples=60, derandomize=True, deadline=None)
    @given(st.dictionaries(st.sampled_from([*GOOD, "tools", "duration"]), JSON, max_size=2))
    def check(changes):
        with suppress(InputError):
            assert own_tokens(read_rows(written(tmp_path, GOOD | changes))[0], chat, 2) > 0

    check()


def test_a_missing_extra_is_named_first(monkeypatch):
    monkeypatch.setitem(sys.modules, "accelerate", None)
    result = CliRunner().invoke(app, ["train", "timeline", "x", "--checkpoint", "y", "--out", "z"])
    assert isinstance(result.exception, MissingExtraError) and "[train]" in str(result.exception)


def test_the_papers_recipe_has_its_settings():
    recipe = load_recipe("paper")
    stages = (recipe.timeline, recipe.trajectory, recipe.grpo)
    assert [stage.learning_rate for stage in stages] == [1e-6, 1e-5, 1e-6]
    assert {(stage.factor, stage.lora_rank) for stage in stages} == {(2, 0)}
    assert recipe.grpo.group == 8


def test_a_shown_recipe_can_be_saved_and_changed(tmp_path):
    (tmp_path / "mine.toml").write_text(CliRunner().invoke(app, ["train", "show", "small"]).stdout)
    assert load_recipe(tmp_path / "mine.toml") == load_recipe("small")
    recipe = load_recipe(tmp_path / "mine.toml", ["precision=bf16", "betas=[0, 0.5]"], "timeline")
    assert (recipe.timeline.precision, recipe.timeline.betas) == ("bf16", (0, 0.5))
    assert recipe.trajectory.precision == "fp32"


def test_epochs_take_the_place_of_steps_that_were_set_more_widely(tmp_path):
    (tmp_path / "mine.toml").write_text("[stages]\nsteps = 5\n[timeline]\nepochs = 2")
    recipe = load_recipe(tmp_path / "mine.toml", ["epochs=3"], "grpo")
    assert (recipe.timeline.steps, recipe.trajectory.steps, recipe.grpo.steps) == (None, 5, None)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("learning_rat=1", "timeline.learning_rat: there is no such setting"),
        ("factor=3", "1, 2, 4 or 8"),
        ("epochs=nan", "finite"),
        ("epochs", "KEY=VALUE"),
    ],
)
def test_a_bad_setting_is_named(change, cause):
    with pytest.raises(InputError, match=cause):
        load_recipe("small", [change])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(["epochs", "seed", "betas", "lora_targets", ""]), st.text('1-.e[]"a,\n=}{'))
def test_any_setting_is_taken_or_refused_in_words(key, value):
    with suppress(InputError):
        assert load_recipe("small", [f"{key}={value}"]).timeline.epochs > 0


def test_a_blank_model_writes_any_text_and_has_near_vectors_for_near_times(blank):
    omni = load(blank)
    for text in ("<00:07>狗 barks<59:59>", '{"start_sec": 12.5}'):
        assert omni.chat.text(omni.chat.plain(text)) == text
    times = [omni.chat.plain(f"00:0{second}") for second in range(7)]
    vectors = omni.embed(torch.tensor(times))[:, 0]
    distances = (vectors - vectors[0]).norm(dim=1).tolist()
    assert distances == sorted(distances)


@pytest.mark.parametrize("sizes", [{"widht": 8}, {"width": 30}, {"layers": 0}, {"heads": "two"}])
def test_sizes_that_make_no_model_are_refused(sizes, lessons, tmp_path):
    with pytest.raises(InputError, match=r"^[\w' .]+(: \w+)?: (?!value error)\w"):
        make_blank([lessons / "full.jsonl"], tmp_path / "model", sizes)
    assert not list(tmp_path.iterdir())
