"""Tacotron2 and TransformerTTS, in batches.

The device makes several steps at a time, as one replay that updates the decoder's state in place. The loop and the
stop rules then go through those steps on the host. All is in float32, since each step feeds on the last one's errors.
"""

import abc
import copy
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from parrotlet.gpu.batches import Arrays, Batched, Layout, rounded_up
from parrotlet.gpu.device import Device
from parrotlet.gpu.replay import Replay, overwrite
from parrotlet.models.features import ZScore
from parrotlet.models.tacotron2 import Tacotron2
from parrotlet.models.transformer_tts import KeysAndValues, TransformerTTS
from parrotlet.synthesis.imported import acoustic
from parrotlet.synthesis.imported.decoding import Decoded, Step, decode
from parrotlet.synthesis.imported.prosody import Mel

_STEPS_AT_ONCE = 16  # more would spare waits for the host, but waste steps at the end and take longer to record
_MOST_TOKENS, _MOST_STEPS = 1 << 13, 1 << 15


class _Decoder(acoustic.Attending):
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

    def decode(self, text: acoustic.Arrays, max_steps: int, random: np.random.Generator) -> tuple[Mel, Decoded]:
        # The batch draws until its last sentence ends, and what the vocoder draws next must not depend on that.
        [decoded] = self._decoder(text["ids"], text["tones"], text["speaker"], max_steps, copy.deepcopy(random))
        self.noise(random, count := len(decoded.steps))
        [mel] = self._finisher(np.concatenate([step.frames for step in decoded.steps]).reshape(1, count, -1))
        return mel.reshape(count * self.reduction_factor, -1), decoded

    def _decode(
        self,
        layout: Layout,
        ids: Arrays,
        tones: Arrays,
        speakers: Arrays,
        max_steps: Sequence[int],
        randoms: Sequence[np.random.Generator],
    ) -> list[list[Decoded]]:
        room = rounded_up(max(*max_steps, _STEPS_AT_ONCE) + 1, bits=1)
        start = self._start(layout, ids, tones, layout.each(speakers) if speakers[0].size else None, room)
        replay = self._device.replays.of(self._advance, *start, self._draw(layout, randoms))

        # A sentence that is still running one step past its own limit has reached it.
        stops, limits, taken = self.stop_rule(np.array(layout.lengths) - 1), np.array(max_steps), itertools.count(1)
        steps, lengths, _ = decode(
            lambda made: (next(made), made),
            self._steps(replay, layout, randoms),
            lambda step: stops(step) | (next(taken) > limits),
            range(room),
        )

        def own(row: int) -> Decoded:
            one, tokens, length = slice(row, row + 1), layout.lengths[row], min(lengths[row], limits[row])
            kept = [
                Step(step.frames[one], step.attention[one, ..., :tokens], step.stop[one]) for step in steps[:length]
            ]
            return Decoded(kept, np.array([length]), lengths[one] > length)

        return [[own(row) for row in range(len(ids))]]

    def _draw(self, layout: Layout, randoms: Sequence[np.random.Generator]) -> Tensor:
        return layout.each([self.noise(random, _STEPS_AT_ONCE)[None] for random in randoms])

    def _steps(self, replay: Replay, layout: Layout, randoms: Sequence[np.random.Generator]) -> Iterator[Step]:
        while True:
            made = replay()
            overwrite(replay.arguments[-1], self._draw(layout, randoms))  # drawn while the device works
            fields = [field[:, : len(randoms)] for field in self._device.download(*made)]
            yield from itertools.starmap(Step, zip(*fields, strict=True))

    def _advance(self, memory: Any, state: Any, noise: Tensor) -> list[Tensor]:
        """The fields of some steps, with time first."""
        steps, after = [], state
        for own in noise.movedim(0, 2):
            step, after = self._step(memory, after, own)
            steps.append(step)
        overwrite(state, after)
        return [torch.stack(field) for field in zip(*steps, strict=True)]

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
        super().__init__(device, model, statistics, settings)
        self._model = model

    def _start(self, layout: Layout, ids: Arrays, tones: Arrays, speaker: Tensor | None, steps: int) -> tuple[Any, Any]:
        model = self._model
        tone_ids = layout.padded_ids(tones, model.tone_embed) if model.tone_embed else None
        encoded, _, _ = model.encode(layout.padded_ids(ids, model.encoder_prenet), tone_ids, speaker)
        memory, state = model.start(encoded, ~layout.padding[:, None])
        # Or every step would copy them, to multiply all heads at once.
        layers = [KeysAndValues(keys.contiguous(), values.contiguous()) for keys, values in memory.layers]
        return memory._replace(layers=layers), state.with_room(steps)

    def _step(self, memory: Any, state: Any, noise: Tensor) -> tuple[Step, Any]:
        return self._model.step(memory, state, noise)
