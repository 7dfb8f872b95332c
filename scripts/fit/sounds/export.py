"""Write the two trained networks into the package as one ONNX file, with their class names."""

import argparse
import io
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from longear.models.sound_events.front import BANDS
from longear.models.sound_events.head import CLASSES, HEAD
from scripts.fit.sounds.network import POOLED, Head
from scripts.fit.sounds.train import NETWORKS


def load(work: Path) -> tuple[Head, list[str]]:
    networks = []
    for name, kind in NETWORKS.items():
        state = torch.load(work / f"{name}.pt")
        networks.append(kind(len(state["classes"])))
        networks[-1].load_state_dict(state["weights"])
    return Head(*networks).eval(), state["classes"]


def halve(graph: onnx.GraphProto) -> None:
    """Keep the matrices as float16. The runtime widens them once, as it loads."""
    for tensor in graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT and len(tensor.dims) > 1:
            name, stored = tensor.name, f"{tensor.name}.half"
            half = numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(numpy_helper.from_array(half, stored))
            graph.node.insert(0, helper.make_node("Cast", [stored], [name], to=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that `train` wrote to")
    head, classes = load(parser.parse_args().work)
    file = io.BytesIO()
    torch.onnx.export(
        head,
        (torch.zeros(300, POOLED), torch.zeros(3000, BANDS)),
        file,
        input_names=["pooled", "scaled"],
        output_names=["logits", "rest"],
        dynamic_axes={"pooled": {0: "frames"}, "scaled": {0: "mel_frames"}},
        dynamo=False,
    )
    model = onnx.load_from_string(file.getvalue())
    halve(model.graph)
    onnx.save(model, HEAD)
    CLASSES.write_text("".join(f"{name}\n" for name in classes), "utf-8")


if __name__ == "__main__":
    main()
