"""Each model as the ONNX graphs, and the settings, that `parrotlet.synthesis.two_stage` runs it from.

Graphs take one sentence at a time, and mels pass between them as plain log-mels, (frames, bands).
"""

import copy
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar, cast

import onnx
import torch
from torch import Tensor, nn

from parrotlet.audio.framing import MEL_BANDS, WEIGHTS_PART
from parrotlet.convert.export import export_graph
from parrotlet.convert.shared_weights import StoredRows, share_weights
from parrotlet.decoding.autoregressive import Step
from parrotlet.models import tacotron2, transformer_tts
from parrotlet.models.fast_voice.vocoder import Vocoder
from parrotlet.models.fastspeech2 import FastSpeech2
from parrotlet.models.features import ZScore
from parrotlet.models.hifigan import HiFiGANGenerator
from parrotlet.models.optimized.kv_cache import KeysAndValues
from parrotlet.models.parallel_wavegan import PWGGenerator
from parrotlet.models.storage import Model
from parrotlet.models.waveflow import ConditionalWaveFlow, ResidualBlock
from parrotlet.models.weight_norm import fold_weight_norm
from parrotlet.synthesis.families import family_of, resolve

# The lengths of the examples. Each differs from the other and from 1, so that the exporter ties none to another.
_TOKENS, _FRAMES = 11, 13

M = TypeVar("M", bound=nn.Module)


class Exported(NamedTuple):
    graphs: dict[str, bytes]
    settings: dict[str, Any]
    """The kind of runner, and its arguments."""
    weights: bytes = b""
    """The model as `to_bytes` gave it, if the graphs point into those very bytes."""


def export(model: Model, statistics: ZScore | None) -> Exported:
    if not family_of(model).shares_weights:
        return _export(model, statistics)
    weights = model.to_bytes(half=True)
    plain = _export(type(model).from_bytes(weights), statistics)
    graphs = {name: onnx.load_from_string(graph) for name, graph in plain.graphs.items()}
    for graph in graphs.values():
        share_weights(graph.graph, weights, WEIGHTS_PART)
    return Exported({name: graph.SerializeToString() for name, graph in graphs.items()}, plain.settings, weights)


def export_compact(model: Model, statistics: ZScore | None) -> Exported:
    """With the matrices rounded to int8, and held only in `weights`. The graphs still compute in float32."""
    weights = model.to_bytes(int8=True)
    model, stored = type(model).from_bytes(weights), StoredRows(weights, WEIGHTS_PART)
    plain = _export(model, statistics)
    graphs = {name: stored.shared(graph) for name, graph in plain.graphs.items()}
    return Exported(graphs, plain.settings | {"compact": True}, weights)


def _export(model: Model, statistics: ZScore | None) -> Exported:
    family = family_of(model)
    if not family.export or (family.needs_statistics and not statistics):
        raise TypeError(f"no graphs for a {type(model).__name__} with {statistics}")
    return resolve(family.export)(model, statistics)


def _graph(
    function: Callable[..., Any],
    owners: Sequence[nn.Module | None],
    inputs: Mapping[str, Tensor],
    outputs: Sequence[str],
    free_axes: Mapping[str, Sequence[int]],
) -> bytes:
    """The graph of a function of named arrays, which uses the weights of `owners`."""

    def forward(*arrays: Tensor) -> Any:
        return function(**dict(zip(inputs, arrays, strict=True)))

    # The exporter takes only a module, finds weights only in its children, and wants a parameter for each input.
    parameters = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in inputs]
    vars(forward)["__signature__"] = inspect.Signature(parameters)
    module = nn.ModuleList(owner for owner in owners if owner is not None)
    module.forward = forward
    return export_graph(module, inputs, outputs, free_axes).SerializeToString()


def _with_weights_of(owner: nn.Module, graph: bytes) -> bytes:
    """What `_graph` made for another owner of the same shape."""
    model = onnx.load_from_string(graph)
    initializers = {tensor.name: tensor for tensor in model.graph.initializer}
    for name, weight in nn.ModuleList([owner]).state_dict().items():
        initializers[name].CopyFrom(onnx.numpy_helper.from_array(weight.numpy(), name))
    return model.SerializeToString()


def _text(*, tones: bool, speaker_width: int) -> dict[str, Tensor]:
    text = {name: torch.zeros(1, _TOKENS, dtype=torch.long) for name in ("ids", "tones")[: 1 + tones]}
    return text | ({"speaker": torch.ones(1, speaker_width)} if speaker_width else {})


