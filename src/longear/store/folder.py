"""The data folder, which holds transcripts and voices and so is for its owner alone."""

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

INDEX = "index.sqlite"
_OWN = (INDEX, "corrections", "locks", "page.key", "replies", "uploads")


def home() -> Path:
    """The folder that holds the index and the corrections."""
    return Path(os.environ.get("LONGEAR_HOME") or user_data_path("longear")).expanduser()


def private_folder(name: str) -> Path:
    """A subfolder of the data folder, made if need be, that other users cannot enter."""
    folder = home() / name
    with suppress(OSError):  # Reading needs no folder, and a write reports its own failure.
        folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        folder.mkdir(0o700, exist_ok=True)
    return folder


def make_private(folder: Path) -> None:
    """Take away other users' access to all that longear keeps in `folder`.

    `LONGEAR_HOME` may name a folder that holds other things too, and that one keeps its own mode.
    """
    entries = list(folder.iterdir())
    own = [path for path in entries if path.name in _OWN or path.name.startswith(INDEX)]
    dedicated = own == entries or folder == user_data_path("longear")
    for path in [*own, folder] if dedicated else own:
        with suppress(OSError):  # a read-only disk, or one without modes
            if (mode := path.stat().st_mode) & 0o077:
                path.chmod(mode & 0o7700)
