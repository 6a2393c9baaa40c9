"""Transformer TTS (Li et al., 2019), as Parakeet 0.3 built it.

Parakeet departs from the paper in having no convolutions before the encoder, layer norms before each sub-layer, an
attention output that also sees its query, a causal postnet inside the decoding loop, and a stop class for each frame.
It trains with a reduction factor that falls over time, and drops whole attention heads.

Two options, which Parakeet lacks, let a small model learn in minutes: the paper's convolutions, and a
`RelativePositionBias`. Teacher forcing and free running are both `TransformerTTS._predict`, on all steps or on one.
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
from parrotlet.models.optimized import kv_cache
from parrotlet.models.optimized.kv_cache import KeysAndValues
from parrotlet.models.paddle import CheckpointSource, ConfigSource, loaders
from parrotlet.models.prediction import AttentionModel, check_request, run_free
from parrotlet.models.storage import Count, Depth, Rate, Size
from parrotlet.text.parakeet.vocab import Frontend

PADDING, GO_ON, STOP = range(3)
"""The classes of `stop_logits`."""
START_VALUE, END_VALUE = 0.5, -0.5
"""Training puts a frame of the first before each mel, and a frame of the second after it."""


class Attention(nn.Module):
    """Multi-head attention. Its keys and values are made apart from the query, so that they can be kept."""

    def __init__(self, width: int, n_heads: int, d_source: int) -> None:
        super().__init__()
        self.heads = Heads(width, n_heads)
        self.affine_q = glorot_linear(width, width)
        self.affine_k = glorot_linear(d_source, width)
        self.affine_v = glorot_linear(d_source, width)
        self.affine_o = glorot_linear(2 * width, width)

    def project_kv(self, source: Tensor) -> KeysAndValues:
        return KeysAndValues(self.heads.split(self.affine_k(source)), self.heads.split(self.affine_v(source)))

    def forward(
        self, x: Tensor, source: KeysAndValues, mask: Tensor | None, drop_n_heads: int, bias: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The output, and the weights, (batch, heads, queries, keys), which are 0 where `mask` is true."""
        weights = self.heads.weigh(self.heads.split(self.affine_q(x)), source.keys, mask, bias)
        context = weights @ source.values
        if self.training and drop_n_heads:
            kept = torch.rand(context.shape[:2], device=x.device).argsort(dim=1) >= drop_n_heads
            context = context * kept[..., None, None] * (self.heads.count / (self.heads.count - drop_n_heads))
        return self.affine_o(torch.cat([x, self.heads.join(context)], dim=-1)), weights


class RelativePositionBias(nn.Module):
    """A bias on attention to each token, by how far it lies from the token that the last step was on.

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

    def forward(self, x: Tensor, mask: Tensor, drop_n_heads: int) -> tuple[Tensor, Tensor]:
        normed = self.layer_norm1(x)
        attended, weights = self.self_mha(normed, self.self_mha.project_kv(normed), mask, drop_n_heads)
        x = x + self.dropout(attended)
        return x + self.dropout(self.ffn(self.layer_norm2(x))), weights


class DecoderLayer(nn.Module):
    def __init__(self, width: int, n_heads: int, d_ffn: int, dropout: float, d_memory: int, reach: int) -> None:
        super().__init__()
        self.layer_norm1, self.self_mha = nn.LayerNorm(width, eps=1e-6), Attention(width, n_heads, width)
        self.layer_norm2, self.cross_mha = nn.LayerNorm(width, eps=1e-6), Attention(width, n_heads, d_memory)
        self.bearings = RelativePositionBias(width, n_heads, reach) if reach else None  # so named in files
        self.layer_norm3, self.ffn = nn.LayerNorm(width, eps=1e-6), FeedForward(width, d_ffn, dropout)
        self.dropout = nn.Dropout(dropout)

    def forward(
        self,
        x: Tensor,
        past: KeysAndValues,
        slot: Tensor | None,
        causal_mask: Tensor | None,
        text: KeysAndValues,
        text_padding: Tensor | None,
        places: Tensor,
        drop_n_heads: int,
    ) -> tuple[Tensor, KeysAndValues, Tensor]:
        """The output, the past with these steps added, and the weights of attention to the text."""
        normed = self.layer_norm1(x)
        past = kv_cache.append(past, self.self_mha.project_kv(normed), slot)
        x = x + self.dropout(self.self_mha(normed, past, causal_mask, drop_n_heads)[0])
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


class DecoderState(NamedTuple):
    """All that later steps need of earlier ones."""

    frame: Tensor
    """(batch, 1, d_mel): the last one made."""
    position: Tensor
    """(1,): how many frames have been made."""
    place: Tensor
    """(batch, 1): the token that the last step was on. Only a model with `RelativePositionBias` keeps it up."""
    layers: list[KeysAndValues]
    postnet: list[Tensor]
    slot: Tensor | None = None
    """(1,): where the next step goes in `layers`, after `kv_cache.preallocate`."""


class Prediction(NamedTuple):
    """The decoder's part of the result of `TransformerTTS.forward`."""

    mel_output: Tensor
    mel_intermediate: Tensor
    cross_attention_weights: list[Tensor]
    stop_logits: Tensor


