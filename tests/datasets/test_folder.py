import json
import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path, PurePath
from unittest.mock import create_autospec

import pytest
from annotations import CHINESE, ENGLISH, busy, scripted, set_of, wordless
from hypothesis import given, settings
from hypothesis import strategies as st

from longear.bench.items import recording_name
from longear.bench.prompts import unwrapped
from longear.bench.sets import read_release
from longear.data.folder import SetFolder, name_for
from longear.data.records import Label, by_rule
from longear.data.splits import DEFAULT_SHARES, deal, leaks, parse_shares
from longear.errors import InputError, StoreError
from longear.reasoning.replies import captions_in, spans_in
from longear.span import Span

SEEDED = settings(derandomize=True, deadline=None, database=None)


def label(task, start, end, text, language="EN"):
    return Label(start, end, "a", task, text, language, by_rule(0))


def test_an_annotation_is_stored_whole_and_in_the_papers_shape(tmp_path):
    annotation = busy()
    folder = set_of(tmp_path, annotation)
    assert folder.annotation("talk") == annotation
    stored = json.loads((tmp_path / "annotations/talk.json").read_bytes())
    assert stored["speech"][7].keys() >= {"timestamp", "speaker_attr", "transcription"}
    assert stored["speech"][7]["timestamp"] == "1:10-1:15"
    assert stored["environment"][0]["description"] == "rain falling"


def test_a_judged_label_outlives_later_runs_and_displaces_its_rivals(tmp_path):
    folder = set_of(tmp_path, wordless("a"))
    judged = [label("TAG", 1, 2, "a bark"), label("DAC", 0, 20, "talk"), label("TAC", 3, 9, "old")]
    folder.save_labels("a", [*judged, label("TAG", 7, 8, "never judged")])
    for one in judged:
        folder.keep(one)
    rivals = [label("TAG", 5, 6, "a bark"), label("DAC", 10, 30, "x"), label("TAC", 3, 9, "new")]
    fresh = [label("TAG", 5, 6, "a bell"), label("DAC", 30, 60, "y")]
    folder.save_labels("a", rivals + fresh)
    assert set(folder.labels()) == {*judged, *fresh}


def test_a_labels_id_follows_its_content_alone():
    one = label("TAG", 1, 2, "a bark")
    assert replace(one, provenance=by_rule(7)).id == one.id
    changes = ({"end": 2.01}, {"text": "a bell"}, {"recording": "b"}, {"task": "TAC"})
    assert len({one.id, *(replace(one, **change).id for change in changes)}) == 5


@pytest.mark.parametrize("language", ["EN", "CN"])
def test_the_bench_reads_back_what_is_published(tmp_path, language):
    folder = set_of(tmp_path, wordless("a", language, 3700.6))
    query = {"EN": "the second bark", "CN": "第二次出现的狗叫声"}[language]
    labels = [("TAG", 3650.7, 3700.6, query), ("TAC", 0, 3700.6, "all"), ("DAC", 10.2, 3700.6, "x")]
    folder.save_labels("a", [label(*parts, language) for parts in labels])
    folder.publish()
    release = read_release(tmp_path, split="train")
    tag, dac, tac = release.items
    assert not release.notes
    assert (unwrapped(tag.prompt.removeprefix("<audio>")), tag.label) == (query, "[60:50 - 61:40]")
    assert tag.span == Span(3650.7, 3700.6)
    assert captions_in(dac.label) == [(Span(10, 3700), "x")]
    assert spans_in(tac.prompt) == [Span(0, 3700)]
    with pytest.raises(InputError, match="no split 'test'; it has train"):
        read_release(tmp_path, split="test")


def test_adding_recordings_moves_none_between_splits(tmp_path):
    folder = set_of(tmp_path, wordless("a"), wordless("b"))
    splits = folder.splits()
    assert set(splits.values()) == {"train", "test"}
    for batch in range(4):
        set_of(tmp_path, *(wordless(f"r{batch}-{n}") for n in range(7)))
        before, splits = splits, folder.splits(seed=batch)
        assert splits.items() >= before.items()
    assert Counter(splits.values()) == {"train": 24, "dev": 3, "test": 3}


def test_another_version_of_a_recording_joins_its_split(tmp_path):
    first, cut = scripted(name="first"), scripted(ENGLISH[4:], name="cut")
    assert set(set_of(tmp_path, first, cut).splits().values()) == {"train"}
    assert leaks([first, cut], {"first": "train", "cut": "test"}) == ["first", "cut"]
    assert leaks([first, cut], {"first": "train", "cut": "train"}) == []


