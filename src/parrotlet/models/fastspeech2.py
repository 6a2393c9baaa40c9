"""FastSpeech 2 (Ren et al., 2021), as in PaddleSpeech's released voices.

These depart from the paper in predicting pitch and energy for each phone, as FastPitch does, in embedding them by
convolution rather than by bins, and in ending with Tacotron 2's postnet.
"""

import math
from typing import Annotated, Any, Literal, NamedTuple, Self

import msgspec
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from parrotlet.errors import InputError
from parrotlet.models.duration_predictor import DurationPredictor, VariancePredictor
from parrotlet.models.layers import (
    Heads,
    Postnet,
    SequenceConv,
    glorot_linear,
    padding_mask,
    round_half_up,
    sinusoids,
    uniform_embedding,
    zero_padding,
)
from parrotlet.models.paddle import CheckpointSource, ConfigSource, loaders
from parrotlet.models.paddle.unsupported import refuse_variants
from parrotlet.models.pretrained import Pretrained
from parrotlet.models.storage import Count, Depth, Rate, Size


class SelfAttention(nn.Module):
    def __init__(self, width: int, n_heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = Heads(width, n_heads)
        self.linear_q, self.linear_k, self.linear_v, self.linear_out = (glorot_linear(width, width) for _ in range(4))
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor, padding: Tensor | None) -> Tensor:
        queries, keys, values = (self.heads.split(f(x)) for f in (self.linear_q, self.linear_k, self.linear_v))
        weights = self.heads.weigh(queries, keys, None if padding is None else padding[:, None, None])
        return self.linear_out(self.heads.join(self.dropout(weights) @ values))


class Block(nn.Module):
    """The paper's feed-forward Transformer block: self-attention, then two convolutions."""

    def __init__(self, attention: SelfAttention, d_hidden: int, kernel_size: int, dropout: float) -> None:
        super().__init__()
        width = attention.linear_q.in_features
        self.norm1, self.self_attn = nn.LayerNorm(width), attention
        self.norm2 = nn.LayerNorm(width)
        self.widen, self.narrow = SequenceConv(width, d_hidden, kernel_size), SequenceConv(d_hidden, width, kernel_size)
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor, padding: Tensor | None) -> Tensor:
        x = x + self.dropout(self.self_attn(self.norm1(x), padding))
        hidden = self.dropout(self.widen(self.norm2(x), padding).relu())
        return x + self.dropout(self.narrow(hidden, padding))


class Stack(nn.Module):
    """The encoder or the decoder: a position code of learned strength, then blocks."""

    def __init__(self, blocks: list[Block], width: int, alpha: float, positional_dropout: float) -> None:
        super().__init__()
        self.alpha = nn.Parameter(torch.full((1,), float(alpha)))
        self.dropout = nn.Dropout(positional_dropout)
        self.blocks = nn.ModuleList(blocks)
        self.after_norm = nn.LayerNorm(width)

    def forward(self, x: Tensor, padding: Tensor | None) -> Tensor:
        positions = sinusoids(torch.arange(x.shape[1], device=x.device), x.shape[2])
        x = self.dropout(x + self.alpha * positions.to(x.dtype))
        for block in self.blocks:
            x = block(x, padding)
        return self.after_norm(x)


def regulate_length(x: Tensor, durations: Tensor, frames: int) -> Tensor:
    """Repeat each token's row for its duration: (batch, tokens, width) to (batch, frames, width)."""
    frame = torch.arange(frames, device=x.device).repeat(len(x), 1)
    token = torch.searchsorted(durations.cumsum(1), frame, right=True).clamp(max=x.shape[1] - 1)
    return x.take_along_dim(token[..., None], dim=1)


class Plan(NamedTuple):
    """What is settled for each token before any frame is made."""

    hidden: Tensor
    """(batch, tokens, adim), with pitch and energy added."""
    durations: Tensor
    """(batch, tokens), in frames."""
    pitch: Tensor
    """(batch, tokens, 1), a z-score of log F0."""
    energy: Tensor
    """(batch, tokens, 1), a z-score."""


