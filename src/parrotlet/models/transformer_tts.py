"""Transformer TTS (Li et al., 2019), as Parakeet 0.3 built it.

Parakeet departs from the paper in having no convolutions before the encoder, layer norms before each sub-layer, an
attention output that also sees its query, a causal postnet inside the decoding loop, and a stop class for each frame.
It trains with a reduction factor that falls over time, and drops whole attention heads.

Two options, which Parakeet lacks, let a small model learn in minutes: the paper's convolutions, and `Bearings`.
"""

import functools
import math
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, NamedTuple, Self, cast

import msgspec
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from tqdm import trange

from parrotlet.decoding.autoregressive import Step, stop_token
from parrotlet.errors import InputError
from parrotlet.models.autoregressive import check_request, run_free
from parrotlet.models.layers import (
    BatchNorm,
    Heads,
    Prenet,
    SequenceConv,
    add_tones,
    glorot_linear,
    masked_mean,
    padding_mask,
    postnet_widths,
    sinusoids,
    uniform_embedding,
    with_condition,
    zero_padding,
)
from parrotlet.models.paddle import Checkpoint, CheckpointSource, Config, ConfigSource
from parrotlet.models.storage import Count, Depth, Model, Rate, Size
from parrotlet.text.parakeet.vocab import Frontend

PADDING, GO_ON, STOP = range(3)
"""The classes of `stop_logits`."""
START_VALUE, END_VALUE = 0.5, -0.5
"""Training puts a frame of the first before each mel, and a frame of the second after it."""


class KeysAndValues(NamedTuple):
    """Each (batch, heads, time, width / heads)."""

    keys: Tensor
    values: Tensor


def _extended(past: Tensor, new: Tensor, slot: Tensor | None) -> Tensor:
    """The two joined in time. While decoding, `past` is a view with room behind it, so that it is seldom copied.

    With a `slot`, `past` keeps its size, and the step is written there.
    """
    if slot is not None:
        return past.index_copy_(2, slot, new)
    if torch.compiler.is_compiling() or torch.is_grad_enabled() or new.shape[2] > 1:
        return torch.cat([past, new], dim=2)
    batch, heads, time, width = past.shape
    if time == 0 or past.stride(1) < (time + 1) * width:
        past = F.pad(past, (0, 0, 0, time + 1))
    joined = past.as_strided((batch, heads, time + 1, width), past.stride())
    joined[:, :, time:] = new
    return joined


class Attention(nn.Module):
    """Multi-head attention. Its keys and values are made apart from the query, so that they can be kept."""

    def __init__(self, width: int, n_heads: int, d_source: int) -> None:
        super().__init__()
        self.heads = Heads(width, n_heads)
        self.affine_q = glorot_linear(width, width)
        self.affine_k = glorot_linear(d_source, width)
        self.affine_v = glorot_linear(d_source, width)
        self.affine_o = glorot_linear(2 * width, width)

    def remember(self, source: Tensor) -> KeysAndValues:
        return KeysAndValues(self.heads.split(self.affine_k(source)), self.heads.split(self.affine_v(source)))

    def forward(
        self, x: Tensor, source: KeysAndValues, hidden: Tensor | None, drop_n_heads: int, bias: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        weights = self.heads.weigh(self.heads.split(self.affine_q(x)), source.keys, hidden, bias)
        heard = weights @ source.values
        if self.training and drop_n_heads:
            kept = torch.rand(heard.shape[:2], device=x.device).argsort(dim=1) >= drop_n_heads
            heard = heard * kept[..., None, None] * (self.heads.count / (self.heads.count - drop_n_heads))
        return self.affine_o(torch.cat([x, self.heads.join(heard)], dim=-1)), weights


class Bearings(nn.Module):
    """Scores for the tokens by how far each lies from the last step's place in the text.

    A plain decoder carries nothing from step to step but its frames, and must find its place anew from their sound.
    Learning that is most of its training, and failing at it is what skips and repeats words.
    """

    def __init__(self, width: int, n_heads: int, reach: int) -> None:
        super().__init__()
        self.reach, self.heads = reach, Heads(width, n_heads)
        self.linear = nn.Linear(width, n_heads * (2 * reach + 1))
        nn.init.zeros_(self.linear.weight)
        self.linear.bias.detach().copy_(-(torch.arange(-reach, reach + 1) - 1).abs().repeat(n_heads))

    def forward(self, x: Tensor, places: Tensor, tokens: int) -> Tensor:
        """`places` is (batch, steps), and the result (batch, heads, steps, tokens)."""
        offsets = (torch.arange(tokens, device=x.device) - places[:, None, :, None]).clamp(-self.reach, self.reach)
        return self.heads.split(self.linear(x)).gather(3, (offsets + self.reach).expand(-1, self.heads.count, -1, -1))


class FeedForward(nn.Module):
    def __init__(self, width: int, d_hidden: int, dropout: float) -> None:
        super().__init__()
        self.linear1, self.linear2 = glorot_linear(width, d_hidden), glorot_linear(d_hidden, width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor) -> Tensor:
        return self.linear2(self.dropout(self.linear1(x).relu()))


class EncoderLayer(nn.Module):
    def __init__(self, width: int, n_heads: int, d_ffn: int, dropout: float) -> None:
        super().__init__()
        self.layer_norm1, self.self_mha = nn.LayerNorm(width, eps=1e-6), Attention(width, n_heads, width)
        self.layer_norm2, self.ffn = nn.LayerNorm(width, eps=1e-6), FeedForward(width, d_ffn, dropout)
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor, hidden: Tensor, drop_n_heads: int) -> tuple[Tensor, Tensor]:
        normed = self.layer_norm1(x)
        attended, weights = self.self_mha(normed, self.self_mha.remember(normed), hidden, drop_n_heads)
        x = x + self.dropout(attended)
        return x + self.dropout(self.ffn(self.layer_norm2(x))), weights


