"""Blocks, crops, clips, channels and tracks."""

import io
import tracemalloc
import wave

import av
import numpy as np
import pytest
from av.stream import Disposition
from hypothesis import given, settings
from hypothesis import strategies as st
from media import Track, beeping, beeps, encode, noise
from pytest import approx

from longear import audio
from longear.audio import RATE, Source
from longear.errors import InputError
from longear.span import Span

EARLY, LATE = beeping(4, at=1), beeping(4, at=3)
VBR = {"flags": "+qscale", "global_quality": "472"}


@pytest.fixture(
    scope="module",
    params=[
        ("a.wav", "pcm_s16le", 44_100, None),
        ("a.flac", "flac", 22_050, None),
        ("a.mp3", "mp3", 44_100, VBR),
        ("a.mka", "flac", 11_025, None),  # whose timestamps are rounded to milliseconds
    ],
    ids=lambda parameters: parameters[0],
)
def streamed(request, tmp_path_factory):
    name, codec, rate, options = request.param
    swelling = noise(70, rate, level=0.1) * np.linspace(0, 1, 70 * rate)
    track = Track(swelling, codec, rate, options=options)
    source = Source(encode(tmp_path_factory.mktemp("media") / name, track))
    return source, list(source.blocks())


def test_blocks_follow_each_other_without_a_break(streamed):
    source, blocks = streamed
    assert [(block.start, block.end) for block in blocks] == [(0, 30), (30, 60), (60, approx(70))]
    assert source.duration == blocks[-1].end
    assert all(b.samples.dtype == np.float32 and b.channels.shape[0] == 1 for b in blocks)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.floats(25, 69), st.floats(0, 35))
def test_a_crop_holds_exactly_the_samples_of_the_stream(streamed, start, seconds):
    source, blocks = streamed
    whole = np.concatenate([block.samples for block in blocks])
    later = Source(source.path, marks=source.marks)
    expected = whole[round(start * RATE) : round((start + seconds) * RATE)]
    np.testing.assert_array_equal(later.crop(Span(start, start + seconds)), expected)


def test_a_crop_does_not_decode_what_lies_well_before_it(streamed, monkeypatch):
    source, _ = streamed
    stamps = []
    frames = audio.decoding.Decoder._frames

    def watched(decoder, container):
        for decoded in frames(decoder, container):
            stamps.append(decoded.stamp)
            yield decoded

    monkeypatch.setattr(audio.decoding.Decoder, "_frames", watched)
    source.crop(Span(65, 66))
    Source(source.path).crop(Span(65, 66))
    assert min(stamps) > 45


def test_a_span_after_the_end_is_refused(streamed, tmp_path):
    source, _ = streamed
    with pytest.raises(InputError, match="ends before 01:15"):
        source.crop(Span(75, 80))
    with pytest.raises(InputError, match="ends before 10:00"):
        source.write_clip(Span(600, 601), tmp_path / "clip.wav")
    assert not (tmp_path / "clip.wav").exists()


def test_an_hour_streams_in_bounded_memory(tmp_path):
    track = Track(noise(2), stamp=lambda time: time + 3600 * (time >= 1))
    source = Source(encode(tmp_path / "hour.mka", track))
    tracemalloc.start()
    count = sum(1 for _ in source.blocks())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 121
    assert peak < 20e6


@pytest.mark.parametrize(
    ("channels", "times"),
    [([EARLY, -EARLY], [1]), ([0 * EARLY, EARLY], [1]), ([EARLY, LATE], [1, 3])],
    ids=["antiphase", "one side", "a call"],
)
def test_every_channel_is_heard_in_the_mix(tmp_path, channels, times):
    (block,) = Source(encode(tmp_path / "two.wav", Track(np.stack(channels)))).blocks()
    assert beeps(block.samples) == approx(times)
    np.testing.assert_allclose(block.channels, channels, atol=1e-4)


def test_tracks_that_play_together_are_all_heard(tmp_path):
    path = encode(tmp_path / "two.mp4", Track(EARLY[: 2 * RATE], "aac"), Track(LATE, "aac"))
    assert beeps(audio.read(path)) == approx([1, 3], abs=0.02)


@pytest.mark.parametrize(
    "other",
    [
        Track(LATE, language="fra"),
        Track(LATE, language="eng", disposition=Disposition.comment),
        Track(np.stack([LATE] * 6), language="eng"),
    ],
    ids=["a dub", "a commentary", "a surround mix"],
)
def test_an_alternative_track_is_heard_only_when_chosen(tmp_path, other):
    path = encode(tmp_path / "film.mka", Track(EARLY, language="eng"), other)
    assert [track.number for track in Source(path).tracks] == [1]
    assert beeps(audio.read(path)) == [1]
    assert beeps(Source(path, tracks=[2]).crop(Span(0, 4))) == [3]
    with pytest.raises(InputError, match=r"no audio track 3; choose from 1 \(eng, pcm_s16le, mono"):
        Source(path, tracks=[3])


def test_telephone_audio_keeps_its_pitch_and_time(tmp_path):
    path = encode(tmp_path / "phone.wav", Track(beeping(4, 1, 8000), "pcm_mulaw", 8000))
    assert beeps(audio.read(path)) == [1]


@pytest.mark.parametrize("suffix", [".wav", ".flac"])
@pytest.mark.parametrize("codec", ["pcm_s16le", "pcm_s24le"])
def test_a_clip_is_the_source_bit_for_bit(tmp_path, codec, suffix):
    stereo = np.stack([noise(6, 48_000, 0.1, seed) for seed in (1, 2)])
    path = encode(tmp_path / "studio.wav", Track(stereo, codec, 48_000))
    Source(path).write_clip(Span(4, 5.5), tmp_path / f"clip{suffix}")

    def stored(path):
        with av.open(path) as container:
            frames = list(container.decode(audio=0))
        assert frames[0].sample_rate == 48_000
        return np.concatenate([frame.to_ndarray().reshape(-1, 2) for frame in frames])

    np.testing.assert_array_equal(stored(tmp_path / f"clip{suffix}"), stored(path)[192_000:264_000])


def test_a_clip_never_replaces_its_source(tmp_path):
    path = encode(tmp_path / "only.wav", Track(EARLY))
    before = path.read_bytes()
    (tmp_path / "link.wav").hardlink_to(path)
    with pytest.raises(InputError, match="the recording itself"):
        Source(path).write_clip(Span(0, 1), tmp_path / "link.wav")
    assert path.read_bytes() == before


def test_wav_bytes_clips_instead_of_wrapping_round():
    with wave.open(io.BytesIO(audio.wav_bytes(np.array([0.5, 2, -2], np.float32)))) as file:
        assert (file.getframerate(), file.getnchannels()) == (RATE, 1)
        assert list(np.frombuffer(file.readframes(3), "<i2")) == [16384, 32767, -32768]


def test_a_dc_offset_is_not_heard_and_a_mute_stays_silent(tmp_path):
    clean = beeping(4, at=1)
    shifted = clean + np.float32(0.25)
    shifted[3 * RATE :] = 0
    source = Source(encode(tmp_path / "offset.wav", Track(shifted)))
    heard = source.crop(Span(0, 4))
    assert heard[: 3 * RATE] == approx(clean[: 3 * RATE], abs=1e-3)
    assert not heard[3 * RATE :].any()
    assert next(source.stream(0, RATE))[0] == approx(shifted, abs=1e-4)  # Clips are as recorded.
