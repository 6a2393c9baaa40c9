"""What a WaveFlow's preset holds."""

import math
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from parrotlet.convert.pairing.audio_settings import AudioSettings
from parrotlet.models.storage import Depth, Positive, Size


class Architecture(msgspec.Struct):
    n_flows: Annotated[int, Meta(ge=2, le=128)]  # a lone flow would leave its first row as noise
    n_layers: Depth
    n_group: Size
    channels: Size
    kernel_size: Depth | list[Depth]
    sigma: Positive


class Audio(msgspec.Struct):
    sample_rate: Annotated[int, Meta(ge=4000, le=192_000)]
    n_fft: Size
    win_length: Size
    hop_length: Size
    n_mels: Annotated[int, Meta(ge=1, le=512)]
    fmin: Annotated[float, Meta(ge=0)]
    fmax: float
    logarithm: Literal["ln", "log10", "fast"]

    def checked(self) -> AudioSettings:
        """Raises ValueError for settings that contradict each other."""
        audio = AudioSettings(**msgspec.structs.asdict(self))
        if not self.hop_length <= self.win_length <= self.n_fft:
            raise ValueError("audio.win_length must be from hop_length to n_fft")
        if not self.fmin < self.fmax <= self.sample_rate / 2:
            raise ValueError("audio.fmax must be above fmin, and at most half of sample_rate")
        if self.logarithm == "fast" and (differences := audio.differences(AudioSettings.of_fast_voice())):
            raise ValueError(f'the mel "fast" is fixed ({", ".join(differences)}): also set audio.logarithm = "ln"')
        return audio


class AdversarialSettings(msgspec.Struct):
    share: Annotated[float, Meta(ge=0, le=1)]
    learning_rate: Positive
    batch_seconds: Annotated[float, Meta(gt=0, le=3600)]
    crop_seconds: Annotated[float, Meta(ge=0.1, le=10)]


class Settings(msgspec.Struct):
    optimizer: Literal["muon", "adam"]
    learning_rate: Positive
    continued_rate: Positive
    batch_seconds: Annotated[float, Meta(gt=0, le=3600)]
    pieces: Size
    crop_seconds: Annotated[float, Meta(gt=0, le=10)]
    dither_db: Annotated[float, Meta(ge=-120, le=-20)]
    learn_upsampler: bool
    model: Architecture
    audio: Audio
    adversarial: AdversarialSettings

    def for_adversarial(self) -> "Settings":
        names = "learning_rate", "batch_seconds", "crop_seconds"
        return msgspec.structs.replace(self, **{name: getattr(self.adversarial, name) for name in names})

    def crop_frames(self, audio: AudioSettings) -> int:
        """No fewer than a flow sees, up to a second: its widest layers would meet nothing but padding."""
        seen = min(self.model.n_group << (self.model.n_layers + 1), audio.sample_rate)
        return max(round(self.crop_seconds * audio.sample_rate / audio.hop_length), math.ceil(seen / audio.hop_length))


def upsample_factors(hop_samples: int) -> list[int]:
    """Two that are near each other, and even if they can be: an odd one puts its frames half a sample off."""
    pairs = [[low, hop_samples // low] for low in range(1, math.isqrt(hop_samples) + 1) if hop_samples % low == 0]
    return max(pairs, key=lambda pair: (pair[0] % 2 == pair[1] % 2 == 0, pair[0]))