class DecoderLayer(nn.Module):
    def __init__(self, width: int, n_heads: int, d_ffn: int, dropout: float, d_memory: int, reach: int) -> None:
        super().__init__()
        self.layer_norm1, self.self_mha = nn.LayerNorm(width, eps=1e-6), Attention(width, n_heads, width)
        self.layer_norm2, self.cross_mha = nn.LayerNorm(width, eps=1e-6), Attention(width, n_heads, d_memory)
        self.bearings = Bearings(width, n_heads, reach) if reach else None
        self.layer_norm3, self.ffn = nn.LayerNorm(width, eps=1e-6), FeedForward(width, d_ffn, dropout)
        self.dropout = nn.Dropout(dropout)

    def forward(
        self,
        x: Tensor,
        past: KeysAndValues,
        slot: Tensor | None,
        future: Tensor | None,
        text: KeysAndValues,
        text_padding: Tensor | None,
        places: Tensor,
        drop_n_heads: int,
    ) -> tuple[Tensor, KeysAndValues, Tensor]:
        """The output, the past with these steps added, and the weights of attention to the text."""
        normed = self.layer_norm1(x)
        past = KeysAndValues(*map(_extended, past, self.self_mha.remember(normed), (slot, slot)))
        x = x + self.dropout(self.self_mha(normed, past, future, drop_n_heads)[0])
        normed = self.layer_norm2(x)
        bias = None if self.bearings is None else self.bearings(normed, places, text.keys.shape[2])
        attended, weights = self.cross_mha(normed, text, text_padding, drop_n_heads, bias)
        x = x + self.dropout(attended)
        return x + self.dropout(self.ffn(self.layer_norm3(x))), past, weights


class CausalPostnet(nn.Module):
    """A postnet that sees no later frame, so that its output can be the decoder's next input."""

    def __init__(self, d_mel: int, d_hidden: int, kernel_size: int, n_layers: int) -> None:
        super().__init__()
        widths = postnet_widths(d_mel, d_hidden, n_layers)
        self.history_shapes = [(kernel_size - 1, width) for width, _ in widths]
        self.convs = nn.ModuleList(SequenceConv(*pair, kernel_size, causal=True) for pair in widths)
        self.norms = nn.ModuleList(BatchNorm(width, eps=1e-3, momentum=0.01) for _, width in widths)
        self.last_bn = BatchNorm(d_mel, eps=1e-3, momentum=0.01)

    def forward(self, mel: Tensor, history: list[Tensor], padding: Tensor | None) -> tuple[Tensor, list[Tensor]]:
        """`history` holds the last inputs of each convolution."""
        x = mel
        kept: list[Tensor] = []
        for conv, norm, before in zip(self.convs, self.norms, history, strict=True):
            x = torch.cat([before, x.tanh() if kept else x], dim=1)
            kept.append(x[:, mel.shape[1] :])
            x = norm(conv(x), padding)
        return self.last_bn(mel + x, padding), kept


