"""The server's log, which never holds what users wrote."""

import contextlib
import logging
import traceback
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from parrotlet.errors import ParrotletWarning

log = logging.getLogger("parrotlet.server")


@contextlib.contextmanager
def private_logs(count_warning: Callable[[], None]) -> Iterator[None]:
    """Logs to standard error. Warnings quote the text, so they are only counted."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    logging.basicConfig(handlers=[handler])
    log.setLevel(logging.INFO)
    with warnings.catch_warnings(action="always", category=ParrotletWarning):
        warnings.showwarning = lambda *_: count_warning()
        yield


class _Formatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        """Where it happened, without the message, which may quote the text."""
        kind, _, trace = ei
        return "".join(traceback.format_tb(trace)) + kind.__name__
