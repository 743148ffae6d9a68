"""The benchmark's resampling without its wait.

soxr filters in long blocks, and so can hold back over 100 ms of a telephone call at each stage. Here its impulse
response is applied directly, which gives the same samples but for rounding and the very ends, and waits only for half
the filter.
"""

import functools
import math

import numpy as np
import soxr

from nulltest.audio.samples import Samples
from nulltest.engines.driver import Resampler

_HALF_FILTER = 100  # In samples at the lower rate.
_LONGEST_PERIOD = 1000  # Odd rates would need a huge table, and keep soxr's wait.
_MOST_AT_ONCE = 16  # Outputs from one window of the input. Fewer mean more copying, and more mean more zeros.


@functools.cache
def _weights(rate: int, new_rate: int) -> Samples:
    """From the input round one period of the two rates, to that period's output."""
    taken, given = (each // math.gcd(rate, new_rate) for each in (rate, new_rate))
    reach = math.ceil(_HALF_FILTER * max(1, taken / given) / taken)
    impulses = np.pad(np.eye(taken, dtype=np.float32), ((reach * taken, reach * taken), (0, 0)))
    responses = soxr.resample(impulses, rate, new_rate, "HQ").reshape(2 * reach + 1, given, taken)
    return np.ascontiguousarray(responses[::-1].transpose(0, 2, 1).reshape(-1, given))


@functools.cache
def _weights_for(periods: int, rate: int, new_rate: int) -> Samples:
    """The same for several periods in a row."""
    weights, taken = _weights(rate, new_rate), rate // math.gcd(rate, new_rate)
    return np.hstack(
        [
            np.pad(weights, ((index * taken, (periods - 1 - index) * taken), (0, 0)))
            for index in range(periods)
        ]
    )


class PromptResampler(Resampler):
    def __init__(self, rate: int, new_rate: int, block_size: int = 1) -> None:
        """It may wait until it can give a whole block of `block_size` samples, which takes much less work."""
        super().__init__(rate, new_rate)
        taken, given = (each // math.gcd(rate, new_rate) for each in (rate, new_rate))
        if rate == new_rate or max(taken, given) > _LONGEST_PERIOD:
            return
        periods_a_block = 1 if block_size % given else block_size // given
        periods = math.gcd(periods_a_block, max(_MOST_AT_ONCE // given, 1))
        self._weights = _weights_for(periods, rate, new_rate)
        self._step, self._windows_a_block = periods * taken, periods_a_block // periods
        self._held = np.zeros((len(self._weights) - self._step) // 2, dtype=np.float32)
        self._convert = self._filtered

    def _filtered(self, samples: Samples, last: bool) -> Samples:
        size, step = len(self._weights), self._step
        held = np.concatenate(
            [self._held, samples, np.zeros(size, np.float32)] if last else [self._held, samples]
        )
        count = max((len(held) - size) // step + 1, 0)
        if not last:
            count -= count % self._windows_a_block
        self._held = held[count * step :]
        if not count:
            return held[:0]
        # As sliding_window_view, which takes longer than the filter itself.
        windows = np.ndarray((count, size), np.float32, held, strides=(step * held.itemsize, held.itemsize))
        return np.asarray(np.dot(windows.copy(), self._weights)).ravel()
