"""Functions that are run again and again on the same tensors, so that a device can record and replay them."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

from torch import Tensor

Work = Callable[[], Sequence[Tensor]]

_MOST_REPLAYS, _MOST_BYTES = 48, 2 << 30


class Recorder:
    """This one records nothing, for a device that has no graphs."""

    def rehearse(self, work: Work) -> Sequence[Tensor]:
        """Does the work, in such a way that libraries set up all that they will need to record it."""
        return work()

    def record(self, work: Work) -> Work:
        """Does no work, and gives a function that does. Its results last until anything else is replayed."""
        return work


class Replay:
    """Recorded at its second call, so that the first serves to warm up, and a shape that never recurs costs nothing."""

    def __init__(self, recorder: Recorder, function: Callable[..., Sequence[Tensor]], arguments: Sequence[Any]) -> None:
        self.arguments = arguments
        """Write new inputs into these."""
        self._recorder, self._work = recorder, lambda: function(*arguments)
        self._is_rehearsed = False
        self._recorded: Work | None = None

    def __call__(self) -> Sequence[Tensor]:
        if not self._is_rehearsed:
            self._is_rehearsed = True
            return self._recorder.rehearse(self._work)
        self._recorded = self._recorded or self._recorder.record(self._work)
        return self._recorded()


class Replays:
    """All those of one device. They are forgotten all at once or not at all, and with them their recorder.

    Destroying a CUDA graph frees cuBLAS's workspace for its stream, which the stream's other graphs still point to.
    """

    def __init__(self, new_recorder: Callable[[], Recorder]) -> None:
        self._new_recorder = new_recorder
        self._recorder: Recorder | None = None
        self._kept: dict[Hashable, Replay] = {}
        self._bytes = 0

    def of(self, function: Callable[..., Sequence[Tensor]], *arguments: Any) -> Replay:
        """The function, about to run on these values. It may keep the tensors, so they must share no memory."""
        tensors = list(_tensors(arguments))
        key = function, *(tensor.shape for tensor in tensors)
        if replay := self._kept.get(key):
            overwrite(replay.arguments, arguments)
            return replay
        size = sum(tensor.nbytes for tensor in tensors)
        if len(self._kept) >= _MOST_REPLAYS or self._bytes + size > _MOST_BYTES:
            self.forget()
        self._recorder = self._recorder or self._new_recorder()
        self._kept[key] = replay = Replay(self._recorder, function, arguments)
        self._bytes += size
        return replay

    def forget(self) -> None:
        self._recorder, self._kept, self._bytes = None, {}, 0


def overwrite(old: Any, new: Any) -> None:
    """Each is a tensor, or tuples and lists of them."""
    for target, source in zip(_tensors(old), _tensors(new), strict=True):
        if target is not source:
            target.copy_(source)


def _tensors(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif value is not None:
        for item in value:
            yield from _tensors(item)