def lead_of_stop(stop_logits: Tensor) -> Tensor:
    """The logit of STOP less the highest of the others: positive where STOP is the likeliest class."""
    return stop_logits[..., STOP] - stop_logits[..., :STOP].amax(-1)


class TransformerTTS(AttentionModel):
    """Symbols to a log-mel spectrogram, by a Transformer that makes `r` frames a step.

    `RELEASED` holds the sizes of Parakeet's released model: `TransformerTTS(English(), d_mel=80, **RELEASED)`.

    Args:
        frontend: A front end such as `parrotlet.text.English()`, or just the number of symbols.
        d_encoder: The width of the embeddings and the encoder.
        d_decoder: The width of the decoder.
        d_mel: The channels of a frame.
        n_heads: The heads of every attention. It must divide both widths.
        d_ffn: The hidden width of every feed-forward layer.
        encoder_layers: The number of encoder layers.
        decoder_layers: The number of decoder layers.
        d_prenet: The width of the decoder's prenet.
        d_postnet: The channels of the postnet.
        postnet_layers: Its number of convolutions.
        postnet_kernel_size: Their kernel size, in frames.
        max_reduction_factor: The most frames that a step can make.
        decoder_prenet_dropout: Has no effect, as in Parakeet, whose weights were trained so. See `prenet_dropout`.
        dropout: The dropout after the position codes, in the feed-forward layers, and after every sub-layer.
        n_tones: The number of tones, whose embeddings are added to the symbols'. Tone 0 is padding. None for no tones.
        reduction_factor: The frames that a step makes at first. By default, `max_reduction_factor`.
        drop_n_heads: How many heads of each attention are dropped in training.
        padding_idx: The id that pads a text. A front end gives its own.
        prenet_dropout: The prenet's dropout; by default, `dropout`. It acts in evaluation too.
        d_global_condition: The width of a vector, such as a speaker embedding, that is joined to each encoded token.
        encoder_conv_layers: The number of residual convolutions before the encoder.
        attention_reach: If not 0, attention to the text has a `RelativePositionBias` over so many tokens on each
            side. The first head of the last layer must then be taught to follow the text.

    Attributes:
        r: The reduction factor in force. `set_constants` changes it.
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
        """Run the encoder, with arguments as for `forward`.

        Returns:
            The encoded text, (batch, tokens, d_encoder + d_global_condition); each layer's attention weights,
                (batch, heads, tokens, tokens); and a mask, (batch, 1, tokens), that is 0 at padding and 1 elsewhere.
        """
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
        """What `step` needs, from the encoded text and the mask that `encode` gave."""
        layers = [cast(DecoderLayer, layer).cross_mha.project_kv(encoder_output) for layer in self.decoder]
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
        """The decoder's scaled position encoding of frame numbers, (time,) to (time, d_decoder)."""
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
        slot = state.slot
        causal_mask = step > step[:, None] if steps > 1 else kv_cache.unwritten(state.layers[0], slot)

        x = self.prenet_projection(self.decoder_prenet(inputs, noise)) * math.sqrt(self.d_decoder)
        x = self.dropout(x + self.position_codes(state.position + step * self.r))
        pasts, all_weights = [], []
        for layer, past, text in zip(self.decoder, state.layers, memory.layers, strict=True):
            x, past, weights = layer(x, past, slot, causal_mask, text, memory.padding, state.place, self.drop_n_heads)
            pasts.append(past)
            all_weights.append(weights)

        in_use = slice(self.r * self.d_mel)
        frames = F.linear(x, self.final_proj.weight[in_use], self.final_proj.bias[in_use])
        intermediate = frames.view(batch, -1, self.d_mel)
        mel, history = self.decoder_postnet(intermediate, state.postnet, padding)
        position, slot = state.position + steps * self.r, None if slot is None else slot + 1
        after = DecoderState(mel[:, -1:], position, state.place, pasts, history, slot)
        return Prediction(mel, intermediate, all_weights, self.stop_conditioner(intermediate)), after

    def decode(
        self,
        encoder_output: Tensor,
        input: Tensor,
        encoder_padding_mask: Tensor,
        output_lens: Tensor | None = None,
        places: Tensor | None = None,
    ) -> Prediction:
        """Teacher forcing on what `encode` gave. `input` is the `mel` of `forward`; the rest is as there."""
        padding = None if output_lens is None else padding_mask(output_lens, input.shape[1] * self.r)
        memory, state = self.start(encoder_output, encoder_padding_mask)
        if self.attention_reach:
            if places is None:
                raise InputError("this model was built with an attention_reach: pass `places`, one for each step")
            state = state._replace(place=places)
        return self._predict(input, memory, state, padding=padding)[0]

    def step(self, memory: Memory, state: DecoderState, noise: Tensor | None = None) -> tuple[Step, DecoderState]:
        """One free-running step: `r` frames, attention (batch, layers, heads, tokens) and a stop score a frame."""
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
        """Teacher forcing: predict each step's `r` frames from the true frames before them.

        Args:
            text: Symbol ids, (batch, tokens), padded with `padding_idx`.
            mel: The decoder's input, (batch, steps, d_mel): a frame of `START_VALUE`, then every `r`-th true frame.
            tones: Tone ids, (batch, tokens), for a model with `n_tones`.
            output_lens: Each item's number of output frames, (batch,). It keeps padding out of the postnet's
                statistics in training.
            global_condition: (batch, d_global_condition), for a model that takes one.
            places: For a model with an `attention_reach`: the token that was being said in the step before each,
                (batch, steps).

        Returns:
            A dict:

                - `mel_output`: the frames after the postnet, (batch, steps * r, d_mel).
                - `mel_intermediate`: the same before the postnet.
                - `stop_logits`: (batch, steps * r, 3), for the classes `PADDING`, `GO_ON` and `STOP`.
                - `encoder_attention_weights`: a list with a (batch, heads, tokens, tokens) for each layer.
                - `cross_attention_weights`: a list with a (batch, heads, steps, tokens) for each layer.
        """
        encoded, encoder_weights, mask = self.encode(text, tones, global_condition)
        decoded = self.decode(encoded, mel, mask, output_lens, places)
        return decoded._asdict() | {"encoder_attention_weights": encoder_weights}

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
        """Free running: decode from the model's own frames, until each item has stopped.

        Args:
            input: Symbol ids, (tokens,) or (batch, tokens), padded with `padding_idx`.
            max_length: The limit of frames. Reaching it gives a `ParrotletWarning`.
            verbose: Show a progress bar.
            tones: Tone ids, (batch, tokens), for a model with `n_tones`.
            global_condition: (batch, d_global_condition), for a model that takes one.

        Returns:
            A dict:

                - `mel_output`: (batch, frames, d_mel), zero beyond an item's length. The last step holds the frame
                  that marks the end, which is not speech: leave that step out on the way to a vocoder.
                - `encoder_attention_weights` and `cross_attention_weights`: as from `forward`.
                - `stop_scores`: (batch, frames), the logit of `STOP` less the highest other. Positive means stop.
                - `output_lens`: each item's number of frames, (batch,).
                - `reached_limit`: (batch,), true for an item that never stopped.
        """
        input = torch.atleast_2d(input)  # Parakeet documents a single text as having no batch axis
        check_request(input, max_length, "max_length")
        encoded, encoder_weights, mask = self.encode(input, tones, global_condition)
        memory, state = self.start(encoded, None if mask.all() else mask)
        with trange(math.ceil(max_length / self.r), desc="Decoding", unit="step", disable=not verbose) as budget:
            advance = functools.partial(self.step, memory)
            (frames, attention, stop), steps, reached_limit = run_free(advance, state, stop_token, budget, "max_length")
        output_lens = (steps * self.r).clamp(max=max_length)
        mel = frames.flatten(1, 2)[:, :max_length]
        return {
            "mel_output": zero_padding(mel, padding_mask(output_lens, mel.shape[1])),
            "encoder_attention_weights": encoder_weights,
            "cross_attention_weights": list(attention.permute(2, 0, 3, 1, 4)),
            "stop_scores": stop.flatten(1)[:, :max_length],
            "output_lens": output_lens,
            "reached_limit": reached_limit,
        }

    def _decode_sentence(self, ids: Tensor, tones: Tensor, condition: Tensor | None, max_frames: int) -> Step:
        made = self.infer(ids, max_frames, False, tones, global_condition=condition)
        layers, stop = made["cross_attention_weights"], made["stop_scores"][0]
        heads = layers[-1][0, :1] if self.attention_reach else torch.cat(layers, dim=1)[0]
        # The frame that marks the end is not speech. The last frame that is gets its stop score.
        end = int((stop > 0).int().argmax()) if (stop > 0).any() else len(stop)
        frames = max(end, 1)
        stop = torch.cat([stop[: frames - 1], stop[frames - 1 : end + 1].amax(0, keepdim=True)])
        return Step(made["mel_output"][0, :frames], heads.transpose(0, 1).repeat_interleave(self.r, 0)[:frames], stop)

    @classmethod
    def from_pretrained(
        cls,
        frontend: Frontend | None,
        config: ConfigSource,
        checkpoint_path: CheckpointSource,
        *,
        reduction_factor: int | None = None,
    ) -> Self:
        """Load a Parakeet 0.3 checkpoint, in evaluation mode.

        Args:
            frontend: The one that it was trained with. With None, the weights give the number of symbols.
            config: The path of `config.yaml`, a mapping, or None for the released sizes.
            checkpoint_path: A `.pdparams` file. The suffix may be left out.
            reduction_factor: The weights do not tell it. By default it is the one that the config schedules for the
                training step in the checkpoint's name.
        """
        model = loaders.transformer_tts(cls, RELEASED, frontend, config, checkpoint_path, reduction_factor)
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
"""The sizes of Parakeet's released model."""


