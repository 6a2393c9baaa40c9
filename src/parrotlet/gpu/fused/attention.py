"""Multi-head attention from one step."""

import triton
import triton.language as tl
from torch import Tensor

from parrotlet.models.optimized.kv_cache import KeysAndValues

_KEYS_AT_ONCE = 128


def attend(
    projected: Tensor,
    source: KeysAndValues,
    *,
    slot: Tensor | None = None,
    mask: Tensor | None = None,
    bias: Tensor | None = None,
    weights: Tensor | None = None,
) -> Tensor:
    """The heads' context, (batch, 1, features). `projected` begins with the queries, already scaled.

    With a `slot`, it goes on with this step's key and value, which are written there, and later slots are unseen.
    `weights`, (batch, heads, keys), is filled in. All must be contiguous.
    """
    batch, heads, size, width = source.keys.shape
    context = projected.new_empty(batch, 1, heads * width)
    constants = projected.shape[2], heads, width, triton.next_power_of_2(width), _KEYS_AT_ONCE
    _attend[batch, heads](projected, *source, slot, mask, bias, weights, context, size, *constants, num_warps=8)
    return context


@triton.jit(do_not_specialize=["size"], do_not_specialize_on_alignment=["slot", "weights"])
def _attend(
    projected: tl.tensor,
    keys: tl.tensor,
    values: tl.tensor,
    slot: tl.tensor,
    mask: tl.tensor,
    bias: tl.tensor,
    weights: tl.tensor,
    context: tl.tensor,
    size: tl.tensor,
    PROJECTED: tl.constexpr,
    HEADS: tl.constexpr,
    WIDTH: tl.constexpr,
    WHOLE_WIDTH: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    """One head of one sentence, with the running softmax of Milakov and Gimelshein (2018)."""
    row, head = tl.program_id(0), tl.program_id(0) * HEADS + tl.program_id(1)
    across = tl.arange(0, WHOLE_WIDTH)
    inside = across < WIDTH
    projected += row * PROJECTED + tl.program_id(1) * WIDTH + across
    query = tl.load(projected, inside, 0.0)
    length = size
    if slot is not None:
        key, value = tl.load(projected + HEADS * WIDTH, inside), tl.load(projected + 2 * HEADS * WIDTH, inside)
        length = tl.load(slot).to(tl.int32) + 1
        tl.store(keys + (head * size + length - 1) * WIDTH + across, key, inside)
        tl.store(values + (head * size + length - 1) * WIDTH + across, value, inside)
        tl.debug_barrier()  # other threads read them back

    top, total, mixed = tl.full((), -1e30, tl.float32), tl.zeros((), tl.float32), tl.zeros_like(query)
    for first in range(0, length, BLOCK):
        down = first + tl.arange(0, BLOCK)
        places, seen = (head * size + down[:, None]) * WIDTH + across, down < length
        some_keys = tl.load(keys + places, seen[:, None] & inside, 0.0)
        some_values = tl.load(values + places, seen[:, None] & inside, 0.0)
        if mask is not None:
            seen &= tl.load(mask + row * size + down, seen, 1) == 0
        scores = tl.sum(some_keys * query, 1)
        if bias is not None:
            scores += tl.load(bias + head * size + down, seen)
        scores = tl.where(seen, scores, -1e30)
        if weights is not None:
            tl.store(weights + head * size + down, scores, down < length)
        new_top = tl.maximum(top, tl.max(scores))
        shares, fading = tl.exp(scores - new_top), tl.exp(top - new_top)
        total = total * fading + tl.sum(shares)
        mixed = mixed * fading + tl.sum(shares[:, None] * some_values, 0)
        top = new_top
    tl.store(context + head * WIDTH + across, mixed / total, inside)

    if weights is not None:
        tl.debug_barrier()
        for first in range(0, length, BLOCK):
            down = first + tl.arange(0, BLOCK)
            scores = tl.load(weights + head * size + down, down < length, -1e30)
            tl.debug_barrier()  # several threads may hold one score, and all must have it before any replaces it
            tl.store(weights + head * size + down, tl.exp(scores - top) / total, down < length)
