"""Intervals and verdicts for a paired difference in error rate.

Conventions: a difference is arm minus baseline, so below zero is better. The unit of evidence is the
cluster (a speaker, or a source recording), never the clip. `family` is the number of comparisons
that share the 5% chance of error (Bonferroni).
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import numpy.typing as npt

ALPHA = 0.05
MIN_CLUSTERS = 5
MOST_GROWTH = 100

Verdict: TypeAlias = Literal["better", "worse", "tie", "cannot tell"]
Cause: TypeAlias = Literal[
    "few clusters", "wide interval", "one cluster", "failed clips", "gate held open", "more loops"
]
Values: TypeAlias = npt.NDArray[np.float64]


@dataclass(frozen=True)
class Comparison:
    delta: float | None
    interval: tuple[float, float] | None
    verdict: Verdict
    clusters: int
    # For "cannot tell" only: the cause, and about how many times as much audio, from new clusters,
    # would settle it (None if over MOST_GROWTH, or if more audio is not the remedy).
    cause: Cause | None = None
    growth: float | None = None


@dataclass(frozen=True)
class Estimate:
    delta: float
    standard_error: float
    clusters: int
    # The half-width can be no less than this times -ln(tail probability).
    resolution: float = 0.0

    def half_width(self, family: float, growth: float = 1.0) -> float:
        from scipy.special import stdtrit  # It is slow to import, and a run should start its workers first.

        tail = ALPHA / family / 2
        spread = -stdtrit(self.clusters * growth - 1, tail) * self.standard_error / math.sqrt(growth)
        return float(max(spread, -math.log(tail) * self.resolution / growth))

    def verdict(self, family: float, margin: float, growth: float = 1.0) -> Verdict:
        reach = self.half_width(family, growth)
        if abs(self.delta) + reach < margin:
            return "tie"
        if abs(self.delta) > reach:
            return "better" if self.delta < 0 else "worse"
        return "cannot tell"


def jackknife_error(without_each: Values) -> float:
    """The standard error of a statistic, from its values with each cluster left out in turn."""
    return math.sqrt((len(without_each) - 1) * float(np.var(without_each)))


def compare(
    extra_errors: Values, words: Values, family: float, margin: float, complete: bool = True
) -> Comparison:
    """Judges an arm from each cluster's errors beyond the baseline's, and its reference words.

    `complete` is false if clips are missing because they failed.
    """
    if not words.sum():
        return Comparison(
            None, None, "cannot tell", len(words), "few clusters" if complete else "failed clips"
        )
    worded = int(np.count_nonzero(words))
    if worded < MIN_CLUSTERS:
        return too_few(float(extra_errors.sum() / words.sum()), worded, complete)
    suspects = _suspects(extra_errors, words)
    without_each = (estimate_of(_without(extra_errors, i), _without(words, i)) for i in suspects)
    return judge(estimate_of(extra_errors, words), without_each, family, margin, complete)


def compare_means(
    extra: Values, counts: Values, family: float, complete: bool = True, margin: float = 0
) -> Comparison:
    """Judges a mean difference that is no count, from each cluster's sum and size."""

    def estimate(sums: Values, sizes: Values) -> Estimate:
        error = jackknife_error((sums.sum() - sums) / (sizes.sum() - sizes))
        return Estimate(float(sums.sum() / sizes.sum()), error, len(sizes))

    if len(counts) < MIN_CLUSTERS:
        return too_few(float(extra.sum() / counts.sum()) if len(counts) else None, len(counts), complete)
    without_each = (estimate(_without(extra, i), _without(counts, i)) for i in _suspects(extra, counts))
    return judge(estimate(extra, counts), without_each, family, margin, complete)


def ratio_interval(
    parts: Values,
    wholes: Values,
    least: float | None = None,
    most: float | None = None,
    counted: bool = False,
) -> tuple[float | None, tuple[float, float] | None]:
    """A ratio of sums over clusters, and its own 95% interval."""
    if not wholes.sum():
        return None, None
    value = float(parts.sum() / wholes.sum())
    if np.count_nonzero(wholes) < MIN_CLUSTERS:
        return value, None
    error = jackknife_error((parts.sum() - parts) / (wholes.sum() - wholes))
    reach = Estimate(value, error, len(wholes), counted / float(wholes.sum())).half_width(1)
    low, high = np.clip([value - reach, value + reach], least, most).tolist()
    return value, (low, high)


def _without(values: Values, index: int) -> Values:
    """As np.delete, at a fifth of its overhead."""
    return np.concatenate((values[:index], values[index + 1 :]))


def _suspects(extra: Values, sizes: Values) -> set[int]:
    """The clusters at the extremes are the ones that a verdict can rest on; under 200 that is all."""
    order = np.argsort(extra - sizes * extra.sum() / sizes.sum())
    return {*order[:100], *order[-100:], *np.argsort(sizes)[-100:]}


def too_few(delta: float | None, clusters: int, complete: bool) -> Comparison:
    if not complete:
        return Comparison(delta, None, "cannot tell", clusters, "failed clips")
    return Comparison(delta, None, "cannot tell", clusters, "few clusters", MIN_CLUSTERS / max(clusters, 1))


def judge(
    estimate: Estimate, without_each: Iterable[Estimate], family: float, margin: float, complete: bool
) -> Comparison:
    """The verdict. "Better" and "tie" need every clip, and must hold with any one cluster left out."""
    reach = estimate.half_width(family)
    interval = (estimate.delta - reach, estimate.delta + reach)
    verdict = estimate.verdict(family, margin)
    known = (estimate.delta, interval)
    if verdict == "worse":
        return Comparison(*known, verdict, estimate.clusters)
    if not complete:
        return Comparison(*known, "cannot tell", estimate.clusters, "failed clips")
    if verdict == "cannot tell":
        growth = _growth([estimate], family, margin)
        return Comparison(*known, verdict, estimate.clusters, "wide interval", growth)
    doubters = [rest for rest in without_each if not _supports(rest, verdict, family, margin)]
    if doubters:
        growth = _growth(doubters, family, margin)
        return Comparison(*known, "cannot tell", estimate.clusters, "one cluster", growth)
    return Comparison(*known, verdict, estimate.clusters)


def _supports(estimate: Estimate, verdict: Verdict, family: float, margin: float) -> bool:
    # A margin of zero asks only whether the interval is clear of zero.
    return estimate.verdict(family, margin if verdict == "tie" else 0.0) == verdict


def estimate_of(extra_errors: Values, words: Values) -> Estimate:
    errors, total = extra_errors.sum(), words.sum()
    jackknife = jackknife_error((errors - extra_errors) / (total - words))
    # Clusters that agree by luck would give an interval of no width. Errors are counts, so they vary
    # at least as a Poisson count does, and seeing none in N words only bounds the rate by -ln(tail) / N.
    counting = math.sqrt(np.abs(extra_errors).sum()) / total
    return Estimate(float(errors / total), float(max(jackknife, counting)), len(words), float(1 / total))


def _growth(estimates: list[Estimate], family: float, margin: float) -> float | None:
    """How many times the clusters would give a verdict, were the difference and the spread to stay."""
    for growth in (1.2, 1.5, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70, MOST_GROWTH):
        if all(estimate.verdict(family, margin, growth) != "cannot tell" for estimate in estimates):
            return growth
    return None
