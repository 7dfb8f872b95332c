"""From a folder of audio to annotated recordings in a set."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from longear import audio
from longear.data.annotate.indexed import from_index
from longear.data.annotate.outline import outlined
from longear.data.annotate.scenario import suggest
from longear.data.folder import SetFolder, is_set, name_for
from longear.data.outcomes import Attempts, Outcome
from longear.data.records import Annotation, Language, Provenance, by_rule, digest
from longear.data.reviewed import Reviewed
from longear.errors import AudioError, InputError, ModelError
from longear.jobs import Progress, no_progress
from longear.library.indexing import index
from longear.reasoning import Heard
from longear.recording import recording as recordings
from longear.recording.options import Options
from longear.recording.recording import Recording
from longear.span import format_time
from longear.store import Index
from longear.thinkers.builtin import Models
from longear.thinkers.factory import connect
from longear.tracks.wording import spoken_language

VERSION = 2  # Raise it when the same tracks would give another annotation.
REPLY_SHARE = 0.75  # of `--context`: five minutes of speech take about 4,000 tokens to write down
HEADER_ERROR = 1.05  # A header's duration that is this near the limit does not decide.


@dataclass(frozen=True)
class Choices:
    shortest: float = 30.0
    longest: float = 1800.0
    """In seconds. The paper's recordings run up to half an hour."""
    link: bool = False
    """Link to the audio instead of copying it into the set."""
    force: bool = False
    """Replace an annotation even if that changes entries that have been judged."""
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.shortest <= self.longest:
            raise InputError("--shortest must not be more than --longest")


