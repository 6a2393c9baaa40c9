"""One run's folder, as several processes have it: on one disk, on a disk for each machine, or any mix of those."""

import collections
import contextlib
import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from parrotlet.training.checkpoint import Checkpoint
from parrotlet.training.examples import Arrays, Examples
from parrotlet.training.team import Team
from parrotlet.training.workplace import Workplace


class Sharing:
    """Each disk's folder has one keeper, and the first process is one of them. Only keepers write."""

    def __init__(self, workplace: Workplace, team: Team) -> None:
        self._workplace, self._team, self._is_keeper = workplace, team, False

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """The lowest process whose folder has no keeper becomes it, and leaves a mark for those that share its disk."""
        team, kept = self._team, [False] * self._team.size
        with contextlib.ExitStack() as stack:
            while not all(kept):
                keeper = kept.index(False)
                mark = self._workplace.folder / f".parrotlet-{team.value_of(keeper, os.urandom(6).hex())}.part"
                if team.rank == keeper:
                    stack.enter_context(self._workplace.held())
                    self._is_keeper = True
                    mark.touch()
                team.wait()
                kept = team.gathered(kept[team.rank] or mark.exists())
                if team.rank == keeper:
                    mark.unlink()
            yield

    def resumed(self, identity: Mapping[str, Any], *, restart: bool) -> Checkpoint | None:
        """The furthest checkpoint on any disk, since torchrun may make another machine the first."""
        team, workplace = self._team, self._workplace
        own = workplace.resumed(identity, restart=restart) if self._is_keeper else None
        steps = team.gathered(own.position.step if own else -1)
        furthest = steps.index(max(steps))
        resumed = team.value_of(furthest, own)
        if resumed and furthest and team.is_first:
            resumed.save(workplace.checkpoint)
        team.wait()
        if self._is_keeper and not team.is_first:
            workplace.checkpoint.unlink(missing_ok=True)
        return resumed

    def examples(self, identity: dict[str, Any], prepare: Callable[[], Examples]) -> Examples:
        """Prepared by the first process, and sent to other disks: another processor might cut the clips otherwise."""
        team, folder = self._team, self._workplace.features
        own = Examples.find(folder, identity) if self._is_keeper else None
        if team.is_first:
            own = own or prepare()
        labels = team.value_of(0, own.labels if own else [])
        lacking = self._is_keeper and (own is None or own.labels != labels)

        def sent(index: int) -> Arrays:
            tensors = own[index] if own and team.is_first else {}
            return team.value_of(0, {name: tensor.numpy() for name, tensor in tensors.items()})

        if any(team.gathered(lacking)):
            copies = ((label, sent(index)) for index, label in enumerate(labels))
            if lacking:
                Examples.write(folder, identity, copies)
            collections.deque(copies, maxlen=0)  # the others take part all the same
            team.wait()
        return Examples(folder, labels)
