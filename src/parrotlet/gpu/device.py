"""Where PyTorch runs. All of this works on any device: what only a GPU can run is in `cuda`."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from parrotlet.errors import ParrotletError
from parrotlet.gpu.batcher import Batcher, Task
from parrotlet.gpu.replay import Recorder, Replays

Function = TypeVar("Function", bound=Callable[..., Any])


class Device:
    """Tensors on it are for the batcher's thread alone to work on, and so are `upload`, `download` and `replays`."""

    def __init__(
        self, where: torch.device, batcher: Batcher, *, half: bool, new_recorder: Callable[[], Recorder] = Recorder
    ) -> None:
        self.where, self.batcher, self.replays = where, batcher, Replays(new_recorder)
        # Not bfloat16, whose eight bits would be heard in a waveform. A voice's matrices are stored in float16 anyway.
        self.half_type = torch.float16 if half else torch.float32

    def task(self, run: Callable[[list[Any]], list[Any]]) -> Task:
        def run_here(requests: list[Any]) -> list[Any]:
            try:
                self.enter()
                with torch.no_grad():
                    return run(requests)
            except (torch.OutOfMemoryError, torch.AcceleratorError) as error:
                self.replays.forget()
                cause = str(error).splitlines()[0].partition(". ")[0]
                raise ParrotletError(f"the device {self.where} failed ({cause}): free it, or use the cpu") from error

        return Task(run_here)

    def place(self, module: nn.Module) -> None:
        """Moves it here, from any thread."""
        module.eval().requires_grad_(False)
        self.batcher.call(self.task(lambda modules: [each.to(self.where) for each in modules]), module)

    def in_half(self, function: Function, weights: nn.Module) -> Function:
        """The function with its products in half precision. Call it before `weights`, which it uses, are placed."""
        for layer in weights.modules():
            if isinstance(layer, nn.Linear | nn.Conv1d | nn.Conv2d | nn.ConvTranspose2d):
                layer.to(self.half_type)  # or autocast would cast them in every call
        if self.half_type == torch.float32:
            return function
        # A graph cannot be captured with autocast's cache on.
        return torch.autocast(self.where.type, self.half_type, cache_enabled=False)(function)

    def upload(self, arrays: Sequence[NDArray[Any]]) -> Tensor:
        """The arrays, joined along their first axis."""
        shape = sum(map(len, arrays)), *arrays[0].shape[1:]
        staged = self.staging(shape, getattr(torch, arrays[0].dtype.name))
        np.concatenate(arrays, out=staged.numpy())
        return staged.to(self.where, non_blocking=True)

    def download(self, *tensors: Tensor) -> list[NDArray[Any]]:
        copies = [tensor.to("cpu", non_blocking=True, copy=True) for tensor in tensors]  # from a GPU, to pinned memory
        self.wait()
        return [copy.numpy() for copy in copies]

    def can_fuse(self) -> bool:
        """Whether it runs the kernels of `fused`."""
        return False

    def enter(self) -> None:
        """Makes it this thread's device."""

    def staging(self, shape: Sequence[int], dtype: torch.dtype) -> Tensor:
        """Memory on the host to copy from."""
        return torch.empty(shape, dtype=dtype)

    def wait(self) -> None:
        """Until all that was asked of it is done."""
