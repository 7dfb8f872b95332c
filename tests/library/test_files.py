"""A library follows its folder: files come, move, change and go. And it can forget them."""

import shutil

import pytest
from media import Track, encode, noise

import longear
from longear.errors import InputError, StoreError
from longear.indexing.pipeline import alone
from longear.jobs import no_progress


def states(library):
    return {listing.path.name: listing.state for listing in library.recordings()}


def files(hits):
    return sorted({hit.file.name for hit in hits})


def on_disk(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).lower()


def test_a_new_file_is_reported_and_only_indexed_when_that_is_asked_for(folder, library):
    encode(folder / "new.wav", Track(noise(0.5)))
    (folder / "broken.mp3").write_text("not audio")
    assert [each.path.name for each in library.find("Okonkwo").skipped] == ["broken.mp3", "new.wav"]
    assert [each.path.name for each in library.find("Okonkwo", index=True).skipped] == [
        "broken.mp3"
    ]


def test_a_library_with_nothing_indexed_is_indexed_on_first_use(tmp_path):
    encode(tmp_path / "new.wav", Track(noise(0.5)))
    library = longear.Library(tmp_path)
    assert len(library.find("hello", index=False).skipped) == 1
    assert library.find("hello").skipped == []


def test_a_moved_file_is_found_at_its_new_place_without_listening(folder, library):
    library.find("Okonkwo")
    (folder / "council.wav").rename(folder / "season" / "moved.wav")
    hits = library.find("Okonkwo")
    assert (files(hits), hits.skipped) == (["kitchen.wav", "moved.wav"], [])
    assert "council.wav" not in states(longear.Library())


def test_copies_are_listed_apart_and_found_once(folder, library):
    shutil.copy(folder / "council.wav", folder / "council2.wav")
    assert states(library)["council2.wav"] == "indexed"
    assert len(library.find("Okonkwo")) == 3


def test_a_deleted_or_changed_file_is_reported_and_never_given_as_a_match(folder, library):
    library.find("Okonkwo")
    (folder / "council.wav").unlink()
    encode(folder / "season/kitchen.wav", Track(noise(3)))
    hits = library.find('"Okonkwo"')
    assert hits == []
    assert [listing.state for listing in hits.skipped] == ["missing", "changed"]


def test_a_file_that_was_renamed_moved_and_deleted_is_missing_once(folder, library):
    path = folder / "council.wav"
    for name in ("renamed.wav", "season/moved.wav"):
        path = path.rename(folder / name)
        library.recordings()
    path.unlink()
    assert [each.path for each in library.recordings() if each.state == "missing"] == [path]
    library.forget(path)
    assert set(states(library).values()) == {"indexed"}


def test_a_folder_that_was_renamed_is_reported(folder, library):
    folder.rename(folder.with_name("renamed"))
    with pytest.raises(InputError, match="moved or deleted"):
        library.recordings()


def test_a_recording_made_with_other_options_is_outdated_and_still_searched(folder):
    library = longear.Library(folder, language="fr")
    assert set(states(library).values()) == {"outdated"}
    hits = library.find("Okonkwo")
    assert len(hits) == 3 and "Okonkwo" in library.stored(hits[0].file).speech[3].text
    assert set(states(library).values()) == {"outdated"}


def test_only_the_librarys_own_files_are_opened(folder, tmp_path):
    outside = (folder / "council.wav").rename(tmp_path / "outside.wav")
    (folder / "link.wav").symlink_to(outside)
    (folder / "notes.txt").write_text("private")
    confined = longear.Library(folder, confined=True)
    for path in (outside, "../outside.wav", "link.wav", "notes.txt", "season", "\0", "x" * 5000):
        with pytest.raises(InputError, match="not one of the library's"):
            confined.open(path)
    with pytest.raises(InputError, match="not one of the library's"):
        confined.forget(outside)
    assert files(confined.find("Okonkwo")) == ["kitchen.wav"]
    assert files(longear.Library(folder).find("Okonkwo")) == ["kitchen.wav", "link.wav"]


def test_forgetting_leaves_no_word_on_the_disk_and_keeps_the_audio(folder, library, home):
    library.find("Okonkwo")
    (home / "replies").mkdir()
    (home / "replies" / "reply.json").write_text("a model's reply about the pillars")
    audio = (folder / "council.wav").read_bytes()
    assert b"pillar" in on_disk(home)
    library.forget(folder / "council.wav")
    assert b"pillar" not in on_disk(home) and b"council" not in on_disk(home)
    assert (folder / "council.wav").read_bytes() == audio
    assert states(library)["council.wav"] == "new"
    assert files(library.find("Okonkwo")) == ["kitchen.wav"]


def test_corrections_are_only_forgotten_when_that_is_asked_for(folder, library, home):
    recording = library.open("council.wav")
    recording.correct_text(1, "Good morning, Zebedee.")
    assert library.forget(folder).corrections_kept == 1
    assert b"pillar" not in on_disk(home) and b"zebedee" in on_disk(home)
    with pytest.raises(StoreError, match="has not been indexed"):
        recording.find("the bridge")
    assert len(library.open("council.wav").corrections) == 1
    library.forget(folder, corrections=True)
    assert b"zebedee" not in on_disk(home)


def test_forgetting_a_file_takes_its_earlier_versions_too(folder, library, home):
    encode(folder / "council.wav", Track(noise(3)))
    library.open("council.wav")
    moved = (folder / "council.wav").rename(folder / "moved.wav")
    library.forget(moved)
    assert b"pillar" not in on_disk(home)


def test_a_folder_that_is_gone_can_be_forgotten(folder, library, home):
    shutil.rmtree(folder / "season")
    assert [file.name for file in library.forget(folder / "season").files] == ["kitchen.wav"]
    assert b"knead" not in on_disk(home) and "kitchen.wav" not in states(library)


def test_forgetting_an_old_place_spares_the_recording_that_moved(folder, library):
    (folder / "council.wav").rename(folder / "moved.wav")
    assert "council.wav" not in states(library)
    library.forget(folder / "council.wav")
    assert states(library)["moved.wav"] == "indexed"


def test_one_unknown_path_forgets_nothing(folder, library):
    with pytest.raises(InputError, match="holds nothing of"):
        library.forget(folder / "council.wav", folder / "mistyped.wav")
    assert states(library)["council.wav"] == "indexed"


def test_a_recording_that_is_being_indexed_is_not_forgotten(folder, library):
    entry = library.open("council.wav").entry
    with alone(entry, no_progress), pytest.raises(InputError, match="being indexed"):
        library.forget(folder)
    assert set(states(library).values()) == {"indexed"}


def test_indexing_everything_known_does_not_bring_a_forgotten_recording_back(folder, library):
    library.open("council.wav").name_speakers({1: "Ada"})
    library.forget(folder)
    assert list(longear.Library().index()) == []
    assert states(longear.Library()) == {"council.wav": "new"}
