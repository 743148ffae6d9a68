"""What a caller would feel of an endpointer's decisions.

Conventions: times are samples on the labels' 16 kHz clock. What a decision was (a cutoff, a false start)
depends only on the audio behind it. How late it was also counts the enhancer's delay and its block.

    caller      ▇▇▇▇▇  ▇▇▇▇▇▇▇                          a turn, with one pause
    endpointer  ·  ┌───────────────┐
             onset started    quiet  ended              one opening
"""

import bisect
import functools
import itertools
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
import numpy as np

from nulltest.scoring.frames import LABEL_RATE, Flags, Spans, covered_between, intersection, size_of, union
from nulltest.scoring.verdicts import Values

PATIENCE = 4 * LABEL_RATE  # A turn that has not ended by then never does.
COLLAR = LABEL_RATE // 4  # Round a turn, for breaths, echoes and the labels' own error.
SHORTEST_PAUSE = LABEL_RATE // 10
_LENGTHS = (0.3, 1.0)  # The longest short turn and the longest medium one, in seconds.
_ROOM_TO_END = LABEL_RATE  # A turn's latency is taken only with this much scored audio after it.
_LEAST_REPLY = LABEL_RATE // 2  # Less of the agent's speech in a pause is only an "mm-hm".
_PAUSE_IN_REPLY = 2 * LABEL_RATE  # Through a shorter pause the agent is still speaking, and can be stopped.
_MS = LABEL_RATE / 1000


@dataclass(frozen=True)
class Clock:
    """An enhancer's delay and block, in the labels' samples."""

    delay: float = 0
    block: float = 0

    @classmethod
    def of(cls, delay_samples: int, block_size: int, rate: int) -> "Clock":
        return cls(delay_samples * LABEL_RATE / rate, block_size * LABEL_RATE / rate)

    def known_at(self, position: Any) -> Any:
        """How much input there must be before the enhancer has given out this much aligned audio."""
        due = position + self.delay
        return np.ceil(due / self.block - 1e-9) * self.block if self.block else due


class Openings(NamedTuple):
    """In order. One that never shuts has an infinite `quiet` and `ended`."""

    onset: Values
    started: Values
    quiet: Values
    ended: Values
    # The first stretch of it that would stop the agent: where it began and where it was enough, or infinity.
    interrupting: Values
    interrupted: Values

    def segments(self, prefix: float, length: int) -> Spans:
        """The audio that it lets through."""
        starts = np.maximum(self.onset - prefix, np.append(0, self.ended)[:-1])
        spans = zip(starts.tolist(), np.minimum(self.ended, length).tolist(), strict=True)
        return tuple((round(start), round(end)) for start, end in spans if end > start)


@dataclass(frozen=True)
class Timeline:
    turns: tuple[Spans, ...]  # Each turn's speech.
    agent: Spans | None  # None if it is not known when the agent speaks.
    scored: Spans
    length: int

    @functools.cached_property
    def speech(self) -> Spans:
        return tuple(span for turn in self.turns for span in turn)

    @functools.cached_property
    def starts(self) -> Values:
        return np.array([turn[0][0] for turn in self.turns], dtype=np.float64)

    @functools.cached_property
    def ends(self) -> Values:
        return np.array([turn[-1][1] for turn in self.turns], dtype=np.float64)

    @functools.cached_property
    def by_length(self) -> tuple[Flags, Flags, Flags]:
        """Which turns are short, medium and long."""
        kinds = np.searchsorted(_LENGTHS, (self.ends - self.starts) / LABEL_RATE)
        return kinds == 0, kinds == 1, kinds == 2

    @functools.cached_property
    def deadlines(self) -> Values:
        return np.asarray(np.minimum(self.ends + PATIENCE, np.append(self.starts, math.inf)[1:]))

    @functools.cached_property
    def timed(self) -> Flags:
        """Whether a latency is taken."""
        return self._scored_until(self.ends + _ROOM_TO_END)

    @functools.cached_property
    def endable(self) -> Flags:
        """Whether the audio and the caller's silence last long enough to show that a turn never ends."""
        return self.timed & self._scored_until(self.deadlines) & (self.deadlines - self.ends >= _ROOM_TO_END)

    def _scored_until(self, places: Values) -> Flags:
        return np.asarray(covered_between(self.scored, self.ends, places) > places - self.ends - 1)

    @functools.cached_property
    def padded(self) -> Spans:
        return union((turn[0][0] - COLLAR, turn[-1][1] + COLLAR) for turn in self.turns)

    @functools.cached_property
    def idle(self) -> Spans:
        return intersection(outside(self.padded, self.length), self.scored)

    @functools.cached_property
    def unscored(self) -> Spans:
        return outside(self.scored, self.length)

    @functools.cached_property
    def busy(self) -> Spans:
        """Where the caller has a turn or, for all that the labels say, may have one."""
        return union([*self.padded, *self.unscored])

    @functools.cached_property
    def replying(self) -> Spans:
        """The idle time in which the agent speaks, with its short pauses, but not a lone "mm-hm" or "bye"."""
        if self.agent is None:
            return self.idle
        spoken = intersection(self.agent, self.idle)
        pauses = (
            (end, start)
            for (_, end), (start, _) in itertools.pairwise(spoken)
            if start - end < _PAUSE_IN_REPLY and self._turns_before(end) == self._turns_before(start)
        )
        spans = intersection(union([*spoken, *pauses]), self.idle)
        replies = (
            tuple(own) for _, own in itertools.groupby(spans, lambda span: self._turns_before(span[0]))
        )
        return tuple(span for reply in replies if size_of(reply) >= _LEAST_REPLY for span in reply)

    def stoppable(self, needed: float) -> tuple[Values, Values]:
        """The starts and ends of `replying`, for an endpointer that interrupts after `needed` samples.

        One that is still open from the caller's own speech must stay open that much longer to be at fault.
        """
        starts, ends = np.array(self.replying, dtype=np.float64).reshape(-1, 2).T
        over = np.array([-math.inf, *(end for _, end in self.busy)])
        last_over = over[np.searchsorted(over, starts, "right") - 1]
        return np.minimum(np.maximum(starts, last_over + needed - 1), ends), ends

    @functools.cached_property
    def reply_numbers(self) -> Values:
        """For each span of `replying`. All that the agent says between two of the caller's turns is one reply."""
        return np.array([self._turns_before(start) for start, _ in self.replying], dtype=np.float64)

    def _turns_before(self, place: int) -> int:
        return int(np.searchsorted(self.starts, place))

    def replies_with(self, flags: Flags) -> int:
        """How many replies have a flagged span of `replying`."""
        return len(set(self.reply_numbers[flags].tolist()))


