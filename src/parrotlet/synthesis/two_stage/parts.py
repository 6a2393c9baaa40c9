"""Opening one half of a voice: its parts lie in the folder of its role, and its settings stand under that name."""

from collections.abc import Callable, Mapping
from typing import Any

from parrotlet.audio.framing import WEIGHTS_PART
from parrotlet.synthesis.graphs import Graph

MODEL_PART = "model.safetensors"

_SHARING_KINDS = ("fast", "source_filter")  # whose graphs take their matrices from the model's part, always
# A smaller acoustic graph is done before a second thread would be of use. Threads then take a sentence each.
_LARGE_GRAPH_BYTES = 16 << 20


def open_half(
    role: str,
    kinds: Mapping[str, Callable[..., Any]],
    settings: Mapping[str, Any],
    read: Callable[[str], bytes],
    threads: int,
    *arguments: int,
) -> Any:
    options = dict(settings[role])
    kind, is_compact = options.pop("kind"), options.pop("compact", False)
    weights = read(f"{role}/{MODEL_PART}") if is_compact or kind in _SHARING_KINDS else b""
    files = {WEIGHTS_PART: weights} if weights else None

    def graph(name: str) -> Graph:
        model = read(f"{role}/{name}.onnx")
        size = len(model) + 4 * len(weights)  # a compact graph's weights open as float32
        is_small = kind in _SHARING_KINDS or (role == "acoustic" and size < _LARGE_GRAPH_BYTES)
        return Graph(model, threads=1 if is_small else threads, files=files)

    return kinds[kind](graph, *arguments, **options)
