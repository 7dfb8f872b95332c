import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from longear.errors import ModelError
from longear.models import hub, manifest


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setenv("LONGEAR_CACHE", str(tmp_path / "cache"))
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "weights").write_text("one")
    return tmp_path / "model"


def copy(source, target):
    (target / "weights").write_text((source / "weights").read_text())


def fail_midway(source, target):
    (target / "weights").write_text("o")
    raise OSError("No space left on device")


def test_a_model_is_converted_once(model):
    folder = hub.converted(str(model), "copy", [], copy)
    assert hub.converted(str(model), "copy", [], fail_midway) == folder


def test_a_folder_that_changed_is_converted_again(model):
    hub.converted(str(model), "copy", [], copy)
    (model / "weights").write_text("other")
    assert (hub.converted(str(model), "copy", [], copy) / "weights").read_text() == "other"


def test_a_conversion_that_fails_leaves_nothing(model):
    with pytest.raises(ModelError, match="No space left"):
        hub.converted(str(model), "copy", [], fail_midway)
    assert [path for path in hub.cache_folder().iterdir() if path.suffix != ".lock"] == []


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(ModelError, match="neither a folder nor"):
        hub.fetch(str(tmp_path / "gone"), ["*"])


def zeroed(path):
    path.write_bytes(bytes(path.stat().st_size))
    os.utime(path, (1, 1))  # The clock need not have ticked since the conversion.


@pytest.mark.parametrize("file", ["weights", ".manifest.json"])
@pytest.mark.parametrize("damage", [zeroed, os.remove, lambda path: os.truncate(path, 1)])
def test_a_damaged_model_is_converted_again(model, file, damage):
    folder = hub.converted(str(model), "copy", [], copy)
    damage(folder / file)
    assert not manifest.is_intact(folder, None)
    assert (hub.converted(str(model), "copy", [], copy) / "weights").read_text() == "one"
    assert manifest.is_intact(folder, None)


def test_a_copied_cache_is_hashed_once_and_not_converted_again(model, tmp_path, monkeypatch):
    hub.converted(str(model), "copy", [], copy)
    shutil.copytree(hub.cache_folder(), tmp_path / "copied", copy_function=shutil.copy)
    monkeypatch.setenv("LONGEAR_CACHE", str(tmp_path / "copied"))
    hub.converted(str(model), "copy", [], fail_midway)
    monkeypatch.delattr("hashlib.file_digest")
    hub.converted(str(model), "copy", [], fail_midway)


def test_a_new_pinned_revision_is_converted_again_under_the_same_identity(model, monkeypatch):
    hub.converted(str(model), "copy", [], copy)
    before = hub.identity(str(model))
    monkeypatch.setitem(hub._revisions(), str(model), "1" * 40)
    assert hub.identity(str(model)) == before
    with pytest.raises(ModelError, match="No space left"):
        hub.converted(str(model), "copy", [], fail_midway)


def test_two_that_want_a_model_at_once_convert_it_once(model):
    conversions, both = [], threading.Barrier(2)

    def slow(source, target):
        conversions.append(target)
        threading.Event().wait(0.2)
        copy(source, target)

    def load(_):
        both.wait()
        return hub.converted(str(model), "copy", [], slow)

    with ThreadPoolExecutor(2) as pool:
        assert len(set(pool.map(load, range(2)))) == len(conversions) == 1
