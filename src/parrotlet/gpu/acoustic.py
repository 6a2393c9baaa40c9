"""The acoustic models of two-stage voices, in batches.

For Tacotron2 and TransformerTTS the device makes several steps at a time, as one replay that updates the decoder's
state in place. The loop and the stop rules then go through those steps on the host. All is in float32, since each step
feeds on the last one's errors.
"""

import abc
import copy
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from parrotlet.decoding.autoregressive import Step, decode
from parrotlet.gpu.batches import Arrays, Batched, Layout, rounded_up
from parrotlet.gpu.device import Device
from parrotlet.gpu.replay import overwrite
from parrotlet.models.fastspeech2 import FastSpeech2
from parrotlet.models.features import ZScore
from parrotlet.models.optimized.kv_cache import preallocate
from parrotlet.models.tacotron2 import Tacotron2
from parrotlet.models.transformer_tts import TransformerTTS
from parrotlet.synthesis.two_stage import AttentionRunner, Decoding, ParallelRunner

_STEPS_AT_ONCE = 16  # more would spare waits for the host, but waste steps at the end and take longer to record
_MOST_TOKENS, _MOST_STEPS, _MOST_FRAMES = 1 << 13, 1 << 15, 1 << 14


class _Decoder(AttentionRunner):
    def __init__(self, device: Device, model: nn.Module, statistics: ZScore | None, settings: dict[str, Any]) -> None:
        super().__init__(settings["reduction_factor"], settings["prenet_width"], settings["stop"])
        device.place(nn.ModuleList(filter(None, [model, statistics])))
        self._device, self._statistics = device, statistics
        self._decoder = Batched(device, self._decode, most=_MOST_TOKENS, bits=1)  # a step's time is mostly latency
        self._finisher = Batched(device, self._finish, most=_MOST_STEPS)

    @abc.abstractmethod
    def _start(self, layout: Layout, ids: Arrays, tones: Arrays, speaker: Tensor | None, steps: int) -> tuple[Any, Any]:
        """The memory, and a first state whose shapes hold for so many steps."""

    @abc.abstractmethod
    def _step(self, memory: Any, state: Any, noise: Tensor) -> tuple[Step, Any]:
        """`noise` is (2, batch, 1, width)."""

    def _refined(self, frames: Tensor, padding: Tensor) -> Tensor:
        return frames

    def decode(self, text: Mapping[str, Any], max_steps: int, random: np.random.Generator) -> Decoding:
        # The batch draws until its last sentence ends, and what the vocoder draws next must not depend on that.
        own = copy.deepcopy(random)
        runs, reached_limit = self._decoder(text["ids"], text["tones"], text["speaker"], max_steps, own)
        made = self.finished(runs, self._finisher, reached_limit)
        draws = len(made.steps.frames) * self.prenet_width  # each gives two of the noise's numbers
        cast(np.random.PCG64, random.bit_generator).advance(draws)
        return made

    def _decode(
        self,
        layout: Layout,
        ids: Arrays,
        tones: Arrays,
        speakers: Arrays,
        max_steps: Sequence[int],
        randoms: Sequence[np.random.Generator],
    ) -> tuple[list[list[Step]], list[bool]]:
        """Each sentence's steps, in runs that have time first, and whether it reached its limit."""
        room = rounded_up(max(*max_steps, _STEPS_AT_ONCE) + 1, bits=1)
        start = self._start(layout, ids, tones, layout.each(speakers) if speakers[0].size else None, room)
        replay = self._device.replays.of(self._advance, *start, self._draw(layout, randoms))
        runs: list[Step] = []

        def steps() -> Iterator[Step]:
            while True:
                made = replay()
                overwrite(replay.arguments[-1], self._draw(layout, randoms))  # drawn while the device works
                runs.append(Step(*(field[:, : len(ids)] for field in self._device.download(*made))))
                yield from itertools.starmap(Step, zip(*runs[-1], strict=True))

        # A sentence that is still running one step past its own limit has reached it.
        stops, limits, taken = self.stop_rule(np.array(layout.lengths) - 1), np.array(max_steps), itertools.count(1)
        _, lengths, _ = decode(
            lambda made: (next(made), made), steps(), lambda step: stops(step) | (next(taken) > limits), range(room)
        )

        def own(row: int) -> list[Step]:
            counts = range(min(lengths[row], limits[row]), 0, -_STEPS_AT_ONCE)
            return [
                Step(frames[:left, row], attention[:left, row, ..., : layout.lengths[row]], stop[:left, row])
                for left, (frames, attention, stop) in zip(counts, runs, strict=False)
            ]

        return [own(row) for row in range(len(ids))], (lengths > limits).tolist()

    def _draw(self, layout: Layout, randoms: Sequence[np.random.Generator]) -> Tensor:
        return layout.each([self.noise(random, _STEPS_AT_ONCE)[None] for random in randoms])

    def _advance(self, memory: Any, state: Any, noise: Tensor) -> Step:
        made, after = self._steps(memory, state, noise.movedim(0, 2))
        overwrite(state, after)
        return made

    def _steps(self, memory: Any, state: Any, noise: Tensor) -> tuple[Step, Any]:
        """The noise and the fields have time first."""
        steps = []
        for own in noise:
            step, state = self._step(memory, state, own)
            steps.append(step)
        return Step(*map(torch.stack, zip(*steps, strict=True))), state

    def _finish(self, layout: Layout, frames: Arrays) -> list[Arrays]:
        mel = self._refined(layout.padded(frames), layout.padding).unflatten(2, (self.reduction_factor, -1))
        return [layout.fetched(self._statistics.inverse(mel) if self._statistics else mel)]


