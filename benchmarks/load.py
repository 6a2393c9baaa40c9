"""Put `parrotlet serve` under load, beside Piper's HTTP server and hibari, and print the tables of the README here.

    python benchmarks/load.py PEERS_PYTHON [throughput] [listeners] [flush] [fairness] [soak] [--piper MODEL.onnx]

PEERS_PYTHON is the interpreter of an environment with `hibari-tts[fast]`, and for `--piper` with `piper-tts[http]`.
It needs Linux. To measure another version's server, put its `src` on PYTHONPATH.
"""

import argparse
import asyncio
import contextlib
import io
import itertools
import json
import os
import random
import socket
import statistics
import subprocess
import sys
import time
import urllib.request
from functools import partial
from pathlib import Path

from load_client import Client
from speed import ENVIRONMENT, HERE, WARM_UP

TEXTS = {name: (HERE / f"texts/{name}.txt").read_text("utf-8").splitlines() for name in ("prompts", "paragraphs")}
FORMATS = ("pcm", "wav", "flac", "mp3", "opus")
OPENING_CLAUSES = [
    "When you reach the old station,",
    "If the light is still red after a minute,",
    "As far as I can tell,",
    "Since your flight now leaves an hour later than planned,",
    "Before we go any further,",
]
CLIENTS, LISTENERS = 32, 100
# Enough for two or three seconds of PCM. The costly formats get half as many.
REQUESTS = {"prompts": 960, "paragraphs": 120}


class Server:
    path = "/v1/audio/speech"

    def __init__(self, *command):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        command = [*command, "--host", "127.0.0.1", "--port", str(self.port)]
        self.process = subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    async def __aenter__(self):
        while self.process.poll() is None:
            with contextlib.suppress(ConnectionError):
                self.seconds = {text: await self.measure(text) for text in self.measured_texts()}
                return self
            await asyncio.sleep(0.1)
        raise SystemExit("the server did not start")

    async def __aexit__(self, *_):
        self.process.terminate()
        self.process.wait()

    def measured_texts(self):
        return itertools.chain(*TEXTS.values())

    async def measure(self, text):
        return await self.size_of(text, "pcm") / 48_000

    async def size_of(self, text, kind):
        with contextlib.closing(Client(self.port, self.path)) as client:
            return (await client.ask(self.fields(text, kind))).size

    def fields(self, text, kind):
        return {"model": "tts-1", "voice": "alloy", "input": text, "response_format": kind}

    def metric(self, name):
        with urllib.request.urlopen(f"http://127.0.0.1:{self.port}/metrics") as page:
            return sum(float(line.split()[-1]) for line in page.read().decode().splitlines() if line.startswith(name))

    def threads(self):
        return sorted(int(task.name) for task in Path(f"/proc/{self.process.pid}/task").iterdir())

    def cpu_seconds(self):
        tasks = (Path(f"/proc/{self.process.pid}/task/{thread}/schedstat") for thread in self.threads())
        return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9

    def pin_workers(self):
        """Beside other jobs, Linux is apt to leave both workers on one core. They follow the main thread."""
        for core, worker in zip(os.sched_getaffinity(0), self.threads()[1:], strict=False):
            os.sched_setaffinity(worker, {core})

    async def crowd(self, jobs, do):
        """Each client takes the next job as soon as it has finished its last."""
        jobs = iter(jobs)

        async def one_client():
            with contextlib.closing(Client(self.port, self.path)) as client:
                return [await do(client, job) for job in jobs]

        return list(itertools.chain(*await asyncio.gather(*(one_client() for _ in range(CLIENTS)))))


class PiperServer(Server):
    path = "/synthesize"

    async def measure(self, text):
        return await self.size_of(text, "wav") / 44_100

    def fields(self, text, _):
        return {"text": text}


def cycled(name, count):
    return list(itertools.islice(itertools.cycle(TEXTS[name]), count))


def percentile(values, share):
    return sorted(values)[round(share * len(values)) - 1]


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


async def rate_of(server, texts, kind):
    """Seconds of audio a second, requests a second, and the server's CPU seconds for each request."""
    began, spent = time.perf_counter(), server.cpu_seconds()
    await server.crowd(texts, lambda client, text: client.ask(server.fields(text, kind)))
    wall = time.perf_counter() - began
    return sum(map(server.seconds.get, texts)) / wall, len(texts) / wall, (server.cpu_seconds() - spent) / len(texts)


