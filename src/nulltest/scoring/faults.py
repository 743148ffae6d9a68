"""What goes wrong with a caller's turns under each of many endpointers, as counts that add.

A fault is a turn that was cut off, missed or never ended, or a reply of the agent's that it would stop.
The counts are those of `turns.score_turns`, for an endpointer with no smoothing and no turn model.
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
MISS_WEIGHT = (
    3  # A missed turn weighs as much as so many other faults: losing the caller is the worst of them.
)


class PlainEndpointer(NamedTuple):
    threshold: float
    leave: float  # A score at or under this is silence, unless it reaches the threshold.
    min_volume: float
    start_frames: int
    silence_frames: int
    turn_silence_frames: int
    barge_in_frames: float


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

    @functools.cache  # Endpointers that differ only in their wait for the end of a turn hear the same speech.
    def speech(
        threshold: float, leave: float, min_volume: float, start: int, silence: int
    ) -> tuple[bytes, bytes]:
        high, high_lengths, low, low_lengths = runs(threshold, leave, min_volume)
        onset, quiet = switching_runs(high[high_lengths >= start], low[low_lengths >= silence])
        return onset.tobytes(), quiet.tobytes()

    @functools.cache
    def counts(
        onsets: bytes, quiets: bytes, start: int, silence: int, turn_silence: int, barge_in: float
    ) -> tuple[float, ...]:
        onset, quiet = np.frombuffer(onsets), np.frombuffer(quiets)
        ended = quiet + max(silence, turn_silence)
        # Speech that starts before a turn has ended carries it on.
        opens = onset + start > np.append(-math.inf, ended)[:-1]
        closes = np.append(opens, True)[1:]
        last_quiet, last_ended = (
            np.where(ended <= len(exact), each, math.inf)[closes] for each in (quiet, ended)
        )
        found = endings(truth, onset[opens] * block, last_quiet * block, last_ended * block, clock)

        needed = max(start, barge_in)
        interrupts = onset + needed <= quiet + silence
        turn = (np.cumsum(opens) - 1)[interrupts]
        is_first = np.diff(turn, prepend=-1) > 0
        since = (onset[interrupts][is_first] + needed) * block
        until = np.maximum(last_quiet[turn[is_first]] * block, since)
        reply_starts, reply_ends = stoppable(needed * block)
        stops = np.append(since, math.inf)[np.searchsorted(until, reply_starts, "right")] - 1 < reply_ends
        stops &= reply_starts < reply_ends

        waits = found.latency_ms[~np.isnan(found.latency_ms)]
        faults = (int(np.count_nonzero(each)) for each in (found.cut, found.missed, found.unended))
        return len(truth.turns), *faults, truth.replies_with(stops), len(waits), waits.sum()

    return np.array([counts(*speech(*each[:5]), *each[3:]) for each in endpointers], dtype=np.float64)
