"""Guiding attention, and scoring it. Weights are (batch, heads, steps, tokens), and times are in steps."""

from typing import NamedTuple

import torch
from torch import Tensor

from parrotlet.models.layers import padding_mask
from parrotlet.models.tacotron2 import guided_attention_loss

_DIAGONAL_SIGMA = 0.2


class AttentionTarget(NamedTuple):
    """Where attention belongs, by the aligner."""

    edges: Tensor
    """(batch, tokens + 1): when each token starts. The last never ends, and padding never starts."""
    step_lens: Tensor
    text_lens: Tensor

    def cross_entropy(self, attention: Tensor) -> Tensor:
        """Against each token's share of the step. Unlike a diagonal, it is a strong and exact target from the start."""
        wanted = self._overlap(attention.shape[2], 0)
        return self._over_steps(-(wanted * (attention.float() + 1e-6).log()).sum(3)).mean()

    def off_diagonal(self, attention: Tensor) -> Tensor:
        """Of the head that is nearest already, since a trained model has put its other heads to other uses."""
        lengths = self.step_lens, self.text_lens
        penalties = [guided_attention_loss(head.float(), *lengths, _DIAGONAL_SIGMA) for head in attention.unbind(1)]
        return torch.stack(penalties).min() * self.text_lens.float().mean()  # for each step, whatever the text's length

    def share_within(self, attention: Tensor, margin: float) -> Tensor:
        """For each head, the share of its attention that is on tokens heard within the margin."""
        return self._over_steps((attention * (self._overlap(attention.shape[2], margin) > 0)).sum(3))

    def places(self, steps: int, jitter: float) -> Tensor:
        """(batch, steps): the token heard in the middle of the step before each, give or take the jitter."""
        noise = jitter * (2 * torch.rand(len(self.edges), steps, device=self.edges.device) - 1)
        times = torch.arange(steps, device=noise.device) - 0.5 + noise
        return (torch.searchsorted(self.edges, times, right=True) - 1).clamp(min=0)

    def _overlap(self, steps: int, margin: float) -> Tensor:
        start, edges = torch.arange(steps, device=self.edges.device)[:, None], self.edges[:, None, None]
        return (edges[..., 1:].minimum(start + 1 + margin) - edges[..., :-1].maximum(start - margin)).clamp(min=0)

    def _over_steps(self, values: Tensor) -> Tensor:
        padding = padding_mask(self.step_lens, values.shape[2])
        return values.masked_fill(padding[:, None], 0).sum((0, 2)) / self.step_lens.sum()
