"""The devices and processes of a run. torchrun starts them, and Lightning Fabric joins them."""

import logging
import os
import warnings

import torch
from lightning_fabric import Fabric
from lightning_fabric.plugins.environments.lightning import LightningEnvironment
from lightning_fabric.plugins.environments.torchelastic import TorchElasticEnvironment
from lightning_fabric.strategies.ddp import DDPStrategy

from parrotlet.errors import InputError
from parrotlet.training.team import is_several


class _Torchrun(TorchElasticEnvironment):
    def validate_settings(self, num_devices: int, num_nodes: int) -> None:
        """Fabric would refuse machines with unequal numbers of processes, which torchrun and the loop allow."""


def joined(device: str = "auto", precision: str = "auto") -> Fabric:
    """`device` is "auto", "cpu" or "cuda". `precision` is "auto", "bf16" or "32"."""
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("PyTorch finds no CUDA GPU here: leave out --device cuda")
    half = precision == "bf16" or (precision == "auto" and _has_bfloat16(device))
    logging.getLogger("lightning_fabric").setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", "Grad strides do not match")  # on an axis of length 1, which is harmless
    warnings.filterwarnings("ignore", "RNN module weights are not part of")  # copying them costs microseconds
    torch.backends.cuda.enable_cudnn_sdp(False)  # it compiles a kernel for each new shape of batch
    several = is_several()
    here, machines = (int(os.environ[name]) if several else 1 for name in ("LOCAL_WORLD_SIZE", "GROUP_WORLD_SIZE"))
    if device == "cuda" and here > torch.cuda.device_count():
        raise InputError(f"there are {here} processes here and fewer GPUs: give torchrun --nproc-per-node gpu")
    fabric = Fabric(
        accelerator=device,
        devices=here,
        num_nodes=machines,
        strategy=DDPStrategy(find_unused_parameters=True) if several else "auto",
        precision="bf16-mixed" if half else "32-true",
        plugins=[_Torchrun() if several else LightningEnvironment()],
    )
    fabric.launch()
    return fabric


def _has_bfloat16(device: str) -> bool:
    """In hardware. Emulated, it is slower than float32."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.cpu._is_avx512_bf16_supported()
