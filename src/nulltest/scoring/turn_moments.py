"""The stretches of a call behind each of its turn scores: as many as a count says, or as long as a time says.

Conventions: as in `turns`. A stretch that is still open when the audio ends has an infinite end.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from nulltest.scoring import turns
from nulltest.scoring.frames import LABEL_RATE, Flags, intersection, union
from nulltest.scoring.turns import Clock, Openings, Timeline
from nulltest.scoring.verdicts import Values

Stretches: TypeAlias = list[tuple[float, float]]


class TurnMoments(NamedTuple):
    cutoffs: Stretches  # Of each turn that was cut, the first silence that ended it.
    cut_pauses: Stretches
    unended: Stretches
    missed_by_length: list[Stretches]
    false_starts: Stretches
    false_barge_ins: Stretches
    interrupted_replies: Stretches  # The sound that would stop each, from where it begins to count.
    held_open: Stretches
    clipped: Stretches
    waits: Stretches
    onsets: Stretches


def turn_moments(truth: Timeline, openings: Openings, clock: Clock, prefix: float) -> TurnMoments:
    found = turns.endings(truth, openings.onset, openings.quiet, openings.ended, clock)
    false_starts, false_barge_ins, held = turns.without_caller(truth, openings)
    cutting = found.first[found.cut]
    passed = union(openings.segments(prefix, truth.length))
    stopping = [_stopping(openings, place) for place in turns.interruptions(truth, openings)]
    return TurnMoments(
        cutoffs=list(zip(openings.quiet[cutting].tolist(), openings.ended[cutting].tolist(), strict=True)),
        cut_pauses=list(turns.cut_pauses(truth, openings, found)),
        unended=_where(found.unended, truth.ends, truth.deadlines),
        missed_by_length=[_where(found.missed & own, truth.starts, truth.ends) for own in truth.by_length],
        false_starts=_until_caller(truth, _where(false_starts, openings.onset, openings.quiet)),
        false_barge_ins=_until_caller(truth, _where(false_barge_ins, openings.interrupting, openings.quiet)),
        interrupted_replies=_until_caller(truth, stopping),
        held_open=list(intersection(held, truth.idle)),
        clipped=list(intersection(truth.speech, turns.outside(passed, truth.length))),
        waits=_delays(truth.ends, found.latency_ms),
        onsets=_delays(truth.starts, turns.onset_delays_ms(truth, openings, found, clock)),
    )


def _where(flags: Flags, starts: Values, ends: Values) -> Stretches:
    return list(zip(starts[flags].tolist(), ends[flags].tolist(), strict=True))


def _until_caller(truth: Timeline, stretches: Stretches) -> Stretches:
    """An opening may run on into the caller's next turn, and that part of it is no fault."""
    nexts = np.append(truth.starts, np.inf)
    return [
        (start, min(end, float(nexts[np.searchsorted(nexts, start, "right")]))) for start, end in stretches
    ]


def _delays(starts: Values, delays_ms: Values) -> Stretches:
    """A decision can come before the labels' own edge, and then has no length."""
    return _where(~np.isnan(delays_ms), starts, starts + np.maximum(delays_ms, 0) * LABEL_RATE / 1000)


def _stopping(openings: Openings, place: int) -> tuple[float, float]:
    """The opening may be far older than the reply, so no more of it is taken than it needs to interrupt."""
    opening = np.searchsorted(openings.onset, place, "right") - 1
    needed = openings.interrupted[opening] - openings.interrupting[opening]
    return float(place + 1 - needed), float(max(openings.quiet[opening], place + 1))
