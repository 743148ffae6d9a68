"""Pipecat's measure of volume: the loudness of the last 400 ms (ITU-R BS.1770), from 0 to 1, smoothed."""

import math

import numpy as np

from nulltest.audio.samples import Samples

_WINDOW_S = 0.4
_SILENT_LUFS, _LOWEST_LUFS, _RANGE_LU = -70, -110, 100
_NEW_SHARE = 0.2


def _k_weighting(rate: int) -> tuple[np.ndarray, np.ndarray]:
    """The standard's shelf and high-pass, from the analogue values that give its coefficients at 48 kHz."""

    def poles(hertz: float, q: float) -> tuple[float, np.ndarray]:
        k = math.tan(math.pi * hertz / rate)
        return k, np.array([1 + k / q + k * k, 2 * (k * k - 1), 1 - k / q + k * k])

    gain, shelf_q = 10 ** (3.999843854 / 20), 0.707175237
    (k, shelf), (_, high_pass) = poles(1681.974451, shelf_q), poles(38.13547088, 0.500327037)
    band = gain**0.499666774 * k / shelf_q
    zeros = np.convolve([gain + band + k * k, 2 * (k * k - gain), gain - band + k * k], [1, -2, 1])
    return zeros / shelf[0], np.convolve(shelf / shelf[0], high_pass / high_pass[0])


class Volume:
    def __init__(self, rate: int) -> None:
        from scipy.signal import lfilter

        self._lfilter, self._filter = lfilter, _k_weighting(rate)
        self._window, self._heard, self._volume = math.ceil(_WINDOW_S * rate), 0, 0.0
        self._latest = np.zeros(self._window)

    def __call__(self, block: Samples) -> float:
        """It reads 0 until a whole window has been heard."""
        self._latest = np.concatenate([self._latest[len(block) :], block[-self._window :]])
        weighted = self._lfilter(*self._filter, self._latest)  # From rest each time, as Pipecat does it.
        self._heard += len(block)
        lufs = -0.691 + 10 * math.log10(float(weighted @ weighted) / self._window + 1e-20)
        lufs = (math.floor(10 * lufs) + 0.5) / 10  # Its meter reads the middle of a tenth of a unit.
        volume = (
            min((lufs - _LOWEST_LUFS) / _RANGE_LU, 1)
            if lufs > _SILENT_LUFS and self._heard >= self._window
            else 0
        )
        self._volume += _NEW_SHARE * (volume - self._volume)
        return self._volume
