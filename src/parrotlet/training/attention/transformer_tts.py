"""Training TransformerTTS."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar

import msgspec
import torch
from torch import Tensor, nn

from parrotlet.errors import InputError
from parrotlet.models.layers import padding_mask
from parrotlet.models.storage import Count, Depth
from parrotlet.models.transformer_tts import (
    END_VALUE,
    GO_ON,
    PADDING,
    START_VALUE,
    STOP,
    TransformerTTS,
    TransformerTTSLoss,
)
from parrotlet.training.attention.recipe import AttentionRecipe
from parrotlet.training.attention.stage import AttentionStage, Batch, Generated, Settings

# The stop class is read off the frame, so the end needs frames like no others. Parakeet's are loud. Among normalised
# frames these are quieter than any silence, and a frame that is part of the way there cannot be heard.
_NORMALISED_END = -4.0
_JITTER_STEPS = 0.25  # running free, the model knows its place only roughly

_Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
_Schedule = msgspec.Meta(min_length=1)


class TransformerSettings(Settings):
    reduction_factor: Annotated[list[tuple[_Share, Depth]], _Schedule]
    drop_n_heads: Annotated[list[tuple[_Share, Count]], _Schedule]


def scheduled(schedule: list[tuple[float, int]], progress: float) -> int:
    """Each pair is a share of the run, and the value from then on."""
    ordered = sorted(schedule)
    return [ordered[0][1], *(value for start, value in ordered if start <= progress)][-1]


class TransformerStage(AttentionStage):
    architecture, settings_kind = TransformerTTS, TransformerSettings
    vocabulary_argument, channels_argument, symbols_module = "frontend", "d_mel", "encoder_prenet"
    fixed_arguments: ClassVar = {"decoder_prenet_dropout": 0.0}  # which has no effect
    outer_weights = ("encoder_prenet", "tone_embed", "final_proj", "stop_conditioner")
    model: TransformerTTS

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._most_frames = self.model.r  # a continued model never goes back to a coarser step
        if not self.start.base:  # the model scales this layer up, which would drown the positions
            self.model.prenet_projection.weight.detach().div_(self.model.d_decoder**0.5)

    @classmethod
    def check(cls, model: TransformerTTS, settings: TransformerSettings) -> None:
        if model.attention_reach and (settings.guide != "durations" or not settings.guide_weight):
            raise InputError('a model with an attention_reach needs guide = "durations": set model.attention_reach = 0')
        if max(heads for _, heads in settings.drop_n_heads) >= model.n_heads:
            raise InputError(f"drop_n_heads must stay below the model's n_heads, which is {model.n_heads}")
        if max(r for _, r in settings.reduction_factor) > (most := settings.model["max_reduction_factor"]):
            raise InputError(f"reduction_factor must not pass model.max_reduction_factor, which is {most}")

    def muon_groups(self, matrices: Mapping[str, Tensor], rate: float) -> Iterable[dict[str, Any]]:
        others = dict(matrices)
        scaled_up = {"params": [others.pop("model.prenet_projection.weight")], "lr": rate / self.model.d_decoder**0.5}
        return [scaled_up, {"params": list(others.values())}]

    def frames_per_step(self, progress: float) -> int:
        frames = min(scheduled(self.settings.reduction_factor, progress), self._most_frames)
        self.model.set_constants(frames, scheduled(self.settings.drop_n_heads, progress))
        return frames

    def teacher_forced(self, batch: Batch) -> tuple[dict[str, Tensor], Tensor]:
        r, length = self.model.r, batch.frames.shape[1]
        over, lengths = padding_mask(batch.frame_lens, length), batch.target.step_lens * r
        targets = batch.frames.masked_fill(over[..., None], _NORMALISED_END if self.statistics else END_VALUE)
        classes = torch.where(over, STOP, GO_ON).masked_fill(padding_mask(lengths, length), PADDING)
        inputs = nn.functional.pad(targets[:, r - 1 : -1 : r], (0, 0, 1, 0), value=START_VALUE)
        places = batch.target.places(inputs.shape[1], _JITTER_STEPS * self.training)
        made = self.model(
            batch.ids, inputs, batch.tones, output_lens=lengths, global_condition=batch.speakers, places=places
        )
        # With a whole step of end frames, the stop needs no more weight.
        losses = TransformerTTSLoss(1)(
            made["mel_output"], made["mel_intermediate"], targets, made["stop_logits"], classes
        )
        return losses, self._guided(made["cross_attention_weights"])

    def free_running(self, batch: Batch, max_frames: int) -> Generated:
        made = self.model.infer(batch.ids, max_frames, False, batch.tones, global_condition=batch.speakers)
        lengths = (made["output_lens"] - self.model.r).clamp(min=1)  # without the end frames
        return Generated(
            made["mel_output"], lengths, self._guided(made["cross_attention_weights"]), made["reached_limit"]
        )

    def _guided(self, layers: list[Tensor]) -> Tensor:
        return torch.cat([heads[:, :1] for heads in layers] if self.guide == "durations" else layers, dim=1)


class TransformerRecipe(AttentionRecipe):
    stage_kind = TransformerStage
