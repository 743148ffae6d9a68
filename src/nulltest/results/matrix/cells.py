"""A cell of the matrix's summary: one backend's totals, and its comparison with the baseline."""

from typing import Literal, Self, TypeAlias

import msgspec
from msgspec import UNSET, UnsetType

from nulltest.results.matrix.measures import MeasureChange
from nulltest.results.matrix.records import FrameErrors
from nulltest.results.paired import Change
from nulltest.results.plain import Inline, Record
from nulltest.results.word_errors import FinalLatency, LoopChange, WordErrors
from nulltest.scoring.verdicts import Cause, Verdict

INVENTED_MARGIN = 1.0  # In words a minute.

CellStatus: TypeAlias = Literal["ok", "partial", "failed", "blocked"]


class WerDelta(Record):
    delta: float | None = msgspec.field(name="werDelta")
    interval: tuple[float, float] | None = msgspec.field(name="werDeltaInterval")


class InventedDelta(Record):
    delta: float | None = msgspec.field(name="inventedDelta")
    interval: tuple[float, float] | None = msgspec.field(name="inventedDeltaInterval")


class Difference(Record, kw_only=True):
    """In judged WER or, where nobody speaks, in invented words a minute."""

    of_words: Inline[WerDelta | None] = None
    of_invented: Inline[InventedDelta | None] = None
    verdict: Verdict | None  # None where there is nothing to compare with.
    cause: Cause | None
    clusters: int | None
    more_audio_seconds: int | None

    @classmethod
    def of(cls, change: Change, speechless: bool, **more: object) -> Self:
        return cls(
            of_words=None if speechless else WerDelta(change.delta, change.interval),
            of_invented=InventedDelta(change.delta, change.interval) if speechless else None,
            verdict=change.verdict,
            cause=change.cause,
            clusters=change.clusters,
            more_audio_seconds=change.more_audio_seconds,
            **more,
        )

    @property
    def wer(self) -> WerDelta:
        return self.of_words or WerDelta(None, None)

    @property
    def invented(self) -> InventedDelta:
        return self.of_invented or InventedDelta(None, None)

    def as_change(self) -> Change:
        """Of the figure that was judged."""
        figure = self.of_invented or self.wer
        return Change(
            delta=figure.delta,
            interval=figure.interval,
            verdict=self.verdict,
            cause=self.cause,
            clusters=self.clusters,
            more_audio_seconds=self.more_audio_seconds,
        )


class Judgement(Difference, kw_only=True):
    rests_on_loops: bool | None  # The verdict would differ without the clips on which the recognizer looped.
    without_loops: Difference | None = None
    loop_change: LoopChange | None = None  # If either arm looped.


class Invented(Record):
    per_minute: float | None = msgspec.field(name="inventedPerMinute")


class OwnRaw(Record):
    """In a merged table, the raw audio that a cell ran beside, where that is not the table's."""

    wer: float | None = msgspec.field(name="ownRawWer")
    invented: float | UnsetType | None = msgspec.field(name="ownRawInventedPerMinute", default=UNSET)


class Figures(WordErrors, kw_only=True):
    clips: int  # Those that were scored.
    failed_clips: int
    loops: int
    judged_wer: float | None  # With each loop cut short. Changes and verdicts are of this.
    change: Inline[Judgement]  # From the baseline.
    against_raw: Judgement | None = None  # If raw is not the baseline.
    invented: Inline[Invented | None] = None  # Where nobody speaks.
    own_raw: Inline[OwnRaw | None] = None
    final_latency_ms: FinalLatency | None = None
    frames: Inline[FrameErrors]  # Of the first detector.
    detectors: dict[str, FrameErrors] | None = None  # If there are several.
    measures: Inline[dict[str, float | None] | None] = None  # The mean of each signal measure, by its key.
    measure_changes: dict[str, MeasureChange] | None = None  # Only a pool has these two.
    filters_speech: bool | None = None
    look: int | None = None  # The last that a sequential run gave it.

    @property
    def verdict(self) -> Verdict | None:
        return self.change.verdict

    def measure(self, key: str) -> float | None:
        return self.measures.get(key) if self.measures else None


class Totals(Figures, kw_only=True):
    status: CellStatus
    reason: str | None

    @property
    def ran(self) -> bool:
        return self.status in ("ok", "partial")


class Cell(Totals, kw_only=True):
    """Of one condition, of one group of clips or, with neither, of the pool of all conditions."""

    backend: str
    stt: str
    condition: str | None = None
    column: str | None = None
    value: str | None = None
