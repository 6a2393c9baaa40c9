"""Times Parakeet's models at their released sizes, with random weights, in float32.

    python benchmarks/parakeet.py [JOB...] [--paddle PYTHON] [--torchaudio FOLDER] [--threads 2]

With --paddle, Paddle runs first, and its weights are then loaded here, so that the outputs can be compared as well.
parakeet_paddle.py says what to install for it. FOLDER is from `pip install --no-deps --target FOLDER torchaudio`.
Each time is the best of as many runs as fit in four seconds, after a short one to warm up.
"""

import argparse
import importlib.util
import json
import os
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import torch
from timings.archives import FASTSPEECH2, steady_fastspeech2

from parrotlet.convert.two_stage import graphs
from parrotlet.errors import ParrotletWarning
from parrotlet.models.fastspeech2 import FastSpeech2
from parrotlet.models.features import ZScore
from parrotlet.models.hifigan import HiFiGANGenerator
from parrotlet.models.tacotron2 import Tacotron2
from parrotlet.models.transformer_tts import RELEASED as RELEASED_TRANSFORMER_TTS
from parrotlet.models.transformer_tts import TransformerTTS
from parrotlet.models.waveflow import RELEASED as RELEASED_WAVEFLOW
from parrotlet.models.waveflow import ConditionalWaveFlow
from parrotlet.synthesis.graphs import Graph
from parrotlet.synthesis.two_stage import AutoregressiveRunner, ConvolutionalVocoder, FlowVocoder, ParallelRunner

TOKENS, FRAMES_PER_PHONE = 100, 4

# The prenets' dropout is off, so that outputs can be compared. That saves Paddle a little work, and parrotlet none.
TACOTRON2 = {"vocab_size": 37, "use_stop_token": True, "p_prenet_dropout": 0.0}
TRANSFORMER_TTS = RELEASED_TRANSFORMER_TTS | {"frontend": 81, "d_mel": 80, "dropout": 0.0, "reduction_factor": 2}
WAVEFLOW = RELEASED_WAVEFLOW | {"n_mels": 80}


def runner(kind, exported, threads, *arguments):
    settings = {name: value for name, value in exported.settings.items() if name != "kind"}
    return kind(lambda name: Graph(exported.graphs[name], threads=threads), *arguments, **settings)


# Each gives functions of the job's size: one that runs PyTorch, one that runs an imported voice's graphs, any option.


def tacotron2(checkpoints, inputs, threads):
    if checkpoints:
        model = Tacotron2.from_pretrained({"model": TACOTRON2}, checkpoints["Tacotron2"])
    else:
        model = Tacotron2(**TACOTRON2).eval()
        model.decoder.stop_layer.bias.fill_(-1000)
    voice = runner(AutoregressiveRunner, graphs.export_tacotron2(model), threads)
    return (
        lambda steps: model.infer(torch.tensor(inputs["ids"]), steps)["mel_outputs_postnet"],
        lambda steps: voice.decode(inputs, steps, np.random.default_rng(0))[0],
        lambda steps: model.infer(torch.tensor(inputs["ids"]), steps, half_weights=True)["mel_outputs_postnet"],
    )


