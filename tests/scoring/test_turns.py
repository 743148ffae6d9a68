"""Timelines worked out by hand. Times are in seconds, and a frame lasts 100 ms."""

import dataclasses
import math

import numpy as np
import pytest
from hand_timelines import CALL, FRAME, SCORES, scored, timeline
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from nulltest.engines.endpointers.machine import Machine
from nulltest.engines.endpointers.settings import Endpointer
from nulltest.run.endpointing import openings_of
from nulltest.scoring import sweep
from nulltest.scoring.frames import spans_from_seconds
from nulltest.scoring.quantiles import compare_quantiles, quantile_interval
from nulltest.scoring.turns import Clock, TurnScores, score_turns, split_into_turns


def test_every_figure():
    assert scored(CALL, SCORES) == TurnScores(
        turns=3,
        cut_turns=1,  # At 3.5, in the second of two pauses.
        pauses=2,
        cut_pauses=1,
        endable_turns=3,
        unended_turns=1,  # 27.5 is 5.5 s late.
        missed_turns=1,
        turns_short=1,
        turns_medium=0,
        turns_long=2,
        missed_short=1,
        missed_medium=0,
        missed_long=0,
        false_starts=2,
        false_barge_ins=1,
        idle_seconds=22.4,  # 30, less the turns' 6.1 and six collars.
        agent_seconds=3,
        replies=1,
        interrupted_replies=1,
        held_over_agent_seconds=0.8,
        held_open_seconds=6.25,  # From 14 to 14.8, 17 to 17.7, and 22.25 to 27.
        speech_seconds=5,
        clipped_seconds=0.2,  # The first 100 ms, and the short answer.
        latencies_ms=[700, None, None],
        onset_delays_ms=[300, None, 200],
    )


def test_an_enhancers_delay_and_block_only_make_the_two_delays_longer():
    # Decisions at 1.3, 5.7 and 20.2 need input to 1.33, 5.73 and 20.23, so to the next multiple of 40 ms.
    changed = {"latencies_ms": [760, None, None], "onset_delays_ms": [360, None, 240]}
    assert scored(CALL, SCORES, Clock.of(1440, 1920, 48_000)) == replace(scored(CALL, SCORES), **changed)


@pytest.mark.parametrize(
    ("settings", "changed"),
    [
        ({"prefix_ms": 300}, {"clipped_seconds": 0.1}),
        (
            {"turn_silence_ms": 1100},
            {"cut_turns": 0, "cut_pauses": 0, "latencies_ms": [1300, None, None]}
            | {"held_open_seconds": 7.45, "held_over_agent_seconds": 1.4},
        ),
        (
            {"silence_ms": 300},
            {"cut_pauses": 2, "latencies_ms": [500, None, None]}
            | {"held_open_seconds": 5.85, "held_over_agent_seconds": 0.6},
        ),
        ({"barge_in_ms": 900}, {"false_barge_ins": 0, "interrupted_replies": 0}),  # 14 to 14.8 is too short.
    ],
)
def test_what_each_setting_changes(settings, changed):
    assert scored(CALL, SCORES, **settings) == replace(scored(CALL, SCORES), **changed)


def test_a_turn_model_holds_the_turn_open_and_hears_it_from_before_its_start():
    asked = []
    found = scored(CALL, SCORES[:3], judge=lambda *frames: asked.append(frames), max_turn_silence_ms=2000)
    assert (found.cut_turns, found.latencies_ms[0], asked) == (0, 2200, [(6, 35), (6, 57)])


def test_a_short_answer_that_opens_the_gate_after_it_is_over_is_no_false_start():
    found = scored(timeline([(1, 1.15)]), [(1.1, 1.3)])
    assert (found.missed_turns, found.false_starts, found.latencies_ms) == (0, 0, [650])


def test_an_earlier_false_start_that_ends_as_the_caller_begins_is_no_cutoff():
    found = scored(timeline([(2, 4)]), [(1, 1.6), (2.1, 4)])
    assert (found.cut_turns, found.false_barge_ins, found.onset_delays_ms) == (0, 1, [300])


def test_a_turn_that_the_recording_cuts_short_is_not_blamed_on_the_gate():
    found = scored(timeline([(28, 29.8)]), [(28, 30)])
    assert (found.endable_turns, found.unended_turns, found.missed_turns) == (0, 0, 0)
    slow, quick = (scored(timeline([(27, 28.8)]), [(27, 28.8)], silence_ms=wait) for wait in (1500, 500))
    assert (slow.unended_turns, slow.latencies_ms, quick.latencies_ms) == (0, [None], [500])
    assert scored(timeline(), [(0, 30)]).held_open_seconds == 30 and scored(CALL, []).missed_turns == 3


def test_the_agents_answer_ends_a_turn_but_its_murmur_does_not():
    speech = spans_from_seconds([(0, 1), (2, 3), (4, 5), (7, 8)])
    turns = split_into_turns(speech, spans_from_seconds([(1.2, 1.5), (3.1, 3.9)]), 24_000)
    assert turns == (speech[:2], speech[2:3], speech[3:])


def test_an_agent_that_pauses_within_a_reply_makes_one_reply():
    # Between the turns it pauses for 1 s, and then for 5 s while it looks something up.
    truth = timeline([(1, 2)], [(20, 21)], agent=[(4, 6), (7, 9), (14, 16), (23, 25)])
    turns = [(1, 2), (20, 21)]
    found = scored(truth, [*turns, (4.5, 4.8), (7.5, 7.8), (14.5, 14.8)])
    assert (found.replies, found.interrupted_replies, found.false_barge_ins) == (2, 1, 3)
    assert found.agent_seconds == 9
    in_the_pause, in_the_wait = (scored(truth, [*turns, blip]) for blip in ((6.2, 6.5), (11, 11.3)))
    assert (in_the_pause.interrupted_replies, in_the_wait.interrupted_replies) == (1, 0)


