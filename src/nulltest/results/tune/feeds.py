"""The evidence for what the recognizer hears, and for what the detector hears and the endpointer behind it."""

from typing import Literal, TypeAlias

import msgspec

from nulltest.results.paired import Change
from nulltest.results.plain import Record
from nulltest.results.word_errors import LoopChange, WerChange

Advice: TypeAlias = Literal["tuned", "preset", "nothing"]
Shortfall: TypeAlias = Literal["cutoffs", "latency", "turns"]


class Figure(Record):
    """Weighted over the conditions, with its own 95% interval."""

    value: float | None
    interval: tuple[float, float] | None


class WordTotals(Record):
    errors: int
    words: int


class WordArm(Record, kw_only=True):
    backend: str
    wer: Figure
    judged_wer: Figure | None = None  # With each loop cut short. The first tunings judged the plain figure.
    loops: int
    failed: bool
    conditions: dict[str, WordTotals]

    @property
    def words(self) -> int:
        return sum(totals.words for totals in self.conditions.values())


class RecognizerFeed(Record, kw_only=True):
    backend: str
    challenger: str | None
    trial: WerChange | None  # Of the challenger against raw.
    loop_change: LoopChange | None = None  # In that trial, if either looped.
    speakers: tuple[int, int]  # How many chose, and how many were held out.
    choosing: list[WordArm]
    held_out: list[WordArm]  # Raw, then any challenger.


class TunedSettings(Record, kw_only=True):
    """Those of an endpointer's settings that the tuner varies."""

    threshold: float
    start_ms: float
    silence_ms: float
    min_volume: float


class PickedArm(Record, kw_only=True):
    """A backend with the endpointer that did best behind it on the choosing speakers."""

    backend: str
    endpointer: TunedSettings = msgspec.field(name="gate")
    misses: Shortfall | None
    faults: float | None
    latency_ms: float | None
    cutoffs: float | None


class TurnTotals(Record, kw_only=True):
    turns: int
    cutoffs: int
    missed: int
    never_ends: int
    interrupted: int


class TurnArm(Record, kw_only=True):
    """A backend and an endpointer on the held-out speakers. Rates are for each turn."""

    backend: str
    endpointer: TunedSettings = msgspec.field(name="gate")
    failed: bool
    faults: Figure
    cutoffs: Figure
    missed: Figure
    never_ends: Figure
    interrupted: Figure
    unanswered: Figure
    latency_ms: Figure  # Of the turns that were answered.
    wait_ms: Figure  # What the latency budget is held to. An unanswered turn counts as a long wait.
    answered_turns: int | None  # None in the first tunings, whose waits leave the unanswered turns out.
    conditions: dict[str, TurnTotals]

    @property
    def turns(self) -> int:
        return sum(totals.turns for totals in self.conditions.values())

    @property
    def counts_unanswered(self) -> bool:
        return self.answered_turns is not None


class PresetArm(TurnArm, kw_only=True):
    preset: str


class FaultsChange(Change, kw_only=True):
    delta: float | None = msgspec.field(name="faultsDelta")
    interval: tuple[float, float] | None = msgspec.field(name="faultsDeltaInterval")


class DetectorFeed(Record, kw_only=True):
    advice: Advice
    backend: str  # Raw, unless the tuned endpointer is advised.
    best_tuned: str  # The challenger if it won, and otherwise raw.
    against_preset: FaultsChange | None
    challenger: str | None
    trial: FaultsChange | None  # Of the challenger against raw, each with its own endpointer.
    speakers: tuple[int, int]  # How many chose, and how many were held out.
    endpointers_tried: int = msgspec.field(name="gatesTried")
    choosing: list[PickedArm]  # A backend that failed has none.
    held_out: list[TurnArm]  # Raw, then any challenger.
    untuned: PresetArm

    @property
    def best_pick(self) -> PickedArm | None:
        return next((arm for arm in self.choosing if arm.backend == self.best_tuned), None)

    @property
    def best_arm(self) -> TurnArm:
        return next(arm for arm in self.held_out if arm.backend == self.best_tuned)

    @property
    def written_arm(self) -> TurnArm:
        """The one in the front end's file."""
        return self.best_arm if self.advice == "tuned" else self.untuned
