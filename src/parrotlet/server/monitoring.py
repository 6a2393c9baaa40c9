"""The server's log, which never holds what users wrote, and its metrics for Prometheus."""

import contextlib
import logging
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from parrotlet.errors import ParrotletWarning
from parrotlet.server.settings import MOST_WARNINGS

log = logging.getLogger("parrotlet.server")
request_id = ContextVar("request_id", default="")
_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)
_FIT_FOR_THE_LOG = ("SSML ", "the text seems to be ")  # these quote nothing before a colon


@contextlib.contextmanager
def private_logs(count_warning: Callable[[], None]) -> Iterator[None]:
    """Logs to standard error. Warnings may quote the text, so most are only counted."""

    def show(message: Warning | str, *_: object, **__: object) -> None:
        count_warning()
        if (found := _collected.get()) is not None and len(found) < MOST_WARNINGS and str(message) not in found:
            found.append(str(message))
        if (opening := str(message).partition(":")[0]).startswith(_FIT_FOR_THE_LOG):
            log.warning(f"not all was spoken as asked: {opening}")

    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    logging.basicConfig(handlers=[handler])
    log.setLevel(logging.INFO)
    with warnings.catch_warnings(action="always", category=ParrotletWarning):
        warnings.showwarning = show
        yield


@contextlib.contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    """Under `private_logs`, those of this request alone. `warnings.catch_warnings` would catch every thread's."""
    token = _collected.set(found := list[str]())
    try:
        yield found
    finally:
        _collected.reset(token)


class _Formatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return super().formatMessage(record) + (f" id={request_id.get()}" if request_id.get() else "")

    def formatException(self, ei: Any) -> str:
        """Where it happened, without the message, which may quote the text."""
        kind, _, trace = ei
        return "".join(traceback.format_tb(trace)) + kind.__name__


_FIRST_AUDIO_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.5, 1, 2.5, 10)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("parrotlet_requests", "Requests that ended", ["protocol", "outcome"], registry=registry)
        self.under_way = Gauge("parrotlet_requests_under_way", "Requests admitted and not ended", registry=registry)
        self.waiting = Gauge("parrotlet_steps_waiting", "Steps of speech waiting for a worker", registry=registry)
        self.audio = Counter("parrotlet_audio_seconds", "Audio made", ["voice"], registry=registry)
        self.warnings = Counter("parrotlet_warnings", "Texts not spoken quite as written", registry=registry)
        self.first_audio = Histogram(
            "parrotlet_first_audio_seconds",
            "From a request's turn, or its first whole sentence, to its first audio",
            buckets=_FIRST_AUDIO_BUCKETS,
            registry=registry,
        )
