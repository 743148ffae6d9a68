"""Silero's 8 kHz network as a plain graph, rebuilt from the weights in its maker's file.

The caller detector hears Silero's score. The maker's graph spends most of its time on branches and shapes, and this
form leaves room for our network in the same time. Over so few frames, a convolution is quickest as a matrix product.
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper, parser

_BLOCK, _CONTEXT, _WINDOW, _HOP = 256, 32, 128, 64
_TAPS = ([0, 1, 2], [0, 1, 2], [1, 2], [1])  # Of each convolution. The others only ever meet its padding.
_NARROWBAND_PREFIX = "If_0_else_branch__Inline_0__"
_GRAPH = """
<ir_version: 8, opset_import: ["": 18]>
silero (float[1, 1, 256] block, float[1, 1, 32] context, float[1, 128] output, float[1, 128] cell)
    => (float[1, 1, 1] speech, float[1, 1, 32] next_context, float[1, 128] next_output, float[1, 128] next_cell) {
    chunk = Concat <axis = 2> (context, block)
    earlier, next_context = Split <axis = 2> (chunk, context_sizes)
    samples = Flatten (chunk)
    windows = Gather <axis = 1> (samples, window_places)
    spectra = MatMul (windows, basis)
    squares = Mul (spectra, spectra)
    real, imaginary = Split <axis = 2, num_outputs = 2> (squares)
    powers = Add (real, imaginary)
    x0 = Sqrt (powers)

    padded0 = Concat <axis = 1> (padding0, x0, padding0)
    taps0 = Gather <axis = 1> (padded0, places0)
    rows0 = Flatten <axis = 2> (taps0)
    y0 = Gemm (rows0, weight0, bias0)
    x1 = Relu (y0)
    padded1 = Concat <axis = 0> (padding1, x1)
    taps1 = Gather (padded1, places1)
    rows1 = Flatten (taps1)
    y1 = Gemm (rows1, weight1, bias1)
    x2 = Relu (y1)
    rows2 = Flatten <axis = 0> (x2)
    y2 = Gemm (rows2, weight2, bias2)
    x3 = Relu (y2)
    y3 = Gemm (x3, weight3, bias3)
    encoded = Relu (y3)

    both = Concat <axis = 1> (encoded, output)
    gates = Gemm <transB = 1> (both, lstm_weight, lstm_bias)
    shares = Sigmoid (gates)
    input_gate, forget_gate, unused, output_gate = Split <axis = 1, num_outputs = 4> (shares)
    unused0, unused1, proposal, unused3 = Split <axis = 1, num_outputs = 4> (gates)
    bounded_proposal = Tanh (proposal)
    kept = Mul (forget_gate, cell)
    added = Mul (input_gate, bounded_proposal)
    next_cell = Add (kept, added)
    bounded_cell = Tanh (next_cell)
    next_output = Mul (output_gate, bounded_cell)

    positive = Relu (next_output)
    product = MatMul (positive, last_weight)
    logit = Add (product, last_bias)
    speech = Sigmoid (logit)
}
"""


def silero_step(weights: Path) -> onnx.ModelProto:
    """Each state `x` that it takes comes back as `next_x`."""
    stored = _narrowband_tensors(weights)

    def lstm(kind: str) -> list[np.ndarray]:
        return [stored[f"decoder.rnn.{kind}_{side}"] for side in ("ih", "hh")]

    mirrored = np.pad(np.arange(_CONTEXT + _BLOCK), (0, _CONTEXT), "reflect")
    tensors = {
        "context_sizes": np.array([_BLOCK, _CONTEXT]),
        "window_places": np.lib.stride_tricks.sliding_window_view(mirrored, _WINDOW)[::_HOP],
        "basis": stored["stft.forward_basis_buffer"][:, 0].T,
        "padding0": np.zeros((1, 1, _WINDOW // 2 + 1), np.float32),
        "places0": np.arange(4)[:, None] + np.arange(3),
        "padding1": np.zeros((1, 128), np.float32),
        "places1": np.arange(0, 4, 2)[:, None] + np.arange(3),
        "lstm_weight": np.hstack(lstm("weight")),
        "lstm_bias": np.add(*lstm("bias")),
        "last_weight": stored["decoder.decoder.2.weight"][0],
        "last_bias": stored["decoder.decoder.2.bias"].reshape(1, 1, 1),
    }
    for layer, taps in enumerate(_TAPS):
        weight, bias = (stored[f"encoder.{layer}.reparam_conv.{kind}"] for kind in ("weight", "bias"))
        tensors[f"weight{layer}"] = weight[..., taps].T.reshape(-1, len(weight))
        tensors[f"bias{layer}"] = bias
    model = parser.parse_model(_GRAPH)
    model.graph.initializer.extend(numpy_helper.from_array(values, name) for name, values in tensors.items())
    return model


def _narrowband_tensors(weights: Path) -> dict[str, np.ndarray]:
    branches = (each.g for node in onnx.load(weights).graph.node for each in node.attribute)
    return {
        node.output[0].removeprefix(_NARROWBAND_PREFIX): numpy_helper.to_array(node.attribute[0].t)
        for branch in branches
        for node in branch.node
        if node.op_type == "Constant" and node.output[0].startswith(_NARROWBAND_PREFIX)
    }
