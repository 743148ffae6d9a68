"""The evidence for what the recognizer hears, and for the detector with its feed and its endpointer."""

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
    trial: WerChange | None  # Of the challenger against today's feed.
    loop_change: LoopChange | None = None  # In that trial, if either looped.
    speakers: tuple[int, int]  # How many chose, and how many were held out.
    choosing: list[WordArm]
    held_out: list[WordArm]  # Today's feed, then any challenger.


class TunedSettings(Record, kw_only=True):
    """Those of an endpointer's settings that the tuner varies."""

    threshold: float
    start_ms: float
    silence_ms: float  # That ends a turn.
    min_volume: float


class PickedArm(Record, kw_only=True):
    """A set-up on the choosing speakers."""

    backend: str
    vad: str
    is_tuned: bool  # Whether its endpointer is the best of those tried, rather than today's.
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
    """A set-up on the held-out speakers. Rates are for each turn."""

    backend: str
    vad: str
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
    preset: str | None  # None for the user's own endpointer.


class FaultsChange(Change, kw_only=True):
    delta: float | None = msgspec.field(name="faultsDelta")
    interval: tuple[float, float] | None = msgspec.field(name="faultsDeltaInterval")


class Changes(Record, kw_only=True):
    """Of the challenger against today's set-up, on the held-out speakers."""

    interrupted: Change
    missed: Change
    never_ends: Change
    cutoffs: Change
    wait_ms: Change
    onset_ms: Change


class DetectorFeed(Record, kw_only=True):
    advice: Advice
    backend: str  # Today's, unless a change is advised.
    best_tuned: str  # The backend of the set-up that was compared with today's.
    against_preset: FaultsChange | None  # In faults, each counted once.
    challenger: str | None
    trial: FaultsChange | None  # The verdict, in which a missed turn weighs more.
    # Earlier tunings have none. Their `trial` is of an enhancer against raw, each with its own tuned endpointer.
    changes: Changes | None = None
    drops_turn_model: bool = False  # Whether today's set-up has one, and the challenger has not.
    speakers: tuple[int, int]  # How many chose, and how many were held out.
    endpointers_tried: int = msgspec.field(name="gatesTried")
    choosing: list[PickedArm]  # A set-up that failed has none.
    held_out: list[TurnArm]  # The challenger, or today's set-up if all others failed.
    untuned: PresetArm  # Today's set-up.

    @property
    def best_arm(self) -> TurnArm:
        return next(arm for arm in self.held_out if arm.backend == self.best_tuned)

    @property
    def written_arm(self) -> TurnArm:
        """The one in the front end's file."""
        return self.best_arm if self.advice == "tuned" else self.untuned
