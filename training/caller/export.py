"""The features and the network as one ONNX graph that takes one block a call."""

import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor

from training.caller.features import BLOCK, Features, Past, no_past
from training.caller.network import Network, State, blank_state

# Sharper scores make a threshold of 0.5 and one of 0.7 decide nearly alike, as they do for Silero.
_SHARPNESS = 2.0
_LEANING = -0.1  # Chosen on the agents' sides of Harper Valley's calls, of people who are never its callers.
_LEAST_HALVED = 200  # Smaller tensors are not worth a Cast.


class _Step(torch.nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.features, self.network = Features(), network

    def forward(self, audio: Tensor, speech: Tensor, *before: Tensor) -> tuple[Tensor, ...]:
        count = len(Past._fields)
        frames, past = self.features(audio, speech, Past(*before[:count]))
        decision, _, state = self.network(frames, State(*before[count:]))
        return (_SHARPNESS * (decision + _LEANING)).sigmoid(), *past, *state


def export(network: Network, path: Path) -> None:
    states, traced = [*Past._fields, *State._fields], io.BytesIO()
    # The tracer warns that the shapes become fixed, which is wanted.
    warnings.filterwarnings("ignore", module="torch|training")
    torch.onnx.export(
        _Step(network).eval(),
        (torch.zeros(1, 2, BLOCK), torch.zeros(1, 1, 1), *no_past(1), *blank_state(1)),
        traced,
        input_names=["audio", "speech", *states],
        output_names=["score", *(f"next_{name}" for name in states)],
        opset_version=18,
        dynamo=False,
    )
    model = onnx.load_from_string(traced.getvalue())
    _declare_shapes(model.graph)
    _store_as_float16(model.graph)
    onnx.save(model, path)


def _declare_shapes(graph: onnx.GraphProto) -> None:
    """Each output has the shape of an input: the score that of Silero's, and a state that of the one before."""
    for given, returned in zip(graph.input[1:], graph.output, strict=True):
        returned.type.CopyFrom(given.type)


def _store_as_float16(graph: onnx.GraphProto) -> None:
    """onnxruntime widens them again once, as it loads the graph."""
    for tensor in graph.initializer:
        values = numpy_helper.to_array(tensor)
        if values.dtype == np.float32 and values.size >= _LEAST_HALVED:
            name = tensor.name
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            graph.node.insert(0, helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
