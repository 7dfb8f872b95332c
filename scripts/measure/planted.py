"""Processor time that planting and rule-written trajectories take.

python scripts/measure/planted.py [--count 200] [--sounds CLIPS] [--set SET]
"""

import argparse
import tempfile
import time
from pathlib import Path

from longear.data.folder import SetFolder
from longear.data.planted import plant
from longear.data.trajectories import write_trajectories


def time_rows(folder: SetFolder, out: Path) -> None:
    hours = sum(annotation.duration for annotation in folder.annotations()) / 3600
    began = time.process_time()
    rows = sum(write_trajectories(folder.path, out).rows.values())
    spent = time.process_time() - began
    print(f"trajectories: {rows} rows for {hours:.1f} h, {spent / hours:.2f} CPU s an hour")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--sounds", type=Path, help="labelled clips, in place of synthesised ones")
    parser.add_argument("--set", type=SetFolder, help="a labelled set to time trajectories on too")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        began = time.process_time()
        plant(Path(scratch, "set"), given.count, sounds=given.sounds)
        spent = time.process_time() - began
        print(f"plant: {1000 * spent / given.count:.0f} CPU ms a recording, with its WAV file")
        time_rows(SetFolder(Path(scratch, "set")), Path(scratch, "planted"))
        if given.set:
            time_rows(given.set, Path(scratch, "given"))


if __name__ == "__main__":
    main()
