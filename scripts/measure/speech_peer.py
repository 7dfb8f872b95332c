"""The peer: faster-whisper, int8, batched, greedy, with word times. Prints its words as JSON.

python scripts/measure/speech_peer.py CONVERTED_MODEL RECORDING THREADS
"""

import json
import sys

from faster_whisper import BatchedInferencePipeline, WhisperModel

if __name__ == "__main__":
    folder, recording, threads = sys.argv[1:]
    model = WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=int(threads))
    segments, _ = BatchedInferencePipeline(model).transcribe(
        recording, beam_size=1, word_timestamps=True
    )
    print(json.dumps([(w.start, w.end, w.word) for segment in segments for w in segment.words]))
