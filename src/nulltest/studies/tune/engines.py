"""Today's engines and the candidates: as they were named, and prepared."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from nulltest.base.errors import raise_problems
from nulltest.engines.spec import EngineSpec
from nulltest.run.engine import Engine, working
from nulltest.run.inputs import Input
from nulltest.run.prepare import measure, prepare
from nulltest.run.session import Session
from nulltest.run.silero_networks import Networks
from nulltest.studies.config import Settings
from nulltest.studies.tune.candidates import candidate_specs, check_live
from nulltest.studies.tune.config import DETECTORS, TuneConfig
from nulltest.studies.tune.front_end import Choice
from nulltest.studies.tune.today import Deployed, read_today
from nulltest.studies.turns.lineup import PreparedEndpointer

_IDENTITY = ("adapter", "weights", "settings", "wet", "built_in", "transport", "secrets")


@dataclass(frozen=True)
class Engines:
    backends: list[Engine]  # Raw is the first.
    detectors: list[Engine]  # Today's is the first.
    recognizer: Engine | None
    today: Choice
    networks: Networks | None  # None if every detector runs as it was named.
    listeners: dict[
        Engine, Engine
    ]  # For each detector that can run, the network that a front end's file names.

    def listener_for(self, item: Input, detector: Engine) -> Engine:
        """Every endpointer follows today's rules, and so has the same network."""
        settings = self.today.endpointer.settings
        return self.networks.detector_for(item, detector, settings) if self.networks else detector

    def recognizer_feeds(self) -> list[Choice]:
        """Today's front end with each backend before the recognizer, its own first."""
        backends = dict.fromkeys([self.today.recognizer_backend, *working(self.backends)])
        return [replace(self.today, recognizer_backend=each) for each in backends]

    def detector_feeds(self, start: Choice) -> list[Choice]:
        """`start` with each detector behind each backend, its own first."""
        backends = dict.fromkeys([start.backend, *working(self.backends)])
        return [
            replace(start, backend=backend, detector=detector, listener=self.listeners[detector])
            for backend, detector in itertools.product(backends, self.listeners)
        ]


@dataclass(frozen=True)
class Candidates:
    settings: Settings[TuneConfig]
    today: Deployed
    backends: list[EngineSpec]
    detectors: list[EngineSpec]

    @classmethod
    def of(cls, settings: Settings[TuneConfig], default_backends: Sequence[str]) -> Self:
        today = read_today(settings)
        named = settings.engines("vad", "detector", DETECTORS)
        for spec in named:
            check_live(spec, settings.where(("vad",)))
        feeds = today.parts.recognizer_backend, today.parts.detector_backend
        backends = _once([*candidate_specs(settings, default_backends), *feeds])
        return cls(settings, today, backends, _once([today.parts.vad, *named]))

    def folder_of(self, spec: EngineSpec) -> Path:
        """From where it was named."""
        if spec.kind == "turn model":
            return self.today.folders.turn_model
        if any(spec is own for own in self.today.parts):
            return self.today.folders.engines
        return self.settings.folder("backends" if spec.kind == "backend" else "vad")

    def prepared(
        self, session: Session, recognizer_specs: Sequence[EngineSpec], inputs: Sequence[Input]
    ) -> Engines:
        """`inputs` are those whose turns are followed. With none, no other detector is tried."""
        config, parts = self.settings.values, self.today.parts
        settings, model_spec = parts.endpointer
        recognizers = prepare(session, recognizer_specs)
        backends = prepare(session, self.backends)
        detectors = prepare(session, self.detectors if inputs else self.detectors[:1])
        models = prepare(session, [model_spec] if model_spec else [])

        def backend(wanted: EngineSpec) -> Engine:
            return next(
                each for spec, each in zip(self.backends, backends, strict=True) if _are_one(spec, wanted)
            )

        feeds = backend(parts.recognizer_backend), backend(parts.detector_backend)
        needed = [*recognizers, *feeds, *(detectors if config.vad else detectors[:1]), *models]
        raise_problems([f"{each.id} cannot run: {each.reason}" for each in needed if each.status != "ok"])
        _time(session, [*backends, *detectors], config.retime)

        networks, listeners = None, {each: each for each in working(detectors)}
        if not self.today.is_front_end:
            networks = Networks.prepared(session, inputs, list(listeners), [settings], config.retime)
            for detector in listeners:
                ran = {networks.detector_for(item, detector, settings) for item in inputs}
                listeners[detector] = ran.pop() if len(ran) == 1 else detector
        endpointer = PreparedEndpointer(settings, models[0] if models else None)
        today = Choice(*feeds, detectors[0], listeners[detectors[0]], endpointer)
        return Engines(
            backends, detectors, recognizers[0] if recognizers else None, today, networks, listeners
        )


def _once(specs: Sequence[EngineSpec]) -> list[EngineSpec]:
    """Today's file and the options may name one engine from two folders, and so by two names."""
    kept: list[EngineSpec] = []
    for spec in specs:
        if not any(_are_one(spec, other) for other in kept):
            kept.append(spec)
    return kept


def _are_one(spec: EngineSpec, other: EngineSpec) -> bool:
    return all(getattr(spec, key) == getattr(other, key) for key in _IDENTITY)


def _time(session: Session, engines: Sequence[Engine], again: bool) -> None:
    """The mixes of an enhancer share its timing."""
    measure(session, list({engine.key: engine for engine in engines}.values()), again)
    measure(session, [engine for engine in engines if engine.probe is None and not engine.findings], False)
