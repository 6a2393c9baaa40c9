"""Threads that always take the most urgent job. The standard pool takes the oldest."""

import asyncio
import itertools
import math
import queue
import threading
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

_Result = TypeVar("_Result")
_CROWD = 20  # jobs waiting for each thread: about a tenth of a second


class _Job(NamedTuple):
    due: float
    number: int
    work: Callable[[], Any]
    outcome: asyncio.Future[Any]


class Workers:
    def __init__(self, count: int) -> None:
        self._jobs: queue.PriorityQueue[_Job | tuple[float]] = queue.PriorityQueue()
        self._numbers = itertools.count()
        self._threads = [threading.Thread(target=self._work, name="parrotlet", daemon=True) for _ in range(count)]
        for thread in self._threads:
            thread.start()

    @property
    def waiting(self) -> int:
        return self._jobs.qsize()

    def is_crowded(self) -> bool:
        return self.waiting > _CROWD * len(self._threads)

    def run(self, due: float, work: Callable[[], _Result]) -> asyncio.Future[_Result]:
        """A job that is cancelled before its turn is never run."""
        outcome = asyncio.get_running_loop().create_future()
        self._jobs.put(_Job(due, next(self._numbers), work, outcome))
        return outcome

    def close(self) -> None:
        """Waits for the jobs in hand, since Python must not exit under a running graph."""
        for _ in self._threads:
            self._jobs.put((-math.inf,))
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        while isinstance(job := self._jobs.get(), _Job):
            if not job.outcome.cancelled():
                try:
                    settle, value = job.outcome.set_result, job.work()
                except Exception as error:
                    settle, value = job.outcome.set_exception, error
                job.outcome.get_loop().call_soon_threadsafe(_settle, job.outcome, settle, value)


def _settle(outcome: asyncio.Future[Any], settle: Callable[[Any], None], value: object) -> None:
    if not outcome.cancelled():
        settle(value)
