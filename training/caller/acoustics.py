"""What microphones, rooms, loudspeakers and phone lines do to a sound. All are made by formula."""

import numpy as np
from numpy.random import Generator
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.signal import lfilter, oaconvolve

from nulltest.audio.levels import from_db
from nulltest.audio.samples import Audio, Samples, fit
from nulltest.conditions.steps.codec import decode, encode
from training.caller.speech import RATE

HOP = 128
_TAPS = 128
_HERTZ = np.fft.rfftfreq(_TAPS, 1 / RATE)


def powers(samples: Samples) -> Samples:
    return np.square(samples).reshape(-1, HOP).mean(axis=1)


def per_sample(values: np.ndarray) -> Samples:
    """From one value a hop, with no steps between them."""
    before = np.append(values[0], values[:-1])[:, None]
    return (before + (values[:, None] - before) * np.linspace(0, 1, HOP)).astype(np.float32).ravel()


def speech_level(samples: Samples) -> float:
    """Close to ITU-T P.56's active level, and much quicker."""
    power = powers(samples).astype(np.float64)
    loud = np.square(power).sum() / (power.sum() + 1e-20)
    active = maximum_filter1d(power > loud / 100, 13)
    return float(np.sqrt(power.sum() / max(active.sum(), 1))) + 1e-9


def wander(rng: Generator, length: int, spread_db: float, seconds: float) -> Samples:
    """A gain that drifts."""
    hops = length // HOP + 1
    knots = rng.normal(0, spread_db, int(length / RATE / seconds) + 2)
    decibels = np.interp(np.linspace(0, len(knots) - 1, hops), np.arange(len(knots)), knots)
    return per_sample(10 ** (decibels / 20))[:length]


