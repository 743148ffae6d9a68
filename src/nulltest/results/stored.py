"""Run folders, read back into rows and summaries. No engine runs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nulltest.base.errors import InputError
from nulltest.base.options import flag
from nulltest.base.outputs import TUNING
from nulltest.results.diagnosis import summary as diagnosis_summary
from nulltest.results.diagnosis.records import read_diagnosis
from nulltest.results.matrix import summary as matrix_summary
from nulltest.results.matrix.merging import Stored, merged
from nulltest.results.matrix.records import MatrixRow, MatrixRun, read_matrix_folder
from nulltest.results.matrix.rescoring import rescored
from nulltest.results.reading import read_run
from nulltest.results.records import Run, Summary
from nulltest.results.tune.summary import read_tuning
from nulltest.results.turns import summary as turn_summary
from nulltest.results.turns.files import read_sweep, read_turns
from nulltest.results.vad.summary import read_vad


def read_summary(*paths: Path, **scoring: Any) -> Summary:
    """`scoring` changes the matrix's settings of those names. The folders stay as they are."""
    for path in paths:
        if (path / TUNING).is_file():
            if paths[1:] or scoring:
                raise InputError(f"{path}: the tuner keeps no rows to merge or to score anew. Run it again.")
            return read_tuning(path)
    study = read_run(paths[0], Run).study
    with unchanged(paths):
        if study == "matrix" or paths[1:]:
            return matrix_summary.summarize(*read_matrix(paths, scoring, lean=True))
        for key in scoring:
            raise InputError(f"{flag((key,))}: {_only_matrix(paths[0], study)}")
        if study == "turns":
            turns = read_turns(paths[0])
            return turn_summary.summarize(turns, read_sweep(paths[0], turns.run))
        if study == "diagnosis":
            return diagnosis_summary.summarize(read_diagnosis(paths[0]))
        return read_vad(paths[0])


def read_matrix(
    paths: Sequence[Path], scoring: Mapping[str, Any], lean: bool = False
) -> tuple[MatrixRun, list[MatrixRow]]:
    """The runs as one table. They must have one normalizer to be merged, so that is changed first.

    `lean` rows may lack what a summary does not read.
    """
    text = {key: value for key, value in scoring.items() if key == "normalizer"}
    stored = []
    for path in paths:
        if (study := read_run(path, Run).study) != "matrix":
            raise InputError(f"Merging {_only_matrix(path, study)}")
        run, rows = read_matrix_folder(path, lean and len(paths) == 1 and not text)
        stored.append(Stored(path, rescored(run, rows, text), rows))
    run, rows = merged(stored)
    return rescored(run, rows, {key: value for key, value in scoring.items() if key not in text}), rows


def _only_matrix(path: Path, study: str) -> str:
    command = "turns" if study == "diagnosis" else study
    return f"is for the folder of `nulltest run`, and {path} is of `nulltest {command}`."


@contextmanager
def unchanged(paths: Sequence[Path]) -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        names = " or ".join(map(str, paths))
        raise InputError(
            f"{names}: its files were changed ({error!r}). Restore them, or run again."
        ) from None
