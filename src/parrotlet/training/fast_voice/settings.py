"""The settings of adapting a fast voice. The presets say what each is for."""

from typing import Annotated

import msgspec

from parrotlet.models.storage import Depth, Positive

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Seconds = Annotated[float, msgspec.Meta(ge=1, le=10_000)]


class VocoderSettings(msgspec.Struct):
    batch_seconds: Seconds
    learning_rate: Positive


class AdaptationSettings(msgspec.Struct):
    batch_seconds: Seconds
    pieces: Depth
    learning_rate: Positive
    encoder_share: Share
    dropout: Share
    vocoder: VocoderSettings
    critic: VocoderSettings
