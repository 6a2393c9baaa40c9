"""What a voice agent feels: the wait after a flush or a first clause, and word errors on a telephone line.

    python benchmarks/agents.py HARVARD.txt [latency] [telephone] [--voice NAME]

Every ninth line of HARVARD.txt is spoken. `telephone` needs the `evaluate` extra, and downloads wav2vec2.
"""

import argparse
import asyncio
import io
import re
import time
from pathlib import Path

import numpy as np

import parrotlet

PAUSE_SECONDS = 0.02  # before each reply's last fragment, so that the threads sleep as they do between tokens


def tokens(text):
    return re.findall(r"\s*\w+|\W", text)


def replies(lines):
    """For each measure, the fragments up to the one that should start the speech, and the options."""
    pairs = zip(lines, [*lines[1:], lines[0]], strict=True)
    clauses = [tokens(f"{first[:-1]}, {second.split()[0].lower()}") for first, second in pairs]
    return {
        "flush": ([[*tokens(line), parrotlet.FLUSH] for line in lines], {}),
        "eager": ([clause for clause in clauses if clause.count(",") == 1], {"eager": True}),
    }


def wait_in_stream(voice, fragments, options):
    def arriving():
        nonlocal sent
        yield from fragments[:-1]
        time.sleep(PAUSE_SECONDS)
        sent = time.perf_counter()
        yield fragments[-1]
        raise AssertionError(f"no audio came after {fragments}")

    sent = None
    next(chunk for chunk in voice.stream(arriving(), **options) if chunk.samples.any())
    return time.perf_counter() - sent


def wait_in_astream(voice, fragments, options):
    async def arriving():
        nonlocal sent
        for fragment in fragments[:-1]:
            yield fragment
        await asyncio.sleep(PAUSE_SECONDS)
        sent = time.perf_counter()
        yield fragments[-1]
        raise AssertionError(f"no audio came after {fragments}")

    async def listen():
        async for chunk in voice.astream(arriving(), **options):
            if chunk.samples.any():
                break
        return time.perf_counter() - sent

    sent = None
    return asyncio.run(listen())


def latency(voice, lines):
    for name, (cases, options) in replies(lines).items():
        for interface, wait in {"stream": wait_in_stream, "astream": wait_in_astream}.items():
            for rate in (voice.rate, 8000):
                waits = [wait(voice, case, options | {"sample_rate": rate}) for case in [cases[-1], *cases]][1:]
                median, high = 1000 * np.percentile(waits, [50, 95])
                print(f"{name}, {interface}, {rate} Hz: median {median:.1f} ms, 95th percentile {high:.1f} ms")


def telephone(voice, lines):
    import soundfile

    from parrotlet.evaluation import scores
    from parrotlet.evaluation.scorers import load_scorers

    def over_the_line(line):
        data = io.BytesIO(voice.say(line, seed=0, sample_rate=8000).encode("ulaw"))
        samples, rate = soundfile.read(data, dtype="float32", samplerate=8000, channels=1, format="RAW", subtype="ULAW")
        return parrotlet.Speech(samples, rate, source=line)

    scorers = load_scorers("en", ["wav2vec2"], print)
    for name, say in {
        f"{voice.rate} Hz": lambda line: voice.say(line, seed=0),
        "8000 Hz mu-law": over_the_line,
    }.items():
        errors = scores.error_rates(scores.score(list(map(say, lines)), "en", scorers))
        print(f"{name}: {errors['wav2vec2']:.1%} word errors in {len(lines)} sentences", flush=True)


def main():
    measures = {"latency": latency, "telephone": telephone}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("harvard", type=Path)
    parser.add_argument("measures", nargs="*", default=list(measures))
    parser.add_argument("--voice")
    options = parser.parse_args()
    voice = parrotlet.load(options.voice)
    for name in options.measures:
        measures[name](voice, options.harvard.read_text("utf-8").splitlines()[::9])


if __name__ == "__main__":
    main()
