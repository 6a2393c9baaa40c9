"""Opening one half of a voice: its parts lie in the folder of its role, and its settings stand under that name."""

from collections.abc import Callable, Mapping
from typing import Any

from parrotlet.synthesis.fast.framing import WEIGHTS_PART
from parrotlet.synthesis.graphs import Graph

MODEL_PART = "model.safetensors"

_SHARING_KINDS = ("fast", "source_filter")  # whose graphs take their matrices from the model's part


def open_half(
    role: str,
    kinds: Mapping[str, Callable[..., Any]],
    settings: Mapping[str, Any],
    read: Callable[[str], bytes],
    threads: int,
    *arguments: int,
) -> Any:
    options = dict(settings[role])
    kind = options.pop("kind")
    files = {WEIGHTS_PART: read(f"{role}/{MODEL_PART}")} if kind in _SHARING_KINDS else None

    def graph(name: str) -> Graph:
        return Graph(read(f"{role}/{name}.onnx"), threads=threads, files=files)

    return kinds[kind](graph, *arguments, **options)
