"""The server's log, which never holds what users wrote."""

import contextlib
import logging
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

from parrotlet.errors import ParrotletWarning

log = logging.getLogger("parrotlet.server")
request_id = ContextVar("request_id", default="")


@contextlib.contextmanager
def private_logs(count_warning: Callable[[], None]) -> Iterator[None]:
    """Logs to standard error. Warnings quote the text, so they are only counted, but for the opening of SSML's."""

    def show(message: Warning | str, *_: object, **__: object) -> None:
        count_warning()
        if (opening := str(message).partition(":")[0]).startswith("SSML "):
            log.warning(f"not all was spoken as asked: {opening}")

    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    logging.basicConfig(handlers=[handler])
    log.setLevel(logging.INFO)
    with warnings.catch_warnings(action="always", category=ParrotletWarning):
        warnings.showwarning = show
        yield


class _Formatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return super().formatMessage(record) + (f" id={request_id.get()}" if request_id.get() else "")

    def formatException(self, ei: Any) -> str:
        """Where it happened, without the message, which may quote the text."""
        kind, _, trace = ei
        return "".join(traceback.format_tb(trace)) + kind.__name__