class Memory(NamedTuple):
    """The encoded text, as each decoder layer reads it."""

    layers: list[KeysAndValues]
    padding: Tensor | None
    """(batch, 1, 1, tokens)"""

    def contiguous(self) -> Self:
        """Or every step would copy the keys and values, to multiply all heads at once."""
        return self._replace(layers=[KeysAndValues(*(each.contiguous() for each in layer)) for layer in self.layers])


class DecoderState(NamedTuple):
    """All that later steps need of earlier ones."""

    frame: Tensor
    """(batch, 1, d_mel): the last one made."""
    position: Tensor
    """(1,): how many frames have been made."""
    place: Tensor
    """(batch, 1): the token that the last step was on. Only a model with `Bearings` keeps it up."""
    layers: list[KeysAndValues]
    postnet: list[Tensor]
    slot: Tensor | None = None
    """(1,): where the next step goes in `layers`, if those have a fixed size."""

    def with_room(self, steps: int) -> Self:
        """A first state whose shapes never change for so many steps, as a CUDA graph needs. It is written in place."""
        layers = [KeysAndValues(*(F.pad(each, (0, 0, 0, steps)) for each in layer)) for layer in self.layers]
        return self._replace(layers=layers, slot=torch.zeros_like(self.position))


class Prediction(NamedTuple):
    mel_output: Tensor
    mel_intermediate: Tensor
    cross_attention_weights: list[Tensor]
    stop_logits: Tensor


def lead_of_stop(stop_logits: Tensor) -> Tensor:
    return stop_logits[..., STOP] - stop_logits[..., :STOP].amax(-1)


