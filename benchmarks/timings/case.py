"""One row of a table, and the running of it."""

from collections.abc import Callable
from typing import NamedTuple

# The best of several runs counts, but only for the smallest input: caches would flatter a text that was seen before.
ENOUGH_SECONDS, MOST_RUNS = 0.5, 5


class Interface(NamedTuple):
    name: str
    opened: Callable
    """Gives a context manager, whose value is a function from a size to a `Cost`."""


class Sizes(NamedTuple):
    counts: tuple[int, ...]
    unit: str

    @classmethod
    def around(cls, small, usual, unit):
        return cls((small, usual, 10 * usual), unit)


ONCE = Sizes((1,), "")


class Case(NamedTuple):
    name: str
    interface: Interface
    sizes: Sizes = ONCE
    against: "Case | None" = None
    """What it is compared with, at its own largest size."""


class Results:
    """Nothing is measured twice, however many cases are compared with it."""

    def __init__(self, most_sizes):
        self._most_sizes, self._costs = most_sizes, {}

    def of(self, case, counts=None):
        counts = counts or case.sizes.counts[: self._most_sizes]
        costs = self._costs.setdefault((case.name, case.interface.name), {})
        if missing := [count for count in counts if count not in costs]:
            with case.interface.opened() as run:
                costs.update((n, best_of(run, n) if n == case.sizes.counts[0] else run(n)) for n in missing)
        return [costs[count] for count in counts]

    def ratio(self, case):
        if case.against is None:
            return None
        largest = case.sizes.counts[: self._most_sizes][-1:]
        [own], [other] = self.of(case, largest), self.of(case.against, largest)
        return own.seconds / other.seconds


def best_of(run, count):
    costs = []
    while len(costs) < MOST_RUNS and sum(cost.seconds for cost in costs) < ENOUGH_SECONDS:
        costs.append(run(count))
    return min(costs)
