"""Verdicts from marks, on made-up disputes whose truth is known."""

import numpy as np
import pytest
from msgspec.structs import replace

from nulltest.results.diagnosis.marks import blank_marks
from nulltest.results.diagnosis.records import CallRow, Dispute, Evidence, Hearing, fair_order
from nulltest.results.diagnosis.settling import settle

HEARING = Hearing(turns=[], interruptions=[], soft_interruptions=0, held_open=[], waits=[], unheard=[])


def calls_with(*disputes, count=30):
    """Each call has 5 replies, 5 turns that both hear, and these disputes at seconds 0, 1 and so on."""
    return [
        CallRow(
            id=str(number),
            speaker=None,
            recording=str(number),
            condition="clean",
            audio=f"a{number}",
            seconds=60,
            sounds=[],
            evidence=Evidence(),
            causes=[],
            replies=[(0, 1)] * 5,
            shared_turns=[5, 5],
            hearings=[HEARING] * 2,
            disputes=[
                Dispute(start=at, end=at + 1, kind=kind, rival=1, by_rival=by_rival)
                for at, (kind, by_rival) in enumerate(disputes)
            ],
        )
        for number in range(count)
    ]


def marked(calls, mark, count=None, seed=0):
    marks = {moment.id: found for moment in fair_order(calls, seed)[:count] if (found := mark(moment))}
    return replace(blank_marks(calls, [], seed), marks=marks)


FIRST_STOPS, RIVAL_STOPS, FIRST_HEARS = ("interruption", False), ("interruption", True), ("turn", False)


def test_with_every_moment_marked_the_figures_are_counts():
    calls = calls_with(FIRST_STOPS, FIRST_STOPS, FIRST_STOPS, RIVAL_STOPS, FIRST_HEARS, FIRST_HEARS)
    found = settle(calls, marked(calls, lambda moment: "caller" if moment.start == 5 else "not the caller"))
    assert (found.callers, found.others, found.unsure) == (30, 150, 0)
    assert found.false_interruptions.delta == pytest.approx(-2 / 5)
    assert (found.missed.delta, found.false_turns.delta) == pytest.approx((1 / 6, -1 / 6))
    # One missed turn outweighs two interruptions and a false turn.
    assert (found.overall.delta, found.overall.verdict) == (pytest.approx(0.5 / 6), "worse")


@pytest.mark.parametrize(("mark", "verdict"), [("not the caller", "better"), ("caller", "worse")])
def test_three_dozen_marks_settle_a_large_difference(mark, verdict):
    calls = calls_with(*[FIRST_STOPS] * 4, *[FIRST_HEARS] * 4)
    assert settle(calls, marked(calls, lambda _: mark, 36)).overall.verdict == verdict


def test_a_small_difference_stays_undecided():
    calls = calls_with(FIRST_STOPS, RIVAL_STOPS)
    del calls[0].disputes[1], calls[1].disputes[1]
    for count in (36, None):
        assert (
            settle(calls, marked(calls, lambda _: "not the caller", count)).overall.verdict == "cannot tell"
        )


@pytest.mark.parametrize("doubt", ["cannot tell", None])
def test_passing_over_the_hard_moments_does_not_hide_a_lost_caller(doubt):
    calls = calls_with(FIRST_STOPS, FIRST_STOPS, FIRST_HEARS)
    for seed in range(10):
        marks = marked(calls, lambda moment: doubt if moment.start == 2 else "not the caller", 45, seed)
        found = settle(calls, marks)
        assert found.overall.verdict != "better" and found.missed.interval[1] > 1 / 6


def test_marks_picked_from_far_down_the_order_do_not_count():
    calls = calls_with(*[FIRST_STOPS] * 4)
    marks = marked(calls, lambda _: "not the caller", 30)
    picked = replace(
        marks, marks=marks.marks | {moment.id: "caller" for moment in fair_order(calls, 0)[60::9]}
    )
    assert settle(calls, picked) == settle(calls, marks)


def test_some_talkers_are_judged_on_their_own_marks():
    calls = calls_with(*[FIRST_STOPS] * 4)
    low = {str(number) for number in range(15)}
    marks = marked(calls, lambda moment: "caller" if moment.call.id in low else "not the caller", 80)
    high = {call.talker for call in calls} - low
    assert [settle(calls, marks, talkers=half).overall.verdict for half in (low, high)] == ["worse", "better"]
    assert settle(calls, marks, talkers={"20", "21"}).overall.cause == "few clusters"


def test_a_failed_call_forbids_better():
    calls = calls_with(*[FIRST_STOPS] * 4)
    calls[0] = replace(calls[0], hearings=[], disputes=[])
    assert settle(calls, marked(calls, lambda _: "not the caller")).overall.cause == "failed clips"


def test_the_interval_allows_for_callers_who_differ():
    """The rival loses one caller in six altogether, so a call's marks are all alike."""
    rng, held = np.random.default_rng(0), 0
    calls = calls_with(FIRST_STOPS, FIRST_STOPS, FIRST_HEARS, FIRST_HEARS)
    for seed in range(60):
        lost = {call.id for call in calls if rng.random() < 1 / 6}
        marks = marked(
            calls, lambda each, lost=lost: "caller" if each.call.id in lost else "not the caller", 60, seed
        )
        least, most = settle(calls, marks).missed.interval
        held += least <= (4 / 6) / (5 + 4 / 6) <= most
    assert held >= 56


def test_no_more_replies_are_saved_than_there_are():
    calls = calls_with(*[FIRST_STOPS] * 5)
    found = settle(calls, marked(calls, lambda _: "not the caller", 20)).false_interruptions
    assert found.interval[0] == -1
    assert found.interval[1] > found.delta
