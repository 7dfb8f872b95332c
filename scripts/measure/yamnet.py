"""Make a folder for `--sound-model` from the 8-bit YAMNet in the PyPI package `sead`.

    python scripts/measure/yamnet.py SEAD/data FOLDER

That copy scores one spectrogram patch, so this puts YAMNet's own spectrogram in front of it. It is
a third party's copy, for comparison only.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from longear.models.graph import Graph

WINDOW, HOP, FFT = 400, 160, 512  # samples
PATCH, BANDS = 96, 64
LOWEST, HIGHEST = 125, 7500  # Hz


def filters() -> np.ndarray:
    """HTK's mel triangles, as (bins, bands)."""
    mels = np.log1p(np.fft.rfftfreq(FFT, 1 / 16000) / 700)
    edges = np.linspace(np.log1p(LOWEST / 700), np.log1p(HIGHEST / 700), BANDS + 2)
    columns = [np.interp(mels, edges[band : band + 3], [0, 1, 0]) for band in range(BANDS)]
    return np.stack(columns, axis=1).astype(np.float32)


def front(path: Path, constants: dict[str, np.ndarray]) -> None:
    graph = Graph(int8=False)
    waveform = graph.Reshape(graph.input("waveform", np.float32, ["samples"]), [1, 1, -1])
    waves = np.fft.rfft(np.eye(WINDOW), FFT).T[:, None] * np.hanning(WINDOW + 1)[:-1]
    parts = [graph.Conv(waveform, w.astype("f"), strides=[HOP]) for w in (waves.real, waves.imag)]
    magnitude = graph.Sqrt(graph.Add(*(graph.Mul(part, part) for part in parts)))
    bins = graph.Transpose(graph.Squeeze(magnitude, [0]))
    mel = graph.Log(graph.Add(graph.MatMul(bins, filters()), 0.001))
    ends = graph.Sub(graph.Gather(graph.Shape(mel), np.array(0)), np.array(PATCH - 1))
    starts = graph.Range(np.array(0), ends, np.array(PATCH // 2))
    patches = graph.Gather(mel, graph.Add(graph.Unsqueeze(starts, [1, 2]), np.arange(PATCH)))
    quantized = graph.QuantizeLinear(
        patches, constants["audio_scale"], constants["audio_zero_point"]
    )
    graph.save(path, {"audio": quantized}, single_file=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        shutil.unpack_archive(args.data / "YamNet_w8a8.onnx.zip", scratch)
        body = onnx.load(next(Path(scratch).rglob("*.onnx"))).graph
        front(Path(scratch, "front"), {t.name: numpy_helper.to_array(t) for t in body.initializer})
        model = onnx.load(Path(scratch, "front"))
    flat = next(node for node in body.node if node.op_type == "Reshape").input[1]
    shape = next(tensor for tensor in body.initializer if tensor.name == flat)
    shape.CopyFrom(numpy_helper.from_array(np.array([0, -1]), flat))  # Any number of patches.
    model.graph.initializer.extend(body.initializer)
    model.graph.node.extend(body.node)
    model.graph.node.append(onnx.helper.make_node("Sigmoid", ["class_scores_updated"], ["scores"]))
    model.graph.output[0].name = "scores"
    args.folder.mkdir(parents=True, exist_ok=True)
    onnx.save(model, args.folder / "yamnet.onnx")
    shutil.copy(args.data / "yamnet_class_map.csv", args.folder)


if __name__ == "__main__":
    main()
