"""Which set-up to run. It is chosen among those with the first endpointer, by their faults in all conditions."""

from collections.abc import Sequence
from typing import NamedTuple

from nulltest.base.backends import PASSTHROUGH, RAW
from nulltest.results.turns.figures import TurnFigure
from nulltest.results.turns.setups import TurnCell

# In a ranking, a missed turn weighs as much as so many other faults: losing the caller is the worst of them.
MISS_WEIGHT = 3
# An enhancer is one more part to run, so it must save this many more faults for each turn than a detector alone.
_PRICE_OF_AN_ENHANCER = 0.05


class Choice(NamedTuple):
    baseline: TurnCell
    best_rival: TurnCell | None  # None if nothing else was scored.
    switches: bool  # Whether to run it in place of the baseline.

    @property
    def chosen(self) -> TurnCell:
        return self.best_rival if self.best_rival and self.switches else self.baseline


def choose(cells: Sequence[TurnCell]) -> Choice:
    """A rival is chosen only if it is shown to make fewer faults, and the turns that it misses do not undo that."""
    baseline = cells[0]
    rivals = [
        cell
        for cell in cells[1:]
        if (cell.condition, cell.endpointer) == (None, baseline.endpointer)
        and cell.backend != PASSTHROUGH
        and cell.faults_per_turn
        and cell.faults_per_turn.change
    ]
    better = [cell for cell in rivals if cell.faults_per_turn and cell.faults_per_turn.verdict == "better"]
    winners = [cell for cell in better if _harm(cell) < _harm(baseline)]
    return Choice(baseline, min(winners or better or rivals, key=_rank, default=None), bool(winners))


def _harm(cell: TurnCell) -> float:
    faults = cell.faults_per_turn.value if cell.faults_per_turn else None
    return (faults or 0) + (MISS_WEIGHT - 1) * (cell.figures[TurnFigure.MISSED].value or 0)


def _rank(cell: TurnCell) -> float:
    return _harm(cell) if cell.backend == RAW else _harm(cell) + _PRICE_OF_AN_ENHANCER
