"""The enhancers, detectors and endpointers that a turn run's settings name, before any is loaded."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from nulltest.base.errors import raise_problems
from nulltest.engines.endpointers.settings import Endpointer
from nulltest.engines.spec import EngineSpec
from nulltest.run.inputs import Input
from nulltest.run.prepare import measure, prepare
from nulltest.run.processed import attach_files
from nulltest.run.session import Session
from nulltest.studies.config import Settings, TurnsConfig
from nulltest.studies.turns.lineup import Lineup, PreparedEndpointer


@dataclass(frozen=True)
class Named:
    backends: Sequence[EngineSpec]
    detectors: Sequence[EngineSpec]
    endpointers: Sequence[tuple[Endpointer, EngineSpec | None]]  # Each with its turn model.

    @classmethod
    def of(cls, settings: Settings[Any], backends: Sequence[str], detectors: Sequence[str]) -> Self:
        """The names that are given here are the defaults."""
        named = cls(
            settings.backends(backends),
            settings.engines("vad", "detector", detectors),
            settings.endpointers(),
        )
        raise_problems(
            [
                f"{settings.where(('vad',))}: '{spec.name}' cannot time a turn: {spec.not_live}."
                for spec in named.detectors
                if spec.not_live
            ]
        )
        return named

    def prepared(
        self,
        session: Session,
        inputs: Sequence[Input],
        config: TurnsConfig,
        recognizer_specs: Sequence[EngineSpec] = (),
    ) -> Lineup:
        backends = prepare(session, self.backends)
        detectors = prepare(session, self.detectors)
        recognizers = prepare(session, recognizer_specs)
        model_specs = {spec.name: spec for _, spec in self.endpointers if spec}
        models = dict(zip(model_specs, prepare(session, list(model_specs.values())), strict=True))
        endpointers = [
            PreparedEndpointer(settings, models[spec.name] if spec else None)
            for settings, spec in self.endpointers
        ]
        attach_files(session, backends, inputs, config.channel)
        measure(session, [*backends, *detectors], config.retime)
        return Lineup(backends, detectors, recognizers, endpointers)
