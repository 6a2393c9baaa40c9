"""PyTorch's layers, made faster for a decoder that makes one step of one sentence on a CPU.

Such a step multiplies large matrices by a row or two, so its time is that of reading the weights, and the BLAS may
leave all of that to one core. Posed as a batch of products, a block of the matrix each, it is shared among them all.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_MAX_ROWS = 8
_MIN_WEIGHTS = 1 << 18  # below this, waking the other cores costs more than it saves


def has_few_rows(x: Tensor) -> bool:
    if torch.compiler.is_compiling() or torch.is_grad_enabled():
        return False
    return x.is_cpu and x.numel() <= _MAX_ROWS * x.shape[-1]


def linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """The weight may be in float16 under an input in float32, to halve the reading."""
    if weight.dtype == torch.float16 and x.dtype == torch.float32 and x.is_cpu:
        product = F.linear(x.half(), weight).float()  # PyTorch's own kernel: on all cores, and summing in float32
    elif weight.numel() >= _MIN_WEIGHTS and has_few_rows(x):
        d_output, d_input = weight.shape
        blocks = math.gcd(d_output, 16)
        product = torch.bmm(weight.view(blocks, -1, d_input), x.reshape(-1, d_input).T.expand(blocks, -1, -1))
        product = product.view(d_output, -1).T.reshape(*x.shape[:-1], d_output)
    else:
        return F.linear(x, weight, bias)
    return product if bias is None else product + bias


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


class LSTMCell(nn.LSTMCell):
    def forward(self, input: Tensor, hx: tuple[Tensor, Tensor] | None = None) -> tuple[Tensor, Tensor]:
        if hx is None or not has_few_rows(input):
            return super().forward(input, hx)
        gates = linear(input, self.weight_ih, self.bias_ih) + linear(hx[0], self.weight_hh, self.bias_hh)
        input_gate, forget_gate, _, output_gate = gates.sigmoid().chunk(4, dim=1)
        cell = torch.addcmul(forget_gate * hx[1], input_gate, gates.chunk(4, dim=1)[2].tanh())
        return output_gate * cell.tanh(), cell


def conv(layer: nn.Conv1d, x: Tensor) -> Tensor:
    """What `layer` makes of `x`, (batch, time, channels), in that layout."""
    if layer.padding == (0,) and has_few_rows(x):
        return linear(x.unfold(1, layer.kernel_size[0], 1).flatten(2), layer.weight.flatten(1), layer.bias)
    return nn.Conv1d.forward(layer, x.mT).mT
