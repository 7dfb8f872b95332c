"""The audio that a browser is given, and what it then really plays."""

import io
import wave
from pathlib import Path

import av
import media
import numpy as np
import pages
import pytest
from fastapi import HTTPException, Request, Response
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect
from processes import until

from longear import audio
from longear.tracks.records import Utterance, Word
from longear.web.app import create_app
from longear.web.markup import LISTENING
from longear.web.playback import PART, byte_range, playback
from longear.web.shell import page_app
from scripts import utterance

LOW_RATE = 8000  # which makes two hours of MP3 quick to decode
BEFORE, BEEP = 400, 1000  # Hz
EAR = """registerProcessor("ear", class extends AudioWorkletProcessor {
    process([[samples]]) { if (samples) this.port.postMessage([...samples]); return true; }
});"""
LISTEN = """async () => {
    const context = new AudioContext({sampleRate: 16000});
    await context.audioWorklet.addModule("/ear.js");
    const ear = new AudioWorkletNode(context, "ear");
    window.heard = [];
    ear.port.onmessage = ({data}) => data.some(Boolean) && heard.push(...data);
    context.createMediaElementSource(document.querySelector("audio")).connect(ear);
    ear.connect(context.destination);
    await context.resume();
}"""


def player_of(source: audio.Source, duration: float):
    app = page_app(LISTENING)

    @app.get("/audio")
    def play(request: Request, start: float = 0) -> Response:
        return playback(request, source, duration, start)

    return app


def test_a_gap_in_a_video_is_played_as_silence_at_the_sources_quality(serve, tmp_path):
    stereo = np.stack([media.beeping(12, 8, 48_000), media.noise(12, 48_000)])
    track = media.Track(stereo, "flac", 48_000, stamp=lambda time: time + 3 * (time > 4))
    source = audio.Source(media.encode(tmp_path / "gap.mkv", track, video=2))
    http = pages.client(serve(player_of(source, source.duration)))
    whole = http.get("/audio").content
    with wave.open(io.BytesIO(whole)) as wav:
        assert (wav.getframerate(), wav.getnchannels()) == (48_000, 2)
        samples = np.frombuffer(wav.readframes(wav.getnframes()), "<i2").reshape(-1, 2) / 2**15
    assert len(samples) == pytest.approx(15 * 48_000, abs=100)
    assert media.beeps(samples[::3, 0]) == pytest.approx([11], abs=0.011)
    assert media.beeps(samples[::3, 1]) == []

    for first, last in ((0, 1), (40, 50), (45, 9999), (2_000_003, 2_400_000), (len(whole) - 3, "")):
        part = http.get("/audio", headers={"range": f"bytes={first}-{last}"})
        assert part.status_code == 206
        assert part.content == whole[first : (last or len(whole)) + 1]
    assert http.get("/audio", headers={"range": f"bytes={len(whole)}-"}).status_code == 416
    assert [http.get(f"/audio?start={t}").status_code for t in (-1, 99, "nan")] == [400] * 3


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.from_regex(r"bytes=\d{0,20}-\d{0,4}", fullmatch=True) | st.text(), st.integers(44, 999))
def test_any_range_header_gives_bytes_of_the_file_or_all_of_it_or_416(header, size):
    try:
        wanted = byte_range(header, size)
    except HTTPException as error:
        assert error.status_code == 416
    else:
        assert wanted is None or 0 <= wanted.start < wanted.stop <= size


def test_a_range_may_count_from_the_end():
    assert byte_range("bytes=-10", 100) == range(90, 100)
    assert byte_range("bytes=-500", 100) == range(100)
    assert byte_range("bytes=0-1,5-6", 100) is None


def tone(frequency: float, seconds: float) -> np.ndarray:
    return 0.5 * np.sin(2 * np.pi * frequency * np.arange(round(seconds * LOW_RATE)) / LOW_RATE)


