"""The tuner's choices on counts: by hand, against the real endpointer, and in simulation."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nulltest.engines.endpointers.machine import Machine
from nulltest.engines.endpointers.settings import find_endpointer
from nulltest.results.tune.advice import advise
from nulltest.results.tune.feeds import Figure
from nulltest.results.tune.trial import trial, trial_of_means
from nulltest.run.endpointing import openings_of
from nulltest.scoring import faults
from nulltest.scoring.choosing import (
    Budgets,
    Counts,
    Pick,
    best_endpointer,
    fewest_errors,
    harm,
    least_harm,
    level,
    unanswered,
    waits,
    weighed,
    wins,
)
from nulltest.scoring.turns import Clock, Timeline, score_turns
from nulltest.studies.tune.endpointers import grid, plain_endpointer

NAN = math.nan
LIVEKIT, PIPECAT = (find_endpointer(name)[0] for name in ("livekit", "pipecat:vad"))
GRIDS = [grid(each, 600) for each in (LIVEKIT, PIPECAT, LIVEKIT.model_copy(update={"turn_silence_ms": 0}))]


def counts(errors, among=10):
    errors = np.array(errors, dtype=float)
    return Counts(errors, np.where(np.isnan(errors), NAN, among))


def test_the_weights_decide_between_two_specialists():
    raw, arms = counts([[4, 4]]), {"first": counts([[1, 6]]), "second": counts([[7, 2]])}
    chosen = [fewest_errors(raw, arms, np.array(weights)) for weights in ([1, 1], [1, 3], [2, 3])]
    assert chosen == ["first", "second", None]  # At 2 to 3, both equal raw.
    assert level(arms["first"], np.array([1, 3]))[0] == pytest.approx((1 + 3 * 6) / 40)


def test_failures_never_win():
    raw, even = counts([[9, 9]] * 8), np.ones(2)
    broken = counts([[0, NAN], *[[0, 0]] * 7])
    assert fewest_errors(raw, {"broken": broken, "sound": counts([[8, 9]] * 8)}, even) == "sound"
    assert wins(trial(counts([[0, 0]] * 8), raw, even, 2, 0.01))
    assert {
        trial(*pair, even, 2, 0.01).cause for pair in ((broken, raw), (counts(np.zeros((8, 2))), broken))
    } == {"failed clips"}
    assert trial(counts([[0, 0]] * 4), counts([[9, 9]] * 4), even, 2, 0.01).cause == "few clusters"


def test_large_weights_do_not_count_as_more_evidence():
    own, raw = counts([[0]] * 6), counts([[1]] * 6)
    assert trial(own, raw, np.array([1000.0]), 1, 0.01) == trial(own, raw, np.ones(1), 1, 0.01)
    assert not wins(trial(own, raw, np.array([1000.0]), 1, 0.01))


@pytest.mark.parametrize(
    ("budgets", "endpointer", "shortfall"),
    [
        ((2000, 0.5), 3, 0),
        ((1020, 0.5), 1, 0),  # The next has fewer faults, but no latency to spare.
        ((1020, 0.1), 2, 0),
        ((900, 0.1), 1, 1),
        ((300, 0.9), 0, 2),
    ],
)
def test_the_endpointer_for_a_budget(budgets, endpointer, shortfall):
    # Of 100 turns: cut, missed, unended and interrupted, and then the latency. The last is quick by being deaf.
    endpointers = [
        (40, 0, 0, 0, 400),
        (20, 0, 0, 5, 800),
        (10, 0, 0, 2, 1000),
        (0, 2, 3, 0, 1500),
        (0, 60, 0, 0, 200),
    ]
    totals = np.array([[100, *each[:4], 40, 40 * each[4]] for each in endpointers], dtype=float)[..., None]
    assert best_endpointer(totals, np.ones(1), Budgets(*budgets))[:2] == (endpointer, shortfall)
    assert best_endpointer(totals[4:], np.ones(1), Budgets(*budgets))[1:5] == (3, 0.6, 2480, 0)


def test_unanswered_turns_count_against_the_latency_budget():
    # The first answers 85 turns after 500 ms, and leaves 15 open. The second answers all after 700 ms.
    totals = np.array([[100, 0, 0, 15, 0, 85, 85 * 500], [100, 5, 0, 0, 20, 100, 100 * 700]], dtype=float)
    assert best_endpointer(totals[..., None], np.ones(1), Budgets(800, 0.1))[:2] == (1, 0)
    alone = best_endpointer(totals[:1, :, None], np.ones(1), Budgets(800, 0.1))
    assert (alone.shortfall, alone.latency_ms) == (2, 0.85 * 500 + 0.15 * 4000)


def test_a_missed_caller_is_worse_than_two_interruptions():
    totals = np.array([[100, 0, 4, 0, 0, 96, 96 * 500], [100, 0, 0, 0, 8, 100, 100 * 500]], dtype=float)
    assert best_endpointer(totals[..., None], np.ones(1), Budgets(1200, 0.1)).endpointer == 1


def test_a_new_part_must_earn_its_place_and_answer_in_time():
    def pick(harm, shortfall=0):
        return Pick(0, shortfall, harm, 900, 0, harm, 100)

    parts = {"tuned": 1, "new detector": 2}
    assert least_harm({"tuned": pick(0.16), "new detector": pick(0.09)}, parts) == "tuned"
    assert least_harm({"tuned": pick(0.18), "new detector": pick(0.09)}, parts) == "new detector"
    assert least_harm({"tuned": pick(0.5), "new detector": pick(0.09, shortfall=2)}, parts) == "tuned"
    # Held open, the first keeps the cutoff budget, and the second does not.
    assert least_harm({"tuned": pick(0.9), "new detector": pick(0.15, shortfall=1)}, parts) == "new detector"


def test_waits_are_compared_speaker_by_speaker_whatever_their_number():
    own, today = (
        Counts(np.full((6, 1), 900.0), np.ones((6, 1))),
        Counts(np.full((6, 1), 2000.0), np.full((6, 1), 4.0)),
    )
    assert trial_of_means(own, today, np.ones(1), 1, 50).delta == 900 - 500


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.booleans())
def test_the_search_counts_what_the_live_endpointer_does(seed, knows_agent):
    rng = np.random.default_rng(seed)
    scores, volumes = (
        np.repeat(rng.choice(values, 700), rng.geometric(0.12, 700))[:700].astype(np.float32)
        for values in ([0, 0, 0.25, 0.4, 0.5, 0.75, 1, 1], [0.5, 0.65, 0.75, 0.9, 0.9, 0.9])
    )
    turns = (((20_000, 40_000), (48_000, 70_000)), ((170_000, 175_000),), ((280_000, 330_000),))
    agent = ((0, 15_000), (80_000, 90_000), (140_000, 150_000), (250_000, 288_000)) if knows_agent else None
    truth, clock = Timeline(turns, agent, ((0, 358_000),), 358_000), Clock(300, 256)
    endpointers = [each[index] for each in GRIDS for index in rng.choice(len(each), 3)]
    found = faults.count_faults(
        truth, scores, volumes, 512, clock, [plain_endpointer(endpointer, 32) for endpointer in endpointers]
    )
    for endpointer, row in zip(endpointers, found, strict=True):
        openings = openings_of(
            Machine(endpointer, 32).run(scores.tolist(), volumes.tolist()), 512, endpointer.barge_in_ms / 32
        )
        assert row == pytest.approx(faults.counts_of(score_turns(truth, openings, clock, 0)))


RUNS, ARMS, SPEAKERS, WEIGHTS = 400, 8, 15, np.array([2.0, 1, 1])
BUDGETS = Budgets(1200, 0.15)


def recognizers_feed(rng, gain):
    """Speakers have 28 to 48 words a condition. A speaker's difference from raw has heavy tails, and clips loop."""

    def half():
        words = np.repeat(rng.integers(28, 49, (SPEAKERS, 1)), 3, axis=1)
        usual = np.array([0.15, 0.2, 0.35]) * rng.lognormal(0, 0.3, (SPEAKERS, 1))
        rates = usual + 0.03 / math.sqrt(3) * rng.standard_t(3, (1 + ARMS, SPEAKERS, 1))
        rates[1] -= gain
        errors = rng.binomial(words, rates.clip(0, 1)) + 100 * (rng.random(rates.shape) < 0.002)
        return [Counts(each.astype(float), words.astype(float)) for each in errors]

    (raw, *arms), held_out = half(), half()
    name = fewest_errors(raw, dict(enumerate(arms, 1)), WEIGHTS)
    return name if name and wins(trial(held_out[name], held_out[0], WEIGHTS, 2, 0.01)) else 0


