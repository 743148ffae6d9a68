"""A front end that mixes DeepFilterNet3 in only while noise is about as loud as the speech."""

import math
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.signal import firwin

from nulltest.audio.levels import from_db
from nulltest.audio.samples import Samples
from nulltest.engines.enhancers.deepfilternet import DeepFilterNet

_RATE, _BLOCK, _FACTOR = 16_000, 160, 3
_LOWPASS = firwin(97, 1 / _FACTOR, window=("kaiser", 7)).astype(np.float32)
_DELAY = (DeepFilterNet.delay_samples + len(_LOWPASS) - 1) // _FACTOR
# Until the caller has spoken, the level of speech is taken to be that of a telephone line.
_USUAL_SPEECH_DBFS, _USUAL_SPEECH_BLOCKS = -26, 30
_QUIETEST_SPEECH_DBFS = -55
_SPEECH_MEMORY, _NOISE_MEMORY, _BAND_MEMORY = 1000, 100, 300  # In blocks.
_UPPER_BAND_HZ, _EMPTY_BAND_DB = 4500, -45
_PAUSE_BLOCKS = 30
_RAMP_DB, _RAMP_BLOCKS = 3, 10
_WINDOW = np.hanning(_BLOCK).astype(np.float32)


class _Line:
    """Gives each block behind the samples that came just before it."""

    def __init__(self, length: int) -> None:
        self._past = np.zeros(length, dtype=np.float32)

    def __call__(self, block: Samples) -> Samples:
        joined = np.concatenate([self._past, block])
        self._past = joined[len(block) :]
        return joined


class _Mean:
    """Of all its values at first, and then of about the latest `memory`."""

    def __init__(self, memory: int, value: float = 0, count: int = 0) -> None:
        self.value, self._count, self._memory = value, count, memory

    def add(self, value: float) -> None:
        self._count = min(self._count + 1, self._memory)
        self.value += (value - self.value) / self._count


class Adaptive:
    """What the enhancer keeps is taken for speech, and what it removes for noise.

    While the mix is dry, the output is the delayed input bit for bit. So this resamples for itself.
    """

    id = "adaptive"
    sample_rate = _RATE
    block_size = _BLOCK
    delay_samples = _DELAY
    algorithmic_latency_ms = 1000 * _DELAY / _RATE

    def __init__(
        self, weights: Path, most_wet: Annotated[float, Field(ge=0, le=1)] = 0.5, below_snr_db: float = 3
    ) -> None:
        self._enhancer, self._most_wet, self._below_snr_db = DeepFilterNet(weights), most_wet, below_snr_db
        self.reset()

    def reset(self) -> None:
        self._is_stale = True  # The enhancer takes long to reset, and a telephone call never needs it.
        self._dry, self._up, self._down = _Line(_DELAY), _Line(len(_LOWPASS) - 1), _Line(len(_LOWPASS) - 1)
        self._speech = _Mean(_SPEECH_MEMORY, from_db(_USUAL_SPEECH_DBFS) ** 2, _USUAL_SPEECH_BLOCKS)
        self._removed, self._in_pauses = (_Mean(_NOISE_MEMORY, 0, _RAMP_BLOCKS) for _ in range(2))
        self._since_speech = _PAUSE_BLOCKS
        self._upper, self._whole = _Mean(_BAND_MEMORY), _Mean(_BAND_MEMORY)
        self.wet = 0.0

    def process(self, block: Samples) -> Samples:
        dry, is_wide = self._dry(block)[:_BLOCK], self._is_wide(block)
        if not (is_wide or self.wet):
            return dry
        enhanced, before, step = self._enhanced(block), self.wet, self._most_wet / _RAMP_BLOCKS
        self.wet = min(max(is_wide * self._wanted(dry, enhanced), before - step), before + step)
        if not (before or self.wet):
            return dry
        return dry + np.linspace(before, self.wet, _BLOCK, dtype=np.float32) * (enhanced - dry)

    def _is_wide(self, block: Samples) -> bool:
        """A telephone line leaves the upper band empty."""
        power = np.abs(np.fft.rfft(block * _WINDOW)) ** 2
        self._whole.add(float(power.sum()))
        self._upper.add(float(power[_UPPER_BAND_HZ * _BLOCK // _RATE :].sum()))
        return self._upper.value > self._whole.value * from_db(_EMPTY_BAND_DB) ** 2

    def _enhanced(self, block: Samples) -> Samples:
        if self._is_stale:
            self._enhancer.reset()
            self._is_stale = False
        spread = np.zeros(_BLOCK * _FACTOR, dtype=np.float32)
        spread[::_FACTOR] = block * _FACTOR
        output = self._enhancer.process(np.convolve(self._up(spread), _LOWPASS, "valid"))
        return np.convolve(self._down(output), _LOWPASS, "valid")[::_FACTOR]

    def _wanted(self, dry: Samples, enhanced: Samples) -> float:
        kept, removed = (float(np.mean(np.square(each))) for each in (enhanced, dry - enhanced))
        self._removed.add(removed)
        self._since_speech += 1
        if kept > max(removed / 4, from_db(_QUIETEST_SPEECH_DBFS) ** 2):
            self._speech.add(kept)
            self._since_speech = 0
        if self._since_speech > _PAUSE_BLOCKS:
            self._in_pauses.add(removed)
        # The enhancer also removes a room's echo. Unlike noise, that dies away in a pause.
        noise = min(self._removed.value, 2 * self._in_pauses.value)
        if not noise:
            return 0
        snr_db = 10 * math.log10(self._speech.value / noise)
        return self._most_wet * min(max((self._below_snr_db - snr_db) / _RAMP_DB, 0), 1)
