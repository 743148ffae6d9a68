"""How often verdicts on words are right when the recognizer sometimes loops. `-s` prints the rates.

A study is a table of clips, with a row for each speaker and a column for each of the 18 standard conditions.
"""

import functools
from typing import NamedTuple

import numpy as np
import pytest
from support import ROOT

from nulltest.results.matrix.records import read_matrix_folder
from nulltest.results.word_errors import heeding_loops
from nulltest.scoring.loops import loop_errors
from nulltest.scoring.verdicts import compare

TRIALS, MARGIN, CONDITIONS = 1000, 0.01, 18
DECIDED = ("better", "worse")
# Speakers, and how many of them each condition has. The last is the default draw.
DESIGNS = [(10, 10), (30, 30), (30, 10)]
# As in results/headline: most conditions are easy, a few are hard, and 0.4% of the clips loop, in the hard ones.
RATES = np.array([4, 5, 8, 12, 21, 43, 38, 36, 74, 7, 19, 6, 12, 6, 4, 5, 7, 10]) / 100
LOOP_CHANCE, LOOP_WORDS = 0.005, 200
LOOP_WEIGHTS = RATES**2 / np.mean(RATES**2)


class Arm(NamedTuple):
    plain: np.ndarray
    judged: np.ndarray
    looped: np.ndarray


