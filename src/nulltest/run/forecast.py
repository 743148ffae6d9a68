"""Before a run: how much of its work the cache holds, how much is left, and about how long that will take."""

import time
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from nulltest.audio.samples import Audio
from nulltest.base.backends import PASSTHROUGH
from nulltest.base.errors import DryRun, EngineFault
from nulltest.engines.endpointers.hearing import sounds_finished
from nulltest.engines.recognizers.whisper_together import WINDOW_S
from nulltest.run import keys, listeners
from nulltest.run.engine import Engine, working
from nulltest.run.inputs import Input
from nulltest.run.measuring import stored_measures
from nulltest.run.pool import Worker
from nulltest.run.session import Session
from nulltest.run.streams import Streams
from nulltest.scoring.frames import LABEL_RATE

_WORTH_A_TRIAL = 50  # Calls of an engine that has never been timed.
_INPUTS_TIMED = 3


class Forecast:
    """If `bounded`, what is left is an upper bound: outputs that turn out equal are heard once."""

    def __init__(self, session: Session, bounded: bool = True) -> None:
        self._session, self._bounded = session, bounded
        self._cached: set[object] = set()
        # Calls, with their audio's seconds.
        self._left: dict[Engine, dict[object, float]] = defaultdict(dict)
        self._unmeasured_s = 0.0
        self._inputs: dict[Input, None] = {}  # That must be made again.

    def add(self, item: Input, backend: Engine, engines: Sequence[Engine], measured: bool = False) -> None:
        """One input through one backend, to each of these recognizers and detectors."""
        if backend.status != "ok":
            return
        stream = Streams(self._session, item).behind(backend)
        known, seconds = stream.known_output(), item.facts.seconds
        output = known or (item.digest if backend.id == PASSTHROUGH else None)
        needed = known is None
        for engine in working(engines):
            if output:
                heard = keys.heard_by(engine, item, output)
                stored = listeners.is_stored(self._session, engine, heard, seconds)
                self.count(engine, heard, seconds, stored)
            else:
                stored = False
                self.count(engine, (keys.heard_by(engine, item, item.digest), backend.id), seconds, stored)
            needed |= not stored
        if measured and stored_measures(stream) is None:
            self._unmeasured_s += seconds
            needed = True
        if needed:
            self._inputs[item] = None
        if not (backend.is_raw or backend.spec.processed):
            # The mixes of one enhancer share a key, and a pass.
            self.count(backend, item.digest, seconds, not needed or stream.is_kept())

    def count(self, engine: Engine, call: object, audio_seconds: float, cached: bool) -> None:
        if cached:
            self._cached.add((engine.key, call))
        else:
            same = next((other for other in self._left if other.key == engine.key), engine)
            self._left[same][call] = audio_seconds

    def announce(self, dry_run: bool) -> None:
        """Raises DryRun in place of saying it, if that is all that was asked for."""
        left = sum(map(len, self._left.values()))
        times = {engine.id: self._seconds(engine, dry_run) for engine in self._left}
        if self._unmeasured_s:
            pace = self._session.cache.get(keys.pace_of_measures(self._session.hardware))
            times["the signal measures"] = pace and pace * self._unmeasured_s
        untimed = [name for name, seconds in times.items() if seconds is None]
        workers = len(self._session.pool.workers)
        seconds = (sum(filter(None, times.values())) + self._making()) / max(
            1, min(workers, len(self._inputs))
        )
        text = f"Work: {len(self._cached):,} engine calls are cached, and " + (
            f"{'up to' if self._bounded else 'about'} {left:,} are left." if left else "none is left."
        )
        if times:
            text += f" That will take about {_roughly(seconds)}"
            text += f", not counting {' or '.join(untimed)}, which nothing has timed yet." if untimed else "."
        if dry_run:
            by_engine = {engine.id: len(calls) for engine, calls in self._left.items()}
            lines = [f"  {name}: {count:,}" for name, count in by_engine.items()]
            figures = {"cachedCalls": len(self._cached), "callsLeft": by_engine, "seconds": seconds}
            raise DryRun("\n".join([text, *lines]), {**figures, "untimed": untimed})
        self._session.progress.note(text)

    def _seconds(self, engine: Engine, dry_run: bool) -> float | None:
        lengths, pace = self._left[engine].values(), self._session.pace(engine)
        if pace is None and engine.probe:
            return engine.probe.rtf * sum(lengths)
        if engine.spec.kind == "turn model":  # It takes as long over any turn.
            each = pace[0] if pace else self._turn_model_trial(engine)
            return each and each * len(lengths)
        may_try = engine.spec.kind != "backend" and not engine.service
        if pace is None and may_try and (dry_run or len(lengths) >= _WORTH_A_TRIAL):
            pace = self._trial(engine, dry_run)
        if not (pace and pace[1]):
            return None
        if engine.spec.kind != "recognizer":
            return pace[0] / pace[1] * sum(lengths)
        return sum(pace[0] * max(1, length / max(pace[1], WINDOW_S)) for length in lengths)

    def _trial(self, listener: Engine, dry_run: bool) -> tuple[float, float] | None:
        """A raw input of middle length. Its result is kept, so the call is not lost on a matrix."""
        if not self._inputs:
            return None
        session = self._session
        longer_half = sorted(self._inputs, key=lambda item: item.facts.seconds)[len(self._inputs) // 2 :]
        items = longer_half[:1]
        if listener.spec.kind == "recognizer" and listener.spec.built_in and not dry_run:
            # The other workers would wait, so they make calls that the run needs anyway.
            others = longer_half[1 : len(session.pool.workers)]
            left = self._left[listener]
            items += [item for item in others if item.digest in left and item.facts.seconds <= WINDOW_S]
        before = session.spent.get(listener.id, 0.0)
        tried = session.pool.map(lambda worker, item: self._try(worker, listener, item), items)
        heard = [seconds for _, seconds in tried if seconds]
        took = session.spent.get(listener.id, 0.0) - before
        return (took / len(heard), sum(heard) / len(heard)) if took and heard else None

    def _try(self, worker: Worker, listener: Engine, item: Input) -> float | None:
        """The seconds of audio that it heard, unless it failed."""
        raw = item.signal()
        # If so, one sample less makes it a new call.
        is_cached = keys.heard_by(listener, item, item.digest) not in self._left[listener]
        audio = raw.audio
        audio = Audio(audio.samples[: min(WINDOW_S * audio.rate, len(audio) - is_cached)], audio.rate)
        heard = keys.heard_by(listener, item, audio.digest())
        try:
            if listener.spec.kind == "recognizer":
                listeners.transcript(self._session, worker, listener, audio, heard)
            else:
                far_end = None if raw.far_end is None else raw.far_end.at(audio.rate, len(audio))
                listeners.scores(self._session, worker, listener, audio, heard, far_end)
        except EngineFault:
            return None
        return audio.seconds

    def _turn_model_trial(self, model: Engine) -> float | None:
        """The seconds of one call."""
        audio = Audio(np.zeros(LABEL_RATE, dtype=np.float32), LABEL_RATE)
        try:
            self._session.call(self._session.any_worker, model, audio.seconds, sounds_finished, audio)
        except EngineFault:
            return None
        return self._session.spent[model.id]

    def _making(self) -> float:
        inputs = list(self._inputs)
        if len(inputs) < _WORTH_A_TRIAL:
            return 0
        timed = inputs[:: len(inputs) // _INPUTS_TIMED]
        for item in timed:  # The first time, files are read.
            item.signal()
        begun = time.perf_counter()
        for item in timed:
            item.signal()
        return (time.perf_counter() - begun) * len(inputs) / len(timed)


def _roughly(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, 5 * round(seconds / 5))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def announce_sending(
    session: Session, inputs: Sequence[Input], backends: Sequence[Engine], recognizers: Sequence[Engine]
) -> None:
    """Says how much audio will leave the machine. It is less if an enhancer fails or changes nothing."""
    arms = [backend for backend in backends if backend.status == "ok" and backend.id != PASSTHROUGH]
    for engine in recognizers:
        if not engine.service:
            continue
        unsent: dict[object, float] = {}
        for item in inputs:
            for backend in arms:
                output, seconds = Streams(session, item).behind(backend).known_output(), item.facts.seconds
                if output is None or not listeners.is_stored(session, engine, output, seconds):
                    unsent[output or (item.digest, backend.id)] = seconds
        minutes = sum(unsent.values()) / 60
        session.progress.note(
            f"Sending {minutes:,.{1 if minutes >= 1 else 2}f} minutes of audio to {engine.id} "
            f"at {engine.service.host}, "
            f"in {len(unsent):,} clips over {len(arms)} backends. Ctrl-C stops, and nothing answered is sent again."
            if unsent
            else f"Sending nothing to {engine.id}: every transcript is in the cache."
        )
