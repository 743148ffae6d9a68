"""Detectors listening to every input behind every backend, into the cache and then out as tracks."""

import functools
from collections.abc import Sequence
from typing import TypeAlias

from nulltest.base.errors import EngineFault
from nulltest.base.lazy import lazy
from nulltest.engines.detecting import detect
from nulltest.results.vad.tracks import Track, pack, unpack
from nulltest.run import keys
from nulltest.run.cache import Key
from nulltest.run.engine import Engine
from nulltest.run.inputs import Input
from nulltest.run.listeners import call_detector, ruled
from nulltest.run.pool import Worker
from nulltest.run.session import Session
from nulltest.run.streams import BackendFault, Streams, answer_of, over_inputs
from nulltest.scoring.frames import Scores

Pair: TypeAlias = tuple[Engine, Engine]  # A backend and a detector.
Faults: TypeAlias = dict[Input, str]  # The reason for each input that has no scores.


class DetectorTracks:
    """Scores wait in the cache, so that only one track at a time is in memory."""

    def __init__(self, session: Session, inputs: Sequence[Input]) -> None:
        self._session, self._inputs = session, inputs
        self._faults: dict[Pair, Faults] = {}
        self._flawed: dict[Key[bytes], tuple[Track, Faults]] = {}  # Ordered tasks that may not be cached.

    def listen(self, backends: Sequence[Engine], detectors: Sequence[Engine]) -> None:
        session = self._session
        self._faults = {(backend, detector): {} for backend in backends for detector in detectors}
        if fresh := [detector for detector in detectors if not detector.spec.carries_state]:
            list(
                over_inputs(
                    session, "Detecting", self._inputs, functools.partial(self._hear, backends, fresh)
                )
            )
        ordered = {self._key(*pair): pair for pair in self._faults if pair[1].spec.carries_state}
        if waiting := [pair for pair in ordered.values() if not self.is_stored(*pair)]:
            session.progress.start("Detecting, file after file", len(waiting) * len(self._inputs))
            list(session.pool.map_with_state(self._hear_in_order, waiting))

    def is_stored(self, backend: Engine, detector: Engine) -> bool:
        """For a detector that carries state."""
        return self._session.cache.get(self._key(backend, detector)) is not None

    def track(self, backend: Engine, detector: Engine) -> tuple[Track, Faults]:
        if detector.spec.carries_state:
            key = self._key(backend, detector)
            stored = self._session.cache.get(key)
            track, faults = self._flawed[key] if stored is None else (unpack(stored), {})
            return [None if scores is None else ruled(detector, scores) for scores in track], faults
        faults = self._faults[backend, detector]
        return [
            None if item in faults else Streams(self._session, item).behind(backend).scores(detector)
            for item in self._inputs
        ], faults

    def _hear(self, backends: Sequence[Engine], detectors: Sequence[Engine], streams: Streams) -> None:
        for backend in backends:
            stream = streams.behind(backend)
            try:
                answers = {detector: answer_of(stream.scores, detector) for detector in detectors}
            except BackendFault as fault:
                answers = dict.fromkeys(detectors, fault)
            for detector, answer in answers.items():
                if isinstance(answer, EngineFault):
                    self._faults[backend, detector][streams.item] = str(answer)

    @lazy
    def _in_order(self) -> list[Input]:
        """As LibriVAD's paths sort: by style, then by noise and SNR, then by clip."""
        return sorted(self._inputs, key=lambda item: (item.clip.groups, item.condition.name, item.clip.id))

    def _key(self, backend: Engine, detector: Engine) -> Key[bytes]:
        return keys.track(backend, detector, self._in_order, self._inputs)

    def _hear_in_order(self, worker: Worker, pair: Pair) -> None:
        backend, detector = pair
        scores: dict[Input, Scores] = {}
        faults: Faults = {}
        reset = True
        for item in self._in_order:
            try:
                stream = Streams(self._session, item, worker).behind(backend)
                audio, far_end = stream.output, stream.far_end_for(detector)
                with detector.blamed():
                    scores[item] = call_detector(
                        self._session, worker, detector, far_end, detect, audio, reset
                    )
            except EngineFault as fault:
                faults[item] = str(fault)
            reset = item in faults
            self._session.progress.advance()
        track = [scores.get(item) for item in self._inputs]
        if faults:
            self._flawed[self._key(*pair)] = track, faults
        else:
            self._session.cache.put(self._key(*pair), pack(track))
