"""Running a voice's graphs in ONNX Runtime."""

import os
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any, Protocol

from numpy.typing import NDArray

from parrotlet.errors import InputError


def quiet_runtime() -> ModuleType:
    """ONNX Runtime, with its telemetry off. Call it before any library that would import it."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read once, when the library loads
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


class Network(Protocol):
    """Call it with one sentence's arrays, in the order of its inputs. Threads may share it."""

    inputs: Sequence[str]
    outputs: Sequence[str]

    def __call__(self, *arrays: NDArray[Any]) -> list[NDArray[Any]]: ...


class Graph:
    """A `Network` in ONNX Runtime."""

    def __init__(self, model: bytes, *, threads: int = 1, files: Mapping[str, bytes] | None = None) -> None:
        """`files` holds, by name, whatever the graph refers to as external data."""
        onnxruntime = quiet_runtime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Each graph has threads of its own, which by default spin on while the next graph needs their cores.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.add_session_config_entry("session.intra_op.spin_duration_us", "50")
        # Planned memory only pays when shapes recur, and a shared arena drags buffers between the cores' caches.
        options.enable_mem_pattern = options.enable_cpu_mem_arena = False
        options.log_severity_level = 4  # failures arrive as exceptions
        # A stranger's graph could otherwise name files in the working folder as its weights.
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", __file__)
        if files:
            sizes = [len(data) for data in files.values()]
            options.add_external_initializers_from_files_in_memory(list(files), list(files.values()), sizes)
        try:
            self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], enable_fallback=0)
        except Exception as error:  # its exceptions share no narrower base
            raise ValueError(str(error)) from error
        self.inputs: Sequence[str] = [value.name for value in self._session.get_inputs()]
        self.outputs: Sequence[str] = [value.name for value in self._session.get_outputs()]

    def __call__(self, *arrays: NDArray[Any]) -> list[NDArray[Any]]:
        try:
            return self._session.run(self.outputs, dict(zip(self.inputs, arrays, strict=True)))
        except Exception as error:
            raise InputError(f"the voice is damaged: a graph failed to run ({str(error).splitlines()[0]})") from error
