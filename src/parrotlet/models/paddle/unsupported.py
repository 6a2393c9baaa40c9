"""PaddleSpeech's architectures that parrotlet lacks: how each is told, and which releases to take in its place."""

import reprlib
from collections.abc import Collection, Mapping
from typing import Any

from parrotlet.errors import InputError

ACOUSTIC_RELEASES = "fastspeech2_nosil_baker_ckpt_0.4 (Mandarin) or fastspeech2_nosil_ljspeech_ckpt_0.5 (English)"
VOCODER_RELEASES = "hifigan_csmsc_ckpt_0.1.1 or pwg_baker_ckpt_0.4 (Mandarin), or pwg_ljspeech_ckpt_0.5 (English)"

# By how the names of some parameters begin.
_ACOUSTIC_MODELS = {
    ("enc.", "dec."): "the later Tacotron2 of PaddleSpeech, not that of Parakeet 0.3",
    ("prob_out.", "decoder.decoders."): "the later TransformerTTS of Parakeet 0.4 and PaddleSpeech, not that of 0.3",
    ("encoder.res_blocks.",): "a SpeedySpeech",
    ("generator.posterior_encoder.",): "a VITS",
    ("generator.alignment_module.",): "a JETS",
    ("fs2.",): "a DiffSinger",
    ("model.encoder.speech_embed.", "model.sfc."): "an ERNIE-SAT",
    ("similarity_weight",): "a GE2E speaker encoder",
}
_VOCODERS = {
    ("melgan.",): "a MelGAN or Multi-band MelGAN (MB-MelGAN)",
    ("noise_upsample.",): "a Style MelGAN",
    ("rnn1.",): "a WaveRNN",
}
# By a setting's value, or else by its name.
_VARIANTS = {"conformer": "a Conformer", "cnndecoder": "a CNN-decoder", "use_istft": "an iSTFTNet"}


def refuse_other_architectures(parameter_names: Collection[str], source: object) -> None:
    for known, releases in ((_ACOUSTIC_MODELS, ACOUSTIC_RELEASES), (_VOCODERS, VOCODER_RELEASES)):
        for beginnings, architecture in known.items():
            if any(name.startswith(beginnings) for name in parameter_names):
                raise InputError(f"{source} is {architecture}, and parrotlet lacks that architecture: use {releases}")


def refuse_variants(
    model: str, given: Mapping[str, Any], supported: Mapping[str, Any], ignored: tuple[str, ...]
) -> None:
    """Check the arguments by which PaddleSpeech builds other networks under the name of `model`.

    `supported` has the only value allowed for each; arguments that start with one of `ignored` then change nothing.
    """
    for name, wanted in supported.items():
        if (value := given.get(name, wanted)) != wanted and (value or wanted is not None):
            variant = _VARIANTS.get(str(value)) or _VARIANTS.get(name, "a variant of")
            releases = ACOUSTIC_RELEASES if model == "FastSpeech2" else VOCODER_RELEASES
            raise InputError(
                f"this is {variant} {model} ({name}: {reprlib.repr(value)}), and parrotlet has only the one with "
                f"{name}: {wanted}; use {releases}"
            )
    if unknown := [name for name in given if name not in supported and not name.startswith(ignored)]:
        raise InputError(f"unknown argument {unknown[0]!r}")
