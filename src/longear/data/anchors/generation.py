"""`longear data anchors` and `rebuild`: edited recordings, their manifest and their chains."""

import os
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from longear import jobs
from longear.audio import RATE, Samples, operators
from longear.audio.operators import KINDS, Kind
from longear.data.anchors import layout, manifest
from longear.data.anchors.chains import Chain, draw_chain
from longear.data.anchors.manifest import Anchor, Step
from longear.data.anchors.sites import SiteSampler, Transcript
from longear.data.clip_pool import ClipPool, sound_pool
from longear.data.folder import SetFolder
from longear.data.parts import Part, Written, stage_rows, write_rows
from longear.data.records import Annotation, by_rule, digest
from longear.data.reviewed import Reviewed
from longear.data.splits import DEFAULT_SHARES
from longear.data.wording import sound_phrase
from longear.errors import AudioError, InputError
from longear.jobs import record_io
from longear.jobs.record_io import Record
from longear.reasoning.tasks import Refusal

MOST = 100  # anchors of one recording
OTHER_SHARE = 0.1  # of the sound clips, for a split with a name of the user's own
SOUND_SECONDS = (0.8, 9.0)  # what AudioSpan's sounds plausibly span
NOISE_SECONDS = 5  # It is repeated to fit an edit.


@dataclass(frozen=True)
class Rebuilt:
    written: list[str]
    present: int
    """How many were there already."""
    notes: list[str]
    """One for each that could not be rebuilt."""


def write_anchors(
    path: str | os.PathLike[str],
    kinds: Sequence[str] = KINDS,
    count: int | None = None,
    *,
    sounds: Path | None = None,
    labels: Sequence[str] = (),
    seed: int = 0,
    force: bool = False,
    workers: int = 1,
    progress: jobs.Progress = jobs.no_progress,
) -> Written:
    """Make `count` anchor recordings of each recording, by default one of each kind.

    Chains that have been judged are replaced only with `force`.
    """
    if not kinds or set(kinds) - set(KINDS):
        raise InputError(f"--kinds takes some of {', '.join(KINDS)}, not {','.join(kinds)!r}")
    if not 0 < (count := len(kinds) if count is None else count) <= MOST:
        raise InputError(f"--count runs from 1 to {MOST}, not {count}")
    folder, written = SetFolder(path), Written()
    splits, chosen = folder.splits(), [kind for kind in KINDS if kind in kinds]
    shares = {s: DEFAULT_SHARES.get(s, OTHER_SHARE) for s in sorted(set(splits.values()))}
    pool = sound_pool(sounds, labels, shares or DEFAULT_SHARES, written.notes)
    settings = digest(chosen, count, seed, list(pool.clips.items()))

    def plan(annotation: Annotation) -> tuple[str, Callable[[], Part]]:
        planter = _Planter(folder, annotation, pool, splits[annotation.name], seed)
        order = random.Random(digest(seed, annotation.name)).sample(chosen, len(chosen))
        made_from = digest(annotation, planter.split, settings)
        return made_from, lambda: planter.part((order * count)[:count])

    root, reviewed = folder.path, Reviewed(folder)
    made = stage_rows(reviewed, root / ".parts/anchors", plan, written, workers, progress)
    placed = (
        (layout.file_of(root, row) if "qa_id" in row else root / layout.MANIFEST, row)
        for row in (made if force else reviewed.protect_questions(["chain"], made))
    )
    write_rows(placed, layout.files_of(root, ["chain"]), written)
    listed = {root / anchor.audio_path for anchor in manifest.read_anchors(root, [])}
    for stale in set(root.glob(f"{layout.EDITED}/[!.]*.flac")) - listed:
        stale.unlink(missing_ok=True)
    for note in rebuild(path, progress).notes:  # Finished recordings whose audio has since gone.
        written.fail(note)
    return written


