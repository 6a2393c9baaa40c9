"""An acoustic archive and a vocoder archive to one voice file."""

import difflib
import io
import os
import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from parrotlet.convert.paddle.archive import open_archive
from parrotlet.convert.paddle.recognition import Inputs, load_acoustic, load_vocoder
from parrotlet.errors import InputError, OutputError, ParrotletWarning
from parrotlet.files import PathLike
from parrotlet.models.features import mel_edges_hz
from parrotlet.models.paddle.sources import read_array
from parrotlet.synthesis.imported.engine import SPEAKERS_PART, ImportedEngine
from parrotlet.text.languages import language_named
from parrotlet.voices.file import Manifest, write_voice

TARGET_RMS = 0.07  # the bundled voices' level
_CALIBRATION = {"en": "The old bridge is much too narrow for a bus.", "zh": "中华门外，那座桥太窄，货车开不过去。"}


def import_voice(
    acoustic_path: PathLike,
    vocoder_path: PathLike,
    output: PathLike,
    *,
    speaker: str | None = None,
    speaker_embedding: PathLike | None = None,
    reduction_factor: int | None = None,
    licence: str | None = None,
) -> Manifest:
    """A voice of several speakers keeps them all; `speaker` is the one who speaks when none is named."""
    if Path(output).is_dir() or not Path(output).resolve().parent.is_dir():  # known now, and the export takes a while
        raise OutputError(f"cannot write {output}: it is a folder, or in a folder that does not exist")
    with open_archive(acoustic_path) as acoustic_archive, open_archive(vocoder_path) as vocoder_archive:
        sources = [acoustic_path, vocoder_path, speaker_embedding, *acoustic_archive.files, *vocoder_archive.files]
        if Path(output).suffix != ".voice" and Path(output).resolve() in [Path(str(s)).resolve() for s in sources]:
            raise InputError(f"{output} is among the files to import: choose another name for the voice")
        vocoder = load_vocoder(vocoder_archive)
        acoustic, inputs = load_acoustic(acoustic_archive, vocoder.audio, reduction_factor)
    audio, kinds = vocoder.audio, [type(part.model).__name__ for part in (acoustic, vocoder)]
    if differences := acoustic.audio.differences(audio):
        raise InputError(f"the audio settings of the {kinds[0]} and the {kinds[1]} differ: {', '.join(differences)}")
    names, embeddings = _speakers(inputs, speaker_embedding, kinds[0])
    settings = {
        **inputs.alphabet._asdict(),
        "audio": audio._asdict(),
        "hop_samples": audio.hop_length,
        "band_hz": mel_edges_hz(audio.n_mels, audio.fmin, audio.fmax)[1:-1].round(2).tolist(),
        "default_speaker": _index_of(speaker, names),
        "gains": [1.0] * len(embeddings),
    }

    parts = {SPEAKERS_PART: _npy(embeddings)}
    for role, part in (("acoustic", acoustic), ("vocoder", vocoder)):
        graphs, settings[role] = part.export()
        parts |= {f"{role}/{name}.onnx": graph for name, graph in graphs.items()}
        parts[f"{role}/model.safetensors"] = part.model.to_bytes(half=True)
        if part.statistics:
            parts[f"{role}/statistics.npy"] = _npy(np.stack([part.statistics.mu, part.statistics.sigma]))
    origins = [
        f"{Path(archive.path).absolute().name} ({archive.checkpoint.name})"
        for archive in (acoustic_archive, vocoder_archive)
    ]
    manifest = Manifest(
        name=Path(output).stem,
        description=" with ".join(kinds),
        language=inputs.alphabet.languages[0],
        licence=licence or "that of the imported checkpoints",
        provenance="Imported from " + " and ".join(origins),
        rate=audio.sample_rate,
        speakers=names,
        engine="imported",
        settings=settings,
    )
    settings["gains"] = _gains(manifest, parts, audio.log_base)
    write_voice(output, manifest, parts)
    return manifest


def _speakers(inputs: Inputs, embedding: PathLike | None, kind: str) -> tuple[list[str], NDArray[np.float32]]:
    """Their names, if there is a choice, and an embedding for each, which may be empty."""
    width = inputs.embedding_width
    if embedding is None:
        if width and not inputs.names:
            raise InputError(
                f"this {kind} needs a speaker embedding of {width} numbers: add --speaker-embedding FILE.npy"
            )
        return list(inputs.names), np.zeros((1, 0), np.float32) if inputs.embeddings is None else inputs.embeddings
    if not width:
        raise InputError(f"this {kind} takes no speaker embedding: leave out --speaker-embedding")
    vector = read_array(Path(embedding))
    if vector.size != width or width not in vector.shape:
        raise InputError(
            f"{embedding} has the shape {vector.shape}, but this {kind} takes an embedding of {width} numbers"
        )
    return [], vector.reshape(1, width)


def _index_of(speaker: str | None, names: list[str]) -> int:
    if speaker is None:
        return 0
    if not names:
        raise InputError("this voice has only one speaker: leave out --speaker")
    if speaker not in names:
        nearest = ", ".join(difflib.get_close_matches(speaker, names, n=5, cutoff=0))
        raise InputError(f"there is no speaker {speaker!r}: the nearest of the {len(names)} names are {nearest}")
    return names.index(speaker)


def _gains(manifest: Manifest, parts: Mapping[str, bytes], log_base: float) -> list[float]:
    """What brings each speaker to the target level. Speaking one sentence also proves the voice before it is written.

    Only the default speaker goes through the vocoder. The others, who may be hundreds, are compared by their mels.
    """
    engine = ImportedEngine(manifest, parts.__getitem__, threads=min(os.cpu_count() or 1, 4))
    words, _ = language_named(manifest.language).read(_CALIBRATION[manifest.language])
    with warnings.catch_warnings(action="ignore", category=ParrotletWarning):  # of a sentence that nobody asked for
        samples = np.concatenate(list(engine.speak(words, seed=0, speaker=None, hurry=False).pieces))
        tokens = engine.tokens(words)
    gain = TARGET_RMS / max(float(np.sqrt(np.mean(np.square(samples, dtype=np.float64)))), 1e-4)
    if not manifest.speakers:
        return [gain]
    mels = [
        engine.predict(tokens, np.ones(len(tokens)), who, np.random.default_rng(0)).mel
        for who in range(len(manifest.speakers))
    ]
    levels = np.array([np.sqrt(np.mean(log_base ** (2 * mel.astype(np.float64).clip(-30, 30)))) for mel in mels])
    return (gain * np.clip(levels[engine.default_speaker] / levels, 0.25, 4)).tolist()


def _npy(array: NDArray[np.float32]) -> bytes:
    file = io.BytesIO()
    np.save(file, array, allow_pickle=False)
    return file.getvalue()
