"""The tuner's choices, as pure functions of counts.

Conventions: counts have a row for each speaker and a column for each condition, and are NaN where a clip failed.
One half of the speakers names a single challenger. The other half only judges it against what the user runs
today, so its verdict owes nothing to how many candidates there were.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from nulltest.scoring.faults import CUT, FAULTS, LATENCY_MS, MISS_WEIGHT, MISSED, TIMED, TURNS, UNENDED
from nulltest.scoring.frames import LABEL_RATE
from nulltest.scoring.turns import PATIENCE
from nulltest.scoring.verdicts import Comparison, Values, ratio_interval

# Of its budget. An endpointer at the very edge would miss it on other speakers half of the time.
SPARE_LATENCY = 0.05
MOST_UNANSWERED = 0.2  # Of the turns. With more, an endpointer does not work, whatever wait is allowed.
MOST_INTERRUPTED = 0.2  # Replies that it stops by mistake, for each turn.
# A new detector, enhancer or endpointer is one more thing to change, so it must save this much harm for each turn.
_PRICE_OF_A_PART = 0.05
UNANSWERED_MS = 1000 * PATIENCE / LABEL_RATE

Feed = TypeVar("Feed")


class Counts(NamedTuple):
    errors: Values
    among: Values  # The words or the turns.


class Budgets(NamedTuple):
    latency_ms: float
    cutoffs: float


class Pick(NamedTuple):
    """The best endpointer behind one detector and its feed."""

    endpointer: int  # Its place among those tried.
    # 0 keeps both budgets, 1 only that for latency, 2 not even that, and 3 leaves too many turns unanswered.
    shortfall: int
    faults: float  # For each turn.
    latency_ms: float
    cutoffs: float
    harm: float
    turns: float


def relative(weights: Values) -> Values:
    """No error counts as more than one, or counting noise would seem too small."""
    return np.asarray(weights / weights.max())


def weighed(counts: Values, weights: Values) -> Values:
    """Sums over the conditions."""
    return np.asarray(np.nan_to_num(counts) @ relative(weights))


def level(
    counts: Counts, weights: Values, counted: bool = True
) -> tuple[float | None, tuple[float, float] | None]:
    errors, among = (weighed(each, weights) for each in counts)
    if np.count_nonzero(among) < 2:
        return (float(errors.sum() / among.sum()) if among.any() else None), None
    kept = (among > 0) | (errors != 0)
    return ratio_interval(errors[kept], among[kept], 0 if counted else None, None, counted)


def fewest_errors(raw: Counts, candidates: Mapping[Feed, Counts], weights: Values) -> Feed | None:
    """The first of those with the fewest, if that is fewer than raw's. One that fails where raw does not is out."""
    scored = ~np.isnan(raw.errors)
    extra = {
        name: float(weighed(own.errors - raw.errors, weights).sum())
        for name, own in candidates.items()
        if not np.isnan(own.errors[scored]).any()
    }
    return min((name for name in extra if extra[name] < -1e-9), key=extra.__getitem__, default=None)


def all_faults(table: Values) -> Counts:
    """The table's first axis is the fault COLUMNS."""
    return Counts(table[FAULTS].sum(axis=0), table[TURNS])


def harm(table: Values) -> Counts:
    """All faults, with a missed turn at its greater weight."""
    return Counts(table[FAULTS].sum(axis=0) + (MISS_WEIGHT - 1) * table[MISSED], table[TURNS])


def unanswered(table: Values) -> Counts:
    """The turns that were missed or never ended."""
    return Counts(table[MISSED] + table[UNENDED], table[TURNS])


def waits(table: Values) -> Counts:
    """Milliseconds, and turns. An unanswered turn counts as a long wait, or failing would look quick."""
    failures = unanswered(table).errors
    return Counts(table[LATENCY_MS] + failures * UNANSWERED_MS, table[TIMED] + failures)


def best_endpointer(totals: Values, weights: Values, budgets: Budgets, prices: Values | float = 0) -> Pick:
    """Within the budgets, and with latency to spare if any has, the first of those that do the least harm.

    `totals` has an axis each for the endpointers, the fault COLUMNS and the conditions.
    `prices` are added to each one's harm for a turn, so that a setting is not changed to fit a single call.
    """
    sums = weighed(totals, weights).T
    turns = sums[TURNS]
    waited_ms, waiting = waits(sums)
    with np.errstate(divide="ignore", invalid="ignore"):
        faults = sums[FAULTS].sum(axis=0) / turns
        harms = harm(sums).errors / turns
        cutoffs = sums[CUT] / turns
        latency = np.where(waiting > 0, waited_ms / waiting, math.inf)
        answered_ms = np.where(sums[TIMED] > 0, sums[LATENCY_MS] / sums[TIMED], math.inf)
    works = (unanswered(sums).errors <= MOST_UNANSWERED * turns) & np.isfinite(answered_ms)
    quick = works & (latency <= budgets.latency_ms)
    shortfall = 3 - works.astype(int) - quick - (quick & (cutoffs <= budgets.cutoffs + 1e-9))
    tight = quick & (latency > (1 - SPARE_LATENCY) * budgets.latency_ms)
    # Where none is quick enough, the nearest is one that at least answers in time when it does answer.
    late_ms = np.where(shortfall >= 2, np.maximum(answered_ms - budgets.latency_ms, 0), 0)
    index = int(np.lexsort(((harms + prices).round(9), late_ms.round(9), tight, shortfall))[0])
    figures = (float(each[index]) for each in (faults, latency, cutoffs, harms, turns))
    return Pick(index, int(shortfall[index]), *figures)


def least_harm(picks: Mapping[Feed, Pick], new_parts: Mapping[Feed, int]) -> Feed | None:
    """Of those that answer in time, the one that does the least harm for the number of parts that it changes.

    A part must also save more than the counts' own noise, or a detector would get the credit for a longer wait.
    The cutoff budget costs only as much as a part: a detector that the background holds open cuts nobody off.
    """
    if not picks:
        return None
    best = min(picks.values(), key=lambda pick: pick.harm)
    price = _PRICE_OF_A_PART + math.sqrt(best.harm / best.turns)

    def rank(name: Feed) -> tuple[int, float]:
        pick = picks[name]
        return max(pick.shortfall, 1), pick.harm + price * (new_parts[name] + (pick.shortfall == 1))

    return min(picks, key=rank)


def wins(comparison: Comparison | None) -> bool:
    """What the user has stays in place on a tie, and when it cannot be told."""
    return comparison is not None and comparison.verdict == "better"
