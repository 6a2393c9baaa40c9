"""Tacotron 2 (Shen et al., 2018, section 2.2), as Parakeet 0.3 built it.

Parakeet departs from the paper in having dropout where the paper has zoneout, and in offering tones, a global
condition such as a speaker embedding, several frames a step, and stopping by attention instead of by a stop token.
"""

import contextlib
import copy
import itertools
import math
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from parrotlet.decoding.autoregressive import AttentionStop, Step, stop_token
from parrotlet.errors import InputError
from parrotlet.models.autoregressive import check_request, run_free, steps_for
from parrotlet.models.layers import (
    BatchNorm,
    Postnet,
    Prenet,
    SequenceConv,
    add_tones,
    glorot_linear,
    masked_mean,
    padding_mask,
    uniform_embedding,
    with_condition,
    zero_padding,
)
from parrotlet.models.optimized.attention_loop import Operands, attend_throughout
from parrotlet.models.optimized.few_rows import LSTMCell
from parrotlet.models.optimized.lstm_loop import lstm_throughout
from parrotlet.models.paddle import Checkpoint, CheckpointSource, Config, ConfigSource
from parrotlet.models.storage import Count, Depth, Model, Rate, Size


def _lstm(x: Tensor, weights: list[nn.Parameter], *, batch_first: bool) -> Tensor:
    """One layer in one direction, from a state of zeros, as one fused call."""
    x = x.to(weights[0].dtype)
    zeros = x.new_zeros(1, x.shape[0 if batch_first else 1], weights[1].shape[1])
    with _without_float16(x):
        return torch.lstm(x, (zeros, zeros), [*weights], True, 1, 0.0, torch.is_grad_enabled(), False, batch_first)[0]


def _without_float16(x: Tensor) -> contextlib.AbstractContextManager[Any]:
    """cuDNN's LSTM takes even an autocast to bfloat16 to mean float16, in which unscaled gradients vanish."""
    return torch.autocast("cuda", enabled=False) if x.is_cuda and x.requires_grad else contextlib.nullcontext()


