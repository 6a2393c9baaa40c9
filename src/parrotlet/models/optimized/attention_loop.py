"""Tacotron 2's first LSTM and its attention over all the steps of teacher forcing, with the gradient written out.

As in `lstm_loop`, each weight's gradient is one product over all the steps. `Decoder.step` is the plain statement of
the same mathematics, and a test holds the two together.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from parrotlet.models.optimized.lstm_loop import CellGradients, Cells
from parrotlet.models.optimized.repeating import Now, repeat


class Operands(NamedTuple):
    gates: Tensor
    """(steps, batch, 4 * hidden): the biases, and what the prenet adds. Large products are made in its type."""
    recurrent: Tensor
    """(4 * hidden, d_memory + hidden): reads the last context and hidden state."""
    keep: Tensor
    """(steps, batch, hidden): the dropout's factors."""
    query: Tensor
    """(d_attention, hidden)"""
    location: Tensor
    """(d_attention, kernel_size, 2): the location's convolution and linear layer, multiplied out."""
    score: Tensor
    """(d_attention,)"""
    keys: Tensor
    values: Tensor
    mask: Tensor
    """(batch, tokens): minus infinity at padding, else zero."""


def attend_throughout(given: Operands) -> tuple[Tensor, Tensor]:
    """Each step's context and hidden state side by side, and its alignment. Both begin with (steps, batch)."""
    # tanh(x) is 2 sigmoid(2x) - 1, and a softmax ignores the 1. On some CPUs the sigmoid is ten times faster.
    doubled = {name: 2 * getattr(given, name) for name in ("query", "location", "score", "keys")}
    with torch.autocast(given.gates.device.type, enabled=False):
        return _Loop.apply(*given._replace(**doubled))


def _windows(history: Tensor, kernel_size: int) -> Tensor:
    """(batch, tokens + kernel_size - 1, 2) to (batch * tokens, kernel_size * 2)."""
    return history.flatten(1).unfold(1, 2 * kernel_size, 2).flatten(0, 1)


class _Loop(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *operands: Tensor) -> tuple[Tensor, Tensor]:
        given = Operands(*operands)
        low, exact = given.gates.dtype, given.recurrent.dtype
        recurrent, query, score, keys = (x.to(low) for x in (given.recurrent, given.query, given.score, given.keys))
        location, values = given.location.flatten(1).to(low), given.values.to(exact)
        (steps, batch, hidden), (_, tokens, d_memory), kernel = given.keep.shape, values.shape, given.location.shape[1]

        # Those with a row to spare begin with the state before the first step.
        outputs = keys.new_zeros(steps + 1, batch, d_memory + hidden)
        history = values.new_zeros(steps + 1, batch, tokens + kernel - 1, 2)
        aligned = history[1:, :, (kernel - 1) // 2 :][:, :, :tokens]
        kept, energies = Cells.empty(steps, batch, hidden, values), keys.new_empty(steps, *keys.shape)
        cumulative = values.new_zeros(batch, tokens)

        def step(now: Now) -> None:
            state = kept.forward_step(now, torch.addmm(given.gates[now][0], outputs[now][0], recurrent.T))
            state = state.mul_(given.keep[now][0]).to(low)
            energy = keys + (state @ query.T)[:, None]
            energy.flatten(0, 1).addmm_(_windows(history[now][0].to(low), kernel), location.T).sigmoid_()
            alignment = (energy @ score + given.mask).softmax(1).to(exact)
            context = torch.bmm(alignment[:, None], values)[:, 0].to(low)
            energies[now], outputs[1:][now] = energy, torch.cat([context, state], 1)
            aligned[now] = torch.stack([alignment, cumulative.add_(alignment)], 2)

        repeat(step, range(steps), values.device)
        alignments = aligned[..., 0].contiguous()
        weights = recurrent, query, location, score
        ctx.save_for_backward(*weights, given.keep, values, outputs, history, energies, alignments, *kept)
        return outputs[1:], alignments

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, d_outputs: Tensor, d_alignments: Tensor) -> tuple[Tensor | None, ...]:
        recurrent, query, location, score, *saved = ctx.saved_tensors
        keep, values, outputs, history, energies, alignments, *kept = saved
        low, exact = recurrent.dtype, values.dtype
        (steps, batch, hidden), (_, tokens, d_memory), kernel = keep.shape, values.shape, location.shape[1] // 2

        # A window's gradient goes back to the tokens that it covered: a sum along the diagonals of this.
        spread = values.new_zeros(2, kernel, batch, tokens + kernel - 1)
        diagonals = spread.as_strided(
            (2, kernel, batch, tokens), (spread.stride(0), spread.stride(1) + 1, *spread.stride()[2:])
        )
        d_windows = spread[..., kernel // 2 :][..., :tokens]
        mirrored = location.view(-1, kernel, 2).flip(1).permute(2, 1, 0).flatten(0, 1)

        backwards, gradients = recurrent.T.contiguous(), CellGradients(Cells(*kept), low)
        d_queries, d_contexts = query.new_empty(steps, batch, len(query)), values.new_empty(steps, batch, d_memory)
        d_keys, d_location, d_score = (torch.zeros_like(x, dtype=exact) for x in (energies[0], location, score))
        # What later steps hand back: to this one's outputs, to its alignment, and to every earlier alignment.
        d_later, (d_last, d_cumulative) = torch.zeros_like(outputs[0]), values.new_zeros(2, batch, tokens)

        def step(now: Now) -> None:
            d_context, d_state = (d_outputs[now][0].to(exact) + d_later).split([d_memory, hidden], 1)
            alignment, energy = alignments[now][0], energies[now][0]
            d_alignment = (d_alignments[now][0] + d_last + d_cumulative)[:, None]
            d_scores = d_alignment.baddbmm_(d_context[:, None], values.mT)[:, 0].mul_(alignment)
            d_scores = torch.addcmul(d_scores, alignment, d_scores.sum(1, keepdim=True), value=-1).to(low)
            d_score.add_((d_scores.view(1, -1) @ energy.flatten(0, 1))[0])
            d_energy = torch.ops.aten.sigmoid_backward(d_scores[..., None] * score, energy)
            d_keys.add_(d_energy)
            d_location.add_(d_energy.flatten(0, 1).T @ _windows(history[now][0].to(low), kernel))
            d_windows.copy_((mirrored @ d_energy.flatten(0, 1).T).view(d_windows.shape))
            d_history = diagonals.sum(1)
            d_last.copy_(d_history[0])
            d_cumulative.add_(d_history[1])

            d_query = d_energy.sum(1)
            d_queries[now], d_contexts[now] = d_query, d_context
            d_sums = gradients.backward_step(now, d_state.add_(d_query @ query).mul_(keep[now][0]))
            torch.mm(d_sums, backwards.T, out=d_later)

        repeat(step, range(steps)[::-1], values.device)
        d_recurrent = gradients.d_sums.flatten(0, 1).T @ outputs[:-1].flatten(0, 1)
        d_query = d_queries.flatten(0, 1).T @ outputs[1:, :, d_memory:].flatten(0, 1)
        d_values = alignments.permute(1, 2, 0) @ d_contexts.transpose(0, 1)
        d_location = d_location.view(-1, kernel, 2)
        return gradients.d_sums, d_recurrent, None, d_query, d_location, d_score, d_keys, d_values, None