@functools.cache
def judged_loops():
    """By the reference's length, what the product counts for a transcript that is all loop."""
    heard = ["thank", "you", "all", "again"] * (LOOP_WORDS // 4)
    references = ([f"w{at}" for at in range(size)] for size in range(25))
    return np.array([LOOP_WORDS - loop_errors(said, heard, LOOP_WORDS - len(said)) for said in references])


def heard_in(rng, speakers, each):
    """Whether each speaker is in each condition."""
    return rng.random((speakers, CONDITIONS)).argsort(axis=0) < each


def study(rng, speakers, each, effect, chances):
    """The words, and an arm and its baseline. A speaker's change has heavy tails, and some speakers loop more."""
    present = heard_in(rng, speakers, each)
    words = rng.integers(14, 25, (speakers, 1 if each == speakers else CONDITIONS)) * present
    proneness = rng.gamma(1, 1, (speakers, 1)) * LOOP_WEIGHTS * present
    # Both arms hear the same clip, so they share most of their errors. Each has about 3 in 100 words of its own.
    shared = rng.binomial(words, RATES * 0.8)

    def arm(change, chance):
        luck = 0.01 / np.sqrt(3) * rng.standard_t(3, (speakers, 1))
        sound = shared + rng.poisson(words * RATES / RATES.mean() * np.maximum(0.035 + change + luck, 0))
        looped = rng.random(words.shape) < chance * proneness
        return Arm(
            np.where(looped, LOOP_WORDS, sound), np.where(looped, judged_loops()[words], sound), looped
        )

    return words, arm(effect, chances[0]), arm(0, chances[1])


def by_speaker(extra, among, margin, family=1):
    heard = among.any(axis=1)
    return compare(extra.sum(axis=1)[heard] * 1.0, among.sum(axis=1)[heard] * 1.0, family, margin)


def compared(words, own, baseline, family=1):
    """As `compare_words` does, on tables."""
    loops = by_speaker(own.looped * 1 - baseline.looped, words > 0, 0, family)
    return heeding_loops(by_speaker(own.judged - baseline.judged, words, MARGIN, family), loops), loops


def true_change(words, own, baseline):
    return (own.judged - baseline.judged).sum() / words.sum()


def rate(what, outcomes):
    share = np.mean(list(outcomes))
    print(f"\n{what}: {share:.1%}")
    return share


def covers(found, truth):
    return found.interval[0] <= truth <= found.interval[1]


@pytest.mark.parametrize("design", DESIGNS)
def test_intervals_hold_when_one_arm_loops(design):
    rng, chances = np.random.default_rng(1), (LOOP_CHANCE, 0)
    truth = true_change(*study(rng, 50_000, 50_000, 0, chances))
    found = [compared(*study(rng, *design, 0, chances)) for _ in range(TRIALS)]
    assert rate(f"{design}, one loops: words held", (covers(words, truth) for words, _ in found)) >= 0.93
    assert rate("loops held", (covers(loops, LOOP_CHANCE) for _, loops in found)) >= 0.93
    assert rate("called better", (words.verdict == "better" for words, _ in found)) <= 0.025


@pytest.mark.parametrize("design", DESIGNS)
def test_an_arm_with_no_effect_is_seldom_decided_when_both_loop(design):
    rng = np.random.default_rng(1)
    found = [compared(*study(rng, *design, 0, (LOOP_CHANCE, LOOP_CHANCE))) for _ in range(TRIALS)]
    assert rate(f"{design}, both loop: words held", (covers(words, 0) for words, _ in found)) >= 0.93
    for name, comparisons in zip(("words", "loops"), zip(*found, strict=True), strict=True):
        assert rate(f"better or worse in {name}", (one.verdict in DECIDED for one in comparisons)) <= 0.05


@pytest.mark.parametrize("design", DESIGNS)
def test_loops_hide_a_loss_less_than_in_plain_counts(design):
    rng = np.random.default_rng(1)
    studies = [study(rng, *design, 0.04, (LOOP_CHANCE, LOOP_CHANCE)) for _ in range(300)]
    judged = rate(
        f"{design}, 4 points found among 8", (compared(*each, 8)[0].verdict == "worse" for each in studies)
    )
    plain = ((words, *(arm._replace(judged=arm.plain) for arm in arms)) for words, *arms in studies)
    assert (
        rate("in plain counts", (compared(*each, 8)[0].verdict == "worse" for each in plain)) < judged - 0.2
    )


@pytest.mark.parametrize(("design", "least"), [*zip(DESIGNS, (0.4, 0.95, 0.6), strict=True)])
def test_an_arm_that_loops_ten_times_as_often_is_found(design, least):
    rng = np.random.default_rng(1)
    found = [compared(*study(rng, *design, 0, (10 * LOOP_CHANCE, LOOP_CHANCE))) for _ in range(200)]
    assert rate(f"{design}, shown to loop more", (loops.verdict == "worse" for _, loops in found)) >= least
    assert not any(words.verdict in ("better", "tie") for words, _ in found)


@functools.cache
def stored():
    """The words and each arm of results/headline, by speaker, clip and condition."""
    _, rows = read_matrix_folder(ROOT / "results/headline")
    rows.sort(key=lambda row: (row.speaker, row.id, row.condition))

    def table(backend, figure):
        return np.array([figure(row) for row in rows if row.backend == backend]).reshape(30, 2, CONDITIONS)

    figures = (lambda row: row.errors(), lambda row: row.judged_errors(), lambda row: row.loop)
    arms = {name: Arm(*(table(name, figure) for figure in figures)) for name in {row.backend for row in rows}}
    return table("raw", lambda row: row.words()), arms


def drawn(rng, speakers, each, backend):
    """Speakers drawn again from the stored ones, with their real errors and loops."""
    words, arms = stored()
    clips = rng.integers(2, size=(speakers, 1 if each == speakers else CONDITIONS))
    places = rng.integers(30, size=(speakers, 1)), clips, np.arange(CONDITIONS)
    present = heard_in(rng, speakers, each)
    own, raw = (Arm(*(table[places] * present for table in arms[name])) for name in (backend, "raw"))
    return words[places] * present, own, raw


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("backend", ["gtcrn", "deepfilternet3:12db", "adaptive"])
def test_intervals_hold_on_real_errors_and_loops(design, backend):
    rng, (words, arms) = np.random.default_rng(1), stored()
    truth = true_change(words, arms[backend], arms["raw"])
    draws = (drawn(rng, *design, backend) for _ in range(TRIALS))
    found = (by_speaker(own.judged - raw.judged, said, MARGIN) for said, own, raw in draws)
    assert rate(f"{design}, {backend}: held", (covers(one, truth) for one in found)) >= 0.93