def split_into_turns(speech: Spans, agent: Spans | None, gap: float) -> tuple[Spans, ...]:
    """A turn ends at a silence of `gap` samples, or where the agent answers."""
    if not speech:
        return ()
    ends, starts = (
        np.array(edges, dtype=np.float64)
        for edges in ([end for _, end in speech[:-1]], [start for start, _ in speech[1:]])
    )
    breaks = (starts - ends >= gap) | (covered_between(agent or (), ends, starts) >= _LEAST_REPLY)
    cuts = [0, *(np.flatnonzero(breaks) + 1).tolist(), len(speech)]
    return tuple(speech[first:last] for first, last in itertools.pairwise(cuts))


def outside(spans: Spans, length: int) -> Spans:
    edges = [0, *(edge for span in spans for edge in span), length]
    return union(zip(edges[::2], edges[1::2], strict=True))


class Endings(NamedTuple):
    first: Any  # For each turn, its first opening, and the first that outlasts it.
    closing: Any
    missed: Flags
    cut: Flags
    unended: Flags
    latency_ms: Values  # NaN if it was missed, never ended, or was cut and not taken up again.


def endings(truth: Timeline, onset: Values, quiet: Values, ended: Values, clock: Clock) -> Endings:
    first = np.searchsorted(quiet, truth.starts, "right")
    after = np.searchsorted(onset, truth.ends + COLLAR)
    closing = np.maximum(np.searchsorted(ended, truth.ends), first)
    judged, end = (closing < after) & truth.timed, np.append(ended, math.inf)[closing]
    in_time = judged & (end <= truth.deadlines)
    latency = np.where(in_time, (clock.known_at(end) - truth.ends) / _MS, math.nan)
    return Endings(
        first, closing, after <= first, closing > first, judged & ~in_time & truth.endable, latency
    )


class TurnScores(msgspec.Struct, rename="camel", kw_only=True, frozen=True):
    """Counts that add, and each turn's two delays."""

    turns: int
    cut_turns: int
    pauses: int
    cut_pauses: int
    endable_turns: int
    unended_turns: int
    missed_turns: int
    turns_short: int
    turns_medium: int
    turns_long: int
    missed_short: int
    missed_medium: int
    missed_long: int
    false_starts: int
    false_barge_ins: int
    replies: int
    interrupted_replies: int
    idle_seconds: float
    agent_seconds: float
    held_open_seconds: float
    held_over_agent_seconds: float
    speech_seconds: float
    clipped_seconds: float
    latencies_ms: list[float | None]
    onset_delays_ms: list[float | None]


