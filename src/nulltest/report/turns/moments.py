"""Which moments of the calls each turn figure counts."""

from nulltest.report.document import Moments
from nulltest.results.timelines.records import MomentKind
from nulltest.results.turns.figures import TurnFigure
from nulltest.results.turns.setups import TurnCell

_KINDS = {
    TurnFigure.LATENCY_MEAN: (MomentKind.WAIT,),
    TurnFigure.LATENCY_P50: (MomentKind.WAIT,),
    TurnFigure.LATENCY_P90: (MomentKind.WAIT,),
    TurnFigure.CUTOFFS_PER_TURN: (MomentKind.CUTOFF,),
    TurnFigure.CUTOFFS_PER_PAUSE: (MomentKind.CUT_PAUSE,),
    TurnFigure.NEVER_ENDS: (MomentKind.NEVER_ENDS,),
    TurnFigure.FALSE_BARGE_INS: (MomentKind.FALSE_BARGE_IN,),
    TurnFigure.REPLIES_INTERRUPTED: (MomentKind.INTERRUPTED_REPLY,),
    TurnFigure.FALSE_STARTS: (MomentKind.FALSE_START,),
    TurnFigure.HELD_OPEN: (MomentKind.HELD_OPEN,),
    TurnFigure.MISSED: (MomentKind.MISSED_SHORT, MomentKind.MISSED_MEDIUM, MomentKind.MISSED_LONG),
    TurnFigure.MISSED_SHORT: (MomentKind.MISSED_SHORT,),
    TurnFigure.MISSED_MEDIUM: (MomentKind.MISSED_MEDIUM,),
    TurnFigure.MISSED_LONG: (MomentKind.MISSED_LONG,),
    TurnFigure.ONSET_DELAY: (MomentKind.ONSET,),
    TurnFigure.CLIPPED_SPEECH: (MomentKind.CLIPPED,),
}


def moments_behind(figure: TurnFigure, cell: TurnCell) -> Moments:
    return Moments(_KINDS[figure], cell.backend, cell.vad, cell.endpointer, cell.condition)
