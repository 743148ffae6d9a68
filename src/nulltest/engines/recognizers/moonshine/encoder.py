"""From a waveform to 42 frames a second. The convolutions are written as products, which is quicker."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from nulltest.audio.samples import Samples
from nulltest.engines.onnx import open_session
from nulltest.engines.recognizers.moonshine.graph import (
    LAYERS,
    WIDTH,
    Floats,
    Graph,
    Tensors,
    named_tensors,
    of_layer,
)

_WINDOW, _HOP = 127, 64
_CONVOLUTIONS = {"conv2": (7, 3), "conv3": (3, 2)}  # Their taps and strides.
# The export gives these no names of their own.
_GROUP_GAINS, _GROUP_BIASES = "onnx::Mul_1942", "onnx::Add_1943"
_GRAPH = "encoder.onnx"


def rebuild_encoder(export: Path, folder: Path) -> None:
    (folder / _GRAPH).write_bytes(_encoder_graph(named_tensors(onnx.load(export).graph)))


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder / _GRAPH)

    def frames(self, samples: Samples) -> Floats:
        windows = sliding_window_view(samples, _WINDOW)[::_HOP]
        inputs: dict[str, NDArray[Any]] = {"windows": np.ascontiguousarray(windows, dtype=np.float32)}
        length = len(windows)
        for name, (taps, stride) in _CONVOLUTIONS.items():
            inputs[name] = sliding_window_view(np.arange(length), taps)[::stride].copy()
            length = len(inputs[name])
        return np.asarray(self._session.run(None, inputs)[0])


def _encoder_graph(tensors: Tensors) -> bytes:
    graph = Graph()
    x = graph.float_product(graph.input("windows"), tensors["conv1.weight"][:, 0].T)
    x = _normed_as_a_whole(graph, graph.node("Tanh", x), tensors)
    x = _convolved(graph, x, tensors, "conv2", graph.frames_product)
    x = _convolved(
        graph, x, tensors, "conv3", graph.float_product
    )  # It is small, and rounding harms it most.
    for layer in range(LAYERS):
        own = of_layer(tensors, layer)
        x = graph.node("Add", x, _self_attention(graph, x, own))
        x = graph.node("Add", x, _feed_forward(graph, x, own))
    return graph.serialized([graph.normed(x, tensors["layer_norm.weight"])])


def _normed_as_a_whole(graph: Graph, x: str, tensors: Tensors) -> str:
    x = graph.node("Reshape", x, graph.constant([1, 1, -1]))
    one, zero = graph.constant(np.ones(1, np.float32)), graph.constant(np.zeros(1, np.float32))
    x = graph.node("InstanceNormalization", x, one, zero)
    x = graph.node("Reshape", x, graph.constant([1, -1, WIDTH]))
    x = graph.node("Mul", x, graph.constant(tensors[_GROUP_GAINS].ravel()))
    return graph.node("Add", x, graph.constant(tensors[_GROUP_BIASES].ravel()))


def _convolved(
    graph: Graph, x: str, tensors: Tensors, name: str, product: Callable[[str, Floats], str]
) -> str:
    kernel = tensors[f"{name}.weight"]  # Output by input by tap.
    x = graph.node("Gather", x, graph.input(name, onnx.TensorProto.INT64), axis=1)
    x = graph.node("Reshape", x, graph.constant([1, -1, kernel[0].size]))
    x = product(x, kernel.transpose(2, 1, 0).reshape(-1, len(kernel)))
    return graph.gelu(x, tensors[f"{name}.bias"])


def _self_attention(graph: Graph, x: str, tensors: Tensors) -> str:
    x = graph.normed(x, tensors["input_layernorm.weight"])
    x = graph.mixed_product(x, np.hstack([tensors[f"self_attn.{part}_proj"] for part in "qkv"]))
    queries, keys, values = graph.several(3, "Split", x, axis=-1)
    start = graph.constant([0])
    x = graph.attention(graph.rotated(queries, start), graph.rotated(keys, start), values)
    return graph.frames_product(x, tensors["self_attn.dense"])


def _feed_forward(graph: Graph, x: str, tensors: Tensors) -> str:
    x = graph.normed(x, tensors["post_attention_layernorm.weight"])
    x = graph.gelu(graph.mixed_product(x, tensors["mlp.fc1"]), tensors["mlp.fc1.bias"])
    x = graph.frames_product(x, tensors["mlp.fc2"])
    return graph.node("Add", x, graph.constant(tensors["mlp.fc2.bias"]))