def rebuild(path: str | os.PathLike[str], progress: jobs.Progress = jobs.no_progress) -> Rebuilt:
    """Make each missing file of the manifest again. One that comes out different is not kept."""
    folder, notes, written = SetFolder(path), list[str](), list[str]()
    if not (folder.path / layout.MANIFEST).is_file():
        raise InputError(f"{folder.path} has no anchors; run longear data anchors")
    anchors, present = manifest.read_anchors(folder.path, notes), 0

    @lru_cache(1)
    def source(name: str) -> Samples:
        return manifest.read_source(folder, folder.annotation(name))

    for number, anchor in enumerate(anchors, 1):
        try:
            if (target := manifest.within(folder.path, anchor.audio_path, "anchor")).is_file():
                present += 1
                continue
            samples = anchor.render(folder.path, source(anchor.source))
            if manifest.fingerprint(samples) != anchor.samples_sha256:
                raise AudioError(
                    "the samples differ from the manifest's; check that its source and overlay "
                    "are unchanged, and that PyAV is the version that made the set"
                )
        except (AudioError, InputError) as error:
            notes.append(f"{anchor.media_id}: {error}")
            continue
        manifest.store(samples, target)
        written.append(anchor.audio_path)
        progress("rebuilding", number, len(anchors))
    return Rebuilt(written, present, notes)


@dataclass
class _Planter:
    """Makes one recording's anchors."""

    folder: SetFolder
    annotation: Annotation
    pool: ClipPool
    split: str
    seed: int

    def part(self, kinds: Sequence[Kind]) -> Part:
        transcript = Transcript(self.annotation)
        made, refusals = list[Record](), dict[str, list[str]]()
        for number, kind in enumerate(kinds):
            rng = random.Random(digest(self.seed, self.annotation.name, number))
            try:
                overlay, sound, credit = self._overlay(kind, rng)
                seconds = len(overlay) / RATE if overlay is not None and sound else None
                sampler = SiteSampler(transcript, kind, overlay, seconds, rng)
                chain = draw_chain(sampler, self.annotation.language, sound)
            except Refusal as refusal:
                refusals.setdefault(str(refusal), []).append(kind)
                continue
            anchor = self._planted(chain, credit, number)
            made += [record_io.plain(anchor), *self._questions(chain, anchor)]
        return Part(made, [f"no {', '.join(own)} anchor: {why}" for why, own in refusals.items()])

    def _overlay(self, kind: Kind, rng: random.Random) -> tuple[Samples | None, str, str]:
        """What is laid over, its name in words if it is a sound, and its credit."""
        if kind == "noise":
            generator = np.random.default_rng(rng.getrandbits(64))
            return operators.noise(NOISE_SECONDS * RATE, generator, rng.uniform(0, 1)), "", ""
        if kind != "sound":
            return None, "", ""
        heard = {entry.label for entry in (*self.annotation.sound, *self.annotation.environment)}
        unheard = [label for label in self.pool.labels(self.split) if label not in heard]
        if not unheard:
            raise Refusal("each sound on offer for its split is in the recording already")
        clip, samples = self.pool.draw(self.split, rng.choice(unheard), rng)
        shortest, longest = (round(seconds * RATE) for seconds in SOUND_SECONDS)
        fitted = np.resize(samples, min(max(len(samples), shortest), longest))
        credit = "; ".join(filter(None, (clip.name, clip.credit, clip.licence)))
        return fitted, sound_phrase(clip.label, self.annotation.language), credit

    def _planted(self, chain: Chain, credit: str, number: int) -> Anchor:
        root, first = self.folder.path, chain.edits[0]
        clock = operators.time_map(chain.edits, len(self._source) / RATE)
        steps = tuple(
            Step(e.start, e.end, e.amount, clock(e.start), clock(e.end)) for e in chain.edits
        )
        overlay = "" if first.overlay is None else manifest.store_overlay(root, first.overlay)
        name = f"{self.annotation.name}-{digest(number, first.kind, steps, overlay)[:8]}"
        anchor = Anchor(
            name,
            f"{layout.EDITED}/{name}.flac",
            self.annotation.name,
            first.kind,
            steps,
            overlay,
            credit,
            clock.edited[-1],
            by_rule(self.seed),
        )
        samples = anchor.render(root, self._source)
        manifest.store(samples, root / anchor.audio_path)
        return replace(anchor, samples_sha256=manifest.fingerprint(samples))

    def _questions(self, chain: Chain, anchor: Anchor) -> Iterator[Record]:
        about = (anchor.audio_path, anchor.duration, self.annotation.language)
        for step, link in enumerate(chain.links, 1):
            row = layout.question_row(
                f"Q{step}", *about, link.question, link.evidence, anchor.provenance
            )
            place = {"chain_id": anchor.media_id, "step": step, "edit": anchor.edit}
            yield row | layout.choice_fields(link.options, link.right) | place

    @cached_property
    def _source(self) -> Samples:
        return manifest.read_source(self.folder, self.annotation)
