"""What can be said of an endpointer's decisions when only the agent's speech is known.

Conventions: times are samples on the labels' 16 kHz clock. Nothing here knows who made a sound on the caller's
channel, so no interruption is called false.

    agent      ▇▇▇▇▇▇▇▇▇▇▇                ▇▇▇▇▇▇▇▇      two replies
    one            ┌────┐      ┌────┐
    the other                  ┌────┐                   they dispute an interruption, and share a turn
"""

import bisect
import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from nulltest.scoring.frames import (
    LABEL_RATE,
    Spans,
    bridged,
    covered_between,
    intersection,
    union,
)
from nulltest.scoring.turns import COLLAR, PATIENCE, Clock, Openings, outside
from nulltest.scoring.verdicts import Values

Span = tuple[int, int]

_PAUSE_IN_REPLY = LABEL_RATE * 8 // 10  # A longer one has room for the caller's "yes".
_LEAST_REPLY = LABEL_RATE  # A shorter sound is an "mm-hm", or a knock on the agent's desk.
_PAUSE_IN_TURN = LABEL_RATE  # Speech this near to a turn that both hear may be that turn's edge.
_SHORTEST_MOMENT = LABEL_RATE // 5
_LONGEST_MOMENT = 5 * LABEL_RATE
_TO_JUDGE = LABEL_RATE // 2  # How much of an interrupting sound a listener is asked about, at the least.


def replies_of(agent: Spans) -> Spans:
    return tuple(span for span in bridged(agent, _PAUSE_IN_REPLY) if span[1] - span[0] >= _LEAST_REPLY)


def overlaps(spans: Spans, others: Spans) -> list[bool]:
    """For each of `spans`, whether it meets the union `others`."""
    starts, ends = np.array(spans, dtype=np.float64).reshape(-1, 2).T
    return [bool(each) for each in covered_between(others, starts, ends) > 0]


@dataclass(frozen=True)
class Heard:
    """One set-up's openings in one call."""

    openings: Openings
    clock: Clock
    replies: Spans
    length: int

    @cached_property
    def speech(self) -> Spans:
        return self._spans(self.openings.onset, self.openings.quiet)

    @cached_property
    def _exposed(self) -> Spans:
        """The replies, less the edges at which two people's turns overlap in any conversation."""
        return tuple((start + COLLAR, end - COLLAR) for start, end in self.replies)

    @cached_property
    def held_open(self) -> Spans:
        return intersection(self.speech, self._exposed)

    @cached_property
    def interruptions(self) -> dict[int, Span]:
        """By the reply's number: the sound that first stops it, whether that began in the reply or before it."""
        openings = self.openings
        stops = np.isfinite(openings.interrupted)
        since, decided = openings.interrupting[stops], openings.interrupted[stops]
        until = np.maximum(openings.quiet[stops], decided)
        found = {}
        for number, (start, end) in enumerate(self._exposed):
            first = int(np.searchsorted(until, start, "right"))
            if first < len(decided) and decided[first] <= end:
                begin = round(max(since[first], start))
                found[number] = begin, min(max(round(decided[first]), begin + _TO_JUDGE), self.length)
        return found

    def _spans(self, starts: Values, ends: Values) -> Spans:
        firsts, lasts = (
            np.minimum(each, self.length).round().astype(int).tolist() for each in (starts, ends)
        )
        return union(zip(firsts, lasts, strict=True))


def waits(everyone: list[Heard]) -> list[Spans]:
    """For each set-up, its wait after the last turn before each reply, up to PATIENCE.

    The turn is taken to stop where the first of them hears it stop, and at the latest where the reply begins.
    Only turns that they all hear are timed.
    """
    replies = everyone[0].replies
    found: list[list[Span]] = [[] for _ in everyone]
    for (_, after), (before, _) in itertools.pairwise([(0, 0), *replies]):
        lasts = [int(np.searchsorted(each.openings.onset, before)) - 1 for each in everyone]
        if min(lasts) < 0:
            continue
        stopped = min(
            before, *(each.openings.quiet[last] for each, last in zip(everyone, lasts, strict=True))
        )
        if stopped <= after:
            continue
        for own, each in zip(found, everyone, strict=True):
            closing = min(int(np.searchsorted(each.openings.ended, stopped)), len(each.openings.ended) - 1)
            ended = each.openings.ended[closing]
            known = math.inf if math.isinf(ended) else float(each.clock.known_at(ended))
            own.append((round(stopped), round(min(known, stopped + PATIENCE, each.length))))
    return [tuple(own) for own in found]


def shared_turns(first: Heard, rival: Heard) -> int:
    both = intersection(intersection(first.speech, rival.speech), outside(first.replies, first.length))
    return len(bridged(both, _PAUSE_IN_TURN))


class Disputed(NamedTuple):
    span: Span
    kind: Literal["interruption", "turn"]
    by_rival: bool
    heard_by_both: bool = False


def disputes(first: Heard, rival: Heard) -> list[Disputed]:
    found = []
    for one, other in ((first, rival), (rival, first)):
        stops = tuple(span for reply, span in one.interruptions.items() if reply not in other.interruptions)
        found += [
            Disputed(span, "interruption", one is rival, heard)
            for span, heard in zip(stops, overlaps(stops, other.speech), strict=True)
        ]
        found += [Disputed(span, "turn", one is rival) for span in _lone_turns(one, other)]
    return sorted(found)


def _lone_turns(one: Heard, other: Heard) -> Iterator[Span]:
    """Speech between replies that only one hears, and that is not the edge of a turn that the other hears."""
    gaps = outside(one.replies, one.length)
    starts = [start for start, _ in gaps]

    def widened(span: Span) -> Span:
        start, end = gaps[bisect.bisect_right(starts, span[0]) - 1]
        return max(start, span[0] - _PAUSE_IN_TURN), min(end, span[1] + _PAUSE_IN_TURN)

    near_other = union(map(widened, intersection(other.speech, gaps)))
    free = intersection(gaps, outside(near_other, one.length))
    lone = intersection(bridged(intersection(one.speech, free), _PAUSE_IN_TURN), free)
    return _short_enough(span for span in lone if span[1] - span[0] >= _SHORTEST_MOMENT)


def _short_enough(spans: Iterable[Span]) -> Iterator[Span]:
    for start, end in spans:
        cuts = np.linspace(start, end, math.ceil((end - start) / _LONGEST_MOMENT) + 1)
        yield from itertools.pairwise(cuts.round().astype(int).tolist())