def test_the_greeting_is_a_reply_and_a_parting_word_is_none():
    truth = timeline([(6, 7)], [(14, 15)], agent=[(1, 4), (9, 12), (17, 17.3)])
    found = scored(truth, [(2, 2.8), (6, 7), (14, 15)], barge_in_ms=500)
    assert (found.replies, found.interrupted_replies) == (2, 1)


def test_the_tail_of_the_callers_own_word_does_not_interrupt_the_reply_under_it():
    truth = timeline([(4, 4.3)], agent=[(3, 8)])
    tail, held = (scored(truth, [(4, end)], barge_in_ms=500) for end in (4.7, 5.2))
    assert (tail.replies, tail.interrupted_replies, held.interrupted_replies) == (2, 0, 1)


def test_speech_that_nobody_transcribed_makes_no_false_start():
    known = timeline(agent=[(3, 12)])
    unknown = dataclasses.replace(known, scored=spans_from_seconds([(0, 5), (5.4, 30)]))
    found = [scored(truth, [(5.2, 5.7)], barge_in_ms=500) for truth in (known, unknown)]
    counts = [(each.false_starts, each.false_barge_ins, each.interrupted_replies) for each in found]
    assert counts == [(1, 1, 1), (0, 0, 0)]


def test_a_turn_that_the_next_follows_at_once_is_not_said_to_never_end():
    found = scored(timeline([(1, 2)], [(2.4, 3)]), [(1, 2), (2.4, 3)])
    assert (found.endable_turns, found.unended_turns) == (1, 0)


def test_a_turn_that_a_held_open_endpointer_swallows_never_ends_and_has_no_delays():
    found = scored(timeline([(5, 6)], [(12, 13)], agent=[(1, 4), (8, 11)]), [(0, 30)])
    assert (found.unended_turns, found.interrupted_replies, found.missed_turns, found.cut_turns) == (
        2,
        2,
        0,
        0,
    )
    assert found.latencies_ms == found.onset_delays_ms == [None, None]


@given(
    st.lists(st.tuples(st.floats(0, 1, width=32), st.integers(1, 12)), min_size=1, max_size=60),
    st.integers(0, len(sweep.GRID) - 1),
)
def test_the_sweep_gives_what_the_state_machine_gives(runs, index):
    scores = np.resize(np.repeat(*zip(*runs, strict=True)), 300).astype(np.float32)
    machine = Machine(Endpointer(**sweep.GRID[index]._asdict()), 100)
    found = score_turns(
        CALL, openings_of(machine.run(scores.tolist(), [1] * 300), FRAME, 0), Clock(80, 160), 0
    )
    waits = [wait for wait in found.latencies_ms if wait is not None] + [4000] * (
        found.unended_turns + found.missed_turns
    )
    assert sweep.sweep(CALL, scores, FRAME, Clock(80, 160))[index].tolist() == pytest.approx(
        [3, found.cut_turns, len(waits), sum(waits), found.unended_turns + found.missed_turns]
    )


def test_a_setting_is_scored_on_speakers_who_did_not_choose_it():
    quick, slow = [10, 0, 10, 3000, 0], [10, 0, 10, 9000, 0]
    speakers = np.array([[quick, slow]] * 4 + [[[10, 5, 10, 3000, 0], slow]], dtype=float)
    assert sweep.quickest(speakers.sum(axis=0), 0.1) == 0 and sweep.frontier(speakers.sum(axis=0)) == [1, 0]
    assert sweep.quickest(np.array([[10, 0, 10, 39_000, 9]], dtype=float), 0.1) is None  # It mostly fails.
    # The one who is cut off often gets the quick setting from the others, and makes them choose the slow one.
    assert sweep.held_out(speakers, 0.1).tolist() == [slow] * 4 + [[10, 5, 10, 3000, 0]]
    assert math.isclose(sweep.rates(sweep.held_out(speakers, 0.1).sum(axis=0))[1], 780)


def test_a_blip_is_no_barge_in_for_running_into_the_callers_own_speech():
    found = scored(timeline([(3, 5)]), [(2, 2.2), (3, 5)], turn_silence_ms=1500, barge_in_ms=900)
    assert (found.false_starts, found.false_barge_ins, found.interrupted_replies) == (1, 0, 0)


def test_intervals_of_a_quantile_hold_the_truth():
    rng, speakers, held = np.random.default_rng(0), np.repeat(list("abcdefghij"), 9).tolist(), 0
    held_change = 0
    for _ in range(400):
        values = np.repeat(rng.normal(0, 0.6, 10), 9) + rng.normal(0, 0.8, 90)
        value, (low, high) = quantile_interval(speakers, values, 0.9)
        assert value == np.quantile(values, 0.9, method="inverted_cdf")
        held += low < 1.2816 < high
        arms = (values + np.repeat(rng.normal(0, 0.2, 10), 9) + rng.normal(0, 0.4, 90) for _ in range(2))
        low, high = compare_quantiles(speakers, *arms, 0.9, 1, 0, True).interval
        held_change += low < 0 < high
    print(f"A P90's interval holds the truth {held / 4}% of the time, and its change's {held_change / 4}%.")
    assert min(held, held_change) / 400 > 0.9
