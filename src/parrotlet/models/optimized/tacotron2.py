"""Tacotron 2's decoder, rearranged for speed. The model imports this file, so its classes are not named here."""

import copy
import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from parrotlet.decoding.autoregressive import Step
from parrotlet.models.optimized.attention_loop import Operands, attend_throughout
from parrotlet.models.optimized.lstm import unroll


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
