"""Writes FastSpeech2 and HiFiGAN into a folder as PaddleSpeech releases them, at full size but with random weights."""

import argparse
import math
import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import torch
import yaml

from parrotlet.models import fastspeech2
from parrotlet.models.hifigan import HiFiGANGenerator
from parrotlet.models.paddle.loaders import FASTSPEECH2_NAMES, HIFIGAN_NAMES

FRAMES_PER_PHONE = 7  # as in real speech
PHONES = Path(__file__).parents[2] / "tests/data/reference/fastspeech2/phone_id_map.txt"
AUDIO = {"fs": 24_000, "n_fft": 2048, "n_shift": 300, "win_length": 1200, "fmin": 80, "fmax": 7600, "n_mels": 80}
FASTSPEECH2 = {
    "idim": 80,
    "odim": 80,
    "aheads": 2,
    "elayers": 4,
    "dlayers": 4,
    "positionwise_conv_kernel_size": 3,
    "duration_predictor_chans": 256,
    "pitch_predictor_chans": 256,
    "energy_predictor_chans": 256,
    "pitch_predictor_layers": 5,
    "pitch_predictor_kernel_size": 5,
    "postnet_chans": 256,
    "pitch_embed_kernel_size": 1,
    "energy_embed_kernel_size": 1,
}
HIFIGAN = {"upsample_scales": [5, 5, 4, 3], "upsample_kernel_sizes": [10, 10, 8, 6]}


def steady_fastspeech2(arguments, frames_per_phone):
    model = fastspeech2.FastSpeech2(**arguments).eval().requires_grad_(False)
    model.duration_predictor.linear.weight.zero_()
    model.duration_predictor.linear.bias.fill_(math.log(1 + frames_per_phone))
    return model


def write_archive(folder, model, paddle_names, config, statistics):
    parameters = {}
    for name, tensor in model.state_dict().items():
        is_matrix = isinstance(model.get_submodule(name.rpartition(".")[0]), torch.nn.Linear)
        for pattern, replacement in (paddle_names | {"running_mean": "_mean", "running_var": "_variance"}).items():
            name = re.sub(pattern, replacement, name)
        parameters[name] = (tensor.t() if is_matrix else tensor).contiguous().numpy()
    folder.mkdir(parents=True)
    (folder / "snapshot_iter_1.pdz").write_bytes(pickle.dumps(parameters, protocol=4))
    (folder / "default.yaml").write_text(yaml.safe_dump(AUDIO | config))
    np.save(folder / statistics, np.stack([np.zeros(80), np.ones(80)]).astype(np.float32))


def main(folder):
    torch.manual_seed(0)
    arguments = FASTSPEECH2 | {"idim": len(PHONES.read_text("utf-8").splitlines())}
    model = steady_fastspeech2(arguments, FRAMES_PER_PHONE)
    write_archive(folder / "fastspeech2", model, FASTSPEECH2_NAMES, {"model": arguments}, "speech_stats.npy")
    shutil.copyfile(PHONES, folder / "fastspeech2" / PHONES.name)
    vocoder = HiFiGANGenerator(**HIFIGAN)
    vocoder.remove_weight_norm()
    write_archive(folder / "hifigan", vocoder, HIFIGAN_NAMES, {"generator_params": HIFIGAN}, "feats_stats.npy")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="where the archives go")
    main(parser.parse_args().folder)
