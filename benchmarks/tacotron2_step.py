"""Times a training step of Tacotron2 against torchaudio's, at the paper's size: forward, loss, backward and Adam.

    python benchmarks/tacotron2_step.py --torchaudio FOLDER [--batch 16] [--frames 150] [--threads 1] [--device cuda]

FOLDER is from `pip install --no-deps --target FOLDER torchaudio`. Both models get the same batch, loss, optimiser,
dropout and precision. They take turns, and each time is the best of --rounds, after a short step to warm up.
"""

import argparse
import time
from pathlib import Path

import torch
from parakeet import torchaudio_tacotron2
from torch.nn import functional as F

from parrotlet.models.tacotron2 import Tacotron2

SYMBOLS, FRAMES_PER_TOKEN = 148, 5


def ours(model, ids, text_lens, mels, mel_lens):
    made = model(ids, text_lens, mels, mel_lens)
    return made["mel_output"], made["mel_outputs_postnet"], made["stop_logits"]


def theirs(model, ids, text_lens, mels, mel_lens):
    before, after, stop, _ = model(ids, text_lens, mels.mT, mel_lens)
    return before.mT, after.mT, stop


def batch_of(size, frames, device):
    """Lengths fall by a fifth over the batch, as they might in a bucket."""
    mel_lens = torch.linspace(frames, 0.8 * frames, size).long()
    text_lens = mel_lens // FRAMES_PER_TOKEN
    ids, mels = torch.randint(1, SYMBOLS, (size, text_lens[0])), torch.randn(size, frames, 80)
    return [x.to(device) for x in (ids, text_lens, mels, mel_lens)]


def step_seconds(forward, model, optimizer, batch, half):
    mels, device = batch[2], batch[2].device
    start = time.perf_counter()
    with torch.autocast(device.type, torch.bfloat16, enabled=half):
        before, after, stop = (x.float() for x in forward(model, *batch))
    loss = (
        F.mse_loss(before, mels) + F.mse_loss(after, mels) + F.binary_cross_entropy_with_logits(stop, stop.detach() * 0)
    )
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    torch.get_device_module(device).synchronize()
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--torchaudio", type=Path, required=True, metavar="FOLDER")
    for name, default in {"batch": 16, "frames": 150, "rounds": 2, "threads": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(options.threads)
    models = {theirs: torchaudio_tacotron2(options.torchaudio)(), ours: Tacotron2(SYMBOLS, use_stop_token=True)}
    runners = [
        (forward, model.to(options.device), torch.optim.Adam(model.parameters(), fused=True))
        for forward, model in models.items()
    ]
    sizes = " and ".join(f"{sum(x.numel() for x in model.parameters()) / 1e6:.1f}M" for model in models.values())
    print(f"{sizes} parameters, {options.batch} clips of up to {options.frames} frames")
    batch, short = (batch_of(options.batch, frames, options.device) for frames in (options.frames, 10))
    for half in (False, True):
        rounds = [[step_seconds(*each, x, half) for each in runners] for x in [short] + [batch] * options.rounds]
        peer, own = map(min, zip(*rounds[1:], strict=True))
        precision = "bfloat16" if half else "float32"
        print(f"{precision:<9} torchaudio {peer:.3f} s, parrotlet {own:.3f} s: {peer / own:.2f} times as fast")


if __name__ == "__main__":
    main()
