"""Training Tacotron2."""

import torch
from torch import Tensor
from torch.nn import functional as F

from parrotlet.models.layers import masked_mean, padding_mask
from parrotlet.models.tacotron2 import Tacotron2, Tacotron2Loss
from parrotlet.training.attention.recipe import AttentionRecipe
from parrotlet.training.attention.stage import AttentionStage, Batch, Generated


class Tacotron2Stage(AttentionStage):
    architecture = Tacotron2
    vocabulary_argument, channels_argument, symbols_module = "vocab_size", "d_mels", "embedding"
    outer_weights = ("embedding", "decoder.linear_projection", "decoder.stop_layer", "decoder.attention_layer.value")
    model: Tacotron2

    def frames_per_step(self, progress: float) -> int:
        return self.model.reduction_factor

    def teacher_forced(self, batch: Batch) -> tuple[dict[str, Tensor], Tensor]:
        _, step_lens, text_lens = batch.target
        lengths = step_lens * self.model.reduction_factor
        made = self.model(batch.ids, text_lens, batch.frames, lengths, batch.tones, batch.speakers)
        mels = made["mel_output"], made["mel_outputs_postnet"], batch.frames
        losses = Tacotron2Loss(use_stop_token_loss=False)(*mels, slens=lengths)
        if self.model.use_stop_token:
            # The step after the end says "stop" too, so that a decoder that misses the end does not run on for ever.
            logits = made["stop_logits"].float()
            over = torch.arange(logits.shape[1], device=logits.device) >= step_lens[:, None] - 2
            entropies = F.binary_cross_entropy_with_logits(logits, over.float(), reduction="none")
            stop_loss = masked_mean(entropies[..., None], padding_mask(step_lens, logits.shape[1]))
            losses |= {"loss": losses["loss"] + stop_loss, "stop_loss": stop_loss}
        return losses, made["alignments"][:, None]

    def free_running(self, batch: Batch, max_frames: int) -> Generated:
        steps, text_lens = max_frames // self.model.reduction_factor + 1, batch.target.text_lens
        made = self.model.infer(batch.ids, steps, batch.tones, batch.speakers, text_lens=text_lens, wait_for_peak=False)
        return Generated(
            made["mel_outputs_postnet"], made["output_lens"], made["alignments"][:, None], made["reached_limit"]
        )


class Tacotron2Recipe(AttentionRecipe):
    stage_kind = Tacotron2Stage
