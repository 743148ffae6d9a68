"""The tuner's choices, as pure functions of counts.

Conventions: counts have a row for each speaker and a column for each condition, and are NaN where a clip failed.
One half of the speakers names a single challenger, or none. The other half only judges it against raw, so
its verdict owes nothing to how many candidates there were.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from nulltest.scoring.faults import CUT, FAULTS, LATENCY_MS, MISSED, TIMED, TURNS, UNENDED
from nulltest.scoring.verdicts import Comparison, Values, compare, ratio_interval

SPARE_LATENCY = (
    0.05  # Of its budget. A gate at the very edge would miss it on other speakers half of the time.
)


class Counts(NamedTuple):
    errors: Values
    among: Values  # The words or the turns.


class Budgets(NamedTuple):
    latency_ms: float
    cutoffs: float


class Pick(NamedTuple):
    """A feed's best gate."""

    gate: int
    # 0 keeps both budgets, 1 only that for latency, 2 not even that, and 3 fails to end most turns.
    shortfall: int
    faults: float  # For each turn.
    latency_ms: float
    cutoffs: float


def weighed(counts: Values, weights: Values) -> Values:
    """Sums over the conditions. No error counts as more than one, or counting noise would seem too small."""
    return np.asarray(np.nan_to_num(counts) @ (weights / weights.max()))


def level(
    counts: Counts, weights: Values, counted: bool = True
) -> tuple[float | None, tuple[float, float] | None]:
    errors, among = (weighed(each, weights) for each in counts)
    if np.count_nonzero(among) < 2:
        return (float(errors.sum() / among.sum()) if among.any() else None), None
    kept = (among > 0) | (errors != 0)
    return ratio_interval(errors[kept], among[kept], 0 if counted else None, None, counted)


def fewest_errors(raw: Counts, candidates: Mapping[str, Counts], weights: Values) -> str | None:
    """The first of those with the fewest, if that is fewer than raw's. One that fails where raw does not is out."""
    scored = ~np.isnan(raw.errors)
    extra = {
        name: float(weighed(own.errors - raw.errors, weights).sum())
        for name, own in candidates.items()
        if not np.isnan(own.errors[scored]).any()
    }
    return min((name for name in extra if extra[name] < -1e-9), key=extra.__getitem__, default=None)


def best_gate(totals: Values, weights: Values, budgets: Budgets) -> Pick:
    """Within the budgets, and with latency to spare if any has, the first of those with the fewest faults.

    `totals` has an axis each for the gates, the fault COLUMNS and the conditions. A gate that keeps
    a budget only by missing turns, or by staying open, has not kept it.
    """
    sums = weighed(totals, weights)
    turns = sums[:, TURNS]
    with np.errstate(divide="ignore", invalid="ignore"):
        faults, cutoffs = sums[:, FAULTS].sum(axis=1) / turns, sums[:, CUT] / turns
        latency = np.where(sums[:, TIMED] > 0, sums[:, LATENCY_MS] / sums[:, TIMED], math.inf)
    works = (sums[:, MISSED] + sums[:, UNENDED] < turns / 2) & np.isfinite(latency)
    quick = works & (latency <= budgets.latency_ms)
    shortfall = 3 - works.astype(int) - quick - (quick & (cutoffs <= budgets.cutoffs + 1e-9))
    tight = quick & (latency > (1 - SPARE_LATENCY) * budgets.latency_ms)
    index = int(np.lexsort((np.where(shortfall == 2, latency, faults).round(9), tight, shortfall))[0])
    return Pick(index, int(shortfall[index]), *(float(each[index]) for each in (faults, latency, cutoffs)))


def fewest_faults(raw: Pick, candidates: Mapping[str, Pick]) -> str | None:
    """It must have fewer faults than raw, and come no less near to the budgets."""
    ranks = {
        name: (own.shortfall, own.faults, own.latency_ms)
        for name, own in candidates.items()
        if own.shortfall <= raw.shortfall and own.faults < raw.faults - 1e-9
    }
    return min(ranks, key=ranks.__getitem__, default=None)


def trial(own: Counts, raw: Counts, weights: Values, family: int, margin: float) -> Comparison:
    """The challenger against raw, on the held-out speakers."""
    extra = own.errors - raw.errors
    paired = ~np.isnan(extra)
    among = weighed(np.where(paired, raw.among, 0), weights)
    return compare(weighed(extra, weights), among, family, margin, bool(paired.all()))


def wins(comparison: Comparison | None) -> bool:
    """Raw stays in place on a tie, and when it cannot be told."""
    return comparison is not None and comparison.verdict == "better"
