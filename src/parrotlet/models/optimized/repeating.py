"""A loop over time whose steps are many small operations. A GPU would spend it waiting for Python to ask for each."""

import functools
import threading
from collections.abc import Callable

import torch
from torch import Tensor

Now = slice | Tensor
"""Picks one step from the first axis, and keeps that axis."""

_RECORDING = threading.Lock()


def repeat(step: Callable[[Now], None], times: range, device: torch.device) -> None:
    """`step` must leave all its results in tensors that were made beforehand, and have no gradient."""
    if device.type == "cuda" and not torch.cuda.is_current_stream_capturing():
        with _RECORDING:
            _graph_for(device).repeat(step, times)
    else:
        for time in times:
            step(slice(time, time + 1))


class _Graph:
    """Takes the first step, records the second as a CUDA graph, and replays that for the rest."""

    def __init__(self, device: torch.device) -> None:
        self._stream = torch.cuda.Stream(device)
        self._last: torch.cuda.CUDAGraph | None = None  # it keeps their memory, for the next to use again

    def repeat(self, step: Callable[[Now], None], times: range) -> None:
        def advance() -> None:
            step(now)
            now.add_(times.step)

        usual, graph = torch.cuda.current_stream(self._stream.device), torch.cuda.CUDAGraph()
        now = torch.full((1,), times.start, device=self._stream.device)
        self._stream.wait_stream(usual)
        with torch.cuda.stream(self._stream):
            advance()
            # `torch.cuda.graph` would wait for the device and empty the allocator's cache, each time.
            graph.capture_begin(self._last.pool() if self._last else None, capture_error_mode="thread_local")
            try:
                advance()
            finally:
                graph.capture_end()
            for _ in times[1:]:
                graph.replay()
        usual.wait_stream(self._stream)
        self._last = graph


_graph_for = functools.cache(_Graph)
