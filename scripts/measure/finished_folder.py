"""Time `longear index` as a whole process on a folder in which every file is finished.

    python scripts/measure/finished_folder.py [COUNT]

One clip is really indexed. Its rows are then given to COUNT files that differ in their last bytes.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from longear import Span, audio
from longear.library.indexing import index
from longear.store import Index, transfer

count = int(sys.argv[1]) if sys.argv[1:] else 400
with tempfile.TemporaryDirectory() as scratch:
    os.environ["LONGEAR_HOME"] = scratch
    clip, folder = Path(scratch, "clip.wav"), Path(scratch, "folder")
    audio.Source(Path(__file__).parents[2] / "examples/talk.opus").write_clip(Span(44, 48), clip)
    list(index([clip]))
    store = Index()
    parcel = transfer.pack(store.entry(clip))
    for number in range(count):
        path = folder / f"season {number % 10}" / f"{number}.wav"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(clip.read_bytes()[:-4] + number.to_bytes(4))
        entry = store.entry(path)
        rows = {t: [(entry.digest, *row[1:]) for row in own] for t, own in parcel.rows.items()}
        transfer.plant(entry, replace(parcel, rows=rows))
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "longear", "index", folder], check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{time.perf_counter() - began:.2f} s, {used.ru_utime + used.ru_stime:.2f} s of CPU")
