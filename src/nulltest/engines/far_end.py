"""Gives a detector the far end: the other party's audio, which can come back as echo."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from nulltest.audio.samples import Audio, Samples, fit

Result = TypeVar("Result")


def has_far_end_parameter(method: Any) -> bool:
    try:
        return "far_end" in inspect.signature(method).parameters
    except (TypeError, ValueError):  # There is no such method, or it is compiled and has no signature.
        return False


class WithFarEnd:
    """A detector that takes a far end, as one that does not. Each block that it hears uses up one of the far end's.

    A reset does not rewind the far end, as it may come in the middle of a call.
    """

    def __init__(self, detector: Any, far_end: Samples) -> None:
        """`far_end` is at the detector's rate. Zeros follow it."""
        self.id = getattr(detector, "id", "")
        self.sample_rate, self.block_size = int(detector.sample_rate), int(detector.block_size)
        self._detector, self._left = detector, far_end

    def reset(self) -> None:
        self._detector.reset()

    def process(self, block: Samples) -> Any:
        return self._detector.process(block, far_end=self._beside(block))

    def process_all(self, blocks: Samples) -> Any:
        if has_far_end_parameter(getattr(self._detector, "process_all", None)):
            return self._detector.process_all(blocks, far_end=self._beside(blocks))
        return [self.process(block.copy()) for block in blocks]

    def _beside(self, heard: Samples) -> Samples:
        taken, self._left = self._left[: heard.size], self._left[heard.size :]
        return fit(taken, heard.size).reshape(heard.shape).copy()


def with_far_end(
    detector: Any, far_end: Audio | None, hear: Callable[..., Result], *arguments: Any
) -> Result:
    """What `hear(detector, *arguments)` gives, with the far end beside the audio that it streams."""
    samples = np.zeros(0, np.float32) if far_end is None else far_end.at(int(detector.sample_rate)).samples
    return hear(WithFarEnd(detector, samples), *arguments)