def score_turns(truth: Timeline, openings: Openings, clock: Clock, prefix: float) -> TurnScores:
    found = endings(truth, openings.onset, openings.quiet, openings.ended, clock)
    short, medium, long = truth.by_length

    false_starts, false_barge_ins, held = without_caller(truth, openings)
    passed = intersection(truth.speech, union(openings.segments(prefix, truth.length)))
    return TurnScores(
        turns=len(truth.turns),
        cut_turns=int(found.cut.sum()),
        pauses=sum(len(_pauses(turn)) for turn in truth.turns),
        cut_pauses=len(cut_pauses(truth, openings, found)),
        endable_turns=int(truth.endable.sum()),
        unended_turns=int(found.unended.sum()),
        missed_turns=int(found.missed.sum()),
        turns_short=int(short.sum()),
        turns_medium=int(medium.sum()),
        turns_long=int(long.sum()),
        missed_short=int(found.missed[short].sum()),
        missed_medium=int(found.missed[medium].sum()),
        missed_long=int(found.missed[long].sum()),
        false_starts=int(false_starts.sum()),
        false_barge_ins=int(false_barge_ins.sum()),
        replies=len(np.unique(truth.reply_numbers)),
        interrupted_replies=len(interruptions(truth, openings)),
        idle_seconds=_seconds(size_of(truth.idle)),
        agent_seconds=_seconds(size_of(truth.replying)),
        held_open_seconds=_seconds(size_of(intersection(held, truth.idle))),
        held_over_agent_seconds=_seconds(size_of(intersection(held, truth.replying))),
        speech_seconds=_seconds(size_of(truth.speech)),
        clipped_seconds=_seconds(size_of(truth.speech) - size_of(passed)),
        latencies_ms=_listed(found.latency_ms),
        onset_delays_ms=_listed(onset_delays_ms(truth, openings, found, clock)),
    )


def without_caller(truth: Timeline, openings: Openings) -> tuple[Flags, Flags, Spans]:
    """Which openings are false starts, which are false barge-ins, and all the time that counts as held open."""
    false_starts = _unprompted(truth, openings.onset, openings.started, truth.idle)
    false_barge_ins = _unprompted(truth, openings.interrupting, openings.interrupted, truth.replying)
    # The wait after a real turn is the endpointer's job. After a false start it is not.
    held = _spans(openings.onset, np.where(false_starts, openings.ended, openings.quiet), truth.length)
    return false_starts, false_barge_ins, held


def _pauses(turn: Spans) -> list[tuple[int, int]]:
    return [
        (end, start) for (_, end), (start, _) in itertools.pairwise(turn) if start - end >= SHORTEST_PAUSE
    ]


def cut_pauses(truth: Timeline, openings: Openings, found: Endings) -> Spans:
    """Each cutoff is put down to the pause that holds most of its silence."""
    cut = set()
    for turn, first, closing in zip(truth.turns, found.first, found.closing, strict=True):
        pauses = _pauses(turn)
        for quiet, ended in zip(openings.quiet[first:closing], openings.ended[first:closing], strict=True):
            overlaps = ((min(end, ended) - max(start, quiet), start, end) for start, end in pauses)
            overlap, start, end = max(overlaps, default=(0, 0, 0))
            if overlap > 0:
                cut.add((start, end))
    return tuple(sorted(cut))


def onset_delays_ms(truth: Timeline, openings: Openings, found: Endings, clock: Clock) -> Values:
    onset, started = (np.append(each, math.inf)[found.first] for each in (openings.onset, openings.started))
    fresh = ~found.missed & (onset >= truth.starts - COLLAR)
    return np.where(fresh, (clock.known_at(started) - truth.starts) / _MS, math.nan)


def _unprompted(truth: Timeline, since: Values, decided: Values, during: Spans) -> Flags:
    """Which decisions fell in `during`, with none of the caller's speech behind them."""
    return np.asarray(
        (covered_between(truth.busy, since, decided) == 0)
        & (covered_between(during, decided - 1, decided) > 0)
    )


def interruptions(truth: Timeline, openings: Openings) -> list[int]:
    """For each reply that it would stop, the first place at which it would."""
    stopping = _spans(
        openings.interrupted - 1, np.maximum(openings.quiet, openings.interrupted), truth.length
    )
    stops = np.isfinite(openings.interrupted)
    needed = min(openings.interrupted[stops] - openings.interrupting[stops], default=0)
    starts, ends = truth.stoppable(needed)
    places: dict[float, int] = {}
    for span in np.flatnonzero(covered_between(stopping, starts, ends) > 0):
        first, _ = stopping[bisect.bisect_right(stopping, starts[span], key=lambda each: each[1])]
        places.setdefault(truth.reply_numbers[span], max(first, round(starts[span])))
    return list(places.values())


def _spans(starts: Values, ends: Values, length: int) -> Spans:
    firsts, lasts = (np.minimum(each, length).round().astype(int).tolist() for each in (starts, ends))
    return union(zip(firsts, lasts, strict=True))


def _seconds(samples: int) -> float:
    return round(samples / LABEL_RATE, 4)


def _listed(values: Values) -> list[float | None]:
    return [None if math.isnan(value) else round(value, 3) for value in values.tolist()]
