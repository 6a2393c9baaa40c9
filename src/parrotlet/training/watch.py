"""Noticing that another process has failed or gone, even while this one is stuck waiting for it.

A machine that loses its power closes no connection, and a GPU waits for its peers whatever becomes of them. So each
process beats in torchrun's store, listens to the next one's beat, and looks there for word of a failure.
"""

import os
import socket
import sys
import threading
from typing import NoReturn

import torch.distributed as dist

LOST = (
    "lost contact with another process of this run: see its machine for the cause. "
    "The same command, on any number of machines, goes on from the last checkpoint"
)

_BEAT_SECONDS = 1.0
_MOST_SILENT_BEATS = 60


class Watch:
    def __init__(self, rank: int, size: int, run: str) -> None:
        """`run` is new for each start, since the store outlives torchrun's restarts."""
        address = os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"])
        self._store = dist.PrefixStore(run, dist.TCPStore(*address))  # type: ignore[attr-defined]
        self._rank, self._next, self._silent_beats = rank, (rank + 1) % size, 0
        self._stopped = threading.Event()
        self._ending = threading.Lock()  # taken for good by the thread that ends the run
        # Two, since a call to the store never returns if its own machine is the one that has gone.
        self._threads = [threading.Thread(target=work, daemon=True) for work in (self._listen, self._count_silence)]
        for thread in self._threads:
            thread.start()

    def signed(self, event: str) -> str:
        return f"process {self._rank}, on {socket.gethostname()}, {event}"

    def stop(self) -> None:
        self._ending.acquire()
        self._stopped.set()
        for thread in self._threads:
            thread.join(_BEAT_SECONDS)

    def to_tell(self, cause: str) -> str | None:
        """Makes a failure known. Returns the run's first one, unless another process of this machine tells of it."""
        try:
            cause = self._store.compare_set("failure", "", cause).decode()
            return cause if self._store.add(f"told/{os.environ['GROUP_RANK']}", 1) == 1 else None
        except RuntimeError:  # the store has gone
            return cause if cause != LOST or os.environ["LOCAL_RANK"] == "0" else None

    def _listen(self) -> None:
        heard = 0
        try:
            while not self._store.check(["failure"]):
                self._store.add(f"beat/{self._rank}", 1)
                if (beats := self._store.add(f"beat/{self._next}", 0)) > heard:
                    heard, self._silent_beats = beats, 0
                if self._stopped.wait(_BEAT_SECONDS):
                    return
        except RuntimeError:
            pass
        if self._ending.acquire(blocking=False):
            _exit(self.to_tell(LOST))

    def _count_silence(self) -> None:
        while not self._stopped.wait(_BEAT_SECONDS):
            self._silent_beats += 1
            if self._silent_beats > _MOST_SILENT_BEATS and self._ending.acquire(blocking=False):
                _exit(LOST)


def _exit(cause: str | None) -> NoReturn:
    """At once, since the main thread may be past reach. Every file is written whole or not at all."""
    if cause:
        print("parrotlet:", *cause.splitlines(), file=sys.stderr, flush=True)
    os._exit(1)
