"""HiFi-GAN in its authors' layout: `config.json` and a PyTorch file. The weights here are random."""

import json
import os
import shutil

import numpy as np
import pytest
import torch
from torch.nn import functional as F

import parrotlet
from parrotlet.convert.importing import import_vocoder
from parrotlet.convert.paddle.archive import open_archive
from parrotlet.convert.paddle.recognition import load_vocoder
from parrotlet.errors import InputError
from parrotlet.models import HiFiGANGenerator
from tests.reference import close

AUDIO = {"sampling_rate": 8000, "n_fft": 64, "win_size": 64, "hop_size": 8, "num_mels": 6, "fmin": 0, "fmax": None}
SIZES = {"upsample_rates": [8], "upsample_kernel_sizes": [16], "upsample_initial_channel": 8}
SIZES |= {"resblock_kernel_sizes": [3], "resblock_dilation_sizes": [[1, 3, 5]]}


def written(folder, resblock="1", name="generator_v1", zipped=False):
    """Writes one stage with one block, and gives the function that those weights stand for."""
    torch.manual_seed(0)
    stacks, gaps = (["convs1", "convs2"], [1, 3, 5]) if resblock == "1" else (["convs"], [1, 3])
    shapes = {"conv_pre": (8, 6, 7), "ups.0": (8, 4, 16), "conv_post": (1, 4, 7)}
    shapes |= {f"resblocks.0.{stack}.{layer}": (4, 4, 3) for stack in stacks for layer in range(len(gaps))}
    state = {}
    for key, shape in shapes.items():
        state[f"{key}.weight_v"], state[f"{key}.weight_g"] = torch.randn(shape), torch.rand(shape[0], 1, 1)
        state[f"{key}.bias"] = torch.randn(shape[key == "ups.0"]) / 10
    folder.mkdir(exist_ok=True)
    torch.save({"generator": state}, folder / name, _use_new_zipfile_serialization=zipped)
    (folder / "config.json").write_text(json.dumps(AUDIO | SIZES | {"resblock": resblock}, indent="\t"))

    def layer(key):
        return F.normalize(state[f"{key}.weight_v"], dim=(1, 2)) * state[f"{key}.weight_g"], state[f"{key}.bias"]

    def generate(mel):
        x = F.conv_transpose1d(F.leaky_relu(F.conv1d(mel, *layer("conv_pre"), padding=3), 0.1), *layer("ups.0"), 8, 4)
        for index, gap in enumerate(gaps):
            y = x
            for stack, dilation in zip(stacks, (gap, 1), strict=False):
                y = F.conv1d(F.leaky_relu(y, 0.1), *layer(f"resblocks.0.{stack}.{index}"), 1, dilation, dilation)
            x = x + y
        return F.conv1d(F.leaky_relu(x), *layer("conv_post"), padding=3).tanh()

    return generate


@pytest.mark.parametrize(("resblock", "zipped"), [("1", False), ("2", True)])
def test_both_kinds_of_block_and_of_file_load(tmp_path, resblock, zipped):
    generate, mel = written(tmp_path, resblock, zipped=zipped), torch.randn(1, 6, 9)
    model = HiFiGANGenerator.from_pretrained(tmp_path / "config.json", tmp_path / "generator_v1")
    close(model(mel), generate(mel))
    assert {"sample_rate": 8000, "hop_length": 8, "fmax": 4000, "logarithm": "ln"}.items() <= model.audio.items()


def test_a_run_is_read_from_its_folder_its_zip_or_one_file(tmp_path):
    run = tmp_path / "run"
    for name in ("g_00000900", "g_00001000", "do_00001000"):
        written(run, name=name, zipped=True)
    packed = shutil.make_archive(tmp_path / "packed", "zip", run)
    for path, name in ((run, "g_00001000"), (packed, "g_00001000"), (run / "g_00000900", "g_00000900")):
        with open_archive(path) as archive:
            assert archive.checkpoint.name == name
            assert load_vocoder(archive).audio.n_mels == 6


def test_a_vocoder_alone_makes_a_voice(tmp_path):
    generate, mel = written(tmp_path / "run"), torch.randn(1, 6, 9)
    assert import_vocoder(tmp_path / "run", tmp_path / "gan.voice").description == "wren through HiFiGANGenerator"
    speech = parrotlet.load(tmp_path / "gan.voice", threads=1).say("Hello.")
    assert speech.rate == 8000
    assert np.std(speech.samples) > 0.01
    close(HiFiGANGenerator.load(tmp_path / "gan.voice")(mel), generate(mel), atol=0.01)


def test_code_in_the_file_is_never_run(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    written(tmp_path)
    torch.save({"generator": MakesAFolder()}, tmp_path / "generator_v1")
    with pytest.raises(InputError, match="holds more than tensors"):
        import_vocoder(tmp_path, tmp_path / "gan.voice")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("config.json", lambda path: path.unlink(), "lacks config.json"),
        ("config.json", lambda path: path.write_text("{\n,"), r"not valid JSON \(line 2\)"),
        ("config.json", lambda path: path.write_text(json.dumps(AUDIO | SIZES)), "lacks the setting resblock"),
        ("generator_v1", lambda path: path.write_bytes(path.read_bytes()[:900]), "truncated"),
        ("generator_v1", lambda path: torch.save({"state_dict": {}}, path), "a HiFi-GAN's generator"),
        ("generator_v2", lambda path: torch.save({}, path), "several checkpoints"),
    ],
)
def test_a_folder_that_does_not_hold_together_is_refused(tmp_path, file, damage, cause):
    written(tmp_path)
    damage(tmp_path / file)
    with pytest.raises(InputError, match=cause):
        import_vocoder(tmp_path, tmp_path / "gan.voice")
