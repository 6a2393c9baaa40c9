"""The usual engines, with a voice's PyTorch models in place of its graphs."""

from collections.abc import Callable, Sequence
from typing import Any

from parrotlet.convert.fast_voice import model_of
from parrotlet.convert.two_stage.components import Component, acoustic_of, vocoder_of
from parrotlet.gpu.batcher import Batcher
from parrotlet.gpu.device import Device
from parrotlet.gpu.fast import BatchedSourceFilter, acoustic_networks
from parrotlet.synthesis.engine import Engine, SegmentAudio
from parrotlet.synthesis.families import engine_kind, family_of, resolve
from parrotlet.synthesis.fast import FastEngine, settings_of
from parrotlet.synthesis.two_stage import RelayEngine, TwoStageEngine, reader_of
from parrotlet.text.words import Word
from parrotlet.threads import Item, Result
from parrotlet.voices.file import VoiceFile


class TorchBackend:
    def __init__(self, device: Device) -> None:
        self.device = device

    def open_engine(self, file: VoiceFile) -> Engine:
        with file.blamed():
            return _Joining(resolve(engine_kind(file).open_on_gpu)(file, self.device), self.device.batcher)

    def together(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return self.device.batcher.together(work, items)


def open_fast(file: VoiceFile, device: Device) -> Engine:
    settings, model = settings_of(file), model_of(file)
    vocoder = BatchedSourceFilter(device, model.vocoder, settings.fft_samples)
    return FastEngine(settings, acoustic_networks(device, model.acoustic), vocoder)


def open_two_stage(file: VoiceFile, device: Device) -> Engine:
    acoustic = _runner(file, "acoustic", acoustic_of(file)[0], device)
    return TwoStageEngine(file.manifest, file.read, acoustic, _runner(file, "vocoder", vocoder_of(file), device))


def open_relay(file: VoiceFile, device: Device) -> Engine:
    return RelayEngine(file, open_fast(reader_of(file), device), _runner(file, "vocoder", vocoder_of(file), device))


def _runner(file: VoiceFile, role: str, component: Component, device: Device) -> Any:
    family = family_of(component.model)
    if family.role != role or (family.needs_statistics and not component.statistics):
        raise ValueError(f"its {component.kind} is no whole {role} model")
    settings = {name: value for name, value in file.manifest.settings[role].items() if name != "kind"}
    return resolve(family.gpu_runner)(device, component.model, component.statistics, settings)


class _Joining:
    """An engine that batches wait for while it speaks, so that sentences which began together stay together."""

    def __init__(self, engine: Engine, batcher: Batcher) -> None:
        self._engine, self._batcher = engine, batcher
        self.languages, self.max_tokens = engine.languages, engine.max_tokens

    def speak(self, words: Sequence[Word], *, seed: int, speaker: str | None, low_latency: bool) -> SegmentAudio:
        with self._batcher.joined():
            audio = self._engine.speak(words, seed=seed, speaker=speaker, low_latency=False)
            return audio._replace(pieces=iter(list(audio.pieces)))
