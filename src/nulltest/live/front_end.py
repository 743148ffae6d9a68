"""Chunks of a call in; speech events and the recognizer's audio out."""

import os
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from nulltest.audio.samples import Audio, Samples
from nulltest.base.backends import RAW
from nulltest.base.errors import InputError
from nulltest.engines.endpointers.hearing import RESETTABLE, checked, sounds_finished
from nulltest.engines.endpointers.machine import JUDGED_MS, Gate, Kind, Machine, Step, frames_in
from nulltest.engines.endpointers.rates import detector_at
from nulltest.engines.endpointers.settings import Endpointer, find_endpointer
from nulltest.engines.endpointers.volume import Volume
from nulltest.engines.far_end import has_far_end_parameter
from nulltest.engines.protocols import Detector, Enhancer
from nulltest.engines.registry import find_engine
from nulltest.engines.spec import EngineSpec
from nulltest.live.blocks import Blocks, FarEndBlocks
from nulltest.live.chunks import LINEAR, as_samples, find_encoding, usual_rate
from nulltest.live.engines import built, is_built_anew, live_engine
from nulltest.live.feeds import Feeds
from nulltest.live.file import read_front_end
from nulltest.live.tape import Tape
from nulltest.live.updates import Event, Frame, Update
from nulltest.scoring.frames import LABEL_RATE

KEPT_S = 120  # Of a turn's audio.
_SPARE_S = 20  # For a piece, the longest delay and the longest block.
_VOLUME_SETTLES_MS = 800  # Its window, and then its smoothing.
_NOTHING: Samples = np.zeros(0, dtype=np.float32)

