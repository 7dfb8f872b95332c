"""A run's folder. Once the run ends, it is an ordinary checkpoint.

config.json, model.safetensors, tokenizer...    or a LoRA adapter; written at the end
training/settings.json                          what the run was started with
training/curves/                                for TensorBoard
training/step-N/                                the latest state, until the end
training/result.json                            written last
"""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from longear import jobs
from longear.errors import InputError, StoreError
from longear.jobs import record_io
from longear.jobs.ledgers import require_same


@dataclass(frozen=True)
class Trained:
    """What a stage made, and what that took over all of its runs."""

    folder: str
    steps: int
    parameters: int
    """Those that were trained."""
    seconds: float
    cpu_seconds: float
    """Of the first process."""
    metrics: dict[str, float]
    """Each one's mean over the last steps."""


class Output:
    def __init__(self, path: Path) -> None:
        self.path, self._own = path, path / "training"
        self.curves = self._own / "curves"
        self._settings, self._result = self._own / "settings.json", self._own / "result.json"
        if path.exists() and not self._own.is_dir() and (path.is_file() or any(path.iterdir())):
            raise InputError(f"{path} holds something other than a training run; choose another")

    def require_same(self, settings: dict[str, Any]) -> None:
        """Refuse to go on with a run that was started otherwise."""
        before = record_io.load(self._settings, dict) if self._settings.exists() else settings
        require_same(self.path, {name: before.get(name) for name in settings}, settings)

    def result(self) -> Trained | None:
        return record_io.load(self._result, Trained) if self._result.exists() else None

    def lock(self) -> AbstractContextManager[None]:
        def busy() -> None:
            raise StoreError(f"another process is training in {self.path}; wait, or choose another")

        with self._writing():
            self._own.mkdir(parents=True, exist_ok=True)
        return jobs.exclusive(self._own / "lock", busy)

    def begin(self, settings: dict[str, Any], fresh: bool) -> None:
        """An earlier model stays until the new one takes its place."""
        if fresh:
            self._result.unlink(missing_ok=True)
            self._remove("step-*", "curves")
        self._remove("draft")
        record_io.save(self._settings, settings)

    def latest(self) -> Path | None:
        return max(self._own.glob("step-*"), default=None)

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """The folder in which every process writes what is to be kept or published."""
        with self._writing():
            (self._own / "draft").mkdir(exist_ok=True)
            yield self._own / "draft"

    def keep(self, step: int) -> None:
        """Make the draft the latest state."""
        earlier = [folder.name for folder in self._own.glob("step-*")]
        (self._own / "draft").rename(self._own / f"step-{step:09}")
        self._remove(*earlier)

    def publish(self, result: Trained) -> None:
        """Make the draft the folder's model."""
        # Whatever is left of another kind of model would be loaded in place of this one.
        for pattern in ("config.json", "tools.json", "adapter_*", "model*.safetensors*"):
            for stale in self.path.glob(pattern):
                stale.unlink()
        for file in sorted((self._own / "draft").iterdir(), key=lambda f: "config" in f.name):
            file.replace(self.path / file.name)
        record_io.save(self._result, asdict(result))
        self._remove("draft", "step-*")

    def _remove(self, *patterns: str) -> None:
        for folder in sorted(found for pattern in patterns for found in self._own.glob(pattern)):
            # It loses its name first, so that a kill leaves no part of a state under a good one.
            shutil.rmtree(self._own / "old", ignore_errors=True)
            shutil.rmtree(folder.rename(self._own / "old"))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # PyTorch and safetensors each have their own for a full disk.
            cause = str(error).partition("\n")[0]
            raise StoreError(
                f"cannot write in {self.path} ({cause}); make room and run again: "
                "training goes on from its last saved step"
            ) from error
