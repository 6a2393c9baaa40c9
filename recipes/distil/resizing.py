"""Starting a fast voice of other sizes from a trained one."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import nn

from parrotlet.models.fast_voice import FastVoice
from parrotlet.models.fast_voice.blocks import FeedForward, Stack


@torch.no_grad()
def resized(parent: FastVoice, sizes: Mapping[str, int], symbols: Sequence[str]) -> FastVoice:
    """With fewer layers or hidden units, or with more symbols or speakers. The parent is spoiled."""
    model = FastVoice(**parent.config | sizes)
    for name, module in model.named_modules():
        if isinstance(module, Stack):
            _drop_layers(parent.get_submodule(name), len(module.layers), paired=".encoder." in name)
        elif isinstance(module, FeedForward):
            _drop_units(parent.get_submodule(name), module.up.out_features)
    known = parent.acoustic.encoder.phones.weight
    # A new symbol begins as its first letter, or else near the middle of them all.
    rows = [
        known[symbols.index(symbol[0])]
        if symbol[0] in symbols[: len(known)]
        else known.mean(0) + 0.3 * known.std() * torch.randn_like(known[0])
        for symbol in symbols[len(known) :]
    ]
    weights = (
        model.state_dict() | parent.state_dict() | {"acoustic.encoder.phones.weight": torch.stack([*known, *rows])}
    )
    model.load_state_dict(weights)
    return model


def _drop_layers(stack: Stack, count: int, *, paired: bool) -> None:
    """Those that stay are evenly spread. Between an encoder's outer layers, they come in pairs."""
    layers = list(stack.layers)
    if paired:
        pairs = np.linspace(0, len(layers) // 2 - 1, count // 2 - 1, endpoint=False).astype(int)
        kept = [0, *(1 + 2 * pair + offset for pair in pairs for offset in (0, 1)), len(layers) - 1]
    else:
        kept = np.linspace(0, len(layers) - 1, count).round().astype(int).tolist()
    stack.layers = nn.ModuleList(layers[index] for index in kept)


def _drop_units(layer: FeedForward, count: int) -> None:
    """Those with the largest weights stay, in their order."""
    kept = (layer.up.weight.norm(dim=1) * layer.down.weight.norm(dim=0)).topk(count).indices.sort().values
    layer.up.weight, layer.up.bias = nn.Parameter(layer.up.weight[kept]), nn.Parameter(layer.up.bias[kept])
    layer.down.weight = nn.Parameter(layer.down.weight[:, kept])