class Encoder(nn.Module):
    """Convolutions that give each symbol its neighbours, then a bidirectional LSTM."""

    def __init__(self, width: int, n_layers: int, kernel_size: int, dropout: float) -> None:
        super().__init__()
        if width % 2:
            raise InputError(f"d_encoder must be even, a half for each direction of the LSTM, not {width}")
        self.convs = nn.ModuleList(SequenceConv(width, width, kernel_size) for _ in range(n_layers))
        self.norms = nn.ModuleList(BatchNorm(width) for _ in range(n_layers))
        self.dropout = nn.Dropout(dropout)
        self.lstm = nn.LSTM(width, width // 2, batch_first=True, bidirectional=True)

    def forward(self, x: Tensor, padding: Tensor | None) -> Tensor:
        for conv, norm in zip(self.convs, self.norms, strict=True):
            x = self.dropout(norm(conv(x, padding), padding).relu())
        if padding is None:
            return self.lstm(x)[0]
        if x.is_cpu:
            return self._each_way(x, padding)
        packed = pack_padded_sequence(x, (~padding).sum(1).cpu(), batch_first=True, enforce_sorted=False)
        with _without_float16(x):
            return pad_packed_sequence(self.lstm(packed)[0], batch_first=True, total_length=x.shape[1])[0]

    def _each_way(self, x: Tensor, padding: Tensor) -> Tensor:
        """A CPU has a fused LSTM, but not for packed sequences. So each text is turned round before its padding."""
        places = torch.arange(x.shape[1])
        mirror = torch.where(padding, places, (~padding).sum(1, keepdim=True) - 1 - places)
        rows = (mirror + x.shape[1] * torch.arange(len(x))[:, None]).flatten()

        def turned(x: Tensor) -> Tensor:
            return x.flatten(0, 1).index_select(0, rows).view(x.shape)

        weights = list(self.lstm.parameters())
        both = _lstm(x, weights[:4], batch_first=True), turned(_lstm(turned(x), weights[4:], batch_first=True))
        return zero_padding(torch.cat(both, dim=-1), padding)


class Memory(NamedTuple):
    """The encoded text, as attention reads it at every step."""

    values: Tensor
    """(batch, tokens, d_memory)"""
    keys: Tensor
    """(batch, tokens, d_attention)"""
    padding: Tensor | None


class LocationSensitiveAttention(nn.Module):
    """Additive attention that also sees where it has been, which moves it forward (Chorowski et al., 2015)."""

    def __init__(self, d_query: int, d_memory: int, width: int, filters: int, kernel_size: int) -> None:
        super().__init__()
        self.query_layer = glorot_linear(d_query, width, bias=False)
        self.key_layer = glorot_linear(d_memory, width, bias=False)
        self.location_conv = SequenceConv(2, filters, kernel_size, bias=False)
        self.location_layer = glorot_linear(filters, width, bias=False)
        self.value = glorot_linear(width, 1, bias=False)

    def forward(self, query: Tensor, memory: Memory, last: Tensor, cumulative: Tensor) -> tuple[Tensor, Tensor]:
        """The context, (batch, d_memory), and the alignment that weighs it, (batch, tokens)."""
        location = self.location_layer(self.location_conv(torch.stack([last, cumulative], dim=-1)))
        scores = self.value(torch.tanh(self.query_layer(query)[:, None] + memory.keys + location)).squeeze(-1)
        if memory.padding is not None:
            scores = scores.masked_fill(memory.padding, -math.inf)
        alignment = scores.softmax(-1)
        return torch.bmm(alignment[:, None], memory.values).squeeze(1), alignment


class DecoderState(NamedTuple):
    """What one step hands to the next. Each is (batch, features), and all start at zero."""

    frames: Tensor
    attention_hidden: Tensor
    attention_cell: Tensor
    decoder_hidden: Tensor
    decoder_cell: Tensor
    context: Tensor
    alignment: Tensor
    cumulative_alignment: Tensor


class Decoder(nn.Module):
    """Two LSTMs with attention between them. A step's frames lie side by side, as one vector of `d_output`."""

    def __init__(
        self,
        prenet: Prenet,
        attention: LocationSensitiveAttention,
        *,
        d_output: int,
        d_decoder_rnn: int,
        p_attention_dropout: float,
        p_decoder_dropout: float,
        use_stop_token: bool,
    ) -> None:
        super().__init__()
        d_memory, d_attention_rnn = attention.key_layer.in_features, attention.query_layer.in_features
        self.prenet = prenet
        self.attention_rnn = LSTMCell(prenet.width + d_memory, d_attention_rnn, p_attention_dropout)
        self.attention_layer = attention
        self.decoder_rnn = LSTMCell(d_attention_rnn + d_memory, d_decoder_rnn, p_decoder_dropout)
        self.linear_projection = glorot_linear(d_decoder_rnn + d_memory, d_output)
        self.stop_layer = glorot_linear(d_decoder_rnn + d_memory, 1) if use_stop_token else None

    def start(self, memory: Memory) -> DecoderState:
        batch, tokens, d_memory = memory.values.shape
        first, second = self.attention_rnn.hidden_size, self.decoder_rnn.hidden_size
        widths = self.linear_projection.out_features, first, first, second, second, d_memory, tokens, tokens
        return DecoderState(*(memory.values.new_zeros(batch, width) for width in widths))

    def project(self, hidden: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        """Frames and stop logits, which are zero if there is no stop token."""
        x = torch.cat([hidden, context], dim=-1)
        stop = x.new_zeros(*x.shape[:-1], 1) if self.stop_layer is None else self.stop_layer(x)
        return self.linear_projection(x), stop

    def step(self, memory: Memory, state: DecoderState, noise: Tensor | None = None) -> tuple[Step, DecoderState]:
        """Running free: the input is the last step's output."""
        x = torch.cat([self.prenet(state.frames, noise), state.context], dim=-1)
        query, attention_cell = self.attention_rnn(x, (state.attention_hidden, state.attention_cell))
        context, alignment = self.attention_layer(query, memory, state.alignment, state.cumulative_alignment)
        hidden, cell = self.decoder_rnn(torch.cat([query, context], dim=-1), (state.decoder_hidden, state.decoder_cell))
        frames, stop = self.project(hidden, context)
        cumulative = state.cumulative_alignment + alignment
        after = DecoderState(frames, query, attention_cell, hidden, cell, context, alignment, cumulative)
        return Step(frames, alignment, stop), after

    def tailored_to(self, memory: Memory, *, half_weights: bool) -> tuple[Self, Memory]:
        """An equivalent decoder and memory, for this one text, with fewer weights to read at each step.

        The context is `alignment @ values`, and only linear maps read it. With the values multiplied into those
        maps, the alignment itself can stand for the context, and most texts have far fewer tokens than it has features.
        """
        [values] = memory.values
        tokens, d_memory = values.shape
        weights = {id(weight): weight for weight in self.parameters()}  # for the copy to share
        readers = [layer.weight for layer in (self.linear_projection, self.stop_layer) if layer is not None]
        for weight in (self.attention_rnn.weight_ih, self.decoder_rnn.weight_ih, *readers):
            others, of_context = weight[:, :-d_memory], weight[:, -d_memory:]
            weights[id(weight)] = nn.Parameter(torch.cat([others, (of_context @ values.T).to(weight.dtype)], dim=1))
        if half_weights:
            for cell in (self.attention_rnn, self.decoder_rnn):
                weights |= {id(w): nn.Parameter(weights[id(w)].half()) for w in (cell.weight_ih, cell.weight_hh)}
        identity = torch.eye(tokens, dtype=values.dtype, device=values.device)
        return copy.deepcopy(self, weights), memory._replace(values=identity[None])

    def forward(self, memory: Memory, targets: Tensor) -> Step:
        """Teacher forcing: the input of each step is the target of the one before. Time is axis 1 throughout.

        Nothing then feeds back from the second LSTM, which runs afterwards, by itself. So its dropout acts only on
        what it hands on, where Parakeet's also acts on what it carries to its next step.
        """
        first, attention, width = self.attention_rnn, self.attention_layer, self.prenet.width
        inputs = self.prenet(F.pad(targets[:, :-1], (0, 0, 1, 0))).transpose(0, 1)
        ones = first.weight_hh.new_ones(*inputs.shape[:2], first.hidden_size)
        mask = ones.new_zeros(memory.keys.shape[:2])
        operands = Operands(
            gates=F.linear(inputs, first.weight_ih[:, :width], first.bias_ih + first.bias_hh),
            recurrent=torch.cat([first.weight_ih[:, width:], first.weight_hh], dim=1),
            keep=F.dropout(ones, first.dropout, self.training),
            query=attention.query_layer.weight,
            location=torch.einsum("af,fck->akc", attention.location_layer.weight, attention.location_conv.weight),
            score=attention.value.weight[0],
            keys=memory.keys,
            values=memory.values,
            mask=mask if memory.padding is None else mask.masked_fill(memory.padding, -math.inf),
        )
        outputs, alignments = attend_throughout(operands)
        context, query = outputs.split([memory.values.shape[2], first.hidden_size], dim=-1)
        x, second = torch.cat([query, context], dim=-1), self.decoder_rnn
        if x.is_cpu and x.dtype == torch.bfloat16:  # in float32 the fused call is the faster
            hidden = lstm_throughout(F.linear(x, second.weight_ih, second.bias_ih + second.bias_hh), second.weight_hh)
        else:
            hidden = _lstm(x, list(second.parameters()), batch_first=False)
        frames, stop = self.project(F.dropout(hidden, second.dropout, self.training), context)
        return Step(*(field.transpose(0, 1) for field in (frames, alignments, stop)))


class Tacotron2(Model):
    """Symbols to a log-mel spectrogram.

    Results have `mel_output` and `mel_outputs_postnet`, (batch, frames, d_mels) and zero beyond an item's length;
    `alignments`, (batch, steps, tokens); and with a stop token `stop_logits`, (batch, steps). A step is
    `reduction_factor` frames.
    """

    def __init__(
        self,
        vocab_size: Size,
        n_tones: Count | None = None,
        d_mels: Size = 80,
        d_encoder: Size = 512,
        encoder_conv_layers: Depth = 3,
        encoder_kernel_size: Size = 5,
        d_prenet: Size = 256,
        d_attention_rnn: Size = 1024,
        d_decoder_rnn: Size = 1024,
        attention_filters: Size = 32,
        attention_kernel_size: Size = 31,
        d_attention: Size = 128,
        d_postnet: Size = 512,
        postnet_kernel_size: Size = 5,
        postnet_conv_layers: Depth = 5,
        reduction_factor: Depth = 1,
        p_encoder_dropout: Rate = 0.5,
        p_prenet_dropout: Rate = 0.5,
        p_attention_dropout: Rate = 0.1,
        p_decoder_dropout: Rate = 0.1,
        p_postnet_dropout: Rate = 0.5,
        d_global_condition: Count | None = None,
        use_stop_token: bool = False,
    ) -> None:
        super().__init__()
        self.d_mels, self.reduction_factor = d_mels, reduction_factor
        self.d_global_condition, self.use_stop_token = d_global_condition or 0, use_stop_token
        d_memory, d_output = d_encoder + self.d_global_condition, d_mels * reduction_factor

        bound = math.sqrt(6 / (vocab_size + d_encoder))
        self.embedding = uniform_embedding(vocab_size, d_encoder, bound)
        self.embedding_tones = uniform_embedding(n_tones, d_encoder, bound / 10, padding_idx=0) if n_tones else None
        self.encoder = Encoder(d_encoder, encoder_conv_layers, encoder_kernel_size, p_encoder_dropout)
        self.decoder = Decoder(
            Prenet(d_output, d_prenet, p_prenet_dropout, bias=False),
            LocationSensitiveAttention(
                d_attention_rnn, d_memory, d_attention, attention_filters, attention_kernel_size
            ),
            d_output=d_output,
            d_decoder_rnn=d_decoder_rnn,
            p_attention_dropout=p_attention_dropout,
            p_decoder_dropout=p_decoder_dropout,
            use_stop_token=use_stop_token,
        )
        self.postnet = Postnet(
            d_output, d_postnet, postnet_kernel_size, postnet_conv_layers, p_postnet_dropout, bias=True
        )

    def encode(
        self, text: Tensor, padding: Tensor | None, tones: Tensor | None, global_condition: Tensor | None
    ) -> Memory:
        values = self.encoder(add_tones(self.embedding(text), self.embedding_tones, tones), padding)
        values = with_condition(values, global_condition, self.d_global_condition)
        return Memory(values, self.decoder.attention_layer.key_layer(values), padding)

    def forward(
        self,
        text_inputs: Tensor,
        text_lens: Tensor,
        mels: Tensor,
        output_lens: Tensor | None = None,
        tones: Tensor | None = None,
        global_condition: Tensor | None = None,
    ) -> dict[str, Tensor]:
        """Predict each frame of `mels`, (batch, frames, d_mels), from the true frames before it.

        `text_inputs` and `tones` are (batch, tokens), the lengths (batch,), `global_condition` (batch, features).
        """
        memory = self.encode(text_inputs, padding_mask(text_lens, text_inputs.shape[1]), tones, global_condition)
        batch, frames, _ = mels.shape
        whole_steps = F.pad(mels, (0, 0, 0, -frames % self.reduction_factor))
        decoded = self.decoder(memory, whole_steps.reshape(batch, -1, self.d_mels * self.reduction_factor))
        return self._finish(decoded, frames, output_lens)

    @torch.no_grad()
    def infer(
        self,
        text_inputs: Tensor,
        max_decoder_steps: int = 1000,
        tones: Tensor | None = None,
        global_condition: Tensor | None = None,
        *,
        text_lens: Tensor | None = None,
        wait_for_peak: bool = True,
        half_weights: bool = False,
    ) -> dict[str, Tensor]:
        """Decode a batch until each item has stopped. Without `text_lens`, zeros at the end of a text are padding.

        The result also has each item's `output_lens`, in frames, and whether it `reached_limit`. For
        `wait_for_peak`, which matters only without a stop token, see `AttentionStop`. `half_weights` lets a CPU
        decode a single text faster, by reading the LSTMs' weights in float16.
        """
        check_request(text_inputs, max_decoder_steps, "max_decoder_steps")
        if text_lens is None:
            text_lens = (text_inputs != 0).cumsum(1).argmax(1) + 1
        padding = padding_mask(text_lens, text_inputs.shape[1])
        memory = self.encode(text_inputs, padding if padding.any() else None, tones, global_condition)
        decoder, (batch, tokens, d_memory) = self.decoder, memory.values.shape
        if batch == 1 and tokens < d_memory and text_inputs.is_cpu:  # where reading the weights is most of the time
            decoder, memory = decoder.tailored_to(memory, half_weights=half_weights)
        decoded, steps, reached_limit = run_free(
            lambda state: decoder.step(memory, state),
            decoder.start(memory),
            stop_token if self.use_stop_token else AttentionStop(text_lens - 1, wait_for_peak=wait_for_peak),
            range(max_decoder_steps),
            "max_decoder_steps",
        )
        output_lens = steps * self.reduction_factor
        result = self._finish(decoded, decoded.frames.shape[1] * self.reduction_factor, output_lens)
        return result | {"output_lens": output_lens, "reached_limit": reached_limit}

    def _finish(self, decoded: Step, frames: int, output_lens: Tensor | None) -> dict[str, Tensor]:
        step_padding = frame_padding = None
        if output_lens is not None:
            step_padding = padding_mask(steps_for(output_lens, self.reduction_factor), decoded.frames.shape[1])
            frame_padding = padding_mask(output_lens, frames)

        def unfold(mel: Tensor) -> Tensor:
            return zero_padding(mel.reshape(len(mel), -1, self.d_mels)[:, :frames], frame_padding)

        return {
            "mel_output": unfold(decoded.frames),
            "mel_outputs_postnet": unfold(self.postnet(decoded.frames, step_padding)),
            "alignments": decoded.attention,
        } | ({"stop_logits": decoded.stop.squeeze(-1)} if self.use_stop_token else {})

    @classmethod
    def from_pretrained(cls, config: ConfigSource, checkpoint_path: CheckpointSource) -> Self:
        """Load a Parakeet 0.3 checkpoint. Sizes that the config leaves out are read from the weights."""
        config, checkpoint = Config.of_parakeet(config), Checkpoint.of(checkpoint_path).renamed(_LSTM_DUPLICATES)
        d_mels = config.section("data").get("n_mels", Size)
        shown = _sizes_shown_by(checkpoint, d_mels)
        arguments = shown | config.section("model").pick(cls.argument_names())
        if shown.get("n_tones") and "vocab_size" in shown:
            arguments["vocab_size"] = shown["vocab_size"]  # the AISHELL-3 recipe says 70, and trains with 68
        model = cls.outline({"vocab_size": 37} | arguments, config.source)
        return checkpoint.load(model, _PADDLE_NAMES)


_PADDLE_NAMES = {r"\.convs\.(\d+)": r".conv_batchnorms.\1.conv", r"\.norms\.(\d+)": r".conv_batchnorms.\1.bn"}
# Paddle saves the encoder's LSTM twice.
_LSTM_DUPLICATES = {r"lstm\.0\.cell_fw\.(\w+)": r"lstm.\1_l0", r"lstm\.0\.cell_bw\.(\w+)": r"lstm.\1_l0_reverse"}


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


class Tacotron2Loss(nn.Module):
    """Squared error of both mels, with a stop token's cross-entropy and a penalty on attention far from the diagonal.

    Given `slens`, padding counts for nothing. In Parakeet it thinned the mel terms and was taught "do not stop".
    """

    def __init__(
        self,
        use_stop_token_loss: bool = True,
        use_guided_attention_loss: bool = False,
        sigma: float = 0.2,
        *,
        reduction_factor: int | None = None,
    ) -> None:
        """Without `reduction_factor` it is taken from the shapes, which tell it unless there are very few steps."""
        super().__init__()
        self.use_stop_token_loss, self.use_guided_attention_loss = use_stop_token_loss, use_guided_attention_loss
        self.sigma, self.reduction_factor = sigma, reduction_factor

    def forward(
        self,
        mel_outputs: Tensor,
        mel_outputs_postnet: Tensor,
        mel_targets: Tensor,
        attention_weights: Tensor | None = None,
        slens: Tensor | None = None,
        plens: Tensor | None = None,
        stop_logits: Tensor | None = None,
    ) -> dict[str, Tensor]:
        """The terms in use, and their sum as `loss`. `slens` counts each item's frames, and `plens` its tokens."""
        frames = mel_targets.shape[1]
        padding = None if slens is None else padding_mask(slens, frames)

        def step_lens(slens: Tensor, steps: int) -> Tensor:
            return steps_for(slens, self.reduction_factor or math.ceil(frames / steps))

        terms = {
            "mel_loss": masked_mean((mel_outputs - mel_targets).square(), padding),
            "post_mel_loss": masked_mean((mel_outputs_postnet - mel_targets).square(), padding),
        }
        if self.use_guided_attention_loss:
            if attention_weights is None or slens is None or plens is None:
                raise InputError("the guided attention loss needs attention_weights, slens and plens")
            lengths = step_lens(slens, attention_weights.shape[1])
            terms["guided_attn_loss"] = guided_attention_loss(attention_weights, lengths, plens, self.sigma)
        if self.use_stop_token_loss:
            if stop_logits is None or slens is None:
                raise InputError("the stop token loss needs stop_logits and slens")
            steps = stop_logits.shape[1]
            lengths = step_lens(slens, steps)
            is_last, taken = F.one_hot(lengths - 1, steps).to(stop_logits.dtype), ~padding_mask(lengths, steps)
            terms["stop_loss"] = F.binary_cross_entropy_with_logits(stop_logits[taken], is_last[taken])
        return {"loss": torch.stack(list(terms.values())).sum(), **terms}


def guided_attention_loss(attention: Tensor, step_lens: Tensor, text_lens: Tensor, sigma: float) -> Tensor:
    """Attention, (batch, steps, tokens), weighed by its distance from the diagonal (Tachibana et al., 2018)."""
    _, steps, tokens = attention.shape
    time = (torch.arange(steps, device=attention.device) / step_lens[:, None])[:, :, None]
    place = (torch.arange(tokens, device=attention.device) / text_lens[:, None])[:, None, :]
    penalty = (1 - torch.exp(-((time - place) ** 2) / (2 * sigma**2))) * ((time < 1) & (place < 1))
    return ((attention * penalty).sum((1, 2)) / (step_lens * text_lens)).mean()
