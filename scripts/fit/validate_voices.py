"""Scores on the held-out speakers: python -m scripts.fit.validate_voices CLIPS"""

import argparse
from pathlib import Path

import numpy as np

from longear.audio import RATE
from longear.audio.operators import rms
from longear.models.arrays import unit
from longear.models.voice import BUILT_IN, SpeakerEncoder, speaker_encoder
from longear.tracks import edits, speakers
from longear.tracks.records import Event
from longear.tracks.speakers.embedding import Embedder
from scripts.fit import trials as voice_trials
from scripts.fit import voice_clips
from scripts.fit.voice_clips import Clips, excerpt
from scripts.measure.sounds import Tally
from scripts.measure.speakers import by_time

CROP = slice(RATE // 2, RATE // 2 + 3 * RATE)
CONVERSATIONS = [(people, seconds) for people in (1, 2, 3, 5) for seconds in (30, 30, 30, 240)] * 2


def equal_error_rate(scores: np.ndarray, same: np.ndarray) -> float:
    ranked = same[np.argsort(-scores)]
    accepted, rejected = np.cumsum(~ranked) / (~ranked).sum(), 1 - np.cumsum(ranked) / ranked.sum()
    return float(accepted[np.abs(accepted - rejected).argmin()])


def verification(clips: Clips, encoder: SpeakerEncoder) -> None:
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
    clean, noisy = (unit(np.array([*map(encoder.embed, side)])) for side in (crops, bedded))
    pairs = ~np.eye(len(crops), dtype=bool)
    same = (who[:, None] == who)[pairs]
    rates = [equal_error_rate((clean @ side.T)[pairs], same) for side in (clean, noisy)]
    print(
        f"equal error rate {rates[0]:.1%} clean, {rates[1]:.1%} over a bed "
        f"({len(crops)} crops of {len(set(who))} speakers)"
    )


def conversations(clips: Clips, encoder: SpeakerEncoder) -> None:
    rng = np.random.default_rng(0)
    trials = [voice_trials.conversation(clips, *shape, rng) for shape in CONVERSATIONS]
    trials += voice_trials.readings(clips.held_out, clips, rng)
    heard = [(trial.frames(), Embedder(encoder, trial.blocks)) for trial in trials]
    for given in (False, True):
        scores = []
        for trial, (frames, embed) in zip(trials, heard, strict=True):
            turns = [(utterance.span, utterance.speaker) for utterance in trial.speech]
            count = len({speaker for _, speaker in turns}) if given else None
            spoken, _ = speakers.assign(frames, trial.speech, embed, count)
            scores.append(by_time(spoken, turns))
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
    parser.add_argument("--speaker-model", default=BUILT_IN)
    arguments = parser.parse_args()
    loaded, chosen = voice_clips.load(arguments.clips), speaker_encoder(arguments.speaker_model)
    verification(loaded, chosen)
    conversations(loaded, chosen)
    planted(loaded)
