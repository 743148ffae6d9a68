from pathlib import Path

import numpy as np

from nulltest.audio.samples import Samples
from nulltest.engines.enhancers.graph import StatefulGraph

_FRAME = 512


class Dtln:
    """Two graphs in a row: a mask on the spectrum, then a learned transform of the frame. There is no window."""

    id = "dtln"
    sample_rate = 16_000
    block_size = 128
    delay_samples = _FRAME - block_size
    algorithmic_latency_ms = 1000 * delay_samples / sample_rate

    def __init__(self, weights: Path) -> None:
        self._masker, self._refiner = (StatefulGraph(weights / f"model_{stage}.onnx") for stage in (1, 2))
        self.reset()

    def reset(self) -> None:
        self._masker.reset()
        self._refiner.reset()
        self._latest = np.zeros(_FRAME, dtype=np.float32)
        self._overlap = np.zeros(self.delay_samples, dtype=np.float32)

    def process(self, block: Samples) -> Samples:
        self._latest = np.concatenate([self._latest[self.block_size :], block])
        spectrum = np.fft.rfft(self._latest)
        frame = self._refiner(np.fft.irfft(spectrum * self._masker(np.abs(spectrum))).astype(np.float32))
        frame[: self.delay_samples] += self._overlap
        self._overlap = frame[self.block_size :]
        return frame[: self.block_size]
