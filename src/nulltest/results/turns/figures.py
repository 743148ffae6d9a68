"""The turn figures: how each is counted, and how an arm is judged by one against its baseline."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum

from nulltest.results.paired import ClusterBy, Delay, Level, Metric, Paired, Rate, level
from nulltest.results.plain import Inline, Record
from nulltest.results.turns.rows import TurnRow
from nulltest.scoring.turns import TurnScores
from nulltest.scoring.verdicts import Cause, Comparison, Verdict

DELAY_MARGIN_MS = 20
SHARE_MARGIN = 0.02
_PER_MINUTE_MARGIN = 0.5
DIGITS = 5


class TurnFigure(StrEnum):
    """The values are the names that users see in turns.json and give to `nulltest compare`."""

    LATENCY_MEAN = "latencyMeanMs"
    LATENCY_P50 = "latencyP50Ms"
    LATENCY_P90 = "latencyP90Ms"
    CUTOFFS_PER_TURN = "cutoffsPerTurn"
    CUTOFFS_PER_PAUSE = "cutoffsPerPause"
    NEVER_ENDS = "neverEnds"
    FALSE_BARGE_INS = "falseBargeInsPerMinute"
    REPLIES_INTERRUPTED = "repliesInterrupted"
    FALSE_STARTS = "falseStartsPerMinute"
    HELD_OPEN = "heldOpen"
    MISSED = "missed"
    MISSED_SHORT = "missedShort"
    MISSED_MEDIUM = "missedMedium"
    MISSED_LONG = "missedLong"
    ONSET_DELAY = "onsetDelayMs"
    CLIPPED_SPEECH = "clippedSpeech"


MISSED_BY_LENGTH = (TurnFigure.MISSED_SHORT, TurnFigure.MISSED_MEDIUM, TurnFigure.MISSED_LONG)
_Count = Callable[[TurnScores], float]


def _latency(quantile: float | None = None) -> Delay[TurnRow]:
    return Delay(lambda row: row.counts.latencies_ms, DELAY_MARGIN_MS, quantile)


def _share(part: _Count, whole: _Count, margin: float = SHARE_MARGIN, is_count: bool = True) -> Rate[TurnRow]:
    return Rate(lambda row: part(row.counts), lambda row: whole(row.counts), margin, is_count, is_share=True)


def _per_minute(count: _Count, seconds: _Count) -> Rate[TurnRow]:
    return Rate(lambda row: count(row.counts), lambda row: seconds(row.counts) / 60, _PER_MINUTE_MARGIN)


# A delay is in milliseconds. A rate is a share, or else a count for each minute.
METRICS: dict[TurnFigure, Metric[TurnRow]] = {
    TurnFigure.LATENCY_MEAN: _latency(),
    TurnFigure.LATENCY_P50: _latency(0.5),
    TurnFigure.LATENCY_P90: _latency(0.9),
    TurnFigure.CUTOFFS_PER_TURN: _share(lambda of: of.cut_turns, lambda of: of.turns),
    TurnFigure.CUTOFFS_PER_PAUSE: _share(lambda of: of.cut_pauses, lambda of: of.pauses),
    TurnFigure.NEVER_ENDS: _share(lambda of: of.unended_turns, lambda of: of.endable_turns),
    TurnFigure.FALSE_BARGE_INS: _per_minute(lambda of: of.false_barge_ins, lambda of: of.agent_seconds),
    TurnFigure.REPLIES_INTERRUPTED: _share(lambda of: of.interrupted_replies, lambda of: of.replies),
    TurnFigure.FALSE_STARTS: _per_minute(lambda of: of.false_starts, lambda of: of.idle_seconds),
    TurnFigure.HELD_OPEN: _share(lambda of: of.held_open_seconds, lambda of: of.idle_seconds, is_count=False),
    TurnFigure.MISSED: _share(lambda of: of.missed_turns, lambda of: of.turns),
    TurnFigure.MISSED_SHORT: _share(lambda of: of.missed_short, lambda of: of.turns_short),
    TurnFigure.MISSED_MEDIUM: _share(lambda of: of.missed_medium, lambda of: of.turns_medium),
    TurnFigure.MISSED_LONG: _share(lambda of: of.missed_long, lambda of: of.turns_long),
    TurnFigure.ONSET_DELAY: Delay(lambda row: row.counts.onset_delays_ms, DELAY_MARGIN_MS),
    TurnFigure.CLIPPED_SPEECH: _share(
        lambda of: of.clipped_seconds, lambda of: of.speech_seconds, margin=0.01, is_count=False
    ),
}


def _faults(of: TurnScores) -> int:
    return of.interrupted_replies + of.unended_turns + of.missed_turns + of.cut_turns


# The one figure on which a set-up is chosen. Were any of the four enough, luck would have four tries.
_FAULTS_PER_TURN: Rate[TurnRow] = Rate(
    lambda row: _faults(row.counts), lambda row: row.counts.turns, SHARE_MARGIN, counts_without_whole=True
)
Guards = Mapping[TurnFigure, Callable[[TurnRow], bool]]


def is_held_open(row: TurnRow) -> bool:
    return row.counts.held_open_seconds > row.counts.idle_seconds / 2


def _open_over_the_agent(row: TurnRow) -> bool:
    return row.counts.held_over_agent_seconds > row.counts.agent_seconds / 2


# An endpointer that is open for most of the time cannot start or cut off often, which is no merit.
FLATTERED_IF: Guards = {
    TurnFigure.FALSE_BARGE_INS: _open_over_the_agent,
    TurnFigure.FALSE_STARTS: is_held_open,
    TurnFigure.CUTOFFS_PER_TURN: is_held_open,
    TurnFigure.CUTOFFS_PER_PAUSE: is_held_open,
}


def judge(
    paired: Paired[TurnRow], name: TurnFigure, family: float, guards: Guards = FLATTERED_IF
) -> Comparison:
    """A verdict must hold without the streams in which it favours an endpointer that was mostly open."""
    comparison = paired.compare(METRICS[name], family)
    is_flattered = guards.get(name)
    if is_flattered is None or comparison.verdict == "cannot tell":
        return comparison
    favours_arm = comparison.verdict in ("better", "tie")
    favours_baseline = comparison.verdict in ("worse", "tie")

    def is_fair(row: TurnRow, baseline: TurnRow) -> bool:
        return not ((favours_arm and is_flattered(row)) or (favours_baseline and is_flattered(baseline)))

    if paired.only(is_fair).compare(METRICS[name], family).verdict == comparison.verdict:
        return comparison
    return replace(comparison, verdict="cannot tell", cause="gate held open")


class FigureChange(Record, kw_only=True):
    delta: float
    delta_interval: tuple[float, float] | None
    verdict: Verdict
    cause: Cause | None
    pairs: int | None = None  # Of a delay: the turns that have one in both arms.


class Measured(Record, kw_only=True):
    """One figure of one arm, rounded as a summary keeps it."""

    value: float | None
    interval: tuple[float, float] | None
    of: float  # So many turns, pauses, replies, seconds or minutes.
    change: Inline[FigureChange | None] = None  # None if there is nothing to compare.

    @property
    def verdict(self) -> Verdict | None:
        return self.change.verdict if self.change else None


def measure(
    scored: Sequence[TurnRow], name: TurnFigure, cluster_by: ClusterBy, change: FigureChange | None = None
) -> Measured:
    return _measured(level(scored, METRICS[name], cluster_by), change)


def measure_faults(scored: Sequence[TurnRow], paired: Paired[TurnRow], family: float) -> Measured:
    found = level(scored, _FAULTS_PER_TURN, paired.cluster_by)
    return _measured(found, _change(paired.compare(_FAULTS_PER_TURN, family)))


def change_in(
    paired: Paired[TurnRow], name: TurnFigure, family: float, guards: Guards = FLATTERED_IF
) -> FigureChange | None:
    """What `judge` finds, rounded. None if no pair has the figure."""
    metric = METRICS[name]
    pairs = len(paired.delays(metric)) if isinstance(metric, Delay) else None
    return _change(judge(paired, name, family, guards), pairs)


def _measured(found: Level, change: FigureChange | None) -> Measured:
    return Measured(
        value=None if found.value is None else round(found.value, DIGITS),
        interval=_rounded(found.interval),
        of=round(found.among, 3),
        change=change,
    )


def _change(comparison: Comparison, pairs: int | None = None) -> FigureChange | None:
    if comparison.delta is None:
        return None
    return FigureChange(
        delta=round(comparison.delta, DIGITS),
        delta_interval=_rounded(comparison.interval),
        verdict=comparison.verdict,
        cause=comparison.cause,
        pairs=pairs,
    )


def _rounded(ends: tuple[float, float] | None) -> tuple[float, float] | None:
    return None if ends is None else (round(ends[0], DIGITS), round(ends[1], DIGITS))
