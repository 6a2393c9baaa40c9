from pathlib import Path

import numpy as np
import pytest

from parrotlet.audio.framing import HOP_SAMPLES, MEL_BANDS
from parrotlet.synthesis.engine import open_vocoder
from parrotlet.synthesis.families import ENGINES, FAMILIES, resolve
from parrotlet.voices.catalogue import find_voice


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_names_code_that_exists(name):
    family = FAMILIES[name]
    assert resolve(family.model).__name__ == name
    assert all(callable(resolve(cell)) for cell in (family.export, family.runner, family.gpu_runner) if cell)


def test_families_of_one_kind_are_opened_alike():
    ways = {(each.kind, each.role, each.runner, each.shares_weights) for each in FAMILIES.values()}
    assert len(ways) == len({each.kind for each in FAMILIES.values()})


@pytest.mark.parametrize("kind", ENGINES.values())
def test_an_engine_names_code_that_exists(kind):
    assert all(callable(resolve(cell)) for cell in (kind.open, kind.open_vocoder, kind.open_on_gpu))


@pytest.mark.parametrize("voice", ["wren", Path(__file__).parents[1] / "data/imported/format1.voice"])
def test_every_vocoder_gives_a_hop_for_each_frame_with_or_without_low_latency(voice):
    file = find_voice(voice)
    settings = file.manifest.settings
    mel = np.full((60, settings.get("audio", {}).get("n_mels", MEL_BANDS)), -1, np.float32)
    vocoder, pitch_hz = open_vocoder(file, 1), np.full(60, 180, np.float32)
    whole, early = (np.concatenate(list(vocoder(mel, 3, pitch_hz, low_latency=each))) for each in (False, True))
    assert len(whole) == 60 * settings.get("hop_samples", HOP_SAMPLES)
    assert np.array_equal(whole, early)
