"""Making a graph take its matrices from the voice's stored weights, so that the file holds them only once.

ONNX Runtime folds the added nodes into constants when it opens the graph.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
import safetensors.numpy
import safetensors.torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor

from parrotlet.convert.quantize import folded, quantized_rows
from parrotlet.models.storage import MIN_INT8_WEIGHTS

_WORTH_SHARING = 16_384  # elements

Place = tuple[str, int, int]
"""A stored matrix, one of its rows, and the sign of the multiple."""


class _WeightsFile:
    """A safetensors file, and the `location` under which graphs will ask for it."""

    def __init__(self, weights: bytes, location: str) -> None:
        self._location, self._header_end = location, 8 + int.from_bytes(weights[:8], "little")
        self._header = json.loads(weights[8 : self._header_end])

    def pointed_at(self, tensor: TensorProto, name: str) -> TensorProto:
        start, end = (self._header_end + offset for offset in self._header[name]["data_offsets"])
        tensor.data_location = TensorProto.EXTERNAL
        for key, value in {"location": self._location, "offset": start, "length": end - start}.items():
            tensor.external_data.add(key=key, value=str(value))
        return tensor


def share_weights(graph: onnx.GraphProto, weights: bytes, location: str, gains: Mapping[str, Tensor] = {}) -> None:
    """Shares float16 weights. `gains` are those of `fold_norms`."""
    file = _WeightsFile(weights, location)
    stored = {name: each for name, each in safetensors.torch.load(weights).items() if each.numel() >= _WORTH_SHARING}
    nodes = []
    for tensor in list(graph.initializer):
        wanted = numpy_helper.to_array(tensor)
        for name, candidate in stored.items():
            if candidate.numel() != wanted.size:
                continue
            if found := _derivation(tensor.name, wanted, candidate, gains.get(name)):
                (source, *constants), steps = found
                graph.initializer.remove(tensor)
                graph.initializer.extend([file.pointed_at(source, name), *constants])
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


class StoredRows:
    """Shares a model's int8 file, which holds a weight in a byte.

    The exporter transposes matrices, reorders and joins their rows, and multiplies norms into them. After all of that,
    each row is still a multiple of a stored row.
    """

    def __init__(self, weights: bytes, location: str) -> None:
        """`weights` is from `to_bytes(int8=True)`, and `location` the name under which graphs will ask for it."""
        self._file = _WeightsFile(weights, location)
        stored = safetensors.numpy.load(weights)
        self._matrices = {name: x.reshape(len(x), -1) for name, x in sorted(stored.items()) if x.dtype == np.int8}
        self._places: Mapping[bytes, Place] = {
            (sign * row).tobytes(): (name, index, sign)
            for sign in (-1, 1)
            for name, matrix in self._matrices.items()
            for index, row in enumerate(matrix)
        }

    def shared(self, graph: bytes) -> bytes:
        """The graph of the model that those bytes load as, without the matrices that they hold."""
        model = onnx.load_from_string(graph)
        nodes: list[onnx.NodeProto] = []
        initializers: dict[str, TensorProto] = {}
        for tensor in model.graph.initializer:
            own, steps = self._rebuilt(tensor.name, numpy_helper.to_array(tensor)) or ([tensor], [])
            initializers |= {each.name: each for each in own}
            nodes += steps
        old = model.graph
        new = helper.make_graph([*nodes, *old.node], old.name, old.input, old.output, [*initializers.values()])
        new.value_info.extend(old.value_info)  # without these shapes, ONNX Runtime fuses fewer nodes
        model.graph.CopyFrom(new)
        return model.SerializeToString()

    def _rebuilt(self, name: str, wanted: NDArray[Any]) -> tuple[list[TensorProto], list[onnx.NodeProto]] | None:
        if wanted.dtype != np.float32 or wanted.size < MIN_INT8_WEIGHTS:
            return None
        widths = sorted({matrix.shape[1] for matrix in self._matrices.values()}, reverse=True)
        views = [(wanted.reshape(-1, width), False) for width in widths if wanted.size % width == 0]
        for rows, is_transposed in [*views, *([(wanted.T, True)] if wanted.ndim == 2 else [])]:
            scales = np.abs(rows).max(1, keepdims=True) / 127
            numbers = np.round(rows / np.where(scales, scales, 1)).astype(np.int8)
            places = [place for row in numbers if (place := self._places.get(row.tobytes()))]
            if len(places) == len(rows) and (np.abs(numbers * scales - rows) <= scales / 100).all():
                return self._nodes(name, places, scales, None if is_transposed else wanted.shape)
        return None

    def _nodes(
        self, name: str, places: list[Place], scales: NDArray[Any], shape: tuple[int, ...] | None
    ) -> tuple[list[TensorProto], list[onnx.NodeProto]]:
        """Join the stored matrices, pick the rows, scale them, and give them `shape`, or transpose them for None."""
        sources, starts, total = [], {}, 0
        for source in dict.fromkeys(matrix for matrix, _, _ in places):
            tensor = TensorProto(name=f"stored/{source}", data_type=TensorProto.INT8, dims=self._matrices[source].shape)
            sources.append(self._file.pointed_at(tensor, source))
            starts[source], total = total, total + len(self._matrices[source])
        constants = {
            f"{name}/rows": np.array([starts[matrix] + row for matrix, row, _ in places], np.int32),
            f"{name}/scales": scales * np.array([[sign] for _, _, sign in places], np.float32),
        } | ({f"{name}/shape": np.array(shape, np.int64)} if shape else {})
        nodes = [
            helper.make_node("Concat", [source.name for source in sources], [f"{name}/joined"], axis=0),
            helper.make_node("Gather", [f"{name}/joined", f"{name}/rows"], [f"{name}/picked"]),
            helper.make_node("Cast", [f"{name}/picked"], [f"{name}/float"], to=TensorProto.FLOAT),
            helper.make_node("Mul", [f"{name}/float", f"{name}/scales"], [f"{name}/scaled"]),
            helper.make_node("Reshape", [f"{name}/scaled", f"{name}/shape"], [name])
            if shape
            else helper.make_node("Transpose", [f"{name}/scaled"], [name]),
        ]
        return [*sources, *(numpy_helper.from_array(array, key) for key, array in constants.items())], nodes
