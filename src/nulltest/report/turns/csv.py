"""The turn benchmark as CSV: a line for each figure of each cell."""

from nulltest.report.formatting import to_csv
from nulltest.report.turns.figures import against_baseline, against_quiet
from nulltest.results.turns.figures import FigureChange, Measured, TurnFigure
from nulltest.results.turns.pipelines import PipelineCell
from nulltest.results.turns.setups import TurnCell
from nulltest.results.turns.summary import Lead, TurnSummary

_COLUMNS = (
    *("condition", "backend", "vad", "endpointer", "pipeline", "stt", "status"),
    *("figure", "value", "low", "high", "of", "delta", "deltaLow", "deltaHigh", "verdict", "cause"),
    *(
        f"{against}{part}"
        for against in ("baseline", "quiet")
        for part in ("Delta", "Low", "High", "Verdict")
    ),
)
_POOLED = "(pooled)"
_NO_ENDS = (None, None)


def csv(summary: TurnSummary) -> str:
    lines = [_turn_line(cell, name) for cell in summary.results for name in TurnFigure]
    if summary.lead:
        lines += [_pipeline_line(cell, summary.lead) for cell in summary.pipelines]
    lines += [_faults_line(cell, cell.faults_per_turn) for cell in summary.results if cell.faults_per_turn]
    if summary.lead:
        lines += [line for cell in summary.pipelines for line in _loop_lines(cell, summary.lead)]
    return to_csv(_COLUMNS, lines)


def _turn_line(cell: TurnCell, name: TurnFigure) -> dict[str, object]:
    line = _level(cell, name, cell.figures[name])
    if change := cell.figures[name].change:
        line |= {"delta": change.delta, "verdict": change.verdict, "cause": change.cause}
        line["deltaLow"], line["deltaHigh"] = change.delta_interval or _NO_ENDS
    return (
        line
        | _against("baseline", against_baseline(cell, name))
        | _against("quiet", against_quiet(cell, name))
    )


def _faults_line(cell: TurnCell, faults: Measured) -> dict[str, object]:
    return _level(cell, "faultsPerTurn", faults) | _against("baseline", faults.change)


def _level(cell: TurnCell, name: str, figure: Measured) -> dict[str, object]:
    low, high = figure.interval or _NO_ENDS
    return {
        "condition": cell.condition or _POOLED,
        "backend": cell.backend,
        "vad": cell.vad,
        "endpointer": cell.endpointer,
        "status": cell.status,
        "figure": name,
        "value": figure.value,
        "low": low,
        "high": high,
        "of": figure.of,
    }


def _against(what: str, change: FigureChange | None) -> dict[str, object]:
    if change is None:
        return {}
    low, high = change.delta_interval or _NO_ENDS
    return {
        f"{what}Delta": change.delta,
        f"{what}Low": low,
        f"{what}High": high,
        f"{what}Verdict": change.verdict,
    }


def _pipeline_line(cell: PipelineCell, lead: Lead) -> dict[str, object]:
    change = cell.against_raw
    low, high = change.interval or _NO_ENDS
    return {
        "condition": cell.condition or _POOLED,
        "backend": cell.backend,
        "vad": cell.vad,
        "endpointer": lead.endpointer,
        "pipeline": cell.pipeline,
        "stt": cell.stt,
        "status": cell.status,
        "figure": "wer",
        "value": cell.errors.wer,
        "of": cell.errors.wer_ref_words,
        "delta": change.delta,
        "deltaLow": low,
        "deltaHigh": high,
        "verdict": change.verdict,
        "cause": change.cause,
    }


def _loop_lines(cell: PipelineCell, lead: Lead) -> list[dict[str, object]]:
    """The judged WER and the share of clips with a loop, if this pipeline or its baseline looped."""
    change = cell.against_raw.loop_change
    if not (cell.loops or change):
        return []
    words = _pipeline_line(cell, lead)
    loops = words | {"figure": "loops", "value": cell.loops / cell.clips, "of": cell.clips, "cause": None}
    if change:
        loops |= {"delta": change.delta, "verdict": change.verdict}
        loops["deltaLow"], loops["deltaHigh"] = change.interval or _NO_ENDS
    return [words | {"figure": "judgedWer", "value": cell.judged_wer}, loops]
