import io

import numpy as np

from parrotlet.evaluation.pictures import attention_figure, spectrogram_figure


def test_panels_share_their_scales_whatever_the_titles_and_values():
    figure = spectrogram_figure({"costs $4 or $^": np.full((30, 8), np.nan), "true": np.arange(400.0).reshape(50, 8)})
    figure.savefig(io.BytesIO(), dpi=20)
    assert [axes.images[0].get_array().shape for axes in figure.axes] == [(8, 30), (8, 50)]
    assert len({(axes.get_xlim(), axes.images[0].get_clim()) for axes in figure.axes}) == 1


def test_attention_runs_along_the_steps():
    assert attention_figure(np.ones((40, 9))).axes[0].images[0].get_array().shape == (9, 40)
