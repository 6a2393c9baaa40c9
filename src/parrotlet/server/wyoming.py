"""Home Assistant's Wyoming protocol.

The `wyoming` package's reader has no limit on sizes and takes a malformed event for the end of the stream, so events
are framed here. The tests use that package as the client.
"""

import asyncio
import contextlib
import json
from importlib.metadata import version

from parrotlet.server.errors import RequestError, too_large
from parrotlet.server.request import (
    Fields,
    IncomingText,
    SpeechRequest,
    choice,
    fields_of,
    language_of,
    optional,
    parse_request,
    required,
)
from parrotlet.server.scheduler import Scheduler
from parrotlet.server.utterance import EncodedChunk
from parrotlet.server.voices import VoiceRegistry

_CHUNK_BYTES = 8192
_LINGER_SECONDS = 2  # closing with input unread would reset the connection, and lose the error


class Wyoming:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._info = _event("info", _info(scheduler.registry))
        self._connections: dict[asyncio.StreamWriter, asyncio.Task[None]] = {}

    def accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.transport.set_write_buffer_limits(0)  # so that a reply ends only when the system has all of it
        self._connections[writer] = asyncio.create_task(_Connection(self._scheduler, self._info, reader, writer).run())
        self._connections[writer].add_done_callback(lambda _: self._connections.pop(writer))

    def hang_up(self) -> None:
        for connection in self._connections.values():
            connection.cancel()


class _Connection:
    def __init__(
        self, scheduler: Scheduler, info: bytes, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._scheduler, self._info, self._reader, self._writer = scheduler, info, reader, writer
        self._stream: tuple[IncomingText, asyncio.Task[None]] | None = None
        self._has_failed = False

    async def run(self) -> None:
        try:
            try:
                while not self._has_failed:
                    await self._handle(*await self._read())
            except RequestError as error:
                self._fail(error)
            self._abandon_stream()
            while await self._reader.read(1 << 16):
                pass
        except (OSError, asyncio.IncompleteReadError):
            pass
        finally:
            self._abandon_stream()
            self._writer.close()

    async def _read(self) -> tuple[str, Fields]:
        limit = self._scheduler.settings.max_message_bytes
        try:
            head = fields_of(await self._reader.readuntil())
        except asyncio.LimitOverrunError:
            raise too_large(limit) from None
        kind, data = required(head, "type", str), optional(head, "data", dict) or {}
        data_bytes, payload_bytes = (optional(head, name, int) or 0 for name in ("data_length", "payload_length"))
        if min(data_bytes, payload_bytes) < 0:
            raise RequestError("an event's lengths cannot be negative")
        if data_bytes + payload_bytes > limit:
            raise too_large(limit)
        if data_bytes:
            data |= fields_of(await self._reader.readexactly(data_bytes))
        await self._reader.readexactly(payload_bytes)
        return kind, data

    async def _handle(self, kind: str, data: Fields) -> None:
        scheduler = self._scheduler
        match kind, self._stream:
            case "describe", _:
                await self._write(self._info)
            case "ping", _:
                await self._write(_event("pong", {"text": optional(data, "text", str)}))
            case "synthesize", None:  # within a stream it only repeats the text, for older servers
                await self._begin(data, scheduler.whole_text(required(data, "text", str)), b"")
            case "synthesize-start", None:
                text = IncomingText(scheduler.settings.max_characters)
                self._stream = text, self._begin(data, text, _event("synthesize-stopped", {}))
            case "synthesize-chunk", (text, _):
                text.add(required(data, "text", str))
            case "synthesize-stop", (text, reply):
                text.end()
                await reply
                self._stream = None
            case "synthesize-start" | "synthesize-chunk" | "synthesize-stop", _:
                raise RequestError(f"{kind} is out of turn: a stream is a start, its chunks, and a stop", "out_of_turn")

    def _begin(self, data: Fields, text: IncomingText, ending: bytes) -> asyncio.Task[None]:
        request = _request(data, self._scheduler.registry)
        return self._scheduler.admit(lambda: self._reply(request, text, ending))

    async def _reply(self, request: SpeechRequest, text: IncomingText, ending: bytes) -> None:
        audio = {"rate": request.rate, "width": 2, "channels": 1}
        opening = [_event("audio-start", audio)]

        async def deliver(encoded: EncodedChunk) -> None:
            starts = range(0, len(encoded.audio), _CHUNK_BYTES)
            events = [_event("audio-chunk", audio, encoded.audio[start : start + _CHUNK_BYTES]) for start in starts]
            await self._write(b"".join([*opening, *events, *[_event("audio-stop", {}), ending] * encoded.is_last]))
            opening.clear()

        try:
            await self._scheduler.speak("wyoming", request, text, deliver)
        except OSError:
            self._has_failed = True
            self._writer.transport.abort()
        except Exception as error:
            self._fail(error)

    async def _write(self, data: bytes) -> None:
        if not self._has_failed:
            self._writer.write(data)
            await self._writer.drain()

    def _fail(self, error: Exception) -> None:
        """Home Assistant does not stop at an error, so the connection ends too."""
        if self._has_failed:
            return
        self._has_failed = True
        refusal = self._scheduler.refusal("wyoming", error)
        self._writer.write(_event("error", {"text": str(refusal), "code": refusal.code}))
        with contextlib.suppress(OSError):
            self._writer.write_eof()
        asyncio.get_running_loop().call_later(_LINGER_SECONDS, self._writer.transport.abort)

    def _abandon_stream(self) -> None:
        if self._stream:
            self._stream[1].cancel()


def _request(data: Fields, registry: VoiceRegistry) -> SpeechRequest:
    voice = optional(data, "voice", dict) or {}
    name = optional(voice, "name", str)
    if not name and (language := language_of(voice)):
        name = registry.speaking(language).name
    markup = "ssml" if choice(data, "text_format", ("text", "ssml")) == "ssml" else None
    request = parse_request({"voice": name, "speaker": voice.get("speaker"), "markup": markup}, registry)
    return request.with_format(data, ["pcm"])  # the protocol carries only PCM, at any rate, and allows more fields


def _info(registry: VoiceRegistry) -> Fields:
    common = {"attribution": {"name": "parrotlet", "url": ""}, "installed": True, "version": version("parrotlet")}
    voices = [
        common
        | {
            "name": name,
            "description": f"{name} ({voice.file.manifest.description})" if voice.file.manifest.description else name,
            "languages": [voice.language],
            "speakers": [{"name": speaker} for speaker in voice.speakers] or None,
        }
        for name, voice in registry.voices.items()
    ]
    program = {"name": "parrotlet", "description": "Fast offline text-to-speech", "voices": voices}
    return {"tts": [common | program | {"supports_synthesize_streaming": True}]}


def _event(kind: str, data: Fields, payload: bytes = b"") -> bytes:
    """The data follow the line, since clients limit a line's length."""
    body = json.dumps(data).encode()
    head = {"type": kind, "data_length": len(body)} | ({"payload_length": len(payload)} if payload else {})
    return b"%b\n%b%b" % (json.dumps(head).encode(), body, payload)
