"""How near one thread comes to this CPU's arithmetic limit. Prints that table of benchmarks/README.md.

    python benchmarks/speed_limit.py [VOICE]

It counts the multiply-adds in a fast voice's graphs while that speaks benchmarks/texts/paragraphs.txt, and divides them
by the best rates that ONNX Runtime reaches on one product that fits in the cache. Needs the `train` extra.
"""

import argparse
import collections
import math
import time
from pathlib import Path
from unittest import mock

import numpy as np
import onnx
from onnx import helper, numpy_helper

import parrotlet
from parrotlet.audio.framing import FRAMES_PER_STEP
from parrotlet.convert.fast_voice import GRAPHS
from parrotlet.synthesis.fast.render import graph_path
from parrotlet.synthesis.graphs import Graph

ROUNDS = 15
# Each product's kind, and which of its inputs is the matrix.
PRODUCTS = {
    "QLinearConv": ("int8", 3),
    "MatMulIntegerToFloat": ("int8", 1),
    "QAttention": ("int8", 1),
    "MatMul": ("float", 1),
    "Gemm": ("float", 1),
    "Conv": ("float", 1),
}


class Stage:
    def __init__(self, name, model):
        self.name, graph = name, onnx.load_from_string(model).graph
        self.first_output = graph.output[0].name
        shapes = {tensor.name.removesuffix(".half"): tensor.dims for tensor in graph.initializer}
        self.for_each_row, self.attended_channels = collections.Counter(), 0
        for node in graph.node:
            kind, index = PRODUCTS.get(node.op_type, (None, 0))
            if kind and node.input[index] in shapes:
                self.for_each_row[kind] += math.prod(shapes[node.input[index]])
            if node.op_type == "QAttention":
                self.attended_channels += min(shapes[node.input[index]])

    def work(self, inputs, outputs):
        """The multiply-adds of one call. A row is a token, a step or a frame."""
        rows = len(outputs[0]) if self.name == "spectra" else outputs[0].shape[1]
        rows //= FRAMES_PER_STEP if self.name in ("pitch", "mel") else 1
        work = collections.Counter({kind: rows * count for kind, count in self.for_each_row.items()})
        work["float"] += 2 * rows**2 * self.attended_channels
        if self.name == "spectra":  # the pulses' rows times their columns
            work.update(float=2 * inputs[3].shape[1] * outputs[0].size, frames=rows)
        return work


def ceilings(fft_samples):
    """For each kind of work, one call at its best, and how much of it the call does."""
    rows, width = 480, 512
    constants = {
        "bytes": np.ones((width, width, 1), np.int8),
        "floats": np.ones((width, width), np.float32),
        "one": np.float32(1),
        "zero": np.uint8(0),
        "signed_zero": np.int8(0),
    }

    def product(node, x):
        kind = helper.np_dtype_to_tensor_dtype(x.dtype)
        ends = [[helper.make_tensor_value_info(name, kind, None)] for name in "xy"]
        tensors = [numpy_helper.from_array(np.asarray(constants[name]), name) for name in {*node.input} - {"x"}]
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(
            helper.make_graph([node], "product", *ends, tensors), opset_imports=opsets, ir_version=10
        )
        graph = Graph(model.SerializeToString())
        return lambda: graph(x), rows * width**2

    inputs = ["x", "one", "zero", "bytes", "one", "signed_zero", "one", "zero"]
    integer = helper.make_node("QLinearConv", inputs, ["y"], domain="com.microsoft", channels_last=1)
    spectra = np.ones((96, fft_samples // 2 + 1), np.complex64)
    return {
        "int8": product(integer, np.ones((1, rows, width), np.uint8)),
        "float": product(helper.make_node("MatMul", ["x", "floats"], ["y"]), np.ones((rows, width), np.float32)),
        "frames": (lambda: np.fft.irfft(spectra), len(spectra)),
    }


def seconds_of(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def main(name):
    voice = parrotlet.load(name, threads=1)
    texts = (Path(__file__).parent / "texts/paragraphs.txt").read_text("utf-8").splitlines()
    fft_samples = voice.file.manifest.settings["fft_samples"]
    stages = [Stage(graph, voice.file.read(f"{graph}.onnx")) for graph in GRAPHS]
    stages.append(Stage("spectra", graph_path(fft_samples).read_bytes()))
    by_output, probes = {stage.first_output: stage for stage in stages}, ceilings(fft_samples)
    run, irfft = Graph.__call__, np.fft.irfft

    def timed_run(graph, *inputs):
        began = time.perf_counter()
        outputs, stage = run(graph, *inputs), by_output[graph.outputs[0]]
        spent[stage.name] += time.perf_counter() - began
        work[stage.name] += stage.work(inputs, outputs)
        return outputs

    def timed_irfft(*arguments, **options):
        began = time.perf_counter()
        samples = irfft(*arguments, **options)
        spent["inverse FFT"] += time.perf_counter() - began
        return samples

    least = collections.defaultdict(lambda: math.inf)
    for _ in range(ROUNDS):
        spent, work = collections.Counter(), collections.defaultdict(collections.Counter)
        with mock.patch.object(Graph, "__call__", timed_run), mock.patch.object(np.fft, "irfft", timed_irfft):
            speech_seconds = sum(voice.say(text).seconds for text in texts)
        spent["All"] = seconds_of(lambda: [voice.say(text) for text in texts])
        for kind, (action, count) in probes.items():
            spent[kind] = min(seconds_of(action) for _ in range(5)) / count
        least.update({key: min(least[key], seconds) for key, seconds in spent.items()})

    work["inverse FFT"]["frames"] = work["spectra"].pop("frames")
    least["other NumPy, text and planning"] = least["All"] - sum(least[stage] for stage in work)
    everything = sum(work.values(), collections.Counter())
    work |= {"other NumPy, text and planning": collections.Counter(), "All": everything}
    print(f"int8: {1e-9 / least['int8']:.0f} and float32: {1e-9 / least['float']:.0f} billion multiply-adds a second")
    print(f"an inverse FFT of {fft_samples}: {1e6 * least['frames']:.2f} µs\n")
    print("| For a second of speech | int8, millions | float32, millions | Limit, µs | Measured, µs |")
    print("| --- |" + " ---: |" * 4)
    for stage, counts in work.items():
        limit = sum(count * least[kind] for kind, count in counts.items())
        cells = [counts["int8"] / 1e6, counts["float"] / 1e6, 1e6 * limit, 1e6 * least[stage]]
        print("|", " | ".join([stage, *(f"{cell / speech_seconds:,.0f}" if cell else "" for cell in cells)]), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("voice", nargs="?", default="wren", metavar="VOICE")
    main(parser.parse_args().voice)
