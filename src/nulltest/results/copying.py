"""Stored runs as a new folder: merged, scored anew, or as a baseline with counts only."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from nulltest.base.errors import InputError
from nulltest.base.progress import Progress
from nulltest.results import folder
from nulltest.results.counts_only import (
    check_baseline_folder,
    counts_only,
    ignore_earlier,
    store_turn_baseline,
)
from nulltest.results.matrix.excerpt_archive import merged_excerpts
from nulltest.results.matrix.files import matrix_files
from nulltest.results.matrix.summary import summarize
from nulltest.results.reading import read_run
from nulltest.results.records import Run, Summary
from nulltest.results.stored import read_matrix, unchanged


def store_copy(
    paths: Sequence[Path],
    scoring: Mapping[str, Any],
    out: Path,
    progress: Progress,
    as_baseline: bool = False,
    private: bool = False,
) -> Summary:
    runs = [read_run(path, Run) for path in paths]
    if runs[0].study == "diagnosis" and not paths[1:]:
        raise InputError(
            f"{paths[0]}: is a diagnosis of calls with no speech labels, which is no baseline and cannot be scored "
            f"anew. Leave out --out. To share its figures, run: nulltest report {paths[0]} --format html --private"
        )
    if as_baseline and runs[0].study == "vad":
        raise InputError(
            f"--counts-only: makes a baseline for `nulltest compare`, which takes no folder of `nulltest vad`. "
            f"To share its figures, run: nulltest report {paths[0]} --format html --private"
        )
    if as_baseline and runs[0].study == "turns" and not (scoring or paths[1:]):
        return store_turn_baseline(paths[0], out, progress)
    (check_baseline_folder if as_baseline else folder.check_out)(out, "matrix")
    private = private or any(run.options.private for run in runs)
    with unchanged(paths):
        run, rows = read_matrix(paths, scoring)
        if as_baseline:
            run, rows = counts_only(run, rows)
        if private:
            run.config["private"] = True
        summary = summarize(run, rows)
        excerpts = {} if as_baseline or private else merged_excerpts(paths)
    folder.store(out, run, matrix_files(run, rows, summary) | excerpts, progress)
    if as_baseline:
        ignore_earlier(out)
    return summary
