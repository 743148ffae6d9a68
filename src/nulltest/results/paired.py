"""The one comparison of an arm with its baseline, on the same clips: for words, turns, the tuner and the gate.

Conventions: less is better in every metric, and a difference is the arm minus the baseline. The unit of evidence
is the cluster: a speaker or, where speakers are unknown or few, a recording.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Generic, Literal, Protocol, Self, TypeAlias, TypeVar

import numpy as np

from nulltest.results.plain import Record
from nulltest.scoring.quantiles import compare_quantiles, quantile_interval
from nulltest.scoring.verdicts import (
    MIN_CLUSTERS,
    Cause,
    Comparison,
    Values,
    Verdict,
    compare,
    compare_means,
    ratio_interval,
)

ClusterBy: TypeAlias = Literal["speaker", "recording"]
Place: TypeAlias = tuple[str, str]  # A clip's id, and a condition.


class ClipRow(Record, kw_only=True, gc=False):
    """A row about one clip in one condition. Rows are many and hold no cycles, so the collector skips them."""

    id: str
    speaker: str | None
    recording: str
    condition: str

    @property
    def place(self) -> Place:
        return self.id, self.condition


class HasSpeaker(Protocol):
    @property
    def speaker(self) -> str | None: ...


Row = TypeVar("Row", bound=ClipRow)


def cluster_key(rows: Iterable[HasSpeaker]) -> ClusterBy:
    speakers = {row.speaker for row in rows}
    return "speaker" if None not in speakers and len(speakers) >= MIN_CLUSTERS else "recording"


@dataclass(frozen=True)
class Rate(Generic[Row]):
    """A ratio of sums over rows."""

    part: Callable[[Row], float]
    whole: Callable[[Row], float]
    margin: float  # The difference that counts as a tie.
    is_count: bool = True  # Counts vary at least as a Poisson count does. Seconds and scores need not.
    is_share: bool = False  # It cannot exceed 1.
    counts_without_whole: bool = False  # As inserted words do, where a cluster has no reference words.


@dataclass(frozen=True)
class Delay(Generic[Row]):
    """The mean or a quantile of values, one for each turn. A turn without one has None."""

    values: Callable[[Row], Sequence[float | None]]
    margin: float
    quantile: float | None = None


Metric: TypeAlias = Rate[Row] | Delay[Row]


@dataclass(frozen=True)
class Level:
    """One arm's figure, with its own 95% interval."""

    value: float | None
    interval: tuple[float, float] | None
    among: float  # What it is a figure of: so many words, turns or minutes.


def level(rows: Iterable[Row], metric: Metric[Row], cluster_by: ClusterBy) -> Level:
    cluster_of = attrgetter(cluster_by)
    if isinstance(metric, Rate):
        terms = ((cluster_of(row), metric.part(row), metric.whole(row)) for row in rows)
        parts, wholes = _by_cluster(terms, metric.counts_without_whole)
        value, ends = ratio_interval(parts, wholes, 0, 1 if metric.is_share else None, metric.is_count)
        return Level(value, ends, float(wholes.sum()))
    known = [(cluster_of(row), delay) for row in rows for delay in metric.values(row) if delay is not None]
    if metric.quantile and known:
        clusters, delays = zip(*known, strict=True)
        return Level(*quantile_interval(clusters, np.array(delays), metric.quantile), float(len(known)))
    sums, counts = _by_cluster((cluster, delay, 1) for cluster, delay in known)
    return Level(*ratio_interval(sums, counts), float(len(known)))


@dataclass(frozen=True)
class Paired(Generic[Row]):
    pairs: Sequence[tuple[Row, Row]]  # The arm's row, and the baseline's.
    complete: bool  # False if clips are missing because they failed. Such an arm is never better, nor a tie.
    cluster_by: ClusterBy

    def only(self, keeps: Callable[[Row, Row], bool]) -> Self:
        return replace(self, pairs=[pair for pair in self.pairs if keeps(*pair)])

    def totals(self, metric: Rate[Row]) -> tuple[Values, Values]:
        """For each cluster, the arm's part beyond the baseline's, and the whole."""
        cluster_of, part, whole = attrgetter(self.cluster_by), metric.part, metric.whole
        terms = ((cluster_of(row), part(row) - part(partner), whole(row)) for row, partner in self.pairs)
        return _by_cluster(terms, metric.counts_without_whole)

    def delays(self, metric: Delay[Row]) -> list[tuple[str, float, float]]:
        """The cluster and both delays of each turn that has one in both arms."""
        return [
            (getattr(row, self.cluster_by), own, other)
            for row, partner in self.pairs
            for own, other in zip(metric.values(row), metric.values(partner), strict=True)
            if own is not None and other is not None
        ]

    def compare(self, metric: Metric[Row], family: float) -> Comparison:
        """`family` is the number of comparisons that share the chance of error."""
        if isinstance(metric, Rate):
            if metric.is_count:
                found = compare(*self.totals(metric), family, metric.margin, self.complete)
            else:
                found = compare_means(*self.totals(metric), family, self.complete, metric.margin)
            if metric.is_share and found.interval:
                return replace(found, interval=within_the_whole(*found.interval))
            return found
        both = self.delays(metric)
        if metric.quantile and both:
            clusters, own, other = zip(*both, strict=True)
            sides = np.array(own), np.array(other)
            return compare_quantiles(clusters, *sides, metric.quantile, family, metric.margin, self.complete)
        differences = _by_cluster((cluster, own - other, 1) for cluster, own, other in both)
        return compare_means(*differences, family, self.complete, metric.margin)


def within_the_whole(least: float, most: float) -> tuple[float, float]:
    """A share cannot change by more than all of it."""
    return max(least, -1), min(most, 1)


def paired(
    rows: Iterable[Row], baseline: Sequence[Row], is_scored: Callable[[Row], bool], cluster_by: ClusterBy
) -> Paired[Row]:
    """`baseline` has a row, scored or failed, for every clip that should be compared."""
    partners = {(row.id, row.condition): row for row in filter(is_scored, baseline)}
    found = ((row, partners.get((row.id, row.condition))) for row in filter(is_scored, rows))
    pairs = [(row, partner) for row, partner in found if partner is not None]
    return Paired(pairs, len(pairs) == len(baseline), cluster_by)


class Change(Record, kw_only=True):
    """A comparison as a summary keeps it. A subclass names its figure in the first two keys."""

    delta: float | None
    interval: tuple[float, float] | None
    verdict: Verdict | None  # None where there is nothing to compare with.
    cause: Cause | None
    clusters: int | None
    more_audio_seconds: int | None  # About how much new speech would settle it.

    @classmethod
    def of(cls, comparison: Comparison, audio_seconds: float) -> Self:
        growth = comparison.growth
        return cls(
            delta=comparison.delta,
            interval=comparison.interval,
            verdict=comparison.verdict,
            cause=comparison.cause,
            clusters=comparison.clusters,
            more_audio_seconds=round((growth - 1) * audio_seconds) if growth else None,
        )


def _by_cluster(
    terms: Iterable[tuple[str, float, float]], keeps_empty: bool = False
) -> tuple[Values, Values]:
    sums: dict[str, list[float]] = defaultdict(lambda: [0, 0])
    for cluster, part, whole in terms:
        own = sums[cluster]
        own[0] += part
        own[1] += whole
    kept = [sums[cluster] for cluster in sorted(sums) if keeps_empty or sums[cluster][1]]
    table = np.array(kept, dtype=np.float64).reshape(-1, 2)
    return table[:, 0], table[:, 1]
