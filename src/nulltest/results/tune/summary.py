"""The content of tuning.json, which is both the tuner's record and its summary."""

from pathlib import Path
from typing import Any, Literal, TypeAlias

import msgspec

from nulltest.base.notes import Shareable
from nulltest.base.outputs import TUNING
from nulltest.results.migrations import upgraded_tuning
from nulltest.results.plain import Inline, Record
from nulltest.results.reading import read_record
from nulltest.results.records import BackendRecord, ConditionRecord, EngineRecord, Summary, TimedRecord
from nulltest.results.tune.advice import Check, TurnChecks
from nulltest.results.tune.feeds import Advice, DetectorFeed, RecognizerFeed
from nulltest.results.tune.marked import MarkedChoice
from nulltest.results.turns.record import EndpointerRecord

Arguments: TypeAlias = dict[str, Any]  # For one of a framework's own classes, under its own names.


class PipecatSettings(Record, kw_only=True):
    vad: Arguments = msgspec.field(name="VADParams")
    pipeline: Arguments | None = msgspec.field(name="PipelineParams")  # None in the first tunings.
    stop_strategy: Arguments = msgspec.field(name="SpeechTimeoutUserTurnStopStrategy")
    cannot_express: list[str]
    shareable: Shareable | None = None


class LiveKitSettings(Record, kw_only=True):
    vad: Arguments = msgspec.field(name="VAD")
    turn_handling: Arguments = msgspec.field(name="turn_handling")
    cannot_express: list[str]
    shareable: Shareable | None = None


class Frameworks(Record):
    pipecat: PipecatSettings
    livekit: LiveKitSettings


class Adapters(Record, kw_only=True):
    """What the code for our own adapters depends on."""

    far_end: bool  # Whether an engine takes the agent's audio.
    vad: str | None  # A built-in detector, if that is all that the front end has beyond a preset.
    preset: str | None  # That preset.
    barge_in_ms: float  # How long speech must last to interrupt, if longer than it takes to notice it.
    has_turn_model: bool


class Today(Record, kw_only=True):
    """What the user runs."""

    framework: Literal["livekit", "pipecat"]
    preset: str | None  # None for their own endpointer.
    vad: str
    backend: str
    recognizer_backend: str
    was_given: bool  # Rather than assumed.


class Checks(Record):
    """Of the front end that was written."""

    rtf: Check
    turns: Inline[TurnChecks | None] = None

    @property
    def met(self) -> bool:
        return self.rtf.met and (self.turns is None or self.turns.met)


class Untested(Record):
    """Why a feed could not be chosen."""

    recognizer: str | None = None
    detector: str | None = None


class OverRtf(Record):
    """For each feed that was chosen, the backends that were not shown to fit the RTF budget."""

    recognizer: list[str] | None = None
    detector: list[str] | None = None


class Split(Record):
    choosing: list[str]
    held_out: list[str]


class WeightedCondition(ConditionRecord, kw_only=True):
    weight: float  # The weights add up to 1.


class TuningOptions(msgspec.Struct, kw_only=True):
    """The keys of the stored configuration that the report depends on."""

    seed: int
    max_latency: float
    max_cutoffs: float
    private: bool = False


class Tuning(Summary, kw_only=True):
    versions: dict[str, str]
    front_end: dict[str, Any]  # Under the keys of its file.
    today: Today
    frameworks: Frameworks | None  # None unless there is a change to deploy.
    adapters: Adapters | None
    budgets: Checks
    recognizer: RecognizerFeed | None
    detector: DetectorFeed | None
    marked: MarkedChoice | None = None  # In place of `detector`, on calls with no labels.
    warnings: list[str] | None = None  # About the labels. They open the answer.
    shareable: Shareable | None = None
    untested: Untested
    over_rtf: OverRtf
    family: int  # How many feeds were chosen.
    speakers: Split
    split_by: Literal["speaker", "recording"]
    config: dict[str, Any]  # Under the keys of a config file.
    language: str
    normalizer: str
    unit: str
    conditions: list[WeightedCondition]  # type: ignore[assignment]
    backends: list[BackendRecord]
    detectors: list[TimedRecord]
    endpointers: list[EndpointerRecord] | None = None  # Those of `marked`.
    recognizers: list[EngineRecord]

    @property
    def options(self) -> TuningOptions:
        return msgspec.convert(self.config, TuningOptions)

    @property
    def advice(self) -> Advice:
        """On the detector and its endpointer."""
        judged = self.detector or self.marked
        return judged.advice if judged else "preset"

    @property
    def changes_words(self) -> bool:
        return self.recognizer is not None and self.recognizer.backend != self.today.recognizer_backend

    @property
    def has_failed(self) -> bool:
        """Whether the front end that was written misses a budget, or keeps a large fault."""
        return self.advice == "nothing" or not self.budgets.met


def read_tuning(folder: Path) -> Tuning:
    return read_record(folder / TUNING, Tuning, upgraded_tuning)
