"""How long a run may last, by the clock or in steps."""

import math
import statistics
import time
import timeit
from typing import NamedTuple

_SLOW_STEPS = 20  # the first, which say little of the pace


class Budget(NamedTuple):
    minutes: float
    """Wall time, for everything, and summed over a run that was interrupted and resumed."""
    steps: int | None = None
    """Counts in place of the minutes, which makes a run repeatable."""


class Clock:
    """How much of a budget is used, from 0 to 1."""

    def __init__(self, budget: Budget, began: float, reserve_seconds: float) -> None:
        """`began` is by `time.monotonic`. The reserve is kept back for what follows the training."""
        self._budget, self._began, self._reserve_seconds = budget, began, reserve_seconds
        self.start(0, 0.0, 0.0)

    def start(self, step: int, used: float, earlier_seconds: float) -> None:
        """What is left of the run is spread over what is left of the time."""
        self._earlier_seconds = earlier_seconds
        self._first_used, self._first_seconds = used, self.seconds
        self.lap(step)

    def lap(self, step: int) -> None:
        """The pace is measured from here, since each stage has its own."""
        self._lap_step, self._lap_seconds = step, self.seconds

    @property
    def seconds(self) -> float:
        return self._earlier_seconds + time.monotonic() - self._began

    def used(self, step: int) -> float:
        if self._budget.steps:
            return min(step / self._budget.steps, 1)
        room = 60 * self._budget.minutes - self._reserve_seconds - self._first_seconds
        share = min((self.seconds - self._first_seconds) / room, 1) if room > 0 else 1
        return 1 - (1 - self._first_used) * (1 - share)

    def seconds_left(self, step: int, last_step: float = math.inf) -> float | None:
        """Until the budget is used, or `last_step` is done if that comes sooner."""
        left = math.inf if self._budget.steps else max(60 * self._budget.minutes - self.seconds, 0)
        if step - self._lap_step >= _SLOW_STEPS:
            pace = (self.seconds - self._lap_seconds) / (step - self._lap_step)
            steps = max(min(last_step, self._budget.steps or math.inf) - step, 0)
            left = min(left, pace * steps + self._reserve_seconds)
        return left if left < math.inf else None


def slowness() -> float:
    """How many times longer Python takes here and now than on the machine of the benchmarks."""
    seconds = timeit.repeat(lambda: sorted({str(number): number for number in range(1000)}), number=200, repeat=5)
    return statistics.median(seconds) / 0.016  # one alone may meet a hiccup
