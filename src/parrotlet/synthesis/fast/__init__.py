"""The engine of the bundled voices, on NumPy and ONNX Runtime. Other packages import only these names."""

from parrotlet.synthesis.fast.acoustic import FastAcousticModel
from parrotlet.synthesis.fast.engine import FastEngine, graphs_of, open_engine, settings_of
from parrotlet.synthesis.fast.loudness import TARGET_DB, frame_power
from parrotlet.synthesis.fast.render import fixed_noise, noise_runs
from parrotlet.synthesis.fast.retiming import between
from parrotlet.synthesis.fast.settings import Settings
from parrotlet.synthesis.fast.vocoder import SourceFilter, SourceFilterVocoder

__all__ = [
    "TARGET_DB",
    "FastAcousticModel",
    "FastEngine",
    "Settings",
    "SourceFilter",
    "SourceFilterVocoder",
    "between",
    "fixed_noise",
    "frame_power",
    "graphs_of",
    "noise_runs",
    "open_engine",
    "settings_of",
]
