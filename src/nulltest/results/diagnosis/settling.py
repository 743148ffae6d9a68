"""The verdict between two set-ups, from a listener's marks on the moments at which they disagree.

Conventions: a difference is the rival minus the first set-up, so below zero favours the rival. Where both agree,
both are right or both are wrong, which changes no difference. An interval holds two doubts: that of the moments
that nobody marked, and that of other callers.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from nulltest.results.diagnosis.records import CallRow, Dispute, Mark, Marks, fair_order, moment_id
from nulltest.results.paired import Change, ClusterBy, cluster_key, within_the_whole
from nulltest.results.plain import Record
from nulltest.scoring.sampled import Kind, caller_shares, total_interval
from nulltest.scoring.verdicts import ALPHA, Cause, Verdict, compare

MISS_WEIGHT = 3  # A missed caller counts as this many false interruptions, and a false turn as half of one.
_MARGIN = 0.02


class Settled(Record, kw_only=True):
    rival: int  # Its place among the run's set-ups.
    moments: int  # Disputed between these two.
    callers: int  # The marks on the sample of those.
    others: int
    unsure: int  # Skipped, or marked "cannot tell".
    overall: Change  # The three below, weighed together, for each of the caller's turns. This is the verdict.
    false_interruptions: Change  # For each of the agent's replies.
    missed: Change  # Stretches of the caller's speech that were not heard at all, for each of their turns.
    false_turns: Change  # Between replies, other sounds that were taken for the caller, for each turn.


class _Stake(NamedTuple):
    """What a disputed moment adds to each difference, once it is known whose it is."""

    interruption: int  # If it is not the caller's.
    turn: int  # If it is not the caller's.
    missed: int  # If it is the caller's.


def sample_of(calls: Sequence[CallRow], marks: Marks) -> list[str]:
    """The moments that the listener went through, in order. A stray mark far beyond them is no part of it."""
    order = [moment.id for moment in fair_order(calls, marks.seed)]
    lead = np.cumsum([0, *(1 if name in marks.marks else -1 for name in order)])
    return order[: len(lead) - 1 - int(np.argmax(lead[::-1]))]


def settle(
    calls: Sequence[CallRow],
    marks: Marks,
    rival: int = 1,
    talkers: Collection[str] | None = None,
    family: float = 1,
) -> Settled:
    """`calls` are all those that were marked. `talkers` keeps some of them, by `CallRow.talker`.

    `family` is the number of rivals that share the chance of error.
    """
    sample = {name: marks.marks.get(name, "cannot tell") for name in sample_of(calls, marks)}
    chosen = [call for call in calls if talkers is None or call.talker in talkers]
    heard = [call for call in chosen if call.hearings]
    trial = _Trial(heard, sample, rival, cluster_key(heard), family, complete=len(heard) == len(chosen))
    kinds = trial.kinds(lambda _: (0, 0)).values()
    turns = trial.turns()
    replies = [
        turn if call.replies is None else len(call.replies) for call, turn in zip(heard, turns, strict=True)
    ]
    stops = trial.change(lambda stake: (0, stake.interruption), replies)
    if stops.interval and all(call.replies is not None for call in heard):  # A reply is stopped at most once.
        stops = replace(stops, interval=within_the_whole(*stops.interval))
    return Settled(
        rival=rival,
        moments=sum(kind.moments for kind in kinds),
        callers=sum(kind.callers for kind in kinds),
        others=sum(kind.others for kind in kinds),
        unsure=sum(kind.unsure for kind in kinds),
        overall=trial.change(
            lambda stake: (2 * MISS_WEIGHT * stake.missed, 2 * stake.interruption + stake.turn), turns, unit=2
        ),
        false_interruptions=stops,
        missed=trial.change(lambda stake: (stake.missed, 0), turns),
        false_turns=trial.change(lambda stake: (0, stake.turn), turns),
    )


def _stake(call: CallRow, dispute: Dispute) -> _Stake:
    sign = 1 if dispute.by_rival else -1
    # Where it is not known when the agent speaks, any false turn may have stopped it.
    stops = dispute.kind == "interruption" or call.replies is None
    return _Stake(sign if stops else 0, 0 if stops else sign, 0 if dispute.heard_by_both else -sign)


_Amounts = Callable[[_Stake], tuple[int, int]]  # What a moment adds if it is the caller's, and if it is not.


@dataclass(frozen=True)
class _Trial:
    calls: Sequence[CallRow]
    sample: Mapping[str, Mark]
    rival: int
    cluster_by: ClusterBy
    family: float
    complete: bool

    @cached_property
    def by_call(self) -> list[list[tuple[_Stake, Mark | None]]]:
        """A moment beyond the sample has no mark."""
        return [
            [
                (_stake(call, each), self.sample.get(moment_id(call, each)))
                for each in call.disputes
                if each.rival == self.rival
            ]
            for call in self.calls
        ]

    def kinds(self, amounts: _Amounts) -> dict[_Stake, Kind]:
        counts: dict[_Stake, Counter[Mark | None]] = defaultdict(Counter)
        for moments in self.by_call:
            for stake, mark in moments:
                counts[stake][mark] += 1
        return {
            stake: Kind(
                own.total(), own["caller"], own["not the caller"], own["cannot tell"], *amounts(stake)
            )
            for stake, own in sorted(counts.items())
        }

    def expected(self, amounts: _Amounts) -> list[float]:
        """For each call. Its unmarked moments are taken to be like the marked ones of their kind.

        A mark's departure from those is scaled up by the moments that it stands for. That leaves the total as it
        is, and shows how much callers differ: a detector that loses a caller loses all of their moments.
        """
        kinds = self.kinds(amounts)
        shares = dict(zip(kinds, caller_shares(list(kinds.values())), strict=True))

        def amount(stake: _Stake, mark: Mark | None) -> float:
            kind, share = kinds[stake], shares[stake]
            if mark in ("caller", "not the caller"):
                share += ((mark == "caller") - share) * kind.moments / (kind.callers + kind.others)
            return share * kind.if_caller + (1 - share) * kind.if_not

        return [sum(amount(*moment) for moment in moments) for moments in self.by_call]

    def turns(self) -> list[float]:
        """For each call, about how many turns the caller takes: those that both hear, and those that one misses."""
        kinds = self.kinds(lambda _: (0, 0))
        shares = dict(zip(kinds, caller_shares(list(kinds.values())), strict=True))
        return [
            call.shared_turns[self.rival] + sum(shares[stake] for stake, _ in moments if stake.missed)
            for call, moments in zip(self.calls, self.by_call, strict=True)
        ]

    def change(self, amounts: _Amounts, wholes: Sequence[float], unit: int = 1) -> Change:
        """The amounts are whole numbers, of which `unit` make one fault."""
        _, clusters = np.unique([getattr(call, self.cluster_by) for call in self.calls], return_inverse=True)
        extra = np.bincount(clusters, self.expected(amounts)) / unit
        whole = np.bincount(clusters, wholes).astype(np.float64)
        across = compare(extra, whole, self.family, _MARGIN, self.complete)
        verdict: Verdict = across.verdict
        cause: Cause | None = across.cause
        interval = None
        if across.delta is not None and across.interval:
            ends = total_interval(list(self.kinds(amounts).values()), ALPHA / self.family / 2)
            least, most = (end / unit / float(whole.sum()) for end in ends)
            reach = across.interval[1] - across.delta
            interval = (
                across.delta - math.hypot(reach, max(across.delta - least, 0)),
                across.delta + math.hypot(reach, max(most - across.delta, 0)),
            )
            if verdict != "cannot tell" and not _holds(verdict, *interval):
                verdict, cause = "cannot tell", "wide interval"
        return Change(
            delta=across.delta,
            interval=interval,
            verdict=verdict,
            cause=cause,
            clusters=across.clusters,
            more_audio_seconds=None,
        )


def _holds(verdict: Verdict, least: float, most: float) -> bool:
    if verdict == "tie":
        return least > -_MARGIN and most < _MARGIN
    return most < 0 if verdict == "better" else least > 0
