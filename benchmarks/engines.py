"""parrotlet and its peers behind one interface. Each imports only itself, so that it runs in its own environment.

python benchmarks/engines.py ENGINE SENTENCES.txt FOLDER [MODEL_FILE...]

says every ninth line on one thread, prints the speed, and leaves clips for `quality.py` to score. Piper takes its
voice's ONNX file. Kokoro runs in kokoro-onnx, and takes its ONNX file and the `.bin` file of a voice.
"""

import argparse
import tempfile
import time
import wave
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np


class Engine(NamedTuple):
    say: Callable
    """From text to samples."""
    stream: Callable | None
    rate: int


def session(model, threads):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads  # which neither Piper nor kokoro-onnx has a setting for
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def parrotlet_engine(threads, *_):
    import parrotlet

    voice = parrotlet.load(threads=threads)
    return Engine(lambda text: voice.say(text).samples, voice.stream, voice.rate)


def hibari_engine(threads, *_):
    from hibari import Hibari

    voice = Hibari(threads=threads)
    return Engine(voice, voice.stream, 24_000)


def piper_engine(threads, model):
    from piper import PiperVoice

    def say(text):
        return np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text)])

    voice = PiperVoice.load(model)
    voice.session = session(model, threads)
    return Engine(say, voice.synthesize, voice.config.sample_rate)


def kokoro_engine(threads, model, styles):
    from kokoro_onnx import Kokoro

    with tempfile.TemporaryDirectory() as folder:
        np.savez(voices := f"{folder}/voices.npz", only=np.fromfile(styles, np.float32).reshape(-1, 1, 256))
        kokoro = Kokoro.from_session(session(model, threads), voices)
    return Engine(lambda text: kokoro.create(text, "only")[0], None, 24_000)


ENGINES = {"parrotlet": parrotlet_engine, "hibari": hibari_engine, "Piper": piper_engine, "Kokoro": kokoro_engine}


def main(name, sentences, folder, files):
    engine, lines = ENGINES[name](1, *files), Path(sentences).read_text("utf-8").splitlines()
    engine.say(lines[1])
    began = time.perf_counter()
    clips = [engine.say(line) for line in lines[::9]]
    taken, seconds = time.perf_counter() - began, sum(map(len, clips)) / engine.rate
    print(f"{name}: {taken:.2f} s for {seconds:.0f} s of audio, {seconds / taken:.1f} times real time")
    Path(folder).mkdir(parents=True, exist_ok=True)
    for index, clip in enumerate(clips):
        with wave.open(f"{folder}/{index}.wav", "wb") as file:
            file.setparams((1, 2, engine.rate, 0, "NONE", ""))
            file.writeframes((np.clip(clip, -1, 1) * 32767).astype("<i2"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", choices=ENGINES)
    parser.add_argument("sentences", metavar="SENTENCES.txt")
    parser.add_argument("folder", metavar="FOLDER")
    parser.add_argument("files", nargs="*", metavar="MODEL_FILE")
    main(**vars(parser.parse_args()))
