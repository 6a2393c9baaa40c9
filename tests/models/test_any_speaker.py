import json

import numpy as np

from parrotlet.convert.two_stage.components import any_speaker_component, digest_of
from parrotlet.models.fast_voice.any_speaker import VOCODER_PATH, any_speaker_vocoder
from recipes.voices.bundle import pack


def test_packing_again_loses_nothing_more(tmp_path):
    pack(any_speaker_vocoder(), tmp_path / "again.npz")
    with np.load(VOCODER_PATH) as first, np.load(tmp_path / "again.npz") as again:
        assert json.loads(first["config"].item()).items() <= json.loads(again["config"].item()).items()
        for name in set(first) - {"config"}:
            np.testing.assert_allclose(again[name], first[name], rtol=1e-6)


def test_the_vocoder_has_the_name_that_released_checkpoints_hold():
    assert digest_of(any_speaker_component()) == "a source-filter vocoder (bed5ee2ec4b3)"
