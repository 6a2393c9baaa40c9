"""Sharing work among the cores."""

import collections
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from parrotlet.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 256
_DEFAULT_MAX_THREADS = 8  # beyond this, reading the text on one thread is what limits


def thread_count(asked: int | None) -> int:
    if asked is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, _DEFAULT_MAX_THREADS)
    if not isinstance(asked, int) or not 1 <= asked <= MAX_THREADS:
        raise InputError(f"threads must be a whole number from 1 to {MAX_THREADS}, not {asked!r}")
    return asked


def in_order(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int, *, ahead: int = 2
) -> Iterator[Result]:
    """A `map` on several threads. It takes up to `ahead` items for each, so that none idles behind a long item."""
    waiting: collections.deque[Future[Result]] = collections.deque()
    workers = ThreadPoolExecutor(threads, "parrotlet")
    try:
        for item in items:
            waiting.append(workers.submit(work, item))
            while waiting and (len(waiting) > ahead * threads or waiting[0].done()):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        workers.shutdown(wait=False, cancel_futures=True)