def colour(rng: Generator, spread_db: float = 4, lowest_hertz: float = 300) -> Samples:
    """The response of some microphone or loudspeaker, with little delay."""
    decibels = np.interp(np.sqrt(_HERTZ / 4000), np.linspace(0, 1, 8), rng.normal(0, spread_db, 8))
    decibels += rng.normal(0, spread_db / 2.5) * np.log2((_HERTZ + 100) / 700)
    gains = 10 ** (decibels / 20) / np.sqrt(1 + (rng.uniform(30, lowest_hertz) / (_HERTZ + 10)) ** 6)
    gains /= np.sqrt(1 + (_HERTZ / rng.uniform(3000, 5500)) ** 20)
    cepstrum = np.fft.irfft(np.log(gains + 1e-4))
    folded = np.concatenate([cepstrum[:1], 2 * cepstrum[1 : _TAPS // 2], np.zeros(_TAPS // 2)])
    return np.fft.irfft(np.exp(np.fft.rfft(folded))).astype(np.float32)


def room(rng: Generator, direct_db: float) -> Samples:
    """A direct sound, early reflections and a tail that is `direct_db` weaker. High notes die sooner."""
    decay_s = float(np.exp(rng.uniform(np.log(0.12), np.log(1.5))))
    seconds = np.arange(int(RATE * min(decay_s, 1))) / RATE
    noise = rng.standard_normal(len(seconds))
    noise *= rng.random(len(seconds)) < 0.03 + (seconds / rng.uniform(0.02, 0.1)) ** 2
    low = lfilter([0.4], [1, -0.6], noise)
    tail = low * 10 ** (-3 * seconds / decay_s)
    tail += (noise - low) * 10 ** (-3 * seconds / decay_s / rng.uniform(0.5, 1))
    early = rng.integers(8, 240, 6)
    tail[early] += rng.normal(0, rng.uniform(0, 0.25), 6) * np.linalg.norm(tail)
    tail *= from_db(-direct_db) / np.linalg.norm(tail)
    tail[0] = 1
    return tail.astype(np.float32)


def through(samples: Samples, *responses: Samples) -> Samples:
    whole = responses[0]
    for response in responses[1:]:
        whole = np.convolve(whole, response)
    return oaconvolve(samples, whole)[: len(samples)]


def gated(rng: Generator, samples: Samples, level: float) -> Samples:
    """As a handset's suppressor leaves it: what is far under `level` is turned down."""
    is_open = powers(samples) > (level * from_db(-rng.uniform(16, 30))) ** 2
    hold = int(rng.integers(3, 25))
    held = maximum_filter1d(is_open, hold, origin=(hold - 1) // 2)
    return samples * per_sample(uniform_filter1d(np.where(held, 1, from_db(-rng.uniform(10, 70))), 2))


def compressed(rng: Generator, samples: Samples) -> Samples:
    """Evens out the syllables of speech at a level of 1, or sinks the weak ones, as browsers and phones do."""
    power = uniform_filter1d(maximum_filter1d(powers(samples), rng.integers(2, 14)), 3)
    if rng.random() < 0.3:
        return samples * per_sample(np.clip(power * rng.uniform(2, 10), 0, 1) ** rng.uniform(0.2, 0.8))
    return samples * per_sample(
        np.maximum(power, from_db(-rng.uniform(0, 15)) ** 2) ** -rng.uniform(0.15, 0.45)
    )


def levelled(rng: Generator, samples: Samples, level: float) -> Samples:
    """Gain control: the gain drops at once for a loud sound, and creeps up to its limit after it."""
    decibels = 10 * np.log10(uniform_filter1d(powers(samples), 8).clip(1e-12) / level**2)
    fall = np.arange(len(decibels)) * rng.uniform(0.5, 4) * HOP / RATE
    peak = np.maximum.accumulate(decibels + fall) - fall
    gain_db = np.minimum((5 - peak) * rng.uniform(0.4, 0.9), rng.uniform(2, 8))
    return samples * per_sample(10 ** (gain_db / 20))


def echo_of(rng: Generator, far_end: Samples) -> Samples:
    """Late, distorted and coloured, and sometimes half removed by the device's own canceller."""
    length = len(far_end)
    played = far_end / (np.abs(far_end).max() + 1e-9)
    if rng.random() < 0.7:
        played = np.tanh(played * rng.uniform(0.5, 8) + rng.normal(0, 0.15)).astype(np.float32)
        played -= np.median(played[::50])
    delay_s = rng.uniform(-0.02, 0.15) if rng.random() < 0.45 else rng.uniform(0.1, 0.53)
    heard = _delayed(through(played, colour(rng, 6, 900), room(rng, rng.uniform(-6, 18))), delay_s)
    if rng.random() < 0.2:  # The device moves, or a jitter buffer grows.
        moved = through(played, colour(rng, 6, 900), room(rng, rng.uniform(-6, 18)))
        moved = _delayed(moved, np.clip(delay_s + rng.normal(0, 0.08), 0, 0.55))
        change = rng.integers(length)
        heard[change:] = moved[change:] * speech_level(heard) / speech_level(moved)
    if rng.random() < 0.35:
        heard *= np.minimum(wander(rng, length, rng.uniform(3, 12), rng.uniform(0.1, 1)), 1.5)
    return heard * wander(rng, length, 1.5, 3)


def _delayed(samples: Samples, seconds: float) -> Samples:
    """An agent's framework may hand over the far end a little late, which makes the delay negative."""
    shift = int(seconds * RATE)
    return fit(np.pad(samples, (shift, 0)) if shift > 0 else samples[-shift:], len(samples))


def over_the_line(rng: Generator, samples: Samples) -> Samples:
    samples = np.clip(samples, -1, 1)
    if rng.random() < 0.05:
        coded = decode("opus", *encode("opus", Audio(samples, RATE), rng.uniform(7, 20)), RATE)
        samples = fit(coded.samples, len(samples))
    if rng.random() < 0.08:
        samples = samples * np.repeat(rng.random(len(samples) // 256) > rng.uniform(0, 0.05), 256)
    if rng.random() < 0.5:  # µ-law
        steps = np.rint(127 * np.log1p(255 * np.abs(samples)) / np.log(256))
        samples = np.sign(samples) * np.expm1(steps * np.log(256) / 127) / 255
    return samples.astype(np.float32)
