import os

import numpy as np
import pytest

import parrotlet
from parrotlet.corpus.prompts import prompts

# As the command does, and before PyTorch loads: or the tests crawl whenever another program takes a core.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")


@pytest.fixture(scope="session")
def wren():
    return parrotlet.load(threads=1)


@pytest.fixture(scope="session", params=["wren", "finch", "myna"])
def any_voice(request):
    return parrotlet.load(request.param, threads=1)


@pytest.fixture(scope="session")
def stranger():
    """Speech that is not what the aligner compares it with: another pitch and pace, a longer throat, and noise."""
    voice = parrotlet.load("finch", threads=1)

    def speak(text, voice=voice):
        speech = voice.say(text, seed=1, pitch=3, speed=0.9)
        rate = 22_050  # played slower than it was made
        noise = np.random.default_rng(0).normal(0, 4e-4, len(speech.samples))
        words = [word._replace(start=word.start * voice.rate / rate) for word in speech.words]
        return parrotlet.Speech((speech.samples + noise).astype(np.float32), rate, words)

    return speak


@pytest.fixture(scope="session")
def strangers_corpus(stranger, tmp_path_factory):
    """About a minute. Copy it before changing it."""
    folder, lines = tmp_path_factory.mktemp("corpus"), prompts("en")[40:60]
    for index, line in enumerate(lines):
        stranger(line).save(folder / f"take{index}.wav")
    (folder / "metadata.csv").write_text("".join(f"take{index}|{line}\n" for index, line in enumerate(lines)), "utf-8")
    return folder
