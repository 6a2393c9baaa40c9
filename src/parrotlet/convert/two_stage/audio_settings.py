"""The kind of mel that a model makes or takes."""

import math
from typing import NamedTuple, Self

from parrotlet.audio.framing import MEL_SCALE
from parrotlet.audio.mel import mel_edges_hz
from parrotlet.corpus.features import FAST_AUDIO
from parrotlet.errors import InputError
from parrotlet.models.fast_voice.features import mel_centres_hz
from parrotlet.models.paddle.config import Config, Hertz, SampleRate
from parrotlet.models.storage import Size

_PARAKEET_SIZES = ("n_fft", "win_length", "hop_length", "n_mels")


class AudioSettings(NamedTuple):
    """The defaults are those of all Parakeet's released models."""

    sample_rate: int = 22050
    n_fft: int = 1024
    win_length: int = 1024
    hop_length: int = 256
    n_mels: int = 80
    fmin: float = 0.0
    fmax: float = 8000.0
    window: str = "hann"
    logarithm: str = "ln"

    @property
    def log_base(self) -> float:
        return {"ln": math.e, "log10": 10, "fast": math.exp(MEL_SCALE)}[self.logarithm]

    @property
    def has_pitch(self) -> bool:
        """Whether an acoustic model gives the pitch too, as one more channel after the bands."""
        return self.logarithm == "fast"

    @property
    def band_hz(self) -> list[float]:
        centres = mel_centres_hz().numpy() if self.has_pitch else mel_edges_hz(self.n_mels, self.fmin, self.fmax)[1:-1]
        return centres.round(2).tolist()

    @classmethod
    def of_parakeet(cls, config: Config) -> Self:
        data, released = config.section("data"), cls()
        rate = data.get("sample_rate", SampleRate, released.sample_rate)
        sizes = {name: data.get(name, Size, getattr(released, name)) for name in _PARAKEET_SIZES}
        fmax = data.get("fmax", Hertz, rate / 2 if "fmax" in data.settings else released.fmax)
        return cls(rate, **sizes, fmin=data.get("fmin", Hertz, 0.0), fmax=fmax).checked(config)

    @classmethod
    def of_paddlespeech(cls, config: Config) -> Self:
        if missing := [name for name in ("fs", "n_fft", "n_shift", "n_mels") if config.settings.get(name) is None]:
            raise InputError(f"{config.source} lacks the audio setting {missing[0]}")
        rate, n_fft = config.get("fs", SampleRate), config.get("n_fft", Size)
        sizes = n_fft, config.get("win_length", Size, n_fft), config.get("n_shift", Size), config.get("n_mels", Size)
        band = config.get("fmin", Hertz, 0.0), config.get("fmax", Hertz, rate / 2)
        return cls(rate, *sizes, *band, config.get("window", str, "hann"), "log10").checked(config)

    def checked(self, config: Config) -> Self:
        if self.fmin >= self.fmax:
            raise InputError(f"{config.source}: fmin ({self.fmin:g}) must be below fmax ({self.fmax:g})")
        return self

    def differences(self, other: Self) -> list[str]:
        pairs = zip(self._fields, self, other, strict=True)
        return [f"{name} {own} against {theirs}" for name, own, theirs in pairs if own != theirs]


FAST_SETTINGS = AudioSettings(**FAST_AUDIO)
