"""Addresses as people type them, and the sockets that listen on them."""

import contextlib
import errno
import ipaddress
import socket
import sys
from urllib.parse import urlsplit

from parrotlet.errors import InputError, OutputError
from parrotlet.server.settings import WYOMING_PORT

BACKLOG = 2048
# Connections inherit these, on the systems that have them.
_TCP_OPTIONS = {
    "TCP_NODELAY": 1,  # asyncio sets it too, but not on Windows
    "TCP_NOTSENT_LOWAT": 1 << 18,  # or the system would take minutes of audio for a client that reads none
    "TCP_USER_TIMEOUT": 900_000,  # milliseconds, after which it drops a connection whose last bytes nobody takes
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def wyoming_address(typed: str) -> tuple[str, int]:
    """From HOST:PORT, either alone or neither, with or without the tcp:// of other Wyoming servers."""
    address = typed.removeprefix("tcp://")
    try:
        parts = urlsplit(f"//:{address}" if address.isdecimal() else f"//{address}")
        if parts.path not in ("", "/"):
            raise ValueError(parts.path)
        return parts.hostname or "127.0.0.1", WYOMING_PORT if parts.port is None else parts.port
    except ValueError:
        raise InputError(f"--wyoming takes HOST:PORT, such as 0.0.0.0:{WYOMING_PORT}, not {typed!r}") from None


def listening_socket(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65_535:
        raise InputError(f"a port is a number from 0 to 65535, not {port}")
    try:
        # IPv4 first, since every client tries that for "localhost".
        family, kind, protocol, _, address = min(socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM))
        bound = socket.socket(family, kind, protocol)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot listen on {host!r}: it is not an address of this machine") from error
    try:
        for name, value in _TCP_OPTIONS.items():
            with contextlib.suppress(AttributeError, OSError):
                bound.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        # Windows would let the second option take over a port that is in use.
        bound.setsockopt(socket.SOL_SOCKET, getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR), 1)
        bound.bind(address)
        bound.listen(BACKLOG)
    except OSError as error:
        bound.close()
        cure = ": stop what is using it, or choose another port" if error.errno == errno.EADDRINUSE else ""
        raise OutputError(f"cannot listen on {host}:{port}: {error.strerror}{cure}") from error
    return bound


def allow_connections(count: int) -> None:
    """A process starts with room for 256 open files on macOS and 1,024 on Linux, and may ask for more."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with contextlib.suppress(ValueError):  # macOS has another ceiling, below the one that it states
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(count, hard)), hard))


def address_of(bound: socket.socket) -> str:
    host, port, *_ = bound.getsockname()
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
