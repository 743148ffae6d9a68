"""Whether to change to the challenger, to keep today's set-up, or neither. Held-out figures decide."""

from typing import Self

from nulltest.results.plain import Record
from nulltest.results.tune.feeds import Advice, Figure, TurnArm
from nulltest.scoring.choosing import MOST_INTERRUPTED, MOST_UNANSWERED, Budgets, wins
from nulltest.scoring.verdicts import Comparison


class Check(Figure):
    """A figure against its budget."""

    most: float
    met: bool

    @classmethod
    def of(cls, figure: Figure, most: float) -> Self:
        return cls(figure.value, figure.interval, most, figure.value is not None and figure.value <= most)


class TurnChecks(Record):
    latency_ms: Check
    cutoffs: Check
    unanswered: Check | None  # The first tunings had no such budget.

    @classmethod
    def of(cls, arm: TurnArm, budgets: Budgets) -> Self:
        return cls(
            Check.of(arm.wait_ms, budgets.latency_ms),
            Check.of(arm.cutoffs, budgets.cutoffs),
            Check.of(arm.unanswered, MOST_UNANSWERED),
        )

    @property
    def met(self) -> bool:
        return all(check.met for check in (self.latency_ms, self.cutoffs, self.unanswered) if check)


def works(arm: TurnArm, budgets: Budgets) -> bool:
    is_interrupted = (arm.interrupted.value or 0) > MOST_INTERRUPTED
    return not arm.failed and TurnChecks.of(arm, budgets).met and not is_interrupted


def advise(
    challenger: TurnArm, today: TurnArm, harm: Comparison, wait: Comparison, budgets: Budgets
) -> Advice:
    """A change needs a verdict: less harm or, where today's is too slow, a shorter wait with no more harm."""
    own, todays = TurnChecks.of(challenger, budgets), TurnChecks.of(today, budgets)
    fixes = works(challenger, budgets)
    if works(today, budgets):
        return "tuned" if fixes and wins(harm) else "preset"
    if wins(harm) and own.unanswered and own.unanswered.met:
        return "tuned"
    is_no_worse = harm.delta is not None and harm.delta <= 1e-9
    if not (fixes and is_no_worse):
        return "nothing"
    return "tuned" if wins(wait) and not todays.latency_ms.met else "preset"
