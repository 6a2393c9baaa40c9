"""An HTTP client for load.py. It shares the cores with the server, so it does little more than count bytes."""

import asyncio
import json
import time
from dataclasses import dataclass, field


@dataclass
class Reply:
    asked: float
    arrivals: list = field(default_factory=list)
    """When each block of the body came, and the body's size by then."""
    body: bytearray = field(default_factory=bytearray)
    """Empty unless it was to be kept."""

    @property
    def size(self):
        return self.arrivals[-1][1]

    @property
    def first_seconds(self):
        return self.arrivals[0][0] - self.asked

    def dry_seconds(self, seconds_in):
        """How long a player that starts with the first byte, and buffers nothing first, would fall silent."""
        start, size, silent = self.arrivals[0][0], 0, 0.0
        for when, new_size in self.arrivals:
            silent = max(silent, when - start - seconds_in(self.body[:size]))
            size = new_size
        return silent


class Client:
    """One connection, kept alive if the server allows it."""

    def __init__(self, port, path):
        self._port, self._path = port, path
        self._reader = self._writer = None

    async def ask(self, fields, *, keep=False, leave_after=None, pace=None):
        """`leave_after` is in bytes. With `pace`, in bytes a second, it reads at most a second ahead of playback."""
        reply, size = Reply(time.perf_counter()), 0
        if self._writer is None:
            self._reader, self._writer = await asyncio.open_connection("127.0.0.1", self._port, limit=1 << 18)
        body = json.dumps(fields).encode()
        head = f"POST {self._path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        self._writer.write(head.encode() + body)
        if leave_after == 0:
            return self.close()
        head = (await self._reader.readuntil(b"\r\n\r\n")).lower()
        assert head.split()[1] == b"200", head
        async for block in self._blocks(head, int(pace / 2) if pace else 1 << 20):
            size += len(block)
            reply.arrivals.append((time.perf_counter(), size))
            if keep:
                reply.body += block
            if leave_after and size >= leave_after:
                self.close()
                break
            if pace and (ahead := reply.arrivals[0][0] + size / pace - time.perf_counter()) > 1:
                await asyncio.sleep(ahead - 1)
        if b"connection: close" in head:
            self.close()
        return reply

    def close(self):
        if self._writer:
            self._writer.transport.abort()
        self._writer = None

    async def _blocks(self, head, most):
        reader, length = self._reader, head.partition(b"content-length:")[2]
        while left := int(length.split()[0]) if length else int(await reader.readline(), 16):
            while left:
                block = await reader.read(min(left, most))
                assert block, "the reply was cut short"
                left -= len(block)
                yield block
            if length:
                return
            await reader.readexactly(2)
        await reader.readexactly(2)
