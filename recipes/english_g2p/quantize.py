"""Stores weights in a byte each, as `parrotlet.text.network.read_weights` reads them."""

import numpy as np
import torch


def quantized(tensors: dict[str, torch.Tensor]) -> dict[str, np.ndarray]:
    """Each matrix as int8 with a scale for each row, and each vector as it is."""
    arrays = {}
    for name, tensor in tensors.items():
        weights = tensor.numpy()
        if weights.ndim == 2:
            scales = np.abs(weights).max(axis=1, keepdims=True).clip(1e-9) / 127
            arrays[f"{name}.scales"] = scales
            weights = np.round(weights / scales).astype(np.int8)
        arrays[name] = weights
    return arrays
