"""How large a model is."""

import math
from collections.abc import Iterable
from pathlib import Path


def count_parameters(paths: Iterable[Path]) -> int | None:
    """The floating-point values that the ONNX files at these paths hold. None if there is no such file."""
    files = {file for path in paths for file in (path.glob("*.onnx") if path.is_dir() else [path])}
    if not (files := {file for file in files if file.suffix.lower() == ".onnx"}):
        return None
    import onnx
    from google.protobuf.message import DecodeError

    kinds, total = onnx.TensorProto, 0
    for file in files:
        try:
            graph = onnx.load(file, load_external_data=False).graph
        except (DecodeError, OSError):
            return None
        if any(attribute.HasField("g") for node in graph.node for attribute in node.attribute):
            return None  # Branches may each hold a copy of the weights.
        constants = (each.t for node in graph.node if node.op_type == "Constant" for each in node.attribute)
        tensors = [*graph.initializer, *constants]
        if any(tensor.data_type in (kinds.INT8, kinds.UINT8) for tensor in tensors):
            return None  # Quantized weights cannot be told from other whole numbers.
        floats = (kinds.FLOAT, kinds.FLOAT16, kinds.BFLOAT16, kinds.DOUBLE)
        total += sum(math.prod(tensor.dims) for tensor in tensors if tensor.data_type in floats)
    return total
