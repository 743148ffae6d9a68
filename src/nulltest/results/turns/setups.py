"""Each set-up's figures, and how they compare.

A set-up is a backend, a detector and an endpointer. Its baseline is the first detector on raw audio, with the
same endpointer. There are three comparisons, each with its own families:

    an enhancer against raw, before the same detector
    any set-up against its baseline, in the same condition
    any set-up against its baseline on the quiet line, for the figures that a held-open endpointer flatters
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from nulltest.base.backends import PASSTHROUGH, RAW
from nulltest.results.paired import ClusterBy, Paired, paired
from nulltest.results.plain import Inline, Record
from nulltest.results.records import ConditionRecord
from nulltest.results.turns.figures import (
    FLATTERED_IF,
    FigureChange,
    Measured,
    TurnFigure,
    change_in,
    is_held_open,
    measure,
    measure_faults,
)
from nulltest.results.turns.rows import TurnRow
from nulltest.results.turns.scopes import CellStatus, Scope, cell_status, is_rival, scopes_of
from nulltest.scoring.frames import LABEL_RATE
from nulltest.scoring.turns import PATIENCE

AGAINST_QUIET = (
    TurnFigure.MISSED,
    TurnFigure.CUTOFFS_PER_TURN,
    TurnFigure.ONSET_DELAY,
    TurnFigure.LATENCY_MEAN,
)
# Within one condition, missed turns have no such guard, as it would hide a set-up that loses the caller.
_FLATTERED_AGAINST_QUIET = {**FLATTERED_IF, TurnFigure.MISSED: is_held_open}


class Setup(NamedTuple):
    backend: str
    vad: str
    endpointer: str


class TurnCell(Record, kw_only=True):
    backend: str
    vad: str
    endpointer: str
    condition: str | None
    status: CellStatus
    failed_streams: int
    wait_with_failures_ms: float | None
    faults_per_turn: Measured | None = None  # Its change is against the baseline.
    against_baseline: dict[TurnFigure, FigureChange] | None = None  # None for the baseline itself.
    against_quiet: dict[TurnFigure, FigureChange] | None = None  # None for the pool and the quiet line.
    figures: Inline[dict[TurnFigure, Measured]]  # Their changes are against raw, before the same detector.

    @property
    def setup(self) -> Setup:
        return Setup(self.backend, self.vad, self.endpointer)


class Families(Record):
    """How many comparisons of each figure share the chance of error."""

    pooled: int  # These two are of enhancers against raw.
    cells: int
    baseline_pooled: int = 0
    baseline_cells: int = 0
    quiet_cells: int = 0


def quiet_line(conditions: Iterable[ConditionRecord]) -> str | None:
    """The condition that leaves the audio as it was recorded."""
    return next((each.name for each in conditions if not each.steps), None)


class Setups:
    def __init__(
        self, rows: Sequence[TurnRow], conditions: Sequence[ConditionRecord], cluster_by: ClusterBy
    ) -> None:
        self._rows: dict[Setup, list[TurnRow]] = defaultdict(list)
        for row in rows:
            self._rows[Setup(row.backend, row.vad, row.endpointer)].append(row)
        self._first_detector = rows[0].vad if rows else ""
        self._conditions, self._cluster_by = conditions, cluster_by
        self._quiet = quiet_line(conditions)
        self._degraded = [
            each.name for each in conditions if self._quiet and each.steps and not each.speechless
        ]

        enhanced = sum(is_rival(setup.backend) for setup in self._rows)
        judged = [setup for setup in self._rows if setup.backend != PASSTHROUGH]
        rivals = sum(setup != self._baseline_of(setup) for setup in judged)
        self.families = Families(
            pooled=enhanced,
            cells=enhanced * len(conditions),
            baseline_pooled=rivals,
            baseline_cells=rivals * len(conditions),
            quiet_cells=len(judged) * len(self._degraded),
        )

    def cells(self) -> list[TurnCell]:
        of_enhancers = scopes_of(self._conditions, self.families.pooled)
        of_rivals = scopes_of(self._conditions, self.families.baseline_pooled)
        return [
            self._cell(setup, scope, rivals.family)
            for scope, rivals in zip(of_enhancers, of_rivals, strict=True)
            for setup in self._rows
        ]

    def _baseline_of(self, setup: Setup) -> Setup:
        return Setup(RAW, self._first_detector, setup.endpointer)

    def _cell(self, setup: Setup, scope: Scope, rivals: int) -> TurnCell:
        rows = scope.rows_of(self._rows[setup])
        scored = [row for row in rows if row.is_scored()]
        failed = len(rows) - len(scored)

        def against(other: Setup) -> Paired[TurnRow]:
            partners = [] if other == setup else scope.rows_of(self._rows.get(other, []))
            return paired(scored, partners, TurnRow.is_scored, self._cluster_by)

        raw, baseline = against(setup._replace(backend=RAW)), against(self._baseline_of(setup))
        return TurnCell(
            backend=setup.backend,
            vad=setup.vad,
            endpointer=setup.endpointer,
            condition=scope.condition,
            status=cell_status(failed, len(rows)),
            failed_streams=failed,
            wait_with_failures_ms=_wait_with_failures_ms(scored),
            faults_per_turn=measure_faults(scored, baseline, rivals),
            against_baseline=_known({name: change_in(baseline, name, rivals) for name in TurnFigure}),
            against_quiet=self._against_quiet(setup, scope.condition, scored),
            figures={
                name: measure(scored, name, self._cluster_by, change_in(raw, name, scope.family))
                for name in TurnFigure
            },
        )

    def _against_quiet(
        self, setup: Setup, condition: str | None, scored: Sequence[TurnRow]
    ) -> dict[TurnFigure, FigureChange] | None:
        """Each call is paired with itself as it was recorded."""
        if condition is None or condition not in self._degraded:
            return None
        baseline = self._rows.get(self._baseline_of(setup), [])
        quiet = [replace(row, condition=condition) for row in baseline if row.condition == self._quiet]
        pairs = paired(scored, quiet, TurnRow.is_scored, self._cluster_by)
        if any(row.counts.turns != partner.counts.turns for row, partner in pairs.pairs):
            return None  # The condition changed what the caller says.
        family = self.families.quiet_cells
        return _known(
            {name: change_in(pairs, name, family, _FLATTERED_AGAINST_QUIET) for name in AGAINST_QUIET}
        )


def _known(changes: dict[TurnFigure, FigureChange | None]) -> dict[TurnFigure, FigureChange] | None:
    return {name: change for name, change in changes.items() if change} or None


def _wait_with_failures_ms(scored: Sequence[TurnRow]) -> float | None:
    """As the sweep counts it, so that a preset can be drawn beside its curves."""
    waits = [wait for row in scored for wait in row.counts.latencies_ms if wait is not None]
    failures = sum(row.counts.unended_turns + row.counts.missed_turns for row in scored)
    waits += [1000 * PATIENCE / LABEL_RATE] * failures
    return round(float(np.mean(waits)), 1) if waits else None