def transformer_tts(checkpoints, inputs, threads):
    if checkpoints:
        config, checkpoint = {"model": TRANSFORMER_TTS}, checkpoints["TransformerTTS"]
        model = TransformerTTS.from_pretrained(None, config, checkpoint, reduction_factor=2)
    else:
        model = TransformerTTS(**TRANSFORMER_TTS).eval()
        model.final_proj.weight.div_(100)  # or each frame outgrows the last
        model.stop_conditioner.weight.zero_()
        model.stop_conditioner.bias[1] = 1
    voice = runner(AutoregressiveRunner, graphs.export_transformer_tts(model), threads)
    return (
        lambda frames: model.infer(torch.tensor(inputs["ids"]), frames, verbose=False)["mel_output"],
        lambda frames: voice.decode(inputs, frames // model.r, np.random.default_rng(0))[0],
    )


def waveflow(checkpoints, inputs, threads, channels):
    arguments = WAVEFLOW | {"channels": channels}
    if checkpoints:
        model = ConditionalWaveFlow.from_pretrained({"model": arguments}, checkpoints["ConditionalWaveFlow"])
    else:
        model = ConditionalWaveFlow(**arguments).eval()
    voice = runner(FlowVocoder, graphs.export_waveflow(model), threads, model.hop_samples)
    mel, z = torch.tensor(inputs["mel"]), torch.tensor(inputs["z"])
    return (
        lambda frames: model.infer(mel[..., :frames], z[:, : model.encoder.trimmed_length(frames)]),
        lambda frames: voice.render(inputs["mel"][0].T[:frames], inputs["z"][0]),
    )


def fastspeech2(checkpoints, inputs, threads):
    if checkpoints:
        model = FastSpeech2.from_pretrained({"model": FASTSPEECH2}, checkpoints["FastSpeech2"])
        vocoder = HiFiGANGenerator.from_pretrained({}, checkpoints["HiFiGANGenerator"])
    else:
        model, vocoder = steady_fastspeech2(FASTSPEECH2, FRAMES_PER_PHONE), HiFiGANGenerator().eval()
    vocoder.remove_weight_norm()
    unit, random = ZScore(torch.zeros(80), torch.ones(80)), np.random.default_rng(0)
    acoustic = runner(ParallelRunner, graphs.export_fastspeech2(model, unit), threads)
    generator = runner(ConvolutionalVocoder, graphs.export_generator(vocoder, unit), threads, vocoder.hop_samples)

    def speak(phones):
        mel = acoustic({"ids": inputs["ids"][:, :phones]}, np.ones(phones), random).mel
        return np.concatenate(list(generator(mel, random)))

    return lambda phones: vocoder.inference(model.inference(torch.tensor(inputs["ids"][0, :phones]))[0]), speak


# What is timed, its size, the function that prepares it with any more arguments, and the models for Paddle to build.
JOBS = {
    "tacotron2": ("400 steps", 400, [tacotron2], {"Tacotron2": TACOTRON2}),
    "transformer_tts": ("400 frames", 400, [transformer_tts], {"TransformerTTS": TRANSFORMER_TTS}),
    "waveflow64": ("1 s of audio", 87, [waveflow, 64], {"ConditionalWaveFlow": WAVEFLOW | {"channels": 64}}),
    "waveflow128": ("1 s of audio", 87, [waveflow, 128], {"ConditionalWaveFlow": WAVEFLOW | {"channels": 128}}),
    "fastspeech2": ("5 s of audio", TOKENS, [fastspeech2], {"FastSpeech2": FASTSPEECH2, "HiFiGANGenerator": {}}),
}


def timed(run, size, budget_seconds=4):
    time.sleep(0.3)  # until the threads of the library before have stopped spinning
    run(4)
    times = []
    while sum(times) < budget_seconds:
        start = time.perf_counter()
        output = run(size)
        times.append(time.perf_counter() - start)
    return min(times), np.ravel(output)


def run_paddle(python, folder, job, inputs):
    (folder / "job.json").write_text(json.dumps(job))
    np.savez(folder / "inputs.npz", **inputs)
    command = [python, Path(__file__).with_name("parakeet_paddle.py"), folder]
    environment = os.environ | dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(job["threads"]))
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"Paddle failed:\n{done.stderr[-3000:]}")
    with np.load(folder / "paddle.npz") as result:
        return float(result["seconds"]), result["output"].ravel()


def torchaudio_tacotron2(folder):
    """Its Tacotron2 is one file of plain PyTorch, which spares installing the compiled rest."""
    spec = importlib.util.spec_from_file_location("peer", folder / "torchaudio" / "models" / "tacotron2.py")
    spec.loader.exec_module(peer := importlib.util.module_from_spec(spec))
    return peer.Tacotron2


def run_torchaudio(folder, ids, steps):
    model = torchaudio_tacotron2(folder)(decoder_early_stopping=False).eval()

    def run(size):
        model.decoder.decoder_max_step = size
        return model.infer(torch.tensor(ids))[0]

    with warnings.catch_warnings(action="ignore"):
        return timed(run, steps)[0]


def measure(name, options, folder):
    work, size, (prepare, *arguments), models = JOBS[name]
    random = np.random.default_rng(0)
    inputs = {"ids": random.integers(4, 30, (1, TOKENS)), "mel": random.normal(-5, 2, (1, 80, size)).astype("f4")}
    inputs["z"] = random.standard_normal((1, size * 256), np.float32)
    peers, checkpoints, expected = {}, {}, None
    if options.paddle:
        job = {"family": prepare.__name__, "models": models, "size": size, "threads": options.threads}
        peers["Paddle"], expected = run_paddle(
            options.paddle, folder, job | {"frames_per_phone": FRAMES_PER_PHONE}, inputs
        )
        checkpoints = {model: folder / model for model in models}
    if options.torchaudio and prepare is tacotron2:
        peers["torchaudio"] = run_torchaudio(options.torchaudio, inputs["ids"], size)

    print(f"{name}, {work}")
    for peer, seconds in peers.items():
        print(f"  {peer:<20}{seconds:7.3f} s")
    runs = prepare(checkpoints, inputs, options.threads, *arguments)
    for label, run in zip(("PyTorch", "imported voice", "half_weights=True"), runs, strict=False):
        seconds, output = timed(run, size)
        line = f"  {label:<20}{seconds:7.3f} s"
        if peers:
            line += f"  {min(peers.values()) / seconds:5.1f} times the faster peer"
        if expected is not None:
            line += f", largest difference {np.abs(output - expected).max() / np.abs(expected).max():.0e} of the peak"
        if prepare is transformer_tts:
            line += f"; twice the frames take {timed(run, 2 * size, 2)[0] / seconds:.2f} times as long"
        print(line, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"of {', '.join(JOBS)}; all by default")
    parser.add_argument("--paddle", metavar="PYTHON")
    parser.add_argument("--torchaudio", type=Path, metavar="FOLDER")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    if unknown := set(options.jobs) - JOBS.keys():
        parser.error(f"unknown job {unknown.pop()}")
    torch.manual_seed(0)
    torch.set_num_threads(options.threads)
    torch.set_grad_enabled(False)
    warnings.simplefilter("ignore", ParrotletWarning)  # the decoders are meant to reach their limits
    for name in options.jobs or JOBS:
        with tempfile.TemporaryDirectory() as folder:
            measure(name, options, Path(folder))


if __name__ == "__main__":
    main()