class Tacotron2Decoder(_Decoder):
    def __init__(self, device: Device, model: Tacotron2, statistics: ZScore | None, settings: dict[str, Any]) -> None:
        super().__init__(device, model, statistics, settings)
        self._model = model

    def _start(self, layout: Layout, ids: Arrays, tones: Arrays, speaker: Tensor | None, steps: int) -> tuple[Any, Any]:
        model = self._model
        tone_ids = layout.padded_ids(tones, model.embedding_tones) if model.embedding_tones else None
        memory = model.encode(layout.padded_ids(ids, model.embedding), layout.padding, tone_ids, speaker)
        return memory, model.decoder.start(memory)

    def _step(self, memory: Any, state: Any, noise: Tensor) -> tuple[Step, Any]:
        return self._model.decoder.step(memory, state, noise[:, :, 0])

    def _refined(self, frames: Tensor, padding: Tensor) -> Tensor:
        return self._model.postnet(frames, padding)


class TransformerTTSDecoder(_Decoder):
    def __init__(
        self, device: Device, model: TransformerTTS, statistics: ZScore | None, settings: dict[str, Any]
    ) -> None:
        self._model, self._fused = model, None
        if device.can_fuse():
            from parrotlet.gpu.fused.transformer_tts import Steps

            self._fused = Steps(model)
        super().__init__(device, self._fused or model, statistics, settings)

    def _start(self, layout: Layout, ids: Arrays, tones: Arrays, speaker: Tensor | None, steps: int) -> tuple[Any, Any]:
        model = self._model
        tone_ids = layout.padded_ids(tones, model.tone_embed) if model.tone_embed else None
        encoded, _, _ = model.encode(layout.padded_ids(ids, model.encoder_prenet), tone_ids, speaker)
        return preallocate(*model.start(encoded, ~layout.padding[:, None]), steps)

    def _step(self, memory: Any, state: Any, noise: Tensor) -> tuple[Step, Any]:
        return self._model.step(memory, state, noise)

    def _steps(self, memory: Any, state: Any, noise: Tensor) -> tuple[Step, Any]:
        return (self._fused or super()._steps)(memory, state, noise)


def fastspeech2_runner(
    device: Device, model: FastSpeech2, statistics: ZScore, settings: dict[str, Any]
) -> ParallelRunner:
    device.place(nn.ModuleList([model, statistics]))

    def encode(layout: Layout, ids: Arrays, speakers: Arrays) -> list[Arrays]:
        speaker = layout.each(speakers) if speakers[0].size else None
        hidden = model.encode(layout.padded_ids(ids, model.embedding), layout.padding, speaker, None)
        return [layout.cut(each) for each in device.download(*model.plan(hidden, layout.padding)[:2])]

    def decode(layout: Layout, frames: Arrays) -> list[Arrays]:
        return [layout.fetched(statistics.inverse(model.decode(layout.padded(frames), layout.padding)[1]))]

    encoder = Batched(device, encode, most=_MOST_TOKENS, inputs=("ids", "speaker"), outputs=("hidden", "frames"))
    return ParallelRunner({"encoder": encoder, "decoder": Batched(device, decode, most=_MOST_FRAMES)}.__getitem__)