class TransformerTTS(Model):
    """Symbols to a log-mel spectrogram, `r` frames a step. Id 0 is padding.

    Mels are (batch, frames, d_mel). Attention weights are lists with a (batch, heads, queries, tokens) for each layer.
    """

    stored_types: ClassVar[Mapping[str, Any]] = {"frontend": Size}

    def __init__(
        self,
        frontend: Frontend | int,
        d_encoder: Size,
        d_decoder: Size,
        d_mel: Size,
        n_heads: Size,
        d_ffn: Size,
        encoder_layers: Depth,
        decoder_layers: Depth,
        d_prenet: Size,
        d_postnet: Size,
        postnet_layers: Depth,
        postnet_kernel_size: Size,
        max_reduction_factor: Depth,
        decoder_prenet_dropout: Rate,
        dropout: Rate,
        n_tones: Count | None = None,
        *,
        reduction_factor: Depth | None = None,
        drop_n_heads: Count = 0,
        padding_idx: Count = 0,
        prenet_dropout: Rate | None = None,
        d_global_condition: Count | None = None,
        encoder_conv_layers: Annotated[int, msgspec.Meta(ge=0, le=128)] = 0,
        attention_reach: Count = 0,
    ) -> None:
        """`frontend` may be just the size of its vocabulary.

        `decoder_prenet_dropout` has no effect: Parakeet's prenet used `dropout`, and its weights were trained so.
        `prenet_dropout` does what that one was meant to. A global condition joins each token, as in Tacotron 2.
        With an `attention_reach`, in tokens, the decoder has `Bearings`, and the first head of its last layer must be
        taught to follow the text.
        """
        super().__init__()
        self.frontend = None if isinstance(frontend, int) else frontend
        if isinstance(frontend, int):
            vocab_size = frontend
        else:
            vocab_size, padding_idx = frontend.vocab_size, frontend.vocab.padding_index
        if padding_idx >= vocab_size:
            raise InputError(f"the padding id {padding_idx} is not among the {vocab_size} symbols")
        self.config.update(frontend=vocab_size, padding_idx=padding_idx)
        self.padding_idx, self.d_mel, self.n_heads, self.max_r = padding_idx, d_mel, n_heads, max_reduction_factor
        self.attention_reach = attention_reach
        self.d_encoder, self.d_decoder, self.d_global_condition = d_encoder, d_decoder, d_global_condition or 0
        d_memory = d_encoder + self.d_global_condition
        self.set_constants(reduction_factor or max_reduction_factor, drop_n_heads)

        self.encoder_prenet = uniform_embedding(vocab_size, d_encoder, 0.05, padding_idx)
        self.tone_embed = uniform_embedding(n_tones, d_encoder, 0.005, padding_idx=0) if n_tones else None
        self.encoder_convs = nn.ModuleList(SequenceConv(d_encoder, d_encoder, 5) for _ in range(encoder_conv_layers))
        self.encoder_pe_scalar = nn.Parameter(torch.ones(1))
        self.encoder = nn.ModuleList(EncoderLayer(d_encoder, n_heads, d_ffn, dropout) for _ in range(encoder_layers))

        self.decoder_prenet = Prenet(d_mel, d_prenet, dropout if prenet_dropout is None else prenet_dropout, bias=True)
        self.prenet_projection = glorot_linear(d_prenet, d_decoder)
        self.decoder_pe_scalar = nn.Parameter(torch.ones(1))
        self.decoder = nn.ModuleList(
            DecoderLayer(d_decoder, n_heads, d_ffn, dropout, d_memory, attention_reach) for _ in range(decoder_layers)
        )
        self.final_proj = glorot_linear(d_decoder, max_reduction_factor * d_mel)
        self.stop_conditioner = glorot_linear(d_mel, 3)
        self.decoder_postnet = CausalPostnet(d_mel, d_postnet, postnet_kernel_size, postnet_layers)
        self.dropout = nn.Dropout(dropout)

    def set_constants(self, reduction_factor: int, drop_n_heads: int) -> None:
        """Set what training changes by schedule: the frames a step, and the heads dropped from each attention."""
        if not 1 <= reduction_factor <= self.max_r:
            raise InputError(f"the reduction factor must be from 1 to {self.max_r}, not {reduction_factor}")
        if not 0 <= drop_n_heads < self.n_heads:
            raise InputError(f"drop_n_heads must be from 0 to {self.n_heads - 1}, not {drop_n_heads}")
        self.r, self.drop_n_heads = reduction_factor, drop_n_heads
        self.config.update(reduction_factor=reduction_factor, drop_n_heads=drop_n_heads)

    def encode(
        self, text: Tensor, tones: Tensor | None = None, global_condition: Tensor | None = None
    ) -> tuple[Tensor, list[Tensor], Tensor]:
        """The encoded text, the attention weights, and a mask, (batch, 1, tokens), that is 0 at padding."""
        x = add_tones(self.encoder_prenet(text), self.tone_embed, tones) * math.sqrt(self.d_encoder)
        for conv in self.encoder_convs:
            x = x + conv(x, text == self.padding_idx).relu()
        positions = sinusoids(torch.arange(text.shape[1], device=text.device), self.d_encoder)
        x = self.dropout(x + self.encoder_pe_scalar * positions.to(x.dtype))
        padding, all_weights = (text == self.padding_idx)[:, None], []
        for layer in self.encoder:
            x, weights = layer(x, padding[:, None], self.drop_n_heads)
            all_weights.append(weights)
        return with_condition(x, global_condition, self.d_global_condition), all_weights, (~padding).to(x.dtype)

    def start(self, encoder_output: Tensor, encoder_padding_mask: Tensor | None) -> tuple[Memory, DecoderState]:
        layers = [cast(DecoderLayer, layer).cross_mha.remember(encoder_output) for layer in self.decoder]
        padding = None if encoder_padding_mask is None else encoder_padding_mask[:, None] == 0
        batch, zeros = encoder_output.shape[0], encoder_output.new_zeros
        nothing = zeros(batch, self.n_heads, 0, self.d_decoder // self.n_heads)
        return Memory(layers, padding), DecoderState(
            frame=zeros(batch, 1, self.d_mel) + START_VALUE,
            position=zeros(1, dtype=torch.long),
            place=zeros(batch, 1, dtype=torch.long),
            layers=[KeysAndValues(nothing, nothing) for _ in layers],
            postnet=[zeros(batch, *shape) for shape in self.decoder_postnet.history_shapes],
        )

    def position_codes(self, frames: Tensor) -> Tensor:
        return self.decoder_pe_scalar * sinusoids(frames, self.d_decoder).to(self.decoder_pe_scalar.dtype)

    def next_place(self, place: Tensor, last_weights: Tensor) -> Tensor:
        """The median of the head that follows the text, and never back."""
        return (last_weights[:, 0].cumsum(-1) < 0.5).sum(-1).maximum(place) if self.attention_reach else place

    def _predict(
        self,
        inputs: Tensor,
        memory: Memory,
        state: DecoderState,
        *,
        noise: Tensor | None = None,
        padding: Tensor | None = None,
    ) -> tuple[Prediction, DecoderState]:
        """Decode all the steps from the start, or one more step. `inputs` has a frame for each."""
        batch, steps, _ = inputs.shape
        step = torch.arange(steps, device=inputs.device)
        future, slot = step > step[:, None] if steps > 1 else None, state.slot
        if slot is not None:
            future = torch.arange(state.layers[0].keys.shape[2], device=inputs.device) > slot

        x = self.prenet_projection(self.decoder_prenet(inputs, noise)) * math.sqrt(self.d_decoder)
        x = self.dropout(x + self.position_codes(state.position + step * self.r))
        pasts, all_weights = [], []
        for layer, past, text in zip(self.decoder, state.layers, memory.layers, strict=True):
            x, past, weights = layer(x, past, slot, future, text, memory.padding, state.place, self.drop_n_heads)
            pasts.append(past)
            all_weights.append(weights)

        in_use = slice(self.r * self.d_mel)
        rough = F.linear(x, self.final_proj.weight[in_use], self.final_proj.bias[in_use]).view(batch, -1, self.d_mel)
        mel, history = self.decoder_postnet(rough, state.postnet, padding)
        position, slot = state.position + steps * self.r, None if slot is None else slot + 1
        after = DecoderState(mel[:, -1:], position, state.place, pasts, history, slot)
        return Prediction(mel, rough, all_weights, self.stop_conditioner(rough)), after

    def decode(
        self,
        encoder_output: Tensor,
        input: Tensor,
        encoder_padding_mask: Tensor,
        output_lens: Tensor | None = None,
        places: Tensor | None = None,
    ) -> Prediction:
        padding = None if output_lens is None else padding_mask(output_lens, input.shape[1] * self.r)
        memory, state = self.start(encoder_output, encoder_padding_mask)
        if self.attention_reach:
            if places is None:
                raise InputError("this model was built with an attention_reach: pass `places`, one for each step")
            state = state._replace(place=places)
        return self._predict(input, memory, state, padding=padding)[0]

    def step(self, memory: Memory, state: DecoderState, noise: Tensor | None = None) -> tuple[Step, DecoderState]:
        """Running free. The attention is (batch, layers, heads, tokens); any one of the frames can call the stop."""
        (mel, _, weights, logits), state = self._predict(state.frame, memory, state, noise=noise)
        state = state._replace(place=self.next_place(state.place, weights[-1]))
        return Step(mel, torch.stack(weights, dim=1).squeeze(3), lead_of_stop(logits)), state

    def forward(
        self,
        text: Tensor,
        mel: Tensor,
        tones: Tensor | None = None,
        *,
        output_lens: Tensor | None = None,
        global_condition: Tensor | None = None,
        places: Tensor | None = None,
    ) -> dict[str, Any]:
        """Teacher forcing. `mel` is the decoder's input as it stands: the start frame, then every `r`-th true frame.

        `output_lens`, in output frames, keeps padding out of the postnet's statistics in training. `places`,
        (batch, steps), is for `Bearings`: the token that was being said in the step before each.
        """
        encoded, encoder_weights, mask = self.encode(text, tones, global_condition)
        return self.decode(encoded, mel, mask, output_lens, places)._asdict() | {
            "encoder_attention_weights": encoder_weights
        }

    @torch.no_grad()
    def infer(
        self,
        input: Tensor,
        max_length: int = 1000,
        verbose: bool = True,
        tones: Tensor | None = None,
        *,
        global_condition: Tensor | None = None,
    ) -> dict[str, Any]:
        """Decode a padded batch until each item has stopped or has `max_length` frames. `verbose` shows progress.

        Beside `mel_output` and the attention weights, the result has each item's `output_lens`, in frames, and whether
        it `reached_limit`. The last step is kept whole, with its end frame: leave it out on the way to a vocoder.
        """
        input = torch.atleast_2d(input)  # Parakeet documents a single text as having no batch axis
        check_request(input, max_length, "max_length")
        encoded, encoder_weights, mask = self.encode(input, tones, global_condition)
        memory, state = self.start(encoded, None if mask.all() else mask)
        with trange(math.ceil(max_length / self.r), desc="Decoding", unit="step", disable=not verbose) as budget:
            advance = functools.partial(self.step, memory)
            (frames, attention, _), steps, reached_limit = run_free(advance, state, stop_token, budget, "max_length")
        output_lens = (steps * self.r).clamp(max=max_length)
        mel = frames.flatten(1, 2)[:, :max_length]
        return {
            "mel_output": zero_padding(mel, padding_mask(output_lens, mel.shape[1])),
            "encoder_attention_weights": encoder_weights,
            "cross_attention_weights": list(attention.permute(2, 0, 3, 1, 4)),
            "output_lens": output_lens,
            "reached_limit": reached_limit,
        }

    @classmethod
    def from_pretrained(
        cls,
        frontend: Frontend | None,
        config: ConfigSource,
        checkpoint_path: CheckpointSource,
        *,
        reduction_factor: int | None = None,
    ) -> Self:
        """Load a Parakeet 0.3 checkpoint. With no front end, the weights give the size of the vocabulary.

        The weights do not tell the reduction factor. Unless it is given, it is the one that the config schedules for
        the training step in the checkpoint's name.
        """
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
            **RELEASED,
            "n_tones": checkpoint.size("tone_embed.weight"),
            **config.section("model").pick(cls.argument_names()),
            "frontend": frontend.vocab_size if frontend else checkpoint.size("encoder_prenet.weight") or 81,
            "padding_idx": frontend.vocab.padding_index if frontend else 0,
            "d_mel": config.section("data").get("n_mels", Size, 80),
            "reduction_factor": max(factors),
            "drop_n_heads": max(scheduled("drop_n_heads")),
        }
        model = checkpoint.load(cls.outline(arguments, config.source), _PADDLE_NAMES)
        model.frontend = frontend
        return model


