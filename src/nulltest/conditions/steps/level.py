from dataclasses import replace

import numpy as np
from pydantic import Field

from nulltest.audio.levels import FULL_SCALE, from_db
from nulltest.audio.samples import Audio
from nulltest.conditions.signal import Context, Signal, Step


class Gain(Step):
    db: float = Field(ge=-100, le=60)

    def apply(self, signal: Signal, context: Context) -> Signal:
        return signal.scaled(from_db(self.db))


class Level(Step):
    """Sets the speech's active level (ITU-T P.56). Digital silence stays as it is."""

    dbfs: float = Field(ge=-100, le=0)

    def apply(self, signal: Signal, context: Context) -> Signal:
        return signal.at_level(from_db(self.dbfs))


class CallerLevel(Step):
    """Changes no audio. Later steps set their sounds against the caller's level while speaking."""

    finds_speech = True

    def apply(self, signal: Signal, context: Context) -> Signal:
        return signal


class Clipping(Step):
    """Raises the speech to an active level, and cuts off what then passes full scale."""

    dbfs: float = Field(default=-3, ge=-30, le=30)

    def apply(self, signal: Signal, context: Context) -> Signal:
        loud = signal.at_level(from_db(self.dbfs))
        cut = np.clip(loud.audio.samples, -FULL_SCALE, FULL_SCALE)
        share = np.count_nonzero(cut != loud.audio.samples) / len(cut)
        return loud.becomes(Audio(cut, loud.audio.rate), clippedShare=share)


class NoSpeech(Step):
    """Takes the speech away. Later steps set their sounds against the level that it had."""

    def apply(self, signal: Signal, context: Context) -> Signal:
        silence = Audio(np.zeros_like(signal.audio.samples), signal.audio.rate)
        return replace(signal.becomes(silence), speech_level=signal.level())
