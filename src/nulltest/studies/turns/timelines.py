"""An arm of the turn benchmark, as its page draws it."""

from nulltest.results.timelines.records import MomentKind
from nulltest.run.endpointing import Endpointing, clock_of
from nulltest.scoring.turn_moments import turn_moments
from nulltest.scoring.turns import Openings, Timeline
from nulltest.studies.timelines.calls import FollowedSetup
from nulltest.studies.turns.rows import Endpointed


def followed_setup(truth: Timeline, arm: Endpointed) -> FollowedSetup | None:
    """None if it failed."""
    if not (isinstance(arm.openings, Openings) and isinstance(arm.endpointing, Endpointing)):
        return None
    stream, settings = arm.endpointing.stream, arm.endpointer.settings
    clock = clock_of(stream.backend, stream.item.facts.sample_rate)
    found = turn_moments(truth, arm.openings, clock, arm.endpointer.prefix)
    short, medium, long = found.missed_by_length
    return FollowedSetup(
        backend=stream.backend.id,
        vad=arm.detector.id,
        endpointer=settings.id,
        threshold=settings.threshold,
        block=arm.endpointing.detector.block,
        scores=arm.endpointing.scores_under(settings),
        openings=arm.openings,
        moments={
            MomentKind.INTERRUPTED_REPLY: found.interrupted_replies,
            MomentKind.CUTOFF: found.cutoffs,
            MomentKind.NEVER_ENDS: found.unended,
            MomentKind.MISSED_LONG: long,
            MomentKind.MISSED_MEDIUM: medium,
            MomentKind.MISSED_SHORT: short,
            MomentKind.FALSE_START: found.false_starts,
            MomentKind.FALSE_BARGE_IN: found.false_barge_ins,
            MomentKind.CUT_PAUSE: found.cut_pauses,
            MomentKind.HELD_OPEN: found.held_open,
            MomentKind.CLIPPED: found.clipped,
            MomentKind.WAIT: found.waits,
            MomentKind.ONSET: found.onsets,
        },
    )
