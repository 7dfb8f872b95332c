"""`longear mcp` as a process, through the SDK's own client."""

import base64
import os
import re
import shutil
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from processes import PATIENCE, refused, run

from longear import audio
from longear.span import Span, parse_span

ODD_NAME = os.fsdecode(b"two\nlines \xff.opus")


class Assistant:
    def __init__(self, portal, client):
        self.portal, self.client, self.progress = portal, client, []

    def call(self, tool, **arguments):
        async def told(*report):
            self.progress.append(report)

        return self.portal.call(self.client.call_tool, tool, arguments, PATIENCE, told)

    def read(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert not result.is_error, result.content
        return result.content[-1].text.splitlines()

    def error(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def connected(path, home, *options):
    arguments = ["-m", "longear", "mcp", str(path), *options]
    env = os.environ | {"LONGEAR_HOME": str(home), "LONGEAR_READER": "google/flan-t5-small"}
    faults = []

    async def handle(message):  # The client passes on any line of stdout that is not protocol.
        if isinstance(message, Exception):
            faults.append(message)

    server = StdioServerParameters(command=sys.executable, args=arguments, env=env)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, message_handler=handle)) as client,
    ):
        yield Assistant(portal, client)
    assert not faults


@pytest.fixture(scope="module")
def folder(talk, tmp_path_factory):
    root = tmp_path_factory.mktemp("mcp")
    (root / "shown/season").mkdir(parents=True)
    for name in ("secret.opus", "shown/season/talk.opus", f"shown/{ODD_NAME}"):
        shutil.copy(talk, root / name)
    (root / "shown/link.opus").symlink_to(root / "secret.opus")
    (root / "shown/up").symlink_to(root)
    (root / "shown/broken.mp3").write_text("not audio")
    return root / "shown"


@pytest.fixture(scope="module")
def assistant(folder, talk_home):
    with connected(folder, shutil.copytree(talk_home, folder.parent / "home")) as assistant:
        yield assistant


TALK = {"recording": "season/talk.opus"}


def span_in(line):
    return parse_span(re.search(r"[\d:.]+-[\d:.]+", line)[0])


def test_every_tool_is_described_and_read_only(assistant):
    tools = assistant.portal.call(assistant.client.list_tools).tools
    names = ["list_recordings", "timeline", "summary", "find", "ask", "transcript", "crop_audio"]
    assert [tool.name for tool in tools] == names
    assert all(tool.description and tool.annotations.read_only_hint for tool in tools)
    assert all(name in assistant.client.instructions for name in set(names) - {"ask"})


def test_each_step_from_the_library_to_the_audio_takes_what_the_last_gave(
    assistant, talk, tmp_path
):
    (listed,) = assistant.read("list_recordings", containing="SEASON")
    assert listed == "season/talk.opus  03:13"

    overview = assistant.read("timeline", **TALK)
    assert overview[0] == "Length: 03:13.3" and "Speaker 2" in overview[1]
    start, end = next(line for line in overview if "honey" in line).split()[0].split("-")
    passages = assistant.read("timeline", start=start, end=end, **TALK)
    assert len(passages) > 1 and span_in(passages[0]).start == span_in(f"{start}-{end}").start

    start, end = next(line for line in passages if span_in(line).covers(95)).split()[0].split("-")
    said = span_in(
        next(s for s in assistant.read("transcript", start=start, end=end, **TALK) if "jars" in s)
    )
    clip, text = assistant.call("crop_audio", start=said.start, end=said.end, **TALK).content
    assert clip.mime_type == "audio/mpeg" and "jars of honey" in text.text
    (tmp_path / "clip.mp3").write_bytes(base64.b64decode(clip.data))
    sent, heard = audio.read(tmp_path / "clip.mp3"), audio.Source(talk).crop(said)
    assert np.corrcoef(sent[: len(heard)], heard)[0, 1] > 0.99


def test_the_longest_crop_fits_in_a_result_of_one_megabyte(assistant):
    result = assistant.call("crop_audio", start=0, end=60, **TALK)
    assert not result.is_error and len(result.model_dump_json()) < 1_000_000


