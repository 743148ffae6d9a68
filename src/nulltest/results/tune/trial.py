"""One arm against another on the held-out speakers, with each condition at its weight."""

import math

import numpy as np

from nulltest.results.paired import ClipRow, Rate, paired
from nulltest.scoring.choosing import Counts, relative
from nulltest.scoring.verdicts import Comparison, Values


class _Weighted(ClipRow, kw_only=True):
    """All that a speaker said in one condition. The counts are NaN if any of it failed."""

    errors: float
    among: float


def trial(own: Counts, baseline: Counts, weights: Values, family: int, margin: float) -> Comparison:
    metric = Rate[_Weighted](lambda row: row.errors, lambda row: row.among, margin, counts_without_whole=True)
    pairs = paired(_rows(own, weights), _rows(baseline, weights), _is_scored, "speaker")
    return pairs.compare(metric, family)


def trial_of_means(own: Counts, baseline: Counts, weights: Values, family: int, margin: float) -> Comparison:
    """Of delays, whose sums are `errors`. A speaker's two means count as often as the arm with fewer has a delay."""
    shared = np.minimum(own.among, baseline.among)
    sides = (Counts(each.errors / np.maximum(each.among, 1) * shared, shared) for each in (own, baseline))
    rows, partners = (_rows(side, weights) for side in sides)
    metric = Rate[_Weighted](lambda row: row.errors, lambda row: row.among, margin, is_count=False)
    return paired(rows, partners, _is_scored, "speaker").compare(metric, family)


def _rows(counts: Counts, weights: Values) -> list[_Weighted]:
    errors = counts.errors * relative(weights)
    among = counts.among * relative(weights)
    return [
        _Weighted(
            id=str(speaker),
            speaker=str(speaker),
            recording=str(speaker),
            condition=str(condition),
            errors=float(errors[speaker, condition]),
            among=float(among[speaker, condition]),
        )
        for speaker, condition in np.ndindex(errors.shape)
    ]


def _is_scored(row: _Weighted) -> bool:
    return not math.isnan(row.errors)
