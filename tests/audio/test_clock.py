"""Audio lands where a player would play it, and what is lost is reported."""

import struct

import numpy as np
import pytest
from media import Track, beeping, beeps, blank, cut, encode, noise
from pytest import approx

from longear import audio
from longear.audio import Source
from longear.errors import AudioError
from longear.span import Span

MARKED = beeping(12, at=9)
VBR = {"flags": "+qscale", "global_quality": "236"}


def hear(path):
    source = Source(path)
    return source, np.concatenate([block.samples for block in source.blocks()])


def test_a_gap_in_timestamps_stays_open_and_is_not_damage(tmp_path):
    track = Track(MARKED, "libopus", stamp=lambda time: time + 5 * (time >= 4))
    source, samples = hear(encode(tmp_path / "gap.mka", track))
    assert beeps(samples) == [approx(14, abs=0.02)]
    assert not samples[5 * audio.RATE : 8 * audio.RATE].any()
    assert source.damage == ()


def test_audio_that_starts_after_the_video_is_late_too(tmp_path):
    track = Track(MARKED, "aac", stamp=lambda time: time + 4)
    assert beeps(audio.read(encode(tmp_path / "late.mp4", track, video=16))) == [
        approx(13, abs=0.02)
    ]


def test_a_clock_that_starts_at_600_s_is_counted_from_zero(tmp_path):
    track = Track(MARKED, "aac", stamp=lambda time: time + 600)
    assert beeps(audio.read(encode(tmp_path / "origin.ts", track))) == [approx(9, abs=0.1)]


def test_audio_that_an_edit_list_hides_is_left_out(tmp_path):
    track = Track(MARKED, "aac", stamp=lambda time: time - 3)
    assert beeps(audio.read(encode(tmp_path / "edited.mp4", track))) == [approx(6, abs=0.02)]


def test_a_drifting_recorder_is_kept_in_step_with_its_timestamps(tmp_path):
    for name, pace in (("slow.mka", 1.05), ("fast.mka", 0.95)):
        path = encode(tmp_path / name, Track(MARKED, stamp=lambda time, pace=pace: time * pace))
        assert beeps(audio.read(path))[0] == approx(9 * pace, abs=0.06)


def test_made_up_timestamps_do_not_chop_a_bare_stream(tmp_path):
    steady = np.full(200 * 44_100, 0.25, np.float32)
    samples = audio.read(encode(tmp_path / "bare.ac3", Track(steady, "ac3", 44_100)))
    assert len(samples) / audio.RATE == approx(200.02, abs=0.02)


def test_duration_comes_from_the_samples_when_the_header_is_wrong(tmp_path):
    uneven = np.concatenate([np.zeros(6 * 44_100), noise(2, 44_100, level=0.3)])
    path = encode(tmp_path / "vbr.mp3", Track(uneven, "mp3", 44_100, options=VBR), write_xing="0")
    source = Source(path)
    assert source.estimated_duration > 10
    assert source.duration == approx(8, abs=0.1)
    assert source.damage == ()


def test_duration_comes_from_the_samples_when_the_header_has_none(tmp_path):
    source = Source(encode(tmp_path / "live.webm", Track(MARKED, "libopus"), live="1"))
    assert source.estimated_duration == 0
    assert source.duration == approx(12, abs=0.02)


def test_rate_and_channels_may_change_midway(tmp_path):
    first = encode(tmp_path / "a.mp3", Track(noise(3, 32_000), "mp3", 32_000), write_xing="0")
    stereo = np.stack([beeping(12, 9, 48_000)] * 2)
    second = encode(tmp_path / "b.mp3", Track(stereo, "mp3", 48_000), write_xing="0")
    first.write_bytes(first.read_bytes() + second.read_bytes())
    source, samples = hear(first)
    assert beeps(samples) == [approx(12.05, abs=0.1)]
    assert source.damage == ()


@pytest.mark.parametrize(("name", "codec"), [("twice.ts", "aac"), ("twice.opus", "libopus")])
def test_a_clock_that_starts_afresh_runs_on(tmp_path, name, codec):
    path = encode(tmp_path / name, Track(beeping(20, 15), codec))
    path.write_bytes(path.read_bytes() * 2)
    source, samples = hear(path)
    assert beeps(samples) == approx([15, 35], abs=0.2)
    assert beeps(source.crop(Span(32, 38))) == [approx(beeps(samples)[1] - 32)]


def test_a_wild_timestamp_does_not_become_hours_of_silence(tmp_path):
    track = Track(MARKED, stamp=lambda time: time + 20 * 3600 * (time >= 4))
    source, samples = hear(encode(tmp_path / "wild.mka", track))
    assert beeps(samples) == [approx(9, abs=0.02)]
    assert (source.duration, source.damage) == (approx(12, abs=0.01), ())


