"""A run's folder to a report, from its stored rows alone."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from nulltest.base.errors import InputError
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
from nulltest.run import folder, matrix_rows, matrix_summary, vad_summary
from nulltest.run.config import flag
from nulltest.run.matrix import store_matrix
from nulltest.run.merging import Stored, merged, without_text
from nulltest.run.progress import Progress
from nulltest.run.rescoring import rescored
from nulltest.run.turn_summary import read_turns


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


def read_summary(*paths: Path, **scoring: Any) -> dict[str, Any]:
    """`scoring` changes the matrix's settings of those names. The folders stay as they are."""
    run = folder.read_run(paths[0])
    with _unchanged(paths):
        if run["study"] == "matrix" or paths[1:]:
            return matrix_summary.summarize(*_matrix(paths, scoring))
        for key in scoring:
            raise InputError(f"{flag((key,))}: {_only_matrix(paths[0], run)}")
        if run["study"] == "turns":
            return read_turns(run, paths[0])
        rows = folder.read_rows(paths[0] / folder.VAD_ROWS, vad_summary.NEEDED_KEYS, run["rows"])
        return vad_summary.summarize(run, rows, paths[0], Progress())[0]


def write_table(
    paths: Sequence[Path], scoring: Mapping[str, Any], out: Path, with_text: bool, progress: Progress
) -> dict[str, Any]:
    """Writes the merged runs as one run's folder, and returns its summary."""
    folder.check_writable(out)
    with _unchanged(paths):
        run, rows = _matrix(paths, scoring)
        run, rows = (run, rows) if with_text else without_text(run, rows)
        summary = matrix_summary.summarize(run, rows)
    store_matrix(out, run, rows, summary, {}, progress)
    write_report(summary, out)
    return summary


def _matrix(paths: Sequence[Path], scoring: Mapping[str, Any]) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    text = {key: value for key, value in scoring.items() if key == "normalizer"}
    stored = []
    for path in paths:
        run = folder.read_run(path)
        if run["study"] != "matrix":
            raise InputError(f"Merging {_only_matrix(path, run)}")
        name = folder.PACKED_ROWS if (path / folder.PACKED_ROWS).exists() else folder.ROWS
        rows = folder.read_rows(path / name, matrix_rows.NEEDED_KEYS, run["rows"])
        stored.append(Stored(path, *rescored(run, rows, text)))
    return rescored(*merged(stored), {key: value for key, value in scoring.items() if key not in text})


def _only_matrix(path: Path, run: Mapping[str, Any]) -> str:
    return f"is for the folder of `nulltest run`, and {path} is of `nulltest {run['study']}`."


@contextmanager
def _unchanged(paths: Sequence[Path]) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError) as error:
        names = " or ".join(map(str, paths))
        raise InputError(
            f"{names}: its files were changed ({error!r}). Restore them, or run again."
        ) from None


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
