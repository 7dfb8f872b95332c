"""A converted model's checksums, which tell whether it is still as it was written.

Reading a large model takes longer than a query may, so a file is hashed again only when its size
or times have changed, as git does with a working tree.
"""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from longear.jobs import replacing

_NAME = ".manifest.json"


def write(folder: Path, revision: str) -> None:
    """Record the files of `folder`, which was converted from `revision` of its model."""
    files = {}
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        # A power cut could otherwise leave zeros in a file whose size and times are right.
        with path.open("r+b") as file:
            os.fsync(file.fileno())
        files[path.relative_to(folder).as_posix()] = {"sha256": _hash(path), "stat": _stat(path)}
    _save(folder, {"revision": revision, "files": files})


def is_intact(folder: Path, revision: str | None) -> bool:
    """Whether `folder` holds a whole conversion of `revision`, or of any if that is None."""
    try:
        manifest = json.loads((folder / _NAME).read_bytes())
        files = {folder / name: entry for name, entry in manifest["files"].items()}
        touched = {path: now for path in files if (now := _stat(path)) != files[path]["stat"]}
        if revision not in (None, manifest["revision"]):
            return False
        if any(_hash(p) != files[p]["sha256"] for p in touched):
            return False
    except (OSError, ValueError, KeyError):
        return False
    if touched:  # The cache was copied or restored.
        for path, now in touched.items():
            files[path]["stat"] = now
        with suppress(OSError):  # A read-only cache is hashed on each load.
            _save(folder, manifest)
    return True


def _save(folder: Path, manifest: dict[str, Any]) -> None:
    with replacing(folder / _NAME) as draft:
        draft.write_text(json.dumps(manifest), "utf-8")


def _stat(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
