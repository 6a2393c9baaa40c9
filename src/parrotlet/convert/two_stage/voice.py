"""An acoustic model and a vocoder to one voice file, for importing and for training."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from parrotlet.convert.two_stage.components import Component, Inputs, check_pair, npy
from parrotlet.errors import ParrotletWarning
from parrotlet.files import PathLike
from parrotlet.synthesis.two_stage import SPEAKERS_PART, engine_from_parts
from parrotlet.text.languages import language_named
from parrotlet.voices.file import Manifest, write_voice

TARGET_RMS = 0.07  # the bundled voices' level


def write_pair(
    path: PathLike,
    acoustic: Component,
    inputs: Inputs,
    vocoder: Component,
    *,
    licence: str,
    provenance: str,
    name: str | None = None,
    compact: bool = False,
) -> Manifest:
    check_pair(acoustic, vocoder)
    audio = vocoder.audio
    embeddings = np.zeros((1, 0), np.float32) if inputs.embeddings is None else inputs.embeddings
    settings = {
        **inputs.alphabet._asdict(),
        "max_tokens": inputs.max_tokens,
        "audio": audio._asdict(),
        "hop_samples": audio.hop_length,
        "band_hz": audio.band_hz,
        "default_speaker": inputs.default_speaker,
        "gains": [1.0] * len(embeddings),
    }
    parts = {SPEAKERS_PART: npy(embeddings)}
    for role, component in (("acoustic", acoustic), ("vocoder", vocoder)):
        own, settings[role] = component.parts(role, compact=compact)
        parts |= own
    manifest = Manifest(
        name=name or Path(path).stem,
        description=f"{acoustic.kind} with {vocoder.kind}",
        language=inputs.alphabet.languages[0],
        licence=licence,
        provenance=provenance,
        rate=audio.sample_rate,
        speakers=list(inputs.names),
        engine="imported",
        settings=settings,
    )
    settings["gains"] = _gains(manifest, parts, audio.log_base)
    write_voice(path, manifest, parts)
    return manifest


def write_relay(
    path: PathLike,
    reader: str,
    language: str,
    vocoder: Component,
    *,
    licence: str,
    provenance: str,
    name: str | None = None,
    compact: bool = False,
) -> Manifest:
    """A voice that is only a vocoder: the bundled voice `reader` speaks, and the vocoder rebuilds what it said."""
    (parts, own), audio = vocoder.parts("vocoder", compact=compact), vocoder.audio
    manifest = Manifest(
        name=name or Path(path).stem,
        description=f"{reader} through {vocoder.kind}",
        language=language,
        licence=licence,
        provenance=provenance,
        rate=audio.sample_rate,
        speakers=[],
        engine="relay",
        settings={"reader": reader, "audio": audio._asdict(), "hop_samples": audio.hop_length, "vocoder": own},
    )
    write_voice(path, manifest, parts)
    return manifest


def _gains(manifest: Manifest, parts: Mapping[str, bytes], log_base: float) -> list[float]:
    """What brings each speaker to the target level. Speaking one sentence also proves the voice before it is written.

    Only the default speaker goes through the vocoder. The others, who may be hundreds, are compared by their mels.
    """
    engine = engine_from_parts(manifest, parts.__getitem__, threads=min(os.cpu_count() or 1, 4))
    language = language_named(manifest.language)
    words, _ = language.read(language.calibration_sentence)
    with warnings.catch_warnings(action="ignore", category=ParrotletWarning):  # of a sentence that nobody asked for
        samples = np.concatenate(list(engine.speak(words, seed=0, speaker=None, low_latency=False).pieces))
        tokens = engine.tokens(words)
    gain = TARGET_RMS / max(float(np.sqrt(np.mean(np.square(samples, dtype=np.float64)))), 1e-4)
    if not manifest.speakers:
        return [gain]
    mels = [
        engine.predict(tokens, np.ones(len(tokens)), who, np.random.default_rng(0)).mel[:, : len(engine.band_hz)]
        for who in range(len(manifest.speakers))
    ]
    levels = np.array([np.sqrt(np.mean(log_base ** (2 * mel.astype(np.float64).clip(-30, 30)))) for mel in mels])
    return (gain * np.clip(levels[engine.default_speaker] / levels, 0.25, 4)).tolist()
