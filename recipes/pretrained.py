"""Train a Tacotron2, TransformerTTS or WaveFlow on what wren makes of a text. The same command resumes.

    python -m recipes.pretrained tacotron2 TEXT... -o tacotron2.voice --steps 6000 --leave-out harvard.txt

This is `parrotlet train` with exact targets: wren's own mels, pitch and token times, and no recordings to align.
"""

import argparse
import functools
import multiprocessing
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from parrotlet.audio.framing import HOP_SAMPLES, RATE
from parrotlet.audio.mel import with_pitch
from parrotlet.cli.progress import timed_progress
from parrotlet.errors import ParrotletError
from parrotlet.synthesis.fast import FastEngine, open_engine
from parrotlet.text.tokens import Tokens
from parrotlet.text.words import Style
from parrotlet.training.budget import Budget, Clock
from parrotlet.training.dataset import Arrays, Dataset, Label
from parrotlet.training.distributed import launch_fabric
from parrotlet.training.log import Display
from parrotlet.training.recipe import Credits, Request, recipe_named
from parrotlet.training.run import run_stages
from parrotlet.training.run_directory import RunDirectory, name_of
from parrotlet.voices.catalogue import bundled_voice

from .distil.sentences import Line, lines_of

TEACHER = "wren"
SENTENCES = {"tacotron2": 40_000, "transformer_tts": 40_000, "waveflow": 4_000}
LEAST_VOCODED_FRAMES = 80  # longer than any preset's crop


@functools.cache
def teacher() -> FastEngine:
    return open_engine(bundled_voice(TEACHER), threads=1)


def example_of(line: Line, *, vocoded: bool) -> tuple[Label, Arrays]:
    engine, (phones, words) = teacher(), Tokens.of_phones(line.phones)
    mel, pitch_hz, edges = engine.acoustic.frames(Tokens(phones, words), [Style()] * len(words))
    label = Label(line.text, None, len(mel) * HOP_SAMPLES / RATE)
    if vocoded:
        return label, {"mel": mel, "samples": np.concatenate(list(engine.vocoder(mel, len(mel), pitch_hz)))}
    return label, {
        "ids": np.array([engine.settings.symbols.index(phone.symbol) for phone in phones]),
        "tones": np.array([phone.tone for phone in phones]),
        "frames": with_pitch(mel, pitch_hz).astype(np.float16),
        "starts": np.r_[0, edges[1:-1]].astype(np.float32),
    }


def examples_of(lines: Sequence[Line], *, vocoded: bool) -> Iterator[tuple[Label, Arrays]]:
    with multiprocessing.Pool() as pool:
        for label, arrays in pool.imap(functools.partial(example_of, vocoded=vocoded), lines, chunksize=32):
            if not vocoded or len(arrays["mel"]) >= LEAST_VOCODED_FRAMES:
                yield label, arrays


def train(options: argparse.Namespace, display: Display) -> None:
    directory, budget, fabric = RunDirectory(options.output), Budget(0, options.steps), launch_fabric()
    request = Request(
        model=options.model,
        preset=options.preset,
        config=options.config,
        base=None,
        vocoder=None if options.model == "waveflow" else TEACHER,
        budget=budget,
        on_gpu=fabric.device.type == "cuda",
        seed=0,
        language="en",
        speakers=[],
        nearest_voice=TEACHER,
        compact=True,
    )
    recipe = recipe_named(options.model)(request)
    features = {"texts": list(map(str, options.texts)), "model": options.model}
    identity = {**features, **recipe.identity, "seed": 0, "budget": list(budget)}
    with directory.held():
        resumed, dataset = directory.resumed(identity, restart=False), Dataset.find(directory.features, features)
        if dataset is None:
            lines = lines_of(options.texts, options.leave_out, "en", seed=0)[: SENTENCES[options.model]]
            dataset = Dataset.write(
                directory.features, features, examples_of(lines, vocoded=options.model == "waveflow")
            )
        clock = Clock(budget, time.monotonic(), 0)
        run_stages(lambda: recipe.stages(dataset), fabric, clock, directory, identity, resumed, display)
        hours = sum(label.seconds for label in dataset.labels) / 3600
        provenance = f"Trained on {hours:.0f} hours of {TEACHER} reading public text."
        recipe.write(options.output, dataset, Credits(name_of(options.output), "Apache-2.0", provenance))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("model", choices=SENTENCES)
    add("texts", nargs="+", type=Path, metavar="TEXT", help="plain text, Markdown or HTML")
    add("-o", "--output", required=True, type=Path, metavar="FILE", help="the voice file to write")
    add("--steps", required=True, type=int)
    add("--preset", default="medium")
    add("--config", type=Path, metavar="FILE.toml", help="settings that override the preset's")
    add("--leave-out", nargs="+", default=[], type=Path, metavar="TEXT", help="test sentences")
    try:
        with timed_progress() as display:
            train(parser.parse_args(), display)
    except ParrotletError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
