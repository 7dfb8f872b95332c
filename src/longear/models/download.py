"""Download a model's files from the Hugging Face hub, saying which model and how large it is."""

import errno
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from huggingface_hub import model_info, snapshot_download
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from huggingface_hub.utils.tqdm import are_progress_bars_disabled, tqdm

from longear.errors import ModelError
from longear.jobs.display import byte_progress

_PATIENCE = 10  # seconds for the hub's first reply
_WORTH_ANNOUNCING = 1_000_000  # bytes


def download(
    name: str, revision: str | None, patterns: Sequence[str], staging: Path | None = None
) -> Path:
    """The folder that holds the model's files which match `patterns`.

    They go to the Hugging Face cache. Given `staging`, they go there instead, for the caller to
    delete, unless the cache holds most of their bytes already.
    """
    _spell_out_socks()
    snapshot: Callable[..., Any] = partial(
        snapshot_download, name, revision=revision, allow_patterns=list(patterns)
    )
    try:
        cache = staging if staging and staging.is_dir() else None
        try:
            # This fails at once without a network, where a download would go on retrying.
            model_info(name, revision=revision, timeout=_PATIENCE)
        except Exception:
            with suppress(FileNotFoundError):
                return Path(snapshot(cache_dir=cache, local_files_only=True))
            raise
        files = snapshot(cache_dir=cache, dry_run=True, tqdm_class=_meter(_ignore))
        missing = sum(file.file_size for file in files if file.will_download)
        cached = sum(file.file_size for file in files) - missing
        if staging and missing > cached and not cache:
            cache, missing = staging, missing + cached
        if missing < _WORTH_ANNOUNCING or are_progress_bars_disabled():
            return Path(snapshot(cache_dir=cache, tqdm_class=_meter(_ignore)))
        with byte_progress(f"Downloading {name}", missing) as show:
            return Path(snapshot(cache_dir=cache, tqdm_class=_meter(show)))
    except (HFValidationError, RepositoryNotFoundError) as error:
        raise ModelError(
            f"{name!r} is neither a folder nor a public model on the hub; check the name"
        ) from error
    except Exception as error:  # The hub client lets its HTTP library's own errors through.
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        fix = "check the connection and the name, or give a folder that holds the model"
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            variable = "LONGEAR_CACHE" if staging and staging.is_dir() else "HF_HOME"
            fix = f"make room, or set {variable} to a folder that has some"
        raise ModelError(f"cannot download {name} from the model hub ({cause}); {fix}") from error


def _spell_out_socks() -> None:
    """GNOME writes its proxy as socks://, a scheme that the hub client refuses."""
    for variable, value in list(os.environ.items()):
        if variable.lower().endswith("_proxy") and value.startswith("socks://"):
            os.environ[variable] = value.replace("socks://", "socks5://", 1)


def _ignore(done: float) -> None:
    pass


def _meter(show: Callable[[float], None]) -> Any:
    """A stand-in for the hub client's bars, which draws nothing and tells `show` of the bytes."""
    furthest = 0.0

    class Meter(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]
            self._in_bytes = options.get("unit") == "B"

        def update(self, n: float | None = 1) -> None:
            nonlocal furthest
            self.n += n or 0
            # One bar counts the bytes received and another those written; either may be ahead.
            if self._in_bytes and self.n > furthest:
                furthest = self.n
                show(furthest)

    return Meter
