"""Sharing one sentence's work with cores that have none: those beside a lone sentence, or at the end of a text."""

import contextlib
import math
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")


class Cores:
    def __init__(self, count: int) -> None:
        self._count = count
        self._busy: list[None] = []  # only its length matters; appending and popping need no lock
        self._helpers = ThreadPoolExecutor(count, "parrotlet")  # whose threads start when first needed

    @contextlib.contextmanager
    def working(self) -> Iterator[None]:
        self._busy.append(None)
        try:
            yield
        finally:
            self._busy.pop()

    def in_runs(self, work: Callable[[range], list[Result]], whole: range, *, least: int, most: int) -> list[Result]:
        """`work`'s results over runs of up to `most`. Before each, an idle core takes half of what is left."""
        results: list[Result] = []
        given: list[tuple[range, Future[list[Result]]]] = []
        while whole:
            if len(self._busy) < self._count and len(whole) >= 2 * least:
                whole, share = whole[: len(whole) // 2], whole[len(whole) // 2 :]
                self._busy.append(None)
                job = self._helpers.submit(self.in_runs, work, share, least=least, most=most)
                job.add_done_callback(lambda _: self._busy.pop())
                given.append((share, job))
            size = math.ceil(len(whole) / math.ceil(len(whole) / most))
            results += work(whole[:size])
            whole = whole[size:]
        for share, job in reversed(given):
            # Never wait for a helper that has not begun: it may have been lost in a fork.
            results += work(share) if job.cancel() else job.result()
        return results
