"""The network's tones. They sound while the caller is silent, and over the speech only where it leaves no room.

The SNR is the speech's active level over a tone's RMS while it sounds.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import Field

from nulltest.audio.levels import from_db
from nulltest.audio.samples import Audio
from nulltest.conditions.signal import Context, Signal, Step
from nulltest.conditions.speech import silences

Plan = Literal["north_america", "uk", "europe", "france", "japan"]
# The frequencies, and the seconds on and off in turn, from the national tone lists of ITU-T E.180.
RINGBACK: dict[Plan, tuple[tuple[float, ...], tuple[float, ...]]] = {
    "north_america": ((440, 480), (2, 4)),
    "uk": ((400, 450), (0.4, 0.2, 0.4, 2)),
    "europe": ((425,), (1, 4)),
    "france": ((440,), (1.5, 3.5)),
    "japan": ((384, 416), (1, 2)),
}
# ITU-T Q.23.
KEYS = dict(zip("123456789*0#", itertools.product((697, 770, 852, 941), (1209, 1336, 1477)), strict=True))
_MARGIN_S, _LEAST_ROOM_S = 0.5, 1.0
_EDGE_S = 0.003


@dataclass(frozen=True)
class _Tone:
    start_s: float
    seconds: float
    hertz: tuple[float, ...]


class _Tones(Step):
    finds_speech = True
    snr_db: float = Field(default=0, ge=-60, le=100)

    def _rooms(self, signal: Signal, context: Context) -> list[tuple[float, float]]:
        audio = signal.audio
        free = silences(context.speech, audio, _MARGIN_S, _LEAST_ROOM_S)
        return [(start / audio.rate, end / audio.rate) for start, end in free or [(0, len(audio))]]

    def _sounded(self, signal: Signal, tones: list[_Tone], **drawn: Any) -> Signal:
        samples, rate, level = signal.audio.samples.copy(), signal.audio.rate, signal.level()
        for tone in tones:
            place = samples[round(tone.start_s * rate) :][: round(tone.seconds * rate)]
            time = np.arange(len(place)) / rate
            wave = np.sin(2 * np.pi * np.outer(tone.hertz, time)).sum(axis=0) * np.sqrt(2 / len(tone.hertz))
            place += (
                level / from_db(self.snr_db) * wave * np.minimum(np.minimum(time, time[::-1]) / _EDGE_S, 1)
            )
        return signal.becomes(Audio(samples, rate), **drawn, tones=len(tones))


class Ringback(_Tones):
    """The ringing that a caller hears while a call is put through. With no plan, one is drawn."""

    plan: Plan | None = None

    def apply(self, signal: Signal, context: Context) -> Signal:
        plan = self.plan or list(RINGBACK)[context.rng.integers(len(RINGBACK))]
        hertz, cadence = RINGBACK[plan]
        tones = []
        for start, end in self._rooms(signal, context):
            time = start + context.rng.uniform(0, min(1, (end - start) / 4))
            for on, off in itertools.cycle(zip(cadence[::2], cadence[1::2], strict=True)):
                if time >= end:
                    break
                tones.append(_Tone(time, min(on, end - time), hertz))
                time += on + off
        return self._sounded(signal, tones, ringback=plan)


class Keypad(_Tones):
    """Runs of one to six keys, pressed by hand, a few seconds apart."""

    def apply(self, signal: Signal, context: Context) -> Signal:
        presses = [press for room in self._rooms(signal, context) for press in _presses(*room, context.rng)]
        return self._sounded(signal, [tone for _, tone in presses], keys="".join(key for key, _ in presses))


def _presses(start: float, end: float, rng: np.random.Generator) -> Iterator[tuple[str, _Tone]]:
    time = start + rng.uniform(0, min(2, (end - start) / 2))
    while True:
        for index in rng.integers(len(KEYS), size=rng.integers(1, 7)):
            if time >= end:
                return
            key, seconds = list(KEYS)[index], rng.uniform(0.08, 0.25)
            yield key, _Tone(time, min(seconds, end - time), KEYS[key])
            time += seconds + rng.uniform(0.08, 0.4)
        time += rng.uniform(2, 6)
