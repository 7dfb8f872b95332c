"""A speaker encoder with the interface of WeSpeaker's and 3D-Speaker's exports."""

from pathlib import Path

import numpy as np

from longear.models.graph import Graph


def export(folder: Path, name: str = "x") -> str:
    """Its embedding is each band's peak. `name` is its input's."""
    folder.mkdir(exist_ok=True)
    graph = Graph(int8=False)
    features = graph.input(name, np.float32, ["batch", "frames", 80])
    peaks = graph.ReduceMax(features, [1], keepdims=0)
    graph.save(folder / "model.onnx", {"embedding": peaks}, single_file=True)
    return str(folder)
