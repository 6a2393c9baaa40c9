"""A PyTorch module to an ONNX graph."""

import contextlib
import gc
import logging
import warnings
from collections.abc import Iterator, Mapping, Sequence

import onnx
import torch
from torch import Tensor, nn

OPSET = 21


def export_graph(
    module: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str], free_axes: Mapping[str, Sequence[int]]
) -> onnx.ModelProto:
    """`inputs` are examples, in the order of `forward`. `free_axes` names, by input, the axes of any length.

    An example must be longer than 1 on each free axis, or the exporter takes that length for fixed.
    """
    shapes = tuple(dict.fromkeys(free_axes.get(name, ()), torch.export.Dim.DYNAMIC) for name in inputs)
    with torch.no_grad(), _exporting(), _lstm_of_any_length():
        program = torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_shapes=shapes,
            opset_version=OPSET,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The exporter attaches stack traces, which hold the paths of the machine that ran it.
    for item in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        del item.metadata_props[:]
    return model


def _lstm_of_any_length() -> contextlib.AbstractContextManager[None]:
    """Before PyTorch 2.13 the exporter unrolls an LSTM to the length of the example, unless asked not to."""
    if torch.__version__ >= "2.13":
        return contextlib.nullcontext()
    from torch.export._patches import register_lstm_while_loop_decomposition

    return register_lstm_while_loop_decomposition()


@contextlib.contextmanager
def _exporting() -> Iterator[None]:
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)  # the exporter reports on its own internals, which a user can do nothing about
    gc.freeze()  # or a sixth of the export would go in walking PyTorch's own objects
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        gc.unfreeze()
        logging.disable(before)
