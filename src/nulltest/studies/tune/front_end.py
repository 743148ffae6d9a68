"""A whole front end, and the forms in which a user deploys it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from nulltest.engines.registry import built_ins
from nulltest.engines.spec import EngineSpec
from nulltest.live.file import FrontEndFile
from nulltest.results.tune.advice import Check, TurnChecks
from nulltest.results.tune.feeds import Figure
from nulltest.results.tune.summary import Adapters, Checks, Frameworks, Today
from nulltest.run.engine import Engine
from nulltest.studies.tune.candidates import name_from, rtf_of
from nulltest.studies.tune.frameworks import framework_settings
from nulltest.studies.tune.today import framework_of, preset_of
from nulltest.studies.turns.lineup import PreparedEndpointer

_SELDOM_SET = ("leave_threshold", "smoothing", "max_turn_silence_ms")


@dataclass(frozen=True)
class Choice:
    recognizer_backend: Engine
    backend: Engine
    detector: Engine  # As the user named it.
    listener: Engine  # The detector that ran, which on 8 kHz audio may be another network of it.
    endpointer: PreparedEndpointer

    @property
    def engines(self) -> list[Engine]:
        """Those that hear all of a call."""
        return [self.recognizer_backend, self.backend, self.listener]

    def file(self, out: Path, folder_of: Callable[[EngineSpec], Path]) -> FrontEndFile:
        """For the folder `out`. `folder_of` says from where an engine was named."""

        def name(engine: Engine) -> str:
            return name_from(out, engine.spec, folder_of(engine.spec))

        settings, model = self.endpointer
        stated = settings.model_dump(
            warnings=False, exclude={"id", "label", "base", "turn_model", *_SELDOM_SET}
        )
        stated |= settings.model_dump(warnings=False, include=set(_SELDOM_SET), exclude_defaults=True)
        keys = {
            key: int(value) if key.endswith("_ms") and value % 1 == 0 else value
            for key, value in stated.items()
        }
        return FrontEndFile(
            recognizer_backend=name(self.recognizer_backend),
            detector_backend=name(self.backend),
            vad=name(self.listener),
            endpointer=keys | ({"turn_model": name(model)} if model else {}),
        )

    def frameworks(self) -> Frameworks:
        return framework_settings(
            self.recognizer_backend.id, self.backend.id, self.listener.id, self.endpointer.settings
        )

    def adapters(self) -> Adapters:
        settings, spec = self.endpointer.settings, self.detector.spec
        is_plain = self.recognizer_backend.is_raw and self.backend.is_raw and preset_of(settings)
        return Adapters(
            far_end=any(engine.takes_far_end for engine in self.engines),
            vad=self.detector.id if is_plain and spec.name in built_ins("detector") else None,
            preset=preset_of(settings),
            barge_in_ms=settings.barge_in_ms if settings.barge_in_ms > settings.start_ms else 0,
            has_turn_model=self.endpointer.model is not None,
        )

    def checks(self, max_rtf: float, turns: TurnChecks | None = None) -> Checks:
        return Checks(Check.of(Figure(rtf_of(self.engines), None), max_rtf), turns)

    def as_today(self, was_given: bool) -> Today:
        return Today(
            framework=framework_of(self.endpointer.settings),
            preset=preset_of(self.endpointer.settings),
            vad=self.detector.id,
            backend=self.backend.id,
            recognizer_backend=self.recognizer_backend.id,
            was_given=was_given,
        )