def turns_setup(rng, gain, budgets=BUDGETS, family=2):
    """Speakers have three turns a condition. Today's set-up is the first. Each has 13 endpointers, all as good."""

    def half():
        totals = np.zeros((1 + ARMS, 13, len(faults.COLUMNS), SPEAKERS, 3))
        each = totals[:, :, 0].shape
        stuck = np.array([0.05, 0.5, 0.9]) + 0.1 * rng.standard_t(3, (1 + ARMS, 1, SPEAKERS, 1))
        stuck[1] -= gain * np.array([0, 1.5, 2.5])
        totals[:, :, faults.TURNS] = 3
        totals[:, :, faults.CUT] = rng.binomial(3, 0.1, each)
        totals[:, :, faults.MISSED] = rng.binomial(3, 0.01, each)
        totals[:, :, faults.INTERRUPTED] = rng.binomial(3, stuck.clip(0, 1), each)
        totals[:, :, faults.TIMED] = 3 - totals[:, :, faults.MISSED]
        totals[:, :, faults.LATENCY_MS] = totals[:, :, faults.TIMED] * rng.normal(900, 150, each)
        return totals

    def arm(table):
        def figure(counts):
            return Figure(weighed(counts.errors, WEIGHTS).sum() / weighed(counts.among, WEIGHTS).sum(), None)

        return SimpleNamespace(
            failed=False,
            wait_ms=figure(waits(table)),
            unanswered=figure(unanswered(table)),
            cutoffs=figure(Counts(table[faults.CUT], table[faults.TURNS])),
            interrupted=Figure(0, None),  # So that only the verdicts stand in the way of a change.
        )

    picks = dict(enumerate(best_endpointer(each, WEIGHTS, budgets) for each in half().sum(axis=3)))
    name, held_out = least_harm(picks, dict.fromkeys(picks, 2) | {0: 1}), half()
    own, today = held_out[name, picks[name].endpointer], held_out[0, picks[0].endpointer - 1]
    judged = trial(harm(own), harm(today), WEIGHTS, family, 0.02)
    wait = trial_of_means(waits(own), waits(today), WEIGHTS, family, 50)
    changes = advise(arm(own), arm(today), judged, wait, budgets) == "tuned"
    return (name or ARMS + 1) if changes else 0


