"""The peer: faster-whisper, int8, batched, greedy, with word times. Prints its words as JSON.

python scripts/measure/speech_peer.py CONVERTED_MODEL THREADS RECORDING...
"""

import json
import sys
from pathlib import Path

from faster_whisper import BatchedInferencePipeline, WhisperModel

from longear import audio  # The peer's own reader does not run on PyAV 19.


def words(pipeline, path):
    segments, _ = pipeline.transcribe(audio.read(Path(path)), beam_size=1, word_timestamps=True)
    return [(word.start, word.end, word.word) for segment in segments for word in segment.words]


if __name__ == "__main__":
    folder, threads, *paths = sys.argv[1:]
    model = WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=int(threads))
    print(json.dumps([words(BatchedInferencePipeline(model), path) for path in paths]))
