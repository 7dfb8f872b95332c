"""`longear.Library`: a folder of recordings, searched as one."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from longear.errors import InputError
from longear.indexing.pipeline import is_current
from longear.jobs import Progress, no_progress
from longear.library import forgetting, indexing
from longear.library.listing import FileSet, Listing
from longear.library.results import Forgotten, Hits, LibraryAnswer, Suggestion
from longear.library.suggestions import suggest
from longear.library.summary import Summary, stored_summary
from longear.reasoning import Grounding, Match, Move, Question, Step, Trace, Traced, Trajectory
from longear.recording.options import Options
from longear.recording.recording import Recording, check_search, open
from longear.search.results import Hit
from longear.store import Index
from longear.thinkers.factory import ThinkerMaker, thinker_maker

if TYPE_CHECKING:
    from longear.recording.likeness import Example
    from longear.search.engine import Engine
    from longear.search.index import SearchIndex

LIMIT = 50  # matches
KEPT_OPEN = 8  # recordings, each with its tracks and its thinker in memory
ASKED = 3  # recordings that a language model is asked about, which takes seconds for each


class Library:
    """The recordings in a folder and below it; one file; or with no path, all in the index.

    `options` are those of `longear.open`. A `confined` library leaves out links that lead out of
    its folder. It follows the folder and the index as they change, and threads may share it.
    """

    def __init__(
        self, path: str | os.PathLike[str] | None = None, *, confined: bool = False, **options: Any
    ) -> None:
        self._chosen, self.options = Options.of(options), options
        self.path = None if path is None else Path(path)
        if self.path and not os.path.exists(self.path):  # noqa: PTH110 (which takes any name)
            raise InputError(f"{path}: no such file or folder; check the path")
        self._index = Index()
        self._files = FileSet(self.path, confined, self._index)
        self._documents: dict[str | None, SearchIndex] = {}
        self._lock = threading.Lock()
        self._opened = lru_cache(KEPT_OPEN)(self._recording)

    def recordings(self) -> list[Listing]:
        """Every file, in order of path. Opening an `indexed` one takes no listening."""
        return [
            replace(listing, state="outdated") if self._outdated(listing) else listing
            for listing in self._files.listings()
        ]

    def find_id(self, id: str) -> Listing | None:
        """The file that an id, or its first digits, leads to: also once retagged or converted."""
        return self._files.find_id(id)

    def open(self, path: str | os.PathLike[str], progress: Progress = no_progress) -> Recording:
        """One of the library's files, indexed first if need be. Any other path is refused."""
        recording = open(self._own(path), progress=progress, **self.options)
        return recording if recording.entry.changed else self.stored(recording.path)

    def stored(self, file: Path) -> Recording:
        """The file of a hit or a searchable listing as the index holds it, even if outdated."""
        entry = self._index.entry(file)
        return self._opened(file, entry.digest, Options.of(self.options, entry.options))

    def summary(self, listing: Listing) -> Summary | None:
        """There is one once indexing has finished altogether."""
        if not (listing.id and listing.state == "indexed"):
            return None
        return stored_summary(self._index.known(listing.path, listing.id))

    def index(
        self, progress: Progress = no_progress, ray: str | None = None
    ) -> Iterator[indexing.Report]:
        """Index whatever needs it, with a report as each file is finished."""
        # With no folder, a `new` file may be one that was forgotten and left its corrections.
        unwanted = ("missing",) if self.path else ("missing", "new")
        files = [each.path for each in self._files.listings() if each.state not in unwanted]
        return indexing.index(files, self.options, progress, ray)

    def find(
        self,
        query: str | None = None,
        *,
        like: "Example | None" = None,
        limit: int | None = LIMIT,
        guess: bool = False,
        index: bool | None = None,
        progress: Progress = no_progress,
    ) -> Hits:
        """Matches in all the recordings, best first; none if the thing is absent.

        Files that are not indexed are listed in the result's `skipped`, unless `index` is set.
        Left at None, it indexes only a library that has nothing indexed yet.
        """
        check_search(query, like)
        if limit is not None and limit < 1:
            raise InputError(f"the limit must be 1 or more, not {limit}")
        ready, skipped = self._ready(index, progress)
        if like is not None:
            hits, trace = self._find_like(ready, like, guess)
        else:
            hits, trace = self._find(ready, Grounding(query or "", guess), limit, progress)
        return Hits(hits[:limit], trace, skipped, len(hits[:limit]) < len(hits))

    def ask(
        self,
        question: str,
        options: Sequence[str] | None = None,
        *,
        index: bool | None = None,
        progress: Progress = no_progress,
    ) -> LibraryAnswer:
        """An answer from any of the recordings, citing files. `index` is as in `find`."""
        from longear.library.asking import Asking

        task = Question.of(question, options)
        ready, skipped = self._ready(index, progress)
        if not ready:
            raise InputError(f"{self.path or 'the index'} has no recording to ask; index one first")
        answer = Asking(task, self._engine(ready, progress), ready, self.stored)()
        return LibraryAnswer(
            answer.text, answer.choice, answer.citations, answer.settled, answer.trace, skipped
        )

    def suggest_names(self, recording: Recording) -> list[Suggestion]:
        """Names for its speakers, from the library's other recordings. None is applied."""
        others = {each.id: each for each in self._files.listings() if each.id and each.corrections}
        others.pop(recording.entry.digest, None)
        files = {self._document(listing, no_progress): listing.path for listing in others.values()}
        voices = (
            (voice, file) for own, file in files.items() for voice in own.without_speech.voices
        )
        return suggest(recording.speakers, voices)

    def forget(
        self, *paths: str | os.PathLike[str], corrections: bool = False, stranded: bool = False
    ) -> Forgotten:
        """Erase what was heard in those files or folders; what the user corrected only if asked.

        `stranded` erases the corrections too, with those to other audio that the paths once held.
        """
        own = [Path(path) if self._covers(path) else self._own(path) for path in paths]
        with self._lock:
            self._documents = {}
        self._opened.cache_clear()
        return forgetting.forget(self._index, own, corrections, stranded)

    def _ready(self, index: bool | None, progress: Progress) -> tuple[list[Listing], list[Listing]]:
        """The files to search, one of any copies; and those that cannot be searched."""
        listings = self._files.listings()
        if index or (index is None and not any(listing.searchable for listing in listings)):
            list(self.index(progress))
            listings = self._files.listings()
        firsts = {each.id: each for each in reversed(listings) if each.searchable}
        ready = [each for each in listings if firsts.get(each.id) is each]
        return ready, [listing for listing in listings if not listing.searchable]

    def _find(
        self, ready: Sequence[Listing], task: Grounding, limit: int | None, progress: Progress
    ) -> tuple[list[Hit], Trace]:
        from longear.search.readings import Finding

        if not ready:
            return [], ()
        engine = self._engine(ready, progress)
        finding = Finding(engine, task.query, limit and limit + 1)  # One more tells of more.
        results = finding.results(task.guess)
        hits = [
            Hit.of(r.match, ready[r.document].path, ready[r.document].id or "") for r in results
        ]
        best = f"the best is in {hits[0].file}" if hits else "none has it"
        last = Move(f"Of {len(ready)} recordings, {best}.", notes=finding.notes(results))
        trace: Trace = (Trajectory(task, (), tuple(map(Step, [*map(Move, finding.steps), last]))),)
        if self._chosen.is_builtin:
            return hits, trace
        leads = [*results, *engine.passages(task.query, 2 * ASKED)]
        likeliest = list(dict.fromkeys(ready[lead.document].path for lead in leads))[:ASKED]
        hits, theirs = self._in_each(
            likeliest, lambda recording, guess: recording.find(task.query, guess=guess), task.guess
        )
        return hits, trace + theirs

    def _find_like(
        self, ready: Sequence[Listing], like: "Example", guess: bool
    ) -> tuple[list[Hit], Trace]:
        if not (isinstance(like, str | os.PathLike) and os.path.isfile(like)):  # noqa: PTH113
            raise InputError("in a folder, --like takes a short audio file; save one with --clips")
        files = [listing.path for listing in ready]
        return self._in_each(
            files, lambda recording, guess: recording.find(like=like, guess=guess), guess
        )

    def _in_each(
        self, files: Sequence[Path], find: Callable[[Recording, bool], Traced[Match]], guess: bool
    ) -> tuple[list[Hit], Trace]:
        """Each file's matches, best first. Only where none has any is the best `guess` given."""
        hits: list[Hit] = []
        trace: Trace = ()
        for guessing in (False, True) if guess else (False,):
            for file in files:
                recording = self.stored(file)
                matches = find(recording, guessing)
                hits += [Hit.of(match, file, recording.entry.digest) for match in matches]
                trace += matches.trace
            if hits:
                break
        hits.sort(key=lambda hit: -hit.score)
        return hits[:1] if guessing else hits, trace

    def _recording(self, file: Path, digest: str, options: Options) -> Recording:
        """`digest` is for the cache, which must not take a changed file for the old one."""
        return Recording(self._index.entry(file), options, self._make_thinker)

    @cached_property
    def _make_thinker(self) -> ThinkerMaker:
        return thinker_maker(self._chosen)

    def _engine(self, ready: Sequence[Listing], progress: Progress) -> "Engine":
        """Its documents are those recordings, in that order. They are kept in memory."""
        from longear.search.engine import Engine

        with self._lock:
            documents: list[SearchIndex] = []
            for listing in ready:  # Only one that has to be made again reports any progress.
                documents.append(
                    self._document(
                        listing, lambda *_: progress("Reading", len(documents), len(ready))
                    )
                )
            self._documents = {document.entry.digest: document for document in documents}
        return Engine(documents)

    def _document(self, listing: Listing, progress: Progress) -> "SearchIndex":
        from longear.search.index import SearchIndex

        if (kept := self._documents.get(listing.id)) and kept.revision == listing.revision:
            return kept
        entry = self._index.known(listing.path, listing.id or "")
        return SearchIndex(entry, progress, self._chosen.threads)

    def _outdated(self, listing: Listing) -> bool:
        if not (listing.id and listing.state == "indexed"):
            return False
        entry = self._index.known(listing.path, listing.id)
        return not is_current(entry, Options.of(self.options, entry.options))

    def _own(self, path: str | os.PathLike[str]) -> Path:
        """The library's name for that file. A relative path may start from the library's folder."""
        files = self._files.files()
        by_real = {real: file for file, real in reversed(files.items())}
        for reading in (Path(path), (self.path or Path()) / path):
            if reading in files:
                return reading
            if "\0" not in str(reading) and (file := by_real.get(os.path.realpath(reading))):
                return file
        raise InputError(f"{path} is not one of the library's recordings; choose one that it lists")

    def _covers(self, path: str | os.PathLike[str]) -> bool:
        if self.path is None:
            return True
        return not self._files.confined and Path(path).resolve().is_relative_to(self.path.resolve())
