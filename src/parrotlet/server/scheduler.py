"""What the protocols share: admitting requests, and giving the workers to whoever will run out of audio first."""

import asyncio
import contextvars
import functools
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from parrotlet.audio.encoding import FORMATS, Encoder
from parrotlet.errors import InputError, NothingToSayError
from parrotlet.server.errors import RequestError, stopping
from parrotlet.server.monitoring import Metrics, log
from parrotlet.server.request import IncomingText, SpeechRequest, parse_request
from parrotlet.server.settings import RATE, Settings
from parrotlet.server.utterance import EncodedChunk, Utterance
from parrotlet.server.voices import VoiceRegistry
from parrotlet.server.workers import NEARLY_DRY_SECONDS, Backlog, Workers
from parrotlet.synthesis.engine import Backend
from parrotlet.text.lexicon import Lexicon
from parrotlet.text.skipped import Omissions
from parrotlet.threads import thread_count

_Result = TypeVar("_Result")

STALL_SECONDS = 60
"""How long a client may leave its audio unread, beyond the time that playing it would have taken."""
# For fast voices and for slow ones. These mostly wait, and the sentences that they hold make up the backend's batches.
_BATCHING_WORKERS = (64, 16)
# These load what each language loads on demand.
_WARM_UP = "On May 4, 1999, at 3 p.m., Dr. Zorblatt read **12%** of it for $5. 他在2020年还了3.5元。"
_WARM_UP_RATE = 8000  # and this the resampler
MAX_AAC_REQUESTS = 32
"""Each has an ffmpeg process of its own."""


