"""Build the graphs of `parrotlet.synthesis.fast.render`, which hold no voice's weights.

python -m recipes.voices.spectra
"""

import argparse
import math

import onnx
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from parrotlet.audio.framing import FFT_SIZES, HOP_SAMPLES, RATE
from parrotlet.convert.export import export_graph
from parrotlet.convert.quantize import InputRange, integer_product, quantized_rows
from parrotlet.files import replacing
from parrotlet.models.fast_voice.features import mel_spaced_hz
from parrotlet.models.fast_voice.vocoder import (
    CONTROLS,
    MOST_LOG_ENVELOPE,
    MOST_LOG_GAIN,
    NOISE_GAIN,
    PHASE_SCALE,
    PULSE_GAIN,
    PULSE_PHASE,
    FilterShaper,
    ToBins,
)
from parrotlet.synthesis.fast.render import (
    IMPULSES_PER_HOP,
    ROW_BINS,
    SPACING_SAMPLES,
    graph_path,
    impulse_places,
    rows_of,
)

UNIT = InputRange(-128 / 127, 1, torch.zeros(()))


class Spectra(nn.Module):
    """Each frame's two sources and their filters, at every bin. Complex numbers are pairs of columns."""

    def __init__(self, fft_samples: int) -> None:
        super().__init__()
        bins_hz = torch.arange(ROW_BINS * rows_of(fft_samples), dtype=torch.float64) * (RATE / fft_samples)
        self.to_pulse_gain, self.to_noise_gain = ToBins(PULSE_GAIN, bins_hz), ToBins(NOISE_GAIN, bins_hz)
        self.to_pulse_phase = ToBins(PULSE_PHASE, bins_hz, PHASE_SCALE)
        self.hop_turn = (mel_spaced_hz(PULSE_PHASE) * (2 * math.pi * HOP_SAMPLES / RATE / PHASE_SCALE)).float()

        places = torch.from_numpy(impulse_places())
        places = torch.cat([places, places + HOP_SAMPLES])
        offsets = places + (0.5 - HOP_SAMPLES)
        self.to_envelope = FilterShaper().to_envelope[:, places]
        self.log_window = 2 * torch.cos(math.pi * offsets / (2 * HOP_SAMPLES)).log()
        radians = 2 * math.pi / RATE * offsets
        self.to_angles = torch.stack([radians**0, radians.clamp(max=0), radians.clamp(min=0), radians * 0])
        angles = (places + (fft_samples // 2 - HOP_SAMPLES))[:, None] * bins_hz * (-2 * math.pi / RATE)
        transform = math.sqrt(SPACING_SAMPLES) * torch.stack([angles.cos(), angles.sin()], -1).flatten(1).float()
        transform, self.transform_scale = quantized_rows(transform.T)
        self.transform = transform.T.contiguous()

    def forward(
        self, controls: Tensor, timing: Tensor, waves: Tensor, pulses: Tensor, weights: Tensor, signs: Tensor
    ) -> tuple[Tensor, ...]:
        """`waves` has a row for each pulse, and the rest one for each frame.

        `timing` is the flutter's phase at the centre, the pitch before and after that, and the hop at which the frame
        starts. `pulses` are rows of `waves`, each with its weight. `signs` are those of the noise's impulses.
        """
        pulse_gain, pulse_phase, noise_gain, envelope, flutter = controls.split(CONTROLS, -1)
        row, column = (
            F.embedding(pulses, part) for part in waves.split([4 * ROW_BINS, waves.shape[1] - 4 * ROW_BINS], 1)
        )
        frames = controls.shape[0]
        column = (column * weights[..., None]).reshape(frames, -1, column.shape[2] // 2)
        voiced = column.mT @ row.reshape(frames, -1, 2 * ROW_BINS)  # (frames, rows, bins of a row)

        sway = torch.cos(timing @ self.to_angles) * flutter.norm(dim=1, keepdim=True)
        level = torch.addmm(sway, envelope, self.to_envelope).clamp(max=MOST_LOG_ENVELOPE) + self.log_window
        peak = level.amax(1, keepdim=True)  # taken out, so that each frame fills the range of its bytes
        return (
            voiced,
            self.to_pulse_gain(pulse_gain.clamp(max=MOST_LOG_GAIN)).exp(),
            self.to_pulse_phase(pulse_phase + timing[:, 3:] * self.hop_turn),
            integer_product((level - peak).exp() * signs, UNIT, self.transform, self.transform_scale),
            self.to_noise_gain(noise_gain.clamp(max=MOST_LOG_GAIN) + peak).exp(),
        )


def exported(fft_samples: int) -> onnx.ModelProto:
    frames, pulses = 11, 5
    inputs = {
        "controls": torch.zeros(frames, sum(CONTROLS)),
        "timing": torch.zeros(frames, 4),
        "waves": torch.zeros(17, 4 * ROW_BINS + 2 * rows_of(fft_samples)),
        "pulses": torch.zeros(frames, pulses, dtype=torch.long),
        "weights": torch.zeros(frames, pulses),
        "signs": torch.zeros(frames, 2 * IMPULSES_PER_HOP),
    }
    outputs = ["voiced", "pulse_gain", "pulse_phase", "unvoiced", "noise_gain"]
    free_axes = dict.fromkeys(inputs, (0,)) | dict.fromkeys(["pulses", "weights"], (0, 1))
    return export_graph(Spectra(fft_samples), inputs, outputs, free_axes)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter).parse_args()
    for size in FFT_SIZES:
        with replacing(graph_path(size)) as file:
            file.write(exported(size).SerializeToString())
