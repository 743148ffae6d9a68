"""The choice of the detector, its feed and its endpointer, by weighted faults in the turns."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from nulltest.results.paired import Change
from nulltest.results.plain import extended
from nulltest.results.tune.advice import advise
from nulltest.results.tune.feeds import (
    Changes,
    DetectorFeed,
    FaultsChange,
    Figure,
    PickedArm,
    PresetArm,
    Shortfall,
    TurnArm,
    TurnTotals,
)
from nulltest.results.tune.trial import trial, trial_of_means
from nulltest.results.turns.figures import SHARE_MARGIN
from nulltest.run.endpointing import Endpointing, clock_of
from nulltest.run.engine import Engine
from nulltest.run.inputs import Input
from nulltest.run.streams import Stream
from nulltest.scoring import faults
from nulltest.scoring.choosing import (
    Budgets,
    Counts,
    Pick,
    all_faults,
    best_endpointer,
    harm,
    least_harm,
    unanswered,
    waits,
)
from nulltest.scoring.clocks import slower
from nulltest.scoring.frames import LABEL_RATE
from nulltest.scoring.turns import Clock, TurnScores, score_turns
from nulltest.scoring.verdicts import Values
from nulltest.studies.tune.contest import Contest, rounded
from nulltest.studies.tune.endpointers import grid, plain_endpointer, prices, tuned_settings
from nulltest.studies.tune.front_end import Choice
from nulltest.studies.tune.halves import Half, Halves
from nulltest.studies.tune.today import preset_of
from nulltest.studies.turns.inputs import timeline
from nulltest.studies.turns.lineup import PreparedEndpointer

_SHORTFALLS: tuple[Shortfall | None, ...] = (None, "cutoffs", "latency", "turns")
_ONSET_MS, _ONSETS = len(faults.COLUMNS), len(faults.COLUMNS) + 1  # Two more columns of a held-out table.
_MARGIN_MS = 50


class _Picked(NamedTuple):
    setup: Choice
    is_tuned: bool
    pick: Pick


@dataclass(frozen=True)
class TurnChoice:
    contest: Contest
    listener_for: Callable[[Input, Engine], Engine]  # The network that runs where a detector was named.
    budgets: Budgets
    turn_gap_ms: float

    def choose(self, halves: Halves, feeds: Sequence[Choice]) -> tuple[Choice, DetectorFeed]:
        """The front end to write, and the evidence. `feeds` all have today's endpointer, and today's is the first."""
        today, half = feeds[0], halves.held_out
        tried = [
            PreparedEndpointer(each, None)
            for each in grid(today.endpointer.settings, self.budgets.latency_ms)
        ]
        picked = self._picked(halves.choosing, feeds, tried)
        parts = {place: _new_parts(each, today) for place, each in enumerate(picked)}
        best = least_harm({place: picked[place].pick for place in parts if parts[place]}, parts)
        challenger = today if best is None else picked[best].setup

        todays, own = self._held_out(half, [today, challenger])
        weights, family, seconds = self.contest.weights, self.contest.family, half.seconds()
        judged = trial(harm(own), harm(todays), weights, family, SHARE_MARGIN)
        wait = trial_of_means(waits(own), waits(todays), weights, family, _MARGIN_MS)
        arm = self._arm(challenger, own, half)
        untuned = extended(
            self._arm(today, todays, half), PresetArm, preset=preset_of(today.endpointer.settings)
        )
        advice = advise(arm, untuned, judged, wait, self.budgets)
        chosen = challenger if advice == "tuned" else today
        return chosen, DetectorFeed(
            advice=advice,
            backend=chosen.backend.id,
            best_tuned=challenger.backend.id,
            against_preset=FaultsChange.of(
                trial(all_faults(own), all_faults(todays), weights, 1, SHARE_MARGIN), seconds
            ),
            challenger=None if best is None else challenger.backend.id,
            trial=None if best is None else FaultsChange.of(judged, seconds),
            changes=self._changes(own, todays, Change.of(wait, seconds), seconds),
            drops_turn_model=challenger.endpointer.model is not today.endpointer.model,
            speakers=halves.sizes(),
            endpointers_tried=len(tried),
            choosing=list(map(_picked_arm, picked)),
            held_out=[arm],
            untuned=untuned,
        )

    def _picked(
        self, half: Half, feeds: Sequence[Choice], tried: Sequence[PreparedEndpointer]
    ) -> list[_Picked]:
        """Each feed with today's endpointer and with its best one. A feed that fails on any stream has neither."""
        today, others = feeds[0].endpointer.settings, [each.settings for each in tried]

        @functools.cache
        def plain(block: float) -> list[faults.PlainEndpointer]:
            return [plain_endpointer(each, 1000 * block / LABEL_RATE) for each in others]

        def count(stream: Stream, feed: Choice) -> Values:
            heard, truth = self._endpointing(stream, feed), timeline(stream.item, self.turn_gap_ms)
            block = heard.detector.block
            found = faults.count_faults(
                truth, heard.scores, heard.volumes, block, _clock(stream, feed), plain(block)
            )
            # Whole numbers add up alike in any order.
            return np.vstack([faults.counts_of(self._scores(heard, feed)), found]).round()

        totals = np.zeros((len(feeds), 1 + len(tried), len(faults.COLUMNS), len(half.conditions)))
        for item, by_feed in self.contest.over("Turns: choosing", half, feeds, count):
            for own, counts in zip(totals, by_feed, strict=True):
                own[..., half.conditions.index(item.condition.name)] += np.nan if counts is None else counts

        picked, weights, priced = [], self.contest.weights, prices(today, others)
        for feed, own in zip(feeds, totals, strict=True):
            if np.isnan(own).any():
                continue
            picked.append(_Picked(feed, False, best_endpointer(own[:1], weights, self.budgets)))
            best = best_endpointer(own[1:], weights, self.budgets, priced)
            if others[best.endpointer].behaviour() != today.behaviour():
                picked.append(_Picked(replace(feed, endpointer=tried[best.endpointer]), True, best))
        return picked

    def _endpointing(self, stream: Stream, setup: Choice) -> Endpointing:
        detector = self.listener_for(stream.item, setup.detector)
        return Endpointing(stream, detector, stream.scores(detector))

    def _scores(self, heard: Endpointing, setup: Choice) -> TurnScores:
        """Through the endpointer that a live call runs."""
        with (setup.endpointer.model or setup.detector).blamed():
            openings = heard.openings(*setup.endpointer)
        truth = timeline(heard.stream.item, self.turn_gap_ms)
        return score_turns(truth, openings, _clock(heard.stream, setup), 0)

    def _held_out(self, half: Half, setups: Sequence[Choice]) -> list[Values]:
        def count(stream: Stream, setup: Choice) -> Values:
            scores = self._scores(self._endpointing(stream, setup), setup)
            onsets = [delay for delay in scores.onset_delays_ms if delay is not None]
            return np.append(faults.counts_of(scores), [sum(onsets), len(onsets)])

        found = list(self.contest.over("Turns: held out", half, setups, count))
        return [
            half.table(((item, counts[place]) for item, counts in found), _ONSETS + 1)
            for place in range(len(setups))
        ]

    def _changes(self, own: Values, todays: Values, wait: Change, seconds: float) -> Changes:
        weights = self.contest.weights

        def per_turn(column: int) -> Change:
            sides = Counts(own[column], own[faults.TURNS]), Counts(todays[column], todays[faults.TURNS])
            return Change.of(trial(*sides, weights, 1, SHARE_MARGIN), seconds)

        onsets = Counts(own[_ONSET_MS], own[_ONSETS]), Counts(todays[_ONSET_MS], todays[_ONSETS])
        return Changes(
            interrupted=per_turn(faults.INTERRUPTED),
            missed=per_turn(faults.MISSED),
            never_ends=per_turn(faults.UNENDED),
            cutoffs=per_turn(faults.CUT),
            wait_ms=wait,
            onset_ms=Change.of(trial_of_means(*onsets, weights, 1, _MARGIN_MS), seconds),
        )

    def _arm(self, setup: Choice, table: Values, half: Half) -> TurnArm:
        figure = self.contest.figure

        def per_turn(column: int) -> Figure:
            return figure(Counts(table[column], table[faults.TURNS]))

        return TurnArm(
            backend=setup.backend.id,
            vad=setup.detector.id,
            endpointer=tuned_settings(setup.endpointer.settings),
            failed=bool(np.isnan(table).any()),
            faults=figure(all_faults(table)),
            cutoffs=per_turn(faults.CUT),
            missed=per_turn(faults.MISSED),
            never_ends=per_turn(faults.UNENDED),
            interrupted=per_turn(faults.INTERRUPTED),
            unanswered=figure(unanswered(table)),
            latency_ms=figure(Counts(table[faults.LATENCY_MS], table[faults.TIMED]), counted=False),
            wait_ms=figure(waits(table), counted=False),
            answered_turns=int(np.nansum(table[faults.TIMED])),
            conditions={name: _turn_totals(sums) for name, sums in half.totals(table).items()},
        )


def _clock(stream: Stream, setup: Choice) -> Clock:
    """A turn's end waits for the recognizer's audio too."""
    rate = stream.item.facts.sample_rate
    return slower(clock_of(setup.backend, rate), clock_of(setup.recognizer_backend, rate))


def _new_parts(picked: _Picked, today: Choice) -> int:
    own = picked.setup
    return sum([own.backend is not today.backend, own.detector is not today.detector, picked.is_tuned])


def _picked_arm(picked: _Picked) -> PickedArm:
    setup, is_tuned, pick = picked
    return PickedArm(
        backend=setup.backend.id,
        vad=setup.detector.id,
        is_tuned=is_tuned,
        endpointer=tuned_settings(setup.endpointer.settings),
        misses=_SHORTFALLS[pick.shortfall],
        faults=rounded(pick.faults),
        latency_ms=rounded(pick.latency_ms),
        cutoffs=rounded(pick.cutoffs),
    )


def _turn_totals(sums: Sequence[int]) -> TurnTotals:
    return TurnTotals(
        turns=sums[faults.TURNS],
        cutoffs=sums[faults.CUT],
        missed=sums[faults.MISSED],
        never_ends=sums[faults.UNENDED],
        interrupted=sums[faults.INTERRUPTED],
    )
