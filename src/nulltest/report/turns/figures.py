"""How the turn figures are titled and written, and what their engines are called."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from nulltest.base.backends import RAW
from nulltest.report.few_cases import FEW_CASES, FEW_SECONDS, few_of
from nulltest.report.formatting import NONE, number
from nulltest.report.wording import MARKS
from nulltest.results.paired import Delay
from nulltest.results.turns.figures import METRICS, FigureChange, TurnFigure
from nulltest.results.turns.pipelines import PipelineCell
from nulltest.results.turns.setups import TurnCell
from nulltest.results.turns.summary import TurnSummary


class Column(NamedTuple):
    title: str
    scale: int  # What the figure is multiplied by.
    form: str


COLUMNS = {
    TurnFigure.LATENCY_MEAN: Column("Latency ms", 1, ".0f"),
    TurnFigure.LATENCY_P50: Column("P50", 1, ".0f"),
    TurnFigure.LATENCY_P90: Column("P90", 1, ".0f"),
    TurnFigure.CUTOFFS_PER_TURN: Column("Turns cut off %", 100, ".1f"),
    TurnFigure.CUTOFFS_PER_PAUSE: Column("Pauses cut %", 100, ".1f"),
    TurnFigure.NEVER_ENDS: Column("Never end %", 100, ".1f"),
    TurnFigure.FALSE_BARGE_INS: Column("False barge-ins a min", 1, ".1f"),
    TurnFigure.REPLIES_INTERRUPTED: Column("Replies interrupted %", 100, ".1f"),
    TurnFigure.FALSE_STARTS: Column("False starts a min", 1, ".1f"),
    TurnFigure.HELD_OPEN: Column("Held open %", 100, ".1f"),
    TurnFigure.MISSED: Column("Missed %", 100, ".1f"),
    TurnFigure.MISSED_SHORT: Column("Missed, to 0.3 s %", 100, ".0f"),
    TurnFigure.MISSED_MEDIUM: Column("0.3 to 1 s %", 100, ".0f"),
    TurnFigure.MISSED_LONG: Column("Longer %", 100, ".0f"),
    TurnFigure.ONSET_DELAY: Column("Onset delay ms", 1, ".0f"),
    TurnFigure.CLIPPED_SPEECH: Column("Speech clipped %", 100, ".1f"),
}


@dataclass(frozen=True)
class Labels:
    """By id, in the run's order."""

    backends: dict[str, str]
    detectors: dict[str, str]
    endpointers: dict[str, str]

    @classmethod
    def of(cls, summary: TurnSummary, longest: int | None = None) -> Self:
        return cls(
            {each.id: each.label[:longest] for each in summary.backends},
            {each.id: each.label[:longest] for each in summary.detectors},
            {each.id: each.label[:longest] for each in summary.endpointers},
        )

    def setup(self, cell: TurnCell | PipelineCell) -> str:
        detector = self.detectors[cell.vad]
        return detector if cell.backend == RAW else f"{self.backends[cell.backend]} before {detector}"


def as_recorded(summary: TurnSummary) -> str:
    """The audio of the condition that adds nothing."""
    if summary.corpus.composed:
        return "the speech as recorded"
    return "the calls as recorded" if summary.corpus.is_public else "your calls as recorded"


def against_baseline(cell: TurnCell, name: TurnFigure) -> FigureChange | None:
    return (cell.against_baseline or {}).get(name)


def against_quiet(cell: TurnCell, name: TurnFigure) -> FigureChange | None:
    return (cell.against_quiet or {}).get(name)


def words_behind(summary: TurnSummary, cell: TurnCell) -> PipelineCell | None:
    """What the first recognizer made of the raw audio that a set-up with the first endpointer lets through."""
    place = cell.backend, cell.vad, cell.condition
    own = (each for each in summary.pipelines if (each.backend, each.vad, each.condition) == place)
    return next((each for each in own if each.pipeline != "enhanced"), None)


def marked(text: str, verdict: str | None, failed: int) -> str:
    marks = MARKS.get(verdict or "", "")
    if failed:
        marks += "!"
    return f"{marks} {text}".strip()


def written(cell: TurnCell, name: TurnFigure) -> str:
    value, column = cell.figures[name].value, COLUMNS[name]
    return NONE if value is None else number(column.scale * value, column.form)


def rests_on(cell: TurnCell, name: TurnFigure) -> str | None:
    """What a figure rests on, if that is little."""
    metric, among = METRICS[name], cell.figures[name].of
    if isinstance(metric, Delay):
        return _few_turns(cell, among)
    if metric.is_share and metric.is_count:
        return f"of {among:.0f}" if 0 < among < FEW_CASES else None
    seconds = among if metric.is_share else among * 60
    return f"in {seconds:.2g} s" if 0 < seconds < FEW_SECONDS else None


def few_cases(cell: TurnCell, name: TurnFigure, change: FigureChange | None) -> str | None:
    """What a figure or its verdict rests on, if that is little. A delay is compared on the turns that both have."""
    if note := rests_on(cell, name):
        return note
    if change and change.verdict in MARKS and change.pairs and (few := _few_turns(cell, change.pairs)):
        return f"compared on {few}"
    return None


def _few_turns(cell: TurnCell, count: float) -> str | None:
    few = few_of(count, cell.figures[TurnFigure.MISSED].of)
    return f"{few} turns" if few else None
