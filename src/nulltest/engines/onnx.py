"""ONNX graphs on one thread."""

from pathlib import Path
from typing import Any

import onnxruntime


def one_thread() -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return options


def open_session(weights: Path | bytes) -> Any:
    model = weights if isinstance(weights, bytes) else str(weights)
    return onnxruntime.InferenceSession(model, one_thread(), providers=["CPUExecutionProvider"])
