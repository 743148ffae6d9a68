"""An endpointer over one stream's scores, with whatever else it needs from the cache or a worker."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nulltest.audio.samples import Audio, fit
from nulltest.base.lazy import lazy
from nulltest.engines.endpointers import hearing
from nulltest.engines.endpointers.machine import Machine, Step
from nulltest.engines.endpointers.settings import Endpointer
from nulltest.run import keys
from nulltest.run.cache import Key
from nulltest.run.engine import Engine
from nulltest.run.listeners import call_detector
from nulltest.run.streams import Stream
from nulltest.scoring.frames import LABEL_RATE, Scores
from nulltest.scoring.turns import Clock, Openings


def clock_of(backend: Engine, audio_rate: int) -> Clock:
    if (declared := backend.declared) is None:
        return Clock()
    return Clock.of(
        backend.delay_samples,
        declared.block_size or 0,
        audio_rate if declared.any_rate else declared.sample_rate,
    )


def resets(detector: Engine, settings: Endpointer) -> bool:
    """Whether the endpointer resets the detector, which must then hear the audio once more."""
    assert detector.declared
    return settings.resets_silero and detector.declared.id == hearing.RESETTABLE


@dataclass(frozen=True)
class Endpointing:
    """Every failure is an EngineFault."""

    stream: Stream
    detector: Engine
    scores: Scores

    def scores_under(self, settings: Endpointer) -> Scores:
        """Those that this endpointer gets."""
        return self._with_resets(settings) if resets(self.detector, settings) else self.scores

    def openings(self, settings: Endpointer, model: Engine | None) -> Openings:
        scores, frame_ms = self.scores_under(settings), 1000 * self.detector.block / LABEL_RATE
        machine = Machine(settings, frame_ms, functools.partial(self._finished, model) if model else None)
        steps = machine.run(
            scores.tolist(), self.volumes.tolist() if settings.min_volume else itertools.repeat(1.0)
        )
        if model or resets(self.detector, settings):
            self.stream.session.cache.put(
                keys.turn_model_calls(self.stream.backend, self.stream.item, self.detector, settings, model),
                sum(step.kind == "speech_end" for step in steps) if model else 0,
            )
        return openings_of(steps, self.detector.block, settings.barge_in_ms / frame_ms)

    @lazy
    def _shape(self) -> tuple[int, int]:
        assert self.detector.declared and self.detector.declared.block_size
        return self.detector.declared.sample_rate, self.detector.declared.block_size

    @lazy
    def _heard(self) -> Audio:
        audio = self.stream.output.at(self._shape[0])
        return Audio(fit(audio.samples, len(self.scores) * self._shape[1]), audio.rate)

    @lazy
    def _audio_digest(self) -> str:
        return self.stream.known_output() or self.stream.output_digest

    @lazy
    def volumes(self) -> Scores:
        key = keys.volumes(self.detector, self._audio_digest)
        return self._stored(key, lambda: hearing.volumes(self._heard, *self._shape))

    def _with_resets(self, settings: Endpointer) -> Scores:
        stream, detector = self.stream, self.detector

        def hear() -> Scores:
            levels = self.volumes if settings.min_volume else np.ones_like(self.scores)
            arguments = (
                stream.far_end_for(detector),
                hearing.scores_with_resets,
                self._heard,
                settings,
                levels,
            )
            return call_detector(stream.session, stream.worker, detector, *arguments)

        heard = keys.heard_by(detector, stream.item, self._audio_digest)
        return self._stored(keys.scores_with_resets(detector, heard, settings), hear)

    def _finished(self, model: Engine, first: float, last: int) -> bool:
        samples = slice(round(first * self._shape[1]), last * self._shape[1])

        def ask() -> Any:
            stream, audio = self.stream, Audio(self._heard.samples[samples], self._heard.rate)
            return [stream.session.call(stream.worker, model, audio.seconds, hearing.sounds_finished, audio)]

        return bool(
            self._stored(keys.sounds_finished(self.detector, self._audio_digest, model, samples), ask)[0]
        )

    def _stored(self, key: Key[Scores], make: Callable[[], Any]) -> Scores:
        return self.stream.session.cache.get_or_make(key, lambda: np.asarray(make(), dtype="<f4"))


def openings_of(steps: Sequence[Step], block: float, frames_to_interrupt: float) -> Openings:
    """A stretch of speech interrupts once it has lasted long enough, if it has not been called over by then."""
    edges: list[list[float]] = []
    stops = iter([*(step.frames for step in steps if step.kind == "speech_end"), math.inf])
    for step in steps:
        if step.kind == "turn_start":
            edges.append([step.since, step.frames, *[math.inf] * 4])
        elif step.kind == "turn_end":
            edges[-1][2:4] = step.since, step.frames
        elif step.kind == "speech_start":
            enough = max(step.frames, step.since + frames_to_interrupt)
            if enough <= next(stops) and math.isinf(edges[-1][4]):
                edges[-1][4:] = step.since, enough
    return Openings(*np.array(edges, dtype=np.float64).reshape(-1, 6).T * block)
