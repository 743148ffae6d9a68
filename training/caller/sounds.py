"""Noise, knocks, music and tones, made by formula so that no recording's licence binds the weights."""

import numpy as np
from numpy.random import Generator

from nulltest.audio.levels import from_db, rms
from nulltest.audio.samples import Samples
from training.caller.acoustics import colour, room, through, wander
from training.caller.speech import RATE

_KEYPAD_ROWS, _KEYPAD_COLUMNS = (697, 770, 852, 941), (1209, 1336, 1477)
_RINGBACKS = (((440, 480), 2, 4), ((400, 450), 0.4, 0.6), ((425,), 1, 4), ((480, 620), 0.5, 0.5))
_SCALE = np.array([0, 2, 4, 5, 7, 9, 11])
_CYCLE = np.arange(1024) * 2 * np.pi / 1024


def place(track: Samples, sound: Samples, start: int) -> None:
    """Adds as much of it as fits."""
    part = track[start : start + len(sound)]
    part += sound[: len(part)]


def _unit(samples: np.ndarray) -> Samples:
    return (samples / (rms(samples) + 1e-9)).astype(np.float32)


def _seconds(duration: float) -> Samples:
    return np.arange(int(duration * RATE), dtype=np.float32) / RATE


def hiss(rng: Generator, length: int) -> Samples:
    short = through(rng.standard_normal(min(length, 6 * RATE), dtype=np.float32), colour(rng, 8))
    return np.resize(_unit(short), length)


def noise(rng: Generator, length: int) -> Samples:
    """Steady or gusting, with or without a machine's hum or a siren's whine."""
    sound = hiss(rng, length) * wander(rng, length, rng.uniform(0, 6), np.exp(rng.uniform(-2.5, 1.5)))
    if rng.random() < 0.4:
        hertz = np.exp(rng.uniform(np.log(45), np.log(1200)))
        glide = wander(rng, length, rng.choice([0, 0.2, 2]), rng.uniform(0.3, 3))
        sound += _wave(rng, hertz * glide) * wander(rng, length, 4, 1) * from_db(rng.normal(0, 6))
    return _unit(sound)


def _wave(rng: Generator, hertz: np.ndarray) -> Samples:
    harmonics = np.arange(1, max(2, min(int(3800 / hertz.max()), 25)))
    strengths = rng.random(len(harmonics)) / harmonics ** rng.uniform(0.3, 2)
    cycle = _unit(strengths @ np.sin(np.outer(harmonics, _CYCLE)))
    return cycle[(np.cumsum(hertz, dtype=np.float64) * (len(cycle) / RATE)).astype(int) % len(cycle)]


def knock(rng: Generator) -> Samples:
    """A click, a slam, a breath on the microphone or a cough, whose loudest 30 ms have a level near 1."""
    seconds = _seconds(np.exp(rng.uniform(np.log(0.03), np.log(0.8))))
    burst = rng.standard_normal(len(seconds), dtype=np.float32)
    if rng.random() < 0.3:
        burst += _wave(rng, rng.uniform(100, 900) * np.exp(-seconds)) * rng.uniform(0, 2)
    shape = np.exp(-5 * seconds / seconds[-1]) * np.minimum(seconds / rng.choice([0.001, 0.01, 0.1]), 1)
    return _unit(through(burst, colour(rng, 10))) * (shape / shape.max()).astype(np.float32)


def clatter(rng: Generator, length: int) -> Samples:
    """Typing, footsteps, dishes or an animal: a few sounds, again and again, whose peaks are near 1."""
    loop, kinds = np.zeros(10 * RATE, np.float32), [rng.choice([knock, _cry])(rng) for _ in range(3)]
    for start in rng.integers(len(loop), size=rng.integers(4, 50)):
        place(loop, kinds[rng.integers(len(kinds))] * from_db(rng.normal(-3, 4)), start)
    return np.resize(through(loop, room(rng, rng.uniform(0, 15))), length)


def _cry(rng: Generator) -> Samples:
    """A chirp, a bark, a squeak or a horn."""
    seconds = _seconds(rng.uniform(0.05, 0.7))
    hertz = np.exp(rng.uniform(np.log(300), np.log(2200))) * np.exp(
        rng.normal(0, 0.3) * seconds / seconds[-1]
    )
    return _wave(rng, hertz) * np.sin(np.pi * seconds / seconds[-1]).clip(0) ** np.float32(
        rng.uniform(0.2, 1)
    )


def music(rng: Generator, length: int) -> Samples:
    """Eight seconds of bass, chords, a tune and perhaps drums, over and over."""
    loop, beat_s, key = np.zeros(8 * RATE, np.float32), rng.uniform(0.2, 0.6), rng.uniform(55, 110)
    for octave, beats in ((0, 2), (1, 4), (1, 4), (2, 1), (2, rng.choice([0.5, 2]))):
        gain, fade, vibrato = from_db(rng.normal(0, 5)), rng.uniform(0, 8), rng.choice([0, 0.015])
        seconds, timbre = _seconds(beats * beat_s), rng.integers(1 << 30)
        shape = np.exp(-fade * seconds) * np.minimum(np.minimum(seconds, seconds[::-1]) / 0.02, 1)
        for start in range(0, len(loop), len(seconds)):
            hertz = key * 2 ** (octave + rng.choice(_SCALE) / 12) * (1 + vibrato * np.sin(35 * seconds))
            place(loop, gain * shape * _wave(np.random.default_rng(timbre), hertz), start)
    if rng.random() < 0.6:
        drums = [knock(rng) * rms(loop) * 2 for _ in range(2)]
        for beat, start in enumerate(range(0, len(loop), int(beat_s * RATE))):
            place(loop, drums[beat % 2], start)
    return np.resize(_unit(through(loop, colour(rng, 5, 500), room(rng, rng.uniform(-5, 20)))), length)


def tones(rng: Generator, length: int) -> Samples:
    """Ringback at the start of a call, or keys pressed now and then. Each sounds at a level of 1."""
    track = np.zeros(length, np.float32)
    if rng.random() < 0.5:
        pitches, on_s, off_s = _RINGBACKS[rng.integers(len(_RINGBACKS))]
        for start in range(rng.integers(RATE), rng.integers(4 * RATE, length), int((on_s + off_s) * RATE)):
            place(track, _chord(pitches, on_s), start)
        return track
    for start in rng.integers(length, size=length // RATE // 8):
        for press in range(rng.integers(1, 9)):
            pitches = rng.choice(_KEYPAD_ROWS), rng.choice(_KEYPAD_COLUMNS)
            place(track, _chord(pitches, rng.uniform(0.06, 0.3)), start + press * RATE // 3)
    return track


def _chord(pitches: tuple[int, ...], duration: float) -> Samples:
    return _unit(np.sin(2 * np.pi * np.outer(pitches, _seconds(duration))).sum(axis=0))
