"""A progress bar, on a terminal only, and only for work that lasts."""

import contextlib
import sys
from collections.abc import Callable, Iterator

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
