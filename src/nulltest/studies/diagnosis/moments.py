"""A diagnosis's calls and disputed moments, as the page is to draw and play them."""

from collections.abc import Sequence

from nulltest.results.diagnosis.records import CallRow, Stretches, fair_order
from nulltest.results.timelines.records import MomentKind
from nulltest.run.session import Session
from nulltest.scoring.causes import Cause
from nulltest.scoring.frames import LABEL_RATE, Spans, intersection, spans_from_seconds
from nulltest.studies.diagnosis.work import Diagnosed
from nulltest.studies.timelines.calls import Asked, FollowedCall, FollowedSetup
from nulltest.studies.timelines.making import timeline_files

_MOST_ASKED = 200
_BEHIND_REPLIES: dict[Cause, MomentKind] = {
    "voices": MomentKind.BACKGROUND_VOICE,
    "echo": MomentKind.ECHO,
    "noise": MomentKind.NOISE,
}


def page_files(session: Session, calls: Sequence[Diagnosed], seed: int) -> dict[str, bytes]:
    by_audio = {call.row.audio: call for call in calls}
    asked = []
    for moment in fair_order([call.row for call in calls], seed)[:_MOST_ASKED]:
        call = by_audio[moment.call.audio]
        times = moment.start * LABEL_RATE, moment.end * LABEL_RATE
        asked.append(Asked(moment.id, call.item, *times, _surely_the_caller(call)))
    return timeline_files(session, list(map(_followed, calls)), asked)


def _followed(call: Diagnosed) -> FollowedCall:
    setups = [
        FollowedSetup(
            backend=each.arm.backend.id,
            vad=each.arm.detector.id,
            endpointer=each.arm.endpointer.settings.id,
            threshold=each.arm.endpointer.settings.threshold,
            block=each.block,
            scores=each.scores,
            openings=each.heard.openings,
            moments={
                kind: [(start * LABEL_RATE, end * LABEL_RATE) for start, end in stretches]
                for kind, stretches in _moments(call.row, place).items()
            },
        )
        for place, each in enumerate(call.listened)
    ]
    replies = call.row.replies
    return FollowedCall(call.item, None if replies is None else spans_from_seconds(replies), None, setups)


def _moments(row: CallRow, place: int) -> dict[MomentKind, Stretches]:
    hearing = row.hearings[place]
    own = {(each.start, each.end) for each in row.disputes if (each.rival if each.by_rival else 0) == place}
    moments = {
        MomentKind.INTERRUPTION: hearing.interruptions,
        MomentKind.OPEN_OVER_AGENT: hearing.held_open,
        MomentKind.WAIT: hearing.waits,
        MomentKind.UNHEARD: hearing.unheard,
        MomentKind.DISPUTED: sorted(own),
    }
    for cause in row.causes if place == 0 else ():
        if cause == "quiet":
            moments[MomentKind.QUIET_CALLER] = row.sounds
        else:
            moments[_BEHIND_REPLIES[cause]] = row.replies or []
    return moments


def _surely_the_caller(call: Diagnosed) -> Spans:
    """The voice that stands out between replies, where every set-up hears it. The longest first."""
    agreed = spans_from_seconds(call.row.sounds)
    for each in call.listened:
        agreed = intersection(agreed, each.heard.speech)
    return tuple(sorted(agreed, key=lambda span: span[0] - span[1]))
