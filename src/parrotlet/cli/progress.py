"""Progress bars, on a terminal only, and only for work that lasts."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm

Report = Callable[[int, int, str], None]
"""Takes what is done, the total, and a label."""

_QUIET_SECONDS = 0.5


@contextlib.contextmanager
def progress_bar(*, wanted: bool = True) -> Iterator[Report]:
    if not wanted or not sys.stderr.isatty():
        yield lambda done, total, label: None
        return
    from tqdm import tqdm

    layout = "{desc:.30} {percentage:3.0f}%|{bar}| {remaining} left"
    with tqdm(total=1, delay=_QUIET_SECONDS, leave=False, bar_format=layout, smoothing=0.05, dynamic_ncols=True) as bar:

        def report(done: int, total: int, label: str) -> None:
            bar.total = total
            bar.set_description_str(label, refresh=False)
            bar.update(done - bar.n)

        yield report


class TimedProgress:
    """For a job of minutes or hours: a bar on a terminal, and elsewhere a line at each tenth."""

    def __init__(self, bar: "tqdm[NoReturn]") -> None:
        self._bar, self._told = bar, ("", 0)

    def tell(self, line: str) -> None:
        with contextlib.suppress(BrokenPipeError):  # the job goes on, though nobody reads of it
            self._bar.write(line)
            sys.stdout.flush()

    def progress(self, label: str, share: float, seconds_left: float | None = None) -> None:
        left = "" if seconds_left is None else f"{self._bar.format_interval(seconds_left)} left"
        if not self._bar.disable:
            is_new = label != self._bar.desc
            self._bar.set_description_str(label, refresh=False)
            self._bar.set_postfix_str(left, refresh=False)
            if not self._bar.update(share - self._bar.n) and is_new:
                self._bar.refresh()
        elif left and self._told != (label, int(10 * share)):
            self._told = label, int(10 * share)
            self.tell(f"{label}: {share:.0%}, {left}")


@contextlib.contextmanager
def timed_progress() -> Iterator[TimedProgress]:
    from tqdm import tqdm

    layout = "{desc:.30} {percentage:3.0f}%|{bar}|{postfix}"
    hidden = not sys.stderr.isatty()
    with tqdm(total=1, disable=hidden, delay=_QUIET_SECONDS, leave=False, bar_format=layout, miniters=0) as bar:
        yield TimedProgress(bar)
