"""The settings of adapting a fast voice. The presets say what each is for."""

from typing import Annotated

import msgspec

from parrotlet.models.storage import Depth, Positive

Seconds = Annotated[float, msgspec.Meta(ge=1, le=10_000)]


class StageSettings(msgspec.Struct):
    batch_seconds: Seconds
    pieces: Depth
    learning_rate: Positive
    share: Positive
    most_epochs: Positive


class VocoderSettings(StageSettings):
    critic: bool


class AdaptationSettings(msgspec.Struct):
    half_trust_minutes: Annotated[float, msgspec.Meta(ge=0, le=1e6)]
    acoustic: StageSettings
    vocoder: VocoderSettings
