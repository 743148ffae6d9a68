"""The report's main table: in each condition, the set-ups that a user would choose between."""

from collections.abc import Iterator, Sequence

from nulltest.base.backends import PASSTHROUGH, RAW
from nulltest.report.document import Block, Bullets, Cell, Judged, Paragraph, Section, Table
from nulltest.report.few_cases import noted
from nulltest.report.formatting import NONE, interval
from nulltest.report.provenance import condition_name, flagged, non_commercial_note, overlap
from nulltest.report.turns.figures import (
    COLUMNS,
    Labels,
    against_baseline,
    against_quiet,
    as_recorded,
    few_cases,
    marked,
    words_behind,
    written,
)
from nulltest.report.turns.moments import moments_behind
from nulltest.report.turns.words import LOOPS, judged_rate
from nulltest.report.wording import rate_name
from nulltest.results.records import EngineRecord
from nulltest.results.turns.choice import choose
from nulltest.results.turns.figures import TurnFigure
from nulltest.results.turns.setups import AGAINST_QUIET, TurnCell
from nulltest.results.turns.summary import TurnSummary

_TITLES = {
    TurnFigure.REPLIES_INTERRUPTED: "Replies interrupted %",
    TurnFigure.NEVER_ENDS: "Turns that never end %",
    TurnFigure.MISSED: "Turns missed %",
    TurnFigure.CUTOFFS_PER_TURN: "Turns cut off %",
    TurnFigure.ONSET_DELAY: "Onset ms",
    TurnFigure.LATENCY_MEAN: "End of turn ms",
}
_FLATTERED = (TurnFigure.MISSED, TurnFigure.CUTOFFS_PER_TURN)


def by_condition(summary: TurnSummary) -> Section:
    labels, cells = Labels.of(summary), _shown(summary)
    conditions = {each.name: condition_name(each) for each in summary.conditions}
    has_quiet = any(cell.against_quiet for cell in cells)
    header = [
        f"{title} *" if has_quiet and name in AGAINST_QUIET else title for name, title in _TITLES.items()
    ]
    lines: list[list[Cell]] = [
        [
            conditions[cell.condition or summary.conditions[0].name],
            flagged(labels.setup(cell), *_engines(summary, [cell])),
            *(_figure(cell, name) for name in _TITLES),
        ]
        for cell in cells
    ]
    if summary.pipelines:
        header.append(f"{rate_name(summary.unit)} %")
        lines = [[*line, _words(summary, cell)] for line, cell in zip(lines, cells, strict=True)]
    opening = Paragraph(
        f"With the endpointer {labels.endpointers[cells[0].endpointer]}. Each set-up is compared with "
        f"{labels.setup(cells[0])} in the same condition: ▼ better, ▲ worse, = a tie, and no mark if this run "
        "cannot tell. The brackets hold the interval of that change."
    )
    notes = list(_notes(summary, labels, cells))
    table = Table(["Condition", "Set-up"], header, lines)
    blocks: list[Block] = [opening, table, Bullets(notes)] if notes else [opening, table]
    return Section("By condition", [*blocks, *non_commercial_note(summary.conditions)])


def _shown(summary: TurnSummary) -> list[TurnCell]:
    """Each detector on raw audio, each enhancer before the first detector, and the best rival if it is neither."""
    baseline, rival, _ = choose(summary.results)
    return [
        cell
        for cell in summary.results
        if (cell.condition or len(summary.conditions) == 1)
        and cell.endpointer == baseline.endpointer
        and cell.backend != PASSTHROUGH
        and (cell.backend == RAW or cell.vad == baseline.vad or (rival and cell.setup == rival.setup))
    ]


def _engines(summary: TurnSummary, cells: Sequence[TurnCell]) -> list[EngineRecord]:
    return [
        *(each for each in summary.detectors if any(cell.vad == each.id for cell in cells)),
        *(each for each in summary.backends if any(cell.backend == each.id for cell in cells)),
    ]


def _is_held_open(cell: TurnCell) -> bool:
    return (cell.figures[TurnFigure.HELD_OPEN].value or 0) > 0.5


def _figure(cell: TurnCell, name: TurnFigure) -> Judged:
    is_across = cell.against_quiet and name in AGAINST_QUIET
    change = against_quiet(cell, name) if is_across else against_baseline(cell, name)
    verdict = change.verdict if change else None
    notes = [few_cases(cell, name, change)]
    if name in _FLATTERED and _is_held_open(cell) and not (change and change.delta > 0):
        notes.insert(0, "held open")
    elif change and change.delta_interval:
        column = COLUMNS[name]
        notes.insert(0, interval(change.delta_interval, column.scale, f"+{column.form}"))
    text = noted(written(cell, name), "; ".join(filter(None, notes)))
    return Judged(marked(text, verdict, cell.failed_streams), verdict, moments_behind(name, cell))


def _words(summary: TurnSummary, cell: TurnCell) -> Cell:
    words = words_behind(summary, cell)
    if words is None:
        return NONE
    change = words.against_raw
    text = noted(judged_rate(words), interval(change.interval) if change.interval else None)
    return Judged(marked(text, change.verdict, words.failed_clips), change.verdict)


def _notes(summary: TurnSummary, labels: Labels, cells: Sequence[TurnCell]) -> Iterator[str]:
    if any(cell.against_quiet for cell in cells):
        yield (
            f"* These are compared with {labels.setup(cells[0])} on {as_recorded(summary)}, call by call, "
            "because a detector that the background holds open misses nothing and cuts nobody off."
        )
    if any(map(_is_held_open, cells)):
        yield "Held open: the endpointer was open for over half of the time in which the caller had no turn."
    words = [found for cell in cells if (found := words_behind(summary, cell))]
    if words:
        yield (
            f"The {rate_name(summary.unit)} is that of {words[0].stt} on the raw audio that a set-up lets through. "
            "Other voices that get through count as errors."
        )
    if any(each.loops for each in words):
        yield LOOPS
    if any(cell.failed_streams for cell in cells) or any(each.failed_clips for each in words):
        yield "! Some recordings failed."
    for engine in _engines(summary, cells):
        if any(not each.via for each in engine.training_overlap or []):
            yield f"{engine.label} was trained on {engine.trained_on}. {overlap(engine)}"
