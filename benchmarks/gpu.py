"""Times speech on a GPU, and prints each figure beside its target for an H100.

    python benchmarks/gpu.py BOOK.txt --torchaudio FOLDER [--only JOB...]

FOLDER is from `pip install --no-deps --target FOLDER torchaudio`. wren reads the book; the other models have their
released sizes and random weights. Times include padding and all copies to and from the GPU, and each is the best of
three runs after one or two that warm up. `--device cpu --tiny` only shows that the benchmark runs.
"""

import argparse
import copy
import time
import warnings
from pathlib import Path

import numpy as np
import torch
from parakeet import TACOTRON2, TOKENS, TRANSFORMER_TTS, WAVEFLOW, torchaudio_tacotron2

from parrotlet.audio.framing import MEL_SCALE
from parrotlet.corpus.features import mel_of
from parrotlet.corpus.prompts import prompts
from parrotlet.files import read_text
from parrotlet.gpu import backend_for
from parrotlet.gpu.acoustic import Tacotron2Decoder, TransformerTTSDecoder
from parrotlet.gpu.backend import TorchBackend
from parrotlet.gpu.batcher import Batcher
from parrotlet.gpu.device import Device
from parrotlet.gpu.vocoders import BatchedFlow
from parrotlet.models.tacotron2 import Tacotron2
from parrotlet.models.transformer_tts import START_VALUE, TransformerTTS
from parrotlet.models.waveflow import ConditionalWaveFlow
from parrotlet.synthesis.delivery import Delivery
from parrotlet.synthesis.frontend import sentences_of
from parrotlet.synthesis.voice import Voice
from parrotlet.voices.catalogue import bundled_voice

WAVEFLOW_RATE = 22_050


def timed(run, options):
    """`run` must end by fetching its result, so that the device has finished."""
    times = []
    for _ in range(1 if options.tiny else 5):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times[-3:])


def row(work, figure, unit, target="", detail=""):
    print(f"| {work} | {figure:,.1f} times {unit} | {target} | {detail} |", flush=True)


def decoding(device, decoder, ids, steps):
    def decode(own):
        text = {"ids": own[None], "tones": own[None], "speaker": np.zeros((1, 0), np.float32)}
        mel = decoder.decode(text, steps, np.random.default_rng(0)).mel
        assert len(mel) == steps * decoder.reduction_factor

    return lambda: device.batcher.together(decode, ids.numpy())


def wren(device, options):
    voice, text = Voice(bundled_voice("wren"), backend=TorchBackend(device)), read_text(options.book)
    passes = []
    for _ in range(1 if options.tiny else 4):  # the first also prepares each shape, and loads the dictionaries
        sentences = sentences_of(text, language="en", prefer="en", markup="plain", lexicon=None)
        start, busy = time.perf_counter(), device.batcher.busy_seconds
        seconds = sum(chunk.seconds for chunk in voice.synthesize(sentences, Delivery(seed=0)))
        passes.append((device.batcher.busy_seconds - busy, time.perf_counter() - start))
    for name, times, target in zip(
        ("the models", "text to samples"), np.transpose(passes), ("20,000", ""), strict=True
    ):
        detail = f"{min(times):.2f} s for {seconds / 60:.0f} minutes with their pauses; the first time {times[0]:.2f} s"
        row(f"wren, a book: {name}", seconds / min(times), "real time", target, detail)


def tacotron2(device, options):
    steps, model = 15 if options.tiny else 400, Tacotron2(**TACOTRON2 | {"p_prenet_dropout": 0.5})
    model.decoder.stop_layer.bias.fill_(-1000)
    decoder = Tacotron2Decoder(device, model, None, {"reduction_factor": 1, "prenet_width": 256, "stop": "token"})
    peer = torchaudio_tacotron2(options.torchaudio)(decoder_max_step=steps, decoder_early_stopping=False)
    peer.eval().to(device.where)
    for batch in (1, 2 if options.tiny else 32):
        ids = torch.randint(4, 30, (batch, TOKENS))
        ours = timed(decoding(device, decoder, ids, steps), options)
        theirs = timed(lambda ids=ids: peer.infer(ids.to(device.where))[0].cpu(), options)
        row(f"Tacotron2, batch {batch}", theirs / ours, "torchaudio's", 4, f"{ours:.3f} s for {steps} steps")


