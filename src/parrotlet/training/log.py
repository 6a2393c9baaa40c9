"""Numbers, audio and pictures for TensorBoard, and words for whoever is watching."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from tensorboardX import SummaryWriter

from parrotlet.audio.samples import Samples

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Log:
    def __init__(self, writer: SummaryWriter, tell: Callable[[str], None]) -> None:
        self._writer, self.tell = writer, tell
        self.section, self.step = "", 0

    def scalars(self, values: Mapping[str, float]) -> None:
        for name, value in values.items():
            self._writer.add_scalar(f"{self.section}/{name}", value, self.step)

    def audio(self, name: str, samples: Samples, rate: int) -> None:
        self._writer.add_audio(f"{self.section}/{name}", samples.clip(-1, 1), self.step, rate)

    def picture(self, name: str, figure: "Figure") -> None:
        self._writer.add_figure(f"{self.section}/{name}", figure, self.step, close=False)


@contextlib.contextmanager
def open_log(folder: Path, first_step: int, tell: Callable[[str], None]) -> Iterator[Log]:
    """Whatever a killed run logged from `first_step` on is dropped."""
    writer = SummaryWriter(str(folder), purge_step=first_step, flush_secs=10)
    try:
        yield Log(writer, tell)
    finally:
        writer.close()