_TEXT_AXES = {"ids": [1], "tones": [1]}


def _folded(model: M) -> M:
    model = copy.deepcopy(model).eval()
    fold_weight_norm(model)
    return model


def export_tacotron2(model: tacotron2.Tacotron2, statistics: ZScore | None = None) -> Exported:
    decoder, fields = model.eval().decoder, tacotron2.DecoderState._fields
    names = ["values", "keys", *(f"state_{field}" for field in fields)]

    def encode(ids: Tensor, tones: Tensor | None = None, speaker: Tensor | None = None) -> list[Tensor]:
        memory = model.encode(ids, None, tones, speaker)
        return [memory.values, memory.keys, *decoder.start(memory)]

    def step(values: Tensor, keys: Tensor, noise: Tensor, **state: Tensor) -> list[Tensor]:
        made, after = decoder.step(tacotron2.Memory(values, keys, None), tacotron2.DecoderState(*state.values()), noise)
        return [*made, *after]

    def refine(mel: Tensor) -> Tensor:
        refined = model.postnet(mel)
        return statistics.inverse(refined.unflatten(2, (-1, model.d_mels))).flatten(2) if statistics else refined

    text = _text(tones=model.embedding_tones is not None, speaker_width=model.d_global_condition)
    example = dict(zip(names, encode(**text), strict=True)) | {"noise": torch.ones(2, 1, decoder.prenet.width)}
    by_token = dict.fromkeys(["values", "keys", "state_alignment", "state_cumulative_alignment"], (1,))
    mel = torch.zeros(1, _FRAMES, model.d_mels * model.reduction_factor)
    graphs = {
        "encoder": _graph(encode, [model], text, names, _TEXT_AXES),
        "step": _graph(step, [decoder], example, [*Step._fields, *(f"next_{name}" for name in names[2:])], by_token),
        "postnet": _graph(refine, [model.postnet, statistics], {"mel": mel}, ["refined"], {"mel": [1]}),
    }
    stop = "token" if model.use_stop_token else "attention"
    settings = {"reduction_factor": model.reduction_factor, "prenet_width": decoder.prenet.width, "stop": stop}
    return Exported(graphs, {"kind": "autoregressive", "postnet": True, **settings})


def export_transformer_tts(model: transformer_tts.TransformerTTS, statistics: ZScore | None = None) -> Exported:
    layers, width = range(len(model.eval().decoder)), model.decoder_prenet.width
    text_names, past_names = (
        [f"{of}_{part}{i}" for i in layers for part in ("keys", "values")] for of in ("text", "past")
    )
    postnet_names = [f"postnet{layer}" for layer in range(len(model.decoder_postnet.convs))]
    state_names = ["frame", "position", "place", *past_names, *postnet_names]

    def flat(pairs: list[KeysAndValues]) -> list[Tensor]:
        return [tensor for pair in pairs for tensor in pair]

    def flat_state(state: transformer_tts.DecoderState) -> list[Tensor]:
        return [state.frame, state.position, state.place, *flat(state.layers), *state.postnet]

    def encode(ids: Tensor, tones: Tensor | None = None, speaker: Tensor | None = None) -> list[Tensor]:
        memory, state = model.start(model.encode(ids, tones, speaker)[0], None)
        return flat(memory.layers) + flat_state(state)

    def step(frame: Tensor, position: Tensor, place: Tensor, noise: Tensor, **kept: Tensor) -> list[Tensor]:
        text, past = (
            [KeysAndValues(kept[f"{of}_keys{i}"], kept[f"{of}_values{i}"]) for i in layers] for of in ("text", "past")
        )
        state = transformer_tts.DecoderState(frame, position, place, past, [kept[name] for name in postnet_names])
        made, after = model.step(transformer_tts.Memory(text, None), state, noise)
        # Where one head is known to follow the text, the others could only mislead.
        attention = made.attention[:, -1, 0] if model.attention_reach else made.attention
        frames = statistics.inverse(made.frames) if statistics else made.frames
        return [frames, attention, made.stop, *flat_state(after)]

    text = _text(tones=model.tone_embed is not None, speaker_width=model.d_global_condition)
    example = dict(zip(text_names + state_names, encode(**text), strict=True)) | {"noise": torch.ones(2, 1, width)}
    example |= {name: nn.functional.pad(example[name], (0, 0, 0, _FRAMES)) for name in past_names}
    step_outputs = [*Step._fields, *(f"next_{name}" for name in state_names)]
    graphs = {
        "encoder": _graph(encode, [model], text, text_names + state_names, _TEXT_AXES),
        "step": _graph(step, [model, statistics], example, step_outputs, dict.fromkeys(text_names + past_names, (2,))),
    }
    settings = {"reduction_factor": model.r, "prenet_width": width, "stop": "end_frame"}
    return Exported(graphs, {"kind": "autoregressive", "postnet": False, **settings})


