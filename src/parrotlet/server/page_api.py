"""The endpoints that only the page uses. They are no public API, and change with it."""

import asyncio
import base64
import contextlib
import json
import secrets
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

import numpy as np
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from parrotlet.audio.encoding import Encoder
from parrotlet.errors import InputError
from parrotlet.server.errors import RequestError
from parrotlet.server.monitoring import collecting_warnings
from parrotlet.server.openai_api import error_response, json_response, read_body, until_disconnect
from parrotlet.server.page_document import MAX_CHARACTERS, Document, open_upload, typed_document
from parrotlet.server.request import Fields, choice, fields_of, optional, parse_request, required
from parrotlet.server.scheduler import Scheduler
from parrotlet.server.settings import RATE
from parrotlet.server.utterance import EncodedChunk
from parrotlet.synthesis.routing import PAUSE_SECONDS
from parrotlet.synthesis.subtitles import TimedWord, subtitles_of
from parrotlet.text.script import Pause
from parrotlet.text.words import Gap
from parrotlet.voices.catalogue import BUNDLED

MAX_UPLOAD_BYTES = 64_000_000
MAX_UPLOADS = 4
"""At one time."""
_HELD_DOCUMENTS, _HELD_CHARACTERS, _HELD_SECONDS = 256, 2 * MAX_CHARACTERS, 6 * 3600
_SHORT_TEXT_BYTES = 100_000  # read in this process, since starting another would delay the first audio
_PART_CHARACTERS = 2000  # about two minutes
_SUBTITLES = ("srt", "vtt")
_HEADERS = [(b"content-type", b"application/x-ndjson"), (b"cache-control", b"no-store"), (b"x-accel-buffering", b"no")]


def page_routes(scheduler: Scheduler) -> list[Route]:
    api = _PageApi(scheduler)
    return [
        Route("/page/settings", api.refusing(api.settings)),
        Route("/page/documents", api.refusing(api.open), methods=["POST"]),
        Route("/page/documents/{id}", api.refusing(api.show)),
        Route("/page/documents/{id}/speech", api.refusing(api.speak), methods=["POST"]),
    ]


