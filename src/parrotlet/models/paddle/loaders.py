"""What each `from_pretrained` does: a config to the model's arguments, and its parameters' names to the file's.

The models import this file, so each function is given the class to build.
"""

import itertools
from collections.abc import Mapping
from typing import Any

from parrotlet.errors import InputError
from parrotlet.models.paddle.checkpoint import Checkpoint, CheckpointSource, M, step_of
from parrotlet.models.paddle.config import Config, ConfigSource, Hertz, SampleRate
from parrotlet.models.storage import Factors, Size
from parrotlet.text.parakeet.vocab import Frontend

_TACOTRON2_NAMES = {r"\.convs\.(\d+)": r".conv_batchnorms.\1.conv", r"\.norms\.(\d+)": r".conv_batchnorms.\1.bn"}
# Paddle saves the encoder's LSTM twice.
_LSTM_DUPLICATES = {r"lstm\.0\.cell_fw\.(\w+)": r"lstm.\1_l0", r"lstm\.0\.cell_bw\.(\w+)": r"lstm.\1_l0_reverse"}


def tacotron2(cls: type[M], config: ConfigSource, checkpoint_path: CheckpointSource) -> M:
    config, checkpoint = Config.of_parakeet(config), Checkpoint.of(checkpoint_path).renamed(_LSTM_DUPLICATES)
    d_mels = config.section("data").get("n_mels", Size)
    shown = _sizes_shown_by(checkpoint, d_mels)
    arguments = shown | config.section("model").pick(cls.argument_names())
    if shown.get("n_tones") and "vocab_size" in shown:
        arguments["vocab_size"] = shown["vocab_size"]  # the AISHELL-3 recipe says 70, and trains with 68
    model = cls.outline({"vocab_size": 37} | arguments, config.source)
    return checkpoint.load(model, _TACOTRON2_NAMES)


def _sizes_shown_by(checkpoint: Checkpoint, d_mels: int | None) -> dict[str, Any]:
    """Two of the released archives may have no config at all."""
    size = checkpoint.size

    def layers(stack: str) -> int:
        return next(i for i in itertools.count() if not size(f"{stack}.conv_batchnorms.{i}.conv.weight"))

    d_output = size("decoder.linear_projection.weight", 1) or 80
    d_mels = d_mels or (d_output if d_output % 80 else 80)
    d_encoder, d_memory = size("embedding.weight", 1), size("decoder.attention_layer.key_layer.weight")
    sizes = {
        "vocab_size": size("embedding.weight"),
        "n_tones": size("embedding_tones.weight"),
        "d_mels": d_mels,
        "d_encoder": d_encoder,
        "encoder_conv_layers": layers("encoder"),
        "encoder_kernel_size": size("encoder.conv_batchnorms.0.conv.weight", 2),
        "d_prenet": size("decoder.prenet.linear2.weight"),
        "d_attention_rnn": size("decoder.attention_rnn.weight_hh", 1),
        "d_decoder_rnn": size("decoder.decoder_rnn.weight_hh", 1),
        "attention_filters": size("decoder.attention_layer.location_conv.weight"),
        "attention_kernel_size": size("decoder.attention_layer.location_conv.weight", 2),
        "d_attention": size("decoder.attention_layer.value.weight"),
        "d_postnet": size("postnet.conv_batchnorms.0.conv.weight"),
        "postnet_kernel_size": size("postnet.conv_batchnorms.0.conv.weight", 2),
        "postnet_conv_layers": layers("postnet"),
        "reduction_factor": d_output // d_mels,
        "d_global_condition": d_memory and d_encoder and max(d_memory - d_encoder, 0),
        "use_stop_token": any(name.startswith("decoder.stop_layer.") for name in checkpoint.parameters),
    }
    return {name: value for name, value in sizes.items() if value}


_RELEASED_SCHEDULES = {"reduction_factor": [(0, 10), (80000, 4), (200000, 2)], "drop_n_heads": [(0, 0), (15000, 1)]}
_TRANSFORMER_TTS_NAMES = {
    r"prenet\.linear": "prenet.lin",
    "prenet_projection": "decoder_prenet.lin3",
    r"convs\.(\d+)": r"convs.\1.conv",
    r"norms\.(\d+)": r"convs.\1.bn",
}


def transformer_tts(
    cls: type[M],
    released: Mapping[str, Any],
    frontend: Frontend | None,
    config: ConfigSource,
    checkpoint_path: CheckpointSource,
    reduction_factor: int | None,
) -> M:
    config, checkpoint = Config.of_parakeet(config), Checkpoint.of(checkpoint_path)
    training, step = config.section("training"), step_of(checkpoint.file.name)

    def scheduled(name: str) -> set[int]:
        """The value at the checkpoint's step; every value, if the step is unknown."""
        pairs = sorted(training.get(name, list[tuple[int, int]]) or _RELEASED_SCHEDULES[name])
        if step is None:
            return {value for _, value in pairs}
        return {[pairs[0][1], *(value for first, value in pairs if first <= step)][-1]}

    factors = scheduled("reduction_factor") if reduction_factor is None else {reduction_factor}
    if len(factors) > 1:
        raise InputError(
            f"the name of {checkpoint.file} does not tell its training step, which decides the reduction factor: "
            f"name it step-N.pdparams, or give the reduction factor, one of {sorted(factors)}"
        )
    arguments = {
        **released,
        "n_tones": checkpoint.size("tone_embed.weight"),
        **config.section("model").pick(cls.argument_names()),
        "frontend": frontend.vocab_size if frontend else checkpoint.size("encoder_prenet.weight") or 81,
        "padding_idx": frontend.vocab.padding_index if frontend else 0,
        "d_mel": config.section("data").get("n_mels", Size, 80),
        "reduction_factor": max(factors),
        "drop_n_heads": max(scheduled("drop_n_heads")),
    }
    return checkpoint.load(cls.outline(arguments, config.source), _TRANSFORMER_TTS_NAMES)


