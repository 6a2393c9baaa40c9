"""The processes that torchrun started for a run: passing values among them, and ending together."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any, TypeVar

import torch
import torch.distributed as dist

from parrotlet.errors import InputError, ParrotletError
from parrotlet.training.watch import LOST, Watch

Value = TypeVar("Value")

_ENDLESS = timedelta(days=365)  # preparing a corpus may take hours, and it is the watch that notices a loss


class Team:
    """Every process must make the same calls in the same order. By default it is a team of one."""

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
def together() -> Iterator[Team]:
    """When one process fails all end, and one on each machine gives the cause."""
    if not is_several():
        yield Team()
        return
    try:
        dist.init_process_group(
            "cpu:gloo,cuda:nccl" if torch.cuda.is_available() and dist.is_nccl_available() else "gloo"
        )
        team = Team(dist.new_group(backend="gloo", timeout=_ENDLESS))
        watch = Watch(team.rank, team.size, team.value_of(0, os.urandom(8).hex()))
    except RuntimeError as error:
        raise ParrotletError(
            "the processes cannot reach each other: see that the same command runs on every machine, and that "
            f"GLOO_SOCKET_IFNAME names the network between them ({str(error).splitlines()[0]})"
        ) from error
    try:
        yield team
        team.wait()
    except (Exception, KeyboardInterrupt) as error:
        watch.stop()
        lost = isinstance(error, dist.DistError) or (isinstance(error, RuntimeError) and "gloo" in str(error).lower())
        own = (
            LOST
            if lost
            else watch.signed("was stopped" if isinstance(error, KeyboardInterrupt) else f"failed: {error}")
        )
        if (cause := watch.to_tell(own)) is None:
            raise SystemExit(1) from error
        if lost or cause != own:
            raise ParrotletError(cause) from error
        raise
    watch.stop()
    dist.destroy_process_group()
