"""A stream for asyncio. The speaking runs on a thread of its own, and asks the caller's task for each fragment.

A pool would not do: a stream waits for its text deep inside the front end, and enough of them would hold every thread.
"""

import asyncio
import contextlib
import contextvars
import queue
import threading
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Iterable, Iterator

from parrotlet.synthesis.speech import Speech

_WANTS_TEXT, _END = object(), object()
_STOP_SECONDS = 0.05  # to wait for the thread, which a slow model or a source that blocks may hold for longer

Stream = Callable[[str | Iterable[str]], Iterator[Speech]]


class _Stopped(BaseException):
    """Unwinds the thread."""


async def in_thread(
    stream: Stream, text: str | Iterable[str] | AsyncIterable[str], cores: threading.Semaphore
) -> AsyncGenerator[Speech, None]:
    """The chunks of `stream(text)`. A thread works only while it holds one of `cores`, to spare the loop."""
    source = aiter(text) if isinstance(text, AsyncIterable) else None
    worker = _Worker(stream, text, cores)
    worker.start()
    try:
        while (message := await worker.messages.get()) is not _END:
            if isinstance(message, BaseException):
                raise message
            if isinstance(message, Speech):
                yield message
                worker.replies.put(None)
            elif source is not None:
                worker.replies.put(await anext(source, _END))
    finally:
        worker.stop()
        if isinstance(source, AsyncGenerator):
            await source.aclose()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_STOP_SECONDS):
                await worker.has_ended.wait()


class _Worker(threading.Thread):
    """After each message but the last, it waits for a reply."""

    def __init__(
        self, stream: Stream, text: str | Iterable[str] | AsyncIterable[str], cores: threading.Semaphore
    ) -> None:
        super().__init__(name="parrotlet-astream", daemon=True)  # a source may block for good
        self.messages: asyncio.Queue[object] = asyncio.Queue()
        self.replies: queue.SimpleQueue[object] = queue.SimpleQueue()
        self.has_ended = asyncio.Event()
        self._stream, self._text, self._cores = stream, text, cores
        self._loop, self._caller_context = asyncio.get_running_loop(), contextvars.copy_context()
        self._is_stopped = False

    def stop(self) -> None:
        """The thread ends at its next chunk or fragment."""
        self._is_stopped = True
        self.replies.put(None)

    def run(self) -> None:
        try:
            with contextlib.suppress(_Stopped):
                self._caller_context.run(self._speak)
            self._send(_END)
        except BaseException as error:
            self._send(error)
        self._on_loop(self.has_ended.set)

    def _speak(self) -> None:
        text = self._text
        with self._cores:
            self._end_if_stopped()
            if isinstance(text, AsyncIterable):
                text = self._arriving(lambda: self._ask(_WANTS_TEXT))
            elif isinstance(text, Iterable) and not isinstance(text, str | bytes | list | tuple):
                fragments = iter(text)
                text = self._arriving(lambda: next(fragments, _END))
            for chunk in self._stream(text):
                with self._waiting():
                    self._ask(chunk)

    def _arriving(self, take: Callable[[], object]) -> Iterator[str]:
        while True:
            with self._waiting():
                fragment = take()
            if fragment is _END:
                return
            yield fragment  # type: ignore[misc]  # the front end refuses what is not a string

    @contextlib.contextmanager
    def _waiting(self) -> Iterator[None]:
        self._end_if_stopped()
        self._cores.release()
        try:
            yield
        finally:
            self._cores.acquire()
        self._end_if_stopped()

    def _end_if_stopped(self) -> None:
        if self._is_stopped:
            raise _Stopped

    def _ask(self, message: object) -> object:
        self._send(message)
        return self.replies.get()

    def _send(self, message: object) -> None:
        self._on_loop(lambda: self.messages.put_nowait(message))

    def _on_loop(self, call: Callable[[], None]) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(call)
