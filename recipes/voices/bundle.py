"""Build the bundled voices, and the any-speaker vocoder with its discriminator.

    python -m recipes.voices.bundle [NAME ...] [--from FOLDER] [-o FOLDER]

voices.toml gives each voice's description and remedies. The weights come from FOLDER/NAME.voice, as recipes/distil
writes it, or else from the files that are being replaced.
"""

import argparse
import json
import sys
import tomllib
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from parrotlet.audio.framing import WEIGHTS_PART
from parrotlet.convert.fast_voice import export_parts, model_of
from parrotlet.documents import read_sentences
from parrotlet.errors import ParrotletError
from parrotlet.files import read_text, replacing
from parrotlet.models.fast_voice.any_speaker import (
    DISCRIMINATOR_PATH,
    VOCODER_PATH,
    any_speaker_discriminator,
    any_speaker_vocoder,
)
from parrotlet.models.fast_voice.discriminators import Discriminators
from parrotlet.models.storage import Model
from parrotlet.synthesis.fast import Settings
from parrotlet.text.tokens import tokens_of
from parrotlet.training.fast_voice.features import ids_of
from parrotlet.voices.catalogue import BUNDLED
from parrotlet.voices.file import VoiceFile, write_voice
from recipes.distil.student import discriminator_beside

HERE = Path(__file__).parent
ANY_SPEAKER = "any-speaker"


def calibration(settings: Settings) -> list[tuple[Tensor, Tensor]]:
    text = "\n\n".join(read_text(HERE / f"calibration_{code}.txt") for code in settings.languages)
    sentences = [tokens_of(sentence.words).phones for sentence in read_sentences(text) if sentence.words]
    return [(phones, tones) for phones, tones in (ids_of(each, settings.symbols) for each in sentences)]


def bundle_voice(name: str, fields: dict[str, Any], source: Path | None, output: Path) -> None:
    file = VoiceFile((source or BUNDLED) / f"{name}.voice")
    of_model = {key: file.manifest.settings[key] for key in ("symbols", "vocoder_reach_frames")}
    settings = Settings(**of_model, **fields["settings"])
    manifest = file.manifest._replace(**{**fields, "name": name, "settings": settings._asdict()})
    # The weights keep their very bytes, by which a training run knows the voice that it started from.
    write_voice(output / f"{name}.voice", manifest, export_parts(file.read(WEIGHTS_PART), calibration(settings)))


def pack(model: Model, path: Path) -> None:
    arrays = {"config": np.array(json.dumps(model.config))}
    for name, tensor in model.state_dict().items():
        if tensor.ndim > 1:
            scale = tensor.abs().amax(tuple(range(1, tensor.ndim)), keepdim=True).clamp(min=1e-8) / 127
            tensor, arrays[f"{name}/scale"] = (tensor / scale).round().to(torch.int8), scale.numpy()
        arrays[name] = tensor.numpy()
    with replacing(path) as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def bundle_any_speaker(source: Path | None, output: Path) -> None:
    if source:
        path = source / f"{ANY_SPEAKER}.voice"
        vocoder, discriminator = model_of(VoiceFile(path)).vocoder, Discriminators.load(discriminator_beside(path))
    else:
        vocoder, discriminator = any_speaker_vocoder(), any_speaker_discriminator()
    for model, bundled in ((vocoder, VOCODER_PATH), (discriminator, DISCRIMINATOR_PATH)):
        pack(model, output / bundled.name)


def main() -> None:
    voices = tomllib.loads(read_text(HERE / "voices.toml"))
    known = [*voices, ANY_SPEAKER]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", default=known, metavar="NAME", help=f"of {', '.join(known)} (default: all)")
    parser.add_argument("--from", dest="source", type=Path, metavar="FOLDER")
    parser.add_argument("-o", "--output", type=Path, default=BUNDLED, metavar="FOLDER", help="default: the package's")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"{unknown[0]} is not bundled: choose from {', '.join(known)}")
    try:
        for name in options.names:
            if name == ANY_SPEAKER:
                bundle_any_speaker(options.source, options.output)
            else:
                bundle_voice(name, voices[name], options.source, options.output)
            print("wrote", name)
    except ParrotletError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
