"""What goes wrong with a caller's turns under each of many endpointers, as counts that add.

A fault is a turn that was cut off, missed or never ended, or a reply of the agent's that it would stop.
The counts are those of `turns.score_turns`, for an endpointer that interrupts as soon as it opens.
"""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nulltest.scoring.frames import Scores
from nulltest.scoring.sweep import runs_of, switching_runs
from nulltest.scoring.turns import Clock, Timeline, TurnScores, endings
from nulltest.scoring.verdicts import Values

COLUMNS = TURNS, CUT, MISSED, UNENDED, INTERRUPTED, TIMED, LATENCY_MS = range(7)
FAULTS = [CUT, MISSED, UNENDED, INTERRUPTED]


class PlainEndpointer(NamedTuple):
    threshold: float
    leave: float  # A score at or under this is silence, unless it reaches the threshold.
    min_volume: float
    start_frames: int
    silence_frames: int


def counts_of(scores: TurnScores) -> Values:
    """The scores as COLUMNS."""
    waits = [wait for wait in scores.latencies_ms if wait is not None]
    faults = [scores.cut_turns, scores.missed_turns, scores.unended_turns, scores.interrupted_replies]
    return np.array([scores.turns, *faults, len(waits), sum(waits)], dtype=np.float64)


def count_faults(
    truth: Timeline,
    scores: Scores,
    volumes: Scores,
    block: float,
    clock: Clock,
    endpointers: Sequence[PlainEndpointer],
) -> Values:
    """A row of COLUMNS for each endpointer."""
    exact, levels = scores.astype(np.float64), volumes.astype(np.float64)
    stoppable = functools.cache(truth.stoppable)

    @functools.cache
    def runs(threshold: float, leave: float, min_volume: float) -> tuple[Values, Values, Values, Values]:
        high = (exact >= threshold) & (levels >= min_volume)
        return *runs_of(high), *runs_of(~high & ((exact <= leave) | (levels < min_volume)))

    @functools.cache  # Many endpointers see the same runs.
    def counts(high: bytes, low: bytes, start: int, silence: int) -> tuple[float, ...]:
        onset, quiet = switching_runs(np.frombuffer(high), np.frombuffer(low))
        found = endings(truth, onset * block, quiet * block, (quiet + silence) * block, clock)
        started = np.append((onset + start) * block, math.inf)
        reply_starts, reply_ends = stoppable(start * block)
        stops = started[np.searchsorted(quiet * block, reply_starts, "right")] - 1 < reply_ends
        stops &= reply_starts < reply_ends
        waits = found.latency_ms[~np.isnan(found.latency_ms)]
        faults = (int(np.count_nonzero(each)) for each in (found.cut, found.missed, found.unended))
        return len(truth.turns), *faults, truth.replies_with(stops), len(waits), waits.sum()

    rows = []
    for threshold, leave, min_volume, start, silence in endpointers:
        high, high_lengths, low, low_lengths = runs(threshold, leave, min_volume)
        long_enough = high[high_lengths >= start].tobytes(), low[low_lengths >= silence].tobytes()
        rows.append(counts(*long_enough, start, silence))
    return np.array(rows, dtype=np.float64)