def test_with_no_real_difference_it_seldom_changes_either_part():
    rng = np.random.default_rng(0)
    changed = np.mean([(recognizers_feed(rng, 0), turns_setup(rng, 0)) != (0, 0) for _ in range(RUNS)])
    print(f"\nA change to either part, with no real difference: {changed:.1%}")
    assert changed <= 0.05


def test_with_no_real_difference_it_seldom_changes_a_setup_at_the_edge_of_its_budgets():
    rng = np.random.default_rng(0)
    changed = np.mean([turns_setup(rng, 0, Budgets(930, 0.1), family=1) != 0 for _ in range(RUNS)])
    print(f"\nA change at the edge of both budgets, with no real difference: {changed:.1%}")
    assert changed <= 0.05


@pytest.mark.parametrize(
    ("feed", "gain", "least"),
    [
        (recognizers_feed, 0.1, 0.8),
        (recognizers_feed, 0.05, 0.15),
        (turns_setup, 0.3, 0.7),
        (turns_setup, 0.15, 0.15),
    ],
)
def test_it_finds_a_planted_winner(feed, gain, least):
    rng = np.random.default_rng(0)
    chosen = np.array([feed(rng, gain) for _ in range(RUNS)])
    print(
        f"\n{feed.__name__}, gain {gain}: found {np.mean(chosen == 1):.1%}, another {np.mean(chosen > 1):.1%}"
    )
    assert np.mean(chosen == 1) >= least and np.mean(chosen > 1) <= 0.025
