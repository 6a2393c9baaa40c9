"""The acoustic model and the vocoder together."""

import copy
from typing import Self

import torch
from torch import Tensor

from parrotlet.models.fast_voice.acoustic import Acoustic, Encoder, MelDecoder, PitchPredictor, regulate_length
from parrotlet.models.fast_voice.sharpener import Sharpener
from parrotlet.models.fast_voice.speakers import add_speakers, fold_speaker
from parrotlet.models.fast_voice.vocoder import Vocoder
from parrotlet.models.layers import round_half_up
from parrotlet.models.storage import Count, Depth, Model, Size


class FastVoice(Model):
    def __init__(
        self,
        symbols: Size = 116,
        width: Size = 256,
        hidden: Size = 640,
        pitch_width: Size = 128,
        vocoder_width: Size = 192,
        vocoder_hidden: Size = 512,
        sharpened: bool = False,
        attention_layers: Depth = 4,
        pitch_layers: Depth = 4,
        mel_layers: Depth = 6,
        vocoder_layers: Depth = 8,
        speakers: Count = 0,
    ) -> None:
        super().__init__()
        self.acoustic = Acoustic(
            Encoder(symbols, width, hidden, pitch_width, attention_layers),
            PitchPredictor(pitch_width, pitch_layers),
            MelDecoder(width, hidden, mel_layers),
        )
        self.vocoder = Vocoder(vocoder_width, vocoder_hidden, vocoder_layers)
        if speakers:
            add_speakers(self, speakers)
        self.set_sharpener(Sharpener() if sharpened else None)

    def speaker(self, blend: Tensor) -> Self:
        """The model of one speaker, who has these shares, (speakers,), of this model's."""
        model = copy.deepcopy(self)
        fold_speaker(model, blend)
        model.config["speakers"] = 0
        return model

    def set_vocoder(self, vocoder: Vocoder) -> None:
        self.vocoder = vocoder
        self.config |= {f"vocoder_{name}": size for name, size in vocoder.config.items()}

    def set_sharpener(self, sharpener: Sharpener | None) -> None:
        self.acoustic.mel.sharpener, self.config["sharpened"] = sharpener, sharpener is not None

    def forward(
        self, phones: Tensor, tones: Tensor, semitones: float = 0.0, noise: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """One sentence's ids, (tokens,), to its samples and to the steps that each token lasts."""
        encoded = self.acoustic.encoder(phones[None], tones[None])
        durations = round_half_up(encoded.log_durations.expm1()).clamp(min=1)
        steps = regulate_length(durations, torch.arange(int(durations.sum()), device=phones.device)[None])
        pitch_hz = self.acoustic.pitch(encoded.for_pitch, steps) * 2 ** (semitones / 12)
        mel = self.acoustic.mel(encoded.for_mel, steps, pitch_hz)
        return self.vocoder(mel, pitch_hz, None if noise is None else noise[None])[0], durations[0]
