"""Clips of sound and of video, and their own subtitles."""

import math
from fractions import Fraction

import av
import pytest
import webvtt
from exporting import film, frame_numbers, said
from media import beeps
from pytest import approx

from longear import audio, export
from longear.errors import InputError
from longear.span import Span
from longear.tracks.records import Tracks

SPOKEN = Tracks(8, (said("Not this.", 3.8), said("But all of this.", 4.5, "B"), said("No.", 6.2)))


def video_clip(holding, path, span=Span(4.5, 6), **options):  # noqa: B008
    recording = holding(SPOKEN, path.name)
    return export.write_clips(recording, [span], path.parent / "clips", video=True, **options)[0]


def test_clips_of_recordings_with_one_name_do_not_collide(holding, tmp_path):
    (tmp_path / "other").mkdir()
    recordings = holding(name="a.wav"), holding(name="other/a.wav")
    paths = [export.write_clips(r, [Span(1, 2)], tmp_path / "clips")[0] for r in recordings]
    assert sorted(paths) == sorted((tmp_path / "clips").iterdir())
    assert len(audio.read(paths[0])) / audio.RATE == approx(1.3)


@pytest.mark.parametrize(
    ("name", "rate", "origin"),
    [("a.mp4", Fraction(25), 0), ("a.mkv", Fraction(30000, 1001), 0), ("a.ts", Fraction(25), 600)],
)
def test_a_video_clip_has_exactly_the_frames_of_its_span_and_keeps_in_step(
    holding, tmp_path, name, rate, origin
):
    path = film(tmp_path / name, rate, origin=origin)
    with av.open(str(path)) as file:  # The sound may start before the picture.
        late = next(file.decode(video=0)).time - file.start_time / av.time_base
    clip = video_clip(holding, path)
    first, stop = math.floor((4.35 - late) * rate), math.ceil((6.15 - late) * rate)
    assert frame_numbers(clip) == list(range(first, stop))
    (beep,) = beeps(audio.read(path))
    assert beeps(audio.read(clip)) == approx([beep - late - first / rate], abs=0.015)


def test_a_frame_that_lasts_is_held_as_a_player_holds_it(holding, tmp_path):
    path = film(tmp_path / "screen.mp4", kept=lambda number: not 50 < number < 125)
    assert frame_numbers(video_clip(holding, path)) == [50] * 17 + list(range(125, 154))


def test_an_avi_files_frames_stay_in_order(holding, tmp_path):
    numbers = frame_numbers(video_clip(holding, film(tmp_path / "a.avi")))
    assert numbers == list(range(numbers[0], numbers[0] + 46))


def test_a_clip_stops_at_the_ends_of_the_video(holding, tmp_path):
    clip = video_clip(holding, film(tmp_path / "a.mp4"), Span(0, 8))
    assert frame_numbers(clip) == list(range(200))


def test_a_phones_upright_video_stays_upright(holding, tmp_path):
    path = film(tmp_path / "a.mp4")
    one, turned = (65536).to_bytes(4), (-65536).to_bytes(4, signed=True)
    level = one + bytes(12) + one
    head, _, rest = path.read_bytes().partition(b"tkhd")  # The track's matrix: a quarter turn.
    path.write_bytes(
        head + b"tkhd" + rest.replace(level, bytes(4) + one + bytes(4) + turned + bytes(4), 1)
    )
    with av.open(str(video_clip(holding, path))) as file:
        frame = next(file.decode(video=0))
    assert (frame.width, frame.height, frame.rotation) == (64, 128, 0)
    bars = frame.to_ndarray(format="gray")[8::16, 32] > 128
    assert "".join(map(str, bars.astype(int))) == f"{108:08b}"


def test_a_clips_subtitles_hold_its_own_words_on_its_own_clock(holding, tmp_path):
    clip = video_clip(holding, film(tmp_path / "a.mp4"), subtitles="vtt")
    (cue,) = webvtt.read(clip.with_suffix(".vtt")).captions
    assert (cue.start, cue.voice, cue.text) == ("00:00:00.180", "B", "But all of this.")
    recording = holding(SPOKEN, "a.mp4")
    (wav,) = export.write_clips(
        recording, [Span(4.5, 6)], tmp_path, subtitles="srt", speakers=False
    )
    assert (
        wav.with_suffix(".srt").read_text()
        == "1\n00:00:00,150 --> 00:00:01,800\nBut all of this.\n\n"
    )


def test_a_clip_that_cannot_be_made_is_refused_with_the_reason(holding, tmp_path):
    with pytest.raises(InputError, match="has no picture; leave out --video"):
        export.write_clips(holding(), [Span(1, 2)], tmp_path, video=True)
    with pytest.raises(InputError, match="subtitles are srt or vtt, not 'ass'"):
        export.write_clips(holding(), [Span(1, 2)], tmp_path, subtitles="ass")
    with pytest.raises(InputError, match="ends before 00:20"):
        video_clip(holding, film(tmp_path / "a.mp4"), Span(20, 21))
    (joined := tmp_path / "joined.ts").write_bytes(film(tmp_path / "a.ts").read_bytes() * 2)
    with pytest.raises(InputError, match="timestamps start afresh"):
        video_clip(holding, joined)
