"""`parrotlet import`: an acoustic model and a vocoder, each from a Paddle archive or a voice, to one voice file."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from parrotlet.convert.paddle.archive import Archive, open_archive
from parrotlet.convert.paddle.recognition import load_acoustic, load_vocoder
from parrotlet.convert.two_stage.audio_settings import AudioSettings
from parrotlet.convert.two_stage.components import Component, Inputs, acoustic_of, check_pair, vocoder_of
from parrotlet.convert.two_stage.voice import write_pair, write_relay
from parrotlet.corpus.entries import index_of_speaker
from parrotlet.errors import InputError
from parrotlet.files import PathLike, require_place_for
from parrotlet.models.paddle.sources import read_array
from parrotlet.models.pretrained import is_voice
from parrotlet.voices.catalogue import bundled_names, default_voice, find_voice
from parrotlet.voices.file import Manifest, VoiceFile


@contextlib.contextmanager
def open_source(source: PathLike) -> Iterator[VoiceFile | Archive]:
    """A voice by its name or file, or else a Paddle zip, folder or checkpoint."""
    if is_voice(source) or (str(source).lower() in bundled_names() and not Path(source).is_dir()):
        yield find_voice(source)
    else:
        with open_archive(source) as archive:
            yield archive


def vocoder_in(source: VoiceFile | Archive) -> Component:
    return vocoder_of(source) if isinstance(source, VoiceFile) else load_vocoder(source)


def acoustic_in(
    source: VoiceFile | Archive, vocoder: AudioSettings, reduction_factor: int | None = None
) -> tuple[Component, Inputs]:
    """An archive with no config is taken to suit the vocoder."""
    if isinstance(source, Archive):
        return load_acoustic(source, vocoder, reduction_factor)
    if reduction_factor is not None:
        raise InputError(f"the voice {source.path} knows its reduction factor: leave out --reduction-factor")
    return acoustic_of(source)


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
    with open_source(acoustic_path) as first, open_source(vocoder_path) as second:
        require_place_for_voice(output, (first.path, second.path, speaker_embedding))
        vocoder = vocoder_in(second)
        acoustic, inputs = acoustic_in(first, vocoder.audio, reduction_factor)
    check_pair(acoustic, vocoder)
    inputs = _with_embedding(inputs, speaker_embedding, acoustic.kind)
    if speaker is not None:
        inputs = inputs._replace(default_speaker=index_of_speaker(speaker, inputs.names, f"this {acoustic.kind}"))
    licence = licence or " and ".join(dict.fromkeys(component.licence for component in (acoustic, vocoder)))
    provenance = f"Imported from {acoustic.origin} and {vocoder.origin}"
    return write_pair(output, acoustic, inputs, vocoder, licence=licence, provenance=provenance)


def import_vocoder(vocoder_path: PathLike, output: PathLike, *, licence: str | None = None) -> Manifest:
    """A voice of the vocoder alone, for `vocode` and for training. It speaks by rebuilding a bundled voice."""
    with open_source(vocoder_path) as source:
        require_place_for_voice(output, [source.path])
        vocoder = vocoder_in(source)
    if vocoder.audio.has_pitch:
        raise InputError(f"the vocoder of {vocoder_path} takes a fast voice's mel: give one as the acoustic model")
    licence, provenance = licence or vocoder.licence, f"Imported from {vocoder.origin}"
    reader = default_voice().manifest
    return write_relay(output, reader.name, reader.language, vocoder, licence=licence, provenance=provenance)


def require_place_for_voice(path: PathLike, inputs: Sequence[PathLike | int | None] = ()) -> None:
    """Refuses now what could not be written at the end, or would replace an input or anything but a voice."""
    require_place_for(path, inputs)
    if Path(path).is_file() and not is_voice(path):
        raise InputError(f"{path} exists and is not a voice: choose another name")


def _with_embedding(inputs: Inputs, embedding: PathLike | None, kind: str) -> Inputs:
    width = inputs.embedding_width
    if embedding is None:
        if width and inputs.embeddings is None:
            raise InputError(
                f"this {kind} needs a speaker embedding of {width} numbers: add --speaker-embedding FILE.npy"
            )
        return inputs
    if not width:
        raise InputError(f"this {kind} takes no speaker embedding: leave out --speaker-embedding")
    vector = read_array(Path(embedding))
    if vector.size != width or width not in vector.shape:
        raise InputError(
            f"{embedding} has the shape {vector.shape}, but this {kind} takes an embedding of {width} numbers"
        )
    return inputs._replace(names=(), embeddings=vector.reshape(1, width), default_speaker=0)