def waveflow(
    cls: type[M],
    released: Mapping[str, Any],
    config: ConfigSource,
    checkpoint_path: CheckpointSource,
    *,
    flows_only: bool,
) -> M:
    config, names = Config.of_parakeet(config), cls.argument_names()
    arguments = {name: value for name, value in released.items() if name in names} | config.section("model").pick(names)
    arguments["mel_bands" if flows_only else "n_mels"] = config.section("data").get("n_mels", Size, 80)
    checkpoint = Checkpoint.of(checkpoint_path).renamed({r"^encoder\.": None, r"^decoder\.": ""} if flows_only else {})
    return checkpoint.load(cls.outline(arguments, config.source), {})


_PREDICTOR_NAMES = {r"(^|predictor\.)convs\.(\d+)": r"\1conv.\2.0", r"(^|predictor\.)norms\.(\d+)": r"\1conv.\2.2"}


def duration_predictor(cls: type[M], config: ConfigSource, checkpoint_path: CheckpointSource) -> M:
    config = Config.of(config)
    return Checkpoint.of(checkpoint_path).load(cls.outline(config.settings, config.source), _PREDICTOR_NAMES)


FASTSPEECH2_NAMES = _PREDICTOR_NAMES | {
    "^embedding": "encoder.embed.0",
    r"encoder\.alpha": "encoder.embed.1.alpha",
    r"decoder\.alpha": "decoder.embed.0.alpha",
    "blocks": "encoders",
    "widen": "feed_forward.w_1",
    "narrow": "feed_forward.w_2",
    r"_embed\.": "_embed.0.",
    r"postnet\.convs\.(\d+)": r"postnet.postnet.\1.0",
    r"postnet\.norms\.(\d+)": r"postnet.postnet.\1.1",
}


def fastspeech2(cls: type[M], config: ConfigSource, checkpoint_path: CheckpointSource) -> M:
    config = Config.of(config)
    checkpoint = Checkpoint.of(checkpoint_path).renamed({r"^speaker_classifier\.": None})  # for training only
    arguments = {
        **config.section("model").settings,
        "idim": checkpoint.size("encoder.embed.0.weight") or 1,
        "odim": config.get("n_mels", Size, 80),
        "spk_num": checkpoint.size("spk_embedding_table.weight"),
    }
    return checkpoint.load(cls.outline(arguments, config.source), FASTSPEECH2_NAMES)


def parallel_wavegan(cls: type[M], config: ConfigSource, checkpoint_path: CheckpointSource) -> M:
    config, checkpoint = Config.of(config), Checkpoint.of(checkpoint_path)
    model = cls.outline(config.section("generator_params").settings, config.source)
    # In Paddle each smoother follows a layer that repeats the frames.
    stages = range(len(model.config["upsample_scales"]))
    return checkpoint.load(model, {rf"smoothers\.{i}\.": f"upsample.up_layers.{2 * i + 1}." for i in stages})


HIFIGAN_NAMES = {r"((?:upsamples|convs\d)\.\d+|output_conv)": r"\1.1"}


def hifigan(cls: type[M], config: Config, checkpoint_path: CheckpointSource) -> M:
    checkpoint = Checkpoint.of(checkpoint_path)
    return checkpoint.load(cls.outline(config.section("generator_params").settings, config.source), HIFIGAN_NAMES)


_ORIGINAL_HIFIGAN_NAMES = {
    "input_conv": "conv_pre",
    "upsamples": "ups",
    "blocks": "resblocks",
    "output_conv": "conv_post",
}


def original_hifigan(cls: type[M], config: Config, checkpoint_path: CheckpointSource) -> tuple[M, dict[str, Any]]:
    """The generator in its authors' layout, and its audio settings. Their mel is of the same kind as Parakeet's."""
    rate, is_first_kind = config.need("sampling_rate", SampleRate), str(config.need("resblock", int | str)) == "1"
    sizes = {"n_fft": "n_fft", "win_length": "win_size", "hop_length": "hop_size", "n_mels": "num_mels"}
    audio = {
        "sample_rate": rate,
        **{name: config.need(theirs, Size) for name, theirs in sizes.items()},
        "fmin": config.get("fmin", Hertz, 0.0),
        "fmax": config.get("fmax", Hertz, rate / 2),
        "window": "hann",
        "logarithm": "ln",
    }
    dilations = config.need("resblock_dilation_sizes", list[Factors])
    arguments = {
        "in_channels": audio["n_mels"],
        "channels": config.need("upsample_initial_channel", Size),
        "upsample_scales": config.need("upsample_rates", Factors),
        "upsample_kernel_sizes": config.need("upsample_kernel_sizes", list[Size]),
        "resblock_kernel_sizes": config.need("resblock_kernel_sizes", Factors),
        "resblock_dilations": [each[: 3 if is_first_kind else 2] for each in dilations],  # they ignore any more
        "use_additional_convs": is_first_kind,
    }
    if any(scale % 2 for scale in arguments["upsample_scales"]):  # which they pad in another way
        raise InputError(f"{config.source}: only even upsample_rates are supported in this layout")
    names = _ORIGINAL_HIFIGAN_NAMES | ({} if is_first_kind else {"convs1": "convs"})
    return Checkpoint.of(checkpoint_path).load(cls.outline(arguments, config.source), names), audio
