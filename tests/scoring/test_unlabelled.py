"""Interruptions, waits and disputes on timelines drawn by hand, in seconds."""

import math

import numpy as np

from nulltest.scoring.frames import LABEL_RATE, spans_from_seconds
from nulltest.scoring.turns import Clock, Openings
from nulltest.scoring.unlabelled import Heard, disputes, replies_of, shared_turns, waits

REPLIES = spans_from_seconds([(0, 4), (12, 16), (24, 28)])


def heard(*speech):
    """As an endpointer that needs half a second to interrupt, and half a second of silence to end a turn."""
    edges = [
        (
            start,
            start + 0.05,
            end,
            end + 0.5,
            *((start, start + 0.5) if end - start >= 0.5 else [math.inf] * 2),
        )
        for start, end in speech
    ]
    return Heard(Openings(*np.reshape(edges, (-1, 6)).T * LABEL_RATE), Clock(), REPLIES, 30 * LABEL_RATE)


def in_seconds(spans):
    return [(start / LABEL_RATE, end / LABEL_RATE) for start, end in spans]


def disputed(first, rival):
    return [(*in_seconds([each.span])[0], *each[1:]) for each in disputes(first, rival)]


def test_a_reply_runs_through_short_pauses_and_an_mm_hm_is_none():
    agent = spans_from_seconds([(0, 2), (2.5, 4), (5, 7), (9, 9.4)])
    assert in_seconds(replies_of(agent)) == [(0, 4), (5, 7)]


def test_a_reply_is_interrupted_once_and_not_by_the_edge_of_a_turn():
    own = heard((1, 2), (3, 3.7), (10, 12.2), (14, 14.3), (22, 26))
    assert {reply: in_seconds([span])[0] for reply, span in own.interruptions.items()} == {
        0: (1, 1.5),
        2: (24.25, 24.75),
    }


def test_only_what_one_of_them_does_is_disputed():
    # agent    ▇▇▇▇        ▇▇▇▇        ▇▇▇▇
    # first     ┌┐  ┌──┐    ┌┐   ┌─┐    ┌┐
    # rival          ┌┐     ┌┐          ╷    ┌┐
    first = heard((1, 2), (5.5, 8.5), (13, 14), (18, 20), (25, 26))
    rival = heard((6, 8), (13.2, 14), (25.1, 25.4), (29, 29.5))
    assert disputed(first, rival) == [
        (1, 1.5, "interruption", False, False),
        (18, 20, "turn", False, False),
        (25, 25.5, "interruption", False, True),
        (29, 29.5, "turn", True, False),
    ]
    assert shared_turns(first, rival) == 1
    assert not disputes(first, first)


def test_a_lost_turn_is_found_inside_a_detector_that_never_shuts():
    turns = [each[:2] for each in disputed(heard((0, 30)), heard((6, 8))) if each[2] == "turn"]
    assert turns == [(4, 5), (9, 12), (16, 20), (20, 24), (28, 30)]


def test_the_wait_runs_from_the_earliest_end_that_any_of_them_hears():
    held, prompt = map(in_seconds, waits([heard((5, 9), (18, 30)), heard((5, 8), (18, 21))]))
    assert (held, prompt) == ([(8, 9.5), (21, 25)], [(8, 8.5), (21, 21.5)])
