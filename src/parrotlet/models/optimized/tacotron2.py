"""Tacotron 2's decoder, rearranged for speed. The model imports this file, so its classes are not named here.

In teacher forcing, the first LSTM and the attention are one loop with its gradient written out, as in `lstm`.
`Decoder.step` is the plain statement of the same mathematics, and a test holds the two together.
"""

import copy
import math
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from parrotlet.decoding.autoregressive import Step
from parrotlet.models.optimized.lstm import CellGradients, Cells, unroll


def teacher_forced(decoder: Any, memory: Any, targets: Tensor) -> Step:
    """The same as `decoder(memory, targets)`, a layer at a time instead of a step at a time.

    With the true frames as input, nothing feeds back from the second LSTM. So only the first LSTM and the attention
    need a loop of their own, and all else takes every step at once.
    """
    first, attention, width = decoder.attention_rnn, decoder.attention_layer, decoder.prenet.width
    inputs = decoder.prenet(F.pad(targets[:, :-1], (0, 0, 1, 0))).transpose(0, 1)
    ones = first.weight_hh.new_ones(*inputs.shape[:2], first.hidden_size)
    mask = ones.new_zeros(memory.keys.shape[:2])
    operands = Operands(
        gates=F.linear(inputs, first.weight_ih[:, :width], first.bias_ih + first.bias_hh),
        recurrent=torch.cat([first.weight_ih[:, width:], first.weight_hh], dim=1),
        keep=decoder.attention_dropout(ones),
        query=attention.query_layer.weight,
        location=torch.einsum("af,fck->akc", attention.location_layer.weight, attention.location_conv.weight),
        score=attention.value.weight[0],
        keys=memory.keys,
        values=memory.values,
        mask=mask if memory.padding is None else mask.masked_fill(memory.padding, -math.inf),
    )
    outputs, alignments = attend_throughout(operands)
    context, query = outputs.split([memory.values.shape[2], first.hidden_size], dim=-1)
    hidden = unroll(decoder.decoder_rnn, torch.cat([query, context], dim=-1))
    frames, stop = decoder.project(hidden, context)
    return Step(*(field.transpose(0, 1) for field in (frames, alignments, stop)))


def specialized(decoder: Any, memory: Any, *, half_weights: bool) -> tuple[Any, Any]:
    """An equivalent decoder and memory. For one text on a CPU, they have fewer weights to read at each step.

    The context is `alignment @ values`, and only linear maps read it. With the values multiplied into those maps, the
    alignment itself can stand for the context, and most texts have far fewer tokens than it has features.
    """
    batch, tokens, d_memory = memory.values.shape
    if batch > 1 or tokens >= d_memory or not memory.values.is_cpu:
        return decoder, memory
    [values] = memory.values
    weights = {id(weight): weight for weight in decoder.parameters()}  # for the copy to share
    readers = [layer.weight for layer in (decoder.linear_projection, decoder.stop_layer) if layer is not None]
    for weight in (decoder.attention_rnn.weight_ih, decoder.decoder_rnn.weight_ih, *readers):
        others, of_context = weight[:, :-d_memory], weight[:, -d_memory:]
        weights[id(weight)] = nn.Parameter(torch.cat([others, (of_context @ values.T).to(weight.dtype)], dim=1))
    if half_weights:
        for cell in (decoder.attention_rnn, decoder.decoder_rnn):
            weights |= {id(w): nn.Parameter(weights[id(w)].half()) for w in (cell.weight_ih, cell.weight_hh)}
    identity = torch.eye(tokens, dtype=values.dtype, device=values.device)
    return copy.deepcopy(decoder, weights), memory._replace(values=identity[None])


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
        alignments, cumulative = history[:, :, (kernel - 1) // 2 :][:, :, :tokens].unbind(3)
        kept, energies = Cells.empty(steps, batch, hidden, values), keys.new_empty(steps, *keys.shape)
        for t in range(steps):
            state = kept.forward_step(t, torch.addmm(given.gates[t], outputs[t], recurrent.T))
            state = torch.mul(state, given.keep[t], out=outputs[t + 1, :, d_memory:])

            energy = torch.add(keys, (state @ query.T)[:, None], out=energies[t]).flatten(0, 1)
            energy.addmm_(_windows(history[t].to(low), kernel), location.T).sigmoid_()
            alignment = ((energy @ score).view(batch, tokens) + given.mask).softmax(1)
            alignments[t + 1] = alignment
            torch.add(cumulative[t], alignment, out=cumulative[t + 1])
            outputs[t + 1, :, :d_memory] = torch.bmm(alignment[:, None], values)[:, 0]

        alignments = alignments[1:].contiguous()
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

        d_outputs, backwards = d_outputs.to(exact, copy=True).contiguous(), recurrent.T.contiguous()
        gradients, d_queries = CellGradients(Cells(*kept), low), query.new_empty(steps, batch, len(query))
        d_keys, d_location, d_score = (torch.zeros_like(x, dtype=exact) for x in (energies[0], location, score))
        d_last, d_cumulative = values.new_zeros(2, batch, tokens)
        for t in reversed(range(steps)):
            d_context, d_state = d_outputs[t].split([d_memory, hidden], 1)
            d_alignment = torch.baddbmm(
                (d_alignments[t] + d_last + d_cumulative)[:, None], d_context[:, None], values.mT
            )
            d_scores = d_alignment[:, 0].mul_(alignments[t])
            d_scores = torch.addcmul(d_scores, alignments[t], d_scores.sum(1, keepdim=True), value=-1).to(low)
            d_score += (d_scores.view(1, -1) @ energies[t].flatten(0, 1))[0]
            d_energy = torch.ops.aten.sigmoid_backward(d_scores[..., None] * score, energies[t])
            d_keys += d_energy
            d_location += d_energy.flatten(0, 1).T @ _windows(history[t].to(low), kernel)
            d_windows.copy_((mirrored @ d_energy.flatten(0, 1).T).view(d_windows.shape))
            d_last, d_sum = diagonals.sum(1)
            d_cumulative += d_sum

            d_state += torch.sum(d_energy, 1, out=d_queries[t]) @ query
            d_sums = gradients.backward_step(t, d_state * keep[t])
            if t:
                d_outputs[t - 1] += d_sums @ backwards.T

        d_recurrent = gradients.d_sums.flatten(0, 1).T @ outputs[:-1].flatten(0, 1)
        d_query = d_queries.flatten(0, 1).T @ outputs[1:, :, d_memory:].flatten(0, 1)
        d_values = alignments.permute(1, 2, 0) @ d_outputs[..., :d_memory].transpose(0, 1)
        d_location = d_location.view(-1, kernel, 2)
        return gradients.d_sums, d_recurrent, None, d_query, d_location, d_score, d_keys, d_values, None
