"""What each set-up did on some calls. None of it says who made a sound."""

from collections.abc import Callable, Sequence

import numpy as np

from nulltest.results.diagnosis.records import CallRow, Setup, Stretches
from nulltest.results.paired import Rate, cluster_key, level
from nulltest.results.plain import Record

LONG_WAIT_S = 2.0


class Share(Record):
    part: float
    whole: float
    value: float | None
    interval: tuple[float, float] | None  # 95%, over callers.


class SetupFigures(Record, kw_only=True):
    backend: str
    vad: str
    endpointer: str
    interrupted: Share  # Of the agent's replies.
    softly_interrupted: Share  # Of them, by a sound whose level could be the background's.
    held_open: Share  # Of their seconds.
    open: Share  # Of all the calls' seconds.
    unheard: Share  # Of the sounds between replies that are plainly a voice.
    long_waits: Share  # Of the turns before a reply.
    wait_p50_ms: float | None


def figures_of(calls: Sequence[CallRow], place: int, setup: Setup) -> SetupFigures:
    """`calls` are those on which no engine failed."""

    def share(
        part: Callable[[CallRow], float], whole: Callable[[CallRow], float], counts: bool = True
    ) -> Share:
        found = level(calls, Rate(part, whole, 0, is_count=counts, is_share=True), cluster_key(calls))
        return Share(round(sum(map(part, calls)), 2), round(found.among, 2), found.value, found.interval)

    def waits(call: CallRow) -> list[float]:
        return [end - start for start, end in call.hearings[place].waits]

    every_wait = [wait for call in calls for wait in waits(call)]
    return SetupFigures(
        backend=setup.backend,
        vad=setup.vad,
        endpointer=setup.endpointer,
        interrupted=share(
            lambda call: len(call.hearings[place].interruptions), lambda call: len(call.replies or ())
        ),
        softly_interrupted=share(
            lambda call: call.hearings[place].soft_interruptions, lambda call: len(call.replies or ())
        ),
        held_open=share(
            lambda call: _seconds(call.hearings[place].held_open),
            lambda call: _seconds(call.replies or []),
            counts=False,
        ),
        open=share(
            lambda call: _seconds([turn[:2] for turn in call.hearings[place].turns]),
            lambda call: call.seconds,
            counts=False,
        ),
        unheard=share(lambda call: len(call.hearings[place].unheard), lambda call: len(call.sounds)),
        long_waits=share(
            lambda call: sum(wait > LONG_WAIT_S for wait in waits(call)), lambda call: len(waits(call))
        ),
        wait_p50_ms=round(1000 * float(np.median(every_wait))) if every_wait else None,
    )


def _seconds(stretches: Stretches) -> float:
    return sum(end - start for start, end in stretches)
