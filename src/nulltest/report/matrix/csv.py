"""The enhancer matrix as CSV: a row for each pool, cell and group."""

from typing import Any

from nulltest.report.formatting import to_csv
from nulltest.report.provenance import overlap
from nulltest.results.matrix.cells import Cell
from nulltest.results.matrix.summary import MatrixSummary
from nulltest.results.plain import to_plain
from nulltest.scoring.signals import MEASURES

POOLED = "(pooled)"
_COLUMNS = (
    *("condition", "backend", "stt", "status", "verdict", "wer", "werDelta", "werDeltaLow", "werDeltaHigh"),
    *("werSubstitutions", "werDeletions", "werInsertions", "werRefWords", "clips", "failedClips", "loops"),
    *("restsOnLoops", "moreAudioSeconds", "vadF1", "vadFalseAlarm", "vadMiss", "rtf", "latencyMs"),
    *("license", "nonCommercial", "caveat", "reason", "normalizer", "hardware", "unit", "column", "value"),
    *("inventedPerMinute", "inventedDelta", "inventedDeltaLow", "inventedDeltaHigh"),
    *MEASURES,
    *(
        "latencyWithBlockMs",
        "parameters",
        "streamed",
        "trainedOn",
        "trainingOverlap",
        "verdictAgainstRaw",
        "werDeltaFromRaw",
        "ownRawWer",
        "ownRawInventedPerMinute",
    ),
    *("judgedWer", "loopVerdict", "loopDelta", "loopDeltaLow", "loopDeltaHigh"),
)


def csv(summary: MatrixSummary) -> str:
    return to_csv(
        _COLUMNS, (_row(summary, cell) for cell in (*summary.pooled, *summary.cells, *summary.groups))
    )


def _row(summary: MatrixSummary, cell: Cell) -> dict[str, Any]:
    backend = next(each for each in summary.backends if each.id == cell.backend)
    conditions = [each for each in summary.conditions if cell.condition in (None, each.name)]
    wer_low, wer_high = cell.change.wer.interval or (None, None)
    invented_low, invented_high = cell.change.invented.interval or (None, None)
    loops = cell.change.loop_change
    loop_low, loop_high = loops.interval if loops and loops.interval else (None, None)
    return {
        "condition": "(group)" if cell.column else POOLED,
        **to_plain(cell),
        "werDeltaLow": wer_low,
        "werDeltaHigh": wer_high,
        "inventedDeltaLow": invented_low,
        "inventedDeltaHigh": invented_high,
        "loopVerdict": loops and loops.verdict,
        "loopDelta": loops and loops.delta,
        "loopDeltaLow": loop_low,
        "loopDeltaHigh": loop_high,
        "verdictAgainstRaw": cell.against_raw and cell.against_raw.verdict,
        "werDeltaFromRaw": cell.against_raw and cell.against_raw.wer.delta,
        "normalizer": summary.normalizer,
        "unit": summary.unit,
        "nonCommercial": any(each.non_commercial for each in conditions),
        "rtf": backend.rtf,
        "latencyMs": backend.latency_ms,
        "latencyWithBlockMs": backend.latency_with_block_ms,
        "parameters": backend.parameters,
        "streamed": backend.streamed,
        "license": backend.license,
        "caveat": backend.caveat,
        "hardware": backend.hardware,
        "trainedOn": backend.trained_on,
        "trainingOverlap": overlap(backend),
    }
