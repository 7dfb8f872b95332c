"""Scores on the held-out speakers: python scripts/fit/voice_validate.py CLIPS [--resemblyzer]"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import voice_clips
import voice_trials
from voice_clips import Clips, excerpt

from longear.audio import RATE, Samples
from longear.audio.operators import rms
from longear.models.arrays import unit
from longear.models.mel import log_mel
from longear.models.voice import voice_frames
from longear.tracks import edits, speakers
from longear.tracks.records import Event

sys.path.append(str(Path(__file__).parents[1] / "measure"))
from sounds import Tally
from speakers import by_time

Embed = Callable[[Samples], np.ndarray]
CROP = slice(RATE // 2, RATE // 2 + 3 * RATE)
CONVERSATIONS = [(people, seconds) for people in (1, 2, 3, 5) for seconds in (30, 30, 30, 240)] * 2


def ours(samples: Samples) -> np.ndarray:
    return voice_frames(log_mel(samples))[0].sum(0)


def resemblyzer() -> Embed:
    from resemblyzer import VoiceEncoder, preprocess_wav

    encoder = VoiceEncoder("cpu", verbose=False)
    return lambda samples: encoder.embed_utterance(preprocess_wav(samples))


def equal_error_rate(scores: np.ndarray, same: np.ndarray) -> float:
    ranked = same[np.argsort(-scores)]
    accepted, rejected = np.cumsum(~ranked) / (~ranked).sum(), 1 - np.cumsum(ranked) / ranked.sum()
    return float(accepted[np.abs(accepted - rejected).argmin()])


def verification(clips: Clips, name: str, embed: Embed) -> None:
    """Every pair of 3 s crops from different clips; then with a bed 8 to 18 dB under one side."""
    rng = np.random.default_rng(0)
    takes = [
        (who, t) for who, voice in clips.held_out.items() for t in voice if len(t) >= CROP.stop
    ]
    crops, who = [take[CROP] for _, take in takes], np.array([who for who, _ in takes])
    beds = [excerpt(clips.music + clips.ambience, len(crop), rng) for crop in crops]
    bedded = [
        crop + bed * (rms(crop) / rms(bed) * 10 ** (-rng.uniform(8, 18) / 20))
        for crop, bed in zip(crops, beds, strict=True)
    ]
    clean, noisy = (unit(np.array([embed(crop) for crop in side])) for side in (crops, bedded))
    pairs = ~np.eye(len(crops), dtype=bool)
    same = (who[:, None] == who)[pairs]
    rates = [equal_error_rate((clean @ side.T)[pairs], same) for side in (clean, noisy)]
    print(
        f"{name}: equal error rate {rates[0]:.1%} clean, {rates[1]:.1%} over a bed "
        f"({len(crops)} crops of {len(set(who))} speakers)"
    )


def conversations(clips: Clips) -> None:
    rng = np.random.default_rng(0)
    trials = [voice_trials.conversation(clips, *shape, rng) for shape in CONVERSATIONS]
    trials += voice_trials.readings(clips.held_out, clips, rng)
    heard = [trial.frames() for trial in trials]
    for given in (False, True):
        scores = []
        for trial, frames in zip(trials, heard, strict=True):
            turns = [(utterance.span, utterance.speaker) for utterance in trial.speech]
            count = len({speaker for _, speaker in turns}) if given else None
            scores.append(by_time(speakers.assign(frames, trial.speech, count)[0], turns))
        right, total = np.sum(scores, 0)
        print(f"count {'given' if given else 'found'}: confusion {1 - right / total:.1%}")


def planted(clips: Clips) -> None:
    rng = np.random.default_rng(2)
    tally = Tally()
    for reading in voice_trials.readings(clips.held_out, clips, rng):
        for kind in voice_trials.EDIT_KINDS:
            trial = voice_trials.edited(reading, kind, rng)
            true = [Event(edit.start, edit.end, edit.kind, 1) for edit in trial.edits]
            tally.add_events(edits.detect(trial.frames(), trial.tracks()), true)
    print(
        "edits:", tally, *(f"{kind} {tally.scores(kind)[2]:.0f}" for kind in tally.true), sep="  "
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help="the folder that holds clips.tsv")
    parser.add_argument("--resemblyzer", action="store_true", help="score that package as well")
    arguments = parser.parse_args()
    loaded = voice_clips.load(arguments.clips)
    verification(loaded, "longear", ours)
    if arguments.resemblyzer:
        verification(loaded, "Resemblyzer", resemblyzer())
    conversations(loaded)
    planted(loaded)
