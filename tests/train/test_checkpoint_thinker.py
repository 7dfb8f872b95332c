"""`--checkpoint` in the one loop, from Python, the command line and `bench run`."""

import json
import shutil
from dataclasses import replace

import pupils
import pytest
from media import Track, encode, noise
from typer.testing import CliRunner

import longear
from longear.cli import app
from longear.errors import InputError, MissingExtraError
from longear.models.omni.loading import load
from longear.reasoning import NoAnswer, Reasoner, Settings, protocol
from longear.store import Index
from longear.thinkers.checkpoint.shared import checkpoint
from longear.thinkers.factory import thinker_maker
from longear.thinkers.options import ThinkerOptions


def reasoner(folder, settings=None, heard=None, **options) -> Reasoner:
    heard = heard or pupils.heard()
    make = thinker_maker(ThinkerOptions(checkpoint=str(folder), device="cpu", **options))
    return Reasoner(heard, make(heard), settings or Settings())


def cli(*words: object):
    return json.loads(
        CliRunner().invoke(app, [*map(str, words), "--json"], catch_exceptions=False).stdout
    )


@pytest.fixture
def release(tmp_path):
    for folder in ("task", "audio"):
        (tmp_path / "set" / folder).mkdir(parents=True)
    encode(tmp_path / "set/audio/beep.wav", Track(pupils.SAMPLES, "pcm_f32le"))
    messages = [protocol.opening(pupils.TASK, pupils.WHOLE)]
    rows = [
        {"messages": [*messages, {"role": "assistant", "content": protocol.write_span(span)}]}
        for span in (pupils.RIGHT, pupils.WRONG)
    ]
    lines = (json.dumps(row | {"audios": ["beep"]}) + "\n" for row in rows)
    (tmp_path / "set/task/bench-EN-TAG.jsonl").write_text("".join(lines))
    return tmp_path / "set"


def benched(release, folder, *flags):
    printed = cli("bench", "run", release, "--checkpoint", folder, "--out", release / "run", *flags)
    (line,) = printed["tasks"]["tag"]["All"].values()
    return {column: cell["value"] for column, cell in line.items()}


def test_the_first_turn_draws_the_timeline_and_crops_and_the_second_answers():
    found = reasoner(pupils.taught()).find(pupils.TASK.query)
    (trajectory,) = found.trace
    assert trajectory.timeline == pupils.TIMELINE
    assert [crop.span for crop in trajectory.crops] in [[crop] for crop in pupils.CROPS]
    assert found[0].span in (pupils.RIGHT, pupils.WRONG)
    assert protocol.well_formed([step.move.written for step in trajectory.steps], pupils.TASK)


def test_the_timeline_can_be_asked_for_alone():
    assert reasoner(pupils.taught()).timeline() == list(pupils.TIMELINE)


def test_the_recording_is_encoded_and_read_once_for_all_rounds_and_queries():
    thinking = reasoner(pupils.taught())
    thinker = checkpoint(str(pupils.taught()), "cpu").omni.thinker
    heard, read = [], []
    with (
        thinker.get_encoder("audio").register_forward_pre_hook(
            lambda _, x: heard.append(x[0].shape[1])
        ),
        thinker.get_input_embeddings().register_forward_pre_hook(
            lambda _, x: read.extend(x[0].ravel())
        ),
    ):
        traces = [thinking.find(pupils.TASK.query).trace[0] for _ in range(3)]
    seconds = [trajectory.crops[0].span.duration for trajectory in traces]
    assert heard == [800, *(100 * crop for crop in seconds)]
    assert read.count(thinker.config.audio_token_id) == 13 * (8 / 2 + sum(seconds))


@pytest.mark.parametrize("off", ["timeline", "cropping"])
def test_what_is_switched_off_is_not_used(off):
    settings = Settings(**{off: False})
    (trajectory,) = reasoner(pupils.taught(), settings).find(pupils.TASK.query).trace
    assert bool(trajectory.timeline) == (off != "timeline")
    assert not (off == "cropping" and trajectory.crops)
    assert protocol.well_formed([s.move.written for s in trajectory.steps], pupils.TASK, settings)


def test_sampled_runs_differ_and_each_repeats_itself():
    def answers() -> list:
        runs = (reasoner(pupils.taught(), sample=sample) for sample in range(1, 7))
        return [run.find(pupils.TASK.query).trace[0].to_json() for run in runs]

    first = answers()
    assert first == answers() and len(set(map(str, first))) > 1


