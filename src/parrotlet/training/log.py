"""How a run speaks to whoever is watching."""

import contextlib
import io
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from tensorboardX import summary
from tensorboardX.event_file_writer import EventsWriter
from tensorboardX.proto.event_pb2 import Event, SessionLog

from parrotlet.audio.samples import Samples

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Display(Protocol):
    def tell(self, line: str) -> None: ...

    def progress(self, label: str, share: float, seconds_left: float | None = None) -> None: ...


class NullDisplay:
    """For every process but the first."""

    def tell(self, line: str) -> None:
        pass

    def progress(self, label: str, share: float, seconds_left: float | None = None) -> None:
        pass


class Log:
    """Numbers, audio and pictures for TensorBoard; `tell(line)` prints for the user.

    It writes in the caller's thread. A SummaryWriter's own would die of a full disk, and leave the run hanging.
    """

    def __init__(self, writer: EventsWriter | None, tell: Callable[[str], None], step: int = 0) -> None:
        self._writer, self.tell = writer, tell
        self.section, self.step = "", step

    def scalars(self, values: Mapping[str, float]) -> None:
        for name, value in values.items():
            self._write(summary=summary.scalar(f"{self.section}/{name}", value))

    def audio(self, name: str, samples: Samples, rate: int) -> None:
        self._write(summary=summary.audio(f"{self.section}/{name}", samples.clip(-1, 1), rate))

    def picture(self, name: str, figure: "Figure") -> None:
        figure.savefig(png := io.BytesIO(), format="png")
        width, height = figure.canvas.get_width_height()
        image = {"width": width, "height": height, "colorspace": 4, "encoded_image_string": png.getvalue()}
        self._write(summary={"value": [{"tag": f"{self.section}/{name}", "image": image}]})

    def forget_later_steps(self) -> None:
        """Has TensorBoard drop what a killed run logged after its checkpoint."""
        self._write(self.step + 1, session_log={"status": SessionLog.START})

    def _write(self, step: int | None = None, **content: Any) -> None:
        if self._writer:
            self._writer.write_event(Event(wall_time=time.time(), step=step or self.step, **content))
            self._writer.flush()


@contextlib.contextmanager
def open_log(folder: Path, step: int, tell: Callable[[str], None]) -> Iterator[Log]:
    folder.mkdir(exist_ok=True)
    with contextlib.closing(EventsWriter(str(folder.absolute() / "events"), f".{step}")) as writer:
        log = Log(writer, tell, step)
        log.forget_later_steps()
        yield log
