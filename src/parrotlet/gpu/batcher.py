"""Gathering what many threads ask for, and doing it on one.

Each sentence is spoken by the same plain code as on the CPU, on a thread of its own, which sleeps in each call of a
network. One thread does all the device's work: nothing else may run beside the capture of a CUDA graph, and PyTorch
keeps cuDNN's plans for each thread apart.
"""

import atexit
import contextlib
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, NamedTuple

from parrotlet.errors import ParrotletError
from parrotlet.threads import Item, Result

_MOST_AWAKE = 2  # hundreds of threads woken at once would spend their time handing Python's lock around


class Task:
    """`run` gives a result for each of a list of requests."""

    def __init__(self, run: Callable[[list[Any]], list[Any]]) -> None:
        self.run, self.last_seconds = run, 0.0


class _Call(NamedTuple):
    thread: int
    task: Task
    request: Any
    since: float
    outcome: Future[Any]


class Batcher:
    def __init__(self) -> None:
        self.busy_seconds = 0.0
        self._members: set[int] = set()
        self._waiting: dict[int, _Call] = {}  # by thread
        self._answered: deque[tuple[_Call, Any]] = deque()  # with their results, until it is their turn
        self._awake: set[int] = set()
        self._workers = ThreadPoolExecutor(sys.maxsize, "parrotlet")  # it reuses those that are idle
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._serve, name="parrotlet-device", daemon=True)
        self._thread.start()
        atexit.register(self._drain)

    def call(self, task: Task, request: Any) -> Any:
        self._refuse_forks()
        call = _Call(threading.get_ident(), task, request, time.perf_counter(), Future())
        with self._changed:
            self._waiting[call.thread] = call
            self._wake()
        return call.outcome.result()

    @contextlib.contextmanager
    def joined(self) -> Iterator[None]:
        """No batch starts until this thread too has made a call, or left. It must wait for nothing else meanwhile."""
        try:
            with self._changed:
                self._members.add(threading.get_ident())
            yield
        finally:
            with self._changed:
                self._members.discard(threading.get_ident())
                self._wake()

    def together(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """A `map` on a thread for each item, all of which have joined before the first batch starts."""
        self._refuse_forks()
        begun = threading.Semaphore(0)

        def joining(item: Item) -> Result:
            with self.joined():
                begun.release()
                return work(item)

        jobs = []
        with self.joined():
            for item in items:
                jobs.append(self._workers.submit(joining, item))
                begun.acquire()
        wait(jobs)
        return [job.result() for job in jobs]

    def _refuse_forks(self) -> None:
        if not self._thread.is_alive():
            raise ParrotletError("a forked process cannot use its parent's GPU: start it with spawn instead")

    def _drain(self) -> None:
        """After Ctrl-C a batch may still be running, and Python must not exit under it."""
        if self._thread.is_alive():
            self.call(Task(list), None)

    def _is_ready(self) -> bool:
        return bool(self._waiting) and self._waiting.keys() >= self._members

    def _wake(self) -> None:
        """This thread is about to sleep, or has left, so others may run."""
        self._awake.discard(threading.get_ident())
        while self._answered and len(self._awake) < _MOST_AWAKE:
            call, result = self._answered.popleft()
            if call.thread in self._members and call.thread not in self._waiting:  # Ctrl-C may have ended its wait
                self._awake.add(call.thread)
            call.outcome.set_result(result)
        if self._is_ready():
            self._changed.notify()

    def _serve(self) -> None:
        while True:
            self._run(self._next())

    def _next(self) -> list[_Call]:
        with self._changed:
            self._changed.wait_for(self._is_ready)
            # A slow task lets quick ones pass, until it has waited for as long as it takes.
            task = min(self._waiting.values(), key=lambda call: call.since + call.task.last_seconds).task
            return [self._waiting.pop(thread) for thread, call in list(self._waiting.items()) if call.task is task]

    def _run(self, calls: list[_Call]) -> None:
        task, began = calls[0].task, time.perf_counter()
        try:
            answers = list(zip(calls, task.run([call.request for call in calls]), strict=True))
        except BaseException as error:  # whatever ended this thread would leave every caller asleep
            for call in calls:
                call.outcome.set_exception(error)
            return
        task.last_seconds = time.perf_counter() - began
        self.busy_seconds += task.last_seconds
        with self._changed:
            self._answered += answers
            self._wake()
