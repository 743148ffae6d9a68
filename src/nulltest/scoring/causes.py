"""Signal evidence of what is on the line beside a caller.

The only model that it consults is Silero, and only to ask whether a sound is speech at all. So the evidence does
not rest on a detector that claims to know who speaks. Each threshold was set on half of Harper Valley's callers;
benchmarks/causes.py checks them on the other half.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from nulltest.scoring.frames import LABEL_RATE, Flags, Scores, Spans, bridged, frames_inside, intersection
from nulltest.scoring.sound import FLOOR_DBFS, FRAME, FRAME_S, SECOND, Sound, spans_of
from nulltest.scoring.turns import COLLAR

Cause: TypeAlias = Literal["voices", "echo", "noise", "quiet"]

_LEAST_FRAMES = 3 * SECOND  # Of the background, or of the agent's speech.
_LATEST_ECHO = SECOND
_ECHO, _ONLY_ECHO = 0.12, 0.2  # Unrelated channels match by about 0.02, and an echo alone by 0.3 or more.
_FAINT_DB, _NOISY_DB = -35, -27  # Against the caller. A quiet line is under -40.
_SOFTER_DB = 6
_VOICE_SHARE, _VOICE_SHARE_WITHOUT_AGENT, _MOST_OF_THE_TIME = 0.15, 0.25, 0.5
_STEADY = 0.6  # Voices stay under 0.25, and music is over 0.7.
QUIET_DBFS = -40
_DROP_DB, _TURNS = 9, 3


class Echo(NamedTuple):
    match: float
    delay_ms: float


def echo_of(source: Sound, during: Spans, heard: Sound) -> Echo | None:
    """The best correlation, at any delay, between the rises and falls in the bands of two channels."""
    frames = np.flatnonzero(frames_inside(during, FRAME, min(len(source), len(heard)))[:-_LATEST_ECHO])
    if len(frames) < _LEAST_FRAMES:
        return None
    sent, changes = _changes(source)[frames], _changes(heard)
    matches = []
    for delay in range(_LATEST_ECHO + 1):
        late = changes[frames + delay]
        size = np.linalg.norm(sent) * np.linalg.norm(late)
        matches.append(float(np.vdot(sent, late) / size) if size else 0.0)
    return Echo(max(matches), 1000 * FRAME_S * int(np.argmax(matches)))


def _changes(sound: Sound) -> Scores:
    """Each band against its last and next few frames, and against its neighbours: what only this utterance has."""
    from scipy.ndimage import uniform_filter1d

    bands = sound.bands_db - uniform_filter1d(sound.bands_db, 9, axis=0)
    return np.asarray(bands - uniform_filter1d(bands, 9, axis=1))


@dataclass(frozen=True)
class Line:
    """The caller's channel in one call."""

    sound: Sound
    speech: Flags  # For each frame, whether Silero takes it for anyone's speech.
    replies: Spans | None
    echo: Echo | None

    @cached_property
    def causes(self) -> list[Cause]:
        found: list[Cause] = []
        has_voice = self._has_voice()
        if (
            self.echo
            and self.echo.match >= _ECHO
            and (has_voice or self._is_loud(self._background, _FAINT_DB))
        ):
            found.append("echo")
        if has_voice and not (self.echo and self.echo.match >= _ONLY_ECHO):
            found.append("noise" if (self.steadiness or 0) >= _STEADY else "voices")
        if not found and self._is_loud(self._background & ~self.speech, _NOISY_DB):
            found.append("noise")
        # Behind another sound, a quieter turn may be that sound and not the caller.
        has_dropped = not found and (self.drop_db or 0) >= _DROP_DB
        if has_dropped or (self.caller_dbfs is not None and self.caller_dbfs < QUIET_DBFS):
            found.append("quiet")
        return found

    @cached_property
    def caller_dbfs(self) -> float | None:
        """The loudest voice between replies is taken to be the caller's."""
        return self.sound.voice_dbfs(~self._replying)

    @cached_property
    def background_db(self) -> float | None:
        return self._against_caller(self._background)

    @cached_property
    def speech_share(self) -> float | None:
        return float(self.speech[self._background].mean()) if self._has_background else None

    @cached_property
    def steadiness(self) -> float | None:
        return float(np.median(self.sound.steadiness[self._background])) if self._has_background else None

    @cached_property
    def sounds(self) -> Spans:
        """Stretches between replies that have a pitch, and stand well out from the background."""
        if self.caller_dbfs is None:
            return ()
        least = self.caller_dbfs + max(-25, (self.background_db or FLOOR_DBFS) + 9)
        loud = spans_of(self.sound.voiced & ~self._replying & (self.sound.syllables_db > least))
        between = intersection(bridged(loud, LABEL_RATE), spans_of(~self._replying))
        return tuple(span for span in between if span[1] - span[0] >= LABEL_RATE // 5)

    @cached_property
    def drop_db(self) -> float | None:
        """The largest fall from some turns to the next three. Callers often mumble the last one or two."""
        peaks = [self.sound.syllables_db[start // FRAME : end // FRAME].max() for start, end in self.sounds]
        falls = [
            np.median(peaks[max(0, at - _TURNS) : at]) - max(np.median(after), max(after) - 3)
            for at in range(1, len(peaks) - _TURNS + 1)
            for after in [peaks[at : at + _TURNS]]
        ]
        return float(max(falls)) if falls else None

    def could_be_background(self, span: tuple[int, int]) -> bool:
        """Whether a sound is softer than the caller, or no louder than what is on the line anyway."""
        if self.caller_dbfs is None:
            return True
        peak = self.sound.syllables_db[span[0] // FRAME : span[1] // FRAME + 1].max() - self.caller_dbfs
        return bool(peak < max(-_SOFTER_DB, (self.background_db or FLOOR_DBFS) + _SOFTER_DB))

    @cached_property
    def _replying(self) -> Flags:
        return frames_inside(self.replies or (), FRAME, len(self.sound))

    @cached_property
    def _softer(self) -> Flags:
        """Frames with nothing as loud as the caller within half a second."""
        from scipy.ndimage import maximum_filter1d

        if self.caller_dbfs is None:
            return np.zeros(len(self.sound), bool)
        return np.asarray(maximum_filter1d(self.sound.syllables_db, SECOND) < self.caller_dbfs - _SOFTER_DB)

    @cached_property
    def _background(self) -> Flags:
        """The frames in which the caller is likely to be silent."""
        if self.replies is None:
            return self._softer
        inner = tuple((start + COLLAR, end - COLLAR) for start, end in self.replies)
        return frames_inside(inner, FRAME, len(self.sound))

    @property
    def _has_background(self) -> bool:
        return int(self._background.sum()) >= _LEAST_FRAMES

    def _has_voice(self) -> bool:
        """A caller who barges in does so at their own level, and not through most of the replies."""
        if self.speech_share is None:
            return False
        softer = float((self.speech & self._softer)[self._background].mean())
        least = _VOICE_SHARE_WITHOUT_AGENT if self.replies is None else _VOICE_SHARE
        return softer >= least or self.speech_share >= _MOST_OF_THE_TIME

    def _against_caller(self, frames: Flags) -> float | None:
        """The level that they pass for a third of the time, which one barge-in does not move."""
        levels = self.sound.syllables_db[frames]
        if self.caller_dbfs is None or len(levels) < _LEAST_FRAMES:
            return None
        return float(np.quantile(levels, 2 / 3)) - self.caller_dbfs

    def _is_loud(self, frames: Flags, least_db: float) -> bool:
        level = self._against_caller(frames)
        return level is not None and level >= least_db
