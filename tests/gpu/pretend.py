"""What stands in for a GPU: graphs that replay as CUDA's do, and a device that holds no data."""

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from parrotlet.gpu.batcher import Batcher
from parrotlet.gpu.device import Device
from parrotlet.gpu.replay import Recorder

aten = torch.ops.aten
# These wait for the device, copy from the host, or draw numbers of their own.
UNRECORDABLE = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape, torch.Tag.nondeterministic_seeded}


def tensors_in(*values):
    return [leaf for leaf in tree_leaves(values) if isinstance(leaf, torch.Tensor)]


class Tape(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls, self.overwritten = [], []

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        assert not UNRECORDABLE & set(operator.tags), operator
        assert operator is not aten.lift_fresh.default, "a tensor was made from Python's numbers"
        assert operator is not aten._to_copy.default or kwargs.get("device", args[0].device) == args[0].device
        if operator._schema.is_mutable:
            self.overwritten.append((args[0], args[0].clone()))
        result = operator(*args, **kwargs)
        if not operator.is_view:
            self.calls.append((operator, args, kwargs, result))
        return result


class Tapes(Recorder):
    """As in a CUDA graph, recording changes nothing, and a replay runs no Python and uses the very same memory."""

    recorded = 0

    def record(self, work):
        with Tape() as tape:
            results = work()
        for tensor, before in reversed(tape.overwritten):
            tensor.copy_(before)
        Tapes.recorded += 1

        def replay():
            for operator, args, kwargs, result in tape.calls:
                for old, new in zip(tensors_in(result), tensors_in(operator(*args, **kwargs)), strict=True):
                    old.copy_(new)
            return results

        return replay


def cpu_device(half=False):
    return Device(torch.device("cpu"), Batcher(), half=half, new_recorder=Tapes)


class NothingOnTheHost(TorchDispatchMode):
    """For the meta device, many of whose operators would take a tensor from the host. All that it gives back is 1."""

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if operator is aten._to_copy.default and args[0].is_meta and kwargs.get("device") == torch.device("cpu"):
            return torch.ones(args[0].shape, dtype=args[0].dtype)
        devices = {tensor.device.type for tensor in tensors_in(args, kwargs) if tensor.ndim}
        assert len(devices) < 2, operator
        return operator(*args, **kwargs)


class MetaDevice(Device):
    def __init__(self):
        super().__init__(torch.device("meta"), Batcher(), half=False, new_recorder=Tapes)

    def task(self, run):
        def watched(requests):
            with NothingOnTheHost():
                return run(requests)

        return super().task(watched)

    def place(self, module):
        module.eval().to(self.where)