@pytest.mark.parametrize("seed", range(6))
def test_an_excerpt_that_is_heard_otherwise_stays_with_its_recording(seed):
    more = [" ".join(reversed(line.split())) for line in ENGLISH] + list(CHINESE)
    whole, words = scripted([*ENGLISH, *more], "whole"), " ".join(ENGLISH[:13]).split()
    excerpt = scripted([" ".join(words[n : n + 7]) for n in range(0, len(words), 7)], "excerpt")
    splits = deal([whole, excerpt, wordless("other")], {}, DEFAULT_SHARES, seed)
    assert splits["whole"] == splits["excerpt"] != splits["other"]
    assert leaks([whole, excerpt], {"whole": "train", "excerpt": "test"}) == ["whole", "excerpt"]


@pytest.mark.parametrize("seed", range(6))
def test_each_language_is_tested_and_a_silent_recording_fills_no_split(seed):
    heard = [wordless(f"{language}{n}", language) for language in ("EN", "CN") for n in range(4)]
    silent = replace(wordless("silent"), sound=())
    splits = deal([*heard, silent], {}, DEFAULT_SHARES, seed)
    assert {name[:2] for name, split in splits.items() if split == "test"} == {"EN", "CN"}
    splits = deal([*heard[:2], silent], {}, DEFAULT_SHARES, seed)
    assert {splits["EN0"], splits["EN1"]} == {"train", "test"} and splits["silent"] == "train"


@pytest.mark.parametrize("edit", [{"splits": {"a": "../out"}}, {"shares": {"train": -1}}])
def test_a_split_that_is_no_folders_name_or_share_is_refused(tmp_path, edit):
    folder = set_of(tmp_path, wordless("a"))
    (tmp_path / "set.json").write_text(json.dumps({"format": 1} | edit))
    with pytest.raises(InputError, match=r"set\.json: s"):
        folder.splits()


def test_two_writers_agree_on_every_split(tmp_path):
    SetFolder.create(tmp_path)

    def add(number):
        return set_of(tmp_path, wordless(f"r{number}")).splits(seed=number)

    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(add, range(12)))
    final = SetFolder(tmp_path).splits()
    assert len(final) == 12 and all(final.items() >= splits.items() for splits in seen)


def test_a_set_that_cannot_be_locked_is_still_read(tmp_path):
    folder = set_of(tmp_path, wordless("a"))
    splits = folder.splits()
    (tmp_path / ".lock").unlink(missing_ok=True)
    (tmp_path / ".lock").mkdir()  # Permissions would not stop root.
    assert folder.splits() == splits
    with pytest.raises(StoreError, match="cannot write"):
        folder.publish()


def test_the_audio_folder_is_not_listed_again_for_each_recording(tmp_path, monkeypatch):
    folder, names = SetFolder.create(tmp_path), [f"r{number}" for number in range(20)]
    (tmp_path / "audio").mkdir()
    paths = [tmp_path / f"audio/{name}.{('wav', 'mp3')[n % 2]}" for n, name in enumerate(names)]
    for path in paths:
        path.touch()
    monkeypatch.setattr(Path, "glob", listing := create_autospec(Path.glob, side_effect=Path.glob))
    assert list(map(folder.audio, names)) == paths and listing.call_count == 2


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    folder = set_of(tmp_path, wordless("a"))

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StoreError, match="No space left"):
        folder.save_annotation(wordless("a", duration=99))
    assert folder.annotation("a").duration == 60
    assert [path.name for path in (tmp_path / "annotations").iterdir()] == ["a.json"]


@pytest.mark.parametrize("duration", ["NaN", "Infinity", "0", "1e12", "null"])
def test_an_impossible_duration_is_refused_by_name(tmp_path, duration):
    folder, path = set_of(tmp_path, wordless("a")), tmp_path / "annotations/a.json"
    path.write_text(path.read_text().replace("60.0", duration))
    with pytest.raises(InputError, match=r"a\.json: .*duration"):
        folder.annotation("a")


def test_a_newer_set_and_a_folder_of_other_things_are_refused_unharmed(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(InputError, match="neither a set nor empty"):
        SetFolder.create(tmp_path)
    (tmp_path / "set.json").write_text(newer := '{"format": 2, "splits": 5}')
    with pytest.raises(StoreError, match="upgrade longear"):
        SetFolder.create(tmp_path)
    assert (tmp_path / "set.json").read_text() == newer


@SEEDED
@given(st.text())
def test_any_file_name_gives_an_id_that_the_bench_keeps(stem):
    name = name_for(PurePath(f"{stem}.mp3"), "ab" * 32)
    assert recording_name(name) == recording_name(f"audio/{name}.mp3") == name
    assert len(name.encode()) < 240 and name.endswith("-ababababab")


@SEEDED
@given(st.text("ab=,.019 -e"))
def test_shares_add_up_to_one_or_are_refused(text):
    try:
        shares = parse_shares(text)
    except InputError:
        return
    assert sum(shares.values()) == pytest.approx(1) and min(shares.values()) > 0
