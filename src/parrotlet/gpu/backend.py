"""The usual engines, with a voice's PyTorch models in place of its graphs."""

from collections.abc import Callable, Sequence

from parrotlet.convert.fast_voice import model_of
from parrotlet.convert.pairing.components import acoustic_of, vocoder_of
from parrotlet.errors import InputError
from parrotlet.gpu import vocoders
from parrotlet.gpu.autoregressive import Tacotron2Decoder, TransformerTTSDecoder
from parrotlet.gpu.batcher import Batcher
from parrotlet.gpu.device import Device
from parrotlet.gpu.fast import BatchedVocoder, acoustic_networks
from parrotlet.gpu.fastspeech2 import fastspeech2_networks
from parrotlet.models import fast_voice
from parrotlet.models.fastspeech2 import FastSpeech2
from parrotlet.models.features import ZScore
from parrotlet.models.hifigan import HiFiGANGenerator
from parrotlet.models.parallel_wavegan import PWGGenerator
from parrotlet.models.tacotron2 import Tacotron2
from parrotlet.models.transformer_tts import TransformerTTS
from parrotlet.models.waveflow import ConditionalWaveFlow
from parrotlet.synthesis.engine import Engine, SegmentAudio
from parrotlet.synthesis.fast import FastEngine, settings_of
from parrotlet.synthesis.fast.vocoder import Cores
from parrotlet.synthesis.two_stage import (
    AcousticModel,
    FastVoiceRunner,
    ParallelRunner,
    RelayEngine,
    TwoStageEngine,
    Vocoder,
    reader_of,
)
from parrotlet.text.words import Word
from parrotlet.threads import Item, Result
from parrotlet.voices.file import VoiceFile


class TorchBackend:
    def __init__(self, device: Device) -> None:
        self.device = device

    def open_engine(self, file: VoiceFile) -> Engine:
        with file.blamed():
            return _Joining(self._engine(file), self.device.batcher)

    def together(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return self.device.batcher.together(work, items)

    def _engine(self, file: VoiceFile) -> Engine:
        match file.manifest.engine:
            case "fast":
                settings, model = settings_of(file), model_of(file)
                vocoder = BatchedVocoder(self.device, model.vocoder, settings.fft_samples)
                return FastEngine(settings, acoustic_networks(self.device, model.acoustic), vocoder, Cores(1))
            case "imported":
                return TwoStageEngine(file.manifest, file.read, self._acoustic(file), self._vocoder(file))
            case "relay":
                return RelayEngine(file, self._engine(reader_of(file)), self._vocoder(file))
        raise InputError(f"{file.path} needs the engine {file.manifest.engine!r}, which cannot speak on a GPU")

    def _acoustic(self, file: VoiceFile) -> AcousticModel:
        half, _ = acoustic_of(file)
        settings = {name: value for name, value in file.manifest.settings["acoustic"].items() if name != "kind"}
        match half.model, half.statistics:
            case fast_voice.FastVoice() as model, _:
                return FastVoiceRunner(acoustic_networks(self.device, model.acoustic), **settings)
            case FastSpeech2() as model, ZScore() as statistics:
                return ParallelRunner(fastspeech2_networks(self.device, model, statistics))
            case Tacotron2() as model, _:
                return Tacotron2Decoder(self.device, model, half.statistics, settings)
            case TransformerTTS() as model, _:
                return TransformerTTSDecoder(self.device, model, half.statistics, settings)
        raise ValueError(f"its {half.kind} is no whole acoustic model")

    def _vocoder(self, file: VoiceFile) -> Vocoder:
        half = vocoder_of(file)
        match half.model, half.statistics:
            case fast_voice.Vocoder() as model, _:
                return vocoders.SourceFilter(self.device, model)
            case HiFiGANGenerator() | PWGGenerator() as generator, ZScore() as statistics:
                return vocoders.BatchedConvolutional(self.device, generator, statistics)
            case ConditionalWaveFlow() as model, _:
                return vocoders.BatchedFlow(self.device, model, file.manifest.settings["vocoder"]["sigma"])
        raise ValueError(f"its {half.kind} is no whole vocoder")


class _Joining:
    """An engine that batches wait for while it speaks, so that sentences which began together stay together."""

    def __init__(self, engine: Engine, batcher: Batcher) -> None:
        self._engine, self._batcher = engine, batcher
        self.languages, self.max_tokens, self.is_light = engine.languages, engine.max_tokens, engine.is_light

    def speak(self, words: Sequence[Word], *, seed: int, speaker: str | None, low_latency: bool) -> SegmentAudio:
        with self._batcher.joined():
            take = self._engine.speak(words, seed=seed, speaker=speaker, low_latency=False)
            return take._replace(pieces=iter(list(take.pieces)))
