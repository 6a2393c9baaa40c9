"""Spectrograms and attention as figures. They avoid pyplot, whose state is global and which may want a screen."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

SPECTROGRAM_COLOURS = "magma"


def spectrogram_figure(panels: Mapping[str, NDArray[Any]]) -> Figure:
    """Titled log-mels, each (frames, bands), one above the other on one scale of time and of colour."""
    figure = Figure(figsize=(10, 0.5 + 2 * len(panels)), layout="constrained")
    levels = np.concatenate([mel[np.isfinite(mel)] for mel in panels.values()])  # a diverging model gives NaN
    low, high = np.quantile(levels, [0.01, 1]) if len(levels) else (0, 1)
    rows = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for axes, (title, mel) in zip(rows, panels.items(), strict=True):
        axes.imshow(
            mel.T, SPECTROGRAM_COLOURS, aspect="auto", interpolation="none", origin="lower", vmin=low, vmax=high
        )
        axes.set_title(title, loc="left", parse_math=False)
        axes.set_ylabel("band")
    rows[-1].set(xlabel="frame", xlim=(-0.5, max(len(mel) for mel in panels.values()) - 0.5))
    return figure


def attention_figure(attention: NDArray[Any], title: str = "") -> Figure:
    """Weights of shape (steps, tokens). A model that has learned to align draws one rising line."""
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(axes.imshow(attention.T, aspect="auto", interpolation="none", origin="lower", vmin=0))
    axes.set_title(title, loc="left", parse_math=False)
    axes.set(xlabel="decoder step", ylabel="token")
    return figure
