"""The tuner's budgets, and what to say of those that the front end misses."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from nulltest.report.formatting import listed, number, percent
from nulltest.results.tune.advice import Check, TurnChecks
from nulltest.results.tune.summary import Checks, Tuning


class Budget(NamedTuple):
    name: str
    check: Check
    amount: Callable[[float | None], str]  # Writes a figure in its unit.

    def against(self) -> str:
        if self.check.value is None:
            return f"{self.name} (which could not be measured)"
        return (
            f"{self.name} ({self.amount(self.check.value)}, where {self.amount(self.check.most)} is allowed)"
        )


def budgets_of(checks: Checks) -> list[Budget]:
    rtf = Budget("computing time", checks.rtf, lambda value: f"{percent(value, '.3g')}% of a core")
    return [rtf, *turn_budgets(checks.turns)] if checks.turns else [rtf]


def turn_budgets(checks: TurnChecks) -> Iterator[Budget]:
    yield Budget("the mean wait", checks.latency_ms, lambda value: f"{number(value, ',.0f')} ms")
    yield Budget("cutoffs", checks.cutoffs, lambda value: f"{percent(value)}%")
    if checks.unanswered:
        yield Budget("unanswered turns", checks.unanswered, lambda value: f"{percent(value)}%")


def shortfalls(tuning: Tuning) -> Iterator[str]:
    whose = "The new set-up" if tuning.frameworks else "What you have"
    if missed := [each.against() for each in budgets_of(tuning.budgets) if not each.check.met]:
        yield f"{whose} misses the budget for {listed(missed)}."
    for role, names in (("recognizer", tuning.over_rtf.recognizer), ("detector", tuning.over_rtf.detector)):
        if names:
            yield f"Not tried for the {role}, as too slow for --max-rtf: {listed(names)}."
