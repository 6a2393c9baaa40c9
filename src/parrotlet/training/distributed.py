"""The devices, processes and disks of a run. torchrun starts and stops the processes, and Fabric joins them."""

import collections
import contextlib
import logging
import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from datetime import timedelta
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from lightning_fabric import Fabric
from lightning_fabric.plugins.environments.lightning import LightningEnvironment
from lightning_fabric.plugins.environments.torchelastic import TorchElasticEnvironment
from lightning_fabric.strategies.ddp import DDPStrategy

from parrotlet.errors import InputError, ParrotletError
from parrotlet.training.checkpoint import Checkpoint
from parrotlet.training.dataset import Arrays, Dataset
from parrotlet.training.run_directory import RunDirectory

Value = TypeVar("Value")

_PREPARATION_TIMEOUT = timedelta(days=1)  # the others wait while the first process prepares the corpus


class _Torchrun(TorchElasticEnvironment):
    def validate_settings(self, num_devices: int, num_nodes: int) -> None:
        """Fabric would refuse machines with unequal numbers of processes, which torchrun and the loop allow."""


def launch_fabric(device: str = "auto", precision: str = "auto") -> Fabric:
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


class ProcessGroup:
    """Every process must make the same calls in the same order. By default it is a group of one."""

    def __init__(self, group: Any = None) -> None:
        self._group = group
        self.rank, self.size = (dist.get_rank(), dist.get_world_size()) if group else (0, 1)
        self.is_first = self.rank == 0

    def value_of(self, rank: int, own: Value) -> Value:
        box = [own if rank == self.rank else None]
        if self._group:
            dist.broadcast_object_list(box, rank, self._group)
        return box[0]  # type: ignore[return-value]

    def gathered(self, own: Value) -> list[Value]:
        values = [own] * self.size
        if self._group:
            dist.all_gather_object(values, own, self._group)
        return values

    def wait(self) -> None:
        self.gathered(None)

    def agree(self, own: Mapping[str, Any]) -> None:
        first = self.value_of(0, own)
        if different := [key for key in first if first[key] != own.get(key)]:
            raise InputError(
                f"the machines disagree on the {', '.join(different[:3])}: give each the same command and files"
            )


def is_several() -> bool:
    return dist.is_available() and dist.is_torchelastic_launched() and int(os.environ.get("WORLD_SIZE", 1)) > 1


@contextlib.contextmanager
def process_group() -> Iterator[ProcessGroup]:
    """When a process fails, torchrun stops the others on its machine, and the rest lose their connection to it."""
    if not is_several():
        yield ProcessGroup()
        return
    try:
        dist.init_process_group(
            "cpu:gloo,cuda:nccl" if torch.cuda.is_available() and dist.is_nccl_available() else "gloo"
        )
        group = ProcessGroup(dist.new_group(backend="gloo", timeout=_PREPARATION_TIMEOUT))
    except RuntimeError as error:
        raise ParrotletError(
            "the processes cannot reach each other: see that the same command runs on every machine, and that "
            f"GLOO_SOCKET_IFNAME names the network between them ({str(error).splitlines()[0]})"
        ) from error
    try:
        yield group
        group.wait()
    except RuntimeError as error:
        if not isinstance(error, dist.DistError) and "gloo" not in str(error).lower():
            raise
        raise ParrotletError(
            "lost contact with another process of this run: see its machine for the cause. "
            "The same command, on any number of machines, goes on from the last checkpoint"
        ) from error
    dist.destroy_process_group()


class SharedDirectory:
    """A run directory on one disk, on a disk for each machine, or on any mix. One process writes to each disk."""

    def __init__(self, directory: RunDirectory, group: ProcessGroup) -> None:
        self._directory, self._group, self._is_writer = directory, group, False

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """The processes look in turn. The first on each disk finds no mark there, and leaves one."""
        mark = self._directory.folder / f".parrotlet-{self._group.value_of(0, os.urandom(6).hex())}.part"
        with contextlib.ExitStack() as stack:
            for rank in range(self._group.size):
                if rank == self._group.rank and not mark.exists():
                    stack.enter_context(self._directory.held())
                    self._is_writer = True
                    mark.touch()
                self._group.wait()
            if self._is_writer:
                mark.unlink()
            yield

    def resumed(self, identity: Mapping[str, Any], *, restart: bool) -> Checkpoint | None:
        """The furthest checkpoint on any disk, since torchrun may make another machine the first."""
        group, directory = self._group, self._directory
        own = directory.resumed(identity, restart=restart) if self._is_writer else None
        steps = group.gathered(own.position.step if own else -1)
        furthest = steps.index(max(steps))
        resumed = group.value_of(furthest, own)
        if resumed and furthest and group.is_first:
            resumed.save(directory.checkpoint)
        group.wait()
        if self._is_writer and not group.is_first:
            directory.checkpoint.unlink(missing_ok=True)
        return resumed

    def dataset(self, identity: dict[str, Any], prepare: Callable[[], Dataset]) -> Dataset:
        """Prepared by the first process, and sent to other disks: another processor might cut the clips otherwise."""
        group, folder = self._group, self._directory.features
        own = Dataset.find(folder, identity) if self._is_writer else None
        if group.is_first:
            own = own or prepare()
        labels = group.value_of(0, own.labels if own else [])
        lacking = self._is_writer and (own is None or own.labels != labels)

        def sent(index: int) -> Arrays:
            tensors = own[index] if own and group.is_first else {}
            return group.value_of(0, {name: tensor.numpy() for name, tensor in tensors.items()})

        if any(group.gathered(lacking)):
            copies = ((label, sent(index)) for index, label in enumerate(labels))
            if lacking:
                Dataset.write(folder, identity, copies)
            collections.deque(copies, maxlen=0)  # the others take part all the same
            group.wait()
        return Dataset(folder, labels)
