"""Chunks of a call in; speech events and the recognizer's audio out."""

import os
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from nulltest.audio.samples import Audio, Samples, fit
from nulltest.base.errors import InputError
from nulltest.engines.endpointers.hearing import RESETTABLE, checked, sounds_finished
from nulltest.engines.endpointers.machine import JUDGED_MS, Kind, Machine, Step
from nulltest.engines.endpointers.settings import Endpointer, find_endpointer
from nulltest.engines.endpointers.volume import Volume
from nulltest.engines.protocols import Detector, Enhancer
from nulltest.engines.registry import RAW
from nulltest.engines.spec import EngineSpec
from nulltest.live.engines import built, live_engine
from nulltest.live.feeds import Feeds
from nulltest.live.file import read_front_end
from nulltest.live.resampling import PromptResampler
from nulltest.live.tape import Tape
from nulltest.scoring.frames import LABEL_RATE

KEPT_S = 120  # Of a turn's audio.
_SPARE_S = 20  # For a piece, the longest delay and the longest block.
_NOTHING: Samples = np.zeros(0, dtype=np.float32)

Named = str | os.PathLike[str]


class Event(NamedTuple):
    """Times are seconds of input since the call began."""

    kind: Kind
    time: float  # When it could be known: `position` with the slower enhancer's delay and its block.
    position: float  # The end of the audio that decided it.
    since: float  # Where that speech or silence began.
    audio: Samples  # For the recognizer: that speech or turn, from its prefix up to `position`.


class Frame(NamedTuple):
    position: float
    score: float
    speaking: bool
    changing: float  # For how many seconds the scores have spoken for the other state.


class Update(NamedTuple):
    audio: Samples  # The recognizer's next samples, up to the last frame. End to end, they line up with the input.
    events: list[Event]
    frames: list[Frame]


