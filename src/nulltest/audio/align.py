"""Measuring how far one signal lags another."""

import numpy as np

from nulltest.audio.samples import Samples, fit

# A peak counts if it stands this far above everything that is not its own skirt.
_CLEAR_RATIO = 2.0
_SKIRT_SAMPLES = 48


def measure_lag(source: Samples, later: Samples, most: int) -> int | None:
    """The lag of `later` in samples, within ±`most`, or None if no lag stands out.

    Uses the phase transform (GCC-PHAT), because plain cross-correlation follows the low
    frequencies, which a high-pass filter shifts. An inverted signal is found too.
    """
    size = 1 << int(max(len(source), len(later)) + most).bit_length()
    cross = np.fft.rfft(later, size) * np.conj(np.fft.rfft(source, size))
    magnitude = np.abs(cross)
    if not magnitude.any():
        return None
    # Bands that hold next to nothing, such as those above a resampler's cut-off, get no vote.
    correlation = np.abs(np.fft.irfft(cross / (magnitude + 1e-4 * magnitude.mean()), size))
    window = np.roll(correlation, most)[: 2 * most + 1]
    best = int(window.argmax())
    others = window[np.abs(np.arange(len(window)) - best) > _SKIRT_SAMPLES]
    return best - most if window[best] > _CLEAR_RATIO * others.max(initial=0) else None


def shifted(samples: Samples, lag: int, length: int) -> Samples:
    """`length` samples with `lag` removed. What was never there is zeros."""
    return fit(samples[lag:] if lag >= 0 else np.pad(samples, (-lag, 0)), length)
