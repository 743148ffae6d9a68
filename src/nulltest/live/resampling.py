"""The benchmark's resampling without its wait.

soxr filters in long blocks, and so can hold back over 100 ms of a telephone call at each stage. Here its impulse
response is applied directly, which gives the same samples but for rounding and the very ends, and waits only for half
the filter.
"""

import functools
import math

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from nulltest.audio.samples import Samples
from nulltest.engines.driver import Resampler

_HALF_FILTER = 100  # In samples at the lower rate.
_LONGEST_PERIOD = 1000  # Odd rates would need a huge table, and keep soxr's wait.


@functools.cache
def _weights(rate: int, new_rate: int) -> Samples:
    """From the input round one period of the two rates, to that period's output."""
    taken, given = (each // math.gcd(rate, new_rate) for each in (rate, new_rate))
    reach = math.ceil(_HALF_FILTER * max(1, taken / given) / taken)
    impulses = np.pad(np.eye(taken, dtype=np.float32), ((reach * taken, reach * taken), (0, 0)))
    responses = soxr.resample(impulses, rate, new_rate, "HQ").reshape(2 * reach + 1, given, taken)
    return np.ascontiguousarray(responses[::-1].transpose(0, 2, 1).reshape(-1, given))


class PromptResampler(Resampler):
    def __init__(self, rate: int, new_rate: int) -> None:
        super().__init__(rate, new_rate)
        self._period = rate // math.gcd(rate, new_rate)
        if rate != new_rate and max(rate, new_rate) // math.gcd(rate, new_rate) <= _LONGEST_PERIOD:
            self._weights = _weights(rate, new_rate)
            self._held = np.zeros((len(self._weights) - self._period) // 2, dtype=np.float32)
            self._convert = self._filtered

    def _filtered(self, samples: Samples, last: bool) -> Samples:
        size = len(self._weights)
        self._held = np.concatenate([self._held, samples, np.zeros(size * last, dtype=np.float32)])
        if len(self._held) < size:
            return self._held[:0]
        windows = sliding_window_view(self._held, size)[:: self._period]
        self._held = self._held[len(windows) * self._period :]
        return np.asarray(np.ascontiguousarray(windows) @ self._weights).ravel()
