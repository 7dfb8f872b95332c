"""The clips that a run draws on, by split and label."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from longear.audio import Samples
from longear.data import synthesis
from longear.data.clips import SOUND, Clip, deal_groups, read_clips
from longear.errors import AudioError, InputError

CACHED_CLIPS = 2048  # decoded; about 600 MB at the usual five seconds each


class ClipPool:
    """Clips dealt into splits by group. One that cannot be heard is noted, and not drawn again."""

    def __init__(self, clips: Mapping[Clip, str], notes: list[str]) -> None:
        self.clips, self._notes = clips, notes
        self._pools: dict[tuple[str, str], list[Clip]] = defaultdict(list)
        for clip, split in clips.items():
            self._pools[split, clip.label].append(clip)
        self._decoded = lru_cache(CACHED_CLIPS)(self._decode)

    def labels(self, split: str) -> list[str]:
        return sorted(label for home, label in self._pools if home == split)

    def draw(self, split: str, label: str, rng: random.Random) -> tuple[Clip, Samples]:
        """A clip and its audible samples, at unit level."""
        pool = self._pools[split, label]
        for clip in rng.sample(pool, len(pool)):
            if (samples := self._decoded(clip)) is not None:
                return clip, samples
        raise AudioError(f"no clip of {label} for {split} can be heard; mend or replace them")

    def _decode(self, clip: Clip) -> Samples | None:
        try:
            return clip.audible()
        except AudioError as error:
            self._notes.append(str(error))
            return None


def sound_pool(
    path: Path | None, labels: Sequence[str], shares: Mapping[str, float], notes: list[str]
) -> ClipPool:
    """The sounds at `path`, or synthesised ones: those named, or all that every split can have."""
    clips = read_clips(path, SOUND, notes) if path else synthesis.sounds()
    dealt = {c: split for c, split in deal_groups(clips, shares).items() if c.kind == SOUND}
    homes = defaultdict(set)
    for clip, split in dealt.items():
        homes[clip.label].add(split)
    usable = sorted(label for label, splits in homes.items() if len(splits) == len(shares))
    if not usable or set(labels) - set(usable):
        wanted = ", ".join(sorted(set(labels) - set(usable))) or "any label"
        raise InputError(
            f"{path or 'the synthesiser'} lacks sounds of {wanted} from a group of their own for "
            f"each split; add clips, use fewer splits or choose from: {', '.join(usable) or 'none'}"
        )
    if (rare := sorted(homes.keys() - usable)) and not labels:
        notes.append(f"too few groups for every split, so not planted: {', '.join(rare)}")
    return ClipPool(
        {c: split for c, split in dealt.items() if c.label in (labels or usable)}, notes
    )


def background_pool(
    path: Path | None,
    kinds: Sequence[str],
    sounds: ClipPool,
    shares: Mapping[str, float],
    notes: list[str],
) -> ClipPool:
    """The backgrounds at `path`, or faint noise, but none that could pass for one of `sounds`."""
    clips = read_clips(path, "ambience", notes) if path else synthesis.backgrounds()
    planted = {clip.label for clip in sounds.clips}
    homes = {clip.group: split for clip, split in sounds.clips.items()}
    dealt = {
        clip: split
        for clip, split in deal_groups(clips, shares).items()
        if clip.kind != SOUND and clip.kind in (kinds or [clip.kind])
        if clip.label not in planted and homes.get(clip.group, split) == split
    }
    if lacking := [split for split in shares if split not in dealt.values()]:
        raise InputError(
            f"{path or 'the synthesiser'} has no {' or '.join(kinds) or 'background'} clip left "
            f"for {', '.join(lacking)}; add clips from other groups, or use fewer splits"
        )
    return ClipPool(dealt, notes)
