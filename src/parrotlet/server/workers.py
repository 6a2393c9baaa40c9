"""Threads that take the most urgent job. The standard pool takes the oldest."""

import asyncio
import itertools
import operator
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

_Result = TypeVar("_Result")
# One turn in so many does go to the oldest. Else, among short requests, a download would crawl at the pace of playback.
_OLDEST_EVERY = 16
_CROWD = 20  # jobs waiting for each thread: about a tenth of a second
_STEADY_SECONDS = 0.4  # a queue that has lasted this long is no burst


class Backlog(NamedTuple):
    is_crowd: bool = False
    is_steady: bool = False
    share: int = 1
    """The threads that each request could have to itself."""


class _Job(NamedTuple):
    due: float
    work: Callable[[], Any]
    outcome: asyncio.Future[Any]


class Workers:
    def __init__(self, count: int) -> None:
        self._jobs: list[_Job] = []
        self._changed = threading.Condition()
        self._is_open, self._empty_at = True, time.monotonic()
        self._turns = itertools.count(1)
        self._threads = [threading.Thread(target=self._work, name="parrotlet", daemon=True) for _ in range(count)]
        for thread in self._threads:
            thread.start()

    @property
    def waiting(self) -> int:
        return len(self._jobs)

    def backlog(self, requests: int) -> Backlog:
        count, seconds = len(self._threads), time.monotonic() - self._empty_at
        return Backlog(self.waiting > _CROWD * count, seconds > _STEADY_SECONDS, count // max(requests, 1))

    def run(self, due: float, work: Callable[[], _Result]) -> asyncio.Future[_Result]:
        """A job that is cancelled before its turn is never run."""
        outcome = asyncio.get_running_loop().create_future()
        with self._changed:
            if not self._jobs:
                self._empty_at = time.monotonic()
            self._jobs.append(_Job(due, work, outcome))
            self._changed.notify()
        return outcome

    def close(self) -> None:
        """Waits for the jobs in hand, since Python must not exit under a running graph."""
        with self._changed:
            self._is_open = False
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _next(self) -> _Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._jobs or not self._is_open)
            if not self._is_open:
                return None
            is_oldests_turn = next(self._turns) % _OLDEST_EVERY == 0
            job = self._jobs[0] if is_oldests_turn else min(self._jobs, key=operator.attrgetter("due"))
            self._jobs.remove(job)
            return job

    def _work(self) -> None:
        while job := self._next():
            if not job.outcome.cancelled():
                _do(job)
            del job  # or an idle thread would keep its last request alive


def _do(job: _Job) -> None:
    try:
        settle, value = job.outcome.set_result, job.work()
    except Exception as error:
        settle, value = job.outcome.set_exception, error
    job.outcome.get_loop().call_soon_threadsafe(_settle, job.outcome, settle, value)


def _settle(outcome: asyncio.Future[Any], settle: Callable[[Any], None], value: object) -> None:
    if not outcome.cancelled():
        settle(value)
