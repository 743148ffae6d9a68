"""The word errors in what each set-up lets through."""

from collections.abc import Iterator

from nulltest.base.backends import RAW
from nulltest.report.document import Cell, Judged, Paragraph, Section, Table
from nulltest.report.few_cases import FEW_CASES, noted
from nulltest.report.formatting import NONE, interval, number, percent
from nulltest.report.turns.figures import Labels, marked
from nulltest.report.wording import judged_note, rate_name
from nulltest.results.turns.pipelines import PipelineCell
from nulltest.results.turns.summary import TurnSummary

LOOPS = "↻ The recognizer repeated itself somewhere, and each such loop was cut short."


def word_sections(summary: TurnSummary) -> Iterator[Section]:
    for stt in dict.fromkeys(cell.stt for cell in summary.pipelines):
        yield _recognizer(summary, stt)


def judged_rate(cell: PipelineCell) -> str:
    text = percent(cell.judged_wer)
    return f"{text} ↻" if cell.loops else text


def _recognizer(summary: TurnSummary, stt: str) -> Section:
    cells = [cell for cell in summary.pipelines if (cell.stt, cell.condition) == (stt, None)]
    labels, rate = Labels.of(summary), rate_name(summary.unit)
    has_enhancer = any(cell.backend != RAW for cell in cells)
    notes = [f"The {rate} of what the first endpointer lets through, over all conditions."]
    if has_enhancer:
        notes.append(
            "A split pipeline gives the enhancer's output to the detector and raw audio to the recognizer. "
            "An enhanced one gives it to both."
        )
    if any(cell.loops for cell in cells):
        notes.append(judged_note(summary.unit))
    about = ["Pipeline", "Against the first", *(["Against enhanced"] if has_enhancer else [])]
    header = [f"{rate} %", "Change", "Interval", "S", "D", "I", "Passed s"]
    lines = [[_name(cell, labels), *_verdicts(cell, has_enhancer), *_word_errors(cell)] for cell in cells]
    if any(cell.final_latency_ms for cell in cells):
        notes.append("The wait for the final transcript comes on top of the turn's latency.")
        header += ["Final P50 ms", "P90"]
        lines = [[*line, *_final_latency(cell)] for line, cell in zip(lines, cells, strict=True)]
    return Section(f"Pipelines: {stt}", [Paragraph(" ".join(notes)), Table(about, header, lines)])


def _name(cell: PipelineCell, labels: Labels) -> str:
    return labels.setup(cell) if cell.backend == RAW else f"{labels.setup(cell)}, {cell.pipeline}"


def _verdicts(cell: PipelineCell, has_enhancer: bool) -> list[Cell]:
    change = cell.against_raw
    loops_more = change.loop_change is not None and change.loop_change.verdict == "worse"
    text = noted(change.verdict or "baseline", "loops more" if loops_more else None)
    first: Cell = "failed" if cell.status == "failed" else Judged(text, change.verdict)
    other = cell.against_enhanced.verdict if cell.against_enhanced else None
    return [first, Judged(other or NONE, other)] if has_enhancer else [first]


def _word_errors(cell: PipelineCell) -> list[Cell]:
    errors = cell.errors
    judged = f" (judged {percent(cell.judged_wer)})" if cell.loops else ""
    return [
        marked(percent(errors.wer) + judged, None, cell.failed_clips),
        percent(cell.against_raw.delta, "+.1f"),
        interval(cell.against_raw.interval),
        number(errors.wer_substitutions, "d"),
        number(errors.wer_deletions, "d"),
        number(errors.wer_insertions, "d"),
        f"{cell.passed_seconds:,.0f}",
    ]


def _final_latency(cell: PipelineCell) -> list[str]:
    latency = cell.final_latency_ms
    if latency is None:
        return [NONE, NONE]
    few = f"of {cell.segments}" if cell.segments < FEW_CASES else None
    return [noted(number(wait, ".0f"), few) for wait in (latency.p50, latency.p90)]
