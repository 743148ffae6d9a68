"""One input through one backend, and on to whatever listens, computing only what the cache lacks."""

import functools
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import TypeVar

from nulltest.audio.samples import Audio
from nulltest.base.backends import PASSTHROUGH
from nulltest.base.errors import EngineFault
from nulltest.base.lazy import lazy
from nulltest.conditions.signal import Signal
from nulltest.engines.driver import enhance
from nulltest.engines.mixing import mixed
from nulltest.run import keys, listeners
from nulltest.run.engine import Engine
from nulltest.run.inputs import Input
from nulltest.run.keys import Heard
from nulltest.run.pool import Worker
from nulltest.run.processed import processed_output
from nulltest.run.session import Session
from nulltest.scoring.frames import Scores
from nulltest.scoring.words import MAX_CHARACTERS

Result = TypeVar("Result")


class ControlFailed(Exception):
    """Passthrough changed the audio, so no result of the run can be trusted."""


class BackendFault(EngineFault):
    """The stream has no output, so none of its listeners has a result."""


@dataclass(frozen=True)
class Stream:
    """Every failure is an EngineFault that names its culprit."""

    session: Session
    worker: Worker
    backend: Engine
    item: Input
    signal: Callable[[], Signal]  # The item's, which the streams of several backends share.

    def transcript(self, recognizer: Engine, samples: slice | None = None) -> Heard:
        """Of the output, or of these samples of it."""
        _check_working(recognizer)
        heard = self.stored_transcript(recognizer, samples)
        if heard is None:
            if recognizer.refusal:  # Then the enhancer need not run.
                raise EngineFault(recognizer.refusal, recognizer.id)
            audio, audio_digest = self._cut(samples) if samples else self._made
            with recognizer.blamed():
                heard = listeners.transcript(self.session, self.worker, recognizer, audio, audio_digest)
        if len(heard.text) > MAX_CHARACTERS:
            raise EngineFault(f"it returned over {MAX_CHARACTERS:,} characters", recognizer.id)
        return heard

    def scores(self, detector: Engine) -> Scores:
        _check_working(detector)
        if known := self.known_output():
            stored = listeners.stored_scores(
                self.session, detector, keys.heard_by(detector, self.item, known)
            )
            if stored is not None:
                return stored
        audio, audio_digest = self._made
        heard, far_end = keys.heard_by(detector, self.item, audio_digest), self.far_end_for(detector)
        with detector.blamed():
            return listeners.scores(self.session, self.worker, detector, audio, heard, far_end)

    def far_end_for(self, detector: Engine) -> Audio | None:
        """At the input's rate and length. So it lines up with the output, from which the delay is removed."""
        if not detector.takes_far_end:
            return None
        signal = self.signal()
        return None if signal.far_end is None else signal.far_end.at(signal.audio.rate, len(signal.audio))

    def known_output(self) -> str | None:
        """The digest of the backend's output, if it was ever made."""
        if self.backend.is_raw:
            return self.item.digest
        return self.session.cache.get(keys.output(self.backend, self.item))

    def is_kept(self) -> bool:
        """Whether the output can be had without running the enhancer."""
        known = self.session.cache.get(keys.output(self.backend, self.item, unmixed=True))
        return known is not None and (known == self.item.digest or known in self.session.audio)

    @property
    def output(self) -> Audio:
        return self._made[0]

    @property
    def output_digest(self) -> str:
        """Of the output as it is made now."""
        return self._made[1]

    def stored_transcript(self, recognizer: Engine, samples: slice | None = None) -> Heard | None:
        known, seconds = self.known_output(), self.item.facts.seconds
        if known and samples:
            known = self.session.cache.get(keys.part(known, samples))
            seconds = (samples.stop - samples.start) / self.item.facts.sample_rate
        return listeners.stored_transcript(self.session, recognizer, known, seconds) if known else None

    def _cut(self, samples: slice) -> tuple[Audio, str]:
        """The note of a part's digest spares the enhancer a second pass."""
        audio = Audio(self.output.samples[samples], self.output.rate)
        audio_digest = audio.digest()
        self.session.cache.put(keys.part(self.output_digest, samples), audio_digest)
        return audio, audio_digest

    @property
    def _made(self) -> tuple[Audio, str]:
        if isinstance(self._attempt, BackendFault):
            raise self._attempt
        return self._attempt

    @lazy
    def _attempt(self) -> tuple[Audio, str] | BackendFault:
        """The only one, so that a second listener neither repeats a hang nor hides a fault."""
        backend = self.backend
        if backend.is_raw:
            return self.signal().audio, self.item.digest
        try:
            _check_working(backend)
            with self.session.cache.making(keys.output(backend, self.item, unmixed=True)):
                audio, audio_digest = self._kept() or self._enhanced()
        except EngineFault as fault:
            return BackendFault(fault.reason, backend.id)
        if backend.spec.wet != 1:
            audio = mixed(self.signal().audio, audio, backend.spec.wet)
            audio_digest = audio.digest()
            self.session.cache.put(keys.output(backend, self.item), audio_digest)
        return audio, audio_digest

    def _kept(self) -> tuple[Audio, str] | None:
        """The enhancer's own output from an earlier pass, which all its mixes share."""
        known = self.session.cache.get(keys.output(self.backend, self.item, unmixed=True))
        if known is None:
            return None
        if known == self.item.digest:
            return self.signal().audio, known
        audio = self.session.audio.get(known, self.item.facts.sample_rate)
        return None if audio is None else (audio, known)

    def _enhanced(self) -> tuple[Audio, str]:
        signal, backend = self.signal(), self.backend
        if backend.spec.processed:
            output = processed_output(backend, self.item, signal.audio)
        else:
            far_end = signal.far_end if backend.takes_far_end else None
            arguments = enhance, signal.audio, backend.delay_samples, far_end
            output = self.session.call(self.worker, backend, signal.audio.seconds, *arguments)
        found = output.digest()
        if backend.id == PASSTHROUGH and found != self.item.digest:
            raise ControlFailed("Passthrough did not equal raw bit for bit, so the streaming path is broken.")
        if found != self.item.digest and not backend.spec.processed:
            self.session.audio.put(found, output)
        self.session.cache.put(keys.output(backend, self.item, unmixed=True), found)
        return output, found


class Streams:
    """One input behind any backend. It is mixed once for them all."""

    def __init__(self, session: Session, item: Input, worker: Worker | None = None) -> None:
        """Only a job has a worker of its own. Between jobs, any will do."""
        self.item = item
        self._session = session
        self._worker = worker or session.any_worker
        self._signal = functools.cache(item.signal)

    def behind(self, backend: Engine) -> Stream:
        return Stream(self._session, self._worker, backend, self.item, self._signal)


def over_inputs(
    session: Session, title: str, inputs: Collection[Input], job: Callable[[Streams], Result]
) -> Iterator[tuple[Input, Result]]:
    """The loop of every study. Yields each input's result as it finishes."""
    return session.map(title, lambda worker, item: job(Streams(session, item, worker)), inputs)


def answer_of(ask: Callable[[Engine], Result], listener: Engine) -> Result | EngineFault:
    """A listener's fault is its answer, so that the others go on. A backend's is raised."""
    try:
        return ask(listener)
    except BackendFault:
        raise
    except EngineFault as fault:
        return fault


def _check_working(engine: Engine) -> None:
    if engine.status != "ok":
        raise EngineFault(str(engine.reason), engine.id)
