"""The interval for a total from a marked sample, against the hypergeometric law."""

import itertools

import pytest
from scipy.stats import hypergeom

from nulltest.scoring.sampled import Kind, total_interval

TAIL = 0.025


@pytest.mark.parametrize("callers", [0, 1, 7, 20])
def test_one_kind_gives_the_exact_interval(callers):
    plausible = [
        total
        for total in range(121)
        if min(hypergeom.cdf(callers, 120, total, 20), hypergeom.sf(callers - 1, 120, total, 20)) > TAIL
    ]
    assert total_interval([Kind(120, callers, 20 - callers, 0, 1, 0)], TAIL) == (plausible[0], plausible[-1])


@pytest.mark.parametrize("totals", [(0, 0), (3, 0), (6, 9), (2, 30), (30, 20), (60, 40)])
def test_two_kinds_hold_their_total_in_95_of_100_samples(totals):
    sizes, sampled, amounts = (60, 40), (9, 6), ((6, -2), (-6, 1))
    truth = sum(
        a * total + b * (size - total) for (a, b), total, size in zip(amounts, totals, sizes, strict=True)
    )
    held = 0
    for found in itertools.product(*(range(count + 1) for count in sampled)):
        kinds = [Kind(sizes[i], found[i], sampled[i] - found[i], 0, *amounts[i]) for i in (0, 1)]
        least, most = total_interval(kinds, TAIL)
        held += hypergeom.pmf(found, sizes, totals, sampled).prod() * (least <= truth <= most)
    assert held >= 0.95


def test_an_unsure_moment_counts_both_ways():
    assert total_interval([Kind(10, 3, 5, 2, 1, 0)], TAIL) == (3, 5)
    as_caller, as_other = (total_interval([Kind(99, *marks, 0, 1, 0)], TAIL) for marks in ((6, 14), (2, 18)))
    assert total_interval([Kind(99, 2, 14, 4, 1, 0)], TAIL) == (as_other[0], as_caller[1])


def test_a_kind_that_nobody_marked_may_be_anything():
    assert total_interval([Kind(7, 0, 0, 0, 3, -1)], TAIL) == (-7, 21)