def test_a_recording_past_the_limit_is_refused_before_decoding(tmp_path):
    track = Track(MARKED, stamp=lambda time: time * 5 * 3600)
    with pytest.raises(AudioError, match="limit of 48 hours"):
        Source(encode(tmp_path / "endless.mka", track))


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("hole.m4a", "aac", {"movflags": "+faststart"}),
        ("hole.flac", "flac", {}),
        ("hole.opus", "libopus", {}),
        ("hole.webm", "libopus", {}),
        ("hole.ts", "mp2", {}),
    ],
)
def test_damage_midway_is_reported_and_moves_nothing(tmp_path, name, codec, options):
    path = blank(encode(tmp_path / name, Track(beeping(30, 25), codec), **options), 0.3, 0.4)
    source, samples = hear(path)
    assert beeps(samples)[-1] == approx(25, abs=0.1)
    (lost,) = source.damage
    assert lost.covers(10.5)
    assert 2 < lost.duration < 9


def test_damage_in_a_format_without_a_clock_is_placed_and_the_rest_kept(tmp_path):
    path = blank(encode(tmp_path / "hole.mp3", Track(beeping(30, 25), "mp3")), 0.3, 0.4)
    source, samples = hear(path)
    assert len(beeps(samples)) == 1
    assert source.duration == approx(27, abs=0.2)
    assert [span.start for span in source.damage] == [approx(9, abs=0.3)]


@pytest.mark.parametrize(
    ("name", "codec"),
    [("cut.mp3", "mp3"), ("cut.wav", "pcm_s16le"), ("cut.flac", "flac"), ("cut.mka", "flac")],
)
def test_a_file_cut_short_says_so(tmp_path, name, codec):
    source, _ = hear(cut(encode(tmp_path / name, Track(noise(12), codec)), 2 / 3))
    assert source.duration == approx(8, abs=0.4)
    assert source.damage[-1].start == approx(source.duration, abs=0.01)
    assert source.damage[-1].end == approx(12, abs=0.1)


def test_a_demuxer_that_gives_up_early_is_found_out(tmp_path):
    track = Track(noise(60, level=0.1), "flac")
    path = encode(tmp_path / "parts.mp4", track, movflags="empty_moov", frag_duration="2000000")
    source, _ = hear(blank(path, 0.3, 0.4))
    assert source.duration < 25
    assert source.damage[-1].end == approx(60, abs=3)


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.aac", "aac"),
        ("a.m4a", "aac"),
        ("a.mp3", "mp3"),
        ("a.opus", "libopus"),
        ("a.flac", "flac"),
    ],
)
def test_a_whole_file_reports_no_damage(tmp_path, name, codec):
    uneven = np.concatenate([np.zeros(20 * audio.RATE), noise(20, level=0.2)])
    source, _ = hear(encode(tmp_path / name, Track(uneven, codec)))
    assert (source.duration, source.damage) == (approx(40, abs=0.15), ())


def test_samples_that_are_not_numbers_become_silence(tmp_path):
    broken = MARKED.copy()
    broken[[100, 200, 300]] = np.nan, np.inf, 1e30
    samples = audio.read(encode(tmp_path / "nan.wav", Track(broken, "pcm_f32le")))
    assert np.abs(samples).max() < 1
    assert beeps(samples) == [approx(9)]


def stating(path, seconds):
    """Rewrite a WAV file's header to claim so many seconds, as it was when the power failed."""
    data = bytearray(path.read_bytes())
    start, size = data.index(b"data") + 8, round(seconds * audio.RATE) * 2
    struct.pack_into("<I", data, 4, start + size - 8)
    struct.pack_into("<I", data, start - 4, size)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("stated", [0, 2, 11.5])
@pytest.mark.parametrize("level", [0, 0.01])
def test_a_wav_file_is_read_past_too_short_a_stated_length(tmp_path, stated, level):
    track = Track(np.where(np.abs(MARKED) > 0.1, MARKED, noise(12, level=level)))
    source, samples = hear(stating(encode(tmp_path / "a.wav", track), stated))
    assert (beeps(samples), source.duration, source.damage) == ([9], 12, ())
    assert beeps(Source(source.path).crop(Span(8, 10))) == [1]


@pytest.mark.parametrize("header", [b"id3 " + struct.pack("<I", 9000), b"ID3\3\0\0"])
def test_tags_after_a_wav_file_s_samples_are_not_heard(tmp_path, header):
    path = encode(tmp_path / "a.wav", Track(MARKED))
    path.write_bytes(path.read_bytes() + header + b"\x7f" * 9000)
    assert Source(path).duration == 12


def test_amr_s_silence_frames_are_a_pause_and_no_loss(tmp_path):
    speech, descriptor, no_data = b"\x04" + bytes(12), b"\x44" + bytes(5), b"\x7c"
    second = speech * 26 + (descriptor + no_data * 7) * 3
    (tmp_path / "a.amr").write_bytes(b"#!AMR\n" + second * 3)
    source = Source(tmp_path / "a.amr")
    assert (source.duration, source.damage) == (3, ())
