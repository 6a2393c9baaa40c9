"""Tacotron 2 (Shen et al., 2018, section 2.2), as Parakeet 0.3 built it.

Parakeet departs from the paper in having dropout where the paper has zoneout, and in offering tones, a global
condition such as a speaker embedding, several frames a step, and stopping by attention instead of by a stop token.

`Decoder.step` is all of the decoder's mathematics. What comes from `optimized` computes the same, faster.
"""

import math
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from parrotlet.decoding.autoregressive import AttentionStop, Step, stop_token
from parrotlet.errors import InputError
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
from parrotlet.models.optimized.few_rows import LSTMCell
from parrotlet.models.optimized.lstm import bidirectional
from parrotlet.models.optimized.tacotron2 import specialized, teacher_forced
from parrotlet.models.paddle import CheckpointSource, ConfigSource, loaders
from parrotlet.models.prediction import AttentionModel, check_request, run_free, stack_steps, steps_for
from parrotlet.models.storage import Count, Depth, Rate, Size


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
        return bidirectional(self.lstm, x, padding)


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
        self.attention_rnn = LSTMCell(prenet.width + d_memory, d_attention_rnn)
        self.attention_dropout = nn.Dropout(p_attention_dropout)
        self.attention_layer = attention
        self.decoder_rnn = LSTMCell(d_attention_rnn + d_memory, d_decoder_rnn)
        self.decoder_dropout = nn.Dropout(p_decoder_dropout)
        self.linear_projection = glorot_linear(d_decoder_rnn + d_memory, d_output)
        self.stop_layer = glorot_linear(d_decoder_rnn + d_memory, 1) if use_stop_token else None

    def start(self, memory: Memory) -> DecoderState:
        batch, tokens, d_memory = memory.values.shape
        first, second = self.attention_rnn.hidden_size, self.decoder_rnn.hidden_size
        widths = self.linear_projection.out_features, first, first, second, second, d_memory, tokens, tokens
        return DecoderState(*(memory.values.new_zeros(batch, width) for width in widths))

    def project(self, hidden: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        """Frames and stop logits, which are zero if there is no stop token.

        The second LSTM's dropout acts only here. Parakeet's also acts on the state that it carries to its next step.
        """
        x = torch.cat([self.decoder_dropout(hidden), context], dim=-1)
        stop = x.new_zeros(*x.shape[:-1], 1) if self.stop_layer is None else self.stop_layer(x)
        return self.linear_projection(x), stop

    def step(self, memory: Memory, state: DecoderState, noise: Tensor | None = None) -> tuple[Step, DecoderState]:
        """The next frames, from `state.frames`. For `noise`, see `Prenet`."""
        x = torch.cat([self.prenet(state.frames, noise), state.context], dim=-1)
        query, attention_cell = self.attention_rnn(x, (state.attention_hidden, state.attention_cell))
        query = self.attention_dropout(query)
        context, alignment = self.attention_layer(query, memory, state.alignment, state.cumulative_alignment)
        hidden, cell = self.decoder_rnn(torch.cat([query, context], dim=-1), (state.decoder_hidden, state.decoder_cell))
        frames, stop = self.project(hidden, context)
        cumulative = state.cumulative_alignment + alignment
        after = DecoderState(frames, query, attention_cell, hidden, cell, context, alignment, cumulative)
        return Step(frames, alignment, stop), after

    def forward(self, memory: Memory, targets: Tensor) -> Step:
        """Teacher forcing: each step is given the target of the step before, in place of that step's output."""
        state, steps = self.start(memory), []
        for target in targets.unbind(1):
            step, state = self.step(memory, state)
            steps.append(step)
            state = state._replace(frames=target)
        return stack_steps(steps)


class Tacotron2(AttentionModel):
    """Symbols to a log-mel spectrogram, by an LSTM decoder with location-sensitive attention.

    The defaults are the sizes of Parakeet's released model. Padding in a batch changes no result.

    Args:
        vocab_size: The number of symbols.
        n_tones: The number of tones, whose embeddings are added to the symbols'. Tone 0 is padding. None for no tones.
        d_mels: The channels of a frame.
        d_encoder: The width of the embeddings, the encoder's convolutions and its output. It must be even.
        encoder_conv_layers: The number of convolutions before the encoder's LSTM.
        encoder_kernel_size: Their kernel size, in tokens.
        d_prenet: The width of the prenet's two layers.
        d_attention_rnn: The width of the decoder's first LSTM, whose state is the attention's query.
        d_decoder_rnn: The width of the decoder's second LSTM.
        attention_filters: The channels of the convolution over earlier alignments.
        attention_kernel_size: Its kernel size, in tokens.
        d_attention: The width in which attention compares the query, the keys and the location.
        d_postnet: The channels of the postnet.
        postnet_kernel_size: Its kernel size, in decoder steps.
        postnet_conv_layers: Its number of convolutions.
        reduction_factor: The frames that one decoder step makes.
        p_encoder_dropout: The dropout after each of the encoder's convolutions.
        p_prenet_dropout: The prenet's dropout. It acts in evaluation too, so results vary unless PyTorch is seeded.
        p_attention_dropout: The dropout on the first LSTM's hidden state.
        p_decoder_dropout: The dropout on the second LSTM's output.
        p_postnet_dropout: The dropout after each of the postnet's convolutions.
        d_global_condition: The width of a vector, such as a speaker embedding, that is joined to each encoded token.
        use_stop_token: Whether a learned stop token ends decoding. If not, it ends once attention has reached the
            last token.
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
        """The text as the decoder reads it. `padding`, (batch, tokens), is true at padding; the rest as `forward`."""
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
        """Teacher forcing: predict each frame from the true frames before it.

        Args:
            text_inputs: Symbol ids, (batch, tokens).
            text_lens: Each item's number of tokens, (batch,).
            mels: The true frames, (batch, frames, d_mels). Any number of frames works.
            output_lens: Each item's number of frames, (batch,). None if no item is padded.
            tones: Tone ids, (batch, tokens), for a model with `n_tones`.
            global_condition: (batch, d_global_condition), for a model that takes one.

        Returns:
            A dict, in which a step is `reduction_factor` frames, and mels are zero beyond an item's length:

                - `mel_output`: the decoder's frames, (batch, frames, d_mels).
                - `mel_outputs_postnet`: the same after the postnet. This is the one for a vocoder.
                - `alignments`: attention weights, (batch, steps, tokens).
                - `stop_logits`: (batch, steps), positive for "stop". Only with `use_stop_token`.
        """
        memory = self.encode(text_inputs, padding_mask(text_lens, text_inputs.shape[1]), tones, global_condition)
        batch, frames, _ = mels.shape
        targets = F.pad(mels, (0, 0, 0, -frames % self.reduction_factor))
        targets = targets.reshape(batch, -1, self.d_mels * self.reduction_factor)
        decoded = teacher_forced(self.decoder, memory, targets)  # self.decoder(memory, targets), but faster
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
        """Free running: decode from the model's own frames, until each item has stopped.

        Args:
            text_inputs: Symbol ids, (batch, tokens).
            max_decoder_steps: The limit of steps. Reaching it gives a `ParrotletWarning`.
            tones: Tone ids, (batch, tokens), for a model with `n_tones`.
            global_condition: (batch, d_global_condition), for a model that takes one.
            text_lens: Each item's number of tokens, (batch,). Without it, zeros at the end of a text are padding.
            wait_for_peak: Only for a model with no stop token, which stops 21 steps after attention first peaks on
                the last token. If true, the peak must also be there at that step or a later one. That is Parakeet's
                rule, and it can miss.
            half_weights: Read the LSTMs' weights in float16, which is faster for a single text on a CPU.

        Returns:
            The dict of `forward`, and in it also:

                - `output_lens`: each item's number of frames, (batch,).
                - `reached_limit`: (batch,), true for an item that never stopped.
        """
        check_request(text_inputs, max_decoder_steps, "max_decoder_steps")
        if text_lens is None:
            text_lens = (text_inputs != 0).cumsum(1).argmax(1) + 1
        padding = padding_mask(text_lens, text_inputs.shape[1])
        memory = self.encode(text_inputs, padding if padding.any() else None, tones, global_condition)
        decoder, memory = specialized(self.decoder, memory, half_weights=half_weights)  # the same two, but faster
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

    def _decode_sentence(self, ids: Tensor, tones: Tensor, condition: Tensor | None, max_frames: int) -> Step:
        r, lengths = self.reduction_factor, ids.new_tensor([ids.shape[1]])
        made = self.infer(ids, math.ceil(max_frames / r), tones, condition, text_lens=lengths, wait_for_peak=False)
        stop = made["stop_logits"][0].repeat_interleave(r) if self.use_stop_token else None
        return Step(made["mel_outputs_postnet"][0], made["alignments"][0, :, None].repeat_interleave(r, 0), stop)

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
        """Load a Parakeet 0.3 checkpoint, in evaluation mode.

        Args:
            config: The path of `config.yaml`, a mapping, or None. Sizes that it leaves out are read from the weights.
            checkpoint_path: A `.pdparams` file. The suffix may be left out.
        """
        return loaders.tacotron2(cls, config, checkpoint_path)


class Tacotron2Loss(nn.Module):
    """Squared error of both mels, with a stop token's cross-entropy and a penalty on attention far from the diagonal.

    Args:
        use_stop_token_loss: Add the cross-entropy of the stop token, whose target is 1 at each item's last step.
        use_guided_attention_loss: Add `guided_attention_loss`.
        sigma: The width of the diagonal band that guided attention allows, as a share of the text.
        reduction_factor: The model's. Without it, it is taken from the shapes, which tell it unless there are very
            few steps.
    """

    def __init__(
        self,
        use_stop_token_loss: bool = True,
        use_guided_attention_loss: bool = False,
        sigma: float = 0.2,
        *,
        reduction_factor: int | None = None,
    ) -> None:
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
        """Compare a result of `Tacotron2.forward` with its targets.

        Args:
            mel_outputs: Its `mel_output`, (batch, frames, d_mels).
            mel_outputs_postnet: Its `mel_outputs_postnet`, of the same shape.
            mel_targets: The true frames, of the same shape.
            attention_weights: Its `alignments`, (batch, steps, tokens), for guided attention.
            slens: Each item's number of frames, (batch,). Padding then counts for nothing. Without it, every item
                is taken to fill the batch. Guided attention needs it.
            plens: Each item's number of tokens, (batch,), for guided attention.
            stop_logits: Its `stop_logits`, (batch, steps), for the stop token's loss.

        Returns:
            A dict of scalars: `mel_loss`, `post_mel_loss`, if in use `guided_attn_loss` and `stop_loss`, and their
                sum as `loss`.
        """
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
            if stop_logits is None:
                raise InputError("the stop token loss needs stop_logits")
            batch, steps = stop_logits.shape
            lengths = (
                torch.full((batch,), steps, device=stop_logits.device) if slens is None else step_lens(slens, steps)
            )
            is_last, taken = F.one_hot(lengths - 1, steps).to(stop_logits.dtype), ~padding_mask(lengths, steps)
            terms["stop_loss"] = F.binary_cross_entropy_with_logits(stop_logits[taken], is_last[taken])
        return {"loss": torch.stack(list(terms.values())).sum(), **terms}


def guided_attention_loss(attention: Tensor, step_lens: Tensor, text_lens: Tensor, sigma: float) -> Tensor:
    """Attention weighed by its distance from the diagonal (Tachibana et al., 2018), as a scalar.

    Args:
        attention: (batch, steps, tokens).
        step_lens: Each item's number of steps, (batch,).
        text_lens: Each item's number of tokens, (batch,).
        sigma: The width of the band around the diagonal, as a share of the text.
    """
    _, steps, tokens = attention.shape
    time = (torch.arange(steps, device=attention.device) / step_lens[:, None])[:, :, None]
    place = (torch.arange(tokens, device=attention.device) / text_lens[:, None])[:, None, :]
    penalty = (1 - torch.exp(-((time - place) ** 2) / (2 * sigma**2))) * ((time < 1) & (place < 1))
    return ((attention * penalty).sum((1, 2)) / (step_lens * text_lens)).mean()
