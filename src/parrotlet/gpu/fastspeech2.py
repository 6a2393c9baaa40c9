"""FastSpeech2's networks, in batches."""

from typing import Any

from torch import nn

from parrotlet.gpu.batches import Arrays, Batched, InRows, Rows
from parrotlet.gpu.device import Device
from parrotlet.models.fastspeech2 import FastSpeech2
from parrotlet.models.features import ZScore
from parrotlet.synthesis.two_stage import ParallelRunner

_MOST_TOKENS, _MOST_FRAMES = 1 << 13, 1 << 14


def fastspeech2_runner(
    device: Device, model: FastSpeech2, statistics: ZScore, settings: dict[str, Any]
) -> ParallelRunner:
    device.place(nn.ModuleList([model, statistics]))

    def encode(layout: Rows, ids: Arrays, speakers: Arrays) -> list[Arrays]:
        speaker = layout.each(speakers) if speakers[0].size else None
        hidden = model.encode(layout.padded_ids(ids, model.embedding), layout.padding, speaker, None)
        return [layout.fetched(each) for each in model.plan(hidden, layout.padding)[:2]]

    def decode(layout: Rows, frames: Arrays) -> list[Arrays]:
        return [layout.fetched(statistics.inverse(model.decode(layout.padded(frames), layout.padding)[1]))]

    encoder = Batched(device, encode, InRows(_MOST_TOKENS), inputs=("ids", "speaker"), outputs=("hidden", "frames"))
    return ParallelRunner({"encoder": encoder, "decoder": Batched(device, decode, InRows(_MOST_FRAMES))}.__getitem__)
