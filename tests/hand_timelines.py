"""Timelines worked out by hand. Times are in seconds, and a frame lasts 100 ms."""

import numpy as np

from nulltest.engines.endpointers.machine import Machine
from nulltest.engines.endpointers.settings import Endpointer
from nulltest.run.endpointing import openings_of
from nulltest.scoring.frames import spans_from_seconds
from nulltest.scoring.turns import Clock, Timeline, score_turns

FRAME = 1600


def timeline(*turns, agent=None, seconds=30):
    return Timeline(
        tuple(map(spans_from_seconds, turns)),
        agent and spans_from_seconds(agent),
        ((0, seconds * 16_000),),
        seconds * 16_000,
    )


def opened(truth, high, judge=None, **settings):
    """The openings, and the samples that are kept from before each."""
    scores = np.zeros(truth.length // FRAME)
    for start, end in high:
        scores[round(10 * start) : round(10 * end)] = 1
    settings = Endpointer(**{"start_ms": 200, "silence_ms": 500, "prefix_ms": 0} | settings)
    steps = Machine(settings, 100, judge).run(scores.tolist(), [1] * len(scores))
    return openings_of(steps, FRAME, settings.barge_in_ms / 100), 16 * settings.prefix_ms


def scored(truth, high, clock=None, judge=None, **settings):
    openings, prefix = opened(truth, high, judge, **settings)
    return score_turns(truth, openings, clock or Clock(), prefix)


# caller    1▇▇2  2.3▇▇3    3.8▇▇5          10▇10.1                    20▇▇22
# scores   1.1▇2  2.3▇▇3    3.8▇▇5.2        10▇10.1     14▇14.3  17▇   20▇▇▇▇▇▇▇▇▇27
# agent                                             13▇▇▇▇▇▇▇16
CALL = timeline([(1, 2), (2.3, 3), (3.8, 5)], [(10, 10.1)], [(20, 22)], agent=[(13, 16)])
SCORES = [(1.1, 2), (2.3, 3), (3.8, 5.2), (10, 10.1), (14, 14.3), (17, 17.2), (20, 27)]