class Scheduler:
    def __init__(self, settings: Settings, backend: Backend | None = None) -> None:
        threads = thread_count(settings.threads)
        self.settings = settings
        self.registry = VoiceRegistry(settings.voices, settings.voice, threads, backend)
        self.is_stopping = False
        self.under_way: set[asyncio.Task[Any]] = set()
        self._lexicon = None if settings.lexicon is None else Lexicon.of(settings.lexicon, settings.encoding)
        # A slow voice's step takes seconds, and AAC's waits for ffmpeg, so those have workers apart.
        self._fast_workers, self._slow_workers = map(Workers, _BATCHING_WORKERS if backend else (threads, threads))
        self._aac_requests = 0
        self.metrics = Metrics()
        self.metrics.under_way.set_function(lambda: len(self.under_way))
        self.metrics.waiting.set_function(lambda: self._fast_workers.waiting + self._slow_workers.waiting)

    def warm_up(self) -> None:
        for kind in FORMATS:
            if kind != "aac":
                Encoder(kind, RATE).close()
        for voice in self.registry.voices.values():
            if voice.is_light:
                request = parse_request({"voice": voice.name}, self.registry)._replace(rate=_WARM_UP_RATE)
                utterance = Utterance(request, self.whole_text(_WARM_UP), None, Backlog)
                while not utterance.step(0).is_last:
                    pass

    def close(self) -> None:
        self._fast_workers.close()
        self._slow_workers.close()

    def whole_text(self, written: str, param: str = "text") -> IncomingText:
        text = IncomingText(self.settings.max_characters, param)
        text.add(written)
        text.end()
        return text

    def admit(self, reply: Callable[[], Coroutine[Any, Any, _Result]]) -> asyncio.Task[_Result]:
        """Starts a reply, if there is room. Cancelling the task stops its work."""
        if self.is_stopping:
            raise stopping()
        if len(self.under_way) >= self.settings.max_requests:
            message = f"the server is busy with {len(self.under_way):,} requests: try again in a second"
            raise RequestError(message, "rate_limit_exceeded", status=429)
        task = asyncio.create_task(reply())
        self.under_way.add(task)
        task.add_done_callback(self.under_way.discard)
        return task

    async def speak(
        self,
        protocol: str,
        request: SpeechRequest,
        text: IncomingText,
        deliver: Callable[[EncodedChunk], Awaitable[None]],
        omissions: Omissions | None = None,
    ) -> None:
        """Makes a chunk only once the last is delivered. Raises ConnectionError if the client stops reading."""
        loop = asyncio.get_running_loop()
        is_aac = request.kind == "aac"
        if is_aac and self._aac_requests >= MAX_AAC_REQUESTS:
            message = f"the server is busy with {MAX_AAC_REQUESTS} requests for aac: try again, or choose mp3"
            raise RequestError(message, "rate_limit_exceeded", status=429)
        workers, characters_seen = self._workers_for(request, text), text.characters
        utterance = Utterance(request, text, self._lexicon, lambda: workers.backlog(len(self.under_way)), omissions)
        # Reading pulls its text, and so must wait for it on some thread. This one starts only if that happens.
        reader = ThreadPoolExecutor(1, "parrotlet-reader")
        began = runs_dry = loop.time()
        first_audio, skipped, outcome = None, 0, None
        self._aac_requests += is_aac
        try:
            while outcome is None:
                if utterance.must_wait:
                    await loop.run_in_executor(reader, contextvars.copy_context().run, utterance.read)
                    began = loop.time()
                if text.characters > characters_seen:  # what has come since may name a slow voice
                    workers, characters_seen = self._workers_for(request, text), text.characters
                step = functools.partial(utterance.step, runs_dry - loop.time())
                encoded = await workers.run(max(runs_dry, began), step, is_playing=first_audio is not None)
                is_opening = first_audio is None and encoded.audio and not encoded.is_last
                # The first in a burst would run dry before the last had begun, so they start a little later.
                if is_opening and (wait := workers.burst_seconds()):
                    await asyncio.sleep(wait + NEARLY_DRY_SECONDS - encoded.seconds)
                runs_dry = max(runs_dry, loop.time()) + encoded.seconds
                skipped += len(encoded.skipped)
                self.metrics.audio.labels(request.voice.name).inc(encoded.seconds)
                if first_audio is None and encoded.audio:
                    self.metrics.first_audio.observe(first_audio := loop.time() - began)
                async with asyncio.timeout_at(runs_dry + STALL_SECONDS):
                    await deliver(encoded)
                outcome = "done" if encoded.is_last else None
        except TimeoutError:
            outcome = "stalled"
            raise ConnectionAbortedError from None
        except (asyncio.CancelledError, ConnectionError):
            outcome = "cancelled"
            raise
        finally:
            self._aac_requests -= is_aac
            text.end()
            utterance.close()
            reader.shutdown(wait=False)
            if outcome == "done" and (report := utterance.omissions.report(quote=False)):
                self.metrics.warnings.inc()
                log.warning(f"{protocol} {report}")
            if outcome:  # any other failure is recorded when it becomes a refusal
                self.metrics.requests.labels(protocol, outcome).inc()
                log.info(
                    f"{protocol} {outcome} voice={request.voice.name} format={request.kind} "
                    f"characters={text.characters} skipped={skipped} audio={utterance.seconds:.1f}s "
                    f"first={1000 * (first_audio or 0):.0f}ms"
                )

    def _workers_for(self, request: SpeechRequest, text: IncomingText) -> Workers:
        is_slow = request.kind == "aac" or self.registry.may_be_slow(request.voice, str(text), request.script or ())
        return self._slow_workers if is_slow else self._fast_workers

    def refusal(self, protocol: str, error: Exception) -> RequestError:
        """Records a failure, and gives what to tell the client."""
        if isinstance(error, RequestError):
            refusal = error
        elif isinstance(error, InputError):
            code = "nothing_to_say" if isinstance(error, NothingToSayError) else "invalid_value"
            refusal = RequestError(str(error), code, "input" if protocol == "http" else "text")
        else:
            log.error(f"{protocol} failed", exc_info=error)
            self.metrics.requests.labels(protocol, "failed").inc()
            return RequestError("the server failed: its log says where", "internal_error", status=500)
        self.metrics.requests.labels(protocol, "busy" if refusal.status == 429 else "refused").inc()
        log.info(f"{protocol} refused status={refusal.status} code={refusal.code} param={refusal.param or '-'}")
        return refusal
