"""A summary of any study in each of its forms."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from nulltest.report.diagnosis import answer as diagnosis_answer
from nulltest.report.diagnosis import sections as diagnosis
from nulltest.report.document import Answer, Report
from nulltest.report.markdown import to_markdown
from nulltest.report.matrix import answer as matrix_answer
from nulltest.report.matrix import csv as matrix_csv
from nulltest.report.matrix import sections as matrix
from nulltest.report.tune import answer as tune_answer
from nulltest.report.tune import sections as tune
from nulltest.report.turns import answer as turn_answer
from nulltest.report.turns import csv as turn_csv
from nulltest.report.turns import plots as turn_plots
from nulltest.report.turns import sections as turns
from nulltest.report.vad import answer as vad_answer
from nulltest.report.vad import csv as vad_csv
from nulltest.report.vad import plots as vad_plots
from nulltest.report.vad import sections as vad
from nulltest.results.folder import PLOT
from nulltest.results.plain import to_json
from nulltest.results.records import Summary


class _Views(NamedTuple):
    report: Callable[[Any], Report]
    csv: Callable[[Any], str]
    answer: Callable[[Any], Answer]
    plots: Callable[[Any], Iterable[tuple[str, bytes]]] = lambda _: ()


_VIEWS = {
    "matrix": _Views(matrix.report, matrix_csv.csv, matrix_answer.answer),
    "turns": _Views(turns.report, turn_csv.csv, turn_answer.answer, turn_plots.plots),
    "diagnosis": _Views(diagnosis.report, diagnosis.csv, diagnosis_answer.answer),
    "vad": _Views(vad.report, vad_csv.csv, vad_answer.answer, vad_plots.plots),
    "tuning": _Views(tune.report, tune.csv, tune_answer.answer),
}


def report(summary: Summary) -> Report:
    return _VIEWS[summary.study].report(summary)


def answer(summary: Summary) -> Answer:
    return _VIEWS[summary.study].answer(summary)


def plots(summary: Summary) -> dict[str, bytes]:
    """By their paths in the run's folder."""
    return {PLOT.format(summary.study, name): image for name, image in _VIEWS[summary.study].plots(summary)}


def render(summary: Summary, form: str) -> str:
    if form == "md":
        return to_markdown(report(summary))
    return to_json(summary) if form == "json" else _VIEWS[summary.study].csv(summary)
