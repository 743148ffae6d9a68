"""What a step receives and returns, and what it may draw on."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

import numpy as np

from nulltest.audio.levels import FULL_SCALE, active_level, peak
from nulltest.audio.offset import without_offset
from nulltest.audio.samples import Audio
from nulltest.base.yamlfile import Strict
from nulltest.data.corpus import Clip
from nulltest.data.sounds import Sounds
from nulltest.scoring.frames import Spans


@dataclass(frozen=True)
class Signal:
    audio: Audio
    # The speech's own active level, kept from before anything was mixed in.
    speech_level: float | None = None
    headroom_gain: float = 1.0
    draws: tuple[dict[str, Any], ...] = field(default=())
    far_end: Audio | None = None  # What the other party says, as an echo canceller gets it.
    ignores_offset: bool = True

    def audible(self) -> Audio:
        """The audio as its level is measured."""
        return without_offset(self.audio) if self.ignores_offset else self.audio

    def level(self) -> float:
        return active_level(self.audible()) if self.speech_level is None else self.speech_level

    def scaled(self, gain: float) -> "Signal":
        level = None if self.speech_level is None else self.speech_level * gain
        return replace(self, audio=self.audio.scaled(gain), speech_level=level)

    def at_level(self, level: float) -> "Signal":
        """An offset is dropped, as the gain could take it past full scale. Digital silence stays as it is."""
        measured = self.level()
        return self.becomes(self.audible()).scaled(level / measured) if measured else self

    def unclipped(self) -> "Signal":
        """Scaled whole if it would clip, which keeps every ratio within it."""
        highest = peak(self.audio.samples)
        if highest <= 1:
            return self
        gain = FULL_SCALE / highest
        return replace(self.scaled(gain), headroom_gain=self.headroom_gain * gain)

    def becomes(self, audio: Audio, **drawn: Any) -> "Signal":
        return replace(self, audio=audio, draws=(*self.draws, drawn) if drawn else self.draws)


@dataclass(frozen=True)
class Context:
    clip: Clip
    clip_rate: int
    clip_length: int
    sounds: Sounds
    rng: np.random.Generator
    speech: Spans = ()  # The caller's, on the labels' clock, for a step that `finds_speech`.


class Step(Strict):
    """One degradation. It adds no delay and keeps the duration, so that labels still fit."""

    draws_from: ClassVar[tuple[Literal["noise", "voices", "rooms"], ...]] = ()
    # It goes by when the caller speaks, and gets their level over that time alone. Other labels make other audio.
    finds_speech: ClassVar[bool] = False

    def staged(self, clip: Clip) -> Clip:
        """The clip with any change to the agent's side, which a study must know of. A second call changes nothing."""
        return clip

    def apply(self, signal: Signal, context: Context) -> Signal:
        raise NotImplementedError

    def outside_code(self) -> object:
        """For the cache key: whatever beyond this package decides the result. Raises Unavailable."""
        return None