def test_crops_that_outgrow_the_context_end_in_a_clear_error(tmp_path):
    folder = shutil.copytree(pupils.taught(), tmp_path / "cramped")
    config = json.loads((folder / "config.json").read_text())
    config["text_config"]["max_position_embeddings"] = 140
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(NoAnswer, match="outgrown the model's context"):
        reasoner(folder).find(pupils.TASK.query)


def test_a_recording_too_long_is_refused_before_indexing_and_before_the_weights(tmp_path):
    folder = shutil.copytree(pupils.untaught(), tmp_path / "weightless")
    (folder / "model.safetensors").unlink()
    path = encode(tmp_path / "long.wav", Track(noise(70), "pcm_s16le"))
    with pytest.raises(InputError, match=r"lasts 01:10, .* hold 00:59 at factor 1"):
        longear.open(path, checkpoint=folder, downsample=1)
    assert Index().entry(path).settings("transcript") is None
    assert reasoner(folder, heard=pupils.heard(noise(70)))


@pytest.mark.parametrize("options", [{"downsample": 3}, {"llm": "URL"}, {"baseline": "bm25"}])
def test_options_that_do_not_go_with_a_checkpoint_are_refused(options):
    with pytest.raises(InputError, match="--checkpoint"):
        replace(ThinkerOptions(checkpoint="any"), **options)


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setattr("longear.errors.find_spec", lambda module: module != "torch")
    with pytest.raises(MissingExtraError, match=r"--checkpoint needs torch.*\[train\]"):
        reasoner("any")


def test_the_command_line_finds_with_a_checkpoint(release):
    path = release / "audio/beep.wav"
    printed = cli("find", path, pupils.TASK.query, "--checkpoint", pupils.taught(), "--trace")
    assert printed["result"][0]["start"] in (pupils.RIGHT.start, pupils.WRONG.start)
    assert "<tool_call>" in printed["trace"][0]["steps"][0]["written"]


def test_bench_scores_a_checkpoint_and_its_form_without_indexing(release, home):
    figures = benched(release, pupils.taught())
    assert (figures["mIoU"], figures["well formed"]) == (50, 100)
    assert not list(home.iterdir())
    answers = (release / "run/answers/tag.jsonl").read_text().splitlines()
    assert [json.loads(line)["well_formed"] for line in answers] == [True, True]


def test_an_untrained_checkpoint_is_well_formed_unless_it_is_left_unconstrained(release):
    figures = benched(release, pupils.untaught(), "--steps", 1)
    assert (figures["well formed"], figures["unanswered"]) == (100, 0)
    figures = benched(release, pupils.untaught(), "--unconstrained", "--fresh", "--steps", 1)
    assert (figures["mIoU"], figures["well formed"], figures["unanswered"]) == (0, 0, 100)


@pytest.mark.parametrize(
    ("task", "tool"), [("TAG", "裁剪音频"), ("DAC", "裁剪音频片段进行细节观察")]
)
def test_bench_sends_a_row_s_own_prompt_with_the_released_tool(release, tmp_path, task, tool):
    folder = shutil.copytree(pupils.untaught(), tmp_path / "released")
    (folder / "args.json").write_text(json.dumps({"system": "你是助手。"}))
    asked = {"role": "user", "content": "<audio>请听，然后回答。"}
    row = {"messages": [asked, {"role": "assistant", "content": "[00:01 - 00:02]"}]}
    (release / f"task/bench-CN-{task}.jsonl").write_text(json.dumps(row | {"audios": ["beep"]}))
    flags = ("--only", "CN", "--steps", 1, "--out", tmp_path / "run")
    cli("bench", "run", release, "--checkpoint", folder, *flags)
    shared = checkpoint(str(folder), None)
    read = shared.chat.text(shared.current.conversation.example.ids)
    assert f'"description": "{tool}"' in read and "system\n你是助手。" in read
    assert "<|audio_end|>请听，然后回答。<|im_end|>" in read


def test_a_checkpoint_is_offered_the_tools_that_it_was_saved_with(tmp_path):
    omni = load(pupils.untaught())
    omni.chat.tools = [{"name": "my own crop"}]
    omni.save(tmp_path)
    reasoner(tmp_path, Settings(1)).find("a beep")
    shared = checkpoint(str(tmp_path), "cpu")
    assert "my own crop" in shared.chat.text(shared.current.conversation.example.ids)
