"""A trained model with what it needs around it: its front end, its audio settings, its statistics and its speakers.

Voice files hold all of these, and `save` keeps them in the model's own file.
"""

import io
import warnings
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray

from parrotlet.errors import InputError, NothingToSayError, ParrotletWarning
from parrotlet.files import PathLike, replacing
from parrotlet.models.features import ZScore
from parrotlet.models.storage import Model, metadata_of
from parrotlet.text.alphabet import Alphabet
from parrotlet.text.languages import language_named
from parrotlet.text.parakeet.spellings import Token
from parrotlet.voices.catalogue import bundled_voice
from parrotlet.voices.file import MANIFEST, VoiceFile

STATISTICS_PART = "statistics.npy"


class VoiceFrontend:
    """Text to the ids that one trained model takes. Call it with a sentence for a list of symbol ids.

    Attributes:
        alphabet: The model's `symbols` and `tones`, in the order of their ids, and its `languages`.
    """

    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet

    def __call__(self, sentence: str) -> list[int]:
        return self.alphabet.numbered(self.tokens(sentence))["ids"].tolist()

    def tones(self, sentence: str) -> list[int]:
        """The tone id of each symbol. In English, the tone is the stress."""
        return self.alphabet.numbered(self.tokens(sentence))["tones"].tolist()

    def tokens(self, sentence: str) -> list[Token]:
        """Each token's `symbol`, `tone`, and the index of its `word`. What cannot be said is a warning."""
        words, skipped = language_named(self.alphabet.languages[0]).read(sentence)
        tokens = self.alphabet.spell(words) if words else []
        known = [token for token in tokens if token.symbol in self.alphabet.symbols]
        if not known:
            raise NothingToSayError(f"this model can say nothing of {sentence[:40]!r}")
        unknown = [token.symbol for token in tokens if token.symbol not in self.alphabet.symbols]
        if lost := [*(item.written for item in skipped), *unknown]:
            warnings.warn(f"left out what this model cannot say: {' '.join(lost)}", ParrotletWarning, stacklevel=3)
        return known


class Context(msgspec.Struct):
    """What a voice file says about a model, beside its weights."""

    audio: dict[str, Any] | None = None
    statistics: tuple[list[float], list[float]] | None = None
    """The mean and the deviation of each channel."""
    alphabet: Alphabet | None = None
    speakers: Sequence[str] = ()
    embeddings: Sequence[list[float]] = ()
    """A row for each speaker, or just one if they have no names."""
    default_speaker: int = 0


class Pretrained(Model):
    """An acoustic model or a vocoder, which `load` can take out of a voice.

    Attributes:
        frontend: Of an acoustic model that came from a voice, its `VoiceFrontend`. Otherwise None.
    """

    context = Context()
    frontend: Any = None

    @property
    def audio(self) -> dict[str, Any] | None:
        """The kind of mel that the model makes or takes, if it came from a voice or from HiFi-GAN's authors.

        The keys are `sample_rate`, `n_fft`, `win_length`, `hop_length`, `n_mels`, `fmin`, `fmax`, `window` and
        `logarithm`: "ln", "log10", or "fast" for the mel of the fast voices. An acoustic model with "fast" makes one
        more channel, the pitch in octaves above 100 Hz.
        """
        return self.context.audio

    @property
    def statistics(self) -> ZScore | None:
        """If the model works on normalised frames: what normalises a log-mel, and by `inverse` gives it back."""
        return ZScore(*torch.tensor(self.context.statistics)) if self.context.statistics else None

    def speaker_embedding(self, speaker: str | None = None) -> torch.Tensor | None:
        """A speaker's vector, (1, features), or the default speaker's. None for a model that takes none."""
        names, embeddings = self.context.speakers, self.context.embeddings
        if speaker is not None and speaker not in names:
            raise InputError(f"this model has no speaker {speaker!r}: it has {', '.join(names[:8]) or 'no names'}")
        index = self.context.default_speaker if speaker is None else names.index(speaker)
        return torch.tensor([embeddings[index]]) if embeddings and embeddings[index] else None

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """A trained model, in float32 on the CPU and in evaluation mode. No code in the file is run.

        Args:
            path: A voice file that holds such a model, or a file that `save` wrote, or, if there is no file of this
                name, the name of a bundled voice.
        """
        if voice := voice_at(path):
            return cls.from_voice(voice)
        return super().load(path)

    @classmethod
    def from_voice(cls, file: VoiceFile) -> Self:
        """The model of this class that an open voice file holds."""
        with file.blamed():
            for role in (role for role in ("acoustic", "vocoder") if role in file.manifest.settings):
                if architecture_of(weights := file.read(f"{role}/model.safetensors")) == cls.__name__:
                    return cls.from_bytes(weights, file.path).with_context(context_of(file, role))
        raise InputError(f"the voice {file.manifest.name} ({file.manifest.description}) holds no {cls.__name__}")

    @classmethod
    def from_bytes(cls, data: bytes, path: object = "the data") -> Self:
        model = super().from_bytes(data, path)
        try:
            return model.with_context(msgspec.json.decode(metadata_of(data).get("context", "{}"), type=Context))
        except msgspec.DecodeError as error:
            raise InputError(f"{path} is damaged: {error}") from error

    def with_context(self, context: Context) -> Self:
        self.context, self.frontend = context, VoiceFrontend(context.alphabet) if context.alphabet else None
        return self

    def save(self, path: PathLike) -> None:
        """Write one safetensors file: the weights, the constructor's arguments, and all that `load` gave with them."""
        with replacing(path) as file:
            file.write(self.to_bytes(more={"context": msgspec.json.encode(self.context).decode()}))


def voice_at(path: PathLike) -> VoiceFile | None:
    """The voice that a path or a bare name stands for, or None for another kind of file."""
    if is_voice(path):
        return VoiceFile(path)
    is_name = isinstance(path, str) and Path(path).stem == path and not Path(path).is_file()
    return bundled_voice(str(path)) if is_name else None


def is_voice(path: PathLike) -> bool:
    if Path(path).is_dir():
        return False
    if Path(path).suffix.lower() == ".voice":
        return True
    try:
        with zipfile.ZipFile(path) as packed:
            return MANIFEST in packed.namelist()
    except (OSError, zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def architecture_of(weights: bytes) -> str:
    return metadata_of(weights)["architecture"]


def array_in(file: VoiceFile, part: str) -> NDArray[np.float32]:
    return np.load(io.BytesIO(file.read(part)), allow_pickle=False).astype(np.float32)


def context_of(file: VoiceFile, role: str) -> Context:
    settings = file.manifest.settings
    context = Context(dict(settings["audio"]))
    with zipfile.ZipFile(file.path) as archive:
        if (part := f"{role}/{STATISTICS_PART}") in archive.namelist():
            mean, deviation = array_in(file, part).tolist()
            context.statistics = mean, deviation
    if role == "acoustic":
        context.alphabet = Alphabet(*(settings[name] for name in Alphabet._fields))
        context.speakers, context.default_speaker = file.manifest.speakers, settings["default_speaker"]
        context.embeddings = array_in(file, "speakers.npy").tolist()
    return context