RELEASED = {
    "d_encoder": 512,
    "d_decoder": 256,
    "n_heads": 4,
    "d_ffn": 1024,
    "encoder_layers": 4,
    "decoder_layers": 4,
    "d_prenet": 256,
    "d_postnet": 256,
    "postnet_layers": 5,
    "postnet_kernel_size": 5,
    "max_reduction_factor": 10,
    "decoder_prenet_dropout": 0.5,
    "dropout": 0.1,
}
_RELEASED_SCHEDULES = {"reduction_factor": [(0, 10), (80000, 4), (200000, 2)], "drop_n_heads": [(0, 0), (15000, 1)]}
_PADDLE_NAMES = {
    r"prenet\.linear": "prenet.lin",
    "prenet_projection": "decoder_prenet.lin3",
    r"convs\.(\d+)": r"convs.\1.conv",
    r"norms\.(\d+)": r"convs.\1.bn",
}


class TransformerTTSLoss(nn.Module):
    """Absolute error of both mels, and the cross-entropy of the stop classes, in which the one stop weighs more."""

    def __init__(self, stop_loss_scale: float) -> None:
        super().__init__()
        self.stop_loss_scale = stop_loss_scale

    def forward(
        self, mel_output: Tensor, mel_intermediate: Tensor, mel_target: Tensor, stop_logits: Tensor, stop_probs: Tensor
    ) -> dict[str, Tensor]:
        """`stop_probs`, (batch, frames), holds each frame's class, and so marks the padding: a frame may be zero."""
        valid = stop_probs != PADDING
        is_last = valid & ~F.pad(valid[:, 1:], (0, 1))
        weights = torch.where(is_last, self.stop_loss_scale, 1.0)[valid]
        entropies = F.cross_entropy(stop_logits[valid], stop_probs[valid].long(), reduction="none")
        terms = {
            "mel_loss1": masked_mean((mel_output - mel_target).abs(), ~valid),
            "mel_loss2": masked_mean((mel_intermediate - mel_target).abs(), ~valid),
            "stop_loss": (weights * entropies).sum() / weights.sum(),
        }
        return {"loss": torch.stack(list(terms.values())).sum(), **terms}