class _DocumentCache:
    """In memory, under names that nobody can guess. The page opens a document again if it has gone."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[Document, asyncio.TimerHandle]] = {}
        """The longest unused first."""

    def put(self, name: str, document: Document) -> None:
        self._held[name] = document, asyncio.get_running_loop().call_later(_HELD_SECONDS, self._pop, name)
        while len(self._held) > _HELD_DOCUMENTS or (len(self._held) > 1 and self._characters() > _HELD_CHARACTERS):
            self._pop(next(iter(self._held)))

    def get(self, name: str) -> Document:
        if name not in self._held:
            raise RequestError("the server no longer holds this document: open it again", "unknown_document", None, 404)
        self.put(name, document := self._pop(name))
        return document

    def _pop(self, name: str) -> Document:
        document, expiry = self._held.pop(name)
        expiry.cancel()
        return document

    def _characters(self) -> int:
        return sum(document.size for document, _ in self._held.values())


class _PageApi:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler, self._documents = scheduler, _DocumentCache()
        self._uploads = asyncio.Semaphore(MAX_UPLOADS)

    def refusing(self, endpoint: Callable[[Request], Awaitable[ASGIApp]]) -> Callable[[Request], Awaitable[ASGIApp]]:
        async def answer(request: Request) -> ASGIApp:
            try:
                return await endpoint(request)
            except ClientDisconnect:
                return Response(status_code=400)
            except Exception as error:
                return error_response(self._scheduler.refusal("page", error))

        return answer

    async def settings(self, _: Request) -> Response:
        voices = [
            {
                "id": name,
                "name": name.title() if voice.file.path.parent == BUNDLED else voice.file.path.stem,
                "isOwn": voice.file.path.parent != BUNDLED,
                "language": voice.language,
                "description": voice.file.manifest.description,
                "speakers": voice.speakers,
            }
            for name, voice in self._scheduler.registry.voices.items()
        ]
        return json_response({"voices": voices, "maxUploadBytes": MAX_UPLOAD_BYTES})

    async def open(self, request: Request) -> Response:
        """The body is a file of the given `name`, or with no name a typed text in UTF-8."""
        name, encoding = (request.query_params.get(each, "") for each in ("name", "encoding"))
        if not name and int(request.headers.get("content-length", 0)) <= _SHORT_TEXT_BYTES:
            data = await read_body(request, _SHORT_TEXT_BYTES)
            text = data.decode(errors="replace")
            with collecting_warnings() as found:
                document = await self._admitted(request, lambda: asyncio.to_thread(typed_document, text))
            document.warnings = found
        elif self._uploads.locked():
            message = f"the server is opening {MAX_UPLOADS} documents: try again in a second"
            raise RequestError(message, "rate_limit_exceeded", status=429)
        else:
            async with self._uploads:
                data = await read_body(request, MAX_UPLOAD_BYTES)
                document = await self._admitted(request, lambda: open_upload(data, name or "Your text.md", encoding))
        self._documents.put(held_as := secrets.token_urlsafe(), document)
        return await _shown(held_as, document)

    async def _admitted(self, request: Request, opening: Callable[[], Coroutine[Any, Any, Document]]) -> Document:
        """Counts as a request under way, and stops if the client leaves."""
        task = self._scheduler.admit(opening)
        await until_disconnect(task, request.receive)
        await asyncio.wait([task])
        if task.cancelled():
            raise ClientDisconnect
        return task.result()

    async def show(self, request: Request) -> Response:
        return await _shown(request.path_params["id"], self._documents.get(request.path_params["id"]))

    async def speak(self, request: Request) -> ASGIApp:
        fields = fields_of(await read_body(request, self._scheduler.settings.max_message_bytes))
        return _Speech(self._scheduler, self._documents.get(request.path_params["id"]), fields)


async def _shown(name: str, document: Document) -> Response:
    def response() -> Response:
        return json_response({"id": name} | document.described(), headers={"Cache-Control": "no-store"})

    return await asyncio.to_thread(response)


class _Speech:
    """Speaks a document from `start` in lines of JSON: the next part to listen to, or a file of all up to `end`.

    Each part is a request to the scheduler, within the server's limit of characters. Both uses cut the same parts, so
    that with one seed a file holds the very audio that was heard.
    """

    def __init__(self, scheduler: Scheduler, document: Document, fields: Fields) -> None:
        self._scheduler, self._document = scheduler, document
        self._start, self._end = required(fields, "start", int), required(fields, "end", int)
        if not 0 <= self._start < self._end <= len(document.text):
            raise RequestError(f"start and end must lie in order from 0 to {len(document.text):,}", param="start")
        self._request = parse_request(fields, scheduler.registry)
        self._kind = choice(fields, "format", ("pcm", "mp3", "wav", *_SUBTITLES))
        self._continues = bool(optional(fields, "continues", bool))
        self._size = min(_PART_CHARACTERS, scheduler.settings.max_characters)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._send = send
        try:
            reply = self._scheduler.admit(self._reply)
        except InputError as error:
            await error_response(self._scheduler.refusal("page", error))(scope, receive, send)
        else:
            await until_disconnect(reply, receive)

    async def _reply(self) -> None:
        with contextlib.suppress(ConnectionError):
            await self._send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
            try:
                with collecting_warnings() as found:
                    last = await (self._listen() if self._kind == "pcm" else self._record())
                last["warnings"] = found
            except ConnectionError:
                raise
            except Exception as error:
                last = {"error": self._scheduler.refusal("page", error).in_openai_form()}
            await self._tell(last | {"isLast": True})

    async def _listen(self) -> Fields:
        names = {id(voice.router.primary): name for name, voice in self._scheduler.registry.voices.items()}

        async def deliver(chunk: EncodedChunk) -> None:
            words = [
                {field: getattr(timed, field) for field in ("written", "spoken", "span", "start", "end")}
                | {"sounds": word.pronunciation, "guessed": word.guessed}
                | {"language": word.language, "voice": names.get(id(voice), self._request.voice.name)}
                for (timed, word), voice in zip(chunk.words, chunk.voices, strict=True)
            ]
            skipped = [each._asdict() for each in chunk.skipped]
            await self._tell({"audio": _base64(chunk.audio), "words": words, "skipped": skipped})

        start, end = next(self._document.parts(self._start, self._end, self._size))
        await self._speak(start, end, deliver)
        return {"next": end}

    async def _record(self) -> Fields:
        """The header comes again at the end, with the length, to be put in place of the first."""
        encoder = None if self._kind in _SUBTITLES else await asyncio.to_thread(Encoder, self._kind, RATE)
        if encoder:
            encoder.sample_count = 0  # so that the first header is as long as the last
        words: list[TimedWord] = []
        skipped: dict[str, None] = {}
        reached, seconds, part_began = self._start, 0.0, 0.0

        def encoded(pcm: bytes) -> str:
            if not encoder:
                return ""
            encoder.add(np.frombuffer(pcm, "<i2") / np.float32(32767))
            return _base64(encoder.take())

        async def deliver(chunk: EncodedChunk) -> None:
            nonlocal reached, seconds
            seconds += chunk.seconds
            skipped.update(dict.fromkeys(each.reason for each in chunk.skipped))
            for word, _ in chunk.words:
                reached = word.span[1]
                if not encoder:
                    words.append(word._replace(start=part_began + word.start, end=part_began + word.end))
            await self._tell({"data": await asyncio.to_thread(encoded, chunk.audio), "reached": reached})

        for start, end in self._document.parts(self._start, self._end, self._size):
            part_began = seconds
            await self._speak(start, end, deliver)
        if encoder:
            encoder.close()
            return {"data": _base64(encoder.take()), "header": _base64(encoder.header()), "skipped": [*skipped]}
        subtitles = await asyncio.to_thread(subtitles_of, self._kind, words, [], self._document.text)
        return {"data": _base64(subtitles.encode(errors="replace")), "header": "", "skipped": [*skipped]}

    async def _speak(self, start: int, end: int, deliver: Callable[[EncodedChunk], Awaitable[None]]) -> None:
        script = self._document.script(start, end)
        if self._continues or start > self._start:  # a text of its own would start with no pause
            pauses = self._document.pauses_at(start)
            if all(pause.seconds is None for pause in pauses):
                gap = max((pause.gap for pause in pauses), default=Gap.SENTENCE)
                script.insert(0, Pause(gap, PAUSE_SECONDS[gap] / self._request.delivery.speed))
        text = self._scheduler.whole_text(self._document.text[start:end])
        await self._scheduler.speak("page", self._request._replace(script=script), text, deliver)

    async def _tell(self, line: dict[str, Any]) -> None:
        body = json.dumps(line).encode() + b"\n"
        await self._send({"type": "http.response.body", "body": body, "more_body": "isLast" not in line})


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
