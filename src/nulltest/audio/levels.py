"""Levels, as linear RMS values. 0 dBFS is an RMS of 1, that of a full-scale square wave."""

import math

import numpy as np

from nulltest.audio.pieces import PIECE
from nulltest.audio.samples import Audio, Samples

FULL_SCALE = 32767 / 32768

# The constants of ITU-T P.56, method B.
_SMOOTHING_S = 0.03
_HANGOVER_S = 0.2
_MARGIN_DB = 15.9


def from_db(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def to_db(ratio: float) -> float:
    return 20 * math.log10(ratio) if ratio > 0 else -math.inf


def rms(samples: Samples) -> float:
    energy = np.einsum("i,i->", samples, samples, dtype=np.float64)
    return math.sqrt(energy / len(samples)) if len(samples) else 0.0


def peak(samples: Samples) -> float:
    return float(max(samples.max(initial=0), -samples.min(initial=0)))


def _envelope(audio: Audio) -> Samples:
    """Two exponential smoothers in a row, as running sums with the fading taken out, a second at a time.

    Every worker needs this, and scipy.signal takes seconds to import.
    """
    decay = math.exp(-1 / (audio.rate * _SMOOTHING_S))
    fading = np.cumprod(np.full(audio.rate, decay))
    envelope, first, second = np.empty_like(audio.samples), 0.0, 0.0
    for start in range(0, len(audio), audio.rate):
        piece = np.abs(audio.samples[start : start + audio.rate])
        fade = fading[: len(piece)]
        once = first + (1 - decay) * np.cumsum(piece / fade)
        twice = second + (1 - decay) * np.cumsum(once)
        envelope[start : start + audio.rate] = twice * fade
        first, second = once[-1] * fade[-1], twice[-1] * fade[-1]
    return envelope


def active_level(audio: Audio) -> float:
    """The RMS over the time in which speech is active (ITU-T P.56, method B); 0 for digital silence."""
    from scipy.ndimage import maximum_filter1d

    overall = rms(audio.samples)
    if overall == 0:
        return 0.0
    span = math.ceil(_HANGOVER_S * audio.rate) + 1
    held = _envelope(audio)  # Filled from the end, as each piece looks back into the one before it.
    for start in reversed(range(0, len(held), PIECE)):
        back = min(start, span)
        part = held[start - back : start + PIECE]
        part[back:] = maximum_filter1d(part, span, mode="constant", origin=(span - 1) // 2)[back:]

    level_db, excess_db = to_db(overall), None
    for threshold in 2.0 ** (math.floor(math.log2(overall)) + np.arange(-6, 10)):
        active = np.count_nonzero(held >= threshold)
        if active == 0:
            break
        next_level_db = to_db(overall * math.sqrt(len(audio) / active))
        next_excess_db = next_level_db - to_db(threshold) - _MARGIN_DB
        if excess_db is not None and next_excess_db <= 0:
            return from_db(level_db + (next_level_db - level_db) * excess_db / (excess_db - next_excess_db))
        level_db, excess_db = next_level_db, next_excess_db
    # Clicks never come within the margin of a threshold, and have no active level of their own.
    return overall


def at_active_level(audio: Audio, level: float) -> Audio:
    """Digital silence stays as it is."""
    # P.56's thresholds are fixed, so one gain can miss by a tenth of a decibel. Further ones close in.
    for _ in range(6):
        measured = active_level(audio)
        if measured == 0 or math.isclose(measured, level, rel_tol=1e-5):
            break
        audio = audio.scaled(level / measured)
    return audio
