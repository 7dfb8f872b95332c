"""Names, and files that are not recordings."""

import os
import socket
import struct
from pathlib import Path

import pytest
from media import Track, beeping, beeps, cut, encode
from pytest import approx

from longear import audio
from longear.errors import AudioError

MARKED = beeping(2, at=1)


@pytest.mark.parametrize("name", ["采访 1.wav", "take:1.wav", "pipe:0", "-%d.wav", "no suffix"])
def test_any_name_is_a_local_file(tmp_path, monkeypatch, name):
    encode(tmp_path / name, Track(MARKED), format="wav")
    monkeypatch.chdir(tmp_path)
    assert beeps(audio.read(name)) == [1]


def test_broken_cover_art_and_tags_do_no_harm(tmp_path):
    path = encode(
        tmp_path / "cover.mp3", Track(beeping(2, 1, 32_000), "mp3", 32_000), id3v2_version="0"
    )
    frames = {b"APIC": b"\0image/png\0\3\0\xff\xd8 no picture", b"TIT2": b"\3\xff\xfe\xfd"}
    tag = b"".join(name + struct.pack(">IH", len(data), 0) + data for name, data in frames.items())
    path.write_bytes(b"ID3\3\0\0" + struct.pack(">I", len(tag)) + tag + path.read_bytes())
    assert beeps(audio.read(path)) == [approx(1, abs=0.02)]


def test_a_tag_that_is_not_utf_8_becomes_valid_text(tmp_path):
    path = encode(tmp_path / "a.mka", Track(MARKED, language="XYZ"), write_crc32="0")
    path.write_bytes(path.read_bytes().replace(b"XYZ", "frç".encode("cp1252")))
    assert audio.Source(path).tracks[0].language == "frç"


def written(path: Path, data: bytes) -> Path:
    path.write_bytes(data)
    return path


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda folder: folder / "absent.mp3", "no such file"),
        (lambda folder: folder, "a folder"),
        (lambda folder: written(folder / "zero.wav", b""), "is empty"),
        (lambda folder: written(folder / "notes.mp3", b"words\n" * 999), "not audio or video"),
        (lambda folder: encode(folder / "none.wav", Track(MARKED[:0])), "holds no audio"),
        (lambda folder: encode(folder / "mute.mp4", video=2), "no audio track"),
        (lambda folder: cut(encode(folder / "cut.m4a", Track(MARKED, "aac")), 0.6), "too damaged"),
    ],
)
def test_a_bad_file_gives_one_line_with_its_name_and_the_cause(tmp_path, make, cause):
    path = make(tmp_path)
    with pytest.raises(AudioError, match=cause) as caught:
        audio.read(path)
    assert str(path) in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_instead_of_waited_on(tmp_path):
    os.mkfifo(tmp_path / "pipe.wav")
    with pytest.raises(AudioError, match="a pipe or device"):
        audio.read(tmp_path / "pipe.wav")


def test_neither_an_address_nor_a_playlist_reaches_the_network(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{url}\n#EXT-X-ENDLIST\n"
        for path in (url, written(tmp_path / "list.m3u8", playlist.encode())):
            with pytest.raises(AudioError):
                audio.read(path)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_list_of_local_files_is_not_a_recording(tmp_path):
    encode(tmp_path / "a.wav", Track(MARKED))
    with pytest.raises(AudioError, match="a playlist"):
        audio.read(written(tmp_path / "list.mp3", b"ffconcat version 1.0\nfile a.wav\n"))


def test_a_live_playlist_is_refused_instead_of_waited_on(tmp_path):
    playlist = b"#EXTM3U\n#EXT-X-TARGETDURATION:10\n#EXTINF:10,\nabsent.ts\n"
    with pytest.raises(AudioError, match="a playlist"):
        audio.read(written(tmp_path / "live.m3u8", playlist))


def test_a_folder_gives_its_media_in_order_without_hidden_files(tmp_path):
    for name in ("b.MP3", "a/c.wav", "notes.txt", "._b.mp3", ".trash/d.wav"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list(audio.media_files(tmp_path)) == [tmp_path / "a/c.wav", tmp_path / "b.MP3"]


def test_a_recording_is_found_whatever_its_suffix(tmp_path):
    encode(tmp_path / "memo.new", Track(MARKED, "aac"), format="mp4")
    encode(tmp_path / "take 1", Track(MARKED), format="wav")
    encode(tmp_path / "unfinished.wav.part", Track(MARKED), format="wav")
    written(tmp_path / "photo.hif", b"\0\0\0\x18ftypheic")
    written(tmp_path / "LICENSE", b"Permission is granted")
    assert [path.name for path in audio.media_files(tmp_path)] == ["memo.new", "take 1"]


def test_linked_folders_are_read_once_and_never_upwards(tmp_path):
    for name in ("talks/z/a.wav", "elsewhere/b.wav", "private/c.wav"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    talks = tmp_path / "talks"
    links = {"alias": "z", "more": "../elsewhere", "up": "..", "z/loop": "..", "gone": "nowhere"}
    for link, target in links.items():
        (talks / link).symlink_to(target)
    assert list(audio.media_files(talks)) == [talks / "more/b.wav", talks / "z/a.wav"]
