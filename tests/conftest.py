import json
import os
import shutil
from pathlib import Path
from typing import Any

import pytest

import longear

EXAMPLES = Path(__file__).parents[1] / "examples"

# Test files run side by side, and idle OpenMP threads would spin on each other's cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# The same weights are converted to several forms, and read by the reference implementations.
os.environ.setdefault("LONGEAR_KEEP_DOWNLOADS", "1")
# A tenth of the default recogniser. Tests of the default itself unset this.
os.environ["LONGEAR_SPEECH_MODEL"] = "openai/whisper-base"
# A tenth of the default reader, and no writer. Tests of what the models write choose their own.
os.environ["LONGEAR_READER"] = "google/flan-t5-small"
os.environ["LONGEAR_WRITER"] = "none"


@pytest.fixture(autouse=True)
def home(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> Path:
    """An empty index for each test. Converted models stay in the user's cache, and are shared."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("LONGEAR_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def talk() -> Path:
    """The repository's example recording."""
    return EXAMPLES / "talk.opus"


@pytest.fixture(scope="session")
def truth() -> dict[str, Any]:
    """Its duration, and the times of its parts, passages, sentences, sounds and music."""
    return json.loads((EXAMPLES / "talk.json").read_text("utf-8"))


@pytest.fixture(scope="session")
def talk_home(talk: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """An index that holds the example, made once with the default models. Do not write to it."""
    folder = tmp_path_factory.mktemp("indexed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LONGEAR_HOME", str(folder))
        recording = longear.open(talk)
        recording.prepare()
        recording.entry.close()
    return folder


@pytest.fixture
def indexed(talk: Path, talk_home: Path, home: Path) -> Path:
    """The example's path, with this test's own index holding a copy of its entry."""
    shutil.copytree(talk_home, home, dirs_exist_ok=True)
    return talk


@pytest.fixture
def recording(indexed: Path) -> "longear.Recording":
    return longear.open(indexed)