def export_fastspeech2(model: FastSpeech2, statistics: ZScore) -> Exported:
    def encode(ids: Tensor, speaker: Tensor | None = None) -> tuple[Tensor, Tensor]:
        return model.plan(model.encode(ids, None, speaker, None))[:2]

    def decode(frames: Tensor) -> Tensor:
        return statistics.inverse(model.decode(frames)[1])

    text = _text(tones=False, speaker_width=model.config["spk_embed_dim"] or 0)
    frames = {"frames": torch.zeros(1, _FRAMES, model.config["adim"])}
    graphs = {
        "encoder": _graph(encode, [model], text, ["hidden", "durations"], _TEXT_AXES),
        "decoder": _graph(decode, [model, statistics], frames, ["mel"], {"frames": [1]}),
    }
    return Exported(graphs, {"kind": "parallel"})


def export_generator(model: HiFiGANGenerator | PWGGenerator, statistics: ZScore) -> Exported:
    model = _folded(model)

    def generate(mel: Tensor, **noise: Tensor) -> Tensor:
        return model.inference(statistics(mel), **noise)

    inputs = {"mel": torch.zeros(_FRAMES, len(statistics.mu))}
    if isinstance(model, PWGGenerator):
        inputs["noise"] = torch.zeros(1, 1, _FRAMES * model.hop_samples)
    graph = _graph(generate, [model, statistics], inputs, ["audio"], {"mel": [0], "noise": [2]})
    return Exported({"generator": graph}, {"kind": "convolutional", "context_frames": model.context_frames})


def export_source_filter(model: Vocoder, statistics: None = None) -> Exported:
    frames = {"mel": torch.zeros(1, _FRAMES, MEL_BANDS), "pitch_hz": torch.ones(1, _FRAMES)}
    controls = export_graph(model.controller, frames, ["controls"], dict.fromkeys(frames, (1,)))
    settings = {"kind": "source_filter", "context_frames": model.controller.stack.reach}
    return Exported({"controls": controls.SerializeToString()}, settings)


def export_waveflow(model: ConditionalWaveFlow, statistics: None = None) -> Exported:
    model = _folded(model)
    n_mels, channels, flows = model.config["n_mels"], model.config["channels"], model.decoder.flows
    rows_above = [cast(ResidualBlock, block).rows_above for block in flows[0].resnet]
    history = {f"above{layer}": torch.zeros(1, channels, rows, _FRAMES) for layer, rows in enumerate(rows_above)}
    inputs = {"row": torch.zeros(1, 1, 1, _FRAMES), "condition": torch.zeros(1, n_mels, 1, _FRAMES), **history}

    # Exporting is slow, and flows differ only in their weights. The pattern's are random, since the exporter would
    # drop any that are zero and merge any that are equal.
    pattern, random = copy.deepcopy(flows[0]), torch.Generator().manual_seed(0)
    for weight in pattern.parameters():
        nn.init.normal_(weight, generator=random)

    def predict(row: Tensor, condition: Tensor, **above: Tensor) -> list[Tensor]:
        log_scale, shift, kept = pattern.predict(row, condition, list(above.values()))
        return [log_scale, shift, *kept]

    def upsample(mel: Tensor) -> Tensor:
        return model.encoder(mel, trim_conv_artifact=True)

    outputs = ["log_scale", "shift", *(f"next_{name}" for name in history)]
    row_step = _graph(predict, [pattern], inputs, outputs, dict.fromkeys(inputs, (3,)))
    graphs = {f"flow{index}": _with_weights_of(flow, row_step) for index, flow in enumerate(flows)}
    mel = {"mel": torch.zeros(1, n_mels, _FRAMES)}
    graphs["upsampler"] = _graph(upsample, [model.encoder], mel, ["condition"], {"mel": [2]})
    sizes = {"n_flows": len(flows), "n_group": model.decoder.n_group, "channels": channels, "rows_above": rows_above}
    return Exported(graphs, {"kind": "flow", "sigma": model.sigma, **sizes})
