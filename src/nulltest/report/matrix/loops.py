"""The section on the recognizer's repetition loops, which are compared on their own."""

from collections.abc import Iterator

from nulltest.base.backends import PASSTHROUGH
from nulltest.report.document import Judged, Paragraph, Section, Table
from nulltest.report.formatting import NONE, interval, percent
from nulltest.results.matrix.cells import Cell
from nulltest.results.matrix.summary import MatrixSummary

_NOTE = (
    "The clips on which the recognizer got stuck repeating itself. A backend that is shown to cause more of them "
    "is never called better or a tie. A condition is listed only where it has a verdict."
)


def sections(summary: MatrixSummary, stt: str, heading: str) -> Iterator[Section]:
    pools = [cell for cell in summary.pooled if cell.loops or cell.change.loop_change]
    decided = [
        cell
        for cell in summary.cells
        if summary.conditions[1:] and (change := cell.change.loop_change) and change.verdict != "cannot tell"
    ]
    rows = [
        _row(cell, summary)
        for cell in (*pools, *decided)
        if cell.stt == stt and (cell.backend != PASSTHROUGH or summary.baseline == PASSTHROUGH)
    ]
    if rows:
        figures = ["Clips with a loop", "In 100 clips", "Change", "Interval"]
        yield Section(
            f"Loops{heading}", [Paragraph(_NOTE), Table(["Backend", "Condition", "Verdict"], figures, rows)]
        )


def _row(cell: Cell, summary: MatrixSummary) -> list[str | Judged]:
    change = cell.change.loop_change
    unjudged = "baseline" if cell.backend == summary.baseline else NONE
    return [
        summary.labels[cell.backend],
        cell.condition or "All",
        Judged(change.verdict, change.verdict) if change else unjudged,
        f"{cell.loops:,}",
        percent(cell.loops / cell.clips),
        percent(change.delta if change else None, "+.1f"),
        interval(change.interval if change else None),
    ]