def test_find_searches_one_recording_or_all_and_says_what_it_left_out(assistant):
    query = "where she explains why the launch slipped"
    best = assistant.read("find", query=query, **TALK)[0]
    assert span_in(best).iou(Span(44, 58)) > 0.5 and "Speaker 2: " in best
    everywhere = assistant.read("find", query=query)
    assert everywhere[0].startswith("season/talk.opus  ") and "batteries" in everywhere[0]
    assert everywhere[-1].startswith("Not searched: 1 ")
    assert assistant.read("find", query="glass breaking", **TALK) == ["Not found."]


def test_ask_chooses_and_cites(assistant):
    options = ["a strike", "the batteries failed"]
    answer = assistant.read("ask", question="Why was the launch late?", options=options, **TALK)
    assert answer[0].startswith("Option B.") and span_in(answer[-1]).overlap(Span(44, 58))


def test_word_times_and_an_end_past_the_recording(assistant):
    (line,) = assistant.read("transcript", start="0:45", end=46, word_times=True, **TALK)
    assert re.search(r"<00:4[56]\.\d\d> batteries", line)
    assert assistant.read("crop_audio", start=190, end=230, **TALK)[0].endswith("03:10.0-03:13.3.")


def test_a_name_that_is_not_text_can_be_listed_and_used(assistant):
    (listed,) = assistant.read("list_recordings", containing="lines")
    assert assistant.read("timeline", recording=listed.split("  ")[0])[0] == "Length: 03:13.3"


def test_nothing_outside_the_path_is_listed_or_reached(assistant, folder):
    assert not re.search("secret|link", "".join(assistant.read("list_recordings")))
    secret = str(folder.parent / "secret.opus")
    for name in ("../secret.opus", secret, "link.opus", "up/secret.opus", "season/../..", "\0"):
        for tool in ("transcript", "crop_audio"):
            assert "no recording is called" in assistant.error(tool, recording=name, start=0, end=9)

    swapped = shutil.copy(secret, folder / "swapped.opus")
    assert assistant.read("transcript", recording="swapped.opus", end=20)
    swapped.unlink()
    swapped.symlink_to(secret)
    assert "no recording is called" in assistant.error("transcript", recording="swapped.opus")


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("timeline", {}, "name one from list_recordings"),
        ("timeline", {"recording": "broken.mp3"}, "not audio or video"),
        ("transcript", TALK | {"start": "noon" * 10_000}, "is not a time"),
        ("transcript", TALK | {"start": "9:00"}, "ends at 03:13.3"),
        ("transcript", TALK | {"start": -1}, "no span"),
        ("transcript", TALK | {"start": 9, "end": 5}, "no span"),
        ("transcript", TALK | {"offset": 10**9}, "past the last"),
        ("crop_audio", TALK | {"start": 5, "end": 5}, "no span"),
        ("crop_audio", TALK | {"start": 0, "end": 1e300}, "60 s at most"),
        ("find", {"query": " "}, "the query is empty"),
        ("find", {"query": "x" * 10**6}, "shorten it"),
        ("ask", TALK | {"question": "?", "options": ["a"] * 99}, "too many"),
    ],
)
def test_a_bad_call_gets_a_short_error_that_names_the_fix(assistant, tool, arguments, cause):
    error = assistant.error(tool, **arguments)
    assert cause in error and "; " in error and len(error) < 400


def test_one_new_file_is_indexed_on_first_use_with_progress(talk, tmp_path, home):
    audio.Source(talk).write_clip(Span(44, 52), tmp_path / "new.wav")
    shutil.copy(talk, tmp_path / "beside.opus")
    with connected(tmp_path / "new.wav", home, "--speech-model", "openai/whisper-tiny") as one:
        assert one.read("list_recordings") == ["new.wav  not indexed"]
        assert "batteries" in one.read("transcript")[0]
        done = [report[0] for report in one.progress]
        assert done and done == sorted(set(done))
        assert one.read("list_recordings") == ["new.wav  00:08"]


def test_a_path_that_is_not_there_gives_one_line(tmp_path):
    assert "no such file or folder" in refused(run("mcp", tmp_path / "absent"))
