"""The training voices, and phrases cut from them."""

import functools
from dataclasses import dataclass

import numpy as np
import soxr
from numpy.random import Generator

from nulltest.audio.levels import at_active_level, from_db
from nulltest.audio.reading import read_audio
from nulltest.audio.samples import Samples
from nulltest.data.manifest import pinned_under
from nulltest.data.sounds import by_speaker
from nulltest.data.sources import pinned

RATE = 8000
_CORPUS = "data/librispeech/LibriSpeech/dev-clean/"  # The conditions' voices are from another subset.
_SOURCE_RATE = 16_000
_HOP = _SOURCE_RATE // 100
_DIP = 10 ** (-17 / 10)  # The power under which a phrase may be cut.
_LEAD_HOPS, _TRAIL_HOPS, _SHORTEST_HOPS = 4, 8, 16


@dataclass(frozen=True)
class Reader:
    """All that one person read, at an active level of 1, and the hops at which a phrase can start or end."""

    samples: Samples
    starts: np.ndarray
    ends: np.ndarray


@functools.cache
def readers() -> list[Reader]:
    found = []
    for sources in by_speaker(map(pinned, pinned_under(_CORPUS, ".flac"))).values():
        samples = np.concatenate([at_active_level(read_audio(each.path()), 1).samples for each in sources])
        power = np.square(samples[: len(samples) // _HOP * _HOP]).reshape(-1, _HOP).mean(axis=1)
        sounding = np.convolve(power > _DIP, np.ones(3), "same") > 0
        edges = np.diff(sounding.astype(int), prepend=0, append=0)
        starts, ends = np.flatnonzero(edges > 0), np.flatnonzero(edges < 0)
        voiced = np.array([power[start:end].max() > 0.3 for start, end in zip(starts, ends, strict=True)])
        found.append(Reader(samples, starts[voiced & (starts > _LEAD_HOPS)], ends))
    return found


@dataclass(frozen=True)
class Voice:
    """A reader played faster or slower, which makes another person of them."""

    reader: Reader
    speed: float

    def phrase(self, rng: Generator, seconds: float) -> Samples:
        """About that long. People change their pitch from one phrase to the next."""
        reader = self.reader
        start = rng.choice(reader.starts[reader.starts < reader.ends[-1] - 100 * seconds - _SHORTEST_HOPS])
        ends = reader.ends[reader.ends >= start + _SHORTEST_HOPS]
        end = ends[np.abs(ends - start - 100 * seconds).argmin()]
        cut = reader.samples[(start - _LEAD_HOPS) * _HOP : (end + _TRAIL_HOPS) * _HOP].copy()
        cut[: _LEAD_HOPS * _HOP] *= np.linspace(0, 1, _LEAD_HOPS * _HOP)
        cut[-_TRAIL_HOPS * _HOP :] *= np.linspace(1, 0, _TRAIL_HOPS * _HOP)
        played = _played(cut, self.speed * np.exp(rng.normal(0, 0.06)))
        return _drawled(rng, played) if rng.random() < 0.3 else played

    def opening(self, rng: Generator) -> Samples:
        """A phrase with the breath and the room's sound that came before it."""
        reader = self.reader
        pauses = reader.starts - reader.ends[np.searchsorted(reader.ends, reader.starts) - 1]
        index = rng.choice(np.flatnonzero((pauses > 20) & (reader.starts < reader.ends[-1] - 1300)))
        start, lead = reader.starts[index], rng.integers(8, min(pauses[index], 80))
        end = reader.ends[np.searchsorted(reader.ends, start + rng.uniform(30, 1200) * rng.choice([0.3, 1]))]
        return _played(reader.samples[(start - lead) * _HOP : (end + _TRAIL_HOPS) * _HOP], self.speed)

    def talk(self, rng: Generator, length: int) -> Samples:
        """From a random place, with the reader's own pauses."""
        samples, needed = self.reader.samples, int(1.01 * length * self.speed * _SOURCE_RATE / RATE) + _HOP
        start = rng.integers(len(samples))
        head = samples[start : start + needed]
        return _played(np.concatenate([head, np.resize(samples, needed - len(head))]), self.speed)[:length]

    def chat(self, rng: Generator, length: int) -> Samples:
        """Phrases of changing loudness, with longer pauses than a reader makes. It may start in the middle of one."""
        skipped, parts = int(rng.integers(RATE, 6 * RATE)), []
        longest_pause_s = rng.uniform(0.4, 2)
        while sum(map(len, parts)) < skipped + length:
            parts.append(self.phrase(rng, rng.uniform(0.8, 6)) * from_db(rng.normal(0, 2)))
            parts.append(np.zeros(int(rng.uniform(0, longest_pause_s) * RATE), np.float32))
        return np.concatenate(parts, dtype=np.float32)[skipped : skipped + length]


def _played(samples: Samples, speed: float) -> Samples:
    return soxr.resample(samples, round(_SOURCE_RATE * speed, -2), RATE, "LQ")


def _drawled(rng: Generator, samples: Samples) -> Samples:
    """Holds a loud vowel, as people do who think while they talk. Readers never do."""
    span, periods = 200, np.arange(24, 110)
    places = rng.integers(len(samples) - 2 * span, size=6)
    start = max(places, key=lambda place: np.abs(samples[place : place + span]).sum())
    shifted = np.lib.stride_tricks.sliding_window_view(samples[start : start + 2 * span], span)
    misfits = np.square(shifted[periods] - shifted[0]).sum(axis=1) / np.square(shifted[0]).sum()
    if misfits.min() > 0.4:
        return samples
    period = periods[misfits.argmin()]
    pace = 1 + np.cumsum(rng.normal(0, 0.001, int(rng.uniform(0.1, 0.6) * RATE)))
    phases = np.cumsum(pace)
    phases = phases[phases < phases[-1] // period * period]
    held = np.interp(phases, np.arange(period), samples[start : start + period], period=period)
    held += rng.normal(0, 0.06 * held.std(), len(held))
    return np.concatenate([samples[:start], held.astype(np.float32), samples[start:]])


def voices(rng: Generator) -> list[Voice]:
    """Every reader once, in a random order."""
    everyone = readers()
    return [
        Voice(everyone[index], float(np.exp(rng.uniform(-0.2, 0.2))))
        for index in rng.permutation(len(everyone))
    ]