class TransformerTTSLoss(nn.Module):
    """Absolute error of both mels, and the cross-entropy of the stop classes, in which the one stop weighs more.

    Args:
        stop_loss_scale: The weight of each item's last frame in the cross-entropy. The others have 1.
    """

    def __init__(self, stop_loss_scale: float) -> None:
        super().__init__()
        self.stop_loss_scale = stop_loss_scale

    def forward(
        self, mel_output: Tensor, mel_intermediate: Tensor, mel_target: Tensor, stop_logits: Tensor, stop_probs: Tensor
    ) -> dict[str, Tensor]:
        """Compare a result of `TransformerTTS.forward` with its targets.

        Args:
            mel_output: Its `mel_output`, (batch, frames, d_mel).
            mel_intermediate: Its `mel_intermediate`, of the same shape.
            mel_target: The true frames, of the same shape. Each item ends with a frame of `END_VALUE`.
            stop_logits: Its `stop_logits`, (batch, frames, 3).
            stop_probs: Each frame's class, (batch, frames): `GO_ON` (1), `STOP` (2), or `PADDING` (0), which counts
                for nothing.

        Returns:
            A dict of scalars: `mel_loss1` (after the postnet), `mel_loss2` (before it), `stop_loss`, and their sum
                as `loss`.
        """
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
