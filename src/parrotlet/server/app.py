"""The table of HTTP routes."""

import functools
import os
from pathlib import Path

from prometheus_client import generate_latest
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from parrotlet.server.agent_socket import serve_agent
from parrotlet.server.auth import AuthMiddleware
from parrotlet.server.errors import RequestError
from parrotlet.server.monitoring import request_id
from parrotlet.server.openai_api import MODELS, SpeechEndpoint, error_response, json_response, voice_listing
from parrotlet.server.page_api import page_routes
from parrotlet.server.scheduler import Scheduler

_PAGE = Path(__file__).with_name("page")
_PAGE_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def build_app(scheduler: Scheduler, *, on_loopback: bool) -> ASGIApp:
    # These need no key: the page asks for it, probes have none, and Open WebUI may list without one.
    public = {
        f"/{path.name}".removesuffix("index.html"): Response(path.read_bytes(), 200, _PAGE_HEADERS, kind)
        for path in _PAGE.iterdir()
        if (kind := _PAGE_TYPES.get(path.suffix))
    }
    public["/health"] = json_response({"status": "ok"})
    public["/v1/audio/voices"] = json_response({"voices": voice_listing(scheduler.registry)})
    public["/v1/audio/models"] = json_response({"models": MODELS})
    fixed = public | {f"/v1/models/{model['id']}": json_response(model) for model in MODELS}
    fixed["/v1/models"] = json_response({"object": "list", "data": MODELS})

    async def metrics(_: Request) -> Response:
        return Response(generate_latest(scheduler.metrics.registry), media_type="text/plain; version=0.0.4")

    async def unrouted(_: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        message = f"{error.detail}: speech is at POST /v1/audio/speech"
        response = error_response(
            scheduler.refusal("http", RequestError(message, "unknown_url", None, error.status_code))
        )
        response.headers.update(error.headers or {})
        return response

    routes: list[BaseRoute] = [
        Route("/v1/audio/speech", SpeechEndpoint(scheduler), methods=["POST"]),
        WebSocketRoute("/v1/audio/stream", functools.partial(serve_agent, scheduler)),
        Route("/metrics", metrics),
        *page_routes(scheduler),
        *(Route(path, functools.partial(_copy_of, response)) for path, response in fixed.items()),
    ]
    app: ASGIApp = Starlette(routes=routes, exception_handlers={HTTPException: unrouted})
    app = _with_request_ids(AuthMiddleware(app, scheduler, on_loopback, {*public}))
    if origins := scheduler.settings.allow_origin:
        exposed = ["Retry-After", "X-Request-Id", "X-Parrotlet-Skipped"]
        return CORSMiddleware(app, origins, ["GET", "POST"], ["*"], expose_headers=exposed)
    return app


def _with_request_ids(app: ASGIApp) -> ASGIApp:
    """Gives each reply the `x-request-id` that OpenAI's have, and that its lines in the log end with."""

    async def identified(scope: Scope, receive: Receive, send: Send) -> None:
        name = f"req_{os.urandom(12).hex()}"
        request_id.set(name)

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"x-request-id", name.encode())]
            await send(message)

        await app(scope, receive, sending)

    return identified


async def _copy_of(response: Response, _: Request) -> Response:
    """Middleware adds to a response's headers in place."""
    return Response(response.body, headers=response.headers)
