"""A run's folder to a report, from its stored rows alone."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from nulltest.base.files import write_atomically
from nulltest.report import (
    matrix,
    matrix_answer,
    matrix_csv,
    turn_answer,
    turn_plots,
    turns,
    vad,
    vad_answer,
    vad_plots,
)
from nulltest.run import folder, matrix_summary
from nulltest.run.matrix import store_matrix
from nulltest.run.merging import without_text
from nulltest.run.progress import Progress
from nulltest.run.stored import read_matrix, unchanged
from nulltest.run.stored import read_summary as read_summary


class _Views(NamedTuple):
    markdown: Callable[[Any], str]
    csv: Callable[[Any], str]
    answer: Callable[[Any], tuple[str, list[str]]]
    plots: Callable[[Any], Iterable[tuple[str, bytes]]] = lambda _: ()


_VIEWS = {
    "matrix": _Views(matrix.markdown, matrix_csv.csv, matrix_answer.answer),
    "vad": _Views(vad.markdown, vad.csv, vad_answer.answer, vad_plots.plots),
    "turns": _Views(turns.markdown, turns.csv, turn_answer.answer, turn_plots.plots),
}


def write_table(
    paths: Sequence[Path], scoring: Mapping[str, Any], out: Path, with_text: bool, progress: Progress
) -> dict[str, Any]:
    """Writes the merged runs as one run's folder, and returns its summary."""
    folder.check_writable(out)
    with unchanged(paths):
        run, rows = read_matrix(paths, scoring)
        run, rows = (run, rows) if with_text else without_text(run, rows)
        summary = matrix_summary.summarize(run, rows)
    store_matrix(out, run, rows, summary, {}, progress)
    write_report(summary, out)
    return summary


def render(summary: Mapping[str, Any], form: str) -> str:
    views = _VIEWS[summary["study"]]
    return {"json": folder.to_json, "csv": views.csv, "md": views.markdown}[form](summary)


def answer(summary: Mapping[str, Any]) -> tuple[str, list[str]]:
    return _VIEWS[summary["study"]].answer(summary)


def write_report(summary: Mapping[str, Any], out: Path) -> Path:
    for name, image in _VIEWS[summary["study"]].plots(summary):
        write_atomically(out / folder.PLOT.format(summary["study"], name), image)
    write_atomically(out / folder.REPORT, render(summary, "md"))
    return out / folder.REPORT
