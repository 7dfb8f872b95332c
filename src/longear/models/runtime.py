"""ONNX Runtime sessions, set up one way for every model."""

import ctypes
import platform
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import onnxruntime

from longear.errors import ModelError
from longear.models.arrays import Array

Held = Any
"""A tensor that stays on the session's device between calls; `.numpy()` reads it."""

_CUDA = "CUDAExecutionProvider"

onnxruntime.disable_telemetry_events()
# Reusing tensors' memory saves a twentieth of the time. One store serves every model, since each
# store stays as large as it has ever been.
with suppress(RuntimeError):  # The program that imports us has set one up already.
    onnxruntime.create_and_register_allocator(
        onnxruntime.OrtMemoryInfo(
            "Cpu",
            onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR,
            0,
            onnxruntime.OrtMemType.DEFAULT,
        ),
        onnxruntime.OrtArenaCfg({}),
    )


class Session:
    """One loaded graph. Several threads may call it at once, and none holds the GIL meanwhile."""

    def __init__(self, path: Path, threads: int = 1, device: str = "cpu") -> None:
        self._device = parse_device(device)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4  # Failures arrive as exceptions.
        # Shapes change with every decoded token, so plans for them would hoard memory.
        options.enable_mem_pattern = False
        options.add_session_config_entry("session.use_env_allocators", "1")
        # Idle threads that spin would take the cores of the models running beside this one.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        kind, number = self._device
        providers = [(_CUDA, {"device_id": number}) if kind == "cuda" else "CPUExecutionProvider"]
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers)
        except Exception as error:  # The runtime's errors share no base class.
            cause = str(error).partition("\n")[0]
            raise ModelError(f"cannot load the model {path}: {cause}") from error
        if kind == "cuda" and _CUDA not in self._session.get_providers():
            raise ModelError(f"{device} did not start; check the CUDA driver, or use --device cpu")
        self.inputs: dict[str, list[Any]] = {i.name: i.shape for i in self._session.get_inputs()}
        self.outputs: list[str] = [output.name for output in self._session.get_outputs()]

    def __call__(self, **inputs: Array) -> list[Array]:
        outputs: list[Array] = self._session.run(None, inputs)
        return outputs

    def hold(self, array: Array) -> Held:
        return onnxruntime.OrtValue.ortvalue_from_numpy(array, *self._device)

    def run_held(self, inputs: Mapping[str, Held]) -> dict[str, Held]:
        """Run without copying to or from the device, as a decoder's cache needs."""
        binding = self._session.io_binding()
        for name, value in inputs.items():
            binding.bind_ortvalue_input(name, value)
        for name in self.outputs:
            binding.bind_output(name, *self._device)
        self._session.run_with_iobinding(binding)
        return dict(zip(self.outputs, binding.get_outputs(), strict=True))


def release_memory() -> None:
    """Hand freed arrays back to the system. Left alone, glibc keeps more of them every hour."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def parse_device(device: str) -> tuple[str, int]:
    """The kind and number of a device that this installation can use."""
    if not re.fullmatch(r"cpu|cuda(:\d+)?", device):
        raise ModelError(f"there is no device {device!r}; --device takes cpu, cuda or cuda:N")
    kind, _, number = device.partition(":")
    if kind == "cuda" and _CUDA not in onnxruntime.get_available_providers():
        raise ModelError(
            "this ONNX Runtime has no CUDA support; "
            "run `pip uninstall onnxruntime` and `pip install onnxruntime-gpu`, or use --device cpu"
        )
    return kind, int(number or 0)
