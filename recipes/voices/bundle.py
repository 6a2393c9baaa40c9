"""Build the bundled voice files from their distilled weights.

    python recipes/voices/bundle.py [NAME ...] [--weights FOLDER]

voices.toml gives each voice's description and remedies. The weights come from FOLDER/NAME.safetensors, as
distillation names them, or else from the voice file that is being replaced.
"""

import argparse
import re
import tomllib
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from parrotlet.convert.fast_voice import export_parts, model_of
from parrotlet.documents import read_sentences
from parrotlet.models.fast_voice import FastVoice
from parrotlet.synthesis.fast.framing import RATE
from parrotlet.synthesis.fast.settings import Settings
from parrotlet.synthesis.fast.tokens import tokens_of
from parrotlet.voices.catalogue import BUNDLED, bundled_voice
from parrotlet.voices.file import Manifest, write_voice

HERE = Path(__file__).parent

ENGLISH = "A I O W Y b d f h i j k l m n p s t u v w z æ ð ŋ ɐ ɑ ɔ ə ɛ ɜ ɡ ɪ ɹ T ʃ ʊ ʌ ʒ ʔ ʤ ʧ θ ᵊ ᵻ"
INITIALS = "b p m f d t n l g k h j q x zh ch sh r z c s"
FINALS = (
    "a ai an ang ao e ei en eng er i ia ian iang iao ie ii iii in ing iong iou "
    "o ong ou u ua uai uan uang uei uen ueng uo v van ve vn"
)
SYMBOLS = [*"_^$ ,.!?;:—…", *ENGLISH.split(), *(f"zh:{part}" for part in f"{INITIALS} {FINALS}".split())]

RENAMES = {
    r"acoustic\.encoder\.": "acoustic.encoder.stack.",
    r"acoustic\.(phones|tones|place|duration)\.": r"acoustic.encoder.\1.",
    r"duration\.out": "duration.linear",
    r"(pitch|mel)_in": r"encoder.for_\1",
    r"(pitch|mel)_(place|out)": r"\1.\2",
    r"pitch_net": "pitch.stack",
    r"decoder": "mel.stack",
    r"vocoder\.": "vocoder.controller.",
    r"\.body": ".stack",
}


def distilled_model(path: Path) -> FastVoice:
    stored, weights = safetensors.torch.load_file(path), {}
    for name, tensor in stored.items():
        layer = re.match(r"(.*layers\.\d+)\.(norm|up|down)", name)
        if layer and f"{layer[1]}.up.weight" in stored:
            name = name.replace(layer[1], f"{layer[1]}.feed_forward")
        for old, new in RENAMES.items():
            name = re.sub(old, new, name)
        weights[name] = tensor.float()
    return FastVoice(len(SYMBOLS)).fill(weights)


def calibration(languages: list[str]) -> list[tuple[Tensor, Tensor]]:
    text = "\n\n".join((HERE / f"calibration_{code}.txt").read_text(encoding="utf-8") for code in languages)
    sentences = [tokens_of(sentence.words).phones for sentence in read_sentences(text) if sentence.words]
    ids = [torch.tensor([(SYMBOLS.index(phone.symbol), phone.tone) for phone in phones]) for phones in sentences]
    return [(each[:, 0], each[:, 1]) for each in ids]


def main() -> None:
    voices = tomllib.loads((HERE / "voices.toml").read_text(encoding="utf-8"))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", default=list(voices))
    parser.add_argument("--weights", type=Path)
    arguments = parser.parse_args()
    for name in arguments.names:
        folder, fields = arguments.weights, voices[name]
        model = distilled_model(folder / f"{name}.safetensors") if folder else model_of(bundled_voice(name))
        settings = Settings(
            symbols=SYMBOLS,
            vocoder_reach_frames=model.vocoder.controller.stack.reach,
            **fields.pop("settings"),
        )
        manifest = Manifest(name=name, rate=RATE, speakers=[], engine="fast", settings=settings._asdict(), **fields)
        write_voice(
            BUNDLED / f"{name}.voice",
            manifest,
            export_parts(model, calibration(settings.languages), settings.fft_samples),
        )
        print("wrote", name)


if __name__ == "__main__":
    main()
