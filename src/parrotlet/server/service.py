"""Starting the server, and stopping it without cutting anyone off."""

import asyncio
import contextlib
import gc
import socket
from types import FrameType

import uvicorn

from parrotlet.errors import InputError
from parrotlet.server.app import build_app
from parrotlet.server.monitoring import log, private_logs
from parrotlet.server.scheduler import Scheduler
from parrotlet.server.settings import Settings
from parrotlet.server.sockets import (
    BACKLOG,
    address_of,
    allow_connections,
    is_loopback,
    listening_socket,
    wyoming_address,
)
from parrotlet.server.wyoming import Wyoming
from parrotlet.synthesis.engine import Backend

GRACE_SECONDS = 30


def serve(settings: Settings, backend: Backend | None = None) -> None:
    """Returns after SIGINT or SIGTERM. It takes over the process's log and warnings."""
    if min(settings.max_requests, settings.max_characters) < 1:
        raise InputError("--max-requests and --max-characters must be at least 1")
    allow_connections(settings.max_requests + BACKLOG)
    with contextlib.ExitStack() as stack:
        http = stack.enter_context(listening_socket(settings.host, settings.port))
        on_loopback = is_loopback(http.getsockname()[0])
        if not (on_loopback or settings.api_key or settings.no_api_key):
            raise InputError(
                f"other machines can reach {settings.host}: set PARROTLET_API_KEY or --api-key, "
                "or let anyone in with --no-api-key"
            )
        wyoming = None
        if settings.wyoming is not None:
            wyoming = stack.enter_context(listening_socket(*wyoming_address(settings.wyoming)))
        scheduler = Scheduler(settings, backend)
        stack.enter_context(private_logs(scheduler.metrics.warnings.inc))
        scheduler.warm_up()
        service = _Service(scheduler, wyoming, on_loopback=on_loopback)
        gc.freeze()  # so that no collection stops every request to go through the voices' tables
        stack.callback(gc.unfreeze)
        service.run([http])


class _Service(uvicorn.Server):
    def __init__(self, scheduler: Scheduler, wyoming_socket: socket.socket | None, *, on_loopback: bool) -> None:
        config = uvicorn.Config(
            build_app(scheduler, on_loopback=on_loopback),
            # Named, so that what else is installed changes nothing.
            loop="asyncio",
            http="h11",
            ws="wsproto",
            ws_max_size=scheduler.settings.max_message_bytes,
            ws_ping_timeout=None,  # a listener answers only once it has played all the audio ahead of the ping
            ws_per_message_deflate=False,
            lifespan="off",
            backlog=BACKLOG,
            log_config=None,
            log_level="warning",
            access_log=False,  # an address may hold text or a key
            proxy_headers=False,
            server_header=False,
        )
        super().__init__(config)
        self._scheduler, self._wyoming, self._wyoming_socket = scheduler, Wyoming(scheduler), wyoming_socket

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        log.info(f"voices: {', '.join(self._scheduler.registry.voices)}")
        if bound := self._wyoming_socket:
            limit = self._scheduler.settings.max_message_bytes
            server = await asyncio.start_server(self._wyoming.accept, sock=bound, limit=limit, backlog=BACKLOG)
            self.servers.append(server)
            reach = "this machine only: other hosts need --wyoming 0.0.0.0"
            reach = reach if is_loopback(bound.getsockname()[0]) else "anyone who can reach it: it has no key"
            log.info(f"Wyoming on tcp://{address_of(bound)} (for {reach})")
        for bound in sockets or []:
            log.info(f"listening on http://{address_of(bound)}")

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Unlike uvicorn's, this does not raise the signal again at the end: a clean stop is a success."""
        self.force_exit, self.should_exit = self.should_exit, True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """uvicorn waits for HTTP, but would close WebSockets in mid-sentence, and knows nothing of Wyoming."""
        scheduler, clock = self._scheduler, asyncio.get_running_loop().time
        scheduler.is_stopping = True
        for server in self.servers:
            server.close()
        log.info(f"stopping, after {len(scheduler.under_way)} requests under way")
        deadline = clock() + GRACE_SECONDS
        while scheduler.under_way and not self.force_exit and clock() < deadline:
            await asyncio.wait(scheduler.under_way, timeout=0.1)
        for reply in scheduler.under_way:
            reply.cancel()
        self._wyoming.hang_up()
        self.config.timeout_graceful_shutdown = max(round(deadline - clock()), 1)
        await super().shutdown(sockets)
        for reply in scheduler.under_way:
            reply.cancel()
        scheduler.close()
