"""Speaking through PyTorch, in batches. Importing this package alone does not import PyTorch."""

import re

from parrotlet.errors import InputError
from parrotlet.synthesis.engine import Backend


def backend_for(device: object) -> Backend | None:
    """None for the CPU, which ONNX Runtime serves."""
    name = str(device).strip().lower()
    if name == "cpu":
        return None
    if not (match := re.fullmatch(r"cuda(?::([0-9]{1,3}))?", name)):
        raise InputError(f"unknown device {device!r}: choose cpu or cuda, or cuda:1 for the second GPU")
    try:
        from parrotlet.gpu.cuda import cuda_device

        gpu = cuda_device(int(match[1] or 0))
        from parrotlet.gpu.backend import TorchBackend
    except ModuleNotFoundError as error:
        from parrotlet.extras import missing

        raise InputError(f"cannot speak on a GPU: {missing(error.name, 'train')}") from error
    return TorchBackend(gpu)
