"""An LSTM cell that decodes a single sentence on all of a CPU's cores."""

import math

import torch
from torch import Tensor, nn


class LSTMCell(nn.LSTMCell):
    """With dropout on the hidden state, which is carried on as dropped."""

    def __init__(self, input_size: int, hidden_size: int, dropout: float) -> None:
        super().__init__(input_size, hidden_size)
        self.dropout = dropout

    def forward(self, input: Tensor, hx: tuple[Tensor, Tensor] | None = None) -> tuple[Tensor, Tensor]:
        if hx is None or self.training or len(input) > 1 or not input.is_cpu or torch.compiler.is_compiling():
            hidden, cell = super().forward(input, hx)
            return nn.functional.dropout(hidden, self.dropout, self.training), cell
        gates = _affine(self.weight_ih, input, self.bias_ih) + _affine(self.weight_hh, hx[0], self.bias_hh)
        admit, keep, _, emit = gates.sigmoid().chunk(4, dim=1)
        cell = torch.addcmul(keep * hx[1], admit, gates.chunk(4, dim=1)[2].tanh())
        return emit * cell.tanh(), cell


def _affine(weight: Tensor, x: Tensor, bias: Tensor) -> Tensor:
    """`linear` for one row.

    Its time is that of reading the weights, and the BLAS may leave a product of a matrix and a vector to one core.
    A batch of products, a block of rows each, is shared among all.
    """
    blocks = math.gcd(len(weight), 16)
    product = torch.baddbmm(bias.view(blocks, -1, 1), weight.unflatten(0, (blocks, -1)), x.mT.expand(blocks, -1, 1))
    return product.view(1, -1)
