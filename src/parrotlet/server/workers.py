"""Threads that take the most urgent job. The standard pool takes the oldest."""

import asyncio
import contextvars
import functools
import itertools
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

_Result = TypeVar("_Result")
# One turn in so many does go to the oldest. Else, among short requests, a download would crawl at the pace of playback.
_OLDEST_EVERY = 16
_CROWD = 20  # jobs waiting for each thread: about a tenth of a second
_STEADY_ROUNDS = 2  # a queue in which so many requests have begun, for each that ever waited at once, is no burst
# A gap in speech is worse than a late start, so a listener with little left goes before those who have not begun.
NEARLY_DRY_SECONDS = 0.12  # encoders hold back up to 0.1 s
_HEAD_START_SECONDS = 2
_SECOND_STEP_COST = 0.6  # beside the first, which also plans the sentence
_SMOOTHING = 0.1


class Backlog(NamedTuple):
    is_crowd: bool = False
    is_steady: bool = False
    share: int = 1
    """The threads that each request could have to itself."""


class _Job(NamedTuple):
    due: float
    work: Callable[[], Any]
    outcome: asyncio.Future[Any]
    is_playing: bool

    def rank(self, now: float) -> float:
        return self.due - _HEAD_START_SECONDS * (self.is_playing and self.due < now + NEARLY_DRY_SECONDS)


class Workers:
    def __init__(self, count: int) -> None:
        self._jobs: list[_Job] = []
        self._changed = threading.Condition()
        self._is_open = True
        self._longest = self._begun = 0
        """The queue's greatest length, and the first steps taken from it, since it was last empty."""
        self._first_step_seconds = 0.0
        self._turns = itertools.count(1)
        self._threads = [threading.Thread(target=self._work, name="parrotlet", daemon=True) for _ in range(count)]
        for thread in self._threads:
            thread.start()

    @property
    def waiting(self) -> int:
        return len(self._jobs)

    @property
    def _is_steady(self) -> bool:
        return self._begun > _STEADY_ROUNDS * self._longest

    def backlog(self, requests: int) -> Backlog:
        count = len(self._threads)
        return Backlog(self.waiting > _CROWD * count, self._is_steady, count // max(requests, 1))

    def burst_seconds(self) -> float:
        """In a burst, about how long a listener who begins now must wait for a second step. Otherwise 0."""
        with self._changed:
            if self._is_steady or self._longest <= _CROWD * len(self._threads):
                return 0
            unbegun = sum(not job.is_playing for job in self._jobs)
            ahead = unbegun + _SECOND_STEP_COST * self._begun if unbegun else 0
        return ahead * self._first_step_seconds / len(self._threads)

    def run(self, due: float, work: Callable[[], _Result], *, is_playing: bool = False) -> asyncio.Future[_Result]:
        """`due` is on the monotonic clock. A job that is cancelled before its turn is never run."""
        outcome = asyncio.get_running_loop().create_future()
        work = functools.partial(contextvars.copy_context().run, work)  # so that a warning belongs to its request
        with self._changed:
            if not self._jobs:
                self._longest = self._begun = 0
            self._jobs.append(_Job(due, work, outcome, is_playing))
            self._longest = max(self._longest, len(self._jobs))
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
            is_oldests_turn, now = next(self._turns) % _OLDEST_EVERY == 0, time.monotonic()
            job = self._jobs[0] if is_oldests_turn else min(self._jobs, key=lambda job: job.rank(now))
            self._jobs.remove(job)
            self._begun += not job.is_playing
            return job

    def _work(self) -> None:
        while job := self._next():
            if not job.outcome.cancelled():
                began = time.monotonic()
                _do(job)
                if not job.is_playing:
                    self._first_step_seconds += _SMOOTHING * (time.monotonic() - began - self._first_step_seconds)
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
