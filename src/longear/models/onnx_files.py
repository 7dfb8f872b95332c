"""Find the graph in a folder that someone else exported."""

from pathlib import Path

from longear.errors import ModelError


def graph_in(folder: Path, name: str) -> Path:
    """The plainest name is the full model: `model.onnx` before `model.int8.onnx`."""
    paths = sorted(folder.rglob("*.onnx"), key=lambda path: (len(path.name), path))
    if not paths:
        raise ModelError(f"{name} has no .onnx file; give a model that was exported to ONNX")
    return paths[0]
