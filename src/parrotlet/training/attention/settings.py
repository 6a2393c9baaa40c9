"""The keys of the presets. docs/training-models.md explains each."""

from typing import Annotated, Any, Literal

import msgspec

from parrotlet.models.storage import Count, Depth, Positive, Rate, Size

_Weight = Annotated[float, msgspec.Meta(ge=0, le=1e3)]
_Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
_Schedule = msgspec.Meta(min_length=1)


class Settings(msgspec.Struct, forbid_unknown_fields=True):
    batch_seconds: Positive
    pieces: Size
    optimizer: Literal["adam", "muon"]
    learning_rate: Positive
    continued_rate: Annotated[float, msgspec.Meta(gt=0, le=1)]
    weight_decay: _Weight
    warm_up_steps: Size
    averaging: Rate
    guide: Literal["durations", "diagonal", "none"]
    guide_weight: _Weight
    tones: Literal["auto", "mandarin", "none"]
    speakers: Literal["auto", "several", "one"]
    d_speaker: Size
    model: dict[str, Any]
    """Arguments of the model's constructor, which checks them."""


class TransformerSettings(Settings):
    reduction_factor: Annotated[list[tuple[_Share, Depth]], _Schedule]
    drop_n_heads: Annotated[list[tuple[_Share, Count]], _Schedule]


def scheduled(schedule: list[tuple[float, int]], progress: float) -> int:
    """Each pair is a share of the run, and the value from then on."""
    ordered = sorted(schedule)
    return [ordered[0][1], *(value for start, value in ordered if start <= progress)][-1]