def transformer_tts(device, options):
    steps, model = 15 if options.tiny else 400, TransformerTTS(**TRANSFORMER_TTS)
    model.final_proj.weight.div_(100)  # or each frame outgrows the last
    model.stop_conditioner.bias[1] = 1000
    settings = {"reduction_factor": model.r, "prenet_width": model.decoder_prenet.width, "stop": "end_frame"}
    decoder, ids = TransformerTTSDecoder(device, model, None, settings), torch.randint(4, 30, (1, TOKENS))

    def uncached():
        """As Parakeet decodes: all the steps so far, again for each new one."""
        encoded, _, mask = model.encode(ids.to(device.where))
        inputs = encoded.new_full((1, 1, model.d_mel), START_VALUE)
        for _ in range(steps):
            made = model.decode(encoded, inputs, mask)
            inputs = torch.cat([inputs, made.mel_output[:, -1:]], 1)
            made.stop_logits[0, -1].argmax().item()
        return made.mel_output.cpu()

    ours, theirs = timed(decoding(device, decoder, ids, steps), options), timed(uncached, options)
    row("TransformerTTS", theirs / ours, "the uncached loop", 20, f"{ours:.3f} s for {steps} steps of {model.r} frames")


def waveflow(device, options):
    frames, plain = 4 if options.tiny else 862, ConditionalWaveFlow(**WAVEFLOW | {"channels": 64}).eval()
    flow = BatchedFlow(device, copy.deepcopy(plain), None, {"sigma": plain.sigma})
    mel, random = np.random.default_rng(0).normal(-5, 2, (frames, 80)).astype(np.float32), np.random.default_rng(0)
    plain.to(device.where)
    ours, theirs = timed(lambda: next(flow(mel, random)), options), timed(lambda: plain.predict(mel.T), options)
    work, seconds = "WaveFlow, 64 channels, batch 1", frames * plain.hop_samples / WAVEFLOW_RATE
    row(work, seconds / ours, "real time", 200, f"{ours:.3f} s for {seconds:.1f} s")
    row(work, theirs / ours, "the plain loop", 3, "which is the model's `infer` in float32")


def agreement(device, options):
    """Of wren here with wren in ONNX Runtime. Spectra are compared above -63 dB, where all word times are equal."""
    voices = [Voice(bundled_voice("wren"), 1, backend) for backend in (TorchBackend(device), None)]
    shifts, decibels, lines = [], [], prompts("en")[: 2 if options.tiny else 60]
    for line in lines:
        both = [voice.say(line, seed=1) for voice in voices]
        own = np.abs(np.subtract(*([(word.start, word.end) for word in speech.words] for speech in both))).round(6)
        shifts += own.ravel().tolist()
        if not own.any() and both[0].seconds == both[1].seconds:
            here, there = (mel_of(speech.samples).clip(min=-0.5) for speech in both)
            decibels.append(np.abs(here - there).mean() * MEL_SCALE * 20 / np.log(10))
    print(
        f"| wren against ONNX Runtime | | | equal times in {len(decibels)} of {len(lines)} sentences; "
        f"{np.mean(np.array(shifts) <= 0.025):.0%} of times within 25 ms, all within {1000 * max(shifts):.0f} ms; "
        f"mel bands {np.mean(decibels):.1f} dB apart |"
    )


JOBS = {job.__name__: job for job in (wren, tacotron2, transformer_tts, waveflow, agreement)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("book", type=Path)
    parser.add_argument("--torchaudio", type=Path, metavar="FOLDER")
    parser.add_argument("--only", nargs="+", choices=JOBS, default=list(JOBS), metavar="JOB")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--tiny", action="store_true")
    options = parser.parse_args()
    if "tacotron2" in options.only and not options.torchaudio:
        parser.error("tacotron2 is compared with torchaudio: give --torchaudio")
    backend = backend_for(options.device)
    device = backend.device if backend else Device(torch.device("cpu"), Batcher(), half=False)
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    warnings.simplefilter("ignore")  # the decoders are meant to reach their limits
    print(f"{torch.cuda.get_device_name(device.where) if backend else 'CPU'}, PyTorch {torch.__version__}\n")
    print("| Work | Speed | Target | |\n| --- | --- | --- | --- |")
    for name in options.only:
        JOBS[name](device, options)


if __name__ == "__main__":
    main()
