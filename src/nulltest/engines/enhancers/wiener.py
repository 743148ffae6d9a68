"""A classical suppressor that needs no weights.

The noise spectrum follows the probability of speech in each bin (Gerkmann and Hendriks, 2012). The gain
is a Wiener filter on the decision-directed a priori SNR (Ephraim and Malah, 1984), with a floor.
"""

import numpy as np

from nulltest.audio.levels import from_db
from nulltest.base.errors import InputError
from nulltest.engines.enhancers.spectral import SpectralEnhancer, Spectrum

_HOP_S = 0.016
_SPEECH_SNR = 10 ** (15 / 10)  # Assumed where speech is present.
_NOISE_MEMORY = 0.8
_PRESENCE_MEMORY = 0.9
_STUCK = 0.99
_START_FRAMES = 6
_TINY = 1e-14


class Wiener(SpectralEnhancer):
    id = "wiener"
    parameter_count = 0

    def __init__(self, sample_rate: int = 16_000, floor_db: float = -15, smoothing: float = 0.96) -> None:
        if not (floor_db <= 0 and 0 <= smoothing < 1):
            raise InputError(
                "wiener, key settings: floor_db must be 0 or less, and smoothing from 0 to under 1."
            )
        self._floor, self._smoothing = from_db(floor_db), smoothing
        super().__init__(sample_rate, round(_HOP_S * sample_rate))

    def reset(self) -> None:
        super().reset()
        self._noise, self._presence, self._speech = np.zeros((3, self.block_size + 1))
        self._frames = 0

    def transform(self, spectrum: Spectrum) -> Spectrum:
        power = np.abs(spectrum).astype(np.float64) ** 2
        if not power.any():
            return spectrum  # Digital silence says nothing about the noise.
        self._track_noise(power)
        noise = self._noise + _TINY
        prior = self._smoothing * self._speech / noise + (1 - self._smoothing) * np.maximum(
            power / noise - 1, 0
        )
        gain = np.maximum(prior / (1 + prior), self._floor)
        self._speech = gain**2 * power
        return np.asarray(spectrum * gain, dtype=np.complex64)

    def _track_noise(self, power: np.ndarray) -> None:
        self._frames += 1
        if self._frames <= _START_FRAMES:
            self._noise = self._noise + (power - self._noise) / self._frames
            return
        evidence = power / (self._noise + _TINY) * _SPEECH_SNR / (1 + _SPEECH_SNR)
        present = 1 / (1 + (1 + _SPEECH_SNR) * np.exp(-evidence))
        self._presence = _PRESENCE_MEMORY * self._presence + (1 - _PRESENCE_MEMORY) * present
        # A bin that always looks like speech has a noise estimate that is too low, so let it rise.
        present = np.where(self._presence > _STUCK, np.minimum(present, _STUCK), present)
        self._noise = self._noise + (1 - _NOISE_MEMORY) * (1 - present) * (power - self._noise)
