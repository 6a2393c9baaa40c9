"""`TransformerTTS.step`, many times over, in a fifth of the kernels."""

import math
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from parrotlet.decoding.autoregressive import Step
from parrotlet.gpu.fused.attention import attend
from parrotlet.gpu.fused.linear import Linear
from parrotlet.models.layers import BatchNorm, SequenceConv
from parrotlet.models.optimized.kv_cache import KeysAndValues
from parrotlet.models.transformer_tts import Attention, DecoderLayer, DecoderState, Memory, TransformerTTS, lead_of_stop


class _Attention(nn.Module):
    """With its norm and its residual. The output's share of the query is one more projection beside it."""

    def __init__(self, norm: nn.LayerNorm, attention: Attention, *, projects_kv: bool) -> None:
        super().__init__()
        query, output, scale = attention.affine_q, attention.affine_o, attention.heads.scale
        of_query, of_context = output.weight.chunk(2, dim=1)
        kept = [(each.weight, each.bias) for each in (attention.affine_k, attention.affine_v) if projects_kv]
        parts = (query.weight * scale, query.bias * scale), *kept, (of_query, torch.zeros_like(output.bias))
        weights, biases = zip(*parts, strict=True)
        self.project, self.output = Linear(torch.cat(weights), torch.cat(biases), norm), Linear(of_context, output.bias)

    def forward(self, x: Tensor, source: KeysAndValues, **options: Tensor | None) -> Tensor:
        projected = self.project(x)
        return self.output(attend(projected, source, **options), before=projected[..., -x.shape[2] :], after=x)


class _Layer(nn.Module):
    def __init__(self, layer: DecoderLayer) -> None:
        super().__init__()
        self.to_past = _Attention(layer.layer_norm1, layer.self_mha, projects_kv=True)
        self.to_text = _Attention(layer.layer_norm2, layer.cross_mha, projects_kv=False)
        self.norm, self.bearings = layer.layer_norm2, layer.bearings
        self.up = Linear(layer.ffn.linear1.weight, layer.ffn.linear1.bias, layer.layer_norm3, "relu")
        self.down = Linear(layer.ffn.linear2.weight, layer.ffn.linear2.bias)

    def forward(
        self,
        x: Tensor,
        past: KeysAndValues,
        slot: Tensor,
        text: KeysAndValues,
        text_padding: Tensor,
        place: Tensor,
        weights: Tensor,
    ) -> Tensor:
        x = self.to_past(x, past, slot=slot)
        bias = self.bearings and self.bearings(self.norm(x), place, text.keys.shape[2])
        x = self.to_text(x, text, mask=text_padding, bias=bias, weights=weights)
        return self.down(self.up(x), after=x)


def _over_windows(conv: SequenceConv, norm: BatchNorm, activation: str) -> Linear:
    scale, shift = norm.folded()
    weight, bias = conv.weight.mT.flatten(1), conv.get_parameter("bias")
    return Linear(weight * scale[:, None], bias * scale + shift, activation=activation)


class Steps(nn.Module):
    def __init__(self, model: TransformerTTS) -> None:
        super().__init__()
        self.model = model
        prenet, projection, postnet = model.decoder_prenet, model.prenet_projection, model.decoder_postnet
        self.first, self.second = (Linear(x.weight, x.bias, None, "relu") for x in (prenet.linear1, prenet.linear2))
        scale, outputs = math.sqrt(model.d_decoder), model.r * model.d_mel
        self.projection = Linear(projection.weight * scale, projection.bias * scale)
        self.layers = nn.ModuleList(_Layer(cast(DecoderLayer, layer)) for layer in model.decoder)
        self.final = Linear(model.final_proj.weight[:outputs], model.final_proj.bias[:outputs])
        activations = ["tanh"] * (len(postnet.convs) - 1) + [""]
        self.postnet = nn.ModuleList(
            _over_windows(cast(SequenceConv, conv), cast(BatchNorm, norm), activation)
            for conv, norm, activation in zip(postnet.convs, postnet.norms, activations, strict=True)
        )

    def forward(self, memory: Memory, state: DecoderState, noise: Tensor) -> tuple[Step, DecoderState]:
        """From a preallocated state. `noise` is (steps, 2, batch, 1, width), and the fields have time first too."""
        model, count, r = self.model, len(noise), self.model.r
        batch, heads, tokens, _ = memory.layers[0].keys.shape
        steps = torch.arange(count + 1, device=noise.device)
        slots, positions = steps + cast(Tensor, state.slot), state.position + steps * r
        codes, keep = model.position_codes(positions), model.decoder_prenet.keep(noise).contiguous()
        scale, shift = model.decoder_postnet.last_bn.folded()

        # Each convolution's input is written behind its history, so that a window of it is a view.
        reach = state.postnet[0].shape[1]
        tapes = [F.pad(history, (0, 0, 0, count * r)) for history in state.postnet]
        windows = [tape.flatten(1).unfold(1, (reach + 1) * tape.shape[2], tape.shape[2]) for tape in tapes]
        inputs = [tape[:, reach:] for tape in tapes]
        mel = noise.new_empty(count, batch, r, model.d_mel)
        weights = noise.new_empty(count, len(self.layers), batch, heads, tokens)

        frame, place = state.frame, state.place
        for step in range(count):
            x = self.second(self.first(frame, factor=keep[step, 0]), factor=keep[step, 1])
            x = self.projection(x, after=codes[step])
            for layer, past, text, own in zip(self.layers, state.layers, memory.layers, weights[step], strict=True):
                x = layer(x, past, slots[step], text, memory.padding, place, own)
            place = model.next_place(place, weights[step, -1, :, :, None])

            now = slice(step * r, (step + 1) * r)
            rough = inputs[0][:, now]
            self.final(x, out=rough.view(batch, 1, -1))
            for conv, window, following in zip(self.postnet, windows, inputs[1:], strict=False):
                conv(window[:, now], out=following[:, now])
            frame = self.postnet[-1](windows[-1][:, now], rough, scale, shift, out=mel[step])[:, -1:]

        stop = lead_of_stop(model.stop_conditioner(inputs[0])).view(batch, count, r).transpose(0, 1)
        history = [tape[:, count * r :] for tape in tapes]
        after = DecoderState(frame, positions[-1:], place, state.layers, history, slots[-1:])
        return Step(mel, weights.transpose(1, 2), stop), after
