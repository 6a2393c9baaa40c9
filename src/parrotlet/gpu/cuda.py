"""All that only a GPU can run."""

import functools
import subprocess
import threading
import warnings
from collections.abc import Sequence

import torch
from torch import Tensor

from parrotlet.errors import InputError
from parrotlet.gpu.batcher import Batcher
from parrotlet.gpu.device import Device
from parrotlet.gpu.replay import Recorder, Work

_OPENING = threading.Lock()


class CudaGraphs(Recorder):
    """Its graphs share their memory, which is safe since each one's results are fetched before another runs."""

    def __init__(self) -> None:
        self._stream, self._pool = torch.cuda.Stream(), torch.cuda.graph_pool_handle()
        self._graphs: list[torch.cuda.CUDAGraph] = []  # even one whose capture failed must live as long as the others

    def rehearse(self, work: Work) -> Sequence[Tensor]:
        usual = torch.cuda.current_stream()
        self._stream.wait_stream(usual)
        with torch.cuda.stream(self._stream):
            results = work()
        usual.wait_stream(self._stream)
        return results

    def record(self, work: Work) -> Work:
        self._graphs.append(graph := torch.cuda.CUDAGraph())
        # Other threads free pinned memory meanwhile, and that records an event on the usual stream.
        with torch.cuda.graph(graph, self._pool, self._stream, capture_error_mode="thread_local"):
            results = work()

        def replay() -> Sequence[Tensor]:
            graph.replay()
            return results

        return replay


class Cuda(Device):
    def can_fuse(self) -> bool:
        return self.batcher.call(self.task(lambda requests: [_has_triton(self.where)] * len(requests)), None)

    def enter(self) -> None:
        torch.cuda.set_device(self.where)

    def staging(self, shape: Sequence[int], dtype: torch.dtype) -> Tensor:
        return torch.empty(shape, dtype=dtype, pin_memory=True)

    def wait(self) -> None:
        torch.cuda.current_stream().synchronize()


@functools.cache
def _has_triton(where: torch.device) -> bool:
    """It comes with PyTorch on Linux. It needs an Ampere GPU or later, and a C compiler with Python's headers."""
    try:
        from triton.runtime import driver

        driver.active.get_current_target()  # this builds its launcher
    except (ImportError, OSError, RuntimeError, subprocess.SubprocessError):
        return False
    return torch.cuda.get_device_capability(where) >= (8, 0)


def cuda_device(index: int) -> Device:
    """The same for every voice of the process."""
    if not torch.backends.cuda.is_built():
        raise InputError(f"PyTorch {torch.__version__} is built without CUDA: install one with it, or use the cpu")
    with _OPENING:
        with warnings.catch_warnings(record=True, action="always") as remarks:  # such as that the driver is too old
            count = torch.cuda.device_count() if torch.cuda.is_available() else 0
        if not count:
            why = f" ({str(remarks[0].message).partition('. ')[0]})" if remarks else ""
            raise InputError(f"PyTorch finds no CUDA GPU here{why}: use the cpu")
        if index >= count:
            raise InputError(f"there is no cuda:{index}: the last GPU here is cuda:{count - 1}")
        return _device(index)


@functools.cache
def _device(index: int) -> Device:
    return Cuda(torch.device("cuda", index), _batcher(), half=True, new_recorder=CudaGraphs)


@functools.cache
def _batcher() -> Batcher:
    """One for all GPUs, since a capture bars other work in the whole process."""
    return Batcher()