class FrontEnd:
    """One call at a time, from one thread at a time. Raises InputError or Unavailable."""

    def __init__(
        self,
        backend: Named | Enhancer | EngineSpec = "raw",
        vad: Named | Detector | EngineSpec = "silero",
        endpointer: Named | tuple[Endpointer, EngineSpec | None] = "livekit",
        *,
        pipeline: Literal["split", "enhanced"] = "split",
        recognizer_backend: Named | Enhancer | EngineSpec | None = None,
        sample_rate: int = 16_000,
    ) -> None:
        if pipeline not in ("split", "enhanced"):
            raise InputError(
                f"pipeline: '{pipeline}' is not known. Give 'split' or 'enhanced'; backend 'raw' is neither."
            )
        if recognizer_backend is None:
            recognizer_backend = backend if pipeline == "enhanced" else RAW
        elif pipeline == "enhanced":
            raise InputError("pipeline and recognizer_backend both say what the recognizer gets. Give one.")
        self.settings, model = (
            endpointer if isinstance(endpointer, tuple) else find_endpointer(os.fspath(endpointer))
        )
        self._feeds, self._detector = Feeds(backend, recognizer_backend), live_engine("detector", vad)
        self._model: Any = built(model) if model else None
        self._rate, self._size = int(self._detector.sample_rate), int(self._detector.block_size)
        self._resettable = getattr(self._detector, "id", None) == RESETTABLE
        self.frame_seconds = self._size / self._rate
        self.reset(sample_rate)

    @classmethod
    def from_file(cls, path: Named, *, sample_rate: int = 16_000) -> Self:
        """From the YAML file that `nulltest tune` writes."""
        parts = read_front_end(Path(path).expanduser())
        return cls(
            parts.detector_backend,
            parts.vad,
            parts.endpointer,
            recognizer_backend=parts.recognizer_backend,
            sample_rate=sample_rate,
        )

    def reset(self, sample_rate: int | None = None) -> None:
        """Starts a new call, perhaps at another rate."""
        if sample_rate is not None:
            if sample_rate not in range(4000, 384_001):
                raise InputError(
                    f"sample_rate: {sample_rate!r} is not from 4000 to 384000. Give it in hertz."
                )
            self.sample_rate = int(sample_rate)
        rate, settings = self.sample_rate, self.settings
        self._feeds.reset(rate)
        self._detector.reset()
        self._to_detector, self._held = PromptResampler(rate, self._rate), _NOTHING
        self._volume = Volume(self._rate) if settings.min_volume else None
        self._machine = Machine(settings, 1000 * self.frame_seconds, self._finished if self._model else None)
        self._judged = Tape((JUDGED_MS // 1000 + 1) * self._rate) if self._model else None
        self._tape, self._released = Tape((KEPT_S + _SPARE_S) * rate), 0
        self._quiet_since = 0
        self._starts, self._ends = {"turn": 0, "speech": 0}, {"turn": 0, "speech": 0}

    def push(self, chunk: Any, far_end: Any = None) -> Update:
        """Mono audio of any length: floats in -1..1, 16-bit integers, or their bytes."""
        samples, far = _as_samples(chunk), None if far_end is None else _as_samples(far_end)
        if far is not None and len(far) != len(samples):
            raise InputError(f"far_end: has {len(far)} samples, and the chunk {len(samples)}. Give as many.")
        if len(samples) <= self.sample_rate:
            return self._take(samples, far, False)
        pieces = (
            slice(start, start + self.sample_rate) for start in range(0, len(samples), self.sample_rate)
        )
        audio, events, frames = zip(
            *(self._take(samples[part], None if far is None else far[part], False) for part in pieces),
            strict=True,
        )
        return Update(
            np.concatenate(audio),
            [each for part in events for each in part],
            [each for part in frames for each in part],
        )

    def flush(self) -> Update:
        """Ends the call: gives the audio that is still inside, ends an open turn, and resets."""
        update, machine = self._take(_NOTHING, None, True), self._machine
        quiet = machine.frames - machine.gate.run if machine.gate.speaking else self._quiet_since
        kinds: list[Kind] = ["speech_end"] if machine.gate.speaking else []
        kinds += ["turn_end"] if machine.turn_since is not None else []
        update.events.extend(self._event(Step(kind, machine.frames, quiet)) for kind in kinds)
        self.reset()
        return update

    def _take(self, samples: Samples, far: Samples | None, last: bool) -> Update:
        heard, passed = self._feeds.push(samples, far, last)
        self._tape.write(passed)
        if not (len(heard) or last):
            return Update(_NOTHING, [], [])
        held, size = np.concatenate([self._held, self._to_detector.push(heard, last)]), self._size
        held = fit(held, -(-len(held) // size) * size) if last else held
        whole = len(held) // size * size
        self._held, machine, gate, events, frames = held[whole:], self._machine, self._machine.gate, [], []
        if not (whole or last):
            return Update(_NOTHING, [], [])
        for start in range(0, whole, size):
            block = held[start : start + size]
            if self._judged:
                self._judged.write(block)
            volume = float(np.float32(self._volume(block))) if self._volume else 1.0
            for step in machine.step(checked(self._detector.process(block), "process"), volume):
                events.append(self._event(step))
            if gate.wants_reset and self._resettable:
                self._detector.reset()
            seconds = self.frame_seconds
            frames.append(
                Frame(machine.frames * seconds, gate.score or 0.0, gate.speaking, gate.run * seconds)
            )
        audio = self._tape.read(self._released, self._tape.length if last else self._sample(machine.frames))
        self._released += len(audio)
        return Update(audio, events, frames)

    def _sample(self, frames: float) -> int:
        return round(frames * self._size * self.sample_rate / self._rate)

    def _event(self, step: Step) -> Event:
        (level, _, edge), seconds, end = (
            step.kind.partition("_"),
            self.frame_seconds,
            self._sample(step.frames),
        )
        if edge == "start":
            prefix = self.settings.prefix_ms / 1000 / seconds
            self._starts[level] = max(self._sample(step.since - prefix), self._ends[level])
        else:
            self._ends[level], self._quiet_since = end, step.since
        audio = self._tape.read(max(self._starts[level], end - KEPT_S * self.sample_rate), end)
        time = (
            float(self._feeds.clock.known_at(step.frames * self._size * LABEL_RATE / self._rate)) / LABEL_RATE
        )
        return Event(step.kind, time, step.frames * seconds, step.since * seconds, audio)

    def _finished(self, first: float, last: int) -> bool:
        assert self._judged
        samples = self._judged.read(round(first * self._size), last * self._size)
        return sounds_finished(self._model, Audio(samples, self._rate))


def _as_samples(chunk: Any) -> Samples:
    if isinstance(chunk, bytes | bytearray | memoryview):
        if memoryview(chunk).nbytes % 2:
            raise InputError(
                "A chunk of bytes must hold whole 16-bit samples. Keep the odd byte for the next one."
            )
        chunk = np.frombuffer(chunk, dtype="<i2")
    chunk = np.asarray(chunk)
    if chunk.ndim != 1 or not (chunk.dtype.kind == "f" or chunk.dtype == np.int16):
        raise InputError(
            f"A chunk is {chunk.dtype} of shape {chunk.shape}. Give one channel, as floats or 16-bit integers."
        )
    if chunk.dtype == np.int16:
        return np.asarray(chunk * np.float32(1 / 32768))
    # One NaN would stay in an engine's state for the rest of the call.
    if not float(chunk @ chunk) <= 256 * len(chunk):
        raise InputError(
            "A chunk holds NaN, or floats far beyond -1..1. Scale them, or give 16-bit integers."
        )
    return np.ascontiguousarray(chunk, dtype=np.float32)
