"""`longear data trajectories`: every recording's rows, in one file for each split and variant."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from longear import audio, jobs
from longear.data.folder import SetFolder
from longear.data.outcomes import BadReply
from longear.data.parts import Part, Written, stage_rows, write_rows
from longear.data.prompting import Author
from longear.data.records import TASKS, Annotation, Label, Provenance, by_rule, digest
from longear.data.reviewed import Reviewed
from longear.data.trajectories import model_thoughts, oracle, rows
from longear.data.trajectories.oracle import Example, Style
from longear.errors import AudioError, InputError
from longear.jobs import record_io
from longear.jobs.record_io import Record, writing
from longear.reasoning import Section
from longear.reasoning.tasks import Refusal

VERSION = 2  # Raise it when the same labels would give other rows.
KINDS = (rows.TIMELINE, *rows.VARIANTS)


def write_trajectories(
    path: str | os.PathLike[str],
    out: Path | None = None,
    variants: Sequence[str] = KINDS[:2],
    tasks: Sequence[str] = TASKS,
    style: Style | None = None,
    *,
    clips: bool = False,
    progress: jobs.Progress = jobs.no_progress,
    **options: Any,
) -> Written:
    """Write `SPLIT/VARIANT.jsonl` under `out`, which by default is the set's `trajectories/`.

    With `clips`, each crop is a file of its own. With `llm` among the `options`, that model
    writes the thoughts and the timeline's descriptions.
    """
    for flag, given, known in (("--variants", variants, KINDS), ("--tasks", tasks, TASKS)):
        if not given or set(given) - set(known):
            raise InputError(f"{flag} takes some of {', '.join(known)}, not {','.join(given)!r}")
    author = Author.of(options)
    folder, style, written = SetFolder(path), style or Style(), Written()
    root, reviewed = out or folder.path / "trajectories", Reviewed(folder)
    model = author.server.identity if author else ""
    maker = author.provenance(style.seed) if author else by_rule(style.seed)

    def plan(annotation: Annotation) -> tuple[str, Callable[[], Part]]:
        source = folder.audio(annotation.name)
        # Every split's folder lies equally deep. The audio's own link is not followed.
        entry = Path(
            os.path.relpath(source.parent.resolve(), root.resolve() / "split"), source.name
        )
        labels, doubted = reviewed.labels(annotation.name, tasks)
        writer = _Writer(annotation, labels, doubted, entry.as_posix(), style, maker, author)
        made_from = digest(
            VERSION, annotation, labels, doubted, entry, variants, style, maker, model
        )
        return made_from, partial(writer.part, variants)

    made = stage_rows(reviewed, root / ".parts", plan, written, progress=progress)
    made = _with_clips(made, folder, root, written) if clips else made
    splits = set(folder.splits().values())
    replaced = [root / split / f"{variant}.jsonl" for split in splits for variant in variants]
    placed = ((root / row["split"] / f"{row['variant']}.jsonl", row) for row in made)
    return write_rows(placed, replaced, written)


@dataclass
class _Writer:
    """Makes one recording's rows. One that is refused is noted, and the rest go on."""

    annotation: Annotation
    labels: list[Label]
    doubted: list[Label]
    """Those that are rejected or disputed in review."""
    entry: str
    style: Style
    maker: Provenance
    author: Author | None
    refusals: list[str] = field(default_factory=list)
    settled: bool = True

    def part(self, variants: Sequence[str]) -> Part:
        timed = [v for v in variants if v == rows.TIMELINE or rows.VARIANTS[v].timeline]
        timeline = self._timeline() if timed else ()
        made = [
            row
            for variant in variants
            if timeline or variant not in timed
            for row in self._rows(variant, timeline if variant in timed else ())
        ]
        notes = [f"{a.id} is left out: rejected or disputed in review" for a in self.doubted]
        return Part(made, notes + self.refusals, self.settled)

    def _timeline(self) -> tuple[Section, ...]:
        sections = oracle.whole_seconds(self.annotation.timeline, self.annotation.duration)
        seed = self.style.seed
        try:
            if not sections:
                raise Refusal("the annotation has none")
            if author := self.author:
                described = author.map(
                    lambda section: model_thoughts.described(
                        author, self.annotation, section, seed
                    ),
                    sections,
                )
                return tuple(described)
        except (BadReply, Refusal) as refusal:
            self._refuse("no timeline, and no row that needs one", refusal)
            return ()
        return sections

    def _rows(self, variant: str, timeline: Sequence[Section]) -> Iterator[Record]:
        def attempt(example: Example | None) -> Record | Exception:
            try:
                return self._row(example, variant, timeline)
            except (BadReply, InputError, Refusal) as refusal:
                return refusal

        examples: Sequence[Example | None] = [None]
        if variant != rows.TIMELINE:
            every = oracle.examples(self.annotation, self.labels, timeline, self.refusals)
            examples = [example for example in every if not self._has_gap(example)]
        attempts = (self.author.map if self.author else map)(attempt, examples)
        for example, made in zip(examples, attempts, strict=True):
            name = example.id if example else rows.TIMELINE
            if isinstance(made, Exception):
                self._refuse(f"no {variant} row for {name}", made)
            else:
                yield {"id": f"{self.annotation.name}-{name}", "variant": variant} | made

    def _has_gap(self, example: Example) -> bool:
        """Dense captions with one missing would teach a model to pass over what it hears."""
        missing = (label for label in self.doubted if label.task == example.name == "DAC")
        return any(example.span.covers(label.middle) for label in missing)

    def _refuse(self, what: str, error: Exception) -> None:
        """Only a model may do better another time."""
        self.refusals.append(f"{what}: {error}")
        self.settled &= not isinstance(error, BadReply)

    def _row(self, example: Example | None, variant: str, timeline: Sequence[Section]) -> Record:
        whole, settings = self.annotation.whole, rows.VARIANTS[variant if example else "full"]
        if example:
            moves = oracle.moves(example, timeline, whole, settings, self.style)
            if self.author and moves[-1].thought:
                moves = model_thoughts.rethought(
                    self.author, self.annotation, example, timeline, moves, self.style.seed
                )
            row = rows.example_row(example, timeline, moves, self.entry, whole)
        else:
            row = rows.timeline_row(timeline, self.entry, whole, self.annotation.language)
        rows.replay(row, settings)
        return row | self._makers(example.labels if example else (), bool(timeline))

    def _makers(self, labels: Sequence[Label], timed: bool) -> Record:
        """Who wrote the row, and then who made what it is built on."""
        drawn = self.annotation.provenance.get("timeline") if timed else None
        makers = dict.fromkeys(filter(None, [self.maker, drawn, *(a.provenance for a in labels)]))
        return {"provenance": [record_io.plain(maker) for maker in makers]}


def _with_clips(
    made: Iterable[Record], folder: SetFolder, root: Path, written: Written
) -> Iterator[Record]:
    """The same rows, with each crop cut to a file under `clips/` unless it is there."""

    @lru_cache(1)
    def recording(name: str) -> tuple[audio.Source, str]:
        """With some of its digest, since every planted set uses the same names."""
        return audio.Source(folder.audio(name)), folder.annotation(name).sha256[:8]

    def clip(entry: str) -> str:
        file, span = rows.audio_of(entry)
        if not span:
            return entry
        source, mark = recording(name := Path(file).stem)
        path = f"clips/{name}/{span.start:g}-{span.end:g}-{mark}.flac"
        if not (root / path).exists():
            samples = source.crop(span)
            with writing(root / path):
                audio.write(samples, root / path)
        return f"../{path}"

    for row in made:
        try:
            yield row | {"audios": [clip(entry) for entry in row["audios"]]}
        except AudioError as error:
            written.fail(f"no row {row['id']}: {error}")
