"""Music made by formula: a tune over chords, with bass and drums, in a drawn key, tempo and set of instruments."""

from dataclasses import dataclass

import numpy as np

from nulltest.audio.levels import rms
from nulltest.audio.samples import Samples, fit

_SCALES = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10))  # Major and minor, in semitones.
_PROGRESSIONS = ((0, 4, 5, 3), (0, 5, 3, 4), (0, 3, 0, 4), (5, 3, 0, 4), (1, 4, 0, 0), (0, 2, 3, 4))
# A bar has eight quavers. Each rhythm gives its notes' lengths in them.
_TUNE_RHYTHMS = ((2, 2, 2, 2), (3, 1, 2, 2), (1, 1, 2, 4), (2, 1, 1, 2, 2), (4, 2, 2), (3, 3, 2), (6, 1, 1))
_BACKING_RHYTHMS = ((8,), (4, 4), (3, 3, 2), (2, 2, 2, 2))
_KICKS = ((0, 4), (0, 3, 4), (0, 2, 4, 6), (0, 5))
_BARS = 12
_RELEASE_S = 0.06
_HARMONICS = 12


@dataclass(frozen=True)
class _Instrument:
    slope: float  # Harmonic n has the amplitude n ** -slope,
    even: float  # times this if n is even.
    attack_s: float
    decay_s: float
    vibrato: float = 0  # As a share of the pitch.

    def note(self, midi: int, seconds: float, rate: int) -> Samples:
        time = np.arange(round((seconds + _RELEASE_S) * rate), dtype=np.float32) / rate
        hertz = 440 * 2 ** ((midi - 69) / 12)
        phase = 2 * np.pi * hertz * time + self.vibrato * hertz / 5.5 * np.sin(2 * np.pi * 5.5 * time)
        wave = np.zeros_like(time)
        for n in range(1, min(_HARMONICS, int(0.47 * rate / hertz)) + 1):
            size = n**-self.slope * (1 if n % 2 else self.even)
            wave += size * np.sin(n * phase) * np.exp(-time * (n**0.5 / self.decay_s))
        wave *= np.minimum(time / self.attack_s, 1) * np.minimum((time[-1] - time) / _RELEASE_S, 1)
        return np.asarray(wave, np.float32)


_INSTRUMENTS = (
    _Instrument(1.2, 1, 0.004, 0.9),  # Piano.
    _Instrument(0.9, 0.8, 0.002, 0.4),  # Guitar.
    _Instrument(0.8, 0.6, 0.015, 30),  # Organ.
    _Instrument(1.0, 1, 0.12, 10, 0.006),  # Strings.
    _Instrument(1.0, 0.15, 0.04, 8, 0.003),  # Clarinet.
    _Instrument(2.2, 1, 0.05, 6, 0.008),  # Flute.
)
_BASS = _Instrument(1.1, 1, 0.006, 0.8)


def music(length: int, rate: int, rng: np.random.Generator) -> Samples:
    """Pieces of 20 to 40 seconds, one after another, each with an RMS of 1. It starts within the first."""
    skipped = round(rng.uniform(0, 2) * rate)
    pieces: list[Samples] = []
    missing = skipped + length
    while missing > 0:
        pieces.append(_piece(missing, rate, np.random.default_rng(rng.integers(1 << 32))))
        missing -= len(pieces[-1])
    return fit(np.concatenate(pieces)[skipped:], length)


def _piece(most: int, rate: int, rng: np.random.Generator) -> Samples:
    quaver_s = 30 / rng.uniform(72, 140)
    key, scale = int(rng.integers(55, 67)), _SCALES[rng.integers(len(_SCALES))]
    chords = _PROGRESSIONS[rng.integers(len(_PROGRESSIONS))]
    lead, backing = (_INSTRUMENTS[index] for index in rng.permutation(len(_INSTRUMENTS))[:2])
    strum, walk = (_BACKING_RHYTHMS[index] for index in rng.integers(len(_BACKING_RHYTHMS), size=2))
    kicks, drum_gain = _KICKS[rng.integers(len(_KICKS))], rng.uniform(0.3, 1.2)
    tune = [_tune_bar(root, rng) for root in chords * 2]
    kick, snare, hat = _drums(rate, rng)
    mix = np.zeros(min(round(_BARS * 8 * quaver_s * rate), most), np.float32)
    notes: dict[tuple[_Instrument, int, int], Samples] = {}

    def add(sound: Samples, quaver: int, gain: float) -> None:
        place = mix[round(quaver * quaver_s * rate) :][: len(sound)]
        place += np.float32(gain * rng.uniform(0.8, 1)) * sound[: len(place)]

    def play(instrument: _Instrument, degree: int, quaver: int, quavers: int, gain: float) -> None:
        if (instrument, degree, quavers) not in notes:
            midi = key + 12 * (degree // 7) + scale[degree % 7]
            notes[instrument, degree, quavers] = instrument.note(midi, 0.92 * quavers * quaver_s, rate)
        add(notes[instrument, degree, quavers], quaver, gain)

    for bar in range(min(_BARS, int(len(mix) / (8 * quaver_s * rate)) + 1)):
        root, first = chords[bar % len(chords)], 8 * bar
        for start, quavers, degree in tune[bar % len(tune)]:
            play(lead, degree, first + start, quavers, 0.8)
        for start, quavers in _timed(strum):
            for degree in (root, root + 2, root + 4):
                play(backing, degree % 7, first + start, quavers, 0.3)
        for index, (start, quavers) in enumerate(_timed(walk)):
            play(_BASS, (root + 4 * (index % 2)) % 7 - 14, first + start, quavers, 0.5)
        for sound, quavers_hit in ((kick, kicks), (snare, (2, 6)), (hat, tuple(range(8)))):
            for start in quavers_hit:
                add(sound, first + start, drum_gain)
    return mix / np.float32(rms(mix) or 1)


def _timed(rhythm: tuple[int, ...]) -> list[tuple[int, int]]:
    return [(sum(rhythm[:index]), quavers) for index, quavers in enumerate(rhythm)]


def _tune_bar(root: int, rng: np.random.Generator) -> list[tuple[int, int, int]]:
    """Each note's start, length and degree of the scale. It opens on a note of the chord, and moves by steps."""
    timed = _timed(_TUNE_RHYTHMS[rng.integers(len(_TUNE_RHYTHMS))])
    opening = 5 + (root + 2 * int(rng.integers(3)) - 5) % 7
    degrees = opening + np.cumsum([0, *rng.choice([-2, -1, -1, 0, 1, 1, 2], len(timed) - 1)])
    return [(start, quavers, int(degree)) for (start, quavers), degree in zip(timed, degrees, strict=True)]


def _drums(rate: int, rng: np.random.Generator) -> tuple[Samples, Samples, Samples]:
    time = np.arange(rate // 4) / rate
    hiss = np.random.default_rng(rng.integers(1 << 32)).standard_normal(len(time))
    kick = np.sin(2 * np.pi * (55 * time + 3 * (1 - np.exp(-time / 0.03)))) * np.exp(-time / 0.05)
    snare = (0.5 * hiss + 0.5 * np.sin(2 * np.pi * 190 * time)) * np.exp(-time / 0.045)
    hat = 0.15 * np.diff(hiss, prepend=0) * np.exp(-time / 0.015)
    return kick.astype(np.float32), snare.astype(np.float32), hat.astype(np.float32)
