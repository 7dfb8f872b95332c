"""CPU seconds for each hundred files of one length, which must not grow as the index does.

    python scripts/measure/one_length.py [HUNDREDS]

Each file is three seconds of noise, and gets a correction once it is indexed.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import longear
from longear import audio
from longear.library.indexing import index
from longear.tracks.records import Event

rng = np.random.default_rng(0)
with tempfile.TemporaryDirectory() as scratch:
    os.environ["LONGEAR_HOME"] = str(Path(scratch, "home"))
    for hundred in range(int(sys.argv[1]) if sys.argv[1:] else 6):
        paths = [Path(scratch, f"{hundred}-{number}.wav") for number in range(100)]
        for path in paths:
            audio.write(rng.normal(0, 0.01, 3 * audio.RATE).astype(np.float32), path)
        began = time.process_time()
        assert {report.state for report in index(paths, {"threads": 1})} == {"new"}
        print(f"{time.process_time() - began:.1f}", end=" ", flush=True)
        for recording in map(longear.open, paths):
            assert not recording.corrections
            recording.correct_event("sounds", None, Event(1, 2, "knock", 1))
