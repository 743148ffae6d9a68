"""The state machines. They count in the detector's frames, and know nothing of clocks or audio."""

import math
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple, TypeAlias

from nulltest.engines.endpointers.settings import Endpointer

Kind: TypeAlias = Literal["turn_start", "speech_start", "speech_end", "turn_end"]
# Whether the turn in these frames, from the first up to the second, sounds finished.
Judge: TypeAlias = Callable[[float, int], bool]

# Pipecat resets Silero once this long has passed, if no speech is under way and so many scores in a row are this low.
_RESET_MS, _RESET_FRAMES, _RESET_SCORE = 2000, 5, 0.1
JUDGED_MS, _JUDGED_BEFORE_MS = 8000, 500


class Step(NamedTuple):
    kind: Kind
    frames: int  # How many had been heard when it was decided.
    since: int  # The frame at which that speech or silence began.


def frames_in(milliseconds: float, frame_ms: float) -> int:
    return math.ceil(milliseconds / frame_ms - 1e-9)


def runs_needed(settings: Endpointer, frame_ms: float) -> tuple[int, int]:
    """How many frames open the gate, and how many shut it."""
    start, stop = (
        round(each / frame_ms) if settings.rules == "pipecat" else frames_in(each, frame_ms)
        for each in (settings.start_ms, settings.silence_ms)
    )
    # Silero's silence counts from the end of the first low frame.
    return max(start, 1), max(stop + (settings.rules == "silero"), 1)


class Gate:
    """Opens after a run of high scores, and shuts after a run of low ones."""

    def __init__(self, settings: Endpointer, frame_ms: float) -> None:
        self._settings, self._leave = settings, settings.leave
        self._to_start, self._to_stop = runs_needed(settings, frame_ms)
        self._reset_frames = frames_in(_RESET_MS, frame_ms) if settings.resets_silero else math.inf
        self._since_reset = self._very_low = 0
        self.speaking = self.wants_reset = False
        self.score: float | None = None  # Smoothed.
        self.run = 0  # Frames so far that speak for a change.

    def step(self, score: float, volume: float) -> int:
        """The length of the run that has just opened or shut it, or 0."""
        settings = self._settings
        self._since_reset += 1
        self._very_low = self._very_low + 1 if score < _RESET_SCORE else 0
        self.wants_reset = (
            self._since_reset >= self._reset_frames and self._very_low >= _RESET_FRAMES and not self.speaking
        )
        if self.wants_reset:
            self._since_reset = 0
        if settings.smoothing and self.score is not None:
            score = settings.smoothing * self.score + (1 - settings.smoothing) * score
        self.score, loud = score, volume >= settings.min_volume
        high = loud and score >= settings.threshold
        if not self.speaking:
            self.run = self.run + 1 if high else 0
            changes = self.run >= self._to_start
        else:
            low = not high and (
                not loud or score < self._leave or (score == self._leave and settings.rules == "livekit")
            )
            # For Silero, a score between the thresholds lets a silence run on.
            self.run = self.run + 1 if low or (self.run and not high and settings.rules == "silero") else 0
            changes = low and self.run >= self._to_stop
        if not changes:
            return 0
        self.speaking, length, self.run = not self.speaking, self.run, 0
        return length


class Machine:
    """A turn ends once the gate has stayed shut for long enough: longer, if a turn model finds it unfinished."""

    def __init__(self, settings: Endpointer, frame_ms: float, judge: Judge | None = None) -> None:
        self.gate, self._judge, self._frame_ms = Gate(settings, frame_ms), judge, frame_ms
        self._wait, self._longest_wait = (
            frames_in(each, frame_ms) for each in (settings.turn_silence_ms, settings.max_turn_silence_ms)
        )
        self.frames = self._last_end = self._quiet_since = 0
        self.turn_since: int | None = None
        self._ends_at = math.inf

    def step(self, score: float, volume: float = 1.0) -> tuple[Step, ...]:
        self.frames += 1
        steps = self._changed(self.frames - run) if (run := self.gate.step(score, volume)) else ()
        if self.frames < self._ends_at:
            return steps
        self.turn_since, self._ends_at, self._last_end = None, math.inf, self.frames
        return (*steps, Step("turn_end", self.frames, self._quiet_since))

    def _changed(self, since: int) -> tuple[Step, ...]:
        if self.gate.speaking:
            steps = () if self.turn_since is not None else (Step("turn_start", self.frames, since),)
            self.turn_since, self._ends_at = since if steps else self.turn_since, math.inf
            return (*steps, Step("speech_start", self.frames, since))
        first = max(
            (self.turn_since or 0) - _JUDGED_BEFORE_MS / self._frame_ms,
            self.frames - JUDGED_MS / self._frame_ms,
            self._last_end,
        )
        finished = self._judge is None or self._judge(first, self.frames)
        self._quiet_since, self._ends_at = (
            since,
            since + (self._wait if finished else max(self._wait, self._longest_wait)),
        )
        return (Step("speech_end", self.frames, since),)

    def run(self, scores: Iterable[float], volumes: Iterable[float]) -> list[Step]:
        return [
            step for score, volume in zip(scores, volumes, strict=False) for step in self.step(score, volume)
        ]
