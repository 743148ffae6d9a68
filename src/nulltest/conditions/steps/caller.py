"""The caller changes in mid-call. The words and their times do not, so labels and references stay true."""

import numpy as np
from pydantic import Field

from nulltest.audio.levels import from_db
from nulltest.audio.pieces import PIECE
from nulltest.audio.samples import Audio, Samples
from nulltest.conditions.signal import Context, Signal, Step
from nulltest.conditions.sources.revoicing import pitches, revoiced
from nulltest.conditions.speech import pause_near, silences
from nulltest.scoring.frames import Spans

_RAMP_S = 0.02
_NOISE_FRAME_S = 0.064
_MOST_NOISE_FRAMES = 2000
_VOICED_WITHIN_DB = 30  # Of the speech's level.
_HIGH_VOICE_HZ = 160  # Between men's usual pitch and women's.


class _Change(Step):
    finds_speech = True
    after: float = Field(default=0.5, gt=0, lt=1)  # The share of the caller's speech that comes first.


class CallerDrops(_Change):
    """The caller gets quieter, and the line's steady noise does not. Later steps go by the level before."""

    db: float = Field(default=12, ge=0, le=60)

    def apply(self, signal: Signal, context: Context) -> Signal:
        audio, speech = signal.audible(), context.speech
        start = pause_near(self.after, speech, audio)
        changed = _scaled_from(start, audio, from_db(-self.db), speech, context.rng)
        return signal.becomes(changed, dropsAtSample=start)


class SecondCaller(_Change):
    """Someone else takes the phone: a low voice becomes a high one, or a high one low, at another level."""

    db: float = Field(default=-6, ge=-60, le=30)

    def apply(self, signal: Signal, context: Context) -> Signal:
        audio, speech, level = signal.audible(), context.speech, signal.level()
        start = pause_near(self.after, speech, audio)
        rest = Audio(audio.samples[start:], audio.rate)
        track = pitches(rest, level / from_db(_VOICED_WITHIN_DB))
        pitch, formants = context.rng.uniform(1.45, 1.75), context.rng.uniform(1.1, 1.18)
        if track.any() and np.median(track[track > 0]) > _HIGH_VOICE_HZ:
            pitch, formants = 1 / pitch, 1 / formants
        joined = np.concatenate([audio.samples[:start], revoiced(rest, track, pitch, formants).samples])
        changed = _scaled_from(start, Audio(joined, audio.rate), from_db(self.db), speech, context.rng)
        drawn = {"secondCallerAtSample": start, "pitch": round(pitch, 3), "formants": round(formants, 3)}
        return signal.becomes(changed, **drawn)


def _scaled_from(start: int, audio: Audio, gain: float, speech: Spans, rng: np.random.Generator) -> Audio:
    """What a lower gain takes from the line's noise is put back, or its fall would give the change away."""
    from scipy.signal import oaconvolve

    samples = audio.samples.copy()
    rest = samples[start:]
    ramp = np.linspace(1, gain, round(_RAMP_S * audio.rate), dtype=np.float32)[: len(rest)]
    rest[: len(ramp)] *= ramp
    rest[len(ramp) :] *= np.float32(gain)
    if gain < 1 and (colour := _noise_filter(audio, speech)).any():
        for first in range(0, len(rest), PIECE):
            part = rest[first : first + PIECE]
            white = rng.standard_normal(len(part) + len(colour) - 1, dtype=np.float32)
            part += np.float32(np.sqrt(1 - gain**2)) * oaconvolve(white, colour, "valid")
    return Audio(samples, audio.rate)


def _noise_filter(audio: Audio, speech: Spans) -> Samples:
    """Turns white noise into that of the quieter half of the pauses. Empty if there are none."""
    size = 2 * round(_NOISE_FRAME_S * audio.rate / 2)
    pauses = silences(speech, audio, 0.1, _NOISE_FRAME_S)
    starts = [first for start, end in pauses for first in range(start, end - size + 1, size)]
    if not starts:
        return np.zeros(0, np.float32)
    frames = np.stack(
        [audio.samples[first : first + size] for first in starts[:: len(starts) // _MOST_NOISE_FRAMES + 1]]
    )
    energy, window = frames.var(axis=1), np.hanning(size)
    power = np.mean(np.abs(np.fft.rfft(frames[energy <= np.median(energy)] * window)) ** 2, axis=0)
    return np.fft.fftshift(np.fft.irfft(np.sqrt(power / np.sum(window**2)))).astype(np.float32)
