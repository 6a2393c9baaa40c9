"""Speak a language model's reply through LiveKit's and Pipecat's own OpenAI clients, and check what they hear.

    CLIENTS_PYTHON benchmarks/agent_clients.py PARROTLET_PYTHON

CLIENTS_PYTHON is the interpreter of an environment with `livekit-agents`, `livekit-plugins-openai` and
`pipecat-ai[openai]`. Each framework cuts the reply into sentences, and makes a request for each. The status is 1 if
a client reports an error or loses audio.
"""

import argparse
import asyncio
import statistics
import sys
import time

from load import Server, row

SENTENCES = [
    "Sure, let me check that for you.",
    "Your train leaves at 6:15 from the second platform.",
    "🙂",
    "Shall I book a seat by the window?",
]
ROUNDS = 5
BYTES_PER_SECOND = 48_000
_MP3_PADDING_SECONDS = 0.1  # for each request


def tokens_of(sentences):
    return [f"{word} " for sentence in sentences for word in sentence.split()]


def livekit_speaker(url, voice, **options):
    from livekit.agents import APIConnectOptions, tts
    from livekit.plugins import openai

    client = openai.TTS(base_url=url, api_key="unused", voice=voice, **options)
    no_retries = APIConnectOptions(max_retry=0)

    async def speak(sentences):
        """As AgentSession does with a client that takes no stream of text."""
        adapter = tts.StreamAdapter(tts=client)
        async with adapter.stream(conn_options=no_retries) as stream:
            began = time.perf_counter()
            for token in tokens_of(sentences):
                stream.push_text(token)
            stream.end_input()
            arrivals = [(time.perf_counter() - began, event.frame.duration) async for event in stream]
        await adapter.aclose()
        return arrivals

    return speak


def pipecat_speaker(url, voice):
    from loguru import logger
    from pipecat.frames import frames
    from pipecat.pipeline.pipeline import Pipeline
    from pipecat.processors.frame_processor import FrameProcessor
    from pipecat.services.openai.tts import OpenAITTSService
    from pipecat.tests.utils import run_test

    logger.remove()
    logger.add(sys.stderr, level="WARNING")

    class Clock(FrameProcessor):
        def __init__(self, seen):
            super().__init__()
            self._seen = seen

        async def process_frame(self, frame, direction):
            await super().process_frame(frame, direction)
            self._seen.append((time.perf_counter(), frame))
            await self.push_frame(frame, direction)

    async def speak(sentences):
        client = OpenAITTSService(base_url=url, api_key="unused", settings=OpenAITTSService.Settings(voice=voice))
        texts = map(frames.LLMTextFrame, tokens_of(sentences))
        reply, before, after = [frames.LLMFullResponseStartFrame(), *texts, frames.LLMFullResponseEndFrame()], [], []
        await run_test(Pipeline([Clock(before), client, Clock(after)]), frames_to_send=reply, start_timeout=30)
        if errors := [frame.error for _, frame in before if isinstance(frame, frames.ErrorFrame)]:
            raise SystemExit(f"Pipecat reports: {errors}")
        began = next(when for when, frame in before if frame is reply[0])
        audio = [(when, frame.audio) for when, frame in after if isinstance(frame, frames.TTSAudioRawFrame)]
        return [(when - began, len(data) / BYTES_PER_SECOND) for when, data in audio]

    return speak


class QuietServer(Server):
    def measured_texts(self):
        return ["Ready."]


async def check(server, name, speak):
    """Whether the client hears as much as the server made, in a reply and in one that is only an emoji."""
    await speak(SENTENCES[:1])
    is_whole = True
    for label, sentences in (("four sentences", SENTENCES), ("an emoji alone", ["🙂"])):
        counters = ("parrotlet_audio_seconds_total", 'parrotlet_requests_total{outcome="done"')
        before = [server.metric(counter) for counter in counters]
        rounds = [await speak(sentences) for _ in range(ROUNDS)]
        made, requests = ((server.metric(each) - old) / ROUNDS for each, old in zip(counters, before, strict=True))
        heard = sum(seconds for arrivals in rounds for _, seconds in arrivals) / ROUNDS
        firsts = [arrivals[0][0] for arrivals in rounds if arrivals]
        first = f"{1000 * statistics.median(firsts):.0f} ms" if firsts else "none"
        row(name, label, f"{requests:g}", f"{made:.2f} s", f"{heard:.2f} s", first)
        is_whole &= -0.001 <= heard - made <= _MP3_PADDING_SECONDS * requests and bool(made or sentences != SENTENCES)
    return is_whole


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parrotlet_python")
    async with QuietServer(parser.parse_args().parrotlet_python, "-m", "parrotlet", "serve") as server:
        url = f"http://127.0.0.1:{server.port}/v1"
        speakers = {
            "LiveKit, as it comes (MP3 in events)": livekit_speaker(url, "ash"),
            "LiveKit, PCM": livekit_speaker(url, "wren", model="tts-1", response_format="pcm"),
            "Pipecat": pipecat_speaker(url, "onyx"),
        }
        row("Client", "reply", "requests", "made", "heard", "first audio, median")
        results = [await check(server, name, speak) for name, speak in speakers.items()]
    return not all(results)


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
