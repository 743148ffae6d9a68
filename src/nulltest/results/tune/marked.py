"""The choice among a diagnosis's set-ups, from a listener's marks.

No callers are held out. The set-ups were fixed before any moment was marked, and nothing is fitted to the marks,
so every caller is new to them. Where there are several rivals, their intervals hold jointly.
"""

from collections.abc import Collection

from msgspec.structs import replace

from nulltest.results.diagnosis.figures import SetupFigures
from nulltest.results.diagnosis.findings import Fault, largest_fault
from nulltest.results.diagnosis.settling import Settled
from nulltest.results.diagnosis.summary import DiagnosisSummary, Totals
from nulltest.results.plain import Record
from nulltest.results.tune.feeds import Advice

_RANK = {"better": 0, "cannot tell": 1, "tie": 2, "worse": 3, None: 4}


class MarkedChoice(Record, kw_only=True):
    advice: Advice
    rival: int  # The place in `results` of the one that did best against today's.
    totals: Totals
    results: list[SetupFigures]  # Today's is the first.
    comparisons: list[Settled]
    fault: Fault | None  # The largest of the set-up that is advised, if it has a large one.

    @property
    def settled(self) -> Settled:
        return next(each for each in self.comparisons if each.rival == self.rival)

    @property
    def written(self) -> int:
        """The place of the one in the front end's file."""
        return self.rival if self.advice == "tuned" else 0

    @property
    def remaining(self) -> SetupFigures:
        """Its figures. A voice that only it ignores is no fault, unless the marks say that it misses callers."""
        own, today = self.results[self.written], self.results[0]
        if (self.settled.missed.delta or 0) <= 0 and own.unheard.part > today.unheard.part:
            return replace(own, unheard=today.unheard)
        return own


def choose_by_marks(diagnosis: DiagnosisSummary, allowed: Collection[int]) -> MarkedChoice:
    """`allowed` holds the places of the rivals that may be advised."""
    best = min(
        diagnosis.comparisons,
        key=lambda each: (each.rival not in allowed, _RANK[each.overall.verdict], each.overall.delta or 0),
    )
    advice = _advice(best, best.rival in allowed, diagnosis.fault is not None)
    choice = MarkedChoice(
        advice=advice,
        rival=best.rival,
        totals=diagnosis.totals,
        results=diagnosis.results,
        comparisons=diagnosis.comparisons,
        fault=diagnosis.fault,
    )
    return replace(choice, fault=largest_fault(choice.remaining, [])) if advice == "tuned" else choice


def _advice(best: Settled, is_allowed: bool, has_fault: bool) -> Advice:
    verdict = best.overall.verdict
    if is_allowed and verdict == "better":
        return "tuned"
    may_fix_it = is_allowed and verdict == "cannot tell"
    return "nothing" if has_fault and not may_fix_it else "preset"
