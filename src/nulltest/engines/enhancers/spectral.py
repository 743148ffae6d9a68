"""The framing that enhancers of short-time spectra share."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import numpy.typing as npt

from nulltest.audio.samples import Samples

Spectrum: TypeAlias = npt.NDArray[np.complex64]
Curve: TypeAlias = npt.NDArray[np.float64]

# Periodic windows, from the sample numbers and the size.
WINDOWS: dict[str, Callable[[Curve, int], Curve]] = {
    "sqrt_hann": lambda n, size: np.sin(np.pi * n / size),
    "hann": lambda n, size: np.sin(np.pi * n / size) ** 2,
    "hamming": lambda n, size: 0.54 - 0.46 * np.cos(2 * np.pi * n / size),
    "vorbis": lambda n, size: np.sin(np.pi / 2 * np.sin(np.pi * (n + 0.5) / size) ** 2),
}


class SpectralEnhancer:
    """Overlapping frames under one window both ways, scaled so that an unchanged spectrum gives the input."""

    delay_samples: int | None

    def __init__(
        self, sample_rate: int, block_size: int, fft_size: int | None = None, window: str = "sqrt_hann"
    ) -> None:
        size = fft_size or 2 * block_size
        self.sample_rate, self.block_size, self.delay_samples = sample_rate, block_size, size - block_size
        self.algorithmic_latency_ms = 1000 * (size - block_size) / sample_rate
        curve, phase = WINDOWS[window](np.arange(size, dtype=np.float64), size), np.arange(size) % block_size
        self._analysis = curve.astype(np.float32)
        self._synthesis = (curve / np.bincount(phase, curve**2)[phase]).astype(np.float32)
        self.reset()

    def reset(self) -> None:
        self._latest = np.zeros_like(self._analysis)
        self._overlap = np.zeros(len(self._analysis) - self.block_size, dtype=np.float32)

    def process(self, block: Samples) -> Samples:
        self._latest = np.concatenate([self._latest[self.block_size :], block])
        spectrum = self.transform(np.fft.rfft(self._latest * self._analysis).astype(np.complex64))
        frame = (np.fft.irfft(spectrum, len(self._latest)) * self._synthesis).astype(np.float32)
        frame[: len(self._overlap)] += self._overlap
        self._overlap = frame[self.block_size :]
        return frame[: self.block_size]

    def transform(self, spectrum: Spectrum) -> Spectrum:
        raise NotImplementedError
