"""Making a graph take its matrices from the voice's float16 weights, so that the file holds them only once.

ONNX Runtime folds the added nodes into constants when it opens the graph.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
import safetensors.torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor

from parrotlet.convert.quantize import folded, quantized_rows

_WORTH_SHARING = 16_384  # elements


def share_weights(graph: onnx.GraphProto, weights: bytes, location: str, gains: Mapping[str, Tensor] = {}) -> None:
    """`weights` is a safetensors file, and `location` the name under which the graph will ask for it.

    `gains` are those of `fold_norms`.
    """
    header_end = 8 + int.from_bytes(weights[:8], "little")
    header = json.loads(weights[8:header_end])
    stored = {name: each for name, each in safetensors.torch.load(weights).items() if each.numel() >= _WORTH_SHARING}
    nodes = []
    for tensor in list(graph.initializer):
        wanted = numpy_helper.to_array(tensor)
        for name, candidate in stored.items():
            if candidate.numel() != wanted.size:
                continue
            if found := _derivation(tensor.name, wanted, candidate, gains.get(name)):
                (source, *constants), steps = found
                start, end = header[name]["data_offsets"]
                source.data_location = TensorProto.EXTERNAL
                for key, value in {"location": location, "offset": header_end + start, "length": end - start}.items():
                    source.external_data.add(key=key, value=str(value))
                graph.initializer.remove(tensor)
                graph.initializer.extend([source, *constants])
                nodes += steps
                break
    graph.CopyFrom(helper.make_graph([*nodes, *graph.node], graph.name, graph.input, graph.output, graph.initializer))


def _derivation(
    name: str, wanted: NDArray[Any], stored: Tensor, gain: Tensor | None
) -> tuple[list[TensorProto], list[onnx.NodeProto]] | None:
    """If `wanted` came from `stored`: the tensors to start from, the stored one first, and the nodes that follow."""
    values, constants, steps = stored.float(), [], [f"{name}.half"]
    nodes: list[onnx.NodeProto] = []

    def then(operator: str, operand: Tensor | None = None, **attributes: Any) -> None:
        inputs, result = [steps[-1]], f"{name}.{operator}"
        if operand is not None:
            constants.append(numpy_helper.from_array(operand.numpy(), f"{result}.by"))
            inputs.append(constants[-1].name)
        nodes.append(helper.make_node(operator, inputs, [result], **attributes))
        steps.append(result)

    then("Cast", to=TensorProto.FLOAT)
    if gain is not None:
        values, means = folded(values, gain)
        kernel_axes = (1,) * (wanted.ndim - 2)
        then("Mul", gain.reshape(-1, *kernel_axes))
        then("Sub", means.reshape(-1, 1, *kernel_axes))
    if wanted.dtype == np.int8:
        values, scale = quantized_rows(values)
        then("QuantizeLinear", scale, axis=0, output_dtype=TensorProto.INT8)
    values = values.flatten(1)
    if len(wanted) == len(values) and np.array_equal(values.flatten(), wanted.ravel()):
        shape = wanted.shape
    elif np.array_equal(values.T, wanted):
        shape = tuple(values.shape)
        then("Transpose")
    else:
        return None
    nodes[-1].output[0] = name
    return [TensorProto(name=steps[0], data_type=TensorProto.FLOAT16, dims=shape), *constants], nodes
