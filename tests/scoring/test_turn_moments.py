import numpy as np
import pytest
from hand_timelines import CALL, FRAME, SCORES, opened, timeline
from hypothesis import given
from hypothesis import strategies as st

from nulltest.scoring.brief_sounds import brief_sounds, heard_by
from nulltest.scoring.frames import spans_from_seconds
from nulltest.scoring.turn_moments import turn_moments
from nulltest.scoring.turns import Clock, Timeline, score_turns, split_into_turns


def in_seconds(stretches):
    return [(round(start / 16_000, 2), round(end / 16_000, 2)) for start, end in stretches]


def moments(truth, high, **settings):
    openings, prefix = opened(truth, high, **settings)
    return turn_moments(truth, openings, Clock(), prefix)


def test_each_fault_of_a_call_worked_out_by_hand_is_where_it_happened():
    found = moments(CALL, SCORES)
    assert in_seconds(found.cutoffs) == [(3, 3.5)]
    assert in_seconds(found.cut_pauses) == [(3, 3.8)]
    assert in_seconds(found.unended) == [(22, 26)]
    assert list(map(in_seconds, found.missed_by_length)) == [[(10, 10.1)], [], []]
    assert in_seconds(found.false_starts) == [(14, 14.3), (17, 17.2)]
    assert in_seconds(found.false_barge_ins) == in_seconds(found.interrupted_replies) == [(14, 14.3)]
    assert in_seconds(found.held_open) == [(14, 14.8), (17, 17.7), (22.25, 27)]
    assert in_seconds(found.clipped) == [(1, 1.1), (10, 10.1)]
    assert in_seconds(found.waits) == [(5, 5.7)]
    assert in_seconds(found.onsets) == [(1, 1.3), (20, 20.2)]


def test_a_fault_neither_starts_long_before_its_reply_nor_runs_into_the_callers_turn():
    found = moments(timeline([(20, 22)], agent=[(13, 16)]), [(2, 22)])
    assert in_seconds(found.interrupted_replies) == [(12.8, 20)]
    assert in_seconds(found.false_starts) == [(2, 20)]


STRETCHES = st.lists(st.integers(0, 300), unique=True, max_size=24).map(
    lambda edges: list(zip(*[iter(sorted(edge / 10 for edge in edges))] * 2, strict=False))
)


@given(STRETCHES, STRETCHES, STRETCHES, st.sampled_from([0, 500]), st.sampled_from([0, 300]))
def test_there_are_as_many_moments_as_each_score_counts(speech, agent, high, barge_in_ms, prefix_ms):
    speech, agent, length = spans_from_seconds(speech), spans_from_seconds(agent), 30 * 16_000
    truth = Timeline(split_into_turns(speech, agent, 24_000), agent, ((0, length),), length)
    openings, prefix = opened(truth, high, barge_in_ms=barge_in_ms, prefix_ms=prefix_ms)
    found, scores = (each(truth, openings, Clock(), prefix) for each in (turn_moments, score_turns))
    counted = [
        (found.cutoffs, scores.cut_turns),
        (found.cut_pauses, scores.cut_pauses),
        (found.unended, scores.unended_turns),
        (found.false_starts, scores.false_starts),
        (found.false_barge_ins, scores.false_barge_ins),
        (found.interrupted_replies, scores.interrupted_replies),
        (found.waits, sum(wait is not None for wait in scores.latencies_ms)),
        *zip(
            found.missed_by_length,
            (scores.missed_short, scores.missed_medium, scores.missed_long),
            strict=True,
        ),
    ]
    for stretches, count in counted:
        assert len(stretches) == count and all(0 <= start <= end for start, end in stretches)
    for stretches, seconds in (
        (found.held_open, scores.held_open_seconds),
        (found.clipped, scores.clipped_seconds),
    ):
        assert sum(end - start for start, end in stretches) / 16_000 == pytest.approx(seconds, abs=0.001)


@pytest.mark.parametrize(("barge_in_ms", "expected"), [(500, [(4, 4.3)]), (0, [])])
def test_a_short_sound_under_the_agent_is_brief_unless_it_stops_the_agent(barge_in_ms, expected):
    # An "mm-hm", a barge-in, two words that follow each other closely, and an answer after the reply.
    high = [(4, 4.3), (7, 9), (11, 11.3), (11.6, 12.4), (17, 17.3)]
    scores = np.zeros(300, np.float32)
    for start, end in high:
        scores[round(10 * start) : round(10 * end)] = 0.5
    openings, _ = opened(timeline(), high, barge_in_ms=barge_in_ms, silence_ms=100)
    agent = spans_from_seconds([(2, 4.1), (4.2, 16)])
    assert in_seconds(brief_sounds(heard_by(scores, FRAME, 0.5), agent, openings)) == expected
