"""What each `from_pretrained` does: a config to the model's arguments, and its parameters' names to Paddle's.

The models import this file, so each function is given the class to build.
"""

import itertools
from collections.abc import Mapping
from typing import Any

from parrotlet.errors import InputError
from parrotlet.models.paddle.checkpoint import Checkpoint, CheckpointSource, M
from parrotlet.models.paddle.config import Config, ConfigSource
from parrotlet.models.storage import Size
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
    training = config.section("training")

    def scheduled(name: str) -> set[int]:
        """The value at the checkpoint's step; every value, if the step is unknown."""
        pairs = sorted(training.get(name, list[tuple[int, int]]) or _RELEASED_SCHEDULES[name])
        if checkpoint.step is None:
            return {value for _, value in pairs}
        return {[pairs[0][1], *(value for first, value in pairs if first <= checkpoint.step)][-1]}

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
    model = checkpoint.load(cls.outline(arguments, config.source), _TRANSFORMER_TTS_NAMES)
    model.frontend = frontend
    return model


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