class FastSpeech2(Pretrained):
    """Phones to a mel spectrogram that is normalised by the voice's `speech_stats.npy`. Id 0 is padding.

    Args:
        idim: The number of phones.
        odim: The bands of the mel.
        adim: The width of the encoder and the decoder.
        aheads: The heads of every attention.
        elayers: The encoder's blocks.
        eunits: The hidden width of their convolutions.
        dlayers: The decoder's blocks.
        dunits: The hidden width of their convolutions.
        postnet_layers: The postnet's convolutions. With 0 there is no postnet.
        postnet_chans: Their channels.
        postnet_filts: Their kernel size, in frames.
        postnet_dropout_rate: The dropout after each.
        positionwise_conv_kernel_size: The kernel size of the blocks' convolutions.
        transformer_enc_dropout_rate: The dropout in the encoder's blocks.
        transformer_enc_positional_dropout_rate: The dropout after the encoder's position encoding.
        transformer_enc_attn_dropout_rate: The dropout on the encoder's attention weights.
        transformer_dec_dropout_rate: The dropout in the decoder's blocks.
        transformer_dec_positional_dropout_rate: The dropout after the decoder's position encoding.
        transformer_dec_attn_dropout_rate: The dropout on the decoder's attention weights.
        duration_predictor_layers: The convolutions of the duration predictor.
        duration_predictor_chans: Their channels.
        duration_predictor_kernel_size: Their kernel size, in phones.
        duration_predictor_dropout_rate: The dropout after each.
        energy_predictor_layers: The convolutions of the energy predictor.
        energy_predictor_chans: Their channels.
        energy_predictor_kernel_size: Their kernel size, in phones.
        energy_predictor_dropout: The dropout after each.
        energy_embed_kernel_size: The kernel size of the convolution that embeds the energy.
        energy_embed_dropout: The dropout after it.
        stop_gradient_from_energy_predictor: Keep the energy loss from training the encoder.
        pitch_predictor_layers: The convolutions of the pitch predictor.
        pitch_predictor_chans: Their channels.
        pitch_predictor_kernel_size: Their kernel size, in phones.
        pitch_predictor_dropout: The dropout after each.
        pitch_embed_kernel_size: The kernel size of the convolution that embeds the pitch.
        pitch_embed_dropout: The dropout after it.
        stop_gradient_from_pitch_predictor: Keep the pitch loss from training the encoder.
        spk_num: The rows of the table of speakers. Speaker 0 has an embedding of zeros. None for no table.
        spk_embed_dim: The width of a speaker embedding. None for a model of one speaker.
        spk_embed_integration_type: Whether the embedding is added to each encoded phone, or joined to it.
        init_enc_alpha: The first strength of the encoder's position encoding.
        init_dec_alpha: The same for the decoder.
        **variant: PaddleSpeech's other arguments. They are accepted if they ask for this architecture.
    """

    def __init__(
        self,
        idim: Size,
        odim: Size,
        adim: Size = 384,
        aheads: Size = 4,
        elayers: Depth = 6,
        eunits: Size = 1536,
        dlayers: Depth = 6,
        dunits: Size = 1536,
        postnet_layers: Annotated[int, msgspec.Meta(ge=0, le=128)] = 5,
        postnet_chans: Size = 512,
        postnet_filts: Size = 5,
        postnet_dropout_rate: Rate = 0.5,
        *,
        positionwise_conv_kernel_size: Size = 1,
        transformer_enc_dropout_rate: Rate = 0.1,
        transformer_enc_positional_dropout_rate: Rate = 0.1,
        transformer_enc_attn_dropout_rate: Rate = 0.1,
        transformer_dec_dropout_rate: Rate = 0.1,
        transformer_dec_positional_dropout_rate: Rate = 0.1,
        transformer_dec_attn_dropout_rate: Rate = 0.1,
        duration_predictor_layers: Depth = 2,
        duration_predictor_chans: Size = 384,
        duration_predictor_kernel_size: Size = 3,
        duration_predictor_dropout_rate: Rate = 0.1,
        energy_predictor_layers: Depth = 2,
        energy_predictor_chans: Size = 384,
        energy_predictor_kernel_size: Size = 3,
        energy_predictor_dropout: Rate = 0.5,
        energy_embed_kernel_size: Size = 9,
        energy_embed_dropout: Rate = 0.5,
        stop_gradient_from_energy_predictor: bool = False,
        pitch_predictor_layers: Depth = 2,
        pitch_predictor_chans: Size = 384,
        pitch_predictor_kernel_size: Size = 3,
        pitch_predictor_dropout: Rate = 0.5,
        pitch_embed_kernel_size: Size = 9,
        pitch_embed_dropout: Rate = 0.5,
        stop_gradient_from_pitch_predictor: bool = False,
        spk_num: Count | None = None,
        spk_embed_dim: Count | None = None,
        spk_embed_integration_type: Literal["add", "concat"] = "add",
        init_enc_alpha: Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)] = 1.0,
        init_dec_alpha: Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)] = 1.0,
        **variant: Any,
    ) -> None:
        super().__init__()
        refuse_variants("FastSpeech2", variant, _RELEASED_VARIANT, _WITHOUT_EFFECT)
        if spk_embed_integration_type not in ("add", "concat"):
            raise InputError(f"spk_embed_integration_type must be add or concat, not {spk_embed_integration_type!r}")

        def blocks(count: int, d_hidden: int, dropout: float, attention_dropout: float) -> list[Block]:
            attentions = (SelfAttention(adim, aheads, attention_dropout) for _ in range(count))
            return [Block(attention, d_hidden, positionwise_conv_kernel_size, dropout) for attention in attentions]

        self.embedding = uniform_embedding(idim, adim, math.sqrt(6 / (idim + adim)), padding_idx=0)
        encoder = blocks(elayers, eunits, transformer_enc_dropout_rate, transformer_enc_attn_dropout_rate)
        self.encoder = Stack(encoder, adim, init_enc_alpha, transformer_enc_positional_dropout_rate)

        self.concatenates_speaker = spk_embed_integration_type == "concat"
        self.spk_embedding_table = self.spk_projection = None
        if spk_embed_dim:
            # Speaker 0 is the padding id too, and so a vector of zeros. The released voices were trained that way.
            self.spk_embedding_table = uniform_embedding(spk_num, spk_embed_dim, 0.1, 0) if spk_num else None
            self.spk_projection = glorot_linear(spk_embed_dim + adim * self.concatenates_speaker, adim)

        self.duration_predictor = DurationPredictor(
            adim,
            duration_predictor_layers,
            duration_predictor_chans,
            duration_predictor_kernel_size,
            duration_predictor_dropout_rate,
        )
        self.pitch_predictor = VariancePredictor(
            adim, pitch_predictor_layers, pitch_predictor_chans, pitch_predictor_kernel_size, pitch_predictor_dropout
        )
        self.energy_predictor = VariancePredictor(
            adim,
            energy_predictor_layers,
            energy_predictor_chans,
            energy_predictor_kernel_size,
            energy_predictor_dropout,
        )
        self.detach_for_pitch = stop_gradient_from_pitch_predictor
        self.detach_for_energy = stop_gradient_from_energy_predictor
        self.pitch_embed = SequenceConv(1, adim, pitch_embed_kernel_size)
        self.energy_embed = SequenceConv(1, adim, energy_embed_kernel_size)
        self.pitch_dropout, self.energy_dropout = nn.Dropout(pitch_embed_dropout), nn.Dropout(energy_embed_dropout)

        decoder = blocks(dlayers, dunits, transformer_dec_dropout_rate, transformer_dec_attn_dropout_rate)
        self.decoder = Stack(decoder, adim, init_dec_alpha, transformer_dec_positional_dropout_rate)
        self.feat_out = glorot_linear(adim, odim)
        self.postnet = None
        if postnet_layers:
            self.postnet = Postnet(odim, postnet_chans, postnet_filts, postnet_layers, postnet_dropout_rate, bias=False)

    def encode(self, text: Tensor, padding: Tensor | None, spk_emb: Tensor | None, spk_id: Tensor | None) -> Tensor:
        """Phone ids to (batch, tokens, adim), with the speaker. `padding`, (batch, tokens), is true at padding."""
        hidden = self.encoder(self.embedding(text), padding)
        if self.spk_projection is None:
            return hidden
        if spk_emb is None:
            if spk_id is None or self.spk_embedding_table is None:
                wanted = "spk_emb" if self.spk_embedding_table is None else "spk_id or spk_emb"
                raise InputError(f"this model was trained with speakers: pass {wanted}")
            spk_emb = self.spk_embedding_table(spk_id.reshape(-1))
        speaker = F.normalize(spk_emb.reshape(-1, 1, spk_emb.shape[-1]), dim=-1)
        if self.concatenates_speaker:
            return self.spk_projection(torch.cat([hidden, speaker.expand(*text.shape, -1)], dim=-1))
        return hidden + self.spk_projection(speaker)

    def _add_variance(self, hidden: Tensor, padding: Tensor | None, pitch: Tensor, energy: Tensor) -> Tensor:
        hidden = hidden + self.energy_dropout(self.energy_embed(energy, padding))
        return hidden + self.pitch_dropout(self.pitch_embed(pitch, padding))

    def plan(
        self,
        hidden: Tensor,
        padding: Tensor | None = None,
        durations: Tensor | None = None,
        pitch: Tensor | None = None,
        energy: Tensor | None = None,
    ) -> Plan:
        """The variance adaptor. It predicts what is not given."""
        durations = self.duration_predictor.inference(hidden, padding) if durations is None else durations
        pitch = self.pitch_predictor(hidden, padding)[..., None] if pitch is None else pitch
        energy = self.energy_predictor(hidden, padding)[..., None] if energy is None else energy
        return Plan(self._add_variance(hidden, padding, pitch, energy), durations, pitch, energy)

    def decode(self, frames: Tensor, padding: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """(batch, frames, adim) to the mel before and after the postnet, each (batch, frames, odim)."""
        before = self.feat_out(self.decoder(frames, padding))
        after = before if self.postnet is None else self.postnet(before, padding)
        return zero_padding(before, padding), zero_padding(after, padding)

    def forward(
        self,
        text: Tensor,
        text_lengths: Tensor,
        speech: Tensor,
        speech_lengths: Tensor,
        durations: Tensor,
        pitch: Tensor,
        energy: Tensor,
        tone_id: None = None,
        spk_emb: Tensor | None = None,
        spk_id: Tensor | None = None,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, None]:
        """Training: decode from the true durations, pitch and energy, while predicting them.

        Args:
            text: Phone ids, (batch, tokens).
            text_lengths: Each item's number of phones, (batch,).
            speech: The true normalised mel, (batch, frames, odim).
            speech_lengths: Each item's number of frames, (batch,).
            durations: Each phone's frames, (batch, tokens).
            pitch: Each phone's log F0 as a z-score, (batch, tokens, 1).
            energy: Each phone's energy as a z-score, (batch, tokens, 1).
            tone_id: Unused. It keeps PaddleSpeech's order of arguments.
            spk_emb: Speaker embeddings, (batch, spk_embed_dim), for a model with speakers.
            spk_id: In place of those, rows of the model's own table, (batch,).

        Returns:
            As in PaddleSpeech: the mel before and after the postnet; the predicted log durations, pitch and energy,
                shaped as those given; `speech`; `speech_lengths`; and None in place of a speaker classifier's logits.
        """
        padding = padding_mask(text_lengths, text.shape[1])
        hidden = self.encode(text, padding, spk_emb, spk_id)
        predicted = (
            self.duration_predictor(hidden, padding),
            self.pitch_predictor(hidden.detach() if self.detach_for_pitch else hidden, padding)[..., None],
            self.energy_predictor(hidden.detach() if self.detach_for_energy else hidden, padding)[..., None],
        )
        frames = regulate_length(self._add_variance(hidden, padding, pitch, energy), durations.long(), speech.shape[1])
        mels = self.decode(frames, padding_mask(speech_lengths, speech.shape[1]))
        return *mels, *predicted, speech, speech_lengths, None

    @torch.no_grad()
    def infer(
        self,
        text: Tensor,
        text_lens: Tensor | None = None,
        *,
        durations: Tensor | None = None,
        pitch: Tensor | None = None,
        energy: Tensor | None = None,
        alpha: float = 1.0,
        spk_emb: Tensor | None = None,
        spk_id: Tensor | None = None,
    ) -> dict[str, Tensor]:
        """A batch of texts to their mels.

        Args:
            text: Phone ids, (batch, tokens).
            text_lens: Each item's number of phones, (batch,). Without it, id 0 is padding.
            durations: Each phone's frames, (batch, tokens), in place of the predicted ones.
            pitch: Likewise, (batch, tokens, 1), as a z-score of log F0.
            energy: Likewise, (batch, tokens, 1), as a z-score.
            alpha: Multiplies the durations, so that more is slower.
            spk_emb: Speaker embeddings, (batch, spk_embed_dim), for a model with speakers.
            spk_id: In place of those, rows of the model's own table, (batch,).

        Returns:
            A dict:

                - `mel`: normalised, (batch, frames, odim).
                - `output_lens`: each item's number of frames, (batch,).
                - `durations`, `pitch` and `energy`: those given or predicted, before `alpha`.
                - `frames`: the durations after `alpha`, which add up to `output_lens`.
        """
        if not 0 < alpha < math.inf:
            raise InputError(f"alpha must be a positive number, not {alpha}")
        padding = text == 0 if text_lens is None else padding_mask(text_lens, text.shape[1])
        plan = self.plan(self.encode(text, padding, spk_emb, spk_id), padding, durations, pitch, energy)
        frames = round_half_up(plan.durations.float() * alpha).masked_fill(padding, 0)
        output_lens = frames.sum(1)
        longest = int(output_lens.max())
        size = max(longest, 1)  # a convolution takes no empty input
        _, mel = self.decode(regulate_length(plan.hidden, frames, size), padding_mask(output_lens, size))
        predicted = {"durations": plan.durations, "pitch": plan.pitch, "energy": plan.energy}
        return {"mel": mel[:, :longest], "output_lens": output_lens, "frames": frames, **predicted}

    def inference(
        self,
        text: Tensor,
        durations: Tensor | None = None,
        pitch: Tensor | None = None,
        energy: Tensor | None = None,
        alpha: float = 1.0,
        use_teacher_forcing: bool = False,
        spk_emb: Tensor | None = None,
        spk_id: Tensor | None = None,
        tone_id: None = None,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """`infer` for one text, (tokens,): the mel, the durations before `alpha`, the pitch and the energy.

        Whatever is given is used, with or without `use_teacher_forcing`.
        """
        durations, pitch, energy = (None if x is None else x[None] for x in (durations, pitch, energy))
        result = self.infer(
            text[None],
            text.new_tensor([len(text)]),
            durations=durations,
            pitch=pitch,
            energy=energy,
            alpha=alpha,
            spk_emb=spk_emb,
            spk_id=spk_id,
        )
        return result["mel"][0], result["durations"][0], result["pitch"][0], result["energy"][0]

    @classmethod
    def from_pretrained(cls, config: ConfigSource, checkpoint_path: CheckpointSource) -> Self:
        """Load a PaddleSpeech checkpoint, in evaluation mode. The weights give the numbers of phones and speakers.

        Args:
            config: The path of `default.yaml`, or a mapping.
            checkpoint_path: A `.pdz` file. The suffix may be left out.
        """
        return loaders.fastspeech2(cls, config, checkpoint_path)


_RELEASED_VARIANT = {
    "encoder_type": "transformer",
    "decoder_type": "transformer",
    "positionwise_layer_type": "conv1d",
    "transformer_activation_type": "relu",
    "use_scaled_pos_enc": True,
    "use_batch_norm": True,
    "encoder_normalize_before": True,
    "decoder_normalize_before": True,
    "encoder_concat_after": False,
    "decoder_concat_after": False,
    "reduction_factor": 1,
    "tone_embed_dim": None,
}
_WITHOUT_EFFECT = (
    *("conformer_", "use_macaron_style_in_conformer", "use_cnn_in_conformer", "zero_triu", "cnn_"),
    *("tone_num", "tone_embed_integration_type", "init_type", "enable_speaker_classifier", "hidden_sc_dim"),
    *("use_masking", "use_weighted_masking"),  # of the loss
)
