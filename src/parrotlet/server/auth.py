"""Who may use the HTTP server. Any web page can make a browser call loopback, so being local proves little."""

import hmac

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from parrotlet.server.errors import RequestError, stopping
from parrotlet.server.openai_api import error_response
from parrotlet.server.scheduler import Scheduler
from parrotlet.server.sockets import is_loopback

# How containers name their host. Nobody can register these, and so point them at loopback to get around the browser.
_LOCAL_NAMES = ("localhost", "host.docker.internal", "host.containers.internal")
_KEY_SUBPROTOCOL = "key."  # browsers cannot give a WebSocket headers, and an address would end up in proxies' logs


class AuthMiddleware:
    def __init__(self, app: ASGIApp, scheduler: Scheduler, on_loopback: bool, open_paths: set[str]) -> None:
        self._app, self._scheduler, self._open_paths = app, scheduler, open_paths
        settings = scheduler.settings
        self._key = (settings.api_key or "").encode()
        self._hosts = {_name_in(host) for host in settings.allow_host}
        self._origins = set(settings.allow_origin)
        self._checks_host = on_loopback or bool(self._hosts)
        self._own_names = {*_LOCAL_NAMES, settings.host.lower(), *self._hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            self._check(scope, Headers(scope=scope))
        except RequestError as error:
            await error_response(self._scheduler.refusal(scope["type"], error))(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    def _check(self, scope: Scope, headers: Headers) -> None:
        host = headers.get("host", "localhost").lower()  # a proxy's health check may send none; a browser never
        name = _name_in(host)
        if self._checks_host and not (name in self._own_names or name.endswith(".localhost") or is_loopback(name)):
            message = "this server does not answer to that Host name: start it with --allow-host NAME"
            raise RequestError(message, "forbidden_host", status=403)
        if self._is_from_another_site(headers, host):
            message = "other web sites may not use this server: start it with --allow-origin ORIGIN"
            raise RequestError(message, "forbidden_origin", status=403)
        if self._key and scope["path"] not in self._open_paths and not self._has_key(scope, headers):
            message = "the API key is missing or wrong: send it as Authorization: Bearer KEY"
            raise RequestError(message, "invalid_api_key", status=401)
        if self._scheduler.is_stopping:
            raise stopping()

    def _is_from_another_site(self, headers: Headers, host: str) -> bool:
        if (origin := headers.get("origin")) is None:  # a program, a link, or a tag such as <img>
            is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
            return is_foreign and headers.get("sec-fetch-mode") != "navigate"
        address = origin.lower().partition("://")[2]
        return not (address == host or _name_in(address) in self._hosts or self._origins & {origin, "*"})

    def _has_key(self, scope: Scope, headers: Headers) -> bool:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and hmac.compare_digest(token.strip().encode("latin-1"), self._key):
            return True
        expected = (_KEY_SUBPROTOCOL + self._key.hex()).encode()
        return any(hmac.compare_digest(offered.encode(), expected) for offered in scope.get("subprotocols", ()))


def _name_in(address: str) -> str:
    """Without the port, or the brackets of IPv6."""
    return (address[1:].partition("]")[0] if address.startswith("[") else address.partition(":")[0]).lower()
