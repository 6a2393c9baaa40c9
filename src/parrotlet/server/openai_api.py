"""OpenAI's speech endpoint, its errors, and the listings that its clients ask for."""

import asyncio
import base64
import json
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from parrotlet.audio.encoding import FORMATS
from parrotlet.server.errors import RequestError, too_large
from parrotlet.server.request import Fields, choice, fields_of, optional, parse_request, required
from parrotlet.server.scheduler import Scheduler
from parrotlet.server.utterance import EncodedChunk
from parrotlet.server.voices import VoiceRegistry
from parrotlet.text.skipped import Omissions

# Any name is accepted. Clients that filter the list look for OpenAI's.
MODELS = [
    {"id": name, "object": "model", "created": 0, "owned_by": "parrotlet"}
    for name in ("parrotlet", "tts-1", "tts-1-hd", "gpt-4o-mini-tts")
]

_BODY_SECONDS = 30
_SUBTYPES = {"mp3": "mpeg", "ulaw": "PCMU", "alaw": "PCMA"}
_ERROR_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "1"}}


def json_response(content: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    """In ASCII, since a message may quote half a surrogate pair."""
    return Response(json.dumps(content), status, headers, "application/json")


def error_response(refusal: RequestError) -> Response:
    return json_response({"error": refusal.in_openai_form()}, refusal.status, _ERROR_HEADERS.get(refusal.status))


def voice_listing(registry: VoiceRegistry) -> list[Fields]:
    """Each speaker is listed as a voice too, for clients that know nothing of speakers."""
    return [
        {"id": name, "name": name, "language": voice.language}
        | {"gender": voice.file.manifest.gender, "description": voice.file.manifest.description}
        for voice in registry.voices.values()
        for name in (voice.name, *(f"{voice.name}:{speaker}" for speaker in voice.speakers))
    ]


class SpeechEndpoint:
    """Plain ASGI, since the status waits for the first audio, and the client may leave before that."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scheduler = self._scheduler
        try:
            body = await read_body(Request(scope, receive), scheduler.settings.max_message_bytes)
            reply = _Reply(scheduler, fields_of(body), scope, receive, send)
            speaking = scheduler.admit(reply.run)
        except ClientDisconnect:
            return
        except RequestError as error:
            await error_response(scheduler.refusal("http", error))(scope, receive, send)
            return
        await until_disconnect(speaking, receive)


async def read_body(request: Request, limit: int) -> bytearray:
    body = bytearray()
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large(limit)
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for block in request.stream():
                body += block
                if len(body) > limit:
                    raise too_large(limit)
    except TimeoutError:
        raise RequestError(f"the body took over {_BODY_SECONDS} seconds to come", "timeout", status=408) from None
    return body


async def until_disconnect(speaking: asyncio.Task[Any], receive: Receive) -> None:
    """Waits for a reply, and cancels it if the client leaves."""
    leaving = asyncio.create_task(_disconnection(receive))
    try:
        await asyncio.wait([speaking, leaving], return_when=asyncio.FIRST_COMPLETED)
    finally:
        speaking.cancel()
        leaving.cancel()


async def _disconnection(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


class _Reply:
    def __init__(self, scheduler: Scheduler, fields: Fields, scope: Scope, receive: Receive, send: Send) -> None:
        self._scheduler, self._scope, self._receive, self._send = scheduler, scope, receive, send
        self._text = scheduler.whole_text(required(fields, "input", str), "input")
        request = parse_request(fields, scheduler.registry).with_format(fields, FORMATS)
        self._request = request._replace(is_streamed=optional(fields, "stream", bool) is not False)
        self._as_events = choice(fields, "stream_format", ("audio", "sse")) == "sse"
        self._wants_words = optional(fields, "words", bool)
        if self._wants_words and not self._as_events:
            raise RequestError('words come only in events: add "stream_format": "sse"', param="words")
        for ignored in ("model", "instructions"):
            optional(fields, ignored, str)
        self._has_begun = False
        self._words = 0
        self._omissions = Omissions()

    async def run(self) -> None:
        try:
            await self._scheduler.speak("http", self._request, self._text, self._deliver, self._omissions)
        except ConnectionError:
            pass
        except Exception as error:
            refusal = self._scheduler.refusal("http", error)
            if not self._has_begun:
                await error_response(refusal)(self._scope, self._receive, self._send)
            elif self._as_events:
                await self._write(_event({"type": "error", "error": refusal.in_openai_form()}), is_last=True)
            # Otherwise the reply is left without its last chunk, which clients take for a failure.

    async def _deliver(self, encoded: EncodedChunk) -> None:
        body = encoded.audio
        self._words += len(encoded.words)
        if self._as_events and body:
            body = b'data: {"type": "speech.audio.delta", "audio": "%b"}\n\n' % base64.b64encode(body)
        if self._wants_words and (annotations := encoded.annotations()):
            body = _event({"type": "speech.words"} | annotations) + body
        if self._as_events and encoded.is_last:
            read, said = self._text.characters, self._words
            usage = {"input_tokens": read, "output_tokens": said, "total_tokens": read + said}
            report = self._omissions.report()
            body += _event({"type": "speech.audio.done", "usage": usage} | ({"skipped": report} if report else {}))
        if body or encoded.is_last:
            await self._write(body, is_last=encoded.is_last)

    async def _write(self, body: bytes, *, is_last: bool) -> None:
        if not self._has_begun:
            self._has_begun = True
            kind = self._request.kind
            kind = "text/event-stream" if self._as_events else f"audio/{_SUBTYPES.get(kind, kind)}"
            # The last asks nginx not to gather the reply before passing it on.
            headers = [(b"content-type", kind.encode()), (b"cache-control", b"no-store"), (b"x-accel-buffering", b"no")]
            headers += [(b"content-length", b"%d" % len(body))] * is_last
            if report := self._omissions.report(quote=False):
                headers.append((b"x-parrotlet-skipped", report.encode("ascii", "replace")))
            await self._send({"type": "http.response.start", "status": 200, "headers": headers})
        await self._send({"type": "http.response.body", "body": body, "more_body": not is_last})


def _event(content: Fields) -> bytes:
    return f"data: {json.dumps(content)}\n\n".encode()
