"""Where models come from, and where their converted forms are kept."""

import hashlib
import os
import re
import shutil
import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from longear.errors import ModelError
from longear.jobs import exclusive, scratch
from longear.models import manifest


def cache_folder() -> Path:
    return Path(os.environ.get("LONGEAR_CACHE") or user_cache_path("longear")).expanduser()


def identity(name: str) -> str:
    """What tells one model from another: its hub name, or a folder's path and state."""
    folder = _local(name)
    if not folder.is_dir():
        return name
    files = [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in sorted(folder.iterdir())]
    return f"{folder.resolve()}@{_digest(repr(files))}"


def fetch(name: str, patterns: Sequence[str]) -> Path:
    """The folder `name`, or else the hub model's files that match `patterns`, downloaded."""
    return _source(name, patterns, staging=None)


def converted(
    name: str, form: str, patterns: Sequence[str], convert: Callable[[Path, Path], None]
) -> Path:
    """The cached folder that `convert(source, target)` makes of a model, made on first use.

    `form` names the conversion and its version. A cached model needs no network, and one that is
    damaged or was cut short is made again. Weights that were downloaded only to be converted are
    then deleted, unless LONGEAR_KEEP_DOWNLOADS is set, so `convert` must not link to them.
    With no `patterns`, nothing is downloaded.
    """
    stem = re.sub(r"\W+", "-", Path(name).name)
    folder = cache_folder() / f"{stem}-{form}-{_digest(identity(name))}"
    revision = _revisions().get(name)
    if manifest.is_intact(folder, revision):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with exclusive(folder.with_name(f".{folder.name}.lock"), busy=lambda: None):
            if not manifest.is_intact(folder, revision):  # Another process may have just made it.
                _convert_into(folder, name, patterns, convert)
    except OSError as error:
        raise ModelError(
            f"cannot convert {name} into {folder.parent}: {error}; "
            "check the model's files, or set LONGEAR_CACHE to a folder with room"
        ) from error
    return folder


def _convert_into(
    folder: Path, name: str, patterns: Sequence[str], convert: Callable[[Path, Path], None]
) -> None:
    from longear.jobs.display import activity

    # It outlives a conversion that fails, so that the next attempt need not download again.
    staging = folder.with_name(f".{folder.name}.download")
    keep = os.environ.get("LONGEAR_KEEP_DOWNLOADS")
    source = _source(name, patterns, None if keep else staging) if patterns else _local(name)
    with activity(f"Converting {name}"), scratch(folder.parent, ".converting-") as draft:
        convert(source, draft)
        # A snapshot's folder is named after its commit, so pinning that later costs no conversion.
        manifest.write(draft, _revisions().get(name, source.name))
        with suppress(FileNotFoundError):
            folder.rename(draft.with_name("damaged"))
        draft.rename(folder)
    shutil.rmtree(staging, ignore_errors=True)


def _source(name: str, patterns: Sequence[str], staging: Path | None) -> Path:
    folder = _local(name)
    if folder.is_dir():
        return folder

    from longear.models.download import download

    return download(name, _revisions().get(name), patterns, staging)


def _local(name: str) -> Path:
    return Path(name).expanduser()


@cache
def _revisions() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("revisions.toml").read_text("utf-8"))


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:12]
