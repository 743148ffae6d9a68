"""A linear echo canceller: a partitioned-block Kalman filter in the frequency domain.

After Enzner and Vary (2006) and Kuech, Mabande and Enzner (2014). Its step shrinks by itself while the
near end talks, so it needs no detector for that.
"""

import numpy as np

from nulltest.audio.samples import Samples
from nulltest.base.errors import InputError

_BLOCK_S = 0.016
_PERSISTENCE = 0.9995  # Of the echo path, from one block to the next.
_NEAR_MEMORY = 0.5
_FIRST_DOUBT = 0.1
_TINY = 1e-10


class EchoCanceller:
    id = "echo-canceller"
    algorithmic_latency_ms = 0.0
    delay_samples = parameter_count = 0

    def __init__(self, sample_rate: int = 16_000, tail_ms: float = 256) -> None:
        if not 16 <= tail_ms <= 2000:
            raise InputError("echo-canceller, key settings.tail_ms: must be from 16 to 2000.")
        self.sample_rate, self.block_size = sample_rate, round(_BLOCK_S * sample_rate)
        self._shape = (round(tail_ms / 1000 / _BLOCK_S), self.block_size + 1)
        self.reset()

    def reset(self) -> None:
        self._far, self._path = np.zeros((2, *self._shape), dtype=complex)
        self._doubt = np.full(self._shape, _FIRST_DOUBT)
        self._near_power, self._last = np.zeros(self._shape[1]), np.zeros(self.block_size)

    def process(self, block: Samples, far_end: Samples) -> Samples:
        size = self.block_size
        self._far = np.vstack([np.fft.rfft(np.concatenate([self._last, far_end])), self._far[:-1]])
        self._last = far_end.astype(np.float64)
        left = block - np.fft.irfft((self._far * self._path).sum(axis=0))[size:]
        error, far_power = np.fft.rfft(np.pad(left, (size, 0))), np.abs(self._far) ** 2
        self._near_power += (1 - _NEAR_MEMORY) * (np.abs(error) ** 2 - self._near_power)
        step = self._doubt / ((self._doubt * far_power).sum(axis=0) + 2 * self._near_power + _TINY)
        # Only the first half of each partition is a real filter; the rest would wrap round.
        change = np.fft.rfft(np.fft.irfft(step * self._far.conj() * error)[:, :size], 2 * size)
        self._path = self._path + change
        kept = _PERSISTENCE**2
        self._doubt = kept * (1 - step * far_power / 2) * self._doubt + (1 - kept) * (
            np.abs(self._path) ** 2 + _FIRST_DOUBT / 100
        )
        return np.asarray(left, dtype=np.float32)