def mp3_frames(path: Path, samples: np.ndarray) -> tuple[bytes, float]:
    """Bare frames of variable bit rate, which can be joined; and how long they last."""
    track = media.Track(samples, "libmp3lame", LOW_RATE, options={"flags": "+qscale"})
    media.encode(path, track, write_xing="0", id3v2_version="0")
    with av.open(path) as container:
        return path.read_bytes(), sum(f.samples for f in container.decode(audio=0)) / LOW_RATE


def long_mp3(path: Path) -> float:
    """A tone that turns into a beep, an hour of silence, one of noise, and the tone again.

    Gives the time of the second beep, from the count of frames before it.
    """
    part = path.with_name("part.mp3")
    hush, minute = mp3_frames(part, np.zeros(60 * LOW_RATE))
    hiss, _ = mp3_frames(part, media.noise(60, LOW_RATE))
    signal = np.concatenate([tone(BEFORE, 5), tone(BEEP, media.BEEP), np.zeros(5 * LOW_RATE)])
    ending, seconds = mp3_frames(part, signal)
    (beep,) = media.beeps(audio.read(part), 0.25)
    part.unlink()
    assert len(hiss) > 2 * len(hush)
    path.write_bytes(ending + hush * 60 + hiss * 60 + ending + hush)
    return seconds + 120 * minute + beep


def seconds_of(frequency: int, samples: list[float]) -> float:
    cells = np.array(samples[: len(samples) // 80 * 80]).reshape(-1, 80)  # 5 ms each
    strength = np.abs(cells @ np.exp(2j * np.pi * frequency * np.arange(80) / 16_000)) / 40
    return float(np.sum(strength > 0.25)) / 200


def test_a_click_two_hours_into_a_vbr_mp3_plays_that_very_word(page, serve, indexed, folder):
    beep = long_mp3(folder / "long.mp3")
    words = [Word(beep - 2, beep, "Before"), Word(beep, beep + media.BEEP, "planted.")]
    filler = [
        utterance(time, time + 8, "The meeting goes on and on.") for time in range(0, 7190, 10)
    ]
    speech = [*filler, Utterance.of(words, "en", "Speaker 1")]
    pages.index_like(folder / "long.mp3", indexed, speech)
    app = create_app(folder / "long.mp3")
    app.get("/ear.js")(lambda: Response(EAR, media_type="text/javascript"))

    page.goto(serve(app).url)  # A server for one file goes straight to it.
    page.wait_for_selector(".text h2")
    page.keyboard.press("0")  # Browsers keep silent until the user has done something.
    page.evaluate(LISTEN)
    page.mouse.click(*pages.word_middle(page, "planted"))
    until(lambda: pages.position(page) > beep + 1.5)

    heard = page.evaluate("heard")
    assert seconds_of(BEFORE, heard) <= 0.02  # so it did not start early
    assert seconds_of(BEEP, heard) == pytest.approx(media.BEEP, abs=0.03)  # nor late
    expect(page.get_by_role("timer")).to_contain_text("2:00:")


def test_playback_goes_on_from_one_part_of_a_long_recording_to_the_next(page, serve, tmp_path):
    track = media.Track(media.noise(8), "flac", stamp=lambda time: time + (PART - 4) * (time > 2))
    source = audio.Source(media.encode(tmp_path / "long.mka", track))
    page.goto(serve(player_of(source, PART + 4)).url)
    page.keyboard.press("0")
    page.evaluate(
        """async (part) => {
            const {Player} = await import("/static/player.js");
            window.player = new Player("/audio", part + 4);
            player.speed = 2;
            player.play(part - 0.5, part + 0.5);
        }""",
        PART,
    )
    until(lambda: page.evaluate("player.time") >= PART + 0.5)
    assert page.locator("audio").evaluate("audio => audio.playbackRate") == 2
    assert page.locator("audio").get_attribute("src").endswith(f"start={PART}")