def annotate(
    folder: str | os.PathLike[str],
    out: str | os.PathLike[str],
    choices: Choices | None = None,
    *,
    ray: str | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> Iterator[Outcome]:
    """Annotate the recordings in `folder`, or one file, into the set `out`: an outcome a file.

    `options` are those of `longear.open`; with `audio_llm`, that model writes the four tracks.
    With `ray`, a cluster does the indexing, which is nearly all of the work.
    """
    paths = _recordings(Path(folder), Path(out))
    stage = _Stage(Path(folder), Path(out), choices or Choices(), options, progress)
    stage.check_links(paths)
    unwanted = {path: outcome for path in paths if (outcome := stage.by_header(path))}
    yield from unwanted.values()
    attempt = Attempts()
    for report in index([p for p in paths if p not in unwanted], stage.hearing, progress, ray):
        if report.error:
            yield Outcome(str(report.path), "failed", str(report.error))
        else:
            yield attempt(str(report.path), partial(stage.annotate, report.path))
    yield from stage.withdraw_stale()


def _recordings(folder: Path, out: Path) -> list[Path]:
    """The media files in `folder`, but for those of any set inside it, such as edited copies."""
    if not folder.is_dir():
        audio.require_file(folder)
        return [folder]
    if folder.resolve().is_relative_to(out.resolve()):
        raise InputError(f"{folder} lies within the set {out}; give --out a folder of its own")
    paths = [
        path
        for path in audio.media_files(folder)
        if not any(is_set(folder / parent) for parent in path.relative_to(folder).parents[:-1])
    ]
    if not paths:
        raise AudioError(f"{folder} holds no audio or video files outside a set; check the folder")
    return paths


class _Stage:
    def __init__(
        self, root: Path, out: Path, choices: Choices, options: dict[str, Any], progress: Progress
    ) -> None:
        if (chosen := Options.of(options)).llm:
            raise InputError("annotation needs a model that hears; give --audio-llm, not --llm")
        self._server = connect(chosen) if chosen.audio_llm else None
        self._model = self._server.identity if self._server else ""
        self._models = Models.local()
        self._room = round(REPLY_SHARE * chosen.context)
        # A server's key never goes to a cluster, so the index is made without the server.
        self.hearing = {k: v for k, v in options.items() if k not in ("audio_llm", "llm_model")}
        self._root, self._choices, self._progress = root, choices, progress
        self._folder = SetFolder.create(out)
        self._names = {_mark(name): name for name in self._folder.names()}
        self._reviewed, self._stale = Reviewed(self._folder), set[str]()
        self._seen: dict[str, Path] = {}

    def check_links(self, paths: list[Path]) -> None:
        """A link to a file that has changed would put old labels on new audio."""
        links = self._folder.links()
        for path in paths:
            for name in links.get(path.resolve(), ()):
                with suppress(AudioError):  # Indexing reports it.
                    if not Index().entry(path).digest.startswith(_mark(name)):
                        self._stale.add(name)

    def withdraw_stale(self) -> Iterator[Outcome]:
        """Last of all, since their audio may turn up under another file's name."""
        for name in sorted(self._stale):
            self._folder.withdraw(name)
            yield Outcome(name, "skipped", "withdrawn, since the file that it links to has changed")

    def by_header(self, path: Path) -> Outcome | None:
        """So that no time goes on listening to a file that is plainly too long."""
        with suppress(AudioError):  # Indexing reports it.
            promised = audio.Source(path).estimated_duration
            if promised > HEADER_ERROR * self._choices.longest:
                return self._outside(path, promised)
        return None

    def annotate(self, path: Path) -> Outcome:
        recording = recordings.open(path, **self.hearing)
        name = name_for(path, recording.entry.digest)
        name = self._names.get(_mark(name), name)  # as it was before any renaming
        if (twin := self._seen.setdefault(recording.entry.digest, path)) != path:
            return Outcome(str(path), "skipped", f"the same audio as {twin}")
        if not self._choices.shortest <= recording.duration <= self._choices.longest:
            return self._outside(path, recording.duration)
        return self._add(name, recording)

    def _add(self, name: str, recording: Recording) -> Outcome:
        path, seed = recording.path, self._choices.seed
        if name in self._stale:
            self._folder.drop_audio(name)
            self._stale.remove(name)
        self._folder.add_audio(name, path, self._choices.link)
        writers = [model and model.identity for model in vars(self._models).values()]
        made_from = digest(VERSION, recording.tracks, writers, self._model and (self._model, seed))
        before = self._folder.annotation(name) if _mark(name) in self._names else None
        if before and before.made_from == made_from:
            return Outcome(name, "unchanged", _summary(before))
        source = path.name if path == self._root else path.relative_to(self._root).as_posix()
        language: Language = "CN" if spoken_language(recording.speech) == "zh" else "EN"
        blank = Annotation(name, source, recording.entry.digest, recording.duration, language)
        made, notes = self._filled(replace(blank, made_from=made_from), recording)
        if (
            before
            and not self._choices.force
            and (lost := self._reviewed.entries_lost(before, made))
        ):
            why = f"a new annotation would change {lost} of the entries that have been judged"
            return Outcome(name, "skipped", f"{why}; give --force to have those judged again")
        self._folder.save_annotation(made)
        return Outcome(name, "made", _summary(made), tuple(notes))

    def _filled(self, blank: Annotation, recording: Recording) -> tuple[Annotation, list[str]]:
        makers = dict.fromkeys(("scenario", "timeline", "passages"), by_rule())
        if names := [model.model for model in vars(self._models).values() if model]:
            makers["titles and summaries"] = Provenance("model", ", ".join(names))
        makers["speakers"] = Provenance("model", f"{by_rule().name} voice encoder")
        voices = tuple(
            replace(voice, embedding=(), encoder=None) for voice in recording.tracks.voices
        )
        blank, heard = replace(blank, voices=voices, provenance=makers), recording.heard
        if self._server:
            from longear.data.annotate.served import from_model

            request = self._server, self._room, self._choices.seed, self._progress
            made, notes = from_model(blank, recording, *request)
            heard = Heard(made.tracks(), heard.read)
        else:
            made, notes = from_index(blank, recording), []
        notes += [f"its audio is damaged at {span.clock(1)}" for span in recording.damage[:1]]
        scenario, reason = suggest(made)
        made = replace(made, scenario=scenario, scenario_reason=reason)
        try:
            return outlined(made, heard, self._models, self._progress), notes
        except ModelError as error:  # With no digest, the next run tries again.
            bare = outlined(replace(made, made_from=""), heard, Models())
            return bare, [*notes, f"its passages have no titles or summaries: {error}"]

    def _outside(self, path: Path, duration: float) -> Outcome:
        if duration > self._choices.longest:
            limit = f"over --longest {format_time(self._choices.longest)}"
        else:
            limit = f"under --shortest {format_time(self._choices.shortest)}"
        return Outcome(str(path), "skipped", f"{format_time(duration)} is {limit}")


def _mark(name: str) -> str:
    """The start of its file's digest, with which `name_for` ends a recording's name."""
    return name.rpartition("-")[2]


def _summary(annotation: Annotation) -> str:
    others = len(annotation.sound) + len(annotation.music) + len(annotation.environment)
    facts = (format_time(annotation.duration), annotation.language, annotation.scenario or "silent")
    return f"{', '.join(facts)}; sentences {len(annotation.speech)}, other entries {others}"
