"""The WebSocket for agents: text fragments in, audio and word times out. docs/server.md gives the messages."""

import asyncio
import contextlib
import functools
import json

from starlette.types import Message
from starlette.websockets import WebSocket, WebSocketDisconnect

from parrotlet.server.errors import RequestError
from parrotlet.server.request import (
    Fields,
    IncomingText,
    SpeechRequest,
    choice,
    fields_of,
    optional,
    parse_request,
    required,
)
from parrotlet.server.scheduler import Scheduler
from parrotlet.server.utterance import EncodedChunk
from parrotlet.synthesis.subtitles import TimedWord, subtitles_of

SUBPROTOCOL = "parrotlet"
_FORMATS = ("pcm", "ulaw", "alaw")  # the others hold back the end of what they are given


async def serve_agent(scheduler: Scheduler, socket: WebSocket) -> None:
    with contextlib.suppress(ConnectionError, WebSocketDisconnect):
        await socket.accept(SUBPROTOCOL if SUBPROTOCOL in socket.scope["subprotocols"] else None)
        await _Conversation(scheduler, socket).run()


class _Conversation:
    def __init__(self, scheduler: Scheduler, socket: WebSocket) -> None:
        self._scheduler, self._socket = scheduler, socket
        self._request, self._wants_subtitles = parse_request({}, scheduler.registry), False
        self._count = 0
        self._text: IncomingText | None = None
        """Of the newest utterance, until the client ends it."""
        self._replies: dict[int, asyncio.Task[None]] = {}
        self._turn = asyncio.Lock()
        self._listening = asyncio.timeout(None)

    async def run(self) -> None:
        try:
            with contextlib.suppress(TimeoutError):
                async with self._listening:
                    while (message := await self._socket.receive())["type"] == "websocket.receive":
                        try:
                            await self._handle(fields_of(message.get("text") or message.get("bytes") or ""))
                        except RequestError as error:
                            await self._report(error, None)
        finally:
            self._cancel()

    async def _handle(self, fields: Fields) -> None:
        required(fields, "type", str)
        match choice(fields, "type", ("text", "flush", "end", "cancel", "options")):
            case "text":
                await self._add(required(fields, "text", str))
            case "flush":
                if self._text:
                    self._text.flush()
            case "end":
                await self._add("")
                self._end()
            case "cancel":
                self._cancel()
                await self._tell("cancelled", self._count)
            case "options":
                wants_subtitles = bool(optional(fields, "subtitles", bool))
                self._request = parse_request(fields, self._scheduler.registry).with_format(fields, _FORMATS)
                self._wants_subtitles = wants_subtitles

    async def _add(self, fragment: str) -> None:
        scheduler = self._scheduler
        try:
            if self._text is None:
                self._count += 1
                number = self._count
                self._text = IncomingText(scheduler.settings.max_characters)
                reply = functools.partial(self._reply, number, self._request, self._text, self._wants_subtitles)
                self._replies[number] = scheduler.admit(reply)
                self._replies[number].add_done_callback(lambda _: self._replies.pop(number))
            self._text.add(fragment)
        except RequestError as error:
            if self._count in self._replies:
                self._replies[self._count].cancel()
            if self._text:
                self._text.end()  # and so the rest of it is dropped
            await self._report(error, self._count)

    def _end(self) -> None:
        if self._text:
            self._text.end()
        self._text = None

    def _cancel(self) -> None:
        for reply in self._replies.values():
            reply.cancel()
        self._end()

    async def _reply(self, number: int, request: SpeechRequest, text: IncomingText, wants_subtitles: bool) -> None:
        words: list[TimedWord] = []
        seconds = 0.0

        async def deliver(encoded: EncodedChunk) -> None:
            nonlocal seconds
            seconds += encoded.seconds
            words.extend(timed for timed, _ in encoded.words)
            if annotations := encoded.annotations():
                await self._tell("words", number, **annotations)
            if encoded.audio:
                await self._send({"bytes": encoded.audio})

        try:
            async with self._turn:
                await self._tell("start", number, rate=request.rate, format=request.kind, voice=request.voice.name)
                try:
                    await self._scheduler.speak("websocket", request, text, deliver)
                except ConnectionError:
                    raise
                except Exception as error:
                    await self._report(error, number)
                    return
                more = {}
                for kind in ("srt", "vtt") if wants_subtitles else ():
                    more[kind] = await asyncio.to_thread(subtitles_of, kind, words, [], str(text))
                await self._tell("done", number, seconds=round(seconds, 3), **more)
        except ConnectionError:
            with contextlib.suppress(RuntimeError):  # it may be ending already
                self._listening.reschedule(0)

    async def _report(self, error: Exception, number: int | None) -> None:
        await self._tell("error", number, error=self._scheduler.refusal("websocket", error).in_openai_form())

    async def _tell(self, kind: str, number: int | None, **fields: object) -> None:
        await self._send({"text": json.dumps({"type": kind, "utterance": number, **fields})})

    async def _send(self, content: Message) -> None:
        try:
            await self._socket.send({"type": "websocket.send", **content})
        except (WebSocketDisconnect, RuntimeError):  # the second, once the socket is known to be closed
            raise ConnectionResetError from None