Named = str | os.PathLike[str]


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
        sample_rate: int | None = None,
        encoding: str = LINEAR,
    ) -> None:
        self._encoding = find_encoding(encoding)
        if pipeline not in ("split", "enhanced"):
            raise InputError(
                f"pipeline: '{pipeline}' is not known. Give 'split' or 'enhanced'; backend 'raw' is neither."
            )
        if recognizer_backend is None:
            recognizer_backend = backend if pipeline == "enhanced" else RAW
        elif pipeline == "enhanced":
            raise InputError("pipeline and recognizer_backend both say what the recognizer gets. Give one.")
        self._given = (backend, vad, recognizer_backend)
        self.settings, self._model_spec = (
            endpointer if isinstance(endpointer, tuple) else find_endpointer(os.fspath(endpointer))
        )
        self._feeds = Feeds(backend, recognizer_backend)
        # Only a name follows the call's rate. A spec, as from a tuned file, is the network that was measured.
        self._named_vad = (
            find_engine("detector", os.fspath(vad)) if isinstance(vad, str | os.PathLike) else None
        )
        self._vad: EngineSpec | None = None
        if self._named_vad is None:
            self._use_detector(vad)
        self._model: Any = built(self._model_spec) if self._model_spec else None
        self.reset(usual_rate(self._encoding) if sample_rate is None else sample_rate)

    @classmethod
    def from_file(cls, path: Named, *, sample_rate: int | None = None, encoding: str = LINEAR) -> Self:
        """From the YAML file that `nulltest tune` writes."""
        parts = read_front_end(Path(path).expanduser())
        return cls(
            parts.detector_backend,
            parts.vad,
            parts.endpointer,
            recognizer_backend=parts.recognizer_backend,
            sample_rate=sample_rate,
            encoding=encoding,
        )

    def another(self) -> "FrontEnd | None":
        """One with engines of its own, for a second speaker. None if an engine was given as an object."""
        backend, vad, recognizer_backend = self._given
        if not (
            is_built_anew("backend", backend)
            and is_built_anew("backend", recognizer_backend)
            and is_built_anew("detector", vad)
        ):
            return None
        return FrontEnd(
            backend,
            vad,
            (self.settings, self._model_spec),
            recognizer_backend=recognizer_backend,
            sample_rate=self.sample_rate,
            encoding=self._encoding,
        )

    @property
    def detector_rate(self) -> int:
        return self._rate

    @property
    def takes_far_end(self) -> bool:
        return self._detector_takes_far_end or self._feeds.takes_far_end

    @property
    def position(self) -> float:
        """The end of the latest frame, in seconds since the call began."""
        return self._machine.frames * self.frame_seconds

    def reset(self, sample_rate: int | None = None) -> None:
        """Starts a new call, perhaps at another rate."""
        if sample_rate is not None:
            if sample_rate not in range(4000, 384_001):
                raise InputError(
                    f"sample_rate: {sample_rate!r} is not from 4000 to 384000. Give it in hertz."
                )
            self.sample_rate = int(sample_rate)
        rate, settings = self.sample_rate, self.settings
        if self._named_vad and (vad := detector_at(rate, self._named_vad, settings)) != self._vad:
            self._use_detector(vad)
            self._vad = vad
        self._feeds.reset(rate)
        self._detector.reset()
        self._blocks = Blocks(rate, self._rate, self._size)
        self._far_blocks = (
            FarEndBlocks(rate, self._rate, self._size) if self._detector_takes_far_end else None
        )
        self._volume = Volume(self._rate) if settings.min_volume else None
        self._volume_counts_from = 0
        self._machine = self._new_machine()
        self._judged = Tape((JUDGED_MS // 1000 + 1) * self._rate) if self._model else None
        self._tape, self._released = Tape((KEPT_S + _SPARE_S) * rate), 0
        self._quiet_since = 0
        self._starts, self._ends = {"turn": 0, "speech": 0}, {"turn": 0, "speech": 0}

    def drop_speech(self) -> None:
        """Forgets the speech and the turn that are under way, with no event. The call and its engines go on."""
        frames = self._machine.frames
        self._machine = self._new_machine()
        self._machine.frames = self._quiet_since = frames
        self._ends = dict.fromkeys(self._ends, self._sample(frames))

    def retune(self, settings: Endpointer) -> None:
        """Changes what starts and ends speech, from the next frame on. Speech that is under way goes on."""
        machine, frame_ms = self._machine, 1000 * self.frame_seconds
        gate = Gate(settings, frame_ms)
        gate.speaking, gate.run, gate.score = machine.gate.speaking, machine.gate.run, machine.gate.score
        machine.gate = gate
        if settings.min_volume and not self._volume:
            self._volume = Volume(self._rate)
            # A new meter reads silence at first, which would cut the caller off.
            if machine.frames:
                self._volume_counts_from = machine.frames + frames_in(_VOLUME_SETTLES_MS, frame_ms)
        self.settings = settings

    def push(self, chunk: Any, far_end: Any = None) -> Update:
        """Mono audio of any length: floats in -1..1, 16-bit integers, or bytes in its encoding.

        `far_end` is what the agent played meanwhile, at the same rate and length. None is silence.
        """
        samples = as_samples(chunk, self._encoding)
        far = None if far_end is None else as_samples(far_end, self._encoding)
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

    def _use_detector(self, vad: Any) -> None:
        self._detector = live_engine("detector", vad)
        self._rate, self._size = int(self._detector.sample_rate), int(self._detector.block_size)
        self._resettable = getattr(self._detector, "id", None) == RESETTABLE
        self._detector_takes_far_end = has_far_end_parameter(self._detector.process)
        self.frame_seconds = self._size / self._rate

    def _new_machine(self) -> Machine:
        return Machine(self.settings, 1000 * self.frame_seconds, self._finished if self._model else None)

    def _take(self, samples: Samples, far: Samples | None, last: bool) -> Update:
        heard, passed = self._feeds.push(samples, far, last)
        self._tape.write(passed)
        blocks, far_blocks = self._blocks.push(heard, last), None
        if self._far_blocks:
            far = np.zeros(len(samples), dtype=np.float32) if far is None else far
            far_blocks = self._far_blocks.push(far, len(heard), last)
        if not (len(blocks) or last):
            return Update(_NOTHING, [], [])
        machine, gate, seconds, events, frames = self._machine, self._machine.gate, self.frame_seconds, [], []
        for index in range(len(blocks)):
            for step in self._step(blocks[index], None if far_blocks is None else far_blocks[index]):
                events.append(self._event(step))
            frames.append(
                Frame(machine.frames * seconds, gate.score or 0.0, gate.speaking, gate.run * seconds)
            )
        audio = self._tape.read(self._released, self._tape.length if last else self._sample(machine.frames))
        self._released += len(audio)
        return Update(audio, events, frames)

    def _step(self, block: Samples, far: Samples | None) -> tuple[Step, ...]:
        machine, detector = self._machine, self._detector
        if self._judged:
            self._judged.write(block)
        volume = float(np.float32(self._volume(block))) if self._volume else 1.0
        if machine.frames < self._volume_counts_from:
            volume = 1.0
        score = detector.process(block) if far is None else detector.process(block, far_end=far)
        steps = machine.step(checked(score, "process"), volume)
        if machine.gate.wants_reset and self._resettable:
            detector.reset()
        return steps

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
