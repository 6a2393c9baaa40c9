"""Tells which model an archive holds, loads it, and checks that the files around it agree with it."""

from pathlib import Path

import torch

from parrotlet.convert.paddle.archive import Archive, read_id_map
from parrotlet.convert.two_stage.audio_settings import AudioSettings
from parrotlet.convert.two_stage.components import Component, Inputs
from parrotlet.errors import InputError
from parrotlet.models.fastspeech2 import FastSpeech2
from parrotlet.models.features import ZScore
from parrotlet.models.hifigan import HiFiGANGenerator
from parrotlet.models.paddle import Checkpoint, Config
from parrotlet.models.paddle.unsupported import ACOUSTIC_RELEASES, VOCODER_RELEASES
from parrotlet.models.parallel_wavegan import PWGGenerator
from parrotlet.models.storage import Model
from parrotlet.models.tacotron2 import Tacotron2
from parrotlet.models.transformer_tts import TransformerTTS
from parrotlet.models.waveflow import ConditionalWaveFlow
from parrotlet.text.alphabet import Alphabet
from parrotlet.text.parakeet import vocab

# Each architecture, by the beginnings of parameter names that only it has. Any one will do, so that a checkpoint that
# lacks a parameter is refused for that, and not as unknown.
_ACOUSTIC: dict[type[Model], tuple[str, ...]] = {
    Tacotron2: ("decoder.attention_rnn.", "decoder.decoder_rnn."),
    TransformerTTS: ("encoder_prenet.", "stop_conditioner."),
    FastSpeech2: ("feat_out.", "encoder.encoders."),
}
_VOCODERS: dict[type[Model], tuple[str, ...]] = {
    ConditionalWaveFlow: ("decoder.0.resnet.",),
    HiFiGANGenerator: ("input_conv.", "blocks.0.convs1.", "conv_pre."),
    PWGGenerator: ("first_conv.", "conv_layers.0.conv1x1_aux."),
}
_CONFIG_NAMES = ("config.yaml", "default.yaml", "*.yaml", "*.yml")


def _component(archive: Archive, model: Model, audio: AudioSettings, statistics: ZScore | None = None) -> Component:
    origin = f"{Path(archive.path).absolute().name} ({archive.checkpoint.name})"
    return Component(model, audio, origin, statistics, "that of the imported checkpoints")


def _recognise(archive: Archive, wanted: dict[type[Model], tuple[str, ...]]) -> tuple[type[Model], Checkpoint]:
    checkpoint = Checkpoint.of(archive.checkpoint)
    role = "an acoustic model" if wanted is _ACOUSTIC else "a vocoder"
    known = ", ".join(kind.__name__ for kind in wanted)
    for kind, telltales in (_ACOUSTIC | _VOCODERS).items():
        if any(name.startswith(telltales) for name in checkpoint.parameters):
            if kind not in wanted:
                raise InputError(f"{archive.path} holds a {kind.__name__}, where {role} belongs ({known})")
            return kind, checkpoint
    raise InputError(
        f"{archive.path} holds an architecture that parrotlet does not have; {role} is one of {known}, "
        f"such as {ACOUSTIC_RELEASES if wanted is _ACOUSTIC else VOCODER_RELEASES}"
    )


def _statistics(archive: Archive, audio: AudioSettings, *names: str) -> ZScore:
    file = archive.need(*names)
    statistics = ZScore.from_file(file)
    if len(statistics.mu) != audio.n_mels:
        raise InputError(f"{file} has statistics of {len(statistics.mu)} mel bands, and the config {audio.n_mels}")
    return statistics


def load_vocoder(archive: Archive) -> Component:
    kind, checkpoint = _recognise(archive, _VOCODERS)
    model: ConditionalWaveFlow | HiFiGANGenerator | PWGGenerator
    if kind is ConditionalWaveFlow:
        config = Config.of(archive.find(*_CONFIG_NAMES))
        model = ConditionalWaveFlow.from_pretrained(config, checkpoint)
        component = _component(archive, model, AudioSettings.of_parakeet(config))
    elif checkpoint.size("conv_pre.bias"):  # HiFi-GAN in its authors' layout, which takes the log-mel as it is
        config = Config.of(archive.need("config.json", "config*.json"))
        config.need("upsample_rates", list[int])
        model = HiFiGANGenerator.from_pretrained(config, checkpoint)
        audio = AudioSettings(**model.audio or {}).checked(config)
        component = _component(archive, model, audio, ZScore(torch.zeros(audio.n_mels), torch.ones(audio.n_mels)))
    else:
        config = Config.of(archive.need(*_CONFIG_NAMES[1:]))
        audio = AudioSettings.of_paddlespeech(config)
        model = (HiFiGANGenerator if kind is HiFiGANGenerator else PWGGenerator).from_pretrained(config, checkpoint)
        bands = model.config.get("aux_channels", model.config["in_channels"])
        if bands != audio.n_mels or model.config["out_channels"] != 1:
            raise InputError(f"{config.source}: the generator does not turn {audio.n_mels} mel bands into mono audio")
        statistics = _statistics(archive, audio, "feats_stats.npy", "*stats.npy")
        component = _component(archive, model, audio, statistics)
    if model.hop_samples != component.audio.hop_length:
        raise InputError(
            f"{config.source}: the hop is {component.audio.hop_length}, but upsampling gives {model.hop_samples}"
        )
    return component


