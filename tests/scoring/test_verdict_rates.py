"""How often intervals and verdicts are right, by simulation at the standard size. `-s` prints the rates."""

import numpy as np
import pytest
from scipy import stats

from nulltest.scoring.auc_verdicts import AucEvidence
from nulltest.scoring.ranking import Ranking
from nulltest.scoring.verdicts import compare

TRIALS = 2000
SPEAKERS, CONDITIONS, ARMS = 10, 18, 8
MARGIN = 0.01
# The standard deviation, between speakers, of an arm's pooled WER minus raw's. See docs/method.md.
SPREAD = 0.03


def trials(effect=0.0, arms=1, spread=SPREAD, count=TRIALS):
    """Each speaker's words, and each arm's errors beyond raw's, with Student's t tails (3 degrees of freedom)."""
    rng = np.random.default_rng(1)
    for _ in range(count):
        words = CONDITIONS * rng.integers(14, 25, SPEAKERS).astype(float)
        # Every arm is compared with the same raw rows, which gives half of the variance.
        luck = (rng.standard_t(3, (arms, SPEAKERS)) - rng.standard_t(3, SPEAKERS)) / np.sqrt(6)
        extra = np.rint(words * (effect + spread * luck))
        yield words, extra


def rate(what, outcomes):
    share = np.mean(list(outcomes))
    print(f"\n{what}: {share:.1%}")
    return share


def covers(interval, truth):
    return interval[0] <= truth <= interval[1]


def test_the_interval_covers_with_symmetric_heavy_tails():
    found = (compare(extra[0], words, 1, MARGIN) for words, extra in trials(0.02))
    assert rate("coverage", (covers(one.interval, 0.02) for one in found)) >= 0.93


def test_a_false_better_is_rare_in_a_family_with_no_effect():
    fooled = (
        any(compare(arm, words, ARMS, MARGIN).verdict == "better" for arm in extra)
        for words, extra in trials(arms=ARMS)
    )
    assert rate("families with a false better", fooled) <= 0.05


@pytest.mark.parametrize("family", [1, ARMS])
def test_a_planted_gain_of_five_points_is_found(family):
    found = (compare(extra[0], words, family, MARGIN).verdict for words, extra in trials(-0.05))
    assert rate(f"gain found among {family}", (verdict == "better" for verdict in found)) >= 0.8


def test_speakers_who_differ_more_hide_a_gain_more_often():
    def found(family):
        verdicts = (compare(extra[0], words, family, MARGIN) for words, extra in trials(-0.05, spread=0.045))
        return rate(f"at 4.5 points, among {family}", (one.verdict == "better" for one in verdicts))

    assert found(ARMS) < 0.8 <= found(1)


def test_the_auc_interval_covers():
    rng = np.random.default_rng(1)
    # Speech scores are normal about a speaker's own mean, and the rest are standard normal.
    truth = stats.norm.cdf(1.5 / np.sqrt(2 + 0.4**2))

    def interval():
        parts = [
            Ranking(
                np.sort(rng.normal(gap, 1, 300)).astype("f4"), np.sort(rng.normal(0, 1, 100)).astype("f4")
            )
            for gap in rng.normal(1.5, 0.4, SPEAKERS)
        ]
        return AucEvidence.of(Ranking.pooled(parts), parts).interval()

    assert rate("AUC coverage", (covers(interval(), truth) for _ in range(1000))) >= 0.93
