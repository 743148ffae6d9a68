"""Runs Silero and our network, which training/caller makes, as one graph."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import compose
from onnxruntime import InferenceSession, OrtValue

from nulltest.audio.samples import Samples
from nulltest.engines.detectors.caller.silero_step import silero_step
from nulltest.engines.onnx import one_thread

NETWORK = Path(__file__).with_name("caller.onnx")


class Caller:
    id = "caller"
    sample_rate = 8000
    block_size = 256

    def __init__(self, weights: Path, network: str | Path = NETWORK) -> None:
        """`weights` are Silero's."""
        self.files = [network]
        silero = compose.add_prefix(silero_step(weights), "silero.")
        joined = compose.merge_models(silero, onnx.load(network), [("silero.speech", "speech")])
        options = one_thread()
        options.enable_mem_reuse = False  # Sharing buffers is slower for so many tiny tensors.
        self._session = InferenceSession(joined.SerializeToString(), options, ["CPUExecutionProvider"])
        self._audio, self._score = (
            np.zeros((1, 2, self.block_size), np.float32),
            np.zeros((1, 1, 1), np.float32),
        )
        self.reset()

    def reset(self) -> None:
        """The graph reads one set of states and writes another. They swap for each block, so nothing is copied."""
        shapes = {each.name: each.shape for each in self._session.get_outputs() if each.name != "score"}
        one, other = ({name: np.zeros(shape, np.float32) for name, shape in shapes.items()} for _ in range(2))
        self._states = one, other  # The bindings only point at them.
        self._now, self._next = self._bound(one, other), self._bound(other, one)

    def process(self, block: Samples, far_end: Samples | None = None) -> float:
        self._audio[0, 0] = block
        self._audio[0, 1] = 0 if far_end is None else far_end
        self._session.run_with_iobinding(self._now)
        self._now, self._next = self._next, self._now
        return self._score.item()

    def _bound(self, before: dict[str, Samples], after: dict[str, Samples]) -> Any:
        binding = self._session.io_binding()
        inputs = {name.replace("next_", ""): values for name, values in before.items()}
        for name, values in {"silero.block": self._audio[:, :1], "audio": self._audio, **inputs}.items():
            binding.bind_ortvalue_input(name, OrtValue.ortvalue_from_numpy(values))
        for name, values in {"score": self._score, **after}.items():
            binding.bind_ortvalue_output(name, OrtValue.ortvalue_from_numpy(values))
        return binding
