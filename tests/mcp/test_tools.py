import re
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from longear import LongearError, audio
from longear.library import indexing
from longear.mcp import pages, waiting
from longear.mcp.tools import Tools
from longear.span import Span


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.sampled_from(["a", "蜂", "🐝", "x\n"]), st.integers(1, 9000))))
def test_pages_are_bounded_and_give_every_line_once(texts):
    lines = [pages.line(Span(0, 1), text * times) for text, times in texts]
    read, offset = [], 0
    while offset is not None:
        page = pages.page(lines, offset, "")
        assert len(page.encode()) < pages.PAGE + 100
        more = re.search(r"\nThere is more.*offset=(\d+)\.$", page)
        read += page[: more.start() if more else None].splitlines()
        offset = int(more[1]) if more else None
    assert read == lines


def test_a_bad_server_address_is_refused_at_the_start(tmp_path):
    with pytest.raises(LongearError, match="--llm"):
        Tools(tmp_path, llm="nonsense")


def test_a_long_span_is_captioned_a_stretch_at_a_time(indexed, monkeypatch):
    monkeypatch.setattr("longear.mcp.tools.LONGEST_ZOOM", 60)
    *captions, last = Tools(indexed).timeline(None, 30, None, 0, lambda *_: None).splitlines()
    assert captions[0].startswith("00:30.0-") and "-01:30.0 " in captions[-1]
    assert last.endswith('start="01:30.0".')


def test_long_indexing_goes_on_between_calls(talk, tmp_path, monkeypatch):
    audio.Source(talk).write_clip(Span(44, 52), tmp_path / "new.wav")
    go_on, index, runs = threading.Event(), indexing.index, []

    def held_up(*arguments, **named):
        runs.append(go_on.wait(240))
        return index(*arguments, **named)

    monkeypatch.setattr(indexing, "index", held_up)
    tools = Tools(tmp_path, speech_model="openai/whisper-tiny")
    monkeypatch.setattr(waiting, "PATIENCE", 0)
    for _ in range(2):
        with pytest.raises(waiting.StillIndexing, match="same call again"):
            tools.find("failing batteries", None, 0, lambda *_: None)
    monkeypatch.setattr(waiting, "PATIENCE", 240)
    go_on.set()
    assert "batteries" in tools.find("failing batteries", None, 0, lambda *_: None)
    assert runs == [True]
