"""A channel frame by frame, with no model: how loud it is, in which bands, and whether it has a pitch."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import numpy.typing as npt

from nulltest.audio.samples import Audio
from nulltest.scoring.frames import LABEL_RATE, Flags, Scores, Spans

RATE = 8000
_HOP, _WINDOW = 256, 512
FRAME_S = _HOP / RATE
FRAME = _HOP * LABEL_RATE // RATE  # In the labels' samples.
SECOND = round(1 / FRAME_S)  # In frames.
FLOOR_DBFS = -100.0
_SYLLABLE = 5
_BINS = slice(8, 232)  # 125 Hz to 3.6 kHz: what a phone line carries.
_BANDS = 56
_ENVELOPE_BINS = 25
_PITCH_LAGS = slice(RATE // 400, RATE // 60 + 1)
_HARMONIC_BINS = 88  # Up to 1.5 kHz, where even a low voice's harmonics stand apart.
_VOICED = 0.18  # Noise of any colour passes this in 3 frames of 100.
_HELD_FRAMES = 6  # A speaker's pitch has moved on after these 200 ms, and a note's has not.
_PIECE = 4096  # Frames at a time, so that a long call's spectra are never in memory together.


@dataclass(frozen=True)
class Sound:
    level_db: Scores  # In dBFS.
    bands_db: npt.NDArray[np.float32]  # Frames by bands.
    pitch: Scores  # The autocorrelation's peak at a voice's pitch, with the spectrum's envelope taken out.
    steadiness: Scores  # The correlation of the spectrum's peaks with those of 200 ms before.

    @classmethod
    def of(cls, audio: Audio) -> Self:
        samples = audio.at(RATE).samples
        count = max(1, -(-len(samples) // _HOP))
        before = _HELD_FRAMES * _HOP + (_WINDOW - _HOP) // 2
        padded = np.pad(samples, (before, _WINDOW + _HOP))
        frames = np.lib.stride_tricks.sliding_window_view(padded, _WINDOW)[::_HOP][: count + _HELD_FRAMES]
        pieces = [_measured(frames[at : at + _PIECE + _HELD_FRAMES]) for at in range(0, count, _PIECE)]
        return cls(*(np.concatenate(each) for each in zip(*pieces, strict=True)))

    def __len__(self) -> int:
        return len(self.level_db)

    @cached_property
    def voiced(self) -> Flags:
        """Frames in a run of three that have a pitch. A click has none, and a chance peak does not last."""
        from scipy.ndimage import binary_opening

        return np.asarray(binary_opening(self.pitch > _VOICED, np.ones(3, bool)))

    @cached_property
    def syllables_db(self) -> Scores:
        """The level over about a syllable."""
        from scipy.ndimage import uniform_filter1d

        power = uniform_filter1d(10 ** (self.level_db.astype(np.float64) / 10), _SYLLABLE)
        return np.asarray(10 * np.log10(np.maximum(power, 10 ** (FLOOR_DBFS / 10))), np.float32)

    def voice_dbfs(self, among: Flags | bool = True) -> float | None:
        """The level of the loudest voice: the median of the loudest tenth of its frames, or of two seconds."""
        levels = np.sort(self.syllables_db[self.voiced & among])
        if len(levels) < SECOND // 2:
            return None
        return float(np.median(levels[-max(2 * SECOND, len(levels) // 10) :]))


def spans_of(flags: Flags) -> Spans:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)) * FRAME
    return tuple(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))


def _measured(frames: npt.NDArray[np.float32]) -> tuple[Scores, Scores, Scores, Scores]:
    """Of all but the first few frames, which are only looked back on."""
    from scipy.fft import irfft, rfft
    from scipy.ndimage import uniform_filter1d

    window = np.hanning(_WINDOW).astype(np.float32)
    floor = np.float32(10 ** (FLOOR_DBFS / 10) / (_BINS.stop - _BINS.start))
    power = np.abs(rfft(frames * window)[:, _BINS]) ** 2 * np.float32(2 / _WINDOW / (window**2).sum()) + floor
    magnitude = np.sqrt(power)
    peaks = magnitude / uniform_filter1d(magnitude, _ENVELOPE_BINS, axis=1) - 1

    correlation = irfft(np.pad(peaks[:, :_HARMONIC_BINS], ((0, 0), (_BINS.start, 0))), _WINDOW)
    pitch = correlation[:, _PITCH_LAGS].max(axis=1) * (_WINDOW / 2 / _HARMONIC_BINS)

    shape = peaks - peaks.mean(axis=1, keepdims=True)
    shape /= np.linalg.norm(shape, axis=1, keepdims=True) + 1e-3
    steadiness = (shape[_HELD_FRAMES:] * shape[:-_HELD_FRAMES]).sum(axis=1)

    bands = power[_HELD_FRAMES:].reshape(len(steadiness), _BANDS, -1).sum(axis=2)
    return 10 * np.log10(bands.sum(axis=1)), 10 * np.log10(bands), pitch[_HELD_FRAMES:], steadiness