def load_acoustic(archive: Archive, vocoder: AudioSettings, reduction_factor: int | None) -> tuple[Component, Inputs]:
    kind, checkpoint = _recognise(archive, _ACOUSTIC)
    if reduction_factor is not None and kind is not TransformerTTS:
        raise InputError(f"only a TransformerTTS can be given a reduction factor, and this is a {kind.__name__}")
    if kind is FastSpeech2:
        return _fastspeech2(archive, checkpoint)
    # Some archives have no config. The weights then tell the sizes, and the vocoder is taken at its word.
    config = Config.of(archive.find(*_CONFIG_NAMES) or {"data": vocoder._asdict()})
    audio = AudioSettings.of_parakeet(config)
    if kind is Tacotron2:
        tacotron = Tacotron2.from_pretrained(config, checkpoint)
        alphabet = _parakeet_alphabet(archive, tacotron.config["vocab_size"], tacotron.config["n_tones"])
        component = _component(archive, tacotron, audio._replace(n_mels=tacotron.d_mels))
        return component, Inputs(alphabet, tacotron.d_global_condition)
    model = TransformerTTS.from_pretrained(None, config, checkpoint, reduction_factor=reduction_factor)
    alphabet = _parakeet_alphabet(archive, model.config["frontend"], model.config["n_tones"])
    return _component(archive, model, audio), Inputs(alphabet)


def _parakeet_alphabet(archive: Archive, symbols: int, tones: int | None) -> Alphabet:
    """Parakeet's archives hold no table of symbols, but each of its tables has a size of its own."""
    aishell3 = Alphabet("aishell3", ["zh"], vocab.AISHELL3_PHONES, vocab.AISHELL3_TONES)
    alphabets = {
        (len(vocab.CHARACTERS), 0): Alphabet("characters", ["en"], vocab.CHARACTERS),
        (len(vocab.PHONEMES), 0): Alphabet("phonemes", ["en"], vocab.PHONEMES),
        (len(aishell3.symbols), len(aishell3.tones)): aishell3,
        (70, len(aishell3.tones)): aishell3,  # what its recipe's config says
    }
    if (symbols, tones or 0) not in alphabets:
        raise InputError(
            f"{archive.path} has {symbols} symbols and {tones or 'no'} tones, which is none of Parakeet's front ends: "
            "37 English characters, 81 English phonemes, or AISHELL-3's 68 phones with 10 tones"
        )
    return alphabets[symbols, tones or 0]


def _fastspeech2(archive: Archive, checkpoint: Checkpoint) -> tuple[Component, Inputs]:
    config = Config.of(archive.need(*_CONFIG_NAMES[1:]))
    audio, model = AudioSettings.of_paddlespeech(config), FastSpeech2.from_pretrained(config, checkpoint)
    statistics = _statistics(archive, audio, "speech_stats.npy")

    def table(name: str, rows: int) -> list[str]:
        symbols = read_id_map(archive.need(name))
        if len(symbols) != rows:
            raise InputError(f"{archive.need(name)} has {len(symbols)} entries, but the weights have {rows}")
        return symbols

    symbols = table("phone_id_map.txt", model.config["idim"])
    languages = [code for code, telltale in (("zh", "zh"), ("en", "DH")) if telltale in symbols]
    if not languages:
        raise InputError(f"the phones of {archive.path} are neither Mandarin pinyin nor English ARPAbet")
    inputs = Inputs(Alphabet("paddlespeech", languages, symbols), model.config["spk_embed_dim"] or 0)
    if model.spk_embedding_table is not None:
        embeddings = model.spk_embedding_table.weight.detach().numpy()
        inputs = inputs._replace(names=table("speaker_id_map.txt", len(embeddings)), embeddings=embeddings)
    return _component(archive, model, audio, statistics), inputs
