"""The same words at the same times in another voice, by pitch-synchronous overlap and add.

Each pitch period of a vowel is cut out, squeezed to move the formants, and laid down at a new spacing to move the
pitch (Moulines and Charpentier, 1990). Unvoiced sounds and the line's noise stay as they are.
"""

import numpy as np
import numpy.typing as npt
from numpy.lib.stride_tricks import sliding_window_view

from nulltest.audio.samples import Audio, Samples

_HOP_S = 0.01
_TRACKING_RATE = 8000
_HOP, _WINDOW = 80, 240
_SHORTEST_LAG, _LONGEST_LAG = 18, 123  # 444 and 65 Hz.
_CLEARLY_PERIODIC, _PERIODIC = 0.15, 0.45
_LEAST_FRAMES = 4
_FRAMES_AT_ONCE = 2048

Pitches = npt.NDArray[np.float64]


def pitches(audio: Audio, quietest: float) -> Pitches:
    """In hertz every 10 ms, by YIN (de Cheveigné and Kawahara, 2002). 0 where unvoiced, or under that RMS."""
    from scipy.ndimage import median_filter

    size = _WINDOW + _LONGEST_LAG
    padded = np.pad(audio.at(_TRACKING_RATE).samples, (size // 2, size - size // 2))
    frames = sliding_window_view(padded, size)[::_HOP]
    loud = np.flatnonzero(np.einsum("ij,ij->i", frames, frames) > size * quietest**2)
    found = np.zeros(len(frames))
    for start in range(0, len(loud), _FRAMES_AT_ONCE):
        chosen = loud[start : start + _FRAMES_AT_ONCE]
        found[chosen] = _yin(frames[chosen].astype(np.float64))
    return np.asarray(median_filter(found, 5))


def _yin(frames: npt.NDArray[np.float64]) -> Pitches:
    lags = np.arange(1, _LONGEST_LAG + 1)
    spectra = np.fft.rfft(frames, 512) * np.fft.rfft(frames[:, :_WINDOW], 512).conj()
    energy = np.cumsum(frames**2, axis=1)
    moved = energy[:, lags + _WINDOW - 1] - energy[:, lags - 1]
    difference = energy[:, [_WINDOW - 1]] + moved - 2 * np.fft.irfft(spectra)[:, lags]
    dips = (difference * lags / np.maximum(np.cumsum(difference, axis=1), 1e-20))[:, _SHORTEST_LAG - 1 :]
    deepest = dips.min(axis=1, keepdims=True)
    # The first dip that is nearly the deepest, as every multiple of the period dips too.
    is_bottom = np.diff(dips, axis=1, append=np.inf) >= 0
    first = np.argmax(is_bottom & (dips <= np.maximum(deepest + 0.08, _CLEARLY_PERIODIC)), axis=1)
    return np.where(deepest[:, 0] < _PERIODIC, _TRACKING_RATE / (first + _SHORTEST_LAG), 0)


def revoiced(audio: Audio, track: Pitches, pitch: float, formants: float) -> Audio:
    """`track` is what `pitches` gave. The pitch and the formants are multiplied by those factors."""
    samples, hop = audio.samples.copy(), _HOP_S * audio.rate
    edges = np.flatnonzero(np.diff(track > 0, prepend=False, append=False)).reshape(-1, 2)
    for first, last in edges[edges[:, 1] - edges[:, 0] >= _LEAST_FRAMES].tolist():
        start, end = max(round((first - 1) * hop), 0), min(round(last * hop), len(samples))
        periods = np.interp(
            np.arange(start, end), np.arange(first, last) * hop, audio.rate / track[first:last]
        )
        old = audio.samples[start:end]
        new = _respaced(old, periods, pitch, formants)
        new *= np.sqrt(np.dot(old, old) / max(np.dot(new, new), 1e-20))
        places = np.arange(len(old))
        share = np.minimum(np.minimum(places, places[::-1]) / hop, 1)
        samples[start:end] = share * new + (1 - share) * old
    return Audio(samples, audio.rate)


def _respaced(vowel: Samples, periods: Pitches, pitch: float, formants: float) -> Samples:
    from scipy.ndimage import map_coordinates, spline_filter1d

    marks, spline = _marks(vowel, periods), spline_filter1d(vowel, 5)
    laid, place = np.zeros(len(vowel), np.float32), float(marks[0] % (periods[0] / pitch))
    while place < len(vowel):
        mark = marks[min(np.searchsorted(marks, place - periods[int(place)] / 2), len(marks) - 1)]
        reach = periods[mark] / formants
        targets = np.arange(max(int(place - reach) + 1, 0), min(int(place + reach) + 1, len(vowel)))
        grain = map_coordinates(spline, [mark + (targets - place) * formants], order=5, prefilter=False)
        laid[targets] += grain * np.cos(np.pi / 2 * (targets - place) / reach) ** 2
        place += periods[int(place)] / pitch
    return laid


def _marks(vowel: Samples, periods: Pitches) -> npt.NDArray[np.int64]:
    """The same point of every period: out from the highest peak, each where the wave best matches the last."""
    margin = 3 * int(periods.max())
    padded, marks = np.pad(vowel, margin), [int(np.argmax(np.abs(vowel)))]
    for direction in (1, -1):
        mark = marks[0]
        while True:
            period = int(periods[mark])
            half, slack = period // 2, period // 5
            here, there = margin + mark, margin + mark + direction * period
            match = np.correlate(
                padded[there - half - slack : there + half + slack], padded[here - half : here + half]
            )
            mark += direction * period + int(np.argmax(match)) - slack
            if not 0 <= mark < len(vowel):
                break
            marks.append(mark)
    return np.sort(marks)