def hibari_rates(arguments):
    texts = {name: cycled(name, count // 8) for name, count in REQUESTS.items()}
    job = {"engine": "hibari", "threads": 2, "piper_model": None, "warm_up": WARM_UP, "texts": texts}
    output = subprocess.check_output(
        [arguments.peers_python, HERE / "speed_worker.py"],
        input=json.dumps(job).encode(),
        env=ENVIRONMENT | {"OPENBLAS_NUM_THREADS": "2"},
    )
    return {
        name: (run["audio"] / run["whole"], len(texts[name]) / run["whole"]) for name, run in json.loads(output).items()
    }


def rate_cells(rounds):
    medians = [[statistics.median(each) for each in zip(*(run[name] for run in rounds), strict=True)] for name in TEXTS]
    return [
        f"{audio:,.0f}×, {requests:.1f}/s" + "".join(f" ({1000 * each:.1f} ms)" for each in cpu)
        for audio, requests, *cpu in medians
    ]


async def throughput(server, arguments):
    row(f"{CLIENTS} clients: times real time, requests a second (CPU time for each)", *TEXTS)
    ours, hibari = [], []
    for _ in range(arguments.rounds):
        ours.append({name: await rate_of(server, cycled(name, count), "pcm") for name, count in REQUESTS.items()})
        hibari.append(hibari_rates(arguments))
    row("hibari, in process", *rate_cells(hibari))
    row("pcm", *rate_cells(ours))
    ratios = ([mine[name][0] / theirs[name][0] for mine, theirs in zip(ours, hibari, strict=True)] for name in TEXTS)
    row("pcm against hibari", *(f"{statistics.median(each):.2f} times" for each in ratios))
    for kind in arguments.formats:
        if kind != "pcm":
            counts = {name: count // 2 if kind in ("mp3", "opus") else count for name, count in REQUESTS.items()}
            row(kind, *rate_cells([{n: await rate_of(server, cycled(n, count), kind) for n, count in counts.items()}]))


def seconds_in(audio, kind, bytes_per_second):
    if kind == "opus" and b"OggS" in audio:  # each page gives the time at its end
        return int.from_bytes(audio.rpartition(b"OggS")[2][2:10], "little") / 48_000
    if kind == "flac":  # each block of 1,152 samples starts alike
        return audio.count(b"\xff\xf8\x37\x08") * 1152 / 24_000
    return len(audio) / bytes_per_second


async def listen(server, name, kind, spread_seconds, heard_seconds=None):
    paces = {text: await server.size_of(text, kind) / server.seconds[text] for text in TEXTS[name]}

    async def listener(index, text):
        await asyncio.sleep(spread_seconds * index / LISTENERS)
        with contextlib.closing(Client(server.port, server.path)) as client:
            pace = paces[text]
            fields, most = server.fields(text, kind), heard_seconds and heard_seconds * pace
            return await client.ask(fields, keep=True, pace=pace, leave_after=most), pace

    replies = await asyncio.gather(*itertools.starmap(listener, enumerate(cycled(name, LISTENERS))))
    firsts = [reply.first_seconds for reply, _ in replies]
    gaps = [reply.dry_seconds(partial(seconds_in, kind=kind, bytes_per_second=pace)) for reply, pace in replies]
    row(
        f"{kind}, {name}, {f'over {spread_seconds} s' if spread_seconds else 'in one instant'}",
        *(f"{1000 * percentile(firsts, share):,.0f} ms" for share in (0.5, 0.95)),
        f"{sum(gap > 0 for gap in gaps)} (longest {1000 * max(gaps):.0f} ms)",
    )


async def listeners(server, arguments):
    row(f"{LISTENERS} listeners", "first audio, median", "95th percentile", "ran dry")
    await listen(server, "paragraphs", "pcm", 1)
    for kind in arguments.formats:
        await listen(server, "prompts", kind, 0)
        await listen(server, "paragraphs", kind, 0, heard_seconds=4)


async def flush(server, _):
    """From the message that lets speech begin to the first sound. The text before it has had time to be read."""
    from websockets.asyncio.client import connect

    async def delay(agent, before, trigger):
        await agent.send(json.dumps({"type": "text", "text": before}))
        await asyncio.sleep(0.02)
        began, spent = time.perf_counter(), server.cpu_seconds()
        await agent.send(json.dumps(trigger))
        async with asyncio.timeout(10):
            while not isinstance(message := await agent.recv(), bytes) or not any(message):
                pass
        seconds = time.perf_counter() - began, server.cpu_seconds() - spent
        await agent.send(json.dumps({"type": "cancel"}))
        while isinstance(message := await agent.recv(), bytes) or json.loads(message)["type"] != "cancelled":
            pass
        return seconds

    flushes = [(text, {"type": "flush"}) for text in cycled("prompts", 60)]
    clauses = [(clause, {"type": "text", "text": " the next "}) for clause in OPENING_CLAUSES * 12]
    row("The WebSocket's first sound", "median", "95th percentile", "server's CPU time, median")
    async with connect(f"ws://127.0.0.1:{server.port}/v1/audio/stream", proxy=None) as agent:
        for name, options, cases in (
            ("after a flush", {}, flushes),
            ("after a flush, as 8 kHz mu-law", {"response_format": "ulaw"}, flushes),
            ("eager, after the word that follows a clause", {"eager": True}, clauses),
        ):
            await agent.send(json.dumps({"type": "options"} | options))
            waits, spent = zip(*[await delay(agent, *case) for case in cases], strict=True)
            figures = (percentile(waits, 0.5), percentile(waits, 0.95), percentile(spent, 0.5))
            row(name, *(f"{1000 * each:.1f} ms" for each in figures))


async def fairness(server, _):
    async def short_times():
        with contextlib.closing(Client(server.port, server.path)) as client:
            replies = [await client.ask(server.fields(text, "pcm")) for text in cycled("prompts", 60)]
        return [f"{1000 * percentile([reply.first_seconds for reply in replies], s):.0f} ms" for s in (0.5, 0.95)]

    row("A short request's first audio", "median", "95th percentile")
    row("alone", *await short_times())
    long_text = "\n\n".join(cycled("paragraphs", 50))
    for kind in ("pcm", "opus"):
        long_ones = [asyncio.create_task(server.size_of(long_text, kind)) for _ in range(8)]
        await asyncio.sleep(0.2)
        row(f"beside 8 requests for {len(long_text):,} characters of {kind}", *await short_times())
        assert not any(task.done() for task in long_ones)
        for task in long_ones:
            task.cancel()


async def soak(server, arguments):
    """Short requests in every format, each of which must decode to what the library makes of it."""
    import soundfile

    import parrotlet
    from parrotlet.audio.encoding import Encoder

    def decoded(audio, kind):
        return bytes(audio) if kind == "pcm" else soundfile.read(io.BytesIO(audio), dtype="int16")[0].tobytes()

    def made(samples, kind, *, streamed):
        encoder = Encoder(kind, 24_000)
        encoder.add(samples)
        start = encoder.take() if streamed else b""
        encoder.close()
        return decoded(start + encoder.take(), kind)

    chance, cases = random.Random(0), []
    voices = {name: parrotlet.load(name, threads=1) for name in ("wren", "finch", "myna")}
    for seed in range(400):
        name, kind = chance.choice(list(voices)), chance.choices(FORMATS, (10, 4, 2, 2, 1))[0]
        text = f"{seed}号。" if name == "myna" else f"Gate {seed % 100}."
        samples = voices[name].say(text, seed=seed).samples
        # An MP3 keeps its padding unless it was made in one step.
        expected = {made(samples, kind, streamed=streamed) for streamed in {False, kind == "mp3"}}
        cases.append((server.fields(text, kind) | {"voice": name, "seed": seed}, expected))

    async def do(client, _):
        fields, expected = chance.choice(cases)
        if chance.random() < 0.1:
            await client.ask(fields | {"input": f"{fields['input']} " * 30}, leave_after=chance.choice((0, 1)))
            return "abandoned"
        reply = await client.ask(fields, keep=True)
        return "right" if decoded(reply.body, fields["response_format"]) in expected else "wrong"

    row("Requests", "right", "wrong", "abandoned", "memory", "open files", "threads")
    outcomes = []
    for _ in range(5):
        outcomes += await server.crowd(range(arguments.requests // 5), do)
        await asyncio.sleep(0.1)
        assert server.metric("parrotlet_requests_under_way") == 0
        row(
            f"{len(outcomes):,}",
            *(f"{outcomes.count(each):,}" for each in ("right", "wrong", "abandoned")),
            f"{server.metric('process_resident_memory_bytes') / 1e6:.1f} MB",
            f"{server.metric('process_open_fds'):.0f}",
            str(len(server.threads())),
        )


async def piper(arguments):
    async with PiperServer(arguments.peers_python, "-m", "piper.http_server", "-m", arguments.piper) as server:
        counts = {"prompts": 2 * CLIENTS, "paragraphs": CLIENTS}
        row("Piper's server", *rate_cells([{n: await rate_of(server, cycled(n, c), "wav") for n, c in counts.items()}]))
        await listen(server, "prompts", "wav", 0)


async def main():
    parts = {part.__name__: part for part in (throughput, listeners, flush, fairness, soak)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peers_python")
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--piper", metavar="MODEL.onnx", help="measure Piper's server too")
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    parser.add_argument("--rounds", type=int, default=3, help="of PCM and of hibari, in turn")
    parser.add_argument("--requests", type=int, default=20_000, help="of the soak")
    parser.add_argument("--pin", action="store_true", help="give each worker a core, on a machine that is not idle")
    arguments = parser.parse_args()
    for name in arguments.parts:
        async with Server(sys.executable, "-m", "parrotlet", "serve") as server:
            if arguments.pin:
                server.pin_workers()
            await parts[name](server, arguments)
    if arguments.piper:
        await piper(arguments)


if __name__ == "__main__":
    asyncio.run(main())
